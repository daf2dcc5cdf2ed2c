//! Where each kind of stepping stops.

use super::History;
use super::threads::Statement;
use crate::log::{Event, Lock, MemoryEvent, Step};
use crate::model::Line;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Back,
}

/// How far one step goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    /// To where a statement's whole effect shows, going into functions.
    Statement,
    /// Likewise, but taking a call as part of its statement.
    Over,
    /// To the end or the start of the current function.
    Out,
    /// To an event that changes the picture.
    Event,
    /// To the end of a wait for a device, after its cleanup.
    Sync,
}

impl History {
    /// The next stop after `from`, or the last before it. With none left, that is the log's end or start.
    pub fn stop(&self, from: Step, stride: Stride, direction: Direction) -> Step {
        let stop = match stride {
            Stride::Statement => self.statement_boundary(from, direction, |_| true),
            Stride::Over => self.stop_over(from, direction),
            Stride::Out => self.stop_out(from, direction),
            Stride::Event => self.event_stop(from, direction),
            Stride::Sync => match direction {
                Direction::Forward => self.threads.syncs.after(from).next(),
                Direction::Back => self.threads.syncs.at(from.saturating_sub(1)),
            }
            .map(|(step, ())| step),
        };
        self.stop_or_end(stop, direction)
    }

    /// The nearest step at which a statement on one of these lines has begun and has had no effect yet.
    pub fn breakpoint_stop(&self, from: Step, lines: &BTreeSet<Line>, direction: Direction) -> Option<Step> {
        let statements = &self.threads.statements;
        let is_breakpoint = |(_, statement): &(Step, &Statement)| lines.contains(&statement.line);
        let found = match direction {
            Direction::Forward => statements.after(from).find(is_breakpoint),
            Direction::Back => statements.back_from(from.saturating_sub(1)).find(is_breakpoint),
        };
        found.map(|(step, _)| step).filter(|&step| step >= self.first_step())
    }

    /// Every line that the run has a statement on.
    pub fn statement_lines(&self) -> BTreeSet<Line> {
        self.threads.statements.values().iter().map(|statement| statement.line).filter(|line| line.is_known()).collect()
    }

    fn stop_or_end(&self, stop: Option<Step>, direction: Direction) -> Step {
        match direction {
            Direction::Forward => stop.unwrap_or(self.last_step()),
            Direction::Back => stop.unwrap_or(0).max(self.first_step()),
        }
    }

    /// The nearest step, other than `from`, that comes just before a wanted statement.
    fn statement_boundary(
        &self,
        from: Step,
        direction: Direction,
        wanted: impl Fn(&Statement) -> bool,
    ) -> Option<Step> {
        let statements = &self.threads.statements;
        let found = match direction {
            Direction::Forward => statements.after(from.saturating_add(1)).find(|(_, statement)| wanted(statement)),
            Direction::Back => statements.back_from(from).find(|(_, statement)| wanted(statement)),
        };
        found.map(|(step, _)| step - 1)
    }

    fn stop_over(&self, from: Step, direction: Direction) -> Option<Step> {
        // At a boundary, the statement to step over is the one about to begin.
        let statements = &self.threads.statements;
        let (_, here) = statements.at(from.saturating_add(1)).or_else(|| statements.get(0))?;
        self.statement_boundary(from, direction, |other| other.thread == here.thread && other.depth <= here.depth)
    }

    fn stop_out(&self, from: Step, direction: Direction) -> Option<Step> {
        let (_, here) = self.threads.statements.at(from)?;
        self.statement_boundary(from, direction, |other| other.thread == here.thread && other.depth < here.depth)
    }

    fn event_stop(&self, from: Step, direction: Direction) -> Option<Step> {
        match direction {
            Direction::Forward => {
                self.events(from..self.last_step()).find(|(_, event)| event.is_stop()).map(|found| found.0)
            }
            Direction::Back => (self.first_step() + 1..from.min(self.last_step() + 1))
                .rev()
                .find(|&step| self.event(step).is_some_and(|event| event.is_stop())),
        }
    }
}

impl Event {
    /// Whether it deserves a step of its own. The rest show only in the trace, or as part of the next stop.
    pub fn is_stop(&self) -> bool {
        match self {
            Event::Named { .. }
            | Event::Called { .. }
            | Event::Returned { .. }
            | Event::KernelLoaded { .. }
            | Event::PeersRead { .. }
            | Event::Measured { .. }
            | Event::Timed { .. }
            | Event::Recorded(_)
            | Event::Memory(MemoryEvent::Current { .. } | MemoryEvent::OnStack { .. }) => false,
            Event::Locked { lock, .. } | Event::Unlocked { lock, .. } => matches!(lock, Lock::Mutex(_)),
            Event::ThreadStarted { parent, task, .. } => parent.is_some() || task.is_some(),
            // What takes no engine is shown when it finishes.
            Event::Started { engine, .. } => engine.is_some(),
            // The file's `DumpOpened` follows.
            Event::Statement { site, .. } => site.line.is_known(),
            _ => true,
        }
    }
}
