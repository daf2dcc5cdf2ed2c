//! A SYCL buffer and the host array that it borrowed: when the array is up to date, and where the write-back goes.

use crate::log::MemoryKind;
use crate::model::{Dialect, MemoryId, Place};
use crate::runtime::race::TouchKind;
use crate::runtime::state::State;
use crate::runtime::{Host, Memory, Result, Slice};

impl Host {
    /// Whether a buffer has anything to write back.
    pub fn is_modified(&self, buffer: &Memory) -> bool {
        !buffer.record().modified.is_empty()
    }

    /// Sends the write-back to `array`, which is as long as the buffer, or nowhere.
    pub fn direct_write_back(&self, buffer: &Memory, array: Option<&Slice>) -> Result<()> {
        array.map_or(Ok(()), |array| self.check_is_host_data(array))?;
        let mut record = buffer.record();
        record.final_data =
            array.filter(|array| !record.borrowed.as_ref().is_some_and(|it| is_same(it, array))).cloned();
        record.writes_back = array.is_some();
        Ok(())
    }

    /// With `use_host_ptr` the borrowed array stands for the host's copy, so what arrives there needs no further command.
    pub fn mirror_to_array(&self, buffer: &Memory) -> Result<()> {
        let (line, copy) = (self.line(), buffer.all().view_at(Place::Host));
        self.expect_host_writes();
        let mut record = buffer.record();
        let Some(array) = record.borrowed.clone().filter(|_| record.array_is_behind) else { return Ok(()) };
        record.array_is_behind = record.home != Some(Place::Host);
        array.view_at(Place::Host).copy_from(&copy, line)
    }
}

fn is_same(a: &Slice, b: &Slice) -> bool {
    a.memory().is(b.memory()) && a.byte_range() == b.byte_range()
}

impl State {
    /// SYCL programs often check their results against inputs that a buffer still holds. That reads nothing stale.
    pub(crate) fn may_touch_borrowed(&self, buffer: MemoryId, kind: TouchKind) -> bool {
        self.dialect == Dialect::Sycl
            && kind == TouchKind::Read
            && self.buffers.get(&buffer).is_some_and(|buffer| !buffer.record().array_is_behind)
    }

    /// Whether a copy takes a buffer's bytes to their place in the array that it borrowed, as `update_host` does.
    pub(crate) fn note_copy_to_lender(&self, to: &Slice, from: &Slice) -> bool {
        if self.dialect != Dialect::Sycl || from.memory().kind() != MemoryKind::Buffer {
            return false;
        }
        let mut record = from.memory().record();
        let place = record.borrowed.as_ref().and_then(|array| array.byte_slice(from.byte_range()));
        let is_update = place.is_some_and(|place| is_same(&place, to));
        record.array_is_behind &= !is_update;
        is_update
    }
}
