//! Finds uploads that were not needed.
//!
//! A `.dag` program's are followed as commands are submitted. A compiled program's are followed as commands run, since
//! only then is it known what its kernels touch.

use crate::log::MemoryKind;
use crate::model::{Bytes, Code, KIB, Line, MemoryId};
use crate::runtime::event_writer::EventWriter;
use crate::runtime::execution::Transfer;
use crate::runtime::race::Touch;
use crate::runtime::{Memory, Slice, TouchKind};
use rangemap::RangeMap;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A smaller upload is not worth a hint.
const LEAST_BYTES: u64 = KIB;
const COMPARED_AT_ONCE: u64 = 64 * KIB;

/// A copy between the host and a device, whose bytes on the device nothing has written since.
#[derive(Clone, PartialEq, Eq)]
struct Crossing {
    line: Line,
    bytes: Range<u64>,
    is_unread_upload: bool,
}

#[derive(Default)]
pub struct UploadHints(FxHashMap<MemoryId, RangeMap<u64, Crossing>>);

impl UploadHints {
    pub fn forget(&mut self, memory: MemoryId) {
        self.0.remove(&memory);
    }

    /// For when it is not known what a kernel touched.
    pub fn forget_all(&mut self) {
        self.0 = FxHashMap::default();
    }

    fn note(&mut self, touch: &Touch, line: Line, is_unread_upload: bool) {
        let bytes = touch.range.clone();
        if bytes.end - bytes.start >= LEAST_BYTES {
            self.0
                .entry(touch.memory.id())
                .or_default()
                .insert(bytes.clone(), Crossing { line, bytes, is_unread_upload });
        }
    }

    /// The crossing that brought or took all of these bytes.
    fn covering(&self, touch: &Touch) -> Option<&Crossing> {
        let (bytes, crossing) = self.0.get(&touch.memory.id())?.get_key_value(&touch.range.start)?;
        (touch.range.end <= bytes.end).then_some(crossing)
    }

    /// Gives an upload that the touch overwrites whole and unread.
    fn follow_touch(&mut self, touch: &Touch) -> Option<Crossing> {
        let known = self.0.get_mut(&touch.memory.id()).filter(|_| !touch.range.is_empty())?;
        let unread = known.overlapping(&touch.range).filter(|(_, crossing)| crossing.is_unread_upload);
        let unread: Vec<_> = unread.map(|(bytes, crossing)| (bytes.clone(), crossing.clone())).collect();
        for (bytes, crossing) in &unread {
            known.insert(bytes.clone(), Crossing { is_unread_upload: false, ..crossing.clone() });
        }
        if touch.kind != TouchKind::Read {
            known.remove(touch.range.clone());
        }
        let is_lost =
            |Crossing { bytes, .. }: &Crossing| touch.range.start <= bytes.start && bytes.end <= touch.range.end;
        unread.into_iter().map(|(_, crossing)| crossing).find(|it| touch.kind == TouchKind::Write && is_lost(it))
    }

    /// Follows a starting command's touches. `copy` is its transfer, if it is a copy.
    pub fn follow(&mut self, log: &mut EventWriter, line: Line, touches: &[Touch], copy: Option<&Transfer>) {
        let on_device = || touches.iter().filter(|touch| matches!(touch.memory.kind(), MemoryKind::Device(_)));
        let is_host = |touch: &Touch| matches!(touch.memory.kind(), MemoryKind::Array | MemoryKind::Pinned);
        let crosses = copy.is_some_and(|copy| copy.rows.count == 1)
            && touches.iter().filter(|touch| !is_host(touch)).count() == 1;
        let crossing = on_device().next().filter(|_| crosses);
        if let Some((upload, copy)) = crossing.filter(|touch| touch.kind == TouchKind::Write).zip(copy)
            && let Some(earlier) = self.covering(upload).map(|crossing| crossing.line)
            && upload.range.end - upload.range.start >= LEAST_BYTES
            && changes_nothing(copy, upload.range.end - upload.range.start)
        {
            return log.find(Code::RepeatedTransfer, line, Some(earlier), || {
                let (bytes, what) =
                    (Bytes(upload.range.end - upload.range.start), upload.memory.describe(&upload.range));
                format!(
                    "line {line} uploads {bytes} to {what}, which has held just those bytes since the copy on line \
                     {earlier}. Copy them once, and keep them on the device"
                )
            });
        }
        // What is read comes first, or a kernel that updates its input would seem to overwrite it unread.
        let (writes, reads): (Vec<_>, Vec<_>) = on_device().partition(|touch| touch.kind == TouchKind::Write);
        for touch in reads.into_iter().chain(writes) {
            if let Some(lost) = self.follow_touch(touch) {
                hint_unread_upload(log, &touch.memory, &lost.bytes, lost.line, line);
            }
        }
        crossing.inspect(|touch| self.note(touch, line, touch.kind == TouchKind::Write));
    }

    /// A `.dag` program has submitted an upload.
    pub fn note_upload(&self, to: &Slice, line: Line) {
        to.memory().plain().unread_upload = Some((to.byte_range(), line));
    }

    /// A command that uses the slice is submitted. `overwrites` says that it writes every element and reads none.
    pub fn note_use(&self, log: &mut EventWriter, slice: &Slice, overwrites: bool, line: Line) {
        let (memory, range) = (slice.memory(), slice.byte_range());
        if !matches!(memory.kind(), MemoryKind::Device(_)) {
            return;
        }
        let touches = |(upload, _): &mut (Range<u64>, Line)| upload.start < range.end && range.start < upload.end;
        let Some((upload, sent_on)) = memory.plain().unread_upload.take_if(touches) else { return };
        if overwrites && range.start <= upload.start && upload.end <= range.end {
            hint_unread_upload(log, memory, &upload, sent_on, line);
        }
    }
}

fn changes_nothing(Transfer { to, from, .. }: &Transfer, bytes: u64) -> bool {
    let mut parts = (0..bytes).step_by(COMPARED_AT_ONCE as usize).map(|at| at..bytes.min(at + COMPARED_AT_ONCE));
    parts.all(|part| to.part(part.clone()).guest_bytes() == from.part(part).guest_bytes())
}

fn hint_unread_upload(log: &mut EventWriter, memory: &Memory, upload: &Range<u64>, sent_on: Line, line: Line) {
    log.find(Code::NeedlessCopy, sent_on, Some(line), || {
        let (bytes, what) = (Bytes(upload.end - upload.start), memory.describe(upload));
        format!(
            "line {sent_on} uploads {bytes} to {what}, and line {line} overwrites all of it unread. Remove the copy"
        )
    });
}
