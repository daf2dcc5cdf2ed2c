//! The part of happens-before that a buffer infers: true conflicts only, whatever edges the policies add or drop.

use super::leaves::{Claim, Role};
use crate::runtime::Command;
use crate::runtime::race::Stamp;
use rangemap::RangeMap;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

/// The readers of one range since it was last written.
#[derive(Default)]
struct Readers {
    pending: VecDeque<Command>,
    finished: Stamp,
}

/// It lists only the commands that carry any order.
#[derive(Default)]
pub struct BufferOrder {
    writers: RangeMap<u64, Command>,
    readers: BTreeMap<(u64, u64), Readers>,
    longest_read: u64,
}

impl BufferOrder {
    /// The keys of all the readers that may overlap `range`.
    fn near(&self, range: &Range<u64>) -> Range<(u64, u64)> {
        ((range.start + 1).saturating_sub(self.longest_read).min(range.end), 0)..(range.end, 0)
    }

    /// Without `is_unlocked`, a finished command may be a live accessor, whose stamp is yet to grow.
    pub fn add_predecessors(
        &self,
        claim: &Claim,
        is_unlocked: bool,
        follows: &mut impl Extend<Command>,
        inherits: &mut Stamp,
    ) {
        if !matches!(claim.role, Role::User { .. }) || (self.writers.is_empty() && self.readers.is_empty()) {
            return;
        }
        let matters = |command: &&Command| !(is_unlocked && command.is_finished() && command.stamp().is_empty());
        for range in
            claim.reads.ranges().iter().chain(claim.writes.ranges().iter().filter(|_| claim.writes != claim.reads))
        {
            follows.extend(self.writers.overlapping(range).map(|(_, writer)| writer).filter(matters).cloned());
        }
        for range in claim.writes.ranges() {
            for (_, readers) in self.readers.range(self.near(range)).filter(|((_, end), _)| *end > range.start) {
                follows.extend(readers.pending.iter().filter(matters).cloned());
                inherits.absorb(&readers.finished);
            }
        }
    }

    pub fn add(&mut self, claim: &Claim, is_unlocked: bool, command: &Command) {
        if !matches!(claim.role, Role::User { .. }) {
            return;
        }
        for range in claim.reads.ranges().iter().filter(|_| claim.writes != claim.reads) {
            self.longest_read = self.longest_read.max(range.end - range.start);
            let readers = self.readers.entry((range.start, range.end)).or_default();
            while let Some(reader) = readers.pending.pop_front_if(|reader| is_unlocked && reader.is_finished()) {
                readers.finished.absorb(&reader.stamp());
            }
            readers.pending.push_back(command.clone());
        }
        for range in claim.writes.ranges() {
            self.writers.insert(range.clone(), command.clone());
            self.readers.extract_if((range.start, 0)..(range.end, 0), |&(_, end), _| end <= range.end).for_each(drop);
        }
    }

    /// What happens before the end of every use, once all have finished.
    pub fn all(&self) -> Stamp {
        let mut stamp = Stamp::default();
        let readers = self.readers.values().flat_map(|readers| &readers.pending);
        self.writers.iter().map(|(_, writer)| writer).chain(readers).for_each(|command| stamp.absorb(&command.stamp()));
        self.readers.values().for_each(|readers| stamp.absorb(&readers.finished));
        stamp
    }
}
