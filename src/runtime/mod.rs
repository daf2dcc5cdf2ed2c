//! The runtime: a deterministic state machine that does no I/O, and one small driver that awaits a back end.
//!
//! A host thread is a future that holds a [`Host`]. The runtime polls the threads itself, in simulated time.
//! The threads share a `Simulation`, whose parts each do one job and know nothing of the whole.
//! Invariant: nothing that reaches the log depends on hash-map order, the wall clock or the back end's speed.

mod buffer;
pub mod capture;
mod cleanup;
mod clock;
mod command;
mod commit;
mod config;
mod device;
mod draft;
mod driver;
mod event_writer;
mod exchange;
mod execution;
mod graph;
mod guest;
mod hints;
mod host;
mod ids;
mod intervals;
mod ledger;
mod library;
mod memory;
mod observation;
mod queue;
mod race;
mod request;
mod simulation;
mod storage;
mod submit;
mod threads;
mod wait;

pub use buffer::Accessor;
pub use command::Command;
pub use config::Config;
pub use driver::Runtime;
pub use guest::{AddressSpace, GuestKernel, GuestLaunch, KernelOutcome, KernelRun, KernelStart, Touched};
pub use host::Host;
pub(crate) use ledger::HoleList;
pub use ledger::MemoryReport;
pub use memory::{Memory, Slice};
pub use queue::{Queue, QueueKind};
pub use race::{TaskChange, TouchKind};
pub use request::{CopyRequest, FillRequest, Pageable, Rows};
pub use storage::{Probe, ProbedCopy};
pub use submit::{Argument, Options, ReusableEvent, Submission, TaskBody, WgslLaunch};
pub use threads::{Body, Mutex, Rendezvous, Thread};

/// The result of a call into the runtime. [`crate::Result`] says what a call that fails leaves behind.
pub type Result<T> = std::result::Result<T, Box<crate::model::Finding>>;
