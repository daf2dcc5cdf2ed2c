//! The key to the graph's shapes and lines.

use super::node::draw_badge;
use super::shape::Shape;
use crate::view::draw::{Paint, Pen, Picture, Rect, Svg, Text, Theme, point};

/// Each sign with its meaning.
pub fn legend(theme: Theme) -> Vec<(Picture, &'static str)> {
    let sign = |draw: &dyn Fn(&mut Svg)| {
        let mut svg = Svg::new(theme);
        draw(&mut svg);
        svg.into_picture(25.0, 20.0)
    };
    let shape =
        |shape: Shape| sign(&|svg| shape.draw(svg, Rect::new(2.0, 3.0, 21.0, 14.0), Pen::line(Paint::Muted, 1.3)));
    let line = |pen: Pen, inset: f64| sign(&|svg| svg.line(&[point(inset, 10.0), point(25.0 - inset, 10.0)], 0.0, pen));
    let leaf = sign(&|svg| {
        draw_badge(svg, point(24.0, 10.0), &Text::new(13.0), Paint::Muted);
    });
    vec![
        (shape(Shape::Kernel), "kernel"),
        (shape(Shape::Copy), "copy"),
        (shape(Shape::Allocation), "allocation"),
        (shape(Shape::HostWork), "host"),
        (leaf, "leaf"),
        (line(Pen::line(Paint::Muted, 1.8), 1.0), "required"),
        (line(Pen::line(Paint::Muted, 1.8).dashed(), 0.0), "runtime’s choice"),
        (line(Pen::line(Paint::Trail, 10.0), 5.0), "walked"),
    ]
}
