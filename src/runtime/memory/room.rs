//! Whether a device has room for an allocation, counting the frees that are on their way.

use super::Memory;
use crate::log::WaitKind;
use crate::model::{AllocatorKind, DeviceId};
use crate::runtime::ledger::{BlockRequest, Reservation};
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, Host, MemoryReport, Queue};

/// While there is room elsewhere, an allocation in queue order looks only this far back for a block to reuse.
pub(super) const RECENT_FREES: usize = 64;

impl Host {
    /// A caching allocator that would refuse a request first waits for the frees that are on their way, as PyTorch's
    /// does. `queue` is that of an allocation in queue order, whose own frees it can count on without waiting.
    pub(crate) async fn wait_for_room(&self, device: DeviceId, request: BlockRequest, queue: Option<&Queue>) {
        let frees = {
            let state = &mut *self.state();
            let may_wait = state.settings.allocator == AllocatorKind::Caching && !state.execution.waits_for_host();
            if !may_wait || state.devices[device].pending_frees.is_empty() || state.will_fit(device, request, queue) {
                return;
            }
            std::mem::take(&mut state.devices[device].pending_frees)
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
        let observed = self.observe();
        self.state().ledgers[device].report(observed)
    }
}

impl Simulation {
    /// Whether there is room for a request, once `queue` has run its own pending frees.
    fn will_fit(&self, device: DeviceId, request: BlockRequest, queue: Option<&Queue>) -> bool {
        let fits_after = |freed: &[&Reservation]| self.ledgers[device].first_refused(&[request], freed).is_none();
        fits_after(&[])
            || queue.is_some_and(|queue| {
                let own = queue.state();
                let pending: Vec<_> = own.pending_frees.iter().map(Memory::plain).collect();
                fits_after(&pending.iter().flat_map(|plain| &plain.block).collect::<Vec<_>>())
            })
    }

    /// An in-order queue runs its pending frees before this allocation, so their addresses can serve it already.
    /// A compiled program gets the very same pointer if the sizes are equal, and then this gives the memory that had it.
    pub(super) fn reuse_pending_frees(&mut self, queue: &Queue, request: BlockRequest) -> Option<Memory> {
        let mut pending = std::mem::take(&mut queue.state().pending_frees);
        let is_large_enough =
            |memory: &Memory| memory.plain().block.as_ref().is_some_and(|block| block.bytes() >= request.bytes);
        let has_pointers = self.store.borrow().guest.is_some();
        let is_twin = |memory: &Memory| has_pointers && memory.bytes() == request.bytes && is_large_enough(memory);
        let recent = || pending.iter().rev().take(RECENT_FREES);
        let twin_age = recent().position(is_twin);
        let reused = match twin_age.or_else(|| recent().position(is_large_enough)) {
            Some(age) => vec![pending.remove(pending.len() - 1 - age)],
            None if self.ledgers[queue.device()].first_refused(&[request], &[]).is_some() => {
                std::mem::take(&mut pending)
            }
            None => Vec::new(),
        };
        let reused: Vec<Memory> = reused.into_iter().filter(|memory| memory.plain().block.is_some()).collect();
        let blocks: Vec<Reservation> = reused.iter().filter_map(|memory| memory.plain().block.take()).collect();
        let mut twin = None;
        if self.ledgers[queue.device()].first_refused(&[request], &blocks.iter().collect::<Vec<_>>()).is_none() {
            blocks.into_iter().for_each(|block| self.ledgers.free_block(&mut self.log, Some(block)));
            twin = twin_age.and(reused.into_iter().next());
        } else {
            reused.iter().zip(blocks).for_each(|(memory, block)| memory.plain().block = Some(block));
            pending.extend(reused);
        }
        queue.state().pending_frees = pending;
        twin
    }
}
