//! Managed buffers: one record each, from which dependencies, allocations and copies are inferred.

mod accessor;
mod audit;
mod borrowing;
mod by_region;
mod coherence;
mod death;
mod leaves;
mod locks;
mod order;
mod region;
mod requirement;

pub use accessor::Accessor;
pub use audit::AccessorAudit;
pub use leaves::Change as LeafChange;
pub use requirement::{Claims, Use};

use super::memory::{Backing, Loan, Reservation, Storage};
use super::race::TouchKind;
use super::state::State;
use super::{Command, Host, Memory, Result, Slice};
use crate::log::{MemoryInfo, MemoryKind};
use crate::model::{Code, Dialect, ElementType, Place};
use coherence::Places;
use leaves::Leaves;
use locks::AccessorLocks;
use order::BufferOrder;
use rangemap::{RangeMap, RangeSet};

struct Allocation {
    place: Place,
    command: Command,
    storage: Storage,
    block: Option<Reservation>,
}

#[derive(Default)]
pub struct BufferRecord {
    /// The host's copy, which exists before the host has an allocation. None once the buffer is dead.
    host: Option<Storage>,
    allocations: Vec<Allocation>,
    /// Where each byte is current. Bytes with no contents yet are absent.
    current: RangeMap<u64, Places>,
    modified: RangeSet<u64>,
    /// The one place where all of it is current, if there is one: most commands need to know no more.
    home: Option<Place>,
    all_modified: bool,
    leaves: Leaves,
    order: BufferOrder,
    pub(super) locks: AccessorLocks,
    /// The commands with an edge that names this buffer, and some that are deleted already.
    users: Vec<Command>,
    borrowed: Option<Slice>,
    final_data: Option<Slice>,
    writes_back: bool,
    /// Whether a writer has been submitted since the borrowed array was last brought up to date.
    array_is_behind: bool,
    /// Set from a death that does not block until the releases have run.
    dying: Option<death::Dying>,
}

impl BufferRecord {
    pub fn storage_at(&self, place: Place) -> Option<Storage> {
        match place {
            Place::Host => self.host.clone(),
            _ => self.allocation(place).map(|allocation| allocation.storage.clone()),
        }
    }

    fn allocation(&self, place: Place) -> Option<&Allocation> {
        self.allocations.iter().find(|allocation| allocation.place == place)
    }

    fn add_user(&mut self, command: &Command) {
        if self.users.len() == self.users.capacity() {
            self.users.retain(Command::is_live);
            self.users.reserve(self.users.len() + 16);
        }
        self.users.push(command.clone());
    }
}

impl Host {
    /// A buffer whose elements all have the bits `fill`, or with None one that has no contents yet.
    /// It lives until [`Host::destroy`] or the program's end.
    pub fn buffer(&self, element: impl Into<ElementType>, len: u64, fill: Option<u32>) -> Result<Memory> {
        let (mut state, element) = (self.state(), element.into());
        let site = state.threads[self.thread].site;
        let info = state.plan_memory(MemoryKind::Buffer, element, len.saturating_mul(element.size()), site)?;
        let host = Some(Storage::new(&state.store, info.bytes(), fill.unwrap_or(0), site.line)?);
        Ok(state.add_buffer(info, BufferRecord { host, writes_back: true, ..BufferRecord::default() }, fill.is_some()))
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
        let record =
            BufferRecord { host, borrowed: Some(array.clone()), writes_back: write_back, ..BufferRecord::default() };
        Ok(state.add_buffer(info, record, true))
    }

    /// Sends a buffer's write-back to another host array.
    pub fn set_final_data(&self, buffer: &Memory, array: &Slice) -> Result<()> {
        self.check_is_live_buffer(buffer)?;
        self.check_is_host_data(array)?;
        self.check_same_shape(array, &buffer.all())?;
        buffer.record().final_data = Some(array.clone());
        Ok(())
    }

    fn check_is_host_data(&self, array: &Slice) -> Result<()> {
        match array.memory().kind() {
            MemoryKind::Array | MemoryKind::Pinned => Ok(()),
            MemoryKind::Shared(_) if self.state().dialect == Dialect::Sycl => Ok(()),
            _ => self.fail(
                Code::Type,
                format!("a buffer needs a host array here, and {} is not one", array.memory().label()),
            ),
        }
    }

    pub(super) fn check_is_live_buffer(&self, memory: &Memory) -> Result<()> {
        if memory.kind() != MemoryKind::Buffer {
            return self.fail(Code::Type, format!("{} is not a buffer", memory.label()));
        }
        if memory.record().host.is_none() {
            return self.fail(Code::InvalidValue, format!("{} has died", memory.label()));
        }
        Ok(())
    }
}

impl State {
    fn add_buffer(&mut self, info: MemoryInfo, record: BufferRecord, has_contents: bool) -> Memory {
        let buffer = self.add_memory(info, Backing::Buffer(Box::new(record)), has_contents);
        self.buffers.insert(buffer.id(), buffer.clone());
        if has_contents {
            self.make_current(&buffer, coherence::whole(&buffer), Places::only(Place::Host));
        }
        buffer
    }
}
