//! One device's allocator: an address space, with or without a cache in front of it.

use super::HoleList;
use crate::caching::{Cache, Driver, Request};
use crate::model::{AllocatorKind, QueueId, Segment, Settings};
use std::ops::Range;

/// Who asks for a block, which decides whether the cache serves it, and from which pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Client {
    /// The driver or a library, whose blocks never go through the cache.
    Driver,
    /// The program, in the order of this queue if it names one.
    Program(Option<QueueId>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SegmentChange {
    Taken(Segment),
    Returned(Segment),
}

/// The device's memory, below the cache.
#[derive(Clone, Debug)]
struct Physical {
    holes: HoleList,
    /// The pages of expandable segments. They can lie anywhere, so they take capacity but no addresses.
    mapped: u64,
    changes: Vec<SegmentChange>,
}

impl Physical {
    fn take(&mut self, bytes: u64) -> Option<Range<u64>> {
        if bytes <= self.room() { self.holes.take(bytes) } else { None }
    }
}

impl Driver for Physical {
    fn room(&self) -> u64 {
        self.holes.free().saturating_sub(self.mapped)
    }

    fn place(&mut self, bytes: u64) -> Option<u64> {
        self.take(bytes).map(|addresses| addresses.start)
    }

    fn taken(&mut self, segment: Segment) {
        self.mapped += if segment.pool.expandable { segment.bytes() } else { 0 };
        self.changes.push(SegmentChange::Taken(segment));
    }

    fn returned(&mut self, segment: Segment) {
        if segment.pool.expandable {
            self.mapped -= segment.bytes();
        } else {
            self.holes.give_back(segment.addresses.clone());
        }
        self.changes.push(SegmentChange::Returned(segment));
    }
}

#[derive(Clone, Debug)]
pub struct Allocator {
    physical: Physical,
    cache: Option<Cache>,
}

impl Allocator {
    pub fn new(settings: &Settings, capacity: u64) -> Allocator {
        Allocator {
            physical: Physical { holes: HoleList::new(capacity), mapped: 0, changes: Vec::new() },
            cache: (settings.allocator == AllocatorKind::Caching).then(|| Cache::new(settings.cache.clone())),
        }
    }

    pub fn free(&self) -> u64 {
        self.physical.room()
    }

    pub fn largest_hole(&self) -> u64 {
        self.physical.holes.largest_hole().min(self.free())
    }

    pub fn cached(&self) -> u64 {
        self.cache.as_ref().map_or(0, Cache::cached)
    }

    fn cached_request(&self, bytes: u64, client: Client) -> Option<(&Cache, Request)> {
        let (Some(cache), Client::Program(stream)) = (&self.cache, client) else { return None };
        Some((cache, cache.request(bytes, stream)))
    }

    /// The hole that is enough for a request if no cached block serves it.
    pub fn hole_needed(&self, bytes: u64, client: Client) -> u64 {
        self.cached_request(bytes, client).map_or(bytes, |(cache, request)| cache.most_needed(request))
    }

    /// Whether a request would be served, where that is known without trying.
    pub fn can_take(&self, bytes: u64, client: Client) -> Option<bool> {
        let is_cached =
            self.cached_request(bytes, client).is_some_and(|(cache, request)| cache.best_fit(request).is_some());
        let needed = self.hole_needed(bytes, client);
        let fits = bytes == 0 || is_cached || needed <= self.largest_hole();
        let may_fit_anyway = self.cache.as_ref().is_some_and(|cache| {
            cache.options().expandable_segments
                || (cache.has_idle_segments() && needed <= self.free().saturating_add(cache.cached()))
        });
        (fits || !may_fit_anyway).then_some(fits)
    }

    /// Takes at least `bytes`, which is not 0. After a refusal, [`Allocator::flush`] may make room.
    pub fn take(&mut self, bytes: u64, client: Client) -> Option<Range<u64>> {
        match (&mut self.cache, client) {
            (Some(cache), Client::Program(stream)) => cache.take(cache.request(bytes, stream), &mut self.physical),
            _ => self.physical.take(bytes),
        }
    }

    /// Returns the cache's idle segments to the device. False if there were none.
    pub fn flush(&mut self) -> bool {
        let before = self.cached();
        self.cache.iter_mut().for_each(|cache| cache.flush(&mut self.physical));
        self.cached() < before
    }

    /// What the cache has taken from the device and returned, since this was last asked.
    pub fn segment_changes(&mut self) -> Vec<SegmentChange> {
        std::mem::take(&mut self.physical.changes)
    }

    pub fn give_back(&mut self, addresses: Range<u64>, client: Client) {
        match (&mut self.cache, client) {
            (Some(cache), Client::Program(_)) => cache.give_back(addresses.start),
            _ => self.physical.holes.give_back(addresses),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{GIB, MIB};

    const PROGRAM: Client = Client::Program(None);

    fn caching(capacity: u64) -> Allocator {
        Allocator::new(&Settings { allocator: AllocatorKind::Caching, ..Settings::default() }, capacity)
    }

    #[test]
    fn a_first_request_is_rounded_and_reserved_as_in_pytorch() {
        for (asked, block, segment) in
            [(1, 512, 2 * MIB), (3 * MIB / 2, 3 * MIB / 2, 20 * MIB), (11 * MIB, 12 * MIB, 12 * MIB)]
        {
            let mut allocator = caching(GIB);
            assert_eq!((allocator.take(asked, PROGRAM), allocator.free()), (Some(0..block), GIB - segment));
        }
    }

    #[test]
    fn pools_and_streams_share_no_blocks() {
        let mut allocator = caching(GIB);
        let large = allocator.take(2 * MIB, PROGRAM).unwrap();
        allocator.give_back(large, PROGRAM);
        allocator.take(MIB, PROGRAM).unwrap();
        allocator.take(2 * MIB, Client::Program(Some(QueueId(1)))).unwrap();
        assert_eq!(allocator.take(20 * MIB, PROGRAM), Some(0..20 * MIB));
        assert_eq!(allocator.segment_changes().len(), 3);
    }

    #[test]
    fn a_flush_returns_only_the_idle_segments() {
        let mut allocator = caching(64 * MIB);
        let [idle, _pinned] = [30, 2].map(|size| allocator.take(size * MIB, PROGRAM).unwrap());
        allocator.give_back(idle, PROGRAM);
        assert_eq!((allocator.flush(), allocator.free(), allocator.cached()), (true, 44 * MIB, 18 * MIB));
    }
}
