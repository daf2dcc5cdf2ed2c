//! Finds, among many ranges that may overlap one another, those that overlap a given one.

use std::collections::BTreeSet;
use std::ops::Range;

/// Ranges are sorted by the bit length of their size and then by their start. Within one class, all that can overlap a
/// range start inside it or shortly before.
#[derive(Debug)]
pub struct Intervals<Key> {
    entries: BTreeSet<(u32, u64, Option<Key>, u64)>,
}

impl<Key> Default for Intervals<Key> {
    fn default() -> Self {
        Intervals { entries: BTreeSet::new() }
    }
}

impl<Key: Copy + Ord> Intervals<Key> {
    /// An empty range overlaps nothing, so it has no entry.
    fn entry(range: &Range<u64>, key: Key) -> Option<(u32, u64, Option<Key>, u64)> {
        Some((range.end.checked_sub(range.start)?.checked_ilog2()?, range.start, Some(key), range.end))
    }

    pub fn insert(&mut self, range: &Range<u64>, key: Key) {
        self.entries.extend(Self::entry(range, key));
    }

    pub fn remove(&mut self, range: &Range<u64>, key: Key) {
        Self::entry(range, key).inspect(|entry| _ = self.entries.remove(entry));
    }

    /// In no useful order.
    pub fn overlapping(&self, &Range { start, end }: &Range<u64>) -> impl Iterator<Item = Key> + use<'_, Key> {
        let class_from = |class: u32| self.entries.range((class, 0, None, 0)..).next().map(|entry| entry.0);
        let classes = std::iter::successors(class_from(0).filter(|_| start < end), move |class| class_from(class + 1));
        let near = classes.flat_map(move |class| {
            let longest = u64::MAX >> (63 - class);
            self.entries.range((class, start.saturating_sub(longest), None, 0)..(class, end, None, 0))
        });
        near.filter(move |entry| entry.3 > start).filter_map(|entry| entry.2)
    }

    /// The keys of all that overlap any of `ranges`, each once and in order.
    pub fn overlapping_any<'a>(&self, ranges: impl IntoIterator<Item = &'a Range<u64>>) -> Vec<Key> {
        let mut keys: Vec<Key> = ranges.into_iter().flat_map(|range| self.overlapping(range)).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_scan_finds() {
        let mut random = oorandom::Rand32::new(3);
        let mut range = || {
            let (start, bits) = (random.rand_range(0..500), random.rand_range(0..9));
            u64::from(start)..u64::from(start + random.rand_range(0..1 << bits))
        };
        let ranges: Vec<_> = (0..200).map(|_| range()).chain(std::iter::once(0..u64::MAX)).collect();
        let mut intervals = Intervals::default();
        ranges.iter().enumerate().for_each(|(key, range)| intervals.insert(range, key));
        (1..100).for_each(|key| intervals.remove(&ranges[key], key));
        for wanted in (0..500).map(|_| range()) {
            let overlaps = |&key: &usize| ranges[key].start.max(wanted.start) < ranges[key].end.min(wanted.end);
            let scanned: Vec<_> = (0..1).chain(100..ranges.len()).filter(overlaps).collect();
            assert_eq!(intervals.overlapping_any([&wanted]), scanned, "{wanted:?}");
        }
    }
}
