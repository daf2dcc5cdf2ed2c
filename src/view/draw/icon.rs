//! Small marks, drawn as paths so that no font needs to have them.

use super::{Paint, Pen, Point, Svg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icon {
    Check,
    Cross,
    Clock,
    Ready,
    Play,
    Pause,
    Leaf,
}

impl Icon {
    pub const WIDTH: f64 = 11.0;

    pub fn draw(self, svg: &mut Svg, centre: Point, paint: Paint) {
        let (moves, pen) = match self {
            Icon::Check => ("m-4.5 .3 3.2 3.3 5.8-7", Pen::line(paint, 1.8)),
            Icon::Cross => ("m-3.6-3.6 7.2 7.2m0-7.2-7.2 7.2", Pen::line(paint, 1.7)),
            Icon::Clock => ("m-4.8 0a4.8 4.8 0 1 0 9.6 0a4.8 4.8 0 1 0-9.6 0m4.8-2.5v2.7l1.8 1", Pen::line(paint, 1.2)),
            Icon::Ready => ("m-3.3-4.2v8.4l7.3-4.2z", Pen::line(paint, 1.3)),
            Icon::Play => ("m-3.6-4.8v9.6l8.4-4.8z", Pen::fill(paint)),
            Icon::Pause => ("m-2.2-3.6v7.2m4.4 0v-7.2", Pen::line(paint, 2.2)),
            Icon::Leaf => ("m-4.8 4.8c-1.2-7 2.6-10.4 9.9-9.9c.5 7.3-2.9 11.1-9.9 9.9l6-5.2-.8-.8z", Pen::fill(paint)),
        };
        svg.path(centre, moves, pen);
    }
}
