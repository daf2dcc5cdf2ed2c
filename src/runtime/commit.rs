//! Gives a drafted command to the log, its queue, the graph and execution.

use super::draft::{Dependency, Draft, Pin};
use super::execution::Effect;
use super::race::Touch;
use super::simulation::Simulation;
use super::{Command, Queue};
use crate::log::{CommandInfo, Edge, Event};
use crate::model::{CommandId, ThreadId};

impl Simulation {
    /// Takes the next id. Nothing else may be submitted before [`Simulation::commit`] gets this command.
    pub(super) fn new_command(&mut self) -> Command {
        Command::new(self.ids.take_command())
    }

    /// Submits a command that uses no buffer.
    pub(super) fn submit(&mut self, thread: ThreadId, mut draft: Draft) -> Command {
        let command = self.new_command();
        self.commit(thread, &command, &mut draft);
        self.start_if_ready(&command);
        command
    }

    /// Adds the command. It does not start before [`Simulation::start_if_ready`], so that its leaves can be logged
    /// first.
    pub(super) fn commit(&mut self, thread: ThreadId, command: &Command, draft: &mut Draft) {
        let site = self.threads[thread].site;
        if draft.queue.is_some() || draft.pin == Some(Pin::Accessor) {
            draft.inherits.absorb(self.threads[thread].order.share());
        }
        for edge in draft.dependencies.iter().rev().filter(|edge| edge.orders() && edge.on.carries_order()) {
            draft.follows.push(edge.on.clone());
        }
        let is_visible = matches!(draft.effect, Effect::Task | Effect::Guest(_))
            || draft.fails
            || draft.touches.iter().any(Touch::can_race);
        let inherits = !draft.follows.is_empty() || !draft.inherits.is_empty();
        command.set_carries_order(is_visible || inherits || draft.pin == Some(Pin::Accessor));
        command.set_needs_waiting(is_visible || draft.dependencies.iter().any(|edge| edge.on.needs_waiting()));

        if self.log.recording {
            let edge = |it: &Dependency| Edge {
                on: it.on.id(),
                cause: it.cause,
                memory: it.memory,
                allocation: it.allocation.as_ref().map(Command::id),
            };
            self.log.push(Event::Submitted(Box::new(CommandInfo {
                id: command.id(),
                kind: draft.kind.clone(),
                name: draft.name.clone(),
                site,
                thread,
                place: draft.place,
                queue: draft.queue.as_ref().map(Queue::id),
                submitted_ns: self.clock.now(),
                accesses: std::mem::take(&mut draft.accesses),
                edges: draft.dependencies.iter().map(edge).collect(),
                held: self.execution.hold_on(draft),
            })));
        }
        if let Some(queue) = draft.queue.take() {
            self.add_to_queue(thread, &queue, command, draft);
        }
        self.graph.add(command, draft);
        self.horizons.track(&self.graph, command);
        if self.execution.add(thread, site, command, draft) {
            self.graph.mark_enqueued(command);
        }
    }

    /// Nothing is added while the host holds a command back, since all later work would then wait for the host too.
    pub(super) fn add_horizon_if_due(&mut self, thread: ThreadId) {
        if !self.execution.waits_for_host() && self.horizons.is_due(&self.graph) {
            let previous = self.horizons.newest().cloned();
            self.add_horizon(thread, previous.as_ref().map_or(CommandId(0), Command::id));
            if let Some(previous) = previous {
                self.horizons.apply(&mut self.graph, &mut self.log, previous);
            }
        }
    }

    /// A wait that leaves nothing running adds a horizon that applies at once.
    pub(super) fn add_immediate_horizon_if_idle(&mut self, thread: ThreadId) -> bool {
        let is_due = self.horizons.has_aging_nodes() && self.execution.is_idle();
        if is_due {
            let horizon = self.add_horizon(thread, self.ids.next_command());
            self.horizons.apply(&mut self.graph, &mut self.log, horizon);
        }
        is_due
    }

    fn add_horizon(&mut self, thread: ThreadId, frees_below: CommandId) -> Command {
        let draft = self.horizons.draft(&self.graph, frees_below);
        let horizon = self.submit(thread, draft);
        self.horizons.note_submitted(&mut self.graph, &horizon, frees_below);
        horizon
    }
}
