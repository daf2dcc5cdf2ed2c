//! A SYCL buffer and the host array that it borrowed: when the array is up to date, and where the write-back goes.

use super::Buffers;
use crate::log::MemoryKind;
use crate::model::{Advice, Code, Dialect, Line, MemoryId, Place};
use crate::runtime::event_writer::EventWriter;
use crate::runtime::{Host, Memory, Result, Slice, TouchKind};

impl Host {
    /// Whether a buffer has anything to write back.
    pub fn is_modified(&self, buffer: &Memory) -> bool {
        !buffer.tracked().modified.is_empty()
    }

    /// Sends the write-back to `array`, which is as long as the buffer, or nowhere.
    pub fn direct_write_back(&self, buffer: &Memory, array: Option<&Slice>) -> Result<()> {
        array.map_or(Ok(()), |array| self.check_is_host_data(array))?;
        let mut tracked = buffer.tracked();
        tracked.final_data =
            array.filter(|array| !tracked.borrowed.as_ref().is_some_and(|it| is_same(it, array))).cloned();
        tracked.writes_back = array.is_some();
        Ok(())
    }

    /// With `use_host_ptr` the borrowed array stands for the host's copy, so what arrives there needs no further command.
    pub fn mirror_to_array(&self, buffer: &Memory) -> Result<()> {
        let (line, copy) = (self.line(), buffer.all().view_at(Place::Host));
        let writing = self.before_change();
        let mut tracked = buffer.tracked();
        let Some(array) = tracked.borrowed.clone().filter(|_| tracked.array_is_behind) else { return Ok(()) };
        tracked.array_is_behind = tracked.home != Some(Place::Host);
        array.view_at(Place::Host).copy_from(&copy, line, writing)
    }
}

fn is_same(a: &Slice, b: &Slice) -> bool {
    a.memory().is(b.memory()) && a.byte_range() == b.byte_range()
}

impl Buffers {
    /// Warns of a touch of an array that a buffer has borrowed.
    pub fn check_not_borrowed(&self, log: &mut EventWriter, slice: &Slice, kind: TouchKind, line: Line) {
        let (plain, range) = (slice.memory().plain(), slice.byte_range());
        let mut loans = plain.loans.iter().filter(|loan| loan.range.start < range.end && range.start < loan.range.end);
        let Some(loan) = loans.find(|loan| !self.may_touch_borrowed(loan.buffer, kind)) else { return };
        let buffer = self.live.get(&loan.buffer);
        log.find(Code::StaleHostAccess, line, Some(loan.line), || {
            format!(
                "line {line} touches {}, which {} borrowed on line {}: the array is out of date until the buffer \
                 dies. {}",
                slice.memory().label(),
                buffer.map_or_else(|| "a buffer".into(), Memory::label),
                loan.line,
                self.dialect.advise(Advice::UseHostAccessor),
            )
        });
    }

    /// SYCL programs often check their results against inputs that a buffer still holds. That reads nothing stale.
    fn may_touch_borrowed(&self, buffer: MemoryId, kind: TouchKind) -> bool {
        self.dialect == Dialect::Sycl
            && kind == TouchKind::Read
            && self.live.get(&buffer).is_some_and(|buffer| !buffer.tracked().array_is_behind)
    }

    /// Whether a copy takes a buffer's bytes to their place in the array that it borrowed, as `update_host` does.
    pub fn note_copy_to_lender(&self, to: &Slice, from: &Slice) -> bool {
        if self.dialect != Dialect::Sycl || from.memory().kind() != MemoryKind::Buffer {
            return false;
        }
        let mut tracked = from.memory().tracked();
        let place = tracked.borrowed.as_ref().and_then(|array| array.byte_slice(from.byte_range()));
        let is_update = place.is_some_and(|place| is_same(&place, to));
        tracked.array_is_behind &= !is_update;
        is_update
    }
}
