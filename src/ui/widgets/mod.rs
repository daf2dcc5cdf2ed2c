//! The controls that several panels use.

mod choice;
mod drawing;
mod icon;
mod overlay;
mod panel;
mod prose;
mod splitter;

pub use choice::{Segmented, Switch, Tabs};
pub use drawing::{Drawing, PerRun, REM, clicked, depend_on, growth, inner_size, read_in_slices, type_scale};
pub use icon::{Glyph, Icon, IconButton};
pub use overlay::{Dialog, Menu};
pub use panel::{Maximise, Panel, Twin};
pub use prose::{Prose, Spoken};
pub use splitter::{Side, Splitter};
