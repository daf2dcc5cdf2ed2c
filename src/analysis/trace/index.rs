//! The trace of a recorded run, as rows that are worded only when they are shown.

use super::numbering::{Head, Numbering};
use super::{Category, TraceLine};
use crate::log::history::History;
use crate::log::{Event, Step};
use crate::model::{CommandId, ThreadId};
use std::collections::BTreeSet;

/// How far into a call its command is looked for.
const CALL_EVENTS: Step = 512;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TraceFilter {
    /// None for all of them.
    pub thread: Option<ThreadId>,
    pub hidden: BTreeSet<Category>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TraceRow {
    pub step: Step,
    pub line: TraceLine,
}

/// It is built in slices, and only once someone looks, so recording pays nothing for it.
#[derive(Default)]
pub struct TraceIndex {
    filter: TraceFilter,
    numbering: Numbering,
    read: Step,
    rows: Vec<(u32, Head)>,
    threads: BTreeSet<ThreadId>,
}

impl TraceIndex {
    pub fn new(filter: TraceFilter) -> Self {
        TraceIndex { filter, ..TraceIndex::default() }
    }

    /// Reads up to `budget` more events, and says whether that was all of them.
    pub fn catch_up(&mut self, history: &History, budget: Step) -> bool {
        let start = self.read.max(history.first_step());
        self.read = history.last_step().min(start.saturating_add(budget));
        for (step, event) in history.events(start..self.read).filter(|_| history.source().knows_lines()) {
            let Some(head) = self.numbering.observe(&event) else { continue };
            self.threads.insert(head.thread);
            if self.filter.thread.is_none_or(|only| only == head.thread) && !self.filter.hidden.contains(&head.category)
            {
                self.rows.push((step as u32, head));
            }
        }
        self.rows.drain(..self.rows_by(history.first_step()));
        self.read == history.last_step()
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// How many rows have happened by `step`.
    pub fn rows_by(&self, step: Step) -> usize {
        self.rows.partition_point(|&(position, _)| Step::from(position) <= step)
    }

    /// Every thread with a line, whatever the filter.
    pub fn threads(&self) -> impl Iterator<Item = ThreadId> {
        self.threads.iter().copied()
    }

    pub fn row(&self, history: &History, index: usize) -> Option<TraceRow> {
        let &(position, head) = self.rows.get(index)?;
        let event = history.event(position.into())?;
        Some(TraceRow {
            step: position.into(),
            line: TraceLine::new(history, head, self.numbering.function(head), &event)?,
        })
    }
}

impl TraceRow {
    /// The command that the row is about: a copy's own, or the last that a call submits.
    pub fn command(&self, history: &History) -> Option<CommandId> {
        let thread = self.line.thread;
        let submitted = |event: Event| match event {
            Event::Submitted(info) if info.thread == thread => Some(info.id),
            _ => None,
        };
        let is_inside = |event: &Event| !matches!(*event, Event::Called { thread: other, .. } | Event::Returned { thread: other, .. } if other == thread);
        match history.event(self.step)? {
            Event::Called { .. } => {
                let after = history.events(self.step..self.step + CALL_EVENTS).map(|(_, event)| event);
                after.take_while(is_inside).filter_map(submitted).last()
            }
            Event::Returned { .. } => {
                let before =
                    (self.step.saturating_sub(CALL_EVENTS)..self.step).rev().map_while(|step| history.event(step));
                before.take_while(is_inside).find_map(submitted)
            }
            Event::WaitEnded { last, .. } => last,
            event => submitted(event),
        }
    }
}
