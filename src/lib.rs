//! A GPU runtime that you can step through.
//!
//! [`run`] runs a host program, written in Rust against a [`Host`], on simulated devices and a real back end.
//! Time and capacity are simulated; data is real. The [`Report`] lists every command with the reason for each edge.
//!
//! ```
//! use dagscope::{BackendKind, Config, DeviceId, Element, Options, QueueKind};
//!
//! let program = async |host: dagscope::Host| {
//!     let queue = host.queue(DeviceId(0), QueueKind::OutOfOrder);
//!     let memory = host.malloc_device(DeviceId(0), Element::U32, 16).await?.all();
//!     // Nothing orders these two fills.
//!     host.fill(&queue, &memory, 1, &Options::default()).await?;
//!     host.fill(&queue, &memory, 2, &Options::default()).await?;
//!     host.wait_queue(&queue).await?;
//!     host.free(&memory).await
//! };
//! let report = pollster::block_on(dagscope::run(Config::default(), BackendKind::Cpu, program)).unwrap();
//! assert_eq!(report.findings[0].code, dagscope::Code::Race);
//! ```

mod api;
mod caching;

// The layers are public only to this package's binary, tests and benchmarks. That hides unused items from the
// compiler, so `scripts/lint-unused.js` looks for them.
#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod backend;
#[doc(hidden)]
#[cfg(not(target_arch = "wasm32"))]
pub mod cli;
#[doc(hidden)]
pub mod cpp;
#[doc(hidden)]
pub mod export;
#[doc(hidden)]
pub mod guest;
#[doc(hidden)]
pub mod host;
#[doc(hidden)]
pub mod import;
#[doc(hidden)]
pub mod kernel;
#[doc(hidden)]
pub mod lang;
#[doc(hidden)]
pub mod lesson;
#[doc(hidden)]
pub mod log;
#[doc(hidden)]
pub mod managers;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod player;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod runnable;
#[doc(hidden)]
pub mod runtime;
#[doc(hidden)]
pub mod share;
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod ui;
#[doc(hidden)]
pub mod view;
#[doc(hidden)]
pub mod worker;

pub use api::{
    Code, Config, DeviceSpec, Diagnostic, Finding, Host, Kernel, Limits, Options, Report, ReportedFinding, Result,
    Settings, run,
};
pub use backend::{BackendKind, Unavailable};
pub use log::MemoryKind;
pub use model::{
    AllocatorKind, CleanupPolicy, Coherence, CommandId, DeviceId, Element, Locking, Mode, Name, Severity, Target,
    ThreadId, Tracking,
};
pub use runtime::{
    Accessor, Argument, Command, Memory, MemoryReport, Mutex, Queue, QueueKind, ReusableEvent, Slice, Thread,
};
