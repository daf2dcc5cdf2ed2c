//! The accesses that one source line has made to one memory, by the bytes that they touched.

use super::{Epoch, Stamp};
use crate::model::{CommandId, Line, ThreadId};
use crate::runtime::intervals::Intervals;
use smallvec::SmallVec;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

/// One access changes at most this many segments that stay, and splits none with more marks than this.
const CROWD: usize = 16;

/// Who made an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor {
    Command(CommandId),
    /// An allocation in queue order, which touches nothing, though every use must follow it.
    Allocation(CommandId),
    /// `before` is the next command's id at the time, which places the access among the commands.
    Host {
        thread: ThreadId,
        before: CommandId,
    },
}

impl Actor {
    pub fn command(self) -> Option<CommandId> {
        match self {
            Actor::Command(id) | Actor::Allocation(id) => Some(id),
            Actor::Host { .. } => None,
        }
    }

    /// Sorts accesses as the program made them, which is not always as they ran.
    pub fn program_position(self) -> (CommandId, bool) {
        match self {
            Actor::Host { before, .. } => (before, false),
            Actor::Command(id) | Actor::Allocation(id) => (id, true),
        }
    }
}

/// One of the two accesses in a finding.
#[derive(Clone, Copy)]
pub struct Side {
    pub actor: Actor,
    pub line: Line,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub epoch: Epoch,
    pub actor: Actor,
}

/// What happens before an access.
#[derive(Clone, Copy)]
pub struct Knowledge<'a> {
    pub stamp: &'a Stamp,
    /// `stamp` without the access itself.
    pub before: &'a Stamp,
}

impl<'a> Knowledge<'a> {
    pub fn of(stamp: &'a Stamp) -> Self {
        Knowledge { stamp, before: stamp }
    }

    pub fn surely_follows(self, earlier: &Stamp) -> bool {
        self.before.surely_includes(earlier) || self.stamp.surely_includes(earlier)
    }
}

#[derive(Clone, Debug, Default)]
struct Segment {
    end: u64,
    marks: SmallVec<[Mark; 1]>,
    prune_at: usize,
}

impl Segment {
    fn add(&mut self, mark: Mark, stamp: &Stamp) {
        while self.marks.last().is_some_and(|last| stamp.knows(last.epoch)) {
            self.marks.pop();
        }
        if self.marks.len() > self.prune_at {
            self.marks.retain(|earlier| !stamp.knows(earlier.epoch));
            self.prune_at = 2 * self.marks.len() + 4;
        }
        self.marks.push(mark);
    }
}

/// Unordered accesses that overlap in many different ways. In segments, each would be repeated many times over.
#[derive(Debug, Default)]
struct Unsplit {
    marks: Vec<(Range<u64>, Mark)>,
    positions: Intervals<usize>,
    prune_at: usize,
}

impl Unsplit {
    fn add(&mut self, range: Range<u64>, mark: Mark, stamp: &Stamp) {
        if self.marks.len() > self.prune_at {
            let is_hidden = |old: &Range<u64>| range.start <= old.start && old.end <= range.end;
            self.marks.retain(|(old, mark)| !(is_hidden(old) && stamp.knows(mark.epoch)));
            self.positions = Intervals::default();
            self.marks.iter().enumerate().for_each(|(position, (old, _))| self.positions.insert(old, position));
            self.prune_at = 2 * self.marks.len() + CROWD;
        }
        self.positions.insert(&range, self.marks.len());
        self.marks.push((range, mark));
    }
}

/// A point that follows every mark but the newest few. Whatever follows it need look only at those.
#[derive(Debug, Default)]
struct Follower {
    stamp: Stamp,
    /// Oldest first.
    newer: VecDeque<Epoch>,
}

#[derive(Debug)]
pub struct Marks {
    segments: BTreeMap<u64, Segment>,
    unsplit: Unsplit,
    follower: Option<Follower>,
}

impl Default for Marks {
    fn default() -> Self {
        Marks { segments: BTreeMap::new(), unsplit: Unsplit::default(), follower: Some(Follower::default()) }
    }
}

impl Marks {
    /// A quick test that may miss: true only if the access follows every mark.
    pub fn all_surely_precede(&mut self, access: Knowledge) -> bool {
        let Some(follower) = self.follower.as_mut().filter(|follower| access.surely_follows(&follower.stamp)) else {
            return false;
        };
        // What came just before the access is the better witness, as its siblings follow that too.
        for witness in [access.before, access.stamp] {
            let known = follower.newer.iter().take_while(|&&epoch| witness.knows(epoch)).count();
            if known > 0 && witness.surely_includes(&follower.stamp) {
                follower.newer.drain(..known);
                follower.stamp = witness.clone();
            }
        }
        follower.newer.is_empty()
    }

    /// One mark in `range` that does not precede the access, and the bytes that the two share.
    pub fn find_unordered(&mut self, range: &Range<u64>, access: Knowledge) -> Option<(Actor, Range<u64>)> {
        if self.all_surely_precede(access) {
            return None;
        }
        let segments = self.segments.range(..range.end).rev().take_while(|(_, segment)| segment.end > range.start);
        let unsplit = self.unsplit.positions.overlapping(range).map(|position| &self.unsplit.marks[position]);
        let overlapping = segments
            .map(|(&start, segment)| (start..segment.end, &segment.marks[..]))
            .chain(unsplit.map(|(bytes, mark)| (bytes.clone(), std::slice::from_ref(mark))));
        let (mut visited, mut before_knows_all) = (0, true);
        for (bytes, marks) in overlapping {
            if let Some(mark) = marks.iter().find(|mark| !access.stamp.knows(mark.epoch)) {
                return Some((mark.actor, bytes.start.max(range.start)..bytes.end.min(range.end)));
            }
            before_knows_all = before_knows_all && marks.iter().all(|mark| access.before.knows(mark.epoch));
            visited += 1;
        }
        if visited == self.len() {
            let stamp = if before_knows_all { access.before } else { access.stamp }.clone();
            self.follower = Some(Follower { stamp, newer: VecDeque::new() });
        }
        None
    }

    fn len(&self) -> usize {
        self.segments.len() + self.unsplit.marks.len()
    }

    pub fn add(&mut self, range: &Range<u64>, mark: Mark, stamp: &Stamp) {
        let most_newer = 2 * self.len() + CROWD;
        self.follower.take_if(|follower| follower.newer.len() > most_newer);
        if let Some(follower) = self.follower.as_mut().filter(|follower| follower.newer.back() != Some(&mark.epoch)) {
            follower.newer.push_back(mark.epoch);
        }
        if let Some(segment) = self.segments.get_mut(&range.start).filter(|segment| segment.end == range.end) {
            return segment.add(mark, stamp);
        }
        let is_split = self.split_at(range.start) && self.split_at(range.end);
        let (mut start, mut kept) = (range.start, 0);
        while is_split && start < range.end && kept < CROWD {
            let mut segment = self.segments.remove(&start).unwrap_or_else(|| {
                let end = self.segments.range(start..range.end).next().map_or(range.end, |(&next, _)| next);
                Segment { end, ..Segment::default() }
            });
            segment.add(mark, stamp);
            let end = segment.end;
            match self.segments.range_mut(..start).next_back() {
                Some((_, left)) if left.end == start && left.marks == segment.marks => left.end = end,
                _ => {
                    self.segments.insert(start, segment);
                    kept += 1;
                }
            }
            start = end;
        }
        if start < range.end {
            self.unsplit.add(start..range.end, mark, stamp);
        }
    }

    /// False if the segment there is too crowded to copy.
    fn split_at(&mut self, at: u64) -> bool {
        match self.segments.range_mut(..at).next_back().filter(|(_, segment)| segment.end > at) {
            Some((_, segment)) if segment.marks.len() > CROWD => return false,
            Some((_, segment)) => {
                let tail = segment.clone();
                segment.end = at;
                self.segments.insert(at, tail);
            }
            None => {}
        }
        true
    }
}
