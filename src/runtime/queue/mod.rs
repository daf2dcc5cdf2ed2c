//! Queues and streams, and the edges that their order makes.

mod list;
mod scope;

pub use list::QueueList;
pub use scope::{Cover, Scope};

use super::command::{Dependency, Draft};
use super::state::State;
use super::{Command, Host, Memory, Options};
use crate::log::{Cause, CommandKind, Event, Object};
use crate::model::{CommandId, DeviceId, Name, QueueId, ThreadId};
use list::Activity;
use std::cell::{RefCell, RefMut};
use std::collections::VecDeque;
use std::rc::Rc;

/// How a queue orders its commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueueKind {
    /// Only by their dependencies.
    OutOfOrder,
    /// Each after the one before.
    InOrder,
    /// In order, and in step with the device's default stream.
    Stream,
    /// In order, like a stream that ignores the default stream.
    NonBlockingStream,
}

impl QueueKind {
    fn is_stream(self) -> bool {
        matches!(self, QueueKind::Stream | QueueKind::NonBlockingStream)
    }
}

/// A queue or stream. Clones are the same queue.
#[derive(Clone)]
pub struct Queue(Rc<Inner>);

struct Inner {
    id: QueueId,
    device: DeviceId,
    kind: QueueKind,
    /// Counts the device's queues; its default stream is 0.
    number: u32,
    scope: Scope,
    state: RefCell<QueueState>,
    activity: Rc<Activity>,
    _census: Rc<()>,
}

#[derive(Default)]
pub struct QueueState {
    /// What later commands follow: the last command if in order, and otherwise the last barrier.
    gate: Option<Command>,
    /// The first command that no barrier or record waits for.
    unfenced_from: CommandId,
    /// The last command of the default stream that this one is ordered after.
    seen_default: Option<CommandId>,
    pub pending_frees: Vec<Memory>,
    /// The addresses and sizes of its latest frees, in a compiled program.
    pub freed_addresses: VecDeque<(u64, u64)>,
    priority: i32,
}

impl Queue {
    /// Its id in the log.
    pub fn id(&self) -> QueueId {
        self.0.id
    }

    /// The device that it submits to.
    pub fn device(&self) -> DeviceId {
        self.0.device
    }

    /// How it orders its commands.
    pub fn kind(&self) -> QueueKind {
        self.0.kind
    }

    /// Its number among its device's queues; the default stream is 0.
    #[doc(hidden)]
    pub fn number(&self) -> u32 {
        self.0.number
    }

    /// When its commands wait for an engine, they go ahead of those with a higher number. It is 0 at first.
    pub fn set_priority(&self, priority: i32) {
        self.state().priority = priority;
    }

    pub fn priority(&self) -> i32 {
        self.state().priority
    }

    /// A command that a wait for the queue would have to stop for.
    pub fn unfinished(&self) -> Option<Command> {
        self.scope().unfinished()
    }

    pub(super) fn is_in_order(&self) -> bool {
        self.0.kind != QueueKind::OutOfOrder
    }

    pub(super) fn is_stream(&self) -> bool {
        self.0.kind.is_stream()
    }

    /// What a message calls it, given its device's name.
    pub(super) fn label(&self, device: &str) -> String {
        self.0.activity.label(device)
    }

    pub(super) fn is_default_stream(&self) -> bool {
        self.0.number == 0
    }

    pub(super) fn scope(&self) -> &Scope {
        &self.0.scope
    }

    pub(super) fn state(&self) -> RefMut<'_, QueueState> {
        self.0.state.borrow_mut()
    }

    /// The last command of a queue that is in order.
    pub(super) fn tail(&self) -> Option<Command> {
        self.state().gate.clone().filter(|_| self.is_in_order())
    }
}

impl Host {
    /// A new queue or stream.
    pub fn queue(&self, device: DeviceId, kind: QueueKind) -> Queue {
        let mut state = self.state();
        let created = &mut state.devices[device.index()].queues.created;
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
        let entry = &state.devices[device.index()];
        if let Some(stream) = &entry.default_stream {
            return stream.clone();
        }
        let scope = entry.blocking_scope.clone();
        let stream = state.add_queue(device, QueueKind::Stream, 0, scope);
        state.devices[device.index()].default_stream.insert(stream).clone()
    }
}

impl State {
    fn add_queue(&mut self, device: DeviceId, kind: QueueKind, number: u32, scope: Scope) -> Queue {
        let id = self.next_queue;
        self.next_queue.0 += 1;
        let queues = &mut self.devices[device.index()].queues;
        let (activity, _census) = (Activity::new(id, number, kind.is_stream()), queues.census.clone());
        let queue =
            Queue(Rc::new(Inner { id, device, kind, number, scope, state: RefCell::default(), activity, _census }));
        queues.add(&queue);
        let (in_order, stream, non_blocking) =
            (queue.is_in_order(), queue.is_stream(), kind == QueueKind::NonBlockingStream);
        self.recorder.note(|| Event::QueueCreated { queue: id, device, number, in_order, stream, non_blocking });
        queue
    }

    /// Applies the options, and adds the edges of events, of queue order and of the default stream.
    pub(super) fn order_in_queue(&mut self, queue: &Queue, options: &Options, draft: &mut Draft) {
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
        let device = &mut self.devices[queue.device().index()];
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

    pub(super) fn add_to_queue(&mut self, thread: ThreadId, queue: &Queue, command: &Command, draft: &Draft) {
        let mut own = queue.state();
        if queue.is_in_order() || matches!(draft.kind, CommandKind::Barrier | CommandKind::WaitEvent) {
            own.gate = Some(command.clone());
        }
        match draft.kind {
            CommandKind::Barrier => own.unfenced_from = self.next_command,
            CommandKind::Record { .. } => own.unfenced_from = command.id(),
            _ => {}
        }
        let device = &mut self.devices[queue.device().index()];
        queue.scope().add(command);
        device.scope.add(command);
        device.queues.note_submission(queue, command);
        if queue.kind() == QueueKind::Stream && !queue.is_default_stream() {
            device.blocking_scope.add(command);
            device.blocking_tails.insert(queue.id(), command.clone());
        }
        self.wait_hints.note_submission(self.threads[thread].site.line, queue, command, draft);
    }
}
