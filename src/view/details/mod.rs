//! What the inspector says about a selection.

mod command;
mod memory;
mod place;
mod recorded;

use super::Selection;
use crate::analysis::{Sentence, Style, Words, describe, say};
use crate::log::Step;
use crate::log::history::State;
use crate::model::{Line, Severity};

/// A list in the inspector is cut after this many rows.
const LONGEST_LIST: usize = 12;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    pub title: Sentence,
    pub subtitle: String,
    /// The one thing most worth knowing.
    pub note: Option<Note>,
    pub rows: Vec<Row>,
    pub paragraphs: Vec<Sentence>,
    /// Text to show as it is, with its heading.
    pub code: Option<(&'static str, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub heading: Sentence,
    pub body: Sentence,
    pub is_fault: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub name: String,
    pub subject: Sentence,
    pub remark: Sentence,
    /// Where a click on the subject leads.
    pub selects: Option<Selection>,
}

impl Row {
    fn new(name: impl Into<String>, subject: impl Into<Sentence>, remark: impl Into<Sentence>) -> Row {
        Row { name: name.into(), subject: subject.into(), remark: remark.into(), selects: None }
    }

    fn selecting(self, selection: Selection) -> Row {
        Row { selects: Some(selection), ..self }
    }

    fn line(name: &str, line: Line) -> Option<Row> {
        line.is_known().then(|| Row::new(name, say!("line {}", line), "").selecting(Selection::Line(line)))
    }
}

impl Details {
    fn new(title: impl Into<Sentence>, subtitle: impl Into<String>) -> Details {
        Details { title: title.into(), subtitle: subtitle.into(), ..Details::default() }
    }

    fn list(&mut self, rows: impl IntoIterator<Item = Row>) {
        let mut rows = rows.into_iter();
        self.rows.extend(rows.by_ref().take(LONGEST_LIST));
        self.rows.extend(rows.next().map(|row| Row::new(row.name, "and more", "")));
    }
}

/// None if the log no longer has what was selected.
pub fn details(state: State, selection: Selection) -> Option<Details> {
    if let Some(details) = recorded::of(state, selection) {
        return Some(details);
    }
    match selection {
        Selection::Command(command) => command::of_command(state, command),
        Selection::Edge { command, index } => command::of_edge(state, command, index),
        Selection::Memory(memory) => memory::of_memory(state, memory),
        Selection::Block(block) => memory::of_block(state, block),
        Selection::Device(device) => place::of_device(state, device),
        Selection::Line(line) => Some(place::of_line(state, line)),
        Selection::Finding(index) => of_finding(state, index),
        Selection::Event(step) => Some(of_event(state, step)),
    }
}

fn of_finding(state: State, index: usize) -> Option<Details> {
    let (words, (_, finding)) = (Words(state.history()), state.history().findings().get(index)?);
    let severity = finding.code.severity();
    let mut details = Details::new(Sentence::styled(finding.code.to_string(), Style::Code), severity.to_string());
    let heading = Sentence::from(finding.code.to_string().replace('_', " ")).capitalised();
    details.note =
        Some(Note { heading, body: Sentence::quoting(&finding.message), is_fault: severity == Severity::Error });
    details.rows.extend(Row::line("At", finding.line));
    details.list(finding.related_lines.iter().filter_map(|&line| Row::line("And at", line)));
    details.list(
        finding
            .commands
            .iter()
            .map(|&id| Row::new("Involves", words.command(id), "").selecting(Selection::Command(id))),
    );
    Some(details)
}

fn of_event(state: State, step: Step) -> Details {
    let (history, selection) = (state.history(), Selection::Event(step));
    let mut details = Details::new(say!("Step {}", step), "event");
    details.paragraphs.push(describe(history.at(step)));
    details.list(selection.lines(state).into_iter().filter_map(|line| Row::line("At", line)));
    let commands = selection.commands(state).into_iter();
    details
        .list(commands.map(|id| Row::new("Command", Words(history).command(id), "").selecting(Selection::Command(id))));
    details
}
