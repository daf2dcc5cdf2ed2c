//! Makes buffers, and says where each is written back.

use super::TrackedBuffer;
use super::places::{Places, whole};
use crate::log::{MemoryInfo, MemoryKind};
use crate::model::{Code, Dialect, ElementType, Place};
use crate::runtime::memory::{Backing, Loan};
use crate::runtime::simulation::Simulation;
use crate::runtime::storage::Storage;
use crate::runtime::{Host, Memory, Result, Slice, TouchKind};

impl Host {
    /// A buffer whose elements all have the bits `fill`, or with None one that has no contents yet.
    /// It lives until [`Host::destroy`] or the program's end.
    pub fn buffer(&self, element: impl Into<ElementType>, len: u64, fill: Option<u32>) -> Result<Memory> {
        let (mut state, element) = (self.state(), element.into());
        let site = state.threads[self.thread].site;
        let info = state.plan_memory(MemoryKind::Buffer, element, len.saturating_mul(element.size()), site)?;
        let host = Some(Storage::new(&state.store, info.bytes(), fill.unwrap_or(0), site.line)?);
        Ok(state.add_buffer(
            info,
            TrackedBuffer { host, writes_back: true, ..TrackedBuffer::default() },
            fill.is_some(),
        ))
    }

    /// A buffer that borrows a host array. With `write_back`, the array gets the buffer's contents when that dies.
    pub fn buffer_from(&self, array: &Slice, write_back: bool) -> Result<Memory> {
        self.check_is_host_data(array)?;
        let mut state = self.state();
        let site = state.threads[self.thread].site;
        let info = state.plan_memory(MemoryKind::Buffer, array.element_type(), array.bytes(), site)?;
        let host = Some(array.view_at(Place::Host).snapshot(site.line)?.into_storage());
        state.touch_from_host(self.thread, array, TouchKind::Read);
        array.memory().plain().loans.push(Loan { buffer: info.id, range: array.byte_range(), line: site.line });
        let tracked =
            TrackedBuffer { host, borrowed: Some(array.clone()), writes_back: write_back, ..TrackedBuffer::default() };
        Ok(state.add_buffer(info, tracked, true))
    }

    /// Sends a buffer's write-back to another host array.
    pub fn set_final_data(&self, buffer: &Memory, array: &Slice) -> Result<()> {
        self.check_is_live_buffer(buffer)?;
        self.check_is_host_data(array)?;
        self.check_same_shape(array, &buffer.all())?;
        buffer.tracked().final_data = Some(array.clone());
        Ok(())
    }

    pub(super) fn check_is_host_data(&self, array: &Slice) -> Result<()> {
        match array.memory().kind() {
            MemoryKind::Array | MemoryKind::Pinned => Ok(()),
            MemoryKind::Shared(_) if self.state().dialect == Dialect::Sycl => Ok(()),
            _ => self.fail(
                Code::Type,
                format!("a buffer needs a host array here, and {} is not one", array.memory().label()),
            ),
        }
    }

    pub(in crate::runtime) fn check_is_live_buffer(&self, memory: &Memory) -> Result<()> {
        if memory.kind() != MemoryKind::Buffer {
            return self.fail(Code::Type, format!("{} is not a buffer", memory.label()));
        }
        if memory.tracked().host.is_none() {
            return self.fail(Code::InvalidValue, format!("{} has died", memory.label()));
        }
        Ok(())
    }
}

impl Simulation {
    fn add_buffer(&mut self, info: MemoryInfo, tracked: TrackedBuffer, has_contents: bool) -> Memory {
        let buffer = self.add_memory(info, Backing::Buffer(Box::new(tracked)), has_contents);
        self.buffers.live.insert(buffer.id(), buffer.clone());
        if has_contents {
            self.make_current(&buffer, whole(&buffer), Places::only(Place::Host));
        }
        buffer
    }
}
