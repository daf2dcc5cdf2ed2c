//! `cleanup=horizon`, after Celerity: now and then one node stands in for all before it, and nodes go by age.

use crate::log::{Cause, CleanupTrigger, CommandKind};
use crate::model::{CleanupPolicy, CommandId, Place};
use crate::runtime::buffer::Leaves;
use crate::runtime::draft::{Dependency, Draft};
use crate::runtime::event_writer::EventWriter;
use crate::runtime::execution::Effect;
use crate::runtime::graph::Graph;
use crate::runtime::{Command, Memory};
use std::collections::VecDeque;

/// The growth of the longest path that calls for a horizon.
const STEP: u32 = 4;
/// The number of commands that nothing depends on which also calls for one.
const WIDTH: usize = 64;

#[derive(Default)]
pub struct Horizons {
    /// False under any other policy, when nothing is tracked.
    is_on: bool,
    /// What the next horizon must follow: the commands that nothing depends on, and some that have gained a user.
    front: Vec<Command>,
    newest: Option<Command>,
    applied: Option<Command>,
    newest_depth: u32,
    deepest: u32,
    /// Oldest first.
    aging: VecDeque<Command>,
    swept_below: CommandId,
    /// The buffers that have leaves.
    buffers: Vec<Memory>,
}

impl Horizons {
    pub fn new(policy: CleanupPolicy) -> Horizons {
        Horizons { is_on: policy == CleanupPolicy::Horizon, ..Horizons::default() }
    }

    /// The horizon that stands in for the leaves before it.
    pub fn applied(&self) -> Option<&Command> {
        self.applied.as_ref()
    }

    pub fn newest(&self) -> Option<&Command> {
        self.newest.as_ref()
    }

    pub fn track(&mut self, graph: &Graph, command: &Command) {
        if self.is_on {
            self.front.push(command.clone());
            self.aging.push_back(command.clone());
            self.deepest = self.deepest.max(graph.node(command).map_or(0, |node| node.depth));
        }
    }

    /// The buffer has leaves now, which a horizon will replace.
    pub fn track_buffer(&mut self, buffer: &Memory, leaves: &mut Leaves) {
        if self.is_on && !std::mem::replace(&mut leaves.is_known_to_horizons, true) {
            self.buffers.push(buffer.clone());
        }
    }

    #[inline]
    pub fn is_due(&mut self, graph: &Graph) -> bool {
        if !self.is_on {
            return false;
        }
        self.front.retain(|command| graph.node(command).is_some_and(|node| !node.has_user));
        self.front.len() >= WIDTH || self.deepest >= self.newest_depth.saturating_add(STEP)
    }

    /// Whether there is any node for a horizon to delete, besides the last horizon.
    pub fn has_aging_nodes(&self) -> bool {
        self.aging.len() > 1
    }

    /// A horizon that follows every command, and at its end deletes those below this id.
    pub fn draft(&mut self, graph: &Graph, frees_below: CommandId) -> Draft {
        let mut draft = Draft::new(CommandKind::Horizon, Place::Host);
        let front = self.front.drain(..).filter(|it| graph.node(it).is_some_and(|node| !node.has_user));
        draft.dependencies.extend(front.map(|command| Dependency::new(&command, Cause::Horizon)));
        draft.effect = Effect::Horizon { frees_below };
        draft
    }

    pub fn note_submitted(&mut self, graph: &mut Graph, horizon: &Command, frees_below: CommandId) {
        let node = graph.node_mut(horizon).expect("the horizon has not run yet");
        // After one that applies at once, paths are measured afresh.
        node.depth = if frees_below == horizon.id() { 0 } else { node.depth - 1 };
        (self.newest_depth, self.deepest, self.newest) = (node.depth, 0, Some(horizon.clone()));
    }

    /// Makes the horizon stand in for every leaf before it.
    pub fn apply(&mut self, graph: &mut Graph, log: &mut EventWriter, horizon: Command) {
        self.buffers.retain(|buffer| buffer.tracked().leaves.replace_by_horizon(graph, log, buffer.id(), horizon.id()));
        self.applied = Some(horizon);
    }

    pub fn clean_up_behind(&mut self, graph: &mut Graph, log: &mut EventWriter, horizon: CommandId, below: CommandId) {
        let old: Vec<Command> =
            self.aging.drain(..self.aging.partition_point(|command| command.id() < below)).collect();
        self.swept_below = self.swept_below.max(below);
        graph.delete_nodes(log, CleanupTrigger::Horizon(horizon), &old, |_| true);
    }

    /// For the program's end, when no later horizon will come.
    pub fn clean_up_all(&mut self, graph: &mut Graph, log: &mut EventWriter, next_command: CommandId) {
        if let Some(newest) = self.newest.as_ref().map(Command::id) {
            self.clean_up_behind(graph, log, newest, next_command);
        }
    }

    /// A node that was pinned when its age came goes with the next horizon.
    pub fn age_again(&mut self, command: &Command) {
        if command.id() < self.swept_below {
            self.aging.push_front(command.clone());
        }
    }
}
