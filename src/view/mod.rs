//! What the panels show, as data and as SVG. It knows nothing of the DOM, so it is tested natively.

pub mod data;
pub mod details;
pub mod draw;
pub mod graph;
pub mod launch;
pub mod machine;
pub mod memory;
pub mod overview;
mod selection;
pub mod timeline;

pub use selection::{Selection, current_command};
