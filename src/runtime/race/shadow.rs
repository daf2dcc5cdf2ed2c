//! The accesses to one memory that a later access could still race with.
//!
//! They are kept apart by source line, because a race is reported once per pair of lines: an access may hide an older
//! one from its own line that it follows, but not one from another line.

use super::clock::Stamp;
use super::marks::{Actor, Knowledge, Mark, Marks};
use crate::model::Line;
use crate::runtime::intervals::Intervals;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Up to this many lines are looked at one by one.
const FEW_LINES: usize = 32;

/// An earlier access that is not ordered before the new one.
#[derive(Debug)]
pub struct Unordered {
    pub line: Line,
    pub actor: Actor,
    pub overlap: Range<u64>,
}

#[derive(Debug)]
struct LineMarks {
    line: Line,
    /// Holds every byte that the line has touched.
    extent: Range<u64>,
    marks: Marks,
}

/// The reads, or the writes, of one memory.
#[derive(Debug, Default)]
pub struct Shadow {
    lines: Vec<LineMarks>,
    positions: FxHashMap<Line, usize>,
    /// The positions of the lines after the first few, by their extents.
    extents: Intervals<usize>,
    /// `follower` follows all of the first `settled` lines, which keeps a long straight program linear.
    settled: usize,
    follower: Stamp,
}

impl Shadow {
    /// One unordered access from each line that `wanted` accepts.
    pub fn find_unordered(
        &mut self,
        range: &Range<u64>,
        access: Knowledge,
        wanted: impl Fn(Line) -> bool,
    ) -> Vec<Unordered> {
        let mut first = if access.surely_follows(&self.follower) { self.settled } else { 0 };
        while self.lines.get_mut(first).is_some_and(|line| line.marks.all_surely_precede(access)) {
            first += 1;
        }
        if first > self.settled {
            (self.settled, self.follower) = (first, access.stamp.clone());
        }
        let (scanned_end, indexed) = match self.lines.len() {
            all if all - first <= FEW_LINES => (all, Vec::new()),
            _ => (FEW_LINES, self.extents.overlapping_any([range])),
        };
        let unordered = |position: usize| {
            let LineMarks { line, marks, .. } = Some(&mut self.lines[position]).filter(|own| wanted(own.line))?;
            marks.find_unordered(range, access).map(|(actor, overlap)| Unordered { line: *line, actor, overlap })
        };
        let positions = (first..scanned_end).chain(indexed.into_iter().filter(|&position| position >= first));
        positions.filter_map(unordered).collect()
    }

    pub fn add(&mut self, line: Line, range: &Range<u64>, mark: Mark, stamp: &Stamp) {
        let position = *self.positions.entry(line).or_insert_with(|| {
            self.lines.push(LineMarks { line, extent: range.start..range.start, marks: Marks::default() });
            self.lines.len() - 1
        });
        self.settled = self.settled.min(position);
        let LineMarks { extent, marks, .. } = &mut self.lines[position];
        let grown = extent.start.min(range.start)..extent.end.max(range.end);
        if position >= FEW_LINES && grown != *extent {
            self.extents.remove(extent, position);
            self.extents.insert(&grown, position);
        }
        *extent = grown;
        marks.add(range, mark, stamp);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::CommandId;
    use crate::runtime::race::Chains;
    use std::collections::BTreeSet;

    /// Many lines and many overlapping accesses, so that the indexes and the unsplit marks are all in use.
    #[test]
    fn it_finds_the_lines_that_a_list_of_every_access_finds() {
        for seed in 0..24 {
            let mut random = oorandom::Rand32::new(seed);
            let mut below = |end: usize| random.rand_range(0..end as u32);
            let (lines, longest, joins) =
                ([1, 3, 90][seed as usize % 3], [4, 200][seed as usize % 2], seed as usize / 6);
            let (mut shadow, mut chains) = (Shadow::default(), Chains::default());
            let mut all: Vec<(Line, Range<u64>, Mark, Stamp)> = Vec::new();
            for id in 0..300 {
                let mut before = Stamp::default();
                let recent = if below(40) == 0 { all.len() } else { below(joins + 1) as usize };
                all.iter().rev().take(recent).for_each(|(.., stamp)| before.absorb(stamp));
                let mut stamp = before.clone();
                let mark = Mark { epoch: chains.advance(&mut stamp), actor: Actor::Command(CommandId(id)) };
                let (line, start) = (Line::from(below(lines)), u64::from(below(200)));
                let range = start..start + 1 + u64::from(below(longest));

                let found = shadow.find_unordered(&range, Knowledge { stamp: &stamp, before: &before }, |_| true);
                let races = all.iter().filter(|(_, other, mark, _)| {
                    other.start < range.end && range.start < other.end && !stamp.knows(mark.epoch)
                });
                let expected: BTreeSet<Line> = races.map(|&(line, ..)| line).collect();
                assert_eq!(found.iter().map(|race| race.line).collect::<BTreeSet<_>>(), expected, "seed {seed}");
                shadow.add(line, &range, mark, &stamp);
                all.push((line, range, mark, stamp));
            }
        }
    }
}
