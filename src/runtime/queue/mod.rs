//! Queues and streams.

mod list;
mod ordering;
mod scope;

pub use list::QueueList;
pub use scope::{Cover, Scope};

use super::{Command, Memory};
use crate::model::{CommandId, DeviceId, QueueId};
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

    pub(crate) fn is_in_order(&self) -> bool {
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
