//! Hints about work that a correct program did not need. Each is given only where that is certain.

mod waits;

pub use waits::{BlockingFree, WaitHints};

use super::queue::Cover;
use super::state::State;
use super::{Command, Memory, Queue, Slice};
use crate::log::MemoryKind;
use crate::model::{Advice, Bytes, Code, DeviceId, Finding, Line, ThreadId};

impl State {
    /// Another thread, or a failure to raise, may be the reason for any wait.
    pub(super) fn judge_wait(&mut self, thread: ThreadId, queue: Option<&Queue>, awaited: &[Command]) {
        if self.threads.has_had_second_thread() || !self.execution.failures.is_empty() {
            return self.wait_hints.acquit();
        }
        self.wait_hints.note_wait(&mut self.recorder, self.threads[thread].site.line, queue, awaited);
    }

    /// A wait for a device, or for one of its queues, that covers nothing was probably meant for the one that is busy.
    pub(super) fn judge_empty_wait(
        &mut self,
        thread: ThreadId,
        device: DeviceId,
        queue: Option<&Queue>,
        cover: &Cover,
    ) {
        let (own, line) = (&self.devices[device.index()], self.threads[thread].site.line);
        if self.execution.is_idle() || !cover.is_nothing_new() {
            return;
        }
        let own_name = own.spec.name.clone();
        for other in &mut self.devices {
            let Some((busy, command)) = other.queues.busy() else { continue };
            let Some(job) = command.job().map(|slot| self.execution.job(slot)).filter(|job| job.thread == thread)
            else {
                continue;
            };
            if !self.recorder.has_found(Code::EmptyWait, line, Some(job.site.line)) {
                let awaited = queue.map_or_else(|| own_name.to_string(), |queue| queue.label(&own_name));
                let message = format!(
                    "this wait covers nothing: {awaited} has no work to wait for, while {} is busy with the command \
                     from line {}. Wait for that instead, if it is the one that was meant",
                    busy.label(&other.spec.name),
                    job.site.line
                );
                let finding = Finding::new(Code::EmptyWait, line, message).related(job.site.line);
                self.recorder.record(Finding { commands: vec![command.id()], ..finding });
            }
            return;
        }
    }

    /// Follows an upload to explicit memory until something may read it. `overwrites` is certain of every element.
    pub(super) fn note_explicit_use(&mut self, slice: &Slice, overwrites: bool, line: Line) {
        let (memory, range) = (slice.memory(), slice.byte_range());
        if !matches!(memory.kind(), MemoryKind::Device(_)) {
            return;
        }
        let touches =
            |(upload, _): &mut (std::ops::Range<u64>, Line)| upload.start < range.end && range.start < upload.end;
        let Some((upload, sent_on)) = memory.plain().unread_upload.take_if(touches) else { return };
        if overwrites && range.start <= upload.start && upload.end <= range.end {
            self.hint_unread_upload(memory, &upload, sent_on, line);
        }
    }

    pub(super) fn hint_unread_upload(
        &mut self,
        memory: &Memory,
        upload: &std::ops::Range<u64>,
        sent_on: Line,
        line: Line,
    ) {
        self.recorder.find(Code::NeedlessCopy, sent_on, Some(line), || {
            let (bytes, what) = (Bytes(upload.end - upload.start), memory.describe(upload));
            format!(
                "line {sent_on} uploads {bytes} to {what}, and line {line} overwrites all of it unread. Remove the copy"
            )
        });
    }

    pub(super) fn hint_needless_move(&mut self, buffer: &Memory, line: Line) {
        if self.accessor_audit.defer_needless_copy(buffer.id(), line) {
            return;
        }
        self.recorder.find(Code::NeedlessCopy, line, Some(buffer.line()), || {
            let (buffer, advice) = (buffer.label(), self.dialect.advise(Advice::DeclareNoInit));
            format!("{buffer} is copied in for the kernel on line {line}, which overwrites all of it unread. {advice}")
        });
    }

    pub(super) fn hint_false_dependency(&mut self, buffer: &Memory, overstated_on: Line, other_line: Line) {
        if self.accessor_audit.defer_false_dependency(buffer.id(), overstated_on, other_line) {
            return;
        }
        self.recorder.find(Code::FalseDependency, overstated_on, Some(other_line), || {
            format!(
                "the kernel on line {overstated_on} asks to write {} but never does, which orders it with the reader \
                 on line {other_line}. {}",
                buffer.label(),
                self.dialect.advise(Advice::DeclareRead)
            )
        });
    }

    /// Gives the hints that had to wait until all of a buffer's compiled kernels had run.
    pub(super) fn conclude_audit(&mut self, buffer: &Memory) {
        for (line, audited) in self.accessor_audit.conclude(buffer.id()) {
            audited.false_dependency().inspect(|&reader| self.hint_false_dependency(buffer, line, reader));
            if audited.is_needless_copy() {
                self.hint_needless_move(buffer, line);
            }
        }
    }
}
