//! Writes SVG. All text is escaped here, so nothing else needs to think of it.

use super::text::Face;
use super::{Paint, Pen, Point, Rect, Text, Theme, point, towards};
use crate::view::Selection;
use std::fmt::{self, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// What a group of shapes stands for.
#[derive(Clone, Debug, Default)]
pub struct Group {
    /// What it is and how it stands, such as `node finished`, for style sheets and tests.
    pub class: String,
    /// What a click selects.
    pub selects: Option<Selection>,
    /// Its tooltip.
    pub title: String,
}

/// A finished drawing, with its corner at the origin.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    pub width: f64,
    pub height: f64,
    pub markup: String,
}

#[derive(Debug)]
pub struct Svg {
    theme: Theme,
    /// Coordinates are written relative to this, as browsers keep them in single precision.
    origin: Point,
    markup: String,
}

/// Shows a coordinate to a tenth of a pixel.
struct Short(f64);

impl fmt::Display for Short {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let tenths = (self.0 * 10.0).round() as i64;
        let (sign, whole, tenth) = (if tenths < 0 { "-" } else { "" }, tenths.abs() / 10, tenths.abs() % 10);
        if tenth == 0 { write!(out, "{sign}{whole}") } else { write!(out, "{sign}{whole}.{tenth}") }
    }
}

/// XML cannot hold most control characters even when they are escaped.
fn escaped(text: &str) -> String {
    let is_illegal = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    html_escape::encode_double_quoted_attribute(&text.replace(is_illegal, " ")).into_owned()
}

impl Svg {
    pub fn new(theme: Theme) -> Svg {
        Svg::at(theme, Point::default())
    }

    pub fn at(theme: Theme, origin: Point) -> Svg {
        Svg { theme, origin, markup: String::new() }
    }

    pub fn into_markup(self) -> String {
        self.markup
    }

    pub fn into_picture(self, width: f64, height: f64) -> Picture {
        Picture { width, height, markup: self.markup }
    }

    fn write(&mut self, text: fmt::Arguments) {
        self.markup.write_fmt(text).expect("a string takes any write");
    }

    fn local(&self, at: Point) -> (Short, Short) {
        (Short(at.x - self.origin.x), Short(at.y - self.origin.y))
    }

    fn end_shape(&mut self, pen: Pen) {
        let theme = self.theme;
        self.write(format_args!(r#" fill="{}""#, pen.fill.map_or("none".into(), |paint| paint.css(theme))));
        if let Some((paint, width)) = pen.stroke {
            self.write(format_args!(r#" stroke="{}" stroke-width="{}""#, paint.css(theme), Short(width)));
        }
        if let Some(dashes) = pen.dashes {
            self.write(format_args!(r#" stroke-dasharray="{dashes}""#));
        }
        if pen.opacity < 1.0 {
            self.write(format_args!(r#" opacity="{:.2}""#, pen.opacity));
        }
        self.markup.push_str("/>");
    }

    pub fn rect(&mut self, rect: Rect, radius: f64, pen: Pen) {
        let (x, y) = self.local(rect.origin());
        let (width, height) = (rect.width().max(0.0), rect.height().max(0.0));
        let radius = Short(radius.min(width / 2.0).min(height / 2.0));
        self.write(format_args!(
            r#"<rect x="{x}" y="{y}" width="{}" height="{}" rx="{radius}""#,
            Short(width),
            Short(height)
        ));
        self.end_shape(pen);
    }

    /// `moves` is path data in relative commands.
    pub fn path(&mut self, start: Point, moves: &str, pen: Pen) {
        let (x, y) = self.local(start);
        self.write(format_args!(r#"<path d="M{x} {y}{moves}""#));
        self.end_shape(pen);
    }

    /// A line through `points`, with its corners rounded.
    pub fn line(&mut self, points: &[Point], radius: f64, pen: Pen) {
        let [first, .., last] = *points else { return };
        self.markup.push_str(r#"<path d=""#);
        self.step('M', first);
        points.windows(3).for_each(|corner| self.corner([corner[0], corner[1], corner[2]], radius));
        self.step('L', last);
        self.markup.push('"');
        self.end_shape(pen);
    }

    pub fn polygon(&mut self, points: &[Point], radius: f64, pen: Pen) {
        let [first, .., last] = *points else { return };
        self.markup.push_str(r#"<path d=""#);
        self.step('M', last.midpoint(first));
        for index in 0..points.len() {
            self.corner([points.len() - 1, 0, 1].map(|offset| points[(index + offset) % points.len()]), radius);
        }
        self.markup.push_str("Z\"");
        self.end_shape(pen);
    }

    fn step(&mut self, command: char, to: Point) {
        let (x, y) = self.local(to);
        self.write(format_args!("{command}{x} {y}"));
    }

    fn corner(&mut self, [before, corner, after]: [Point; 3], radius: f64) {
        let radius = radius.min(corner.distance(before) / 2.0).min(corner.distance(after) / 2.0);
        self.step('L', towards(corner, before, radius));
        if radius > 0.0 {
            self.step('Q', corner);
            self.step(' ', towards(corner, after, radius));
        }
    }

    /// A line along the axes, with a head at its end.
    pub fn arrow(&mut self, points: &[Point], pen: Pen) {
        let (&[.., before, tip], Some((paint, width))) = (points, pen.stroke) else { return };
        let length = 5.0 + 1.6 * width;
        let base = towards(tip, before, length);
        let (across, down) = ((tip.y - base.y) * 0.55, (tip.x - base.x) * 0.55);
        let shaft: Vec<_> = points[..points.len() - 1].iter().copied().chain([base]).collect();
        self.line(&shaft, 14.0, pen);
        self.polygon(&[tip, base + (across, down), base + (-across, -down)], 0.0, Pen::fill(paint).faded(pen.opacity));
    }

    /// Diagonal stripes over a rectangle, which tell it from another of the same colour.
    pub fn hatch(&mut self, rect: Rect, paint: Paint) {
        let mut moves = String::new();
        for stripe in 1..((rect.width() + rect.height()) / 6.0).ceil() as u32 {
            let reach = f64::from(stripe) * 6.0;
            let (top, bottom) = ((reach - rect.width()).max(0.0), reach.min(rect.height()));
            let (x, y) = self.local(point(rect.x0 + reach - top, rect.y0 + top));
            moves += &format!("M{x} {y}l{} {}", Short(top - bottom), Short(bottom - top));
        }
        self.path(rect.origin(), &moves, Pen::line(paint, 1.0).faded(0.55));
    }

    /// `at.y` is the middle of the line.
    pub fn text(&mut self, at: Point, anchor: Anchor, text: &Text) {
        if text.is_empty() {
            return;
        }
        let (x, y) = self.local(at + (0.0, 0.35 * text.size));
        let anchor = match anchor {
            Anchor::Start => "",
            Anchor::Middle => r#" text-anchor="middle""#,
            Anchor::End => r#" text-anchor="end""#,
        };
        self.write(format_args!(r#"<text x="{x}" y="{y}" font-size="{}"{anchor}>"#, Short(text.size)));
        for run in &text.runs {
            let face = match run.face {
                Face::Regular => "",
                Face::Bold => r#" font-weight="700""#,
                Face::Mono => r#" font-family="'JetBrains Mono',monospace""#,
            };
            let fill = run.paint.css(self.theme);
            self.write(format_args!(r#"<tspan fill="{fill}"{face}>{}</tspan>"#, escaped(&run.text)));
        }
        self.markup.push_str("</text>");
    }

    pub fn group(&mut self, group: Group, draw: impl FnOnce(&mut Svg)) {
        self.write(format_args!(r#"<g class="{}""#, escaped(&group.class)));
        if let Some(selection) = group.selects.filter(|_| self.theme == Theme::Page) {
            self.write(format_args!(r#" data-selects="{selection}""#));
        }
        self.markup.push('>');
        if !group.title.is_empty() {
            self.write(format_args!("<title>{}</title>", escaped(&group.title)));
        }
        draw(self);
        self.markup.push_str("</g>");
    }

    /// Markup that another `Svg` wrote, with its origin put at `at`.
    pub fn place(&mut self, at: Point, markup: &str) {
        let (x, y) = self.local(at);
        self.write(format_args!(r#"<g transform="translate({x} {y})">{markup}</g>"#));
    }
}

impl Picture {
    /// A whole SVG file, on the panel's colour.
    pub fn document(&self, title: &str) -> String {
        let (width, height, title) = (Short(self.width), Short(self.height), escaped(title));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             font-family=\"Inter,Helvetica,Arial,sans-serif\" stroke-linecap=\"round\" stroke-linejoin=\"round\" \
             role=\"img\">\n<title>{title}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"{}\"/>\n{}\n</svg>\n",
            Paint::Panel.css(Theme::File),
            self.markup
        )
    }
}
