//! Who holds each lock, and who waits for it.

use crate::log::Lock;
use crate::model::{Line, Name, QueueId, ThreadId};
use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

pub struct Held {
    pub holder: ThreadId,
    pub line: Line,
    /// For a mutex, its label.
    pub name: Option<Rc<OnceCell<Name>>>,
    pub(super) waiters: VecDeque<ThreadId>,
}

#[derive(Default)]
pub struct Locks {
    pub(super) held: BTreeMap<Lock, Held>,
}

impl Locks {
    pub fn held_streams(&self) -> impl Iterator<Item = QueueId> {
        let streams = self.held.range(Lock::Stream(QueueId(0))..=Lock::Stream(QueueId(u32::MAX)));
        streams.filter_map(|(lock, _)| if let Lock::Stream(queue) = lock { Some(*queue) } else { None })
    }
}
