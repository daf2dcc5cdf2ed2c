//! Each device's heap for `malloc` in kernels, taken from its memory at first use.

use crate::kernel::heap::{PAGE_BYTES, storage_words};
use crate::model::{Bytes, Code, DeviceId, Site};
use crate::runtime::execution::KernelHeap;
use crate::runtime::ledger::Reservation;
use crate::runtime::simulation::Simulation;
use crate::runtime::storage::WordStorage;
use crate::runtime::{Host, Result};

/// Addresses in a kernel are 32-bit.
const MOST_PAGES: u64 = (1 << 32) / PAGE_BYTES - 1;

impl Host {
    /// Bytes of heap that kernels on the device can allocate from.
    pub fn heap_size(&self, device: DeviceId) -> u64 {
        self.state().devices[device].spec.heap
    }

    /// Changes the heap's size, which is possible until a kernel first uses it.
    pub fn set_heap_size(&self, device: DeviceId, bytes: u64) -> Result<()> {
        let mut state = self.state();
        let entry = &mut state.devices[device];
        if entry.heap.is_none() {
            entry.spec.heap = bytes;
            return Ok(());
        }
        let message = format!(
            "a kernel has already used the {} heap of {}. Set its size before the first launch that calls `malloc`",
            Bytes(entry.spec.heap),
            entry.spec.name
        );
        drop(state);
        self.fail(Code::InvalidValue, message)
    }
}

impl Simulation {
    pub(crate) fn ensure_heap(&mut self, device: DeviceId, site: Site) -> Result<()> {
        if let Some(request) = self.devices[device].heap_request() {
            let block: Option<Reservation> = self.ledgers.take_block(&mut self.log, device, request, site)?;
            let pages = (request.bytes / PAGE_BYTES).min(MOST_PAGES) as u32;
            let view = WordStorage::new(&self.store, storage_words(pages), 0).view(0..storage_words(pages));
            self.devices[device].heap = Some((KernelHeap { device, view, pages }, block));
        }
        Ok(())
    }
}
