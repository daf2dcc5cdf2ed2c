//! Runs host code as resumable threads, and turns its built-ins into calls of the runtime.

mod arguments;
mod builtins;
mod context;
mod data;
mod error;
mod format;
mod handle;
mod indexing;
mod lifetime;
mod machine;
mod operators;
mod run;
mod run_state;
mod task_changes;
mod value;

pub use crate::runtime::{Probe, ProbedCopy};
pub use run::{Run, RunOptions, compile, probe, record};
