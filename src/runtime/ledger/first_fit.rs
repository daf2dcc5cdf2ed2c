//! Simulated addresses, of a device or of a workspace's block, handed out from the lowest hole that fits.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

const ALIGNMENT: u64 = 256;

#[derive(Clone, Debug)]
pub struct HoleList {
    /// Start to end.
    holes: BTreeMap<u64, u64>,
    /// The holes' starts by the bit length of their size, so that the lowest of all far larger ones is at hand.
    classes: BTreeMap<u32, BTreeSet<u64>>,
    /// Each hole's size and start.
    sizes: BTreeSet<(u64, u64)>,
    free: u64,
}

impl HoleList {
    pub fn new(capacity: u64) -> HoleList {
        let mut space = HoleList { holes: BTreeMap::new(), classes: BTreeMap::new(), sizes: BTreeSet::new(), free: 0 };
        space.add_hole(0..capacity);
        space
    }

    pub fn free(&self) -> u64 {
        self.free
    }

    pub fn largest_hole(&self) -> u64 {
        self.sizes.last().map_or(0, |&(size, _)| size)
    }

    pub fn holes(&self) -> impl Iterator<Item = Range<u64>> {
        self.holes.iter().map(|(&start, &end)| start..end)
    }

    /// The start of the lowest hole of at least `bytes`, which is not 0.
    pub fn lowest_hole(&self, bytes: u64) -> Option<u64> {
        let lowest_of_size =
            |least: u64| self.sizes.range((least, 0)..).next().filter(|(size, _)| size.ilog2() == bytes.ilog2());
        let similar = std::iter::successors(lowest_of_size(bytes), |(size, _)| lowest_of_size(size.checked_add(1)?));
        let far_larger = self.classes.range(bytes.ilog2() + 1..).filter_map(|(_, starts)| starts.first());
        similar.map(|(_, start)| start).chain(far_larger).min().copied()
    }

    /// Takes at least `bytes`, which is not 0.
    pub fn take(&mut self, bytes: u64) -> Option<Range<u64>> {
        self.take_aligned(bytes, ALIGNMENT)
    }

    pub fn take_aligned(&mut self, bytes: u64, alignment: u64) -> Option<Range<u64>> {
        let start = self.lowest_hole(bytes)?;
        let hole = self.remove_hole(start);
        // The last block of an unaligned capacity needs no padding.
        let end = (start + bytes).checked_next_multiple_of(alignment).unwrap_or(u64::MAX).min(hole.end);
        self.add_hole(end..hole.end);
        Some(start..end)
    }

    pub fn give_back(&mut self, mut addresses: Range<u64>) {
        if self.holes.contains_key(&addresses.end) {
            addresses.end = self.remove_hole(addresses.end).end;
        }
        if let Some((&start, _)) =
            self.holes.range(..addresses.start).next_back().filter(|hole| *hole.1 == addresses.start)
        {
            addresses.start = self.remove_hole(start).start;
        }
        self.add_hole(addresses);
    }

    fn add_hole(&mut self, hole: Range<u64>) {
        if let Some(class) = (hole.end - hole.start).checked_ilog2() {
            self.free += hole.end - hole.start;
            self.holes.insert(hole.start, hole.end);
            self.classes.entry(class).or_default().insert(hole.start);
            self.sizes.insert((hole.end - hole.start, hole.start));
        }
    }

    fn remove_hole(&mut self, start: u64) -> Range<u64> {
        let end = self.holes.remove(&start).expect("a hole starts here");
        self.free -= end - start;
        self.sizes.remove(&(end - start, start));
        self.classes.entry((end - start).ilog2()).or_default().remove(&start);
        start..end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_hole_that_fits_wins_and_neighbours_merge() {
        let mut space = HoleList::new(8192);
        let blocks = [1000, 1, 2048, 1, 256].map(|bytes| space.take(bytes).unwrap());
        assert_eq!(blocks, [0..1024, 1024..1280, 1280..3328, 3328..3584, 3584..3840]);
        space.give_back(blocks[0].clone());
        space.give_back(blocks[2].clone());
        assert_eq!(space.take(1025), Some(1280..2560));
        assert_eq!(space.take(256), Some(0..256));
        space.give_back(blocks[1].clone());
        assert_eq!(space.take(1024), Some(256..1280));
        assert_eq!((space.free(), space.largest_hole()), (5120, 4352));
        assert_eq!(space.take(4353), None);
    }

    #[test]
    fn an_unaligned_capacity_can_be_filled() {
        assert_eq!(HoleList::new(1000).take(1000), Some(0..1000));
    }
}
