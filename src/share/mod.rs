//! What users keep and pass on: links and drafts. Every version of both must open in every later release.

mod draft;
mod link;
mod saved_drafts;
mod stamp;

pub use draft::Draft;
pub use link::{Link, LinkError};
pub use saved_drafts::{SaveError, SavedDrafts, Store};

/// Values for settings by name, which override the program's own `set` lines.
pub type Overrides = std::collections::BTreeMap<String, String>;

/// What a learner has answered, by the line of the question.
pub type Predictions = std::collections::BTreeMap<u32, String>;

/// The most that a program's text, or an inflated link, may hold.
pub const MOST_BYTES: usize = 8 << 20;
