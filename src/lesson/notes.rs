//! Reads a lesson out of a program's comments: `//!` introduces, `///` narrates and `//@` directs.

use super::code::code_of_line;
use super::{Goal, PredictionKind, nearest};
use crate::cpp;
use crate::log::history::Anchor;
use crate::model::{Code, Diagnostic};
use std::collections::BTreeMap;
use std::ops::Range;
use strum::VariantNames;

/// More faulty directives than this are not worth listing.
const MOST_ERRORS: usize = 20;

/// What a program's comments say. Lines count from 1, and are those of the statements that the comments precede.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    pub title: Option<String>,
    pub introduction: Vec<String>,
    pub narration: BTreeMap<u32, String>,
    /// The lesson opens paused just after this line's statement.
    pub start: Option<u32>,
    pub predictions: BTreeMap<u32, Prediction>,
    pub goals: Vec<Goal>,
    /// For a learner who is stuck, mildest first.
    pub hints: Vec<String>,
    /// What the middle of the screen opens with.
    pub shows: Vec<Sight>,
    /// A faulty directive is left out; it never keeps the program from running.
    pub errors: Vec<Diagnostic>,
}

/// Something that `//@ show` can name: one of the two graphs, or another panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Sight {
    Program,
    Runtime,
    Timeline,
    Launch,
    Trace,
    Memory,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    pub kind: PredictionKind,
    /// The author's own words for the question.
    pub wording: Option<String>,
    /// The author's own choices, and whether each is right.
    pub choices: Vec<(String, bool)>,
    /// The author's own explanation of the answer.
    pub because: String,
}

/// What is wrong with a directive.
#[derive(Debug, PartialEq)]
pub struct Mistake {
    pub message: String,
    pub help: String,
}

impl Mistake {
    pub(super) fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Mistake { message: message.into(), help: help.into() }
    }

    pub(super) fn unknown(what: &str, word: &str, known: &[&str]) -> Self {
        if word.is_empty() {
            return Mistake::new(format!("the {what} is missing"), format!("write one of: {}", known.join(", ")));
        }
        let help = format!("did you mean `{}`?", nearest(word, known.iter().copied()));
        Mistake::new(format!("`{}` is no {what}", word.escape_default()), help)
    }
}

impl Notes {
    pub fn parse(text: &str) -> Notes {
        let mut reader = Reader { is_cpp: text.contains("//@") && cpp::is_cpp(text), ..Reader::default() };
        let mut offset = 0;
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            let content = line.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
            let start = offset + line.len() - content.len();
            let content = content.trim_end();
            reader.read(content, number, start..start + content.len());
            offset += line.len();
        }
        reader.finish()
    }

    pub fn is_lesson(&self) -> bool {
        !(self.introduction.is_empty()
            && self.narration.is_empty()
            && self.goals.is_empty()
            && self.predictions.is_empty())
    }

    /// A lesson opens at its start, and any other program with all its results on show.
    pub fn opening(&self) -> Anchor {
        match self.start {
            Some(line) => Anchor::AfterLine(line),
            None if self.narration.is_empty() && self.predictions.is_empty() => Anchor::LastStatement,
            None => Anchor::Through(0),
        }
    }
}

#[derive(Default)]
struct Reader {
    notes: Notes,
    is_cpp: bool,
    in_block_comment: bool,
    in_paragraph: bool,
    /// These three belong to the next line of code, and are held until it comes.
    narration: String,
    start: Option<Range<usize>>,
    prediction: Option<(Prediction, Range<usize>)>,
}

impl Reader {
    fn read(&mut self, line: &str, number: u32, span: Range<usize>) {
        match line.split_at_checked(3).filter(|_| !self.in_block_comment) {
            Some(("//!", words)) => self.introduce(words.trim()),
            Some(("///", words)) if !words.starts_with('/') => append(&mut self.narration, words.trim()),
            Some(("//@", directive)) => {
                if let Err(mistake) = self.direct(directive.trim(), &span) {
                    self.complain(mistake, span);
                }
            }
            _ if !code_of_line(line, &mut self.in_block_comment).is_empty() => self.attach(number),
            _ => {}
        }
    }

    fn introduce(&mut self, words: &str) {
        match self.notes.introduction.last_mut() {
            _ if words.is_empty() => self.in_paragraph = false,
            _ if self.notes.title.is_none() => self.notes.title = Some(words.into()),
            Some(paragraph) if self.in_paragraph => append(paragraph, words),
            _ => {
                self.notes.introduction.push(words.into());
                self.in_paragraph = true;
            }
        }
    }

    fn direct(&mut self, directive: &str, span: &Range<usize>) -> Result<(), Mistake> {
        // What follows these is prose, in which a colon means nothing.
        match (first_word(directive), &mut self.prediction) {
            (("hint" | "right" | "wrong" | "because", ""), _) => {
                return Err(Mistake::new("this directive has no words", "write them after it, on the same line"));
            }
            (("hint", words), _) => self.notes.hints.push(words.into()),
            (("because", words), Some((prediction, _))) => append(&mut prediction.because, words),
            ((word @ ("right" | "wrong"), words), Some((prediction, _)))
                if prediction.kind == PredictionKind::Choice =>
            {
                prediction.choices.push((words.into(), word == "right"));
            }
            (("because", _), None) => {
                return Err(Mistake::new("no question precedes this", "put it below a `//@ predict`"));
            }
            (("right" | "wrong", _), _) => {
                return Err(Mistake::new(
                    "no question precedes this choice",
                    "put it below a `//@ predict choice: ...`",
                ));
            }
            // The stamp of a file that was handed in.
            (("answers", _), _) => {}
            _ => return self.direct_with_wording(directive, span),
        }
        Ok(())
    }

    fn direct_with_wording(&mut self, directive: &str, span: &Range<usize>) -> Result<(), Mistake> {
        let (directive, wording) = split_wording(directive);
        match first_word(directive) {
            ("goal", goal) => self.notes.goals.push(Goal::parse(goal, wording)?),
            ("predict", _) if self.prediction.is_some() => {
                return Err(Mistake::new("this statement has a prediction already", "ask one question of each"));
            }
            ("predict", kind) => {
                let unknown = |_| Mistake::unknown("kind of prediction", kind, PredictionKind::VARIANTS);
                let (kind, choices, because) = (kind.parse().map_err(unknown)?, Vec::new(), String::new());
                self.prediction = Some((Prediction { kind, wording, choices, because }, span.clone()));
            }
            ("show", sights) => {
                let sight = |word: &str| word.parse().map_err(|_| Mistake::unknown("panel", word, Sight::VARIANTS));
                let (first, rest) = first_word(sights);
                self.notes.shows =
                    [first].into_iter().chain(rest.split_whitespace()).map(sight).collect::<Result<_, _>>()?;
            }
            ("start", _) if self.start.is_some() || self.notes.start.is_some() => {
                return Err(Mistake::new("the lesson has a start already", "keep only one `//@ start`"));
            }
            ("start", "") => self.start = Some(span.clone()),
            ("start", _) => return Err(Mistake::new("`start` takes nothing", "put it just above the statement")),
            // The braces are Doxygen's, around a group of members.
            (word, _) if self.is_cpp && (cpp::DIRECTIVES.contains(&word) || word.starts_with(['{', '}'])) => {}
            (word, _) => {
                let for_cpp = if self.is_cpp { &cpp::DIRECTIVES[..] } else { &[] };
                return Err(Mistake::unknown(
                    "directive",
                    word,
                    &[&["goal", "hint", "predict", "right", "wrong", "because", "show", "start"], for_cpp].concat(),
                ));
            }
        }
        Ok(())
    }

    fn attach(&mut self, line: u32) {
        if !self.narration.is_empty() {
            self.notes.narration.insert(line, std::mem::take(&mut self.narration));
        }
        if self.start.take().is_some() {
            self.notes.start = Some(line);
        }
        match self.prediction.take() {
            Some((Prediction { kind: PredictionKind::Choice, choices, .. }, span))
                if !choices.iter().any(|it| it.1) =>
            {
                self.complain(
                    Mistake::new("this question has no right answer", "add a `//@ right ...` below it"),
                    span,
                );
            }
            Some((prediction, _)) => _ = self.notes.predictions.insert(line, prediction),
            None => {}
        }
    }

    fn complain(&mut self, Mistake { message, help }: Mistake, span: Range<usize>) {
        if self.notes.errors.len() < MOST_ERRORS {
            self.notes.errors.push(Diagnostic { code: Code::Syntax, span, message, help: Some(help) });
        }
    }

    fn finish(mut self) -> Notes {
        for span in [self.start.take(), self.prediction.take().map(|(_, span)| span)].into_iter().flatten() {
            self.complain(Mistake::new("no statement follows this directive", "move it above its statement"), span);
        }
        self.notes
    }
}

fn append(text: &mut String, words: &str) {
    if !text.is_empty() && !words.is_empty() {
        text.push(' ');
    }
    text.push_str(words);
}

pub(super) fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Splits at the first colon outside quotes. Quotes pasted from slides count as quotes.
fn split_wording(directive: &str) -> (&str, Option<String>) {
    let (mut quoted, mut escaped) = (false, false);
    for (at, letter) in directive.char_indices() {
        match letter {
            '"' | '“' | '”' if !escaped => quoted = !quoted,
            ':' if !quoted => {
                let wording = directive[at + 1..].trim();
                return (directive[..at].trim_end(), (!wording.is_empty()).then(|| wording.into()));
            }
            _ => {}
        }
        escaped = letter == '\\' && !escaped;
    }
    (directive, None)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LESSON: &str = "//! Title\n//! The point,\n//! continued.\n//!\n//! The task.\n//@ goal peak gpu0 <= 1.5 KiB\n\
        /// Said\n/// here.\n//@ start\n//@ predict copy: Is it: needed?\n/* no\n/// code */\n\nrun()\n";

    #[test]
    fn comments_attach_to_the_next_line_of_code() {
        let notes = Notes::parse(LESSON);
        assert_eq!(notes.title.as_deref(), Some("Title"));
        assert_eq!(notes.introduction, ["The point, continued.", "The task."]);
        assert_eq!(notes.narration, [(14, "Said here.".into())].into());
        assert_eq!(notes.start, Some(14));
        assert_eq!(notes.predictions[&14].wording.as_deref(), Some("Is it: needed?"));
        assert_eq!(notes.goals[0].to_string(), "Fit in 1.5 KiB on gpu0");
        assert_eq!(notes.errors, []);
    }

    #[test]
    fn files_from_windows_and_slides_read_the_same() {
        assert_eq!(Notes::parse(&format!("\u{feff}{}", LESSON.replace('\n', "\r\n"))), Notes::parse(LESSON));
        assert_eq!(Notes::parse("//@ goal prints “a: b”").goals, Notes::parse("//@ goal prints \"a: b\"").goals);
        assert_eq!(Notes::parse("//@\u{a0}goal time ≤ 2\u{a0}ms").goals[0].to_string(), "Finish within 2 ms");
    }

    #[test]
    fn a_faulty_directive_gets_its_place_and_a_suggestion() {
        for (directive, help) in [
            ("//@ gaol no race", "did you mean `goal`?"),
            ("//@ goal no raec", "did you mean `race`?"),
            ("//@ goal time <= 2", "write it as in `time <= 2 ms`"),
            ("//@ goal peak <= -1 MiB", "write it as in `peak <= 64 MiB`"),
            ("//@ predict survivers", "did you mean `survivors`?"),
            ("//@ show program timline", "did you mean `timeline`?"),
            ("//@ predict copy", "move it above its statement"),
        ] {
            let errors = Notes::parse(&format!("run()\n  {directive}\n")).errors;
            assert_eq!((errors.len(), errors[0].help.as_deref()), (1, Some(help)), "{directive}");
            assert_eq!(errors[0].span, 8..8 + directive.len());
        }
    }
}
