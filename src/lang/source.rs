//! Places in a program's text.

use crate::model::{Code, Diagnostic, Finding};
use std::ops::Range;

/// Byte offsets into a text that is within [`super::SOURCE_LIMIT`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn of(range: Range<usize>) -> Span {
        Span { start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    pub(super) fn fault(self, code: Code, message: impl Into<String>, help: Option<String>) -> Box<Diagnostic> {
        Box::new(Diagnostic { code, span: self.range(), message: message.into(), help })
    }

    pub(super) fn syntax(self, message: impl Into<String>, help: &str) -> Box<Diagnostic> {
        self.fault(Code::Syntax, message, (!help.is_empty()).then(|| help.into()))
    }
}

pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

/// Turns offsets into lines and columns. A line ends at LF, CRLF or a lone CR.
#[derive(Debug)]
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let first = text.len() - text.trim_start_matches('\u{feff}').len();
        let breaks = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        Lines { text, starts: std::iter::once(first).chain(breaks.map(|(at, _)| at + 1)).collect() }
    }

    /// Counts from 1.
    pub fn line(&self, offset: usize) -> u32 {
        self.starts.partition_point(|&start| start <= offset).max(1) as u32
    }

    /// Counts characters from 1.
    pub fn column(&self, offset: usize) -> u32 {
        let start = self.starts[self.line(offset) as usize - 1];
        self.text.get(start..offset).map_or(0, |before| before.chars().count()) as u32 + 1
    }

    /// The offsets of a line, without its ending.
    pub fn range(&self, line: u32) -> Option<Range<usize>> {
        let start = *self.starts.get((line as usize).checked_sub(1)?)?;
        let rest = &self.text[start..];
        Some(start..start + rest.find(['\n', '\r']).unwrap_or(rest.len()))
    }

    /// The diagnostic as a report lists it.
    pub fn finding(&self, diagnostic: &Diagnostic) -> Finding {
        let start = diagnostic.span.start;
        let message = with_help(&diagnostic.message, diagnostic.help.as_deref());
        Finding { column: Some(self.column(start)), ..Finding::new(diagnostic.code, self.line(start), message) }
    }
}

/// A message and its suggestion as one line.
pub fn with_help(message: &str, help: Option<&str>) -> String {
    help.map_or_else(|| message.into(), |help| format!("{}; {help}", message.trim_end_matches('.')))
}

/// The same text with each lone CR as LF, so offsets do not move.
pub(super) fn without_lone_returns(text: &str) -> String {
    text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
}
