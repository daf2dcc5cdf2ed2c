//! A small set of a buffer's elements.

use smallvec::SmallVec;
use std::ops::Range;

/// Ranges in order, none empty and no two touching.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Region(SmallVec<[Range<u64>; 1]>);

impl From<Range<u64>> for Region {
    fn from(range: Range<u64>) -> Region {
        Region(if range.is_empty() { SmallVec::new() } else { SmallVec::from_buf([range]) })
    }
}

impl Region {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn ranges(&self) -> &[Range<u64>] {
        &self.0
    }

    #[inline]
    pub fn overlaps(&self, other: &Region) -> bool {
        self.0.iter().any(|ours| other.0.iter().any(|theirs| ours.start < theirs.end && theirs.start < ours.end))
    }

    pub fn add(&mut self, range: Range<u64>) {
        if !range.is_empty() {
            let first = self.0.partition_point(|ours| ours.end < range.start);
            let end = self.0.partition_point(|ours| ours.start <= range.end);
            let joined = self.0.drain(first..end).fold(range, |a, b| a.start.min(b.start)..a.end.max(b.end));
            self.0.insert(first, joined);
        }
    }

    pub fn remove(&mut self, other: &Region) {
        for gone in &other.0 {
            let first = self.0.partition_point(|ours| ours.end <= gone.start);
            let end = self.0.partition_point(|ours| ours.start < gone.end);
            if first < end {
                let rest = [self.0[first].start..gone.start, gone.end..self.0[end - 1].end];
                self.0.drain(first..end);
                self.0.insert_many(first, rest.into_iter().filter(|range| !range.is_empty()));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_join_when_they_touch_and_split_when_cut() {
        let mut region = Region::from(0..4);
        [8..12, 20..22, 4..8].into_iter().for_each(|range| region.add(range));
        assert_eq!(region.ranges(), [0..12, 20..22]);
        region.remove(&Region::from(2..5));
        region.remove(&Region::from(11..30));
        assert_eq!(region.ranges(), [0..2, 5..11]);
        assert!(!region.overlaps(&Region::from(2..5)) && region.overlaps(&Region::from(4..6)));
    }
}
