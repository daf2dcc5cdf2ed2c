//! Which commands each export leaves out, so that whoever asked for it can be told.

use crate::log::history::{HISTORY_BUDGET, State};
use crate::log::{History, Step};
use crate::model::Bytes;
use crate::view::graph::Options;
use std::fmt;

/// Displays as a clause, such as "it leaves out 2 commands that never started".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Omission {
    /// This many commands went with the oldest part of the history.
    Forgotten(usize),
    /// A trace has no time at which to put them.
    NeverStarted(usize),
    TooTall,
}

impl fmt::Display for Omission {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let commands = |count: usize| format!("{count} command{}", if count == 1 { "" } else { "s" });
        match *self {
            Omission::Forgotten(count) => write!(
                out,
                "it leaves out {} from the start of the run, which passed the limit of {} of history",
                commands(count),
                Bytes(HISTORY_BUDGET)
            ),
            Omission::NeverStarted(count) => write!(out, "it leaves out {} that never started", commands(count)),
            Omission::TooTall => {
                write!(out, "it leaves out the commands that do not fit in one picture; a DOT export has them all")
            }
        }
    }
}

/// For [`super::dot`]. The live graph at a step is always whole.
pub fn of_dot(history: &History, step: Option<Step>) -> Vec<Omission> {
    forgotten(history, history.commands().len()).filter(|_| step.is_none()).into_iter().collect()
}

/// For [`super::svg::graph`].
pub fn of_svg(state: State, options: &Options) -> Vec<Omission> {
    let history = state.history();
    let forgotten = forgotten(history, history.commands().len()).filter(|_| options.ghosts);
    forgotten.into_iter().chain(super::svg::is_cropped(state, options).then_some(Omission::TooTall)).collect()
}

/// For [`super::chrome_trace`].
pub fn of_trace(history: &History) -> Vec<Omission> {
    let starts = || history.commands().filter_map(|command| history.command_steps(command.id)).map(|at| at.started);
    let unstarted = starts().filter(Option::is_none).count();
    let drawn = starts().flatten().filter(|&step| step > history.first_step()).count();
    let never_started = (unstarted > 0).then_some(Omission::NeverStarted(unstarted));
    forgotten(history, drawn + unstarted).into_iter().chain(never_started).collect()
}

/// Ids count up from 0, so the newest says how many commands there were.
fn forgotten(history: &History, on_record: usize) -> Option<Omission> {
    let newest = history.commands().next_back().map_or(0, |command| command.id.index() + 1);
    let all = history.summary().map_or(newest, |summary| summary.commands as usize);
    (history.first_step() > 0 && all > on_record).then(|| Omission::Forgotten(all - on_record))
}
