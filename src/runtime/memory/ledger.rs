//! Keeps the books of each device's memory, and logs every change to them.

use super::allocator::{Allocator, Client, SegmentChange};
use super::stream_pools::StreamPools;
use crate::log::{Block, BlockPurpose, Event, MemoryEvent, WaitKind};
use crate::model::{AllocatorKind, BlockId, Bytes, Code, DeviceId, Finding, MemoryId, Segment, Settings, Site};
use crate::runtime::state::State;
use crate::runtime::{Command, Host, Queue, Result};
use std::ops::Range;

pub struct Ledger {
    allocator: Allocator,
    capacity: u64,
    /// What the estimate believes to be in use.
    asked_for: u64,
    pub peak: u64,
    pools: StreamPools,
    /// The frees in queue order that have yet to run, and some that have.
    pending_frees: Vec<Command>,
}

impl Ledger {
    pub fn new(settings: &Settings, capacity: u64) -> Ledger {
        let (allocator, pools) = (Allocator::new(settings, capacity), StreamPools::default());
        Ledger { allocator, capacity, asked_for: 0, peak: 0, pools, pending_frees: Vec::new() }
    }

    pub(super) fn note_pending_free(&mut self, free: &Command) {
        if self.pending_frees.len() == self.pending_frees.capacity() {
            self.pending_frees.retain(|free| !free.is_finished());
            self.pending_frees.reserve(self.pending_frees.len());
        }
        self.pending_frees.push(free.clone());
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
    pub device: DeviceId,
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
        let take =
            |state: &mut State| state.devices[device.index()].ledger.allocator.take(request.bytes, request.client);
        let grant = take(self).or_else(|| {
            self.flush_cache(device);
            take(self)
        });
        let Some(addresses) = grant else { return Err(self.refuse(device, request, 0, site)) };
        self.note_pool_use(device, request, site);
        let ledger = &mut self.devices[device.index()].ledger;
        ledger.asked_for = ledger.asked_for.saturating_add(request.purpose.estimated_bytes(request.bytes));
        ledger.peak = ledger.peak.max(ledger.used());
        self.log_segment_changes(device);
        let reservation = Reservation { id: self.next_block, device, addresses, request };
        self.next_block.0 += 1;
        let BlockRequest { bytes: requested, purpose, memory, .. } = request;
        let (id, address, bytes) = (reservation.id, reservation.addresses.start, reservation.bytes());
        let block = Block { id, device, address, bytes, requested, purpose, memory, site };
        self.recorder.note(|| Event::Memory(MemoryEvent::BlockTaken(block)));
        Ok(Some(reservation))
    }

    fn flush_cache(&mut self, device: DeviceId) {
        let ledger = &mut self.devices[device.index()].ledger;
        ledger.pools.flush();
        ledger.allocator.flush();
        self.log_segment_changes(device);
    }

    fn log_segment_changes(&mut self, device: DeviceId) {
        for change in self.devices[device.index()].ledger.allocator.segment_changes() {
            self.recorder.note(|| {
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

    fn note_pool_use(&mut self, device: DeviceId, request: BlockRequest, site: Site) {
        let (Client::Program(Some(stream)), AllocatorKind::Caching) = (request.client, self.settings.allocator) else {
            return;
        };
        let entry = &mut self.devices[device.index()];
        let Some(idle) = entry.ledger.pools.take(stream) else { return };
        self.recorder.find(Code::StrandedCache, site.line, None, || {
            format!(
                "this new stream takes more of {}'s memory, while the blocks that {idle} other streams have freed lie \
                 idle in the cache. Each stream has a pool of its own, which no other can use. Make the streams once, \
                 and reuse them",
                entry.spec.name
            )
        });
    }

    pub(crate) fn free_block(&mut self, reservation: Option<Reservation>) {
        let Some(Reservation { id, device, addresses, request }) = reservation else { return };
        let ledger = &mut self.devices[device.index()].ledger;
        ledger.allocator.give_back(addresses, request.client);
        if let (Client::Program(Some(stream)), AllocatorKind::Caching) = (request.client, self.settings.allocator) {
            ledger.pools.give_back(stream);
        }
        ledger.asked_for = ledger.asked_for.saturating_sub(request.purpose.estimated_bytes(request.bytes));
        self.recorder.note(|| Event::Memory(MemoryEvent::BlockFreed { block: id }));
    }

    /// Fails, having only flushed the cache, unless all of `requests` can be taken in turn.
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
        requests.iter().position(|&BlockRequest { bytes, client, .. }| {
            let is_refused = |trial: &mut Allocator| trial.take(bytes, client).is_none();
            bytes > 0 && is_refused(&mut trial) && (!trial.flush() || is_refused(&mut trial))
        })
    }

    /// `earlier` is what the same call needs before this request.
    fn refuse(&mut self, device: DeviceId, request: BlockRequest, earlier: u64, site: Site) -> Box<Finding> {
        // As PyTorch does, even when that cannot help.
        self.flush_cache(device);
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
    /// A caching allocator that would refuse a request first waits for the frees that are on their way, as PyTorch's
    /// does. `queue` is that of an allocation in queue order, whose own frees it can count on without waiting.
    pub(crate) async fn wait_for_room(&self, device: DeviceId, request: BlockRequest, queue: Option<&Queue>) {
        let frees = {
            let state = &mut *self.state();
            let may_wait = state.settings.allocator == AllocatorKind::Caching && !state.execution.waits_for_host();
            if !may_wait
                || state.devices[device.index()].ledger.pending_frees.is_empty()
                || state.will_fit(device, request, queue)
            {
                return;
            }
            std::mem::take(&mut state.devices[device.index()].ledger.pending_frees)
        };
        if frees.iter().all(Command::is_finished) {
            return;
        }
        let (kind, mut last) = (WaitKind::PendingFrees(device), None);
        self.state().begin_wait(self.thread, kind);
        for free in &frees {
            last = self.block_on(free).await.then(|| free.id()).or(last);
        }
        self.state().end_wait(self.thread, kind, last);
    }

    /// How much memory a device has free, or is estimated to have.
    pub fn memory_report(&self, device: DeviceId) -> MemoryReport {
        self.observing().memory_report(device)
    }
}
