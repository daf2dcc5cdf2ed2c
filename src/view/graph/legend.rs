//! The key to the graph's shapes and lines.

use super::node::draw_badge;
use super::shape::Shape;
use crate::view::draw::{Paint, Pen, Picture, Rect, Svg, Text, Theme, overlap, point, rect_at};
use std::collections::BTreeSet;

/// Something that a picture may hold, and that a reader may not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Node(Shape),
    Leaf,
    Choice,
    Walked,
}

/// Where each such thing is drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signs(pub(super) Vec<(Sign, Rect)>);

impl Signs {
    /// The legend for the part of the picture within `view`.
    pub fn within(&self, view: Rect) -> BTreeSet<Sign> {
        self.0.iter().filter(|(_, rect)| overlap(*rect, view)).map(|&(sign, _)| sign).collect()
    }
}

impl Sign {
    pub fn meaning(self) -> &'static str {
        match self {
            Sign::Node(Shape::Kernel) => "kernel",
            Sign::Node(Shape::Copy) => "copy",
            Sign::Node(Shape::Allocation) => "allocation",
            Sign::Node(Shape::HostWork) => "host work",
            Sign::Node(Shape::Marker) => "marker",
            Sign::Leaf => "leaf",
            Sign::Choice => "runtime’s choice",
            Sign::Walked => "walked",
        }
    }

    pub fn picture(self, theme: Theme) -> Picture {
        let mut svg = Svg::new(theme);
        let across = |inset: f64| [point(inset, 10.0), point(25.0 - inset, 10.0)];
        match self {
            Sign::Node(shape) => shape.draw(&mut svg, rect_at(2.0, 3.0, 21.0, 14.0), Pen::line(Paint::Muted, 1.3)),
            Sign::Leaf => _ = draw_badge(&mut svg, point(24.0, 10.0), &Text::new(13.0), Paint::Muted),
            Sign::Choice => svg.line(&across(0.0), 0.0, Pen::line(Paint::Muted, 1.8).dashed()),
            Sign::Walked => svg.line(&across(5.0), 0.0, Pen::line(Paint::Walk, 10.0)),
        }
        svg.into_picture(25.0, 20.0)
    }
}
