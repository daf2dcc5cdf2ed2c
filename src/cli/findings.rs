//! Findings as a person reads them: with the line, a caret and a suggestion.

use super::Result;
use super::input::Source;
use crate::lang::Lines;
use crate::model::{Diagnostic, Finding, Severity};
use codespan_reporting::diagnostic::{self, Label};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term;
use std::io::Write;
use std::ops::Range;

/// A longer line is named but not shown.
const LONGEST_LINE: usize = 400;
const MOST_RELATED_LINES: usize = 16;

type Message = diagnostic::Diagnostic<()>;

pub struct Printer<'a> {
    source: &'a Source,
    pub lines: Lines<'a>,
}

impl<'a> Printer<'a> {
    pub fn new(source: &'a Source) -> Self {
        Printer { source, lines: Lines::new(&source.text) }
    }

    pub fn diagnostic(&self, fault: &Diagnostic) -> Result<()> {
        let line = self.lines.line(fault.span.start);
        let span = self.shown(line).map(|shown| {
            let start = fault.span.start.clamp(shown.start, shown.end);
            start..fault.span.end.clamp(start, shown.end)
        });
        let message = Message::error().with_code(fault.code).with_message(&fault.message);
        let message = self.place(message, span, line, Some(self.lines.column(fault.span.start)));
        self.emit(&message.with_notes_iter(fault.help.iter().map(|help| format!("help: {help}"))))
    }

    pub fn finding(&self, finding: &Finding) -> Result<()> {
        let message = match finding.code.severity() {
            Severity::Error => Message::error(),
            Severity::Warning => Message::warning(),
            Severity::Hint => Message::help(),
        };
        let message = message.with_code(finding.code).with_message(&finding.message);
        let line = finding.line.number;
        let message = self.place(message, self.span(line, finding.column), line, finding.column);
        let related = finding.related_lines.iter().filter(|&&line| line != finding.line).take(MOST_RELATED_LINES);
        let related = related.filter_map(|line| self.span(line.number, None));
        self.emit(&message.with_labels_iter(related.map(|span| Label::secondary((), span))))
    }

    fn shown(&self, line: u32) -> Option<Range<usize>> {
        self.lines.range(line).filter(|range| range.len() <= LONGEST_LINE)
    }

    /// From the column, or else the end of the indentation, to the end of the line.
    fn span(&self, line: u32, column: Option<u32>) -> Option<Range<usize>> {
        let range = self.shown(line)?;
        let text = self.source.text[range.clone()].trim_end();
        let at_column = column.and_then(|column| text.char_indices().nth(column.saturating_sub(1) as usize));
        let start = at_column.map_or(text.len() - text.trim_start().len(), |(offset, _)| offset);
        Some(range.start + start..range.start + text.len())
    }

    fn place(&self, message: Message, span: Option<Range<usize>>, line: u32, column: Option<u32>) -> Message {
        match span {
            Some(span) => message.with_label(Label::primary((), span)),
            None if line == 0 => message,
            None => message.with_note(format!("at {}:{line}:{}", self.source.name, column.unwrap_or(1))),
        }
    }

    fn emit(&self, message: &Message) -> Result<()> {
        let config = term::Config { chars: term::Chars::ascii(), ..term::Config::default() };
        let text = term::emit_into_string(&config, self, message).unwrap_or_else(|_| format!("{}\n", message.message));
        // The library calls the mildest severity "help"; reports call it "hint".
        let text = text.strip_prefix("help").map_or(text.clone(), |rest| format!("hint{rest}"));
        let visible = text.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}");
        Ok(std::io::stderr().write_all(visible.as_bytes())?)
    }
}

/// Lines as the compiler counts them, whatever their endings.
impl<'a> Files<'a> for Printer<'_> {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> std::result::Result<&'a str, files::Error> {
        Ok(&self.source.name)
    }

    fn source(&'a self, (): ()) -> std::result::Result<&'a str, files::Error> {
        Ok(&self.source.text)
    }

    fn line_index(&'a self, (): (), offset: usize) -> std::result::Result<usize, files::Error> {
        Ok(self.lines.line(offset) as usize - 1)
    }

    fn line_range(&'a self, (): (), index: usize) -> std::result::Result<Range<usize>, files::Error> {
        self.lines.range(index as u32 + 1).ok_or(files::Error::LineTooLarge { given: index, max: index })
    }
}
