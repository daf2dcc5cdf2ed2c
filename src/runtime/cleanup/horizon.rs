//! `cleanup=horizon`, after Celerity: now and then one node stands in for all before it, and nodes go by age.

use crate::log::{Cause, CleanupTrigger, CommandKind};
use crate::model::{CleanupPolicy, CommandId, Place, ThreadId};
use crate::runtime::command::{Dependency, Draft};
use crate::runtime::execution::Effect;
use crate::runtime::state::State;
use crate::runtime::{Command, Memory};
use std::collections::VecDeque;

/// The growth of the longest path that calls for a horizon.
const STEP: u32 = 4;
/// The number of commands without users that does.
const WIDTH: usize = 64;

#[derive(Default)]
pub struct Horizons {
    /// The newest horizon and all after it, or a part that includes those without users.
    front: Vec<Command>,
    newest: Option<Command>,
    /// The horizon that stands in for the leaves before it.
    pub applied: Option<Command>,
    newest_depth: u32,
    deepest: u32,
    /// Oldest first.
    aging: VecDeque<Command>,
    swept_below: CommandId,
    /// The buffers that have leaves.
    pub buffers: Vec<Memory>,
}

impl State {
    pub(crate) fn track_for_horizon(&mut self, command: &Command) {
        if self.settings.cleanup == CleanupPolicy::Horizon {
            self.horizons.front.push(command.clone());
            self.horizons.aging.push_back(command.clone());
            self.horizons.deepest = self.horizons.deepest.max(self.graph.node(command).map_or(0, |node| node.depth));
        }
    }

    /// Nothing is added while the host holds a command back, since all later work would then wait for the host too.
    pub(crate) fn add_horizon_if_due(&mut self, thread: ThreadId) {
        if self.settings.cleanup != CleanupPolicy::Horizon || self.execution.waits_for_host() {
            return;
        }
        let Horizons { front, deepest, newest_depth, .. } = &mut self.horizons;
        front.retain(|command| self.graph.node(command).is_some_and(|node| !node.has_user));
        if front.len() >= WIDTH || *deepest >= newest_depth.saturating_add(STEP) {
            let previous = self.horizons.newest.clone();
            self.add_horizon(thread, previous.as_ref().map_or(CommandId(0), Command::id));
            if let Some(previous) = previous {
                self.apply_horizon(previous);
            }
        }
    }

    /// A wait that leaves nothing running adds a horizon that applies at once.
    pub(crate) fn add_immediate_horizon_if_idle(&mut self, thread: ThreadId) -> bool {
        let is_due = self.horizons.aging.len() > 1 && self.execution.is_idle();
        if is_due {
            let horizon = self.add_horizon(thread, self.next_command);
            self.apply_horizon(horizon);
        }
        is_due
    }

    fn add_horizon(&mut self, thread: ThreadId, frees_below: CommandId) -> Command {
        let mut draft = Draft::new(CommandKind::Horizon, Place::Host);
        let front = self.horizons.front.drain(..).filter(|it| self.graph.node(it).is_some_and(|node| !node.has_user));
        draft.dependencies.extend(front.map(|command| Dependency::new(&command, Cause::Horizon)));
        draft.effect = Effect::Horizon { frees_below };
        let horizon = self.submit(thread, draft);
        let node = self.graph.node_mut(&horizon).expect("the horizon has not run yet");
        // After one that applies at once, paths are measured afresh.
        node.depth = if frees_below == horizon.id() { 0 } else { node.depth - 1 };
        self.horizons.newest_depth = node.depth;
        self.horizons.deepest = 0;
        self.horizons.newest = Some(horizon.clone());
        horizon
    }

    fn apply_horizon(&mut self, horizon: Command) {
        let mut buffers = std::mem::take(&mut self.horizons.buffers);
        buffers.retain(|buffer| self.replace_leaves_by_horizon(buffer, horizon.id()));
        self.horizons.buffers = buffers;
        self.horizons.applied = Some(horizon);
    }

    pub(crate) fn clean_up_behind(&mut self, horizon: CommandId, below: CommandId) {
        let aging = &mut self.horizons.aging;
        let old: Vec<Command> = aging.drain(..aging.partition_point(|command| command.id() < below)).collect();
        self.horizons.swept_below = self.horizons.swept_below.max(below);
        self.delete_nodes(CleanupTrigger::Horizon(horizon), &old, |_| true);
    }

    /// At the program's end no later horizon will come.
    pub(crate) fn clean_up_last_horizon(&mut self) {
        if let Some(newest) = self.horizons.newest.clone().filter(|_| self.execution.is_idle()) {
            self.clean_up_behind(newest.id(), self.next_command);
        }
    }

    /// A node that was pinned when its age came goes with the next horizon.
    pub(crate) fn age_again(&mut self, command: &Command) {
        if command.id() < self.horizons.swept_below {
            self.horizons.aging.push_front(command.clone());
        }
    }
}
