//! One device's allocator: an address space, with or without a cache in front of it.

use super::caching::{Cache, Request};
use super::first_fit::HoleList;
use crate::model::{AllocatorKind, QueueId};
use std::ops::Range;

/// Whom a block is for, as far as the cache cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Client {
    /// The driver's own needs pass the cache by.
    Driver,
    /// The program, in the order of this queue if it names one.
    Program(Option<QueueId>),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Grant {
    pub addresses: Range<u64>,
    pub segment: Option<Range<u64>>,
}

#[derive(Clone, Debug)]
pub struct Allocator {
    space: HoleList,
    cache: Option<Cache>,
}

impl Allocator {
    pub fn new(kind: AllocatorKind, capacity: u64) -> Allocator {
        Allocator { space: HoleList::new(capacity), cache: (kind == AllocatorKind::Caching).then(Cache::default) }
    }

    pub fn free(&self) -> u64 {
        self.space.free()
    }

    pub fn largest_hole(&self) -> u64 {
        self.space.largest_hole()
    }

    pub fn cached(&self) -> u64 {
        self.cache.as_ref().map_or(0, Cache::cached)
    }

    fn cached_request(&self, bytes: u64, client: Client) -> Option<Request> {
        match client {
            Client::Program(stream) if self.cache.is_some() => Some(Request::new(bytes, stream)),
            _ => None,
        }
    }

    /// The hole that a request needs if no cached block serves it.
    pub fn hole_needed(&self, bytes: u64, client: Client) -> u64 {
        self.cached_request(bytes, client).map_or(bytes, Request::segment_bytes)
    }

    /// Whether a request would be served, where that is known without trying.
    pub fn can_take(&self, bytes: u64, client: Client) -> Option<bool> {
        let is_cached = self
            .cache
            .as_ref()
            .zip(self.cached_request(bytes, client))
            .is_some_and(|(cache, request)| cache.best_fit(request).is_some());
        let fits = bytes == 0 || is_cached || self.hole_needed(bytes, client) <= self.largest_hole();
        let flush_may_help = self.cache.as_ref().is_some_and(Cache::has_idle_segments)
            && self.hole_needed(bytes, client) <= self.free().saturating_add(self.cached());
        (fits || !flush_may_help).then_some(fits)
    }

    /// Takes at least `bytes`, which is not 0. After a refusal, [`Allocator::flush`] may make room.
    pub fn take(&mut self, bytes: u64, client: Client) -> Option<Grant> {
        let Some(request) = self.cached_request(bytes, client) else {
            return Some(Grant { addresses: self.space.take(bytes)?, segment: None });
        };
        let cache = self.cache.as_mut()?;
        if let Some(addresses) = cache.take(request) {
            return Some(Grant { addresses, segment: None });
        }
        let segment = self.space.take(request.segment_bytes())?;
        cache.add_segment(request, segment.clone());
        Some(Grant { addresses: cache.take(request)?, segment: Some(segment) })
    }

    /// Returns the cache's idle segments to the device, and gives them.
    pub fn flush(&mut self) -> Vec<Range<u64>> {
        let returned = self.cache.as_mut().map(Cache::flush).unwrap_or_default();
        returned.iter().for_each(|segment| self.space.give_back(segment.clone()));
        returned
    }

    pub fn give_back(&mut self, addresses: Range<u64>, client: Client) {
        match (&mut self.cache, client) {
            (Some(cache), Client::Program(_)) => cache.give_back(addresses.start),
            _ => self.space.give_back(addresses),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{GIB, MIB};

    const PROGRAM: Client = Client::Program(None);

    fn caching(capacity: u64) -> Allocator {
        Allocator::new(AllocatorKind::Caching, capacity)
    }

    #[test]
    fn a_first_request_is_rounded_and_reserved_as_in_pytorch() {
        for (asked, block, segment) in
            [(1, 512, 2 * MIB), (3 * MIB / 2, 3 * MIB / 2, 20 * MIB), (11 * MIB, 12 * MIB, 12 * MIB)]
        {
            let grant = caching(GIB).take(asked, PROGRAM).unwrap();
            assert_eq!((grant.addresses, grant.segment), (0..block, Some(0..segment)));
        }
    }

    #[test]
    fn pools_and_streams_share_no_blocks() {
        let mut allocator = caching(GIB);
        let large = allocator.take(2 * MIB, PROGRAM).unwrap().addresses;
        allocator.give_back(large, PROGRAM);
        assert!(allocator.take(MIB, PROGRAM).unwrap().segment.is_some());
        assert!(allocator.take(2 * MIB, Client::Program(Some(QueueId(1)))).unwrap().segment.is_some());
        assert_eq!(allocator.take(20 * MIB, PROGRAM).unwrap(), Grant { addresses: 0..20 * MIB, ..Grant::default() });
    }

    #[test]
    fn a_flush_returns_only_the_idle_segments() {
        let mut allocator = caching(64 * MIB);
        let [idle, _pinned] = [30, 2].map(|size| allocator.take(size * MIB, PROGRAM).unwrap().addresses);
        allocator.give_back(idle.clone(), PROGRAM);
        assert_eq!((allocator.flush(), allocator.cached()), (vec![idle], 18 * MIB));
    }
}
