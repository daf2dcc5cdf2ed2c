//! One device's allocator, with the blocks that it has handed out. It logs every change.

use super::requests::{Device, Tensor};
use crate::caching::{Cache, Driver, Request};
use crate::log::{Block, BlockPurpose, Event, MemoryEvent};
use crate::model::{BlockId, CacheOptions, DeviceId, Segment, Site};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// A replay's own segments lie below this, clear of any recorded address.
const HIGHEST_ADDRESS: u64 = 1 << 62;

pub struct Held {
    pub id: BlockId,
    pub bytes: u64,
    pub tensor: usize,
}

/// The driver of one device.
pub struct Card {
    pub device: DeviceId,
    pub capacity: u64,
    pub reserved: u64,
    pub peak: u64,
    /// Where the next segment is to go, if it has this size.
    pub preferred: Option<Range<u64>>,
    lowest_address: u64,
    /// Until they are moved to the log.
    pub events: Vec<Event>,
}

impl Driver for Card {
    fn room(&self) -> u64 {
        self.capacity.saturating_sub(self.reserved)
    }

    fn place(&mut self, bytes: u64) -> Option<u64> {
        if let Some(addresses) = self.preferred.take_if(|addresses| addresses.end - addresses.start == bytes) {
            return Some(addresses.start);
        }
        // The lowest address wins a tie between free blocks, and CUDA mostly puts a segment below the one before.
        self.lowest_address = self.lowest_address.checked_sub(bytes).filter(|&start| start >= HIGHEST_ADDRESS / 2)?;
        Some(self.lowest_address)
    }

    fn taken(&mut self, segment: Segment) {
        self.reserved += segment.bytes();
        self.peak = self.peak.max(self.reserved);
        let Segment { addresses, pool } = segment;
        self.events.push(Event::Memory(MemoryEvent::SegmentTaken { device: self.device, addresses, pool }));
    }

    fn returned(&mut self, segment: Segment) {
        self.reserved -= segment.bytes();
        let addresses = segment.addresses;
        self.events.push(Event::Memory(MemoryEvent::SegmentReturned { device: self.device, addresses }));
    }
}

pub struct Books<'a> {
    pub device: &'a Device,
    pub cache: Cache,
    pub card: Card,
    /// By address.
    pub blocks: BTreeMap<u64, Held>,
    /// The addresses of those that await their free.
    pub pending: BTreeSet<u64>,
    /// Where each tensor is, while it has a block.
    addresses: Vec<Option<u64>>,
}

impl<'a> Books<'a> {
    pub fn new(id: DeviceId, device: &'a Device, options: CacheOptions) -> Self {
        let card = Card {
            device: id,
            capacity: u64::MAX,
            reserved: 0,
            peak: 0,
            preferred: None,
            lowest_address: HIGHEST_ADDRESS,
            events: Vec::new(),
        };
        let (blocks, pending, addresses) = (BTreeMap::new(), BTreeSet::new(), vec![None; device.tensors.len()]);
        Books { device, cache: Cache::new(options), card, blocks, pending, addresses }
    }

    pub fn request(&self, tensor: usize) -> Request {
        let Tensor { requested, pool, .. } = self.device.tensors[tensor];
        self.cache.request(requested, pool.stream).in_private_pool(pool.private)
    }

    /// Takes a segment at given addresses. False if they are not vacant.
    pub fn adopt(&mut self, segment: Segment) -> bool {
        let is_vacant = !segment.addresses.is_empty() && self.cache.is_vacant(&segment.addresses);
        if is_vacant {
            self.cache.adopt(&segment);
            self.card.taken(segment);
        }
        is_vacant
    }

    /// Gives a tensor the block that the cache has made for it.
    pub fn hold(&mut self, tensor: usize, addresses: Range<u64>, next_id: &mut BlockId) {
        let (id, address, bytes) = (*next_id, addresses.start, addresses.end - addresses.start);
        next_id.0 += 1;
        self.addresses[tensor] = Some(address);
        self.blocks.insert(address, Held { id, bytes, tensor });
        let Tensor { requested, stack, .. } = self.device.tensors[tensor];
        let (device, purpose, site) = (self.card.device, BlockPurpose::Explicit, Site::default());
        let block = Block { id, device, address, bytes, requested, purpose, memory: Some(stack), site };
        self.card.events.push(Event::Memory(MemoryEvent::BlockTaken(block)));
    }

    pub fn await_free(&mut self, tensor: usize) {
        if let Some(address) = self.addresses[tensor].filter(|&address| self.pending.insert(address)) {
            self.card.events.push(Event::Memory(MemoryEvent::BlockAwaitsFree { block: self.blocks[&address].id }));
        }
    }

    /// Nothing happens to a tensor that has no block.
    pub fn free(&mut self, tensor: usize) {
        let Some((address, held)) =
            self.addresses[tensor].take().and_then(|address| self.blocks.remove_entry(&address))
        else {
            return;
        };
        self.pending.remove(&address);
        self.cache.give_back(address);
        self.card.events.push(Event::Memory(MemoryEvent::BlockFreed { block: held.id }));
    }

    /// Waits for the pending frees, and then returns all that holds no block.
    pub fn flush(&mut self) {
        for address in std::mem::take(&mut self.pending) {
            self.free(self.blocks[&address].tensor);
        }
        self.cache.flush(&mut self.card);
    }
}
