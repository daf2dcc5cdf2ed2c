//! Turns pointers and the wheel into moves of the camera.

use crate::ui::widgets::type_scale;
use crate::view::draw::{Point, point};
use crate::view::graph::Camera;
use web_sys::{Element, MouseEvent, PointerEvent, WheelEvent};

/// A press that moves less than this is a click.
const SLACK: f64 = 5.0;
const PIXELS_PER_LINE: f64 = 24.0;

#[derive(Default)]
pub struct Gestures {
    pointers: Vec<(i32, Point)>,
    pub has_dragged: bool,
}

/// Where an event is, in a picture's pixels from `element`'s corner.
pub fn position(event: &MouseEvent, element: &Element) -> Point {
    let (bounds, scale) = (element.get_bounding_client_rect(), type_scale());
    point((f64::from(event.client_x()) - bounds.left()) / scale, (f64::from(event.client_y()) - bounds.top()) / scale)
}

/// The wheel pans. With Control, which is also how a trackpad sends a pinch, it zooms.
pub fn wheel(camera: Camera, event: &WheelEvent, element: &Element) -> Camera {
    let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { PIXELS_PER_LINE };
    let turn = point(event.delta_x() * unit, event.delta_y() * unit);
    if event.ctrl_key() || event.meta_key() {
        camera.zoomed((-turn.y.clamp(-30.0, 30.0) / 120.0).exp(), position(event, element))
    } else {
        camera.panned(turn)
    }
}

impl Gestures {
    pub fn press(&mut self, event: &PointerEvent, element: &Element) {
        self.release(event);
        self.has_dragged &= !self.pointers.is_empty();
        self.pointers.push((event.pointer_id(), position(event, element)));
    }

    pub fn release(&mut self, event: &PointerEvent) {
        self.pointers.retain(|(id, _)| *id != event.pointer_id());
    }

    /// One pointer pans, and two pinch.
    pub fn drag(&mut self, camera: Camera, event: &PointerEvent, element: &Element) -> Option<Camera> {
        let index =
            self.pointers.iter().position(|(id, _)| *id == event.pointer_id()).filter(|_| event.buttons() != 0)?;
        let (from, to) = (self.pointers[index].1, position(event, element));
        if !self.has_dragged && from.distance(to) < SLACK {
            return None;
        }
        // Capturing any sooner would take the click from the shape under it.
        element.set_pointer_capture(event.pointer_id()).ok();
        (self.pointers[index].1, self.has_dragged) = (to, true);
        Some(match self.pointers.iter().find(|(id, _)| *id != event.pointer_id()) {
            Some(&(_, other)) => camera.zoomed(to.distance(other) / from.distance(other).max(1.0), to.midpoint(other)),
            None => camera.panned(point(from.x - to.x, from.y - to.y)),
        })
    }
}
