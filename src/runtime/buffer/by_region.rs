//! A list in order of arrival that can be searched by the part of a buffer that each entry concerns.

use super::region::Region;
use crate::runtime::intervals::Intervals;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

/// Up to this many entries, a scan is quicker than an index.
const FEW: usize = 32;

pub trait HasExtent {
    /// Holds every byte that the entry concerns.
    fn extent(&self) -> Range<u64>;
}

pub enum ByRegion<T> {
    Few(VecDeque<T>),
    Many(Box<Indexed<T>>),
}

pub struct Indexed<T> {
    /// By order of arrival, each with the extent under which it is indexed.
    entries: BTreeMap<u64, (Range<u64>, T)>,
    extents: Intervals<u64>,
}

impl<T> Default for ByRegion<T> {
    fn default() -> Self {
        ByRegion::Few(VecDeque::new())
    }
}

impl<T: HasExtent> Indexed<T> {
    fn push_back(&mut self, entry: T) {
        self.insert(self.entries.last_key_value().map_or(0, |(last, _)| last + 1), entry);
    }

    fn insert(&mut self, arrival: u64, entry: T) {
        let extent = entry.extent();
        self.extents.insert(&extent, arrival);
        self.entries.insert(arrival, (extent, entry));
    }

    /// An entry that concerns everything is near even to no bytes at all.
    fn near(&self, regions: &[&Region]) -> Vec<u64> {
        let first_byte = regions.iter().all(|region| region.is_empty()).then_some(0..1);
        self.extents.overlapping_any(regions.iter().flat_map(|region| region.ranges()).chain(&first_byte))
    }

    fn remove(&mut self, arrival: u64) -> Option<T> {
        let (extent, entry) = self.entries.remove(&arrival)?;
        self.extents.remove(&extent, arrival);
        Some(entry)
    }
}

impl<T: HasExtent> ByRegion<T> {
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            ByRegion::Few(entries) => entries.len(),
            ByRegion::Many(indexed) => indexed.entries.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        let (few, many) = match self {
            ByRegion::Few(entries) => (Some(entries), None),
            ByRegion::Many(indexed) => (None, Some(indexed.entries.values().map(|(_, entry)| entry))),
        };
        few.into_iter().flatten().chain(many.into_iter().flatten())
    }

    #[inline]
    pub fn push_back(&mut self, entry: T) {
        match self {
            ByRegion::Few(entries) if entries.len() < FEW => entries.push_back(entry),
            ByRegion::Few(entries) => {
                let mut indexed = Indexed { entries: BTreeMap::new(), extents: Intervals::default() };
                entries.drain(..).chain([entry]).for_each(|entry| indexed.push_back(entry));
                *self = ByRegion::Many(Box::new(indexed));
            }
            ByRegion::Many(indexed) => indexed.push_back(entry),
        }
    }

    #[inline]
    pub fn pop_front_if(&mut self, goes: impl FnOnce(&T) -> bool) -> Option<T> {
        match self {
            ByRegion::Few(entries) => entries.pop_front_if(|entry| goes(entry)),
            ByRegion::Many(indexed) => {
                let (&oldest, _) = indexed.entries.first_key_value().filter(|(_, (_, entry))| goes(entry))?;
                indexed.remove(oldest)
            }
        }
    }

    /// Visits at least the entries that overlap one of `regions`, oldest first.
    #[inline]
    pub fn for_each_near(&self, regions: [&Region; 2], visit: impl FnMut(&T)) {
        match self {
            ByRegion::Few(entries) => entries.iter().for_each(visit),
            ByRegion::Many(indexed) => {
                indexed.near(&regions).iter().map(|arrival| &indexed.entries[arrival].1).for_each(visit);
            }
        }
    }

    /// Offers `goes` at least the entries that overlap `region`, oldest first, and hands those that go to `take`.
    #[inline]
    pub fn extract_near(&mut self, region: &Region, mut goes: impl FnMut(&mut T) -> bool, mut take: impl FnMut(T)) {
        match self {
            ByRegion::Few(entries) => {
                for _ in 0..entries.len() {
                    let Some(mut entry) = entries.pop_front() else { break };
                    if goes(&mut entry) { take(entry) } else { entries.push_back(entry) }
                }
            }
            ByRegion::Many(indexed) => {
                for arrival in indexed.near(&[region]) {
                    let Some(mut entry) = indexed.remove(arrival) else { continue };
                    if goes(&mut entry) { take(entry) } else { indexed.insert(arrival, entry) }
                }
            }
        }
    }
}
