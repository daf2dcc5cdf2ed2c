//! Makes queues, and gives a command the edges that its queue implies.

use super::list::Activity;
use super::{Inner, Queue, QueueKind, Scope};
use crate::log::{Cause, CommandKind, Event, Object};
use crate::model::{DeviceId, Name, ThreadId};
use crate::runtime::draft::{Dependency, Draft};
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, Host, Options};
use std::cell::RefCell;
use std::rc::Rc;

impl Host {
    /// A new queue or stream.
    pub fn queue(&self, device: DeviceId, kind: QueueKind) -> Queue {
        let mut state = self.state();
        let created = &mut state.devices[device].queues.created;
        *created += 1;
        let number = *created;
        state.add_queue(device, kind, number, Scope::default())
    }

    /// Labels a queue in the log and in findings, unless it has a label.
    pub fn name_queue(&self, queue: &Queue, name: &Name) {
        if queue.0.activity.name.set(name.clone()).is_ok() {
            self.log(|| Event::Named { object: Object::Queue(queue.id()), name: name.clone() });
        }
    }

    /// The stream that a device's blocking streams keep in step with.
    pub fn default_stream(&self, device: DeviceId) -> Queue {
        let mut state = self.state();
        let entry = &state.devices[device];
        if let Some(stream) = &entry.default_stream {
            return stream.clone();
        }
        let scope = entry.blocking_scope.clone();
        let stream = state.add_queue(device, QueueKind::Stream, 0, scope);
        state.devices[device].default_stream.insert(stream).clone()
    }
}

impl Simulation {
    fn add_queue(&mut self, device: DeviceId, kind: QueueKind, number: u32, scope: Scope) -> Queue {
        let id = self.ids.take_queue();
        let queues = &mut self.devices[device].queues;
        let (activity, _census) = (Activity::new(id, number, kind.is_stream()), queues.census.clone());
        let queue =
            Queue(Rc::new(Inner { id, device, kind, number, scope, state: RefCell::default(), activity, _census }));
        queues.add(&queue);
        let (in_order, stream, non_blocking) =
            (queue.is_in_order(), queue.is_stream(), kind == QueueKind::NonBlockingStream);
        self.log.note(|| Event::QueueCreated { queue: id, device, number, in_order, stream, non_blocking });
        queue
    }

    /// Applies the options, and adds the edges of events, of queue order and of the default stream.
    pub(in crate::runtime) fn order_in_queue(&mut self, queue: &Queue, options: &Options, draft: &mut Draft) {
        draft.queue = Some(queue.clone());
        draft.name = options.name.clone().or(draft.name.take());
        if let Some(nanoseconds) = options.cost {
            (draft.cost.nanoseconds, draft.cost.basis) = (nanoseconds, None);
        }
        draft.fails = options.fail;
        let mut own = queue.state();
        let cause = if queue.is_in_order() { Cause::QueueOrder } else { Cause::Barrier };
        draft.priority = own.priority;
        if let Some(earlier) = &self.graph_edges {
            draft.dependencies.extend(earlier.iter().map(|command| Dependency::new(command, Cause::Graph)));
        } else if let Some(gate) = &own.gate {
            draft.dependencies.push(Dependency::new(gate, cause));
        }
        for event in options.after.iter().filter(|event| !event.is_nothing()) {
            draft.dependencies.push(Dependency::new(event, Cause::Event));
        }
        if !queue.is_in_order() && matches!(draft.kind, CommandKind::Barrier | CommandKind::Record { .. }) {
            let (earlier, finished) = queue.scope().since(own.unfenced_from);
            draft.dependencies.extend(earlier.iter().map(|command| Dependency::new(command, Cause::Barrier)));
            draft.inherits.absorb(&finished);
        }
        let device = &mut self.devices[queue.device()];
        if queue.is_default_stream() {
            let tails = std::mem::take(&mut device.blocking_tails).into_values();
            draft.dependencies.extend(tails.map(|tail| Dependency::new(&tail, Cause::DefaultStream)));
        } else if queue.kind() == QueueKind::Stream
            && let Some(last) = device.default_stream.as_ref().and_then(Queue::tail)
            && own.seen_default.replace(last.id()) != Some(last.id())
        {
            draft.dependencies.push(Dependency::new(&last, Cause::DefaultStream));
        }
    }

    pub(in crate::runtime) fn add_to_queue(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        command: &Command,
        draft: &Draft,
    ) {
        let mut own = queue.state();
        if queue.is_in_order() || matches!(draft.kind, CommandKind::Barrier | CommandKind::WaitEvent) {
            own.gate = Some(command.clone());
        }
        match draft.kind {
            CommandKind::Barrier => own.unfenced_from = self.ids.next_command(),
            CommandKind::Record { .. } => own.unfenced_from = command.id(),
            _ => {}
        }
        let device = &mut self.devices[queue.device()];
        queue.scope().add(command);
        device.scope.add(command);
        device.queues.note_submission(queue, command);
        if queue.kind() == QueueKind::Stream && !queue.is_default_stream() {
            device.blocking_scope.add(command);
            device.blocking_tails.insert(queue.id(), command.clone());
        }
        self.hints.waits.note_submission(self.threads[thread].site.line, queue, command, draft);
    }
}
