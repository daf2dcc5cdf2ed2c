//! A card that is filled from the top down.

use super::{Anchor, Group, Paint, Pen, Picture, Point, Rect, Svg, Text, Theme, point, rect_at};
use crate::analysis::Sentence;
use crate::view::Selection;

const PADDING: f64 = 11.0;
const LINE: f64 = 17.0;

pub struct Sheet {
    pub svg: Svg,
    theme: Theme,
    width: f64,
    filled: f64,
}

impl Sheet {
    pub fn new(theme: Theme, width: f64) -> Sheet {
        Sheet { svg: Svg::new(theme), theme, width, filled: 8.0 }
    }

    /// The height that the card would have if it were finished now.
    pub fn height(&self) -> f64 {
        self.filled + 10.0
    }

    /// Takes the next `height`, after leaving `gap`.
    pub fn band(&mut self, gap: f64, height: f64) -> Rect {
        self.filled += gap + height;
        rect_at(PADDING, self.filled - height, self.width - 2.0 * PADDING, height)
    }

    /// One text at each end of a line, or on two lines if they would meet. Gives the room between them.
    pub fn line(&mut self, gap: f64, left: Text, right: &Text, selects: Option<Selection>) -> Rect {
        let band = self.band(gap, left.size.max(right.size) + 4.0);
        let is_crowded = !left.is_empty() && !right.is_empty() && left.width() + right.width() + 8.0 > band.width();
        let lower = if is_crowded { self.band(0.0, right.size + 4.0) } else { band };
        let left = left.cut(band.width());
        self.svg.group(Group { class: "line".into(), selects, title: String::new() }, |svg| {
            svg.text(point(band.x0, band.center().y), Anchor::Start, &left);
            svg.text(point(band.x1, lower.center().y), Anchor::End, right);
        });
        Rect { x0: band.x0 + left.width(), x1: band.x1 - right.width(), ..band }
    }

    pub fn paragraph(&mut self, sentence: &Sentence, paint: Paint) {
        let room = self.band(6.0, 0.0).width();
        for line in Text::of(sentence, 12.5, paint).wrapped(room) {
            let band = self.band(0.0, LINE);
            self.svg.text(point(band.x0, band.center().y), Anchor::Start, &line);
        }
    }

    /// Signs, each 12 pixels square, with their meanings, flowing over as many lines as they need.
    pub fn key<Sign>(&mut self, entries: Vec<(Sign, Text)>, draw: impl Fn(&mut Svg, Rect, Sign)) {
        let mut free = Rect::default();
        for (sign, text) in entries {
            if free.width() < 17.0 + text.width() {
                free = self.band(if free == Rect::default() { 6.0 } else { 0.0 }, LINE);
            }
            draw(&mut self.svg, Rect::from_center_size(point(free.x0 + 6.0, free.center().y), (12.0, 12.0)), sign);
            self.svg.text(point(free.x0 + 17.0, free.center().y), Anchor::Start, &text);
            free.x0 += 17.0 + text.width() + 12.0;
        }
    }

    pub fn finish(self, outline: Paint) -> Picture {
        let (mut card, height) = (Svg::new(self.theme), self.height());
        card.rect(
            rect_at(0.5, 0.5, self.width - 1.0, height - 1.0),
            12.0,
            Pen::fill(Paint::Panel).outlined(outline, 1.0),
        );
        card.place(Point::default(), &self.svg.into_markup());
        card.into_picture(self.width, height)
    }
}
