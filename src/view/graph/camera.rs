//! Which part of the picture the panel shows, and how large.

use super::Extent;
use super::frame::{NAMES, ROW};
use crate::view::draw::{Point, Rect, point, rect_at};

/// The picture's smallest text is as small as can be read, so it scrolls and never shrinks.
const SCALES: (f64, f64) = (1.0, 3.0);
/// A small picture is enlarged up to this.
const LARGEST: f64 = 1.2;
const MARGIN: f64 = 10.0;
/// The clear space that is kept round what is shown, where there is room for it.
const BREATH: Point = point(20.0, 0.55 * ROW);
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
        rect_at(self.corner.x, self.corner.y, self.size.x / self.scale, self.size.y / self.scale)
    }

    /// What to draw: the view, and a margin to pan into.
    pub fn window(self, extent: &Extent) -> Rect {
        let view = self.view().inflate(ROW, ROW);
        let (down, up) = (|at: f64| (at / TILE).floor() * TILE, |at: f64| (at / TILE).ceil() * TILE);
        let tiles = Rect { x0: down(view.x0), y0: down(view.y0), x1: up(view.x1), y1: up(view.y1) };
        let is_small = extent.height <= WHOLE && extent.width <= WHOLE;
        if is_small { Rect { x0: 0.0, y0: 0.0, x1: WHOLE, y1: tiles.y1.max(WHOLE) } } else { tiles }
    }

    /// Where the lanes end: at the panel's foot, unless the picture is longer.
    pub fn floor(self, extent: &Extent) -> f64 {
        extent.height.max(NAMES + self.view().height() - 1.0).floor()
    }

    /// The width that a picture can have in a panel of this size, at full scale.
    pub(super) fn room(panel: Point) -> f64 {
        panel.x - 2.0 * MARGIN
    }

    pub(super) fn fitting_scale(picture: Point, panel: Point) -> f64 {
        (Camera::room(panel) / picture.x).min(panel.y / (picture.y - NAMES)).clamp(SCALES.0, LARGEST)
    }

    pub fn can_zoom_out(self) -> bool {
        self.scale > SCALES.0
    }

    /// Moved no further than it takes to show `rect`, or its lower right if it is too large.
    #[must_use]
    pub fn showing(self, rect: Rect) -> Camera {
        let view = self.view();
        let spare = |room: f64, taken: f64, wanted: f64| ((room - taken) / 2.0).clamp(0.0, wanted);
        let rect =
            rect.inflate(spare(view.width(), rect.width(), BREATH.x), spare(view.height(), rect.height(), BREATH.y));
        let corner =
            point(view.x0.min(rect.x0).max(rect.x1 - view.width()), view.y0.min(rect.y0).max(rect.y1 - view.height()));
        Camera { corner, ..self }
    }

    /// Moved to show the first of `rects`, and each of the others that fits in with those before it.
    #[must_use]
    pub fn showing_most(self, rects: impl IntoIterator<Item = Rect>) -> Camera {
        let view = self.view();
        let fits = |all: &Rect| all.width() <= view.width() && all.height() <= view.height();
        let most = rects.into_iter().reduce(|most, next| Some(most.union(next)).filter(fits).unwrap_or(most));
        most.map_or(self, |most| self.showing(most))
    }

    #[must_use]
    pub fn centred_on(self, centre: Point) -> Camera {
        Camera { corner: Rect::from_center_size(centre, (self.view().width(), self.view().height())).origin(), ..self }
    }

    /// `by` is in the screen's pixels.
    #[must_use]
    pub fn panned(self, by: Point) -> Camera {
        Camera { corner: self.corner + (by.x / self.scale, by.y / self.scale), ..self }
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
        Camera { corner: point(x, self.corner.y.min(extent.height - view.height()).max(NAMES)), ..self }
    }
}
