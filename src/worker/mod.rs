//! Runs programs off the page's thread. It knows nothing of the DOM.
//!
//! The page asks and the worker answers, one answer for each request, so a run goes no faster than the page takes its
//! events. To pause a run is to stop asking, and to stop it is to end the worker.
//!
//! A worker starts from the page's own wasm, which serves only [`Runs`] of `.dag`. For anything else it starts from
//! the larger file that `full/` builds, with the whole [`Service`].

mod exporting;
mod listing;
mod planner;
mod protocol;
mod runs;
#[cfg(target_arch = "wasm32")]
mod scope;
mod service;

pub use exporting::{Exported, Form, Order};
pub use listing::{Listing, Listings};
pub use planner::{Planned, StepResult};
pub use protocol::{Answers, BackendStatus, Chunk, Job, OpenedRun, Problem, Request, Started};
pub use runs::Runs;
#[cfg(target_arch = "wasm32")]
pub use scope::serve;
pub use service::Service;
