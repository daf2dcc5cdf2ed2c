//! What the panels show, as data and as SVG. It knows nothing of the DOM, so it is tested natively.

pub mod draw;
pub mod graph;
mod selection;

pub use selection::Selection;
