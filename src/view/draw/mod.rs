//! Shapes, text and colours, written as SVG for the page or for a file.

mod geometry;
mod icon;
mod paint;
mod sheet;
mod svg;
mod text;

pub use geometry::{Point, Rect, overlap, point, rect_at, towards};
pub use icon::Icon;
pub use paint::{Paint, Pen, Theme};
pub use sheet::Sheet;
pub use svg::{Anchor, Group, Picture, Svg};
pub use text::{Text, grouped};
