//! A device's queues, and which of them have work.

use super::{Inner, Queue};
use crate::model::{Name, QueueId};
use crate::runtime::Command;
use std::cell::{OnceCell, RefCell};
use std::rc::{Rc, Weak};

/// With more queues than this, a device wait passes by the idle ones.
const MOST_VISITED: usize = 64;

/// What is known of a queue even after the program has dropped it.
pub struct Activity {
    id: QueueId,
    number: u32,
    is_stream: bool,
    pub(super) name: OnceCell<Name>,
    /// Its newest command, for as long as it is in its device's `active` list.
    newest: RefCell<Option<Command>>,
}

impl Activity {
    pub(super) fn new(id: QueueId, number: u32, is_stream: bool) -> Rc<Activity> {
        Rc::new(Activity { id, number, is_stream, name: OnceCell::new(), newest: RefCell::default() })
    }

    /// What a message calls it.
    pub fn label(&self, device: &str) -> String {
        let noun = if self.is_stream { "stream" } else { "queue" };
        match self.name.get() {
            _ if self.number == 0 => format!("the default stream of {device}"),
            Some(name) => format!("{noun} `{name}` of {device}"),
            None => format!("{noun} {} of {device}", self.number),
        }
    }

    /// False once its newest command has finished, and it must then leave the list.
    fn stays_active(&self) -> bool {
        let mut newest = self.newest.borrow_mut();
        newest.take_if(|newest| newest.is_finished());
        newest.is_some()
    }
}

#[derive(Default)]
pub struct QueueList {
    /// In order of creation. Some have been dropped.
    queues: Vec<(QueueId, Weak<Inner>)>,
    /// Each living queue holds a clone, so its count of references is their number.
    pub(super) census: Rc<()>,
    pub(super) created: u32,
    active: Vec<Rc<Activity>>,
}

impl QueueList {
    pub(super) fn add(&mut self, queue: &Queue) {
        if self.queues.len() == self.queues.capacity() {
            self.queues.retain(|(_, queue)| queue.strong_count() > 0);
            self.queues.reserve(self.queues.len());
        }
        self.queues.push((queue.id(), Rc::downgrade(&queue.0)));
    }

    pub(super) fn note_submission(&mut self, queue: &Queue, command: &Command) {
        if queue.0.activity.newest.replace(Some(command.clone())).is_none() {
            if self.active.len() == self.active.capacity() {
                self.active.retain(|activity| activity.stays_active());
                self.active.reserve(self.active.len());
            }
            self.active.push(queue.0.activity.clone());
        }
    }

    /// One queue that has unfinished work, and its newest command.
    pub fn busy(&mut self) -> Option<(Rc<Activity>, Command)> {
        while self.active.pop_if(|activity| !activity.stays_active()).is_some() {}
        let activity = self.active.last()?;
        Some((activity.clone(), activity.newest.borrow().clone()?))
    }

    /// The queues that a device wait takes in turn, in order of creation. `locked` may include other devices' queues.
    pub fn in_device_wait(&mut self, locked: impl Iterator<Item = QueueId>) -> Vec<Queue> {
        if Rc::strong_count(&self.census) - 1 <= MOST_VISITED {
            self.queues.retain(|(_, queue)| queue.strong_count() > 0);
            return self.queues.iter().filter_map(|(_, queue)| queue.upgrade()).map(Queue).collect();
        }
        self.active.retain(|activity| activity.stays_active());
        let mut ids: Vec<QueueId> = self.active.iter().map(|activity| activity.id).chain(locked).collect();
        ids.sort_unstable();
        ids.dedup();
        let positions = ids.iter().filter_map(|id| self.queues.binary_search_by_key(id, |(id, _)| *id).ok());
        positions.filter_map(|position| self.queues[position].1.upgrade()).map(Queue).collect()
    }
}
