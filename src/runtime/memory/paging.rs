//! Shared memory that moves a page at a time, on a device that has a `page_size`.
//!
//! Pages move when a command starts, since only then is it known where they are. As with whole migrations there is one
//! real storage, so this takes simulated time and moves no bytes. The pages that a memory has on a device are one block.

use super::Memory;
use crate::log::{BlockPurpose, Event, MemoryEvent, MemoryKind, PageMove, Term, TimeCause};
use crate::model::{CostKey, DeviceId, DeviceSpec, Dialect, KIB, MemoryId, Place};
use crate::runtime::device::Devices;
use crate::runtime::event_writer::EventWriter;
use crate::runtime::ledger::{BlockRequest, Client, Ledgers, Reservation};
use crate::runtime::race::Touch;
use rangemap::{RangeMap, RangeSet};
use std::collections::BTreeMap;
use std::ops::Range;

/// A compiled kernel's memory is not known in time to migrate it whole, so there it always has pages.
const DEFAULT_PAGE: u64 = 64 * KIB;

pub struct Paging {
    /// For each device. None if its shared memory migrates whole.
    page_sizes: Vec<Option<u64>>,
    memories: BTreeMap<MemoryId, Paged>,
    uses: u64,
}

struct Paged {
    memory: Memory,
    page_bytes: u64,
    /// Where each page is. One that nothing has touched is nowhere.
    places: RangeMap<u64, Place>,
    blocks: BTreeMap<DeviceId, Reservation>,
    last_use: u64,
}

impl Paged {
    fn pages_at(&self, place: Place) -> impl Iterator<Item = Range<u64>> {
        self.places.iter().filter(move |(_, at)| **at == place).map(|(pages, _)| pages.clone())
    }

    fn byte_range(&self, pages: &Range<u64>) -> Range<u64> {
        pages.start * self.page_bytes..self.memory.bytes().min(pages.end.saturating_mul(self.page_bytes))
    }

    fn bytes(&self, pages: &Range<u64>) -> u64 {
        let bytes = self.byte_range(pages);
        bytes.end - bytes.start
    }

    fn bytes_on(&self, device: DeviceId) -> u64 {
        self.pages_at(Place::Device(device)).map(|pages| self.bytes(&pages)).sum()
    }

    fn request(&self, device: DeviceId) -> BlockRequest {
        let (bytes, memory) = (self.bytes_on(device), Some(self.memory.id()));
        BlockRequest { bytes, purpose: BlockPurpose::Explicit, memory, client: Client::Driver }
    }
}

impl Paging {
    pub fn new(devices: &[DeviceSpec], dialect: Dialect) -> Paging {
        let page_size =
            |spec: &DeviceSpec| spec.cost(CostKey::PageSize).or((dialect != Dialect::Dag).then_some(DEFAULT_PAGE));
        Paging { page_sizes: devices.iter().map(page_size).collect(), memories: BTreeMap::new(), uses: 0 }
    }

    /// None unless memory of this kind has pages.
    pub fn page_size(&self, kind: MemoryKind) -> Option<u64> {
        if let MemoryKind::Shared(device) = kind { self.page_sizes[device.index()] } else { None }
    }

    pub fn begin(&mut self, memory: &Memory) {
        if let Some(page_bytes) = self.page_size(memory.kind()) {
            let (places, blocks) = Default::default();
            let paged = Paged { memory: memory.clone(), page_bytes, places, blocks, last_use: 0 };
            self.memories.insert(memory.id(), paged);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.memories.is_empty()
    }

    pub fn has(&self, memory: &Memory) -> bool {
        self.memories.contains_key(&memory.id())
    }

    fn of(&mut self, memory: MemoryId) -> &mut Paged {
        self.memories.get_mut(&memory).expect("it is paged until it is freed")
    }
}

/// Moves pages, and keeps the devices' books in step.
pub struct Pager<'a> {
    pub paging: &'a mut Paging,
    pub ledgers: &'a mut Ledgers,
    pub log: &'a mut EventWriter,
    pub devices: &'a Devices,
}

impl Pager<'_> {
    pub fn end_paging(&mut self, memory: &Memory) {
        let blocks = self.paging.memories.remove(&memory.id()).into_iter().flat_map(|paged| paged.blocks.into_values());
        blocks.for_each(|block| self.ledgers.free_block(self.log, Some(block)));
    }

    /// Brings over whichever of the touched pages are elsewhere.
    pub fn fault_pages_in(&mut self, touches: &[Touch], to: Place) -> Vec<Term> {
        let mut terms = Vec::new();
        for same in touches.chunk_by(|one, next| one.memory.is(&next.memory)) {
            let ranges = same.iter().map(|touch| touch.range.clone());
            terms.extend(self.move_pages(&same[0].memory, ranges, to, PageMove::Fault));
        }
        terms
    }

    /// Moves the pages that hold these bytes, and gives what that costs.
    pub fn move_pages(
        &mut self,
        memory: &Memory,
        ranges: impl IntoIterator<Item = Range<u64>>,
        to: Place,
        cause: PageMove,
    ) -> Vec<Term> {
        self.paging.uses += 1;
        let Some(paged) = self.paging.memories.get_mut(&memory.id()) else { return Vec::new() };
        paged.last_use = self.paging.uses;
        let page = paged.page_bytes;
        let wanted: RangeSet<u64> = (ranges.into_iter().filter(|bytes| !bytes.is_empty()))
            .map(|bytes| bytes.start / page..bytes.end.div_ceil(page))
            .collect();
        let (mut moved, mut left) = (RangeSet::new(), Vec::new());
        let (mut fresh_pages, mut crossing_pages, mut bytes) = (0, 0, 0);
        for wanted in wanted.iter() {
            for fresh in paged.places.gaps(wanted) {
                fresh_pages += fresh.end - fresh.start;
                moved.insert(fresh);
            }
            for (pages, &place) in paged.places.overlapping(wanted).filter(|(_, place)| **place != to) {
                let pages = pages.start.max(wanted.start)..pages.end.min(wanted.end);
                (crossing_pages, bytes) = (crossing_pages + pages.end - pages.start, bytes + paged.bytes(&pages));
                left.extend(place.device().filter(|device| !left.contains(device)));
                moved.insert(pages);
            }
        }
        // A page that the host is the first to touch moves nowhere, and costs nothing.
        let pages = crossing_pages + if to == Place::Host { 0 } else { fresh_pages };
        self.relocate(memory.id(), moved, to, (pages > 0).then_some(cause));
        let Some(device) = to.device().or(left.first().copied()).filter(|_| pages > 0) else { return Vec::new() };
        left.iter().for_each(|&device| _ = self.refit_block(memory.id(), device));
        let evicted = to.device().map_or(0, |device| self.refit_block(memory.id(), device));

        let spec = &self.devices[device].spec;
        let each = match (cause, to) {
            (PageMove::Fault, Place::Host) => Some(CostKey::HostFaultTime),
            (PageMove::Fault, _) => Some(CostKey::FaultTime),
            (_, Place::Host) => Some(CostKey::HostPrefetchTime),
            _ => None,
        };
        let key = CostKey::LinkBandwidth;
        let mut terms = vec![
            Term { cause: TimeCause::Moving { key, bytes }, nanoseconds: spec.time_to_move(bytes, key) },
            Term { cause: TimeCause::Eviction { bytes: evicted }, nanoseconds: spec.time_to_move(evicted, key) },
        ];
        terms.extend(each.map(|key| Term {
            cause: TimeCause::Pages { key, pages },
            nanoseconds: spec.time(key).saturating_mul(pages),
        }));
        terms
    }

    /// Records where the pages are now. With a cause, the log tells of the move.
    fn relocate(&mut self, id: MemoryId, moved: RangeSet<u64>, to: Place, cause: Option<PageMove>) {
        let paged = self.paging.of(id);
        if let Some(cause) = cause {
            let pages = moved.iter().map(|pages| pages.end - pages.start).sum();
            let bytes = moved.iter().map(|pages| paged.bytes(pages)).sum();
            self.log.note(|| Event::Memory(MemoryEvent::PagesMoved { memory: id, to, pages, bytes, cause }));
        }
        for pages in moved {
            let range = paged.memory.elements(&paged.byte_range(&pages));
            self.log.note(|| Event::Memory(MemoryEvent::Current { memory: id, range, places: vec![to] }));
            paged.places.insert(pages, to);
            paged.memory.plain().residence.0 = to;
        }
    }

    /// Makes the memory's block on a device as large as its pages there. Gives the bytes evicted to make room.
    fn refit_block(&mut self, id: MemoryId, device: DeviceId) -> u64 {
        let old = self.paging.of(id).blocks.remove(&device);
        self.ledgers.free_block(self.log, old);
        let request = self.paging.of(id).request(device);
        let mut evicted = self.evict_for(device, request);
        if self.ledgers[device].first_refused(&[request], &[]).is_some() {
            // It is larger than the device, so its later pages push out its earlier ones.
            let room = self.ledgers[device].largest_hole() / 256 * 256;
            evicted += self.evict(id, device, request.bytes.saturating_sub(room));
        }
        let paged = self.paging.of(id);
        let (request, line) = (paged.request(device), paged.memory.line());
        let block = self.ledgers.take_block(self.log, device, request, line.into()).ok().flatten();
        self.paging.of(id).blocks.extend(block.map(|block| (device, block)));
        evicted
    }

    /// Sends other memories' pages back to the host, least recently used first, until the request fits.
    pub fn evict_for(&mut self, device: DeviceId, request: BlockRequest) -> u64 {
        let mut evicted = 0;
        while request.bytes > 0 && self.ledgers[device].first_refused(&[request], &[]).is_some() {
            let resident = self.paging.memories.values().filter(|paged| paged.blocks.contains_key(&device));
            let Some(victim) = resident.min_by_key(|paged| paged.last_use).map(|paged| paged.memory.id()) else {
                break;
            };
            let shortfall = request.bytes.saturating_sub(self.ledgers[device].free());
            evicted += self.evict(victim, device, if shortfall > 0 { shortfall } else { u64::MAX });
            self.refit_block(victim, device);
        }
        evicted
    }

    /// Sends back at least these bytes of a memory's first pages on the device, or all of them. Gives how many went.
    fn evict(&mut self, id: MemoryId, device: DeviceId, bytes: u64) -> u64 {
        let paged = self.paging.of(id);
        let (mut moved, mut gone) = (RangeSet::new(), 0);
        for pages in paged.pages_at(Place::Device(device)) {
            let wanted = bytes.saturating_sub(gone).div_ceil(paged.page_bytes);
            if wanted > 0 {
                let pages = pages.start..pages.end.min(pages.start.saturating_add(wanted));
                gone += paged.bytes(&pages);
                moved.insert(pages);
            }
        }
        self.relocate(id, moved, Place::Host, (gone > 0).then_some(PageMove::Eviction));
        gone
    }
}
