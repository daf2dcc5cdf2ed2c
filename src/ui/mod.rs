//! The app: Leptos components, a folder for each panel. It knows the log, and nothing of the runtime.

pub mod playback;
pub mod widgets;

pub use playback::{Playback, Selection};
