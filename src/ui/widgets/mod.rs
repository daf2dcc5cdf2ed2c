//! The controls that several panels use.

mod choice;
mod icon;
mod panel;

pub use choice::{Segmented, Switch, Tabs};
pub use icon::{Glyph, Icon, IconButton};
pub use panel::{Maximise, Maximised, Panel};
