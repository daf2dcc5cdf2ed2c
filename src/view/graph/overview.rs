//! A small map of the whole graph.

use super::frame::Frame;
use super::layout::Placed;
use crate::view::draw::{Paint, Pen, Picture, Point, Rect, Svg, Theme, point, rect_at};

const WIDTH: f64 = 56.0;
const HEIGHTS: (f64, f64) = (40.0, 168.0);
/// A taller graph is sampled at this many rows.
const BANDS: u32 = 56;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overview {
    pub picture: Picture,
    /// The map's pixels to one of the graph's, across and down.
    scale: Point,
}

impl Overview {
    pub(super) fn new(placed: Placed) -> Overview {
        let (frame, rows) = (placed.frame(), placed.rows().max(1));
        let across = WIDTH / frame.width().max(1.0);
        let height = (Frame::height(rows) * across).clamp(HEIGHTS.0, HEIGHTS.1);
        let scale = point(across, height / Frame::height(rows));
        let mut svg = Svg::new(Theme::Page);
        for lane in &frame.lanes {
            svg.rect(rect_at(lane.left * across, 0.0, lane.width * across, height), 2.0, Pen::fill(Paint::Chip));
        }
        let mut overview = Overview { picture: Picture::default(), scale };
        let sampled = (0..rows).step_by(rows.div_ceil(BANDS) as usize).flat_map(|row| placed.in_rows(row..row + 1));
        let marks = sampled.map(|index| overview.on_map(placed.nodes[index].rect));
        let moves = marks.map(|mark| {
            format!("M{:.1} {:.1}h{2:.1}v{3:.1}h-{2:.1}z", mark.x0, mark.y0, mark.width(), mark.height().max(1.5))
        });
        svg.path(Point::default(), &moves.collect::<String>(), Pen::fill(Paint::Outline));
        overview.picture = svg.into_picture(WIDTH, height);
        overview
    }

    pub fn on_map(&self, rect: Rect) -> Rect {
        let Point { x, y } = self.scale;
        Rect { x0: rect.x0 * x, y0: rect.y0 * y, x1: rect.x1 * x, y1: rect.y1 * y }
    }

    pub fn in_graph(&self, on_map: Point) -> Point {
        point(on_map.x / self.scale.x, on_map.y / self.scale.y)
    }
}
