//! Keeps the books of each device's memory, and logs every change to them.

use super::allocator::{Allocator, Client};
use crate::log::{Block, BlockPurpose, Event, MemoryEvent};
use crate::model::{AllocatorKind, BlockId, Bytes, Code, DeviceId, Finding, MemoryId, Site};
use crate::runtime::state::State;
use crate::runtime::{Host, Result};
use std::ops::Range;

pub struct Ledger {
    allocator: Allocator,
    capacity: u64,
    /// What the estimate believes to be in use.
    asked_for: u64,
    pub peak: u64,
}

impl Ledger {
    pub fn new(kind: AllocatorKind, capacity: u64) -> Ledger {
        Ledger { allocator: Allocator::new(kind, capacity), capacity, asked_for: 0, peak: 0 }
    }

    pub fn largest_hole(&self) -> u64 {
        self.allocator.largest_hole()
    }

    /// Includes cached blocks.
    pub fn used(&self) -> u64 {
        self.capacity - self.allocator.free()
    }
}

/// What `mem_info()` answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryReport {
    /// The device's capacity.
    pub total: u64,
    /// Cached blocks count as used.
    pub free: u64,
    /// Bytes that the caching allocator holds and no block occupies.
    pub cached: u64,
    /// The largest hole. An estimate knows of no holes, so it gives `free` again.
    pub largest_free: u64,
    /// Whether `free` is an estimate, as the device does not report its memory.
    pub estimated: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct BlockRequest {
    pub bytes: u64,
    pub purpose: BlockPurpose,
    pub memory: Option<MemoryId>,
    pub client: Client,
}

/// A block in use. Giving it to [`State::free_block`] is the only way to free it, so that happens once.
#[derive(Debug)]
pub struct Reservation {
    pub id: BlockId,
    device: DeviceId,
    addresses: Range<u64>,
    request: BlockRequest,
}

impl Reservation {
    pub fn bytes(&self) -> u64 {
        self.addresses.end - self.addresses.start
    }
}

impl State {
    /// An empty request needs no block.
    pub(crate) fn take_block(
        &mut self,
        device: DeviceId,
        request: BlockRequest,
        site: Site,
    ) -> Result<Option<Reservation>> {
        if request.bytes == 0 {
            return Ok(None);
        }
        let ledger = &mut self.devices[device.index()].ledger;
        let Some(grant) = ledger.allocator.take(request.bytes, request.client) else {
            return Err(self.refuse(device, request, 0, site));
        };
        ledger.asked_for = ledger.asked_for.saturating_add(request.purpose.estimated_bytes(request.bytes));
        ledger.peak = ledger.peak.max(ledger.used());
        for addresses in grant.returned {
            self.recorder.note(|| Event::Memory(MemoryEvent::SegmentReturned { device, addresses }));
        }
        if let Some(addresses) = grant.segment {
            self.recorder.note(|| Event::Memory(MemoryEvent::SegmentTaken { device, addresses }));
        }
        let reservation = Reservation { id: self.next_block, device, addresses: grant.addresses, request };
        self.next_block.0 += 1;
        let BlockRequest { bytes: requested, purpose, memory, .. } = request;
        let (id, address, bytes) = (reservation.id, reservation.addresses.start, reservation.bytes());
        let block = Block { id, device, address, bytes, requested, purpose, memory, site };
        self.recorder.note(|| Event::Memory(MemoryEvent::BlockTaken(block)));
        Ok(Some(reservation))
    }

    pub(crate) fn free_block(&mut self, reservation: Option<Reservation>) {
        let Some(Reservation { id, device, addresses, request }) = reservation else { return };
        let ledger = &mut self.devices[device.index()].ledger;
        ledger.allocator.give_back(addresses, request.client);
        ledger.asked_for = ledger.asked_for.saturating_sub(request.purpose.estimated_bytes(request.bytes));
        self.recorder.note(|| Event::Memory(MemoryEvent::BlockFreed { block: id }));
    }

    /// Fails, changing nothing, unless all of `requests` can be taken in turn.
    pub(crate) fn ensure_room(&mut self, device: DeviceId, requests: &[BlockRequest], site: Site) -> Result<()> {
        match self.first_refused(device, requests, &[]) {
            None => Ok(()),
            Some(index) => {
                let earlier = requests[..index].iter().map(|request| request.bytes).sum();
                Err(self.refuse(device, requests[index], earlier, site))
            }
        }
    }

    /// The first of `requests` that would not fit, were `freed` freed beforehand.
    pub(crate) fn first_refused(
        &self,
        device: DeviceId,
        requests: &[BlockRequest],
        freed: &[&Reservation],
    ) -> Option<usize> {
        let allocator = &self.devices[device.index()].ledger.allocator;
        if let ([only], []) = (requests, freed)
            && let Some(fits) = allocator.can_take(only.bytes, only.client)
        {
            return (!fits).then_some(0);
        }
        let padded = |request: &BlockRequest| allocator.hole_needed(request.bytes, request.client).saturating_add(256);
        if requests.is_empty() || requests.iter().map(padded).fold(0, u64::saturating_add) <= allocator.largest_hole() {
            return None;
        }
        let mut trial = allocator.clone();
        freed.iter().for_each(|block| trial.give_back(block.addresses.clone(), block.request.client));
        requests.iter().position(|request| request.bytes > 0 && trial.take(request.bytes, request.client).is_none())
    }

    /// `earlier` is what the same call needs before this request.
    fn refuse(&mut self, device: DeviceId, request: BlockRequest, earlier: u64, site: Site) -> Box<Finding> {
        let entry = &self.devices[device.index()];
        let allocator = &entry.ledger.allocator;
        let (requested, needed) = (request.bytes, allocator.hole_needed(request.bytes, request.client));
        let (free, largest_hole, cached) = (allocator.free(), allocator.largest_hole(), allocator.cached());
        let exact =
            |bytes| if bytes < 1024 { Bytes(bytes).to_string() } else { format!("{} ({bytes} bytes)", Bytes(bytes)) };
        let why = if earlier > 0 {
            format!("The same call needs {} more. Free something first, or use less at once", Bytes(earlier))
        } else if free >= needed {
            "There is room, but not in one piece. Allocate what lives long before what is freed soon".into()
        } else if free.saturating_add(cached) >= needed {
            "Live blocks pin the cached segments. Allocate what lives long before what is freed soon".into()
        } else if needed > requested && free >= requested {
            format!("The caching allocator needs a segment of {} for it", Bytes(needed))
        } else {
            "Free something first, or give the device more `memory`".into()
        };
        let message = format!(
            "{} cannot allocate {}: {} of its {} is free, the largest hole is {}, and {} is cached. {why}",
            entry.spec.name,
            exact(requested),
            exact(free),
            Bytes(entry.ledger.capacity),
            exact(largest_hole),
            exact(cached),
        );
        let refusal = MemoryEvent::Refused { device, requested, needed, free, largest_hole, cached, earlier, site };
        self.recorder.note(|| Event::Memory(refusal));
        Box::new(Finding::new(Code::OutOfMemory, site.line, message))
    }

    pub(crate) fn memory_report(&self, device: DeviceId) -> MemoryReport {
        let entry = &self.devices[device.index()];
        let Ledger { allocator, capacity, asked_for, .. } = &entry.ledger;
        let estimate = capacity.saturating_sub(*asked_for);
        let estimated = !entry.spec.reports_memory;
        let (free, largest_free) =
            if estimated { (estimate, estimate) } else { (allocator.free(), allocator.largest_hole()) };
        MemoryReport { total: *capacity, free, cached: allocator.cached(), largest_free, estimated }
    }
}

impl Host {
    /// How much memory a device has free, or is estimated to have.
    pub fn memory_report(&self, device: DeviceId) -> MemoryReport {
        self.observing().memory_report(device)
    }
}
