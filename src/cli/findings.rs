//! Findings as a person reads them: with the line, a caret and a suggestion.

use super::Result;
use super::input::Source;
use super::program::Input;
use crate::lang::Lines;
use crate::model::{Diagnostic, Finding, Line, Severity};
use codespan_reporting::diagnostic::{self, Label};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term;
use std::io::Write;
use std::ops::Range;

/// A longer line is named but not shown.
const LONGEST_LINE: usize = 400;
const MOST_RELATED_LINES: usize = 16;

/// A file is known by its position in the input.
type Message = diagnostic::Diagnostic<usize>;

pub struct Printer<'a> {
    input: &'a Input,
    files: Vec<(&'a Source, Lines<'a>)>,
}

impl<'a> Printer<'a> {
    pub fn new(input: &'a Input) -> Self {
        Printer { input, files: input.sources.iter().map(|source| (source, Lines::new(&source.text))).collect() }
    }

    /// The fault is in the main file.
    pub fn diagnostic(&self, fault: &Diagnostic) -> Result<()> {
        let (_, lines) = &self.files[0];
        let line = lines.line(fault.span.start).into();
        let span = self.shown(line).map(|shown| {
            let start = fault.span.start.clamp(shown.start, shown.end);
            start..fault.span.end.clamp(start, shown.end)
        });
        let message = Message::error().with_code(fault.code).with_message(&fault.message);
        let message = self.place(message, span, line, Some(lines.column(fault.span.start)));
        self.emit(&message.with_notes_iter(fault.help.iter().map(|help| format!("help: {help}"))))
    }

    pub fn finding(&self, finding: &Finding) -> Result<()> {
        let message = match finding.code.severity() {
            Severity::Error => Message::error(),
            Severity::Warning => Message::warning(),
            Severity::Hint => Message::help(),
        };
        let message = message.with_code(finding.code).with_message(&finding.message);
        let message = self.place(message, self.span(finding.line, finding.column), finding.line, finding.column);
        let related = finding.related_lines.iter().filter(|&&line| line != finding.line).take(MOST_RELATED_LINES);
        let label = |&line: &Line| Some(Label::secondary(self.file_of(line), self.span(line, None)?));
        self.emit(&message.with_labels_iter(related.filter_map(label)))
    }

    fn file_of(&self, line: Line) -> usize {
        let named = line.file.map(|name| name.text()).zip(self.input.cpp.as_ref());
        named.and_then(|(name, program)| program.files.iter().position(|file| *file.name == *name)).unwrap_or(0)
    }

    fn shown(&self, line: Line) -> Option<Range<usize>> {
        let (_, lines) = &self.files[self.file_of(line)];
        lines.range(line.number).filter(|range| range.len() <= LONGEST_LINE)
    }

    /// From the column, or else the end of the indentation, to the end of the line.
    fn span(&self, line: Line, column: Option<u32>) -> Option<Range<usize>> {
        let (range, (source, _)) = (self.shown(line)?, &self.files[self.file_of(line)]);
        let text = source.text[range.clone()].trim_end();
        let at_column = column.and_then(|column| text.char_indices().nth(column.saturating_sub(1) as usize));
        let start = match at_column {
            Some((offset, _)) => offset,
            None if column.is_some() => text.len(),
            None => text.len() - text.trim_start().len(),
        };
        Some(range.start + start..range.start + text.len())
    }

    fn place(&self, message: Message, span: Option<Range<usize>>, line: Line, column: Option<u32>) -> Message {
        let file = self.file_of(line);
        match span {
            Some(span) => message.with_label(Label::primary(file, span)),
            None if !line.is_known() => message,
            None => {
                message.with_note(format!("at {}:{}:{}", self.files[file].0.name, line.number, column.unwrap_or(1)))
            }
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
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, file: usize) -> std::result::Result<&'a str, files::Error> {
        Ok(&self.files[file].0.name)
    }

    fn source(&'a self, file: usize) -> std::result::Result<&'a str, files::Error> {
        Ok(&self.files[file].0.text)
    }

    fn line_index(&'a self, file: usize, offset: usize) -> std::result::Result<usize, files::Error> {
        Ok(self.files[file].1.line(offset) as usize - 1)
    }

    fn line_range(&'a self, file: usize, index: usize) -> std::result::Result<Range<usize>, files::Error> {
        self.files[file].1.range(index as u32 + 1).ok_or(files::Error::LineTooLarge { given: index, max: index })
    }
}
