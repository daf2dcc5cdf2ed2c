//! A small set of a buffer's bytes.

use std::ops::Range;

/// Ranges in order, none empty and no two touching. Nearly all regions are one range or none, which need no list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Region {
    #[default]
    Empty,
    One(Range<u64>),
    Many(Vec<Range<u64>>),
}

impl From<Range<u64>> for Region {
    fn from(range: Range<u64>) -> Region {
        if range.is_empty() { Region::Empty } else { Region::One(range) }
    }
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start < b.end && b.start < a.end
}

/// The positions of those of `ranges` that overlap `other`.
fn overlapping(ranges: &[Range<u64>], other: &Range<u64>) -> Range<usize> {
    ranges.partition_point(|ours| ours.end <= other.start)..ranges.partition_point(|ours| ours.start < other.end)
}

impl Region {
    fn of(ranges: Vec<Range<u64>>) -> Region {
        match &ranges[..] {
            [] => Region::Empty,
            [only] => Region::One(only.clone()),
            _ => Region::Many(ranges),
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Region::Empty)
    }

    pub fn ranges(&self) -> &[Range<u64>] {
        match self {
            Region::Empty => &[],
            Region::One(range) => std::slice::from_ref(range),
            Region::Many(ranges) => ranges,
        }
    }

    #[inline]
    pub fn overlaps(&self, other: &Region) -> bool {
        match (self, other) {
            (Region::One(ours), Region::One(theirs)) => overlap(ours, theirs),
            (Region::Empty, _) | (_, Region::Empty) => false,
            _ if self.ranges().len() < other.ranges().len() => other.overlaps(self),
            _ => other.ranges().iter().any(|theirs| !overlapping(self.ranges(), theirs).is_empty()),
        }
    }

    pub fn add(&mut self, range: Range<u64>) {
        if self.is_empty() {
            *self = range.into();
        } else if !range.is_empty() {
            let mut ranges = self.ranges().to_vec();
            let first = ranges.partition_point(|ours| ours.end < range.start);
            let end = ranges.partition_point(|ours| ours.start <= range.end);
            let joined = ranges.drain(first..end).fold(range, |a, b| a.start.min(b.start)..a.end.max(b.end));
            ranges.insert(first, joined);
            *self = Region::of(ranges);
        }
    }

    #[inline]
    pub fn remove(&mut self, other: &Region) {
        match (&*self, other) {
            (Region::One(ours), Region::One(gone)) if gone.start <= ours.start && ours.end <= gone.end => {
                *self = Region::Empty
            }
            _ if self.overlaps(other) => self.cut(other),
            _ => {}
        }
    }

    fn cut(&mut self, other: &Region) {
        let mut ranges = match std::mem::take(self) {
            Region::Many(ranges) => ranges,
            few => few.ranges().to_vec(),
        };
        for gone in other.ranges() {
            let hit = overlapping(&ranges, gone);
            if !hit.is_empty() {
                let sides = [ranges[hit.start].start..gone.start, gone.end..ranges[hit.end - 1].end];
                ranges.splice(hit, sides.into_iter().filter(|side| !side.is_empty()));
            }
        }
        *self = Region::of(ranges);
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
