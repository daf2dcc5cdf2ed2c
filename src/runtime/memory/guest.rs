//! What only a compiled program does with memory: it has addresses, and its host code reads and writes unasked.

use super::{Backing, Memory, Plain, Slice};
use crate::log::MemoryKind;
use crate::model::{Code, ElementType, Line, Place};
use crate::runtime::storage::Storage;
use crate::runtime::{AddressSpace, Host, Result, TouchKind};
use std::rc::Rc;

impl Host {
    /// From now on, every allocation lives in the program's own memory.
    pub fn attach(&self, space: Rc<dyn AddressSpace>) {
        self.state().store.borrow_mut().guest = Some(space);
    }

    /// Memory that the program holds already: its heap, stack or statics, memory that it pins, or a device variable.
    /// It counts as written, takes none of a device's capacity, and is no leak. [`Host::free`] ends it.
    pub fn adopt(&self, kind: MemoryKind, address: u64, element: ElementType, bytes: u64) -> Result<Memory> {
        let space = self.state().store.borrow().guest.clone().filter(|_| kind != MemoryKind::Buffer);
        let Some(space) = space else { return self.fail(Code::InvalidValue, "this memory cannot be adopted") };
        let mut state = self.state();
        let info = state.plan_memory(kind, element, bytes, state.threads[self.thread].site)?;
        Ok(state.add_memory(info, Backing::Plain(Plain::new(Storage::adopted(space, address))), true))
    }

    /// The address of a slice's first byte. A buffer has one for each place where it is allocated.
    pub fn address_of(&self, slice: &Slice, place: Place) -> Option<u64> {
        slice.memory().storage_at(place)?.view(slice.byte_range()).address()
    }

    /// Checks an access that host code on `line` has made since its last call, and brings shared memory over.
    pub async fn touch(&self, slice: &Slice, kind: TouchKind, line: Line) -> Result<()> {
        let site = self.site();
        self.set_site(line.into());
        let migrated = match slice.memory().kind() {
            MemoryKind::Shared(_) => self.migrate_to_host(slice).await,
            _ => Ok(()),
        };
        self.state().touch_from_host(self.thread, slice, kind);
        self.set_site(site);
        migrated
    }

    /// Call this before host code runs on, so that the data view sees memory as it was.
    pub fn expect_host_writes(&self) {
        self.before_change();
    }

    /// What the kernels that waits have covered since the last call printed.
    pub fn take_kernel_output(&self) -> String {
        self.state().execution.take_released_output()
    }
}
