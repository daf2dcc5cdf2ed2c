//! The runtime: a deterministic state machine that does no I/O, and one small driver that awaits a back end.
//!
//! A host thread is a future that holds a [`Host`]. The runtime polls the threads itself, in simulated time.
//! Invariant: nothing that reaches the log depends on hash-map order, the wall clock or the back end's speed.

mod buffer;
pub mod capture;
mod cleanup;
mod command;
mod device;
mod driver;
mod exchange;
mod execution;
mod graph;
mod guest;
mod hints;
mod host;
mod intervals;
mod memory;
mod network;
mod probe;
mod queue;
mod race;
mod recorder;
mod state;
mod submit;
mod threads;
mod transfers;
mod wait;
mod workspace;

pub use buffer::Accessor;
pub use command::Command;
pub use driver::{Config, Runtime};
pub use guest::{AddressSpace, GuestKernel, GuestLaunch, KernelOutcome, KernelRun, KernelStart, Touched};
pub use host::Host;
pub use memory::{Memory, MemoryReport, Slice};
pub use network::Network;
pub use probe::{Probe, ProbedCopy};
pub use queue::{Queue, QueueKind};
pub use race::{TaskChange, TouchKind};
pub use submit::{
    Argument, CopyRequest, FillRequest, Options, Pageable, ReusableEvent, Rows, Submission, TaskBody, WgslLaunch,
};
pub use threads::{Body, Mutex, Rendezvous, Thread};
pub use workspace::{Work, Workspace};

/// The result of a call into the runtime. A call that fails has changed nothing, unless it failed in a wait.
pub type Result<T> = std::result::Result<T, Box<crate::model::Finding>>;
