//! The command graph's picture. One [`Scene`] feeds both the panel and the SVG export.
//!
//! `frame` fixes the lanes for a whole run, `layout` gives each node a cell, `links` chooses the edges to draw,
//! `route` and `labels` find room for them, and `scene` draws what is in view.

mod camera;
mod deadlock;
mod frame;
mod labels;
mod layout;
mod legend;
mod links;
mod members;
mod node;
mod outline;
mod overview;
mod pills;
mod route;
mod scene;
mod shape;

pub use camera::Camera;
pub use legend::legend;
pub use members::Options;
pub use outline::{Entry, entry, next_node, search};
pub use overview::Overview;
pub use scene::{Extent, GraphView, Item, Layer, Request, Scene};
