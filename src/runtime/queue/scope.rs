//! The commands that a queue wait or a device wait covers.

use crate::model::CommandId;
use crate::runtime::Command;
use crate::runtime::race::Stamp;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Scope(Rc<RefCell<Roster>>);

#[derive(Default)]
struct Roster {
    /// In order of id. One that has finished and been deleted may be dropped, once `finished` has its stamp.
    members: Vec<Command>,
    /// A wait has covered the members below this id already.
    covered_below: CommandId,
    /// Whether, since the last wait, a member has been dropped that no wait had covered.
    has_dropped_unawaited: bool,
    finished: Stamp,
    /// The length of `members` at which it is next pruned.
    prune_at: usize,
}

impl Roster {
    fn position(&self, id: CommandId) -> usize {
        self.members.partition_point(|member| member.id() < id)
    }

    fn prune_from(&mut self, first: usize) {
        for member in self.members.extract_if(first.., |member| member.is_finished() && !member.is_live()) {
            if member.id() >= self.covered_below {
                self.finished.absorb(&member.stamp());
                self.has_dropped_unawaited |= !member.was_awaited();
            }
        }
        self.prune_at = 2 * self.members.len() + 64;
    }
}

/// A scope's commands at the moment when a wait began.
pub struct Cover {
    scope: Scope,
    pub pending: Vec<Command>,
    finished: Stamp,
    below: CommandId,
}

impl Scope {
    pub fn add(&self, command: &Command) {
        let mut roster = self.0.borrow_mut();
        if roster.members.len() >= roster.prune_at {
            roster.prune_from(0);
        }
        roster.members.push(command.clone());
    }

    /// The members from `first` on, and what happens before the end of those that were dropped.
    pub fn since(&self, first: CommandId) -> (Vec<Command>, Stamp) {
        let roster = self.0.borrow();
        (roster.members[roster.position(first)..].to_vec(), roster.finished.clone())
    }

    pub fn is_empty(&self) -> bool {
        self.0.borrow().members.is_empty()
    }

    pub fn unfinished(&self) -> Option<Command> {
        let roster = self.0.borrow();
        let uncovered = &roster.members[roster.position(roster.covered_below)..];
        uncovered.iter().rev().find(|member| !member.is_finished()).cloned()
    }

    pub fn cover(&self, next_command: CommandId) -> Cover {
        let (pending, finished) = self.since(self.0.borrow().covered_below);
        Cover { scope: self.clone(), pending, finished, below: next_command }
    }
}

impl Cover {
    /// Whether earlier waits, for whatever scope, have covered all of it.
    pub fn is_nothing_new(&self) -> bool {
        !self.scope.0.borrow().has_dropped_unawaited && self.pending.iter().all(Command::was_awaited)
    }

    /// Once all have finished: what happens before their ends.
    pub fn conclude(&mut self) -> &Stamp {
        self.pending.iter().for_each(|command| self.finished.absorb(&command.stamp()));
        self.pending.iter().for_each(Command::mark_awaited);
        let mut roster = self.scope.0.borrow_mut();
        roster.has_dropped_unawaited = false;
        roster.finished.absorb(&self.finished);
        roster.covered_below = roster.covered_below.max(self.below);
        &self.finished
    }

    /// Gives `walk` the covered commands and the position of the first pending one. It returns where it began.
    pub fn walk_from(&self, walk: impl FnOnce(&[Command], usize) -> usize) {
        let mut roster = self.scope.0.borrow_mut();
        let fresh = roster.position(self.pending.first().map_or(self.below, Command::id));
        let first = walk(&roster.members[..roster.position(self.below)], fresh);
        roster.prune_from(first);
    }
}
