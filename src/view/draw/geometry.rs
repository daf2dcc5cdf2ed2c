//! What the pictures need beyond `kurbo`. Lengths are in pixels at full scale, and y grows downwards.

pub use kurbo::{Point, Rect};

pub const fn point(x: f64, y: f64) -> Point {
    Point::new(x, y)
}

/// A negative size stays negative and draws nothing, where `Rect::from_origin_size` would flip the rectangle.
pub const fn rect_at(left: f64, top: f64, width: f64, height: f64) -> Rect {
    Rect::new(left, top, left + width, top + height)
}

/// Unlike `Rect::overlaps`, this is false of rectangles that only touch, as an edge and its node do.
pub fn overlap(a: Rect, b: Rect) -> bool {
    a.x0 < b.x1 && b.x0 < a.x1 && a.y0 < b.y1 && b.y0 < a.y1
}

/// The point `length` along the way from one point to another.
pub fn towards(from: Point, to: Point, length: f64) -> Point {
    from.lerp(to, length / from.distance(to).max(f64::EPSILON))
}
