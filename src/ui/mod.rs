//! The app: Leptos components, a folder for each panel. It knows the log, and nothing of the runtime.

mod answer;
mod app_state;
mod browser;
mod compiler;
mod data;
mod drafts;
mod exchange;
mod graph;
mod inspector;
mod launch;
mod machine;
mod memory;
pub mod playback;
mod program;
mod recorder;
mod recording;
mod shell;
mod stepper;
mod strip;
mod teaching;
mod timeline;
mod trace;
mod transport;
pub mod widgets;

pub use app_state::AppState;
pub use playback::Playback;

use crate::view::Selection;

/// The same wasm serves the page, and the workers that run `.dag`.
pub fn start() {
    if web_sys::window().is_some() {
        shell::mount();
    } else {
        crate::worker::serve(crate::worker::Runs::new);
    }
}
