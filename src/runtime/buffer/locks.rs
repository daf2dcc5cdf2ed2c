//! The host accessors that are alive on one buffer. They are kept apart from the leaves, so no limit pushes one out.

use super::leaves::{Claim, Role};
use super::region::Region;
use crate::model::{CommandId, Line, ThreadId};
use crate::runtime::Command;
use crate::runtime::intervals::Intervals;
use std::collections::BTreeMap;

pub struct AccessorLock {
    pub command: Command,
    pub thread: ThreadId,
    pub line: Line,
    /// The commands that it holds back.
    pub held: Vec<Command>,
    pub(super) reads: Region,
    pub(super) writes: Region,
}

#[derive(Default)]
pub struct AccessorLocks {
    locks: BTreeMap<CommandId, AccessorLock>,
    reads: Intervals<CommandId>,
    writes: Intervals<CommandId>,
}

impl AccessorLocks {
    pub fn is_empty(&self) -> bool {
        self.locks.is_empty()
    }

    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &AccessorLock> {
        self.locks.values()
    }

    pub(super) fn add(&mut self, lock: AccessorLock) {
        let id = lock.command.id();
        lock.reads.ranges().iter().for_each(|range| self.reads.insert(range, id));
        lock.writes.ranges().iter().for_each(|range| self.writes.insert(range, id));
        self.locks.insert(id, lock);
    }

    pub(super) fn remove(&mut self, id: CommandId) -> Option<AccessorLock> {
        let lock = self.locks.remove(&id)?;
        lock.reads.ranges().iter().for_each(|range| self.reads.remove(range, id));
        lock.writes.ranges().iter().for_each(|range| self.writes.remove(range, id));
        Some(lock)
    }

    /// Makes a command wait for the death of each accessor that it conflicts with.
    #[inline]
    pub(super) fn hold_back(&mut self, claim: &Claim, command: &Command, held_by: &mut Vec<Command>) {
        if self.is_empty() || claim.role == Role::Allocation {
            return;
        }
        let mut holders = self.writes.overlapping_any(claim.reads.ranges().iter().chain(claim.writes.ranges()));
        holders.extend(self.reads.overlapping_any(claim.writes.ranges()));
        holders.sort_unstable();
        holders.dedup();
        for id in holders {
            let lock = self.locks.get_mut(&id).expect("only living accessors are indexed");
            lock.held.push(command.clone());
            held_by.push(lock.command.clone());
        }
    }
}
