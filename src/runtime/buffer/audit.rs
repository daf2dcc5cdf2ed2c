//! Compares the modes of a compiled kernel's accessors with what it really did.
//!
//! Edges and copies are made at submission, before the kernel runs. So a hint about them is only noted then, and is
//! given at the buffer's death if no launch from that line has spoken against it.

use crate::model::{Line, MemoryId};
use crate::runtime::{Slice, TouchKind, Touched};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// What is known of the launches that one line makes with one buffer.
#[derive(Default)]
pub struct AuditedUse {
    has_run: bool,
    may_write: bool,
    may_need_contents: bool,
    was_copied_in: bool,
    /// The line of a reader that it was ordered with.
    reader: Option<Line>,
}

impl AuditedUse {
    /// The line of the reader, if only a write that never happens ordered it.
    pub fn false_dependency(&self) -> Option<Line> {
        self.reader.filter(|_| self.has_run && !self.may_write)
    }

    pub fn is_needless_copy(&self) -> bool {
        self.has_run && self.was_copied_in && !self.may_need_contents
    }
}

#[derive(Default)]
pub struct AccessorAudit(FxHashMap<MemoryId, BTreeMap<Line, AuditedUse>>);

impl AccessorAudit {
    pub fn expect(&mut self, buffer: MemoryId, line: Line) {
        self.0.entry(buffer).or_default().entry(line).or_default();
    }

    fn get(&mut self, buffer: MemoryId, line: Line) -> Option<&mut AuditedUse> {
        self.0.get_mut(&buffer)?.get_mut(&line)
    }

    /// False if the line is not audited, and the hint is certain already.
    pub fn defer_false_dependency(&mut self, buffer: MemoryId, line: Line, reader: Line) -> bool {
        self.get(buffer, line).map(|audited| audited.reader.get_or_insert(reader)).is_some()
    }

    /// False if the line is not audited, and the hint is certain already.
    pub fn defer_needless_copy(&mut self, buffer: MemoryId, line: Line) -> bool {
        self.get(buffer, line).map(|audited| audited.was_copied_in = true).is_some()
    }

    /// `touched` is None if it is not known in full.
    pub fn observe(&mut self, accessor: &Slice, line: Line, touched: Option<&[Touched]>) {
        let Some(audited) = self.get(accessor.memory().id(), line) else { return };
        audited.has_run = true;
        let Some(touched) = touched else {
            (audited.may_write, audited.may_need_contents) = (true, true);
            return;
        };
        let (ours, wanted) =
            (|| touched.iter().filter(|used| used.memory.is(accessor.memory())), accessor.byte_range());
        let covers =
            |used: &Touched| used.ranges.iter().any(|range| range.start <= wanted.start && wanted.end <= range.end);
        audited.may_write |= ours().any(|used| used.kind != TouchKind::Read);
        audited.may_need_contents |= ours().any(|used| used.kind != TouchKind::Write) || !ours().any(covers);
    }

    pub fn conclude(&mut self, buffer: MemoryId) -> BTreeMap<Line, AuditedUse> {
        self.0.remove(&buffer).unwrap_or_default()
    }
}
