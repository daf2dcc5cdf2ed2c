//! Runs programs off the page's thread. It knows nothing of the DOM.
//!
//! The page asks and the worker answers, one answer for each request, so a run goes no faster than the page takes its
//! events. To pause a run is to stop asking, and to stop it is to end the worker.

#[cfg(target_arch = "wasm32")]
mod bundled;
mod exporting;
mod listing;
mod protocol;
#[cfg(target_arch = "wasm32")]
mod scope;
mod service;

pub use exporting::{Exported, Form, Order};
pub use listing::{Listing, Listings};
pub use protocol::{BackendStatus, Chunk, Job, Problem, Request, Started};
#[cfg(target_arch = "wasm32")]
pub use scope::report_panics;
pub use service::Service;
