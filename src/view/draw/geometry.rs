//! Points and rectangles, in pixels at full scale. Y grows downwards.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub const fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    #[must_use]
    pub fn moved(self, x: f64, y: f64) -> Point {
        point(self.x + x, self.y + y)
    }

    /// Along the axes, which is how edges run.
    pub fn distance(self, other: Point) -> f64 {
        (self.x - other.x).abs() + (self.y - other.y).abs()
    }

    /// The point `length` along the way to `other`.
    #[must_use]
    pub fn towards(self, other: Point, length: f64) -> Point {
        let share = length / self.distance(other).max(f64::EPSILON);
        self.moved((other.x - self.x) * share, (other.y - self.y) * share)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub const fn new(left: f64, top: f64, width: f64, height: f64) -> Rect {
        Rect { left, top, right: left + width, bottom: top + height }
    }

    pub fn around(centre: Point, width: f64, height: f64) -> Rect {
        Rect::new(centre.x - width / 2.0, centre.y - height / 2.0, width, height)
    }

    pub fn between(a: Point, b: Point) -> Rect {
        Rect { left: a.x.min(b.x), top: a.y.min(b.y), right: a.x.max(b.x), bottom: a.y.max(b.y) }
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn corner(self) -> Point {
        point(self.left, self.top)
    }

    pub fn centre(self) -> Point {
        point(self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    #[must_use]
    pub fn grown(self, x: f64, y: f64) -> Rect {
        Rect { left: self.left - x, top: self.top - y, right: self.right + x, bottom: self.bottom + y }
    }

    #[must_use]
    pub fn union(self, other: Rect) -> Rect {
        Rect {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// Rectangles that only touch do not.
    pub fn overlaps(self, other: Rect) -> bool {
        self.left < other.right && other.left < self.right && self.top < other.bottom && other.top < self.bottom
    }

    pub fn contains(self, other: Rect) -> bool {
        self.left <= other.left && other.right <= self.right && self.top <= other.top && other.bottom <= self.bottom
    }
}
