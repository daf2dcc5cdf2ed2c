//! A buffer's read and write leaves: the commands that a later one may have to follow.

mod changes;

pub use changes::{Arrival, Change};

use super::by_region::{ByRegion, HasExtent};
use super::region::Region;
use crate::log::{Cause, LeafList};
use crate::model::{Line, Place};
use crate::runtime::{Command, Memory};
use rangemap::RangeSet;
use std::ops::Range;

/// What a command reads and writes of one buffer, and where.
pub struct Claim {
    pub buffer: Memory,
    /// What its edges name.
    pub allocation: Command,
    pub place: Place,
    pub reads: Region,
    /// For a move: what the command behind it will write, whose readers it then waits for too.
    pub writes: Region,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Allocation,
    /// A copy of the one current version, which takes the place of the leaves that it follows.
    Move,
    /// A copy that adds a valid version. Only readers at its destination wait for it.
    Replica {
        from: Place,
    },
    /// `overstated`: it asks to write, but never does.
    User {
        overstated: bool,
    },
}

struct Leaf {
    command: Command,
    role: Role,
    place: Place,
    line: Line,
    own: Region,
    /// The elements of the leaves that it pushed off a full list, for which it now stands in.
    inherited: Option<Box<RangeSet<u64>>>,
}

impl HasExtent for Leaf {
    /// An allocation, and the leaf of an empty slice, concern every newcomer.
    fn extent(&self) -> Range<u64> {
        let inherited = self.inherited.iter().flat_map(|set| set.first().into_iter().chain(set.last()));
        let ends = self.own.ranges().first().into_iter().chain(self.own.ranges().last()).chain(inherited).cloned();
        let hull = ends.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        hull.filter(|_| self.role != Role::Allocation && !self.own.is_empty()).unwrap_or(0..u64::MAX)
    }
}

impl Leaf {
    fn inherits(&self, region: &Region) -> bool {
        self.inherited.as_ref().is_some_and(|set| region.ranges().iter().any(|range| set.overlaps(range)))
    }

    /// Why `claim` must wait for this write leaf, if it must.
    fn as_writer_for(&self, claim: &Claim) -> Option<Cause> {
        let reads_at = if let Role::Replica { from } = claim.role { from } else { claim.place };
        let is_elsewhere = matches!(self.role, Role::Replica { .. }) && self.place != reads_at;
        if self.role == Role::Allocation {
            Some(Cause::Allocation)
        } else if !is_elsewhere && self.own.overlaps(&claim.reads) {
            Some(Cause::Raw)
        } else if self.own.overlaps(&claim.writes) {
            Some(Cause::Waw)
        } else {
            (self.inherits(&claim.reads) || self.inherits(&claim.writes)).then_some(Cause::LeafLimit)
        }
    }

    fn as_reader_for(&self, claim: &Claim) -> Option<Cause> {
        if self.own.overlaps(&claim.writes) {
            Some(Cause::War)
        } else {
            self.inherits(&claim.writes).then_some(Cause::LeafLimit)
        }
    }

    /// True if nothing of it is left.
    fn yield_to(&mut self, region: &Region) -> bool {
        self.own.remove(region);
        if let Some(set) = &mut self.inherited {
            region.ranges().iter().for_each(|range| set.remove(range.clone()));
        }
        self.role == Role::Allocation
            || (self.own.is_empty() && self.inherited.as_ref().is_none_or(|set| set.is_empty()))
    }
}

#[derive(Default)]
pub struct Leaves {
    /// Oldest first.
    reads: ByRegion<Leaf>,
    writes: ByRegion<Leaf>,
    /// Whether the applied horizon stands in for leaves that are gone.
    behind_horizon: bool,
    pub is_known_to_horizons: bool,
}

impl Leaves {
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.writes.iter().chain(self.reads.iter()).map(|leaf| &leaf.command)
    }

    pub fn is_behind_horizon(&self) -> bool {
        self.behind_horizon
    }

    fn list(&mut self, list: LeafList) -> &mut ByRegion<Leaf> {
        match list {
            LeafList::Read => &mut self.reads,
            LeafList::Write => &mut self.writes,
        }
    }
}
