//! Which run the app is waiting for, and how that run stands.

use super::LiveRun;

#[derive(Clone, Debug, Default, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    /// Nothing has been asked to run.
    #[default]
    Held,
    Recording,
    Paused,
    Stopped,
    Crashed(String),
    /// The C++ compiler could not be loaded, for this reason.
    NoCompiler(String),
    /// The text does not compile, and the last run that did stays on show.
    Rejected,
    Done,
}

/// Tells one run from the others. A worker may answer long after a newer run has begun, and must then be ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ticket(u32);

#[derive(Default)]
pub struct Runs {
    status: Status,
    current: Ticket,
    paused: Option<LiveRun>,
}

impl Runs {
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// Gives up the current run, even a paused one. The ticket is for the run that takes its place.
    pub fn replace(&mut self, status: Status) -> Ticket {
        *self = Runs { status, current: Ticket(self.current.0 + 1), paused: None };
        self.current
    }

    pub fn is_current(&self, ticket: Ticket) -> bool {
        self.current == ticket
    }

    /// Does nothing if that run has been replaced.
    pub fn conclude(&mut self, ticket: Ticket, status: Status) {
        if self.is_current(ticket) {
            self.status = status;
        }
    }

    /// Keeps the run for [`Runs::resume`], unless it has been replaced.
    pub fn pause(&mut self, run: LiveRun) {
        if self.is_current(run.ticket) {
            (self.status, self.paused) = (Status::Paused, Some(run));
        }
    }

    /// The paused run, if there is one, for the caller to go on with.
    pub fn resume(&mut self) -> Option<LiveRun> {
        let run = self.paused.take()?;
        self.status = Status::Recording;
        Some(run)
    }
}
