//! Each device's heap for `malloc` in kernels, taken from its memory at first use.

use super::{BlockRequest, Client, Reservation, WordStorage, WordView};
use crate::kernel::heap::{PAGE_BYTES, storage_words};
use crate::log::BlockPurpose;
use crate::model::{Bytes, Code, DeviceId, Site};
use crate::runtime::state::State;
use crate::runtime::{Host, Result};

/// Addresses in a kernel are 32-bit.
const MOST_PAGES: u64 = (1 << 32) / PAGE_BYTES - 1;

#[derive(Clone)]
pub struct KernelHeap {
    pub device: DeviceId,
    pub view: WordView,
    pub pages: u32,
}

impl Host {
    /// Bytes of heap that kernels on the device can allocate from.
    pub fn heap_size(&self, device: DeviceId) -> u64 {
        self.state().devices[device.index()].spec.heap
    }

    /// Changes the heap's size, which is possible until a kernel first uses it.
    pub fn set_heap_size(&self, device: DeviceId, bytes: u64) -> Result<()> {
        let mut state = self.state();
        let entry = &mut state.devices[device.index()];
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

impl State {
    /// The block that the heap still needs, if this is its first use.
    pub(crate) fn heap_request(&self, device: DeviceId) -> Option<BlockRequest> {
        let entry = &self.devices[device.index()];
        let request =
            BlockRequest { bytes: entry.spec.heap, purpose: BlockPurpose::Heap, memory: None, client: Client::Driver };
        entry.heap.is_none().then_some(request)
    }

    pub(crate) fn ensure_heap(&mut self, device: DeviceId, site: Site) -> Result<()> {
        if let Some(request) = self.heap_request(device) {
            let block: Option<Reservation> = self.take_block(device, request, site)?;
            let pages = (request.bytes / PAGE_BYTES).min(MOST_PAGES) as u32;
            let view = WordStorage::new(&self.store, storage_words(pages), 0).view(0..storage_words(pages));
            self.devices[device.index()].heap = Some((KernelHeap { device, view, pages }, block));
        }
        Ok(())
    }

    pub(crate) fn release_heaps(&mut self) {
        for device in 0..self.devices.len() {
            if let Some((_, block)) = self.devices[device].heap.take() {
                self.free_block(block);
            }
        }
    }
}
