//! Makes memory of any kind, and host arrays.

use super::{Backing, Memory, Plain};
use crate::log::{Event, MemoryEvent, MemoryInfo, MemoryKind};
use crate::model::{Code, Element, ElementType, Finding, Place, Site, WORD};
use crate::runtime::simulation::Simulation;
use crate::runtime::storage::{Storage, Writing};
use crate::runtime::{Host, Result};

impl Simulation {
    /// Describes the next memory, which [`Simulation::add_memory`] then makes.
    pub(crate) fn plan_memory(
        &self,
        kind: MemoryKind,
        element: ElementType,
        bytes: u64,
        site: Site,
    ) -> Result<MemoryInfo> {
        if bytes > i64::MAX as u64 {
            let message = "this many elements are more than a 64-bit size can count in bytes";
            return Err(Box::new(Finding::new(Code::InvalidValue, site.line, message)));
        }
        let element = if bytes.is_multiple_of(element.size()) { element } else { ElementType::U8 };
        Ok(MemoryInfo { id: self.ids.next_memory(), kind, element, len: bytes / element.size(), site })
    }

    pub(crate) fn add_memory(&mut self, info: MemoryInfo, backing: Backing, initialised: bool) -> Memory {
        self.ids.take_memory();
        self.log.note(|| Event::Memory(MemoryEvent::Created(info.clone())));
        let memory = Memory::new(info, backing, initialised);
        let place = memory.kind().home();
        memory.storage_at(place).inspect(|storage| storage.assign(&memory, place));
        self.paging.begin(&memory);
        self.probe.offer(&self.log, &memory);
        memory
    }
}

impl Host {
    /// Pageable host memory in which every element has the bits `fill`.
    pub fn array(&self, element: Element, len: u64, fill: u32) -> Result<Memory> {
        let mut state = self.state();
        let site = state.threads[self.thread].site;
        let info = state.plan_memory(MemoryKind::Array, element.into(), len.saturating_mul(WORD), site)?;
        let storage = Storage::new(&state.store, info.bytes(), fill, site.line)?;
        Ok(state.add_memory(info, Backing::Plain(Plain::new(storage)), true))
    }

    /// Pageable host memory with each element's bits computed from its index.
    pub fn array_from(&self, element: Element, len: u64, word: impl FnMut(u64) -> u32) -> Result<Memory> {
        let array = self.array(element, len, 0)?;
        array.all().view_at(Place::Host).words().write_with(self.line(), Writing::first_contents(), word)?;
        Ok(array)
    }

    /// For the `dry` back end: the new array or buffer was filled with a value that is unknown.
    #[doc(hidden)]
    pub fn make_unknown(&self, memory: &Memory) -> Result<()> {
        memory.all().view_at(Place::Host).words().fill(0, self.line(), Writing::first_contents())
    }
}
