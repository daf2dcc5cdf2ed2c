//! The buffers that are alive, and the rules for the host arrays that they have borrowed.

use super::leaves::Change;
use crate::log::MemoryKind;
use crate::model::{Advice, Code, Dialect, Line, MemoryId};
use crate::runtime::event_writer::EventWriter;
use crate::runtime::{Memory, Slice, TouchKind};
use std::collections::BTreeMap;

pub struct Buffers {
    dialect: Dialect,
    pub(super) live: BTreeMap<MemoryId, Memory>,
    /// Empty between submissions, and kept only to spare each an allocation.
    pub(super) leaf_changes: Vec<Change>,
}

impl Buffers {
    pub fn new(dialect: Dialect) -> Buffers {
        Buffers { dialect, live: BTreeMap::new(), leaf_changes: Vec::new() }
    }

    /// Oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Memory> {
        self.live.values()
    }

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
        let is_update = place.is_some_and(|place| place.is(to));
        tracked.array_is_behind &= !is_update;
        is_update
    }
}
