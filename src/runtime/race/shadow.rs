//! The accesses to one memory that a later access could still race with.
//!
//! They are kept apart by source line, because a race is reported once per pair of lines: an access may hide an older
//! one from its own line that it follows, but not one from another line.

use super::clock::{Epoch, Stamp};
use crate::model::{CommandId, Line, ThreadId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::ops::Range;

/// Who made an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor {
    Command(CommandId),
    /// `before` is the next command's id at the time, which places the access among the commands.
    Host {
        thread: ThreadId,
        before: CommandId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub epoch: Epoch,
    pub actor: Actor,
}

/// An earlier access that is not ordered before the new one.
#[derive(Debug)]
pub struct Unordered {
    pub line: Line,
    pub actor: Actor,
    pub overlap: Range<u64>,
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

fn follows(earlier: &Stamp, stamp: &Stamp, before: &Stamp) -> bool {
    before.surely_includes(earlier) || stamp.surely_includes(earlier)
}

#[derive(Debug)]
struct LineMarks {
    line: Line,
    segments: BTreeMap<u64, Segment>,
    /// Follows every mark here, which spares a second scan after a fan-in.
    follower: Option<Stamp>,
}

impl LineMarks {
    fn overlapping(&self, range: &Range<u64>) -> impl Iterator<Item = (u64, &Segment)> {
        let from = range.start;
        let before_end = self.segments.range(..range.end).rev();
        before_end.take_while(move |(_, segment)| segment.end > from).map(|(&start, segment)| (start, segment))
    }

    fn find_unordered(&mut self, range: &Range<u64>, stamp: &Stamp, before: &Stamp) -> Option<Unordered> {
        if self.follower.as_ref().is_some_and(|follower| follows(follower, stamp, before)) {
            return None;
        }
        let mut visited = 0;
        for (start, segment) in self.overlapping(range) {
            if let Some(mark) = segment.marks.iter().find(|mark| !stamp.knows(mark.epoch)) {
                let overlap = start.max(range.start)..segment.end.min(range.end);
                return Some(Unordered { line: self.line, actor: mark.actor, overlap });
            }
            visited += 1;
        }
        if visited == self.segments.len() {
            // What came just before this access is the better witness, as its siblings follow that too.
            let marks = || self.segments.values().flat_map(|segment| &segment.marks);
            let witness = if marks().all(|mark| before.knows(mark.epoch)) { before } else { stamp };
            self.follower = Some(witness.clone());
        }
        None
    }

    fn split_at(&mut self, at: u64) {
        if let Some((_, segment)) = self.segments.range_mut(..at).next_back().filter(|(_, segment)| segment.end > at) {
            let tail = segment.clone();
            segment.end = at;
            self.segments.insert(at, tail);
        }
    }

    fn add(&mut self, range: &Range<u64>, mark: Mark, stamp: &Stamp) {
        self.follower = None;
        if let Some(segment) = self.segments.get_mut(&range.start).filter(|segment| segment.end == range.end) {
            return segment.add(mark, stamp);
        }
        self.split_at(range.start);
        self.split_at(range.end);
        let mut start = range.start;
        while start < range.end {
            let mut segment = self.segments.remove(&start).unwrap_or_else(|| {
                let end = self.segments.range(start..range.end).next().map_or(range.end, |(&next, _)| next);
                Segment { end, ..Segment::default() }
            });
            segment.add(mark, stamp);
            let end = segment.end;
            match self.segments.range_mut(..start).next_back() {
                Some((_, left)) if left.end == start && left.marks == segment.marks => left.end = end,
                _ => _ = self.segments.insert(start, segment),
            }
            start = end;
        }
    }
}

/// The reads, or the writes, of one memory.
#[derive(Debug, Default)]
pub struct Shadow {
    lines: Vec<LineMarks>,
    index: FxHashMap<Line, usize>,
    /// `follower` follows all of the first `settled` lines, which keeps a long straight program linear.
    settled: usize,
    follower: Stamp,
}

impl Shadow {
    /// One unordered access from each line that `wanted` accepts. `before` is `stamp` without the new access itself.
    pub fn find_unordered(
        &mut self,
        range: &Range<u64>,
        stamp: &Stamp,
        before: &Stamp,
        wanted: impl Fn(Line) -> bool,
    ) -> Vec<Unordered> {
        let first = if follows(&self.follower, stamp, before) { self.settled } else { 0 };
        let lines = self.lines[first..].iter_mut().filter(|line| wanted(line.line));
        let found = lines.filter_map(|line| line.find_unordered(range, stamp, before)).collect();
        let is_settled =
            |line: &&LineMarks| line.follower.as_ref().is_some_and(|follower| follows(follower, stamp, before));
        let settled = first + self.lines[first..].iter().take_while(is_settled).count();
        if settled > self.settled {
            (self.settled, self.follower) = (settled, stamp.clone());
        }
        found
    }

    pub fn add(&mut self, line: Line, range: &Range<u64>, mark: Mark, stamp: &Stamp) {
        let index = *self.index.entry(line).or_insert_with(|| {
            self.lines.push(LineMarks { line, segments: BTreeMap::new(), follower: None });
            self.lines.len() - 1
        });
        self.settled = self.settled.min(index);
        self.lines[index].add(range, mark, stamp);
    }
}
