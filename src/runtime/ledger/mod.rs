//! Keeps the books of each device's memory, and logs every change to them.

mod allocator;
mod first_fit;
mod stream_pools;

pub use allocator::Client;
pub use first_fit::HoleList;

use super::Result;
use super::event_writer::EventWriter;
use super::observation::Observed;
use crate::log::{Block, BlockPurpose, Event, MemoryEvent};
use crate::model::{
    AllocatorKind, BlockId, Bytes, Code, DeviceId, DeviceSpec, Finding, MemoryId, Name, Segment, Settings, Site,
};
use allocator::{Allocator, SegmentChange};
use std::ops::{Index, IndexMut, Range};
use stream_pools::StreamPools;

/// One device's books.
pub struct Ledger {
    device: DeviceId,
    name: Name,
    allocator: Allocator,
    capacity: u64,
    /// False if the device cannot say how much is free, so that a program gets an estimate.
    reports_memory: bool,
    /// What the estimate believes to be in use.
    asked_for: u64,
    peak: u64,
    /// Only a caching allocator has pools.
    pools: Option<StreamPools>,
}

impl Ledger {
    fn new(device: DeviceId, spec: &DeviceSpec, settings: &Settings) -> Ledger {
        Ledger {
            device,
            name: spec.name.clone(),
            allocator: Allocator::new(settings, spec.memory),
            capacity: spec.memory,
            reports_memory: spec.reports_memory,
            asked_for: 0,
            peak: 0,
            pools: (settings.allocator == AllocatorKind::Caching).then(StreamPools::default),
        }
    }

    pub fn largest_hole(&self) -> u64 {
        self.allocator.largest_hole()
    }

    /// Includes cached blocks.
    pub fn used(&self) -> u64 {
        self.capacity - self.free()
    }

    pub fn free(&self) -> u64 {
        self.allocator.free()
    }

    pub fn peak(&self) -> u64 {
        self.peak
    }

    /// What a program is told.
    pub fn report(&self, _: Observed) -> MemoryReport {
        let estimate = self.capacity.saturating_sub(self.asked_for);
        let estimated = !self.reports_memory;
        let (free, largest_free) = if estimated { (estimate, estimate) } else { (self.free(), self.largest_hole()) };
        MemoryReport { total: self.capacity, free, cached: self.allocator.cached(), largest_free, estimated }
    }

    /// Fails, having only flushed the cache, unless all of `requests` can be taken in turn.
    pub fn ensure_room(&mut self, log: &mut EventWriter, requests: &[BlockRequest], site: Site) -> Result<()> {
        match self.first_refused(requests, &[]) {
            None => Ok(()),
            Some(index) => {
                let earlier = requests[..index].iter().map(|request| request.bytes).sum();
                Err(self.refuse(log, requests[index], earlier, site))
            }
        }
    }

    /// The first of `requests` that would not fit, were `freed` freed beforehand.
    pub fn first_refused(&self, requests: &[BlockRequest], freed: &[&Reservation]) -> Option<usize> {
        let allocator = &self.allocator;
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
        requests.iter().position(|&BlockRequest { bytes, client, .. }| {
            let is_refused = |trial: &mut Allocator| trial.take(bytes, client).is_none();
            bytes > 0 && is_refused(&mut trial) && (!trial.flush() || is_refused(&mut trial))
        })
    }

    fn take(&mut self, log: &mut EventWriter, request: BlockRequest, site: Site) -> Result<Range<u64>> {
        let grant = self.allocator.take(request.bytes, request.client).or_else(|| {
            self.flush_cache(log);
            self.allocator.take(request.bytes, request.client)
        });
        let Some(addresses) = grant else { return Err(self.refuse(log, request, 0, site)) };
        if let (Some(pools), Client::Program(Some(stream))) = (&mut self.pools, request.client) {
            pools.take(log, stream, &self.name, site.line);
        }
        self.asked_for = self.asked_for.saturating_add(request.purpose.estimated_bytes(request.bytes));
        self.peak = self.peak.max(self.used());
        self.log_segment_changes(log);
        Ok(addresses)
    }

    fn give_back(&mut self, addresses: Range<u64>, request: BlockRequest) {
        self.allocator.give_back(addresses, request.client);
        if let (Some(pools), Client::Program(Some(stream))) = (&mut self.pools, request.client) {
            pools.give_back(stream);
        }
        self.asked_for = self.asked_for.saturating_sub(request.purpose.estimated_bytes(request.bytes));
    }

    fn flush_cache(&mut self, log: &mut EventWriter) {
        self.pools.iter_mut().for_each(StreamPools::flush);
        self.allocator.flush();
        self.log_segment_changes(log);
    }

    fn log_segment_changes(&mut self, log: &mut EventWriter) {
        let device = self.device;
        for change in self.allocator.segment_changes() {
            log.note(|| {
                Event::Memory(match change {
                    SegmentChange::Taken(Segment { addresses, pool }) => {
                        MemoryEvent::SegmentTaken { device, addresses, pool }
                    }
                    SegmentChange::Returned(Segment { addresses, .. }) => {
                        MemoryEvent::SegmentReturned { device, addresses }
                    }
                })
            });
        }
    }

    /// `earlier` is what the same call needs before this request.
    fn refuse(&mut self, log: &mut EventWriter, request: BlockRequest, earlier: u64, site: Site) -> Box<Finding> {
        // As PyTorch does, even when that cannot help.
        self.flush_cache(log);
        let (device, allocator) = (self.device, &self.allocator);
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
            self.name,
            exact(requested),
            exact(free),
            Bytes(self.capacity),
            exact(largest_hole),
            exact(cached),
        );
        let refusal = MemoryEvent::Refused { device, requested, needed, free, largest_hole, cached, earlier, site };
        log.note(|| Event::Memory(refusal));
        Box::new(Finding::new(Code::OutOfMemory, site.line, message))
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

/// A block in use. Giving it to [`Ledgers::free_block`] is the only way to free it, so that happens once.
#[derive(Debug)]
pub struct Reservation {
    pub id: BlockId,
    pub device: DeviceId,
    addresses: Range<u64>,
    request: BlockRequest,
}

impl Reservation {
    pub fn bytes(&self) -> u64 {
        self.addresses.end - self.addresses.start
    }
}

/// The books of every device.
pub struct Ledgers {
    ledgers: Vec<Ledger>,
    next_block: BlockId,
}

impl Ledgers {
    pub fn new(devices: &[DeviceSpec], settings: &Settings) -> Ledgers {
        let ledgers = (0..).zip(devices).map(|(id, spec)| Ledger::new(DeviceId(id), spec, settings)).collect();
        Ledgers { ledgers, next_block: BlockId(0) }
    }

    /// An empty request needs no block.
    pub fn take_block(
        &mut self,
        log: &mut EventWriter,
        device: DeviceId,
        request: BlockRequest,
        site: Site,
    ) -> Result<Option<Reservation>> {
        if request.bytes == 0 {
            return Ok(None);
        }
        let addresses = self[device].take(log, request, site)?;
        let reservation = Reservation { id: self.next_block, device, addresses, request };
        self.next_block.0 += 1;
        let BlockRequest { bytes: requested, purpose, memory, .. } = request;
        let (id, address, bytes) = (reservation.id, reservation.addresses.start, reservation.bytes());
        let block = Block { id, device, address, bytes, requested, purpose, memory, site };
        log.note(|| Event::Memory(MemoryEvent::BlockTaken(block)));
        Ok(Some(reservation))
    }

    pub fn free_block(&mut self, log: &mut EventWriter, reservation: Option<Reservation>) {
        let Some(Reservation { id, device, addresses, request }) = reservation else { return };
        self[device].give_back(addresses, request);
        log.note(|| Event::Memory(MemoryEvent::BlockFreed { block: id }));
    }
}

impl Index<DeviceId> for Ledgers {
    type Output = Ledger;

    fn index(&self, device: DeviceId) -> &Ledger {
        &self.ledgers[device.index()]
    }
}

impl IndexMut<DeviceId> for Ledgers {
    fn index_mut(&mut self, device: DeviceId) -> &mut Ledger {
        &mut self.ledgers[device.index()]
    }
}
