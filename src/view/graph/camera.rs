//! Which part of the picture the panel shows, and how large.

use super::Extent;
use super::frame::ROW;
use crate::view::draw::{Point, Rect, point};

const SCALES: (f64, f64) = (0.3, 3.0);
/// Following shrinks a tall picture down to this if all of it then fits.
const SMALLEST_FIT: f64 = 0.64;
/// Otherwise it scrolls, at this scale or more.
const READABLE: f64 = 0.78;
/// It shrinks a wide one down to this, as losing sight of a lane is worse than small type.
const NARROWEST: f64 = 0.55;
const LARGEST: f64 = 1.25;
const MARGIN: f64 = 12.0;
/// The drawn window moves in steps of this, so that panning seldom redraws.
const TILE: f64 = 4.0 * ROW;
/// A picture no higher than this is drawn whole, so that its edges keep their ways as it is panned.
const WHOLE: f64 = 20.0 * ROW;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point of the picture that is at the panel's corner.
    pub corner: Point,
    pub scale: f64,
    /// The panel's width and height, in the screen's pixels.
    pub size: Point,
}

impl Default for Camera {
    fn default() -> Self {
        Camera { corner: Point::default(), scale: 1.0, size: Point::default() }
    }
}

impl Camera {
    pub fn view(self) -> Rect {
        Rect::new(self.corner.x, self.corner.y, self.size.x / self.scale, self.size.y / self.scale)
    }

    /// What to draw: the view, and a margin to pan into.
    pub fn window(self, extent: &Extent) -> Rect {
        let view = self.view().grown(ROW, ROW);
        let (down, up) = (|at: f64| (at / TILE).floor() * TILE, |at: f64| (at / TILE).ceil() * TILE);
        let tiles = Rect { left: down(view.left), top: down(view.top), right: up(view.right), bottom: up(view.bottom) };
        let is_small = extent.height <= WHOLE && extent.width <= WHOLE;
        if is_small { Rect { left: 0.0, top: 0.0, right: WHOLE, bottom: tiles.bottom.max(WHOLE) } } else { tiles }
    }

    /// Where the lanes end: at the panel's foot, unless the picture is longer.
    pub fn floor(self, extent: &Extent) -> f64 {
        extent.height.max(self.view().height() - 2.0).floor()
    }

    /// Whether so much is out of view that a map of the whole earns its room.
    pub fn needs_map(self, extent: &Extent) -> bool {
        extent.height > 2.0 * self.view().height() || extent.width > 1.5 * self.view().width()
    }

    /// The scale at which a panel of this size suits the whole run.
    pub fn fitting_scale(extent: &Extent, size: Point) -> f64 {
        let scrolling = (size.y / (8.0 * ROW)).clamp(READABLE, 1.0);
        let across = ((size.x - 2.0 * MARGIN) / extent.width.max(1.0)).max(NARROWEST);
        let down = Some(size.y / extent.usual_height.max(1.0)).filter(|&fit| fit >= SMALLEST_FIT).unwrap_or(scrolling);
        across.min(down).min(LARGEST)
    }

    /// Moved no further than it takes to show `rect`, or its lower right if it is too large.
    #[must_use]
    pub fn showing(self, rect: Rect) -> Camera {
        let (view, rect) =
            (self.view(), rect.grown(24.0, (ROW * 0.7).min((self.view().height() - rect.height()) / 2.0).max(0.0)));
        let corner = point(
            view.left.min(rect.left).max(rect.right - view.width()),
            view.top.min(rect.top).max(rect.bottom - view.height()),
        );
        Camera { corner, ..self }
    }

    #[must_use]
    pub fn centred_on(self, centre: Point) -> Camera {
        Camera { corner: Rect::around(centre, self.view().width(), self.view().height()).corner(), ..self }
    }

    /// `by` is in the screen's pixels.
    #[must_use]
    pub fn panned(self, by: Point) -> Camera {
        Camera { corner: self.corner.moved(by.x / self.scale, by.y / self.scale), ..self }
    }

    /// The point `about`, in the panel's pixels, stays where it is.
    #[must_use]
    pub fn zoomed(self, factor: f64, about: Point) -> Camera {
        let scale = (self.scale * factor).clamp(SCALES.0, SCALES.1);
        Camera { scale, ..self.panned(about) }.panned(point(-about.x, -about.y))
    }

    /// Moved back so that the picture fills the view, or is centred in it.
    #[must_use]
    pub fn kept_on(self, extent: &Extent) -> Camera {
        let (view, margin) = (self.view(), MARGIN / self.scale);
        let spare = extent.width - view.width();
        let x = if spare + 2.0 * margin <= 0.5 { spare / 2.0 } else { self.corner.x.clamp(-margin, spare + margin) };
        Camera { corner: point(x, self.corner.y.min(extent.height - view.height()).max(0.0)), ..self }
    }
}
