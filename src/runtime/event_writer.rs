//! Collects the run's events, and keeps each finding to one mention.

use super::observation::Observed;
use crate::log::Event;
use crate::model::{Code, Finding, Line, ThreadId};
use rustc_hash::FxHashSet;

pub struct EventWriter {
    /// If false, only output, findings and the first and last event are kept.
    pub recording: bool,
    /// Events so far, including those already taken.
    steps: u64,
    pub events: Vec<Event>,
    found: FxHashSet<(Code, Line, Option<Line>)>,
    /// How many of `found` were not logged. They do not count towards the limit.
    passed_over: usize,
    finding_limit: u64,
    /// The line of the first finding past the limit.
    overflowed_on: Option<Line>,
}

/// A race is the same race from either side.
fn key(code: Code, line: Line, other: Option<Line>) -> (Code, Line, Option<Line>) {
    match other {
        Some(other) if matches!(code, Code::Race | Code::HostRace) => (code, line.max(other), Some(line.min(other))),
        _ => (code, line, other),
    }
}

impl EventWriter {
    pub fn new(recording: bool, finding_limit: u64) -> EventWriter {
        EventWriter {
            recording,
            steps: 0,
            events: Vec::new(),
            found: FxHashSet::default(),
            passed_over: 0,
            finding_limit,
            overflowed_on: None,
        }
    }

    /// Logs an event that only a recording needs.
    #[inline]
    pub fn note(&mut self, event: impl FnOnce() -> Event) {
        if self.recording {
            self.push(event());
        }
    }

    pub fn push(&mut self, event: Event) {
        self.steps += 1;
        self.events.push(event);
    }

    /// Adds a line to the run's output.
    pub fn print(&mut self, thread: ThreadId, text: String, _: Observed) {
        self.push(Event::Printed { thread, text });
    }

    pub fn print_error(&mut self, thread: ThreadId, text: String, _: Observed) {
        self.push(Event::PrintedError { thread, text });
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The error that ends a run with too many findings.
    pub fn overflow(&self) -> Option<Box<Finding>> {
        let line = self.overflowed_on?;
        let message = format!("the limit is {} distinct findings. Mend the first ones", self.finding_limit);
        Some(Box::new(Finding::new(Code::Limit, line, message)))
    }

    pub fn has_found(&self, code: Code, line: Line, other: Option<Line>) -> bool {
        self.found.contains(&key(code, line, other))
    }

    /// Keeps a finding from being logged, because another will report the same fault better.
    pub fn pass_over(&mut self, code: Code, line: Line, other: Option<Line>) {
        self.passed_over += usize::from(self.found.insert(key(code, line, other)));
    }

    /// Reports a finding that lets the run go on, wording it only if it is new.
    pub fn find(&mut self, code: Code, line: Line, other: Option<Line>, message: impl FnOnce() -> String) {
        if !self.has_found(code, line, other) {
            self.report(Finding { related_lines: other.into_iter().collect(), ..Finding::new(code, line, message()) });
        }
    }

    pub fn report(&mut self, finding: Finding) {
        let key = key(finding.code, finding.line, finding.related_lines.first().copied());
        if self.found.contains(&key) {
            return;
        }
        if (self.found.len() - self.passed_over) as u64 >= self.finding_limit {
            self.overflowed_on.get_or_insert(finding.line);
            return;
        }
        self.found.insert(key);
        self.push(Event::Found(Box::new(finding)));
    }
}
