//! A run in other tools' formats, and in the app's own.

mod chrome_trace;
mod dot;
mod handout;
pub mod omissions;
mod saved_run;
pub mod svg;

pub use chrome_trace::chrome_trace;
pub use dot::dot;
pub use handout::handout;
pub use saved_run::{OpenError, SavedRun};

/// Why a run has no such export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExportError {
    #[error("a {0} holds no times of commands, so it cannot be made into a trace")]
    NoTimes(crate::log::Source),
    #[error("this run passed the limit on recorded history and its start is gone, so it cannot be saved")]
    StartForgotten,
}
