//! The command graph's picture. One [`Scene`] feeds both the panel and the SVG export.
//!
//! `frame` fixes the lanes for a whole run, `layout` gives each node a cell, `links` chooses the edges to draw,
//! `route` and `labels` find room for them, and `scene` has `painter` draw what is in view.
//! `program` and `progress` hold what only the Program graph does.

mod camera;
mod deadlock;
mod edge_cache;
mod frame;
mod labels;
mod layout;
mod legend;
mod links;
mod members;
mod named;
mod node;
mod outline;
mod overview;
mod painter;
mod pills;
mod program;
mod progress;
mod route;
mod scene;
mod shape;
mod template;

pub use camera::Camera;
pub use legend::Sign;
pub use members::{GraphKind, Options};
pub use named::commands_named;
pub use node::SMALLEST_TEXT;
pub use outline::{Entry, Search, entry, newest_nodes, next_node};
pub use overview::Overview;
pub use program::is_work;
pub use scene::{Extent, GraphView, Item, LaneHead, Layer, Request, Scene};
