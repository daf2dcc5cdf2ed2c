//! Hands out addresses, with a gap after each block and a delay before reuse, so that mistakes can be told.

use crate::guest::layout::{END, GRANULE, PAGE};
use rangemap::RangeSet;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::ops::Range;

/// A block up to this size shares its pages, unless it asks for alignment.
const LARGEST_SMALL: u32 = 32 << 10;
const ARENA_BYTES: u32 = 256 << 10;
/// Freed blocks wait until they come to this much.
const QUARANTINE_BYTES: u64 = 16 << 20;

pub struct Block {
    pub start: u32,
    /// How many of its first bytes may have been used before. The rest are zero, and untouched by the machine.
    pub used_bytes: u32,
}

pub struct Allocator {
    free_pages: RangeSet<u32>,
    /// Nothing from here on has ever been handed out.
    unused: u32,
    /// The starts of the blocks that have pages of their own.
    paged: FxHashSet<u32>,
    /// What is left of the pages that small blocks are being cut from.
    arena: Range<u32>,
    /// By footprint.
    free_small: FxHashMap<u32, Vec<u32>>,
    quarantine: VecDeque<(u32, u32)>,
    quarantined_bytes: u64,
}

/// Eight sizes to each doubling.
fn small_footprint(bytes: u32) -> u32 {
    let least = bytes.max(1) + GRANULE;
    least.next_multiple_of((least.next_power_of_two() / 16).max(GRANULE))
}

fn paged_footprint(bytes: u32) -> Option<u32> {
    bytes.max(1).checked_next_multiple_of(PAGE)?.checked_add(PAGE)
}

impl Allocator {
    pub fn new(start: u32) -> Option<Allocator> {
        let free_pages = RangeSet::from_iter([(start < END).then_some(start..END)?]);
        let (paged, arena, free_small, quarantine, quarantined_bytes) = Default::default();
        Some(Allocator { free_pages, unused: start, paged, arena, free_small, quarantine, quarantined_bytes })
    }

    /// Adds the freed blocks whose wait has ended to `forgotten`.
    pub fn allocate(&mut self, bytes: u32, alignment: u32, forgotten: &mut Vec<u32>) -> Option<Block> {
        [QUARANTINE_BYTES, 0].into_iter().find_map(|most_waiting| {
            while let Some((start, bytes)) = self.quarantine.pop_front_if(|_| self.quarantined_bytes > most_waiting) {
                self.quarantined_bytes -= u64::from(bytes + 8 * GRANULE);
                self.release(start, bytes, false);
                forgotten.push(start);
            }
            if bytes <= LARGEST_SMALL && alignment <= GRANULE {
                return self.cut(small_footprint(bytes)).map(|start| Block { start, used_bytes: bytes });
            }
            let block = self.take_pages(paged_footprint(bytes)?, alignment)?;
            self.paged.insert(block.start);
            Some(Block { used_bytes: block.used_bytes.min(bytes), ..block })
        })
    }

    fn cut(&mut self, footprint: u32) -> Option<u32> {
        if let Some(start) = self.free_small.get_mut(&footprint).and_then(Vec::pop) {
            return Some(start);
        }
        if (self.arena.len() as u32) < footprint {
            let start = self.take_pages(ARENA_BYTES + PAGE, PAGE)?.start;
            self.arena = start..start + ARENA_BYTES;
        }
        self.arena.start += footprint;
        Some(self.arena.start - footprint)
    }

    fn take_pages(&mut self, footprint: u32, alignment: u32) -> Option<Block> {
        let taken = self.free_pages.iter().find_map(|hole| {
            let start = hole.start.checked_next_multiple_of(alignment.max(PAGE))?;
            Some(start..start.checked_add(footprint).filter(|&end| end <= hole.end)?)
        })?;
        let block = Block { start: taken.start, used_bytes: self.unused.saturating_sub(taken.start) };
        self.unused = self.unused.max(taken.end);
        self.free_pages.remove(taken);
        Some(block)
    }

    /// Takes back a freed block that is still waiting.
    pub fn reclaim(&mut self, start: u32, bytes: u32) -> bool {
        let Some(position) = self.quarantine.iter().rposition(|&block| block == (start, bytes)) else { return false };
        self.quarantine.remove(position);
        self.quarantined_bytes -= u64::from(bytes + 8 * GRANULE);
        true
    }

    pub fn release(&mut self, start: u32, bytes: u32, waits: bool) {
        if waits {
            // The extra keeps a great many tiny blocks from waiting.
            self.quarantined_bytes += u64::from(bytes + 8 * GRANULE);
            self.quarantine.push_back((start, bytes));
        } else if let (true, Some(footprint)) = (self.paged.remove(&start), paged_footprint(bytes)) {
            self.free_pages.insert(start..start + footprint);
        } else if bytes <= LARGEST_SMALL {
            self.free_small.entry(small_footprint(bytes)).or_default().push(start);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_keep_their_distance_and_freed_addresses_come_back() {
        let (mut allocator, mut random) = (Allocator::new(END - (64 << 20)).unwrap(), oorandom::Rand32::new(1));
        let (mut live, mut taken) = (Vec::new(), RangeSet::new());
        for _ in 0..5000 {
            let (bytes, alignment) = (random.rand_u32() >> random.rand_range(12..32), 1 << random.rand_range(0..7));
            let start = allocator.allocate(bytes, alignment, &mut Vec::new()).unwrap().start;
            assert!(start.is_multiple_of(alignment.max(GRANULE)) && !taken.overlaps(&(start..start + bytes + GRANULE)));
            taken.insert(start..start + bytes + GRANULE);
            live.push((start, bytes));
            if live.len() > 50 {
                let (start, bytes) = live.swap_remove(random.rand_range(0..50) as usize);
                taken.remove(start..start + bytes + GRANULE);
                allocator.release(start, bytes, true);
            }
        }
        assert!(allocator.allocate(64 << 20, 1, &mut Vec::new()).is_none());
        assert!(allocator.allocate(u32::MAX, 1, &mut Vec::new()).is_none());
    }
}
