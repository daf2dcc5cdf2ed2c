//! Judges one access against what is remembered of its memory, and then remembers it too.

use super::AccessHistory;
use super::marks::{Actor, Knowledge, Mark, Side};
use super::shadow::{Shadow, Unordered};
use super::wording;
use super::{Epoch, Stamp, Touch, TouchKind};
use crate::log::MemoryKind;
use crate::model::{Code, Dialect, Line};
use crate::runtime::Memory;
use crate::runtime::event_writer::EventWriter;
use std::ops::Range;

impl Memory {
    /// A buffer is checked only until all of it has been written.
    pub(in crate::runtime) fn needs_check(&self) -> bool {
        self.kind() != MemoryKind::Buffer || self.accesses().written.is_some()
    }

    /// The bytes that nothing has written, in order.
    pub(crate) fn unwritten(&self) -> Vec<Range<u64>> {
        self.accesses().written.as_ref().map_or(Vec::new(), |written| written.gaps(&(0..self.bytes())).collect())
    }

    /// Gives up on finding reads of what was never written.
    pub(crate) fn assume_initialised(&self) {
        self.accesses().written = None;
    }

    /// From now on every write must be seen, to know what is written again after the discard.
    pub(in crate::runtime) fn expect_discard(&self) {
        let mut history = self.accesses();
        history.expects_discards = true;
        history.written.get_or_insert_with(|| std::iter::once(0..self.bytes().max(1)).collect());
    }
}

impl Touch {
    /// Whether nothing that conflicts with it lies outside what `stamp` knows.
    pub fn follows_its_rivals(&self, stamp: &Stamp) -> bool {
        let is_behind =
            |shadow: &mut Shadow| shadow.find_unordered(&self.range, Knowledge::of(stamp), |_| true).is_empty();
        self.memory.accesses().rivals(self.kind).all(|(shadow, _)| is_behind(shadow))
    }

    /// The latest command that conflicts with it and that `stamp` does not know.
    pub(super) fn last_unknown_rival(&self, stamp: &Stamp) -> Option<Line> {
        let mut history = self.memory.accesses();
        let unknown =
            |(shadow, _): (&mut Shadow, _)| shadow.find_unordered(&self.range, Knowledge::of(stamp), |_| true);
        let commands = history.rivals(self.kind).flat_map(unknown).filter(|rival| rival.actor.command().is_some());
        commands.max_by_key(|rival| rival.actor.program_position()).map(|rival| rival.line)
    }
}

/// One access that is being checked, and the log that gets its findings.
pub struct AccessCheck<'a> {
    pub log: &'a mut EventWriter,
    pub dialect: Dialect,
    pub side: Side,
    pub knowledge: Knowledge<'a>,
    /// None if nothing can ever be unordered with it.
    pub epoch: Option<Epoch>,
}

impl AccessCheck<'_> {
    /// `is_on_its_way` says whether a command that was submitted earlier has yet to write some bytes. Reading those is
    /// a race, which is reported when that command starts.
    pub fn check_initialised(&mut self, touch: &Touch, is_on_its_way: impl FnOnce(&Range<u64>) -> bool) {
        let history = touch.memory.accesses();
        let Some(written) = history.written.as_ref().filter(|_| history.freed_by.is_none()) else { return };
        let Some(gap) = written.gaps(&touch.range).next() else { return };
        // Which elements a kernel loads is unknown, so only a slice with nothing in it is sure to be misread.
        let is_read = match touch.kind {
            TouchKind::Read | TouchKind::Atomic => true,
            TouchKind::Kernel { loads, .. } => loads && gap == touch.range,
            _ => false,
        };
        let discard = history.last_discard.as_ref().filter(|(_, gone)| gone.start < gap.end && gap.start < gone.end);
        let (line, discarded_on) = (self.side.line, discard.map(|&(line, _)| line));
        let other = Some(discarded_on.unwrap_or(touch.memory.line()));
        if !is_read || self.log.has_found(Code::UninitialisedRead, line, other) {
            return;
        }
        if is_on_its_way(&gap) {
            return self.log.pass_over(Code::UninitialisedRead, line, other);
        }
        self.log.find(Code::UninitialisedRead, line, other, || {
            wording::uninitialised_read(&touch.memory, &gap, line, discarded_on)
        });
    }

    pub fn check(&mut self, touch: &Touch) {
        let history = &mut *touch.memory.accesses();
        let side = match (touch.kind, self.side.actor) {
            (TouchKind::Allocate, Actor::Command(id)) => Side { actor: Actor::Allocation(id), ..self.side },
            _ => self.side,
        };
        match (touch.kind, history.freed_by) {
            (TouchKind::Upload, _) => self.check_upload(touch, history),
            (_, Some(free)) => self.report_use_after_free(touch, side, free, true),
            (TouchKind::Free, None) => self.check_free(touch, history),
            _ if touch.range.is_empty() => {}
            (TouchKind::Discard, None) => {
                history.written.iter_mut().for_each(|written| written.remove(touch.range.clone()));
                history.last_discard = Some((side.line, touch.range.clone()));
            }
            _ => self.check_use(touch, side, history),
        }
    }

    fn check_use(&mut self, touch: &Touch, side: Side, history: &mut AccessHistory) {
        let writes = touch.kind.conflicts_with_reads();
        if let Some(written) = history.written.as_mut().filter(|_| writes && touch.kind != TouchKind::Allocate) {
            written.insert(touch.range.clone());
            if !history.expects_discards && written.gaps(&(0..touch.memory.bytes())).next().is_none() {
                history.written = None;
            }
        }
        if !touch.can_race() {
            return;
        }
        for (shadow, their_verb) in history.rivals(touch.kind) {
            let is_new = |line| !self.log.has_found(Code::Race, side.line, Some(line));
            for Unordered { line, actor, overlap } in shadow.find_unordered(&touch.range, self.knowledge, is_new) {
                let sides = [(Side { actor, line }, their_verb), (side, if writes { "writes" } else { "reads" })];
                self.log.report(wording::race(&touch.memory.describe(&overlap), sides, self.dialect));
            }
        }
        if writes {
            self.check_uploads_are_done(touch, history);
        }
        let shadow = match touch.kind {
            TouchKind::Atomic => &mut history.atomics,
            _ if writes => &mut history.writes,
            _ => &mut history.reads,
        };
        self.remember(touch, side, shadow);
    }

    fn remember(&self, touch: &Touch, Side { actor, line }: Side, shadow: &mut Shadow) {
        if let Some(epoch) = self.epoch {
            shadow.add(line, &touch.range, Mark { epoch, actor }, self.knowledge.stamp);
        }
    }

    fn check_free(&mut self, touch: &Touch, history: &mut AccessHistory) {
        self.check_uploads_are_done(touch, history);
        for (shadow, _) in history.rivals(touch.kind) {
            for Unordered { line, actor, .. } in shadow.find_unordered(&touch.range, self.knowledge, |_| true) {
                self.report_use_after_free(touch, Side { actor, line }, self.side, false);
            }
        }
        *history = AccessHistory { freed_by: Some(self.side), ..AccessHistory::default() };
    }

    fn report_use_after_free(&mut self, touch: &Touch, used: Side, free: Side, ran_later: bool) {
        // `cudaFree` of a pool's memory asks only that its accesses are over, and an allocation accesses nothing.
        let is_unused = matches!((used.actor, free.actor), (Actor::Allocation(_), Actor::Host { .. }));
        if !(is_unused && matches!(self.dialect, Dialect::Cuda | Dialect::Hip)) {
            self.log.report(wording::use_after_free(&touch.memory, used, free, ran_later, self.dialect));
        }
    }

    /// The host changes or frees an array.
    fn check_uploads_are_done(&mut self, touch: &Touch, history: &mut AccessHistory) {
        if self.side.actor.command().is_none() {
            for upload in history.uploads.find_unordered(&touch.range, self.knowledge, |_| true) {
                self.report_changed_upload(touch, upload.line, self.side.line);
            }
        }
    }

    /// A copy that has read its array at the call starts to run.
    fn check_upload(&mut self, touch: &Touch, history: &mut AccessHistory) {
        if touch.range.is_empty() {
            return;
        }
        let writers = history.writes.find_unordered(&touch.range, self.knowledge, |_| true);
        let changes = writers.iter().map(|writer| Side { actor: writer.actor, line: writer.line });
        for change in changes.chain(history.freed_by).filter(|change| change.actor.command().is_none()) {
            if change.actor.program_position() > self.side.actor.program_position() {
                self.report_changed_upload(touch, self.side.line, change.line);
            }
        }
        self.remember(touch, self.side, &mut history.uploads);
    }

    fn report_changed_upload(&mut self, touch: &Touch, copied_on: Line, changed_on: Line) {
        self.log.find(Code::UnportableCopy, changed_on, Some(copied_on), || {
            wording::changed_upload(&touch.memory, copied_on, changed_on)
        });
    }
}
