//! What the app and the command line say about a run. Everything here is a function of the log.

mod account;
mod critical_path;
mod keeping;
mod managers;
mod narration;
mod phrases;
mod reasons;
mod sentence;
mod telling;
mod timing;

pub use account::account;
pub use critical_path::CriticalPath;
pub use keeping::{Keeping, why_kept};
pub use managers::{why_cut, why_placed, why_refused};
pub use narration::describe;
pub use phrases::{Words, count};
pub use reasons::{why_copy, why_edge, why_held, why_leaf, why_relinked, why_route, why_start, why_verdict};
pub(crate) use sentence::say;
pub use sentence::{Sentence, Span, Style};
pub use telling::{narrate, narrate_program};
pub use timing::{terms_of, why_term};
pub mod recorded;
pub mod trace;
