//! Expandable segments: a pool has one vast range of addresses, in which the driver maps and unmaps pages.

use super::request::SMALL_SEGMENT;
use super::{Cache, Driver, Request};
use crate::model::{Pool, Segment};
use rangemap::RangeSet;
use std::ops::Range;

/// The ranges lie above the addresses of any device.
const FIRST_ADDRESS: u64 = 1 << 63;
const RANGE_BYTES: u64 = 1 << 44;

/// One pool's range.
#[derive(Clone, Debug)]
pub(super) struct Reach {
    start: u64,
    pub unmapped: RangeSet<u64>,
}

impl Cache {
    /// The addresses of an expandable pool. None once there are too many pools.
    pub fn range_of(&mut self, pool: Pool) -> Option<Range<u64>> {
        if !self.reaches.contains_key(&pool) {
            let end = FIRST_ADDRESS.checked_add((self.reaches.len() as u64 + 1) * RANGE_BYTES)?;
            let start = end - RANGE_BYTES;
            self.reaches.insert(pool, Reach { start, unmapped: std::iter::once(start..end).collect() });
        }
        let start = self.reaches[&pool].start;
        Some(start..start + RANGE_BYTES)
    }

    fn page(&self, pool: Pool) -> u64 {
        if pool.small { SMALL_SEGMENT } else { self.options.large_segment_size }
    }

    /// The most that serving a request can take from the driver.
    pub fn most_needed(&self, Request { pool, bytes, segment_bytes }: Request) -> u64 {
        let pages = bytes.checked_next_multiple_of(self.page(pool)).unwrap_or(u64::MAX);
        if pool.expandable { pages.max(segment_bytes) } else { segment_bytes }
    }

    fn gap_at(&self, pool: Pool, address: u64) -> Option<&Range<u64>> {
        self.reaches.get(&pool)?.unmapped.get(&address)
    }

    /// A free piece's size, with the unmapped addresses that follow it.
    pub(super) fn grown_size(&self, pool: Pool, start: u64, size: u64) -> u64 {
        size + self.gap_at(pool, start + size).map_or(0, |gap| gap.end - gap.start)
    }

    /// The pages that lie wholly within `addresses`. There may be none.
    pub(super) fn whole_pages(&self, pool: Pool, addresses: Range<u64>) -> Range<u64> {
        let (first, page) = (self.reaches.get(&pool).map_or(0, |reach| reach.start), self.page(pool));
        first + (addresses.start - first).next_multiple_of(page)..addresses.end - (addresses.end - first) % page
    }

    /// Maps what a request needs at the lowest place that has room for it, and gives the free piece that results.
    pub(super) fn map_pages(&mut self, Request { pool, bytes, .. }: Request, driver: &mut impl Driver) -> Option<u64> {
        let range = self.range_of(pool)?;
        let unmapped = &self.reaches[&pool].unmapped;
        let start_of = |gap: &Range<u64>| {
            self.free_piece_at(gap.start - 1).filter(|start| range.contains(start)).unwrap_or(gap.start)
        };
        let start = unmapped.iter().map(start_of).find(|&start| self.has_room(pool, start, bytes))?;
        let pages_of = |gap: &Range<u64>| {
            let end = gap.start + (start + bytes - gap.start).next_multiple_of(self.page(pool));
            Segment { addresses: gap.start..end.min(gap.end), pool }
        };
        let needed: Vec<_> = unmapped.overlapping(start..start + bytes).map(pages_of).collect();
        if needed.iter().map(Segment::bytes).sum::<u64>() > driver.room() {
            return None;
        }
        for segment in needed {
            self.adopt(&segment);
            driver.taken(segment);
        }
        Some(start)
    }

    /// Whether no block lies in the `bytes` from `start`.
    fn has_room(&self, pool: Pool, start: u64, bytes: u64) -> bool {
        let past = |&address: &u64| match self.gap_at(pool, address) {
            Some(gap) => Some(gap.end),
            None => self.pieces.get(&address).filter(|piece| piece.free && piece.pool == pool).map(|piece| piece.end),
        };
        std::iter::successors(Some(start), past).any(|end| end - start >= bytes)
    }
}
