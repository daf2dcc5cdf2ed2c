//! Colours by their role.

use crate::log::history::History;
use crate::model::MemoryId;
use strum::IntoStaticStr;

/// Each is named as its token in the app's style sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Paint {
    Panel,
    Lane,
    Chip,
    Rule,
    Ink,
    Muted,
    Outline,
    Now,
    OnNow,
    /// The ground of what is running.
    Trail,
    /// Where a cleanup has walked, and what a step is about.
    Walk,
    Note,
    Error,
    ErrorGround,
    Warning,
    /// One of the memory colours, counted from 1.
    Buffer(u32),
    /// A pale ground for that colour.
    Tint(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    /// The page's tokens, so that a drawing follows the light or dark theme.
    #[default]
    Page,
    /// The light theme spelled out, for programs that know no CSS.
    File,
}

const BUFFERS: [u32; 8] = [0x1b62d6, 0xbf4408, 0x00785f, 0x5b21a6, 0xa8448e, 0x5c4300, 0x0b4660, 0x84123b];
const TINT_PERCENT: u32 = 11;

impl Paint {
    pub fn of(history: &History, memory: MemoryId) -> Paint {
        Paint::Buffer(history.memory_colour(memory))
    }

    #[must_use]
    pub fn tint(self) -> Paint {
        if let Paint::Buffer(colour) = self { Paint::Tint(colour) } else { Paint::Chip }
    }

    pub fn css(self, theme: Theme) -> String {
        match (theme, self) {
            (Theme::File, _) => format!("#{:06x}", self.light()),
            (_, Paint::Buffer(colour)) => format!("var(--buffer-{colour})"),
            (_, Paint::Tint(colour)) => {
                format!("color-mix(in srgb,var(--buffer-{colour}) {TINT_PERCENT}%,var(--panel))")
            }
            _ => format!("var(--{})", <&str>::from(self)),
        }
    }

    fn light(self) -> u32 {
        match self {
            Paint::Panel => 0xffffff,
            Paint::Lane => 0xf5f6f9,
            Paint::Chip => 0xeff1f5,
            Paint::Rule => 0xe2e5eb,
            Paint::Ink | Paint::OnNow => 0x161b26,
            Paint::Muted => 0x5a6374,
            Paint::Outline => 0x7c8698,
            Paint::Now => 0xffd84d,
            Paint::Trail => 0xffeda3,
            Paint::Walk => 0xccd5e6,
            Paint::Note => 0xfff4c7,
            Paint::Error => 0xb3261e,
            Paint::ErrorGround => 0xfdeceb,
            Paint::Warning => 0x7a5200,
            Paint::Buffer(colour) => BUFFERS[(colour as usize - 1) % BUFFERS.len()],
            Paint::Tint(colour) => {
                let pale = |channel: u8| (255 - (255 - u32::from(channel)) * TINT_PERCENT / 100) as u8;
                u32::from_be_bytes(Paint::Buffer(colour).light().to_be_bytes().map(pale)) & 0xffffff
            }
        }
    }
}

/// How a shape is filled and outlined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub fill: Option<Paint>,
    pub stroke: Option<(Paint, f64)>,
    pub dashes: Option<&'static str>,
    pub opacity: f64,
}

impl Pen {
    pub fn fill(paint: Paint) -> Pen {
        Pen { fill: Some(paint), stroke: None, dashes: None, opacity: 1.0 }
    }

    pub fn line(paint: Paint, width: f64) -> Pen {
        Pen { fill: None, stroke: Some((paint, width)), dashes: None, opacity: 1.0 }
    }

    #[must_use]
    pub fn outlined(self, paint: Paint, width: f64) -> Pen {
        Pen { stroke: Some((paint, width)), ..self }
    }

    #[must_use]
    pub fn dashed(self) -> Pen {
        Pen { dashes: Some("5 5"), ..self }
    }

    #[must_use]
    pub fn dotted(self) -> Pen {
        Pen { dashes: Some("0.5 4"), ..self }
    }

    #[must_use]
    pub fn faded(self, opacity: f64) -> Pen {
        Pen { opacity, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::Paint::*;
    use super::*;

    #[test]
    fn a_file_has_the_colours_of_the_light_theme() {
        let sheet = include_str!("../../ui/style/tokens.css");
        let roles =
            [Panel, Lane, Chip, Rule, Ink, Muted, Outline, Now, OnNow, Trail, Walk, Note, Error, ErrorGround, Warning];
        for paint in roles.into_iter().chain((1..=8).map(Buffer)) {
            let token = paint.css(Theme::Page).replace("var(", "").replace(')', ":");
            let line = sheet.lines().find(|line| line.trim_start().starts_with(&token)).expect(&token);
            assert_eq!(line[line.find('#').unwrap()..][..7], paint.css(Theme::File), "{token}");
        }
    }
}
