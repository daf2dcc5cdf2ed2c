//! When each thread that is not blocked goes on.

use crate::model::ThreadId;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Default)]
pub struct Wakeups {
    /// By time, then first come, first served.
    pub(super) due: BinaryHeap<Reverse<(u64, u64, ThreadId)>>,
    arrivals: u64,
    /// A thread that stopped only for the driver's sake, and goes on before anything else happens.
    pub(super) paused: Option<ThreadId>,
    /// The threads that wait for a notification, with the time at which each gives up.
    pub(super) parked: FxHashMap<ThreadId, Option<u64>>,
}

impl Wakeups {
    pub fn add(&mut self, time_ns: u64, thread: ThreadId) {
        self.arrivals += 1;
        self.due.push(Reverse((time_ns, self.arrivals, thread)));
    }

    pub fn in_order(&self) -> Vec<ThreadId> {
        self.due.clone().into_sorted_vec().into_iter().rev().map(|Reverse((.., thread))| thread).collect()
    }

    /// Gives the time at which the thread was due.
    pub fn remove(&mut self, thread: ThreadId) -> u64 {
        let due_ns = self.due.iter().find(|wakeup| wakeup.0.2 == thread).map_or(0, |wakeup| wakeup.0.0);
        self.due.retain(|wakeup| wakeup.0.2 != thread);
        due_ns
    }

    pub fn next(&self) -> Option<u64> {
        self.due.peek().map(|wakeup| wakeup.0.0)
    }
}
