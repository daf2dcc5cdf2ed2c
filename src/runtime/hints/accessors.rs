//! Finds accessors that ask for more than their kernel needs, which costs an edge or a copy.
//!
//! Edges and copies are made at submission, before a compiled kernel shows what it does. So its hint is only noted
//! then, and is given at the buffer's death if no launch from that line has spoken against it.

use crate::model::{Advice, Code, Dialect, Line, MemoryId};
use crate::runtime::event_writer::EventWriter;
use crate::runtime::{Memory, Slice, TouchKind, Touched};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// What is known of the launches that one line makes with one buffer.
#[derive(Default)]
struct AuditedUse {
    has_run: bool,
    may_write: bool,
    may_need_contents: bool,
    was_copied_in: bool,
    /// The line of a reader that it was ordered with.
    reader: Option<Line>,
}

impl AuditedUse {
    /// The line of the reader, if only a write that never happens ordered it.
    fn false_dependency(&self) -> Option<Line> {
        self.reader.filter(|_| self.has_run && !self.may_write)
    }

    fn is_needless_copy(&self) -> bool {
        self.has_run && self.was_copied_in && !self.may_need_contents
    }
}

pub struct AccessorHints {
    dialect: Dialect,
    audited: FxHashMap<MemoryId, BTreeMap<Line, AuditedUse>>,
}

impl AccessorHints {
    pub fn new(dialect: Dialect) -> AccessorHints {
        AccessorHints { dialect, audited: FxHashMap::default() }
    }

    /// A compiled kernel is launched from this line with the buffer.
    pub fn expect(&mut self, buffer: MemoryId, line: Line) {
        self.audited.entry(buffer).or_default().entry(line).or_default();
    }

    fn get(&mut self, buffer: MemoryId, line: Line) -> Option<&mut AuditedUse> {
        self.audited.get_mut(&buffer)?.get_mut(&line)
    }

    /// `touched` is None if it is not known in full.
    pub fn note_run(&mut self, accessor: &Slice, line: Line, touched: Option<&[Touched]>) {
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

    pub fn note_needless_move(&mut self, log: &mut EventWriter, buffer: &Memory, line: Line) {
        if let Some(audited) = self.get(buffer.id(), line) {
            audited.was_copied_in = true;
            return;
        }
        log.find(Code::NeedlessCopy, line, Some(buffer.line()), || {
            let (buffer, advice) = (buffer.label(), self.dialect.advise(Advice::DeclareNoInit));
            format!("{buffer} is copied in for the kernel on line {line}, which overwrites all of it unread. {advice}")
        });
    }

    pub fn note_false_dependency(
        &mut self,
        log: &mut EventWriter,
        buffer: &Memory,
        overstated_on: Line,
        other_line: Line,
    ) {
        if let Some(audited) = self.get(buffer.id(), overstated_on) {
            audited.reader.get_or_insert(other_line);
            return;
        }
        log.find(Code::FalseDependency, overstated_on, Some(other_line), || {
            format!(
                "the kernel on line {overstated_on} asks to write {} but never does, which orders it with the reader \
                 on line {other_line}. {}",
                buffer.label(),
                self.dialect.advise(Advice::DeclareRead)
            )
        });
    }

    /// Gives the hints that had to wait until all of a buffer's compiled kernels had run.
    pub fn conclude(&mut self, log: &mut EventWriter, buffer: &Memory) {
        for (line, audited) in self.audited.remove(&buffer.id()).unwrap_or_default() {
            audited.false_dependency().inspect(|&reader| self.note_false_dependency(log, buffer, line, reader));
            if audited.is_needless_copy() {
                self.note_needless_move(log, buffer, line);
            }
        }
    }
}
