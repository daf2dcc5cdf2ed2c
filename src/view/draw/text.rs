//! A line of text whose width is known without a browser, so that labels can be kept apart.

use super::Paint;
use crate::analysis::{Sentence, Style};

/// The advances of ASCII from the space on, in hundredths of the size, in Inter at weight 450 and at 700.
const REGULAR: [u8; 95] = [
    27, 30, 48, 64, 64, 99, 65, 31, 37, 37, 51, 66, 30, 46, 30, 37, 64, 41, 61, 62, 65, 60, 63, 57, 62, 63, 30, 31, 66,
    66, 66, 52, 97, 70, 66, 73, 72, 60, 59, 75, 74, 27, 57, 68, 57, 91, 75, 77, 64, 77, 65, 64, 65, 74, 70, 99, 69, 69,
    63, 37, 37, 37, 47, 46, 33, 56, 62, 57, 62, 58, 38, 62, 60, 25, 25, 55, 25, 88, 60, 60, 62, 62, 38, 53, 33, 60, 57,
    82, 55, 57, 56, 43, 34, 43, 66,
];
const BOLD: [u8; 95] = [
    24, 34, 55, 65, 65, 102, 67, 34, 38, 38, 56, 68, 33, 47, 33, 39, 67, 43, 63, 65, 68, 62, 65, 58, 65, 65, 33, 34,
    68, 68, 68, 56, 102, 75, 66, 74, 72, 61, 59, 75, 75, 28, 58, 72, 57, 93, 76, 77, 65, 78, 66, 65, 67, 73, 75, 104,
    74, 73, 66, 38, 39, 38, 49, 48, 37, 58, 63, 59, 63, 60, 40, 63, 62, 27, 27, 58, 27, 91, 62, 61, 63, 63, 41, 56, 37,
    62, 60, 85, 58, 60, 57, 47, 37, 47, 68,
];
/// No label has room for more characters than this.
const LONGEST_RUN: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Face {
    Regular,
    Bold,
    Mono,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Run {
    pub text: String,
    pub paint: Paint,
    pub face: Face,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub(super) size: f64,
    pub(super) runs: Vec<Run>,
}

fn advance(letter: char, face: Face) -> f64 {
    let table = if face == Face::Bold { &BOLD } else { &REGULAR };
    match table.get((letter as usize).wrapping_sub(32)) {
        _ if matches!(letter, '…' | '→') && face != Face::Mono => 0.95,
        // Ideographs and emoji are square.
        _ if letter >= '\u{2e80}' => 1.1,
        _ if face == Face::Mono => 0.6,
        Some(&hundredths) => f64::from(hundredths) / 100.0,
        None if letter == '·' => 0.3,
        None => 0.72,
    }
}

/// Each with the space after it. A number stays with its unit.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut previous = ' ';
    text.split_inclusive(move |letter| !std::mem::replace(&mut previous, letter).is_ascii_digit() && letter == ' ')
}

/// A number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

impl Text {
    pub fn new(size: f64) -> Text {
        Text { size, runs: Vec::new() }
    }

    pub fn of(sentence: &Sentence, size: f64, paint: Paint) -> Text {
        sentence.spans.iter().fold(Text::new(size), |text, span| match span.style {
            Style::Memory { colour, .. } => text.bold(&span.text, Paint::Buffer(colour)),
            Style::Strong | Style::Highlight => text.bold(&span.text, paint),
            Style::Code => text.mono(&span.text, paint),
            Style::Plain | Style::Term => text.plain(&span.text, paint),
        })
    }

    fn with(mut self, text: &str, paint: Paint, face: Face) -> Text {
        self.runs.push(Run { text: text.chars().take(LONGEST_RUN).collect(), paint, face });
        self
    }

    #[must_use]
    pub fn plain(self, text: impl AsRef<str>, paint: Paint) -> Text {
        self.with(text.as_ref(), paint, Face::Regular)
    }

    #[must_use]
    pub fn bold(self, text: impl AsRef<str>, paint: Paint) -> Text {
        self.with(text.as_ref(), paint, Face::Bold)
    }

    #[must_use]
    pub fn mono(self, text: impl AsRef<str>, paint: Paint) -> Text {
        self.with(text.as_ref(), paint, Face::Mono)
    }

    /// All in one colour, and not bold.
    #[must_use]
    pub fn subdued(mut self, paint: Paint) -> Text {
        self.runs.iter_mut().for_each(|run| (run.paint, run.face) = (paint, Face::Regular));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.runs.iter().all(|run| run.text.is_empty())
    }

    pub fn width(&self) -> f64 {
        let advances = self.runs.iter().flat_map(|run| run.text.chars().map(|letter| advance(letter, run.face)));
        advances.sum::<f64>() * self.size
    }

    /// The first of `choices` that is no wider than `room`, or else the last, cut.
    pub fn first_to_fit(choices: impl IntoIterator<Item = Text>, room: f64) -> Text {
        let fitting = choices.into_iter().reduce(|kept, next| if kept.width() <= room { kept } else { next });
        fitting.map_or(Text::new(0.0), |text| text.cut(room))
    }

    /// Made smaller, down to `smallest`, and then cut, until it is no wider than `room`.
    #[must_use]
    pub fn squeezed(mut self, room: f64, smallest: f64) -> Text {
        self.size = (self.size * room / self.width().max(1.0)).floor().clamp(smallest.min(self.size), self.size);
        self.cut(room)
    }

    /// Broken at spaces into lines no wider than `room`.
    pub fn wrapped(&self, room: f64) -> Vec<Text> {
        let mut lines = vec![Text::new(self.size)];
        let mut may_break = false;
        for (word, run) in self.runs.iter().flat_map(|run| words(&run.text).map(move |word| (word, run))) {
            let line = lines.pop().expect("there is always a line");
            // Punctuation in another colour may follow the word.
            let is_full =
                may_break && line.clone().with(word.trim_end(), run.paint, run.face).width() + self.size > room;
            let line = if is_full {
                lines.push(line);
                Text::new(self.size)
            } else {
                line
            };
            lines.push(line.with(word, run.paint, run.face));
            may_break = word.ends_with(' ');
        }
        lines.into_iter().map(|line| line.cut(room)).collect()
    }

    /// With an ellipsis in place of what is wider than `room`.
    #[must_use]
    pub fn cut(mut self, room: f64) -> Text {
        if self.width() <= room {
            return self;
        }
        let mut left = room / self.size - advance('…', Face::Bold);
        if left <= 0.0 {
            return Text::new(self.size);
        }
        for (index, run) in self.runs.iter_mut().enumerate() {
            let overflow = run.text.char_indices().find(|&(_, letter)| {
                left -= advance(letter, run.face);
                left < 0.0
            });
            if let Some((end, _)) = overflow {
                run.text.replace_range(end.., "…");
                self.runs.truncate(index + 1);
                break;
            }
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_loses_no_word() {
        let sentence = "Apart they would need 100 KiB, so merging saves 32 KiB.";
        for room in 90..400 {
            let lines = Text::new(12.5).plain(sentence, Paint::Ink).wrapped(room.into());
            assert_eq!(lines.iter().flat_map(|line| &line.runs).map(|run| &*run.text).collect::<String>(), sentence);
        }
    }

    #[test]
    fn cut_text_fits_its_room() {
        let text = Text::new(17.0).bold("write back ", Paint::Ink).bold("température_数据", Paint::Buffer(1));
        for room in 0..300 {
            assert!(text.clone().squeezed(room.into(), 13.0).width() <= room.into(), "{room}");
        }
        assert_eq!(text.clone().cut(1000.0), text);
    }
}
