//! Hints about work that a correct program did not need. Each is given only where that is certain.

use super::command::Draft;
use super::queue::Cover;
use super::race::{Stamp, Touch};
use super::state::State;
use super::{Command, Memory, Queue, Slice};
use crate::log::{CommandKind, MemoryKind};
use crate::model::{Advice, Bytes, Code, CommandId, DeviceId, Finding, Line, QueueId, ThreadId};

/// A wait that held the host up, and whose result the thread has not looked at.
pub enum SuspectWait {
    Explicit {
        line: Line,
        /// The in-order queue that keeps the order without the wait. None if buffers keep it.
        queue: Option<QueueId>,
        /// The line of a submission that it delayed.
        delayed: Option<Line>,
    },
    Free(BlockingFree),
}

/// A free that waited for its whole device.
pub struct BlockingFree {
    line: Line,
    /// What its thread knew before.
    before: Stamp,
    ended_ns: u64,
}

impl State {
    /// A wait was needless if only submissions that are ordered anyway came between it and this one.
    pub(super) fn judge_wait(&mut self, thread: ThreadId, queue: Option<&Queue>, awaited: &[Command]) {
        let alone = !self.threads.ever_had_company() && self.execution.failures.is_empty();
        let entry = &mut self.threads[thread];
        let queue = queue.filter(|queue| queue.is_in_order() && !queue.is_default_stream()).map(Queue::id);
        if let Some(SuspectWait::Explicit { line, queue: needed, delayed: Some(next) }) = entry.suspect_wait.take()
            && alone
            && (needed.is_none() || needed == queue)
        {
            self.recorder.find(Code::NeedlessWait, line, Some(next), || {
                let keeper = if needed.is_some() { "the queue is in order" } else { "buffers order the commands" };
                format!(
                    "the host looks at nothing between this wait and the submission on line {next}, and {keeper} \
                     anyway. The wait costs overlap, though it does let the graph be cleaned up"
                )
            });
        }
        let needs_queue = awaited.iter().any(Command::needs_waiting);
        if alone && awaited.iter().any(|command| !command.is_finished()) && (queue.is_some() || !needs_queue) {
            entry.suspect_wait = Some(SuspectWait::Explicit {
                line: entry.site.line,
                queue: queue.filter(|_| needs_queue),
                delayed: None,
            });
        }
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

    /// A free that began at `began_ns`, when its thread knew `before`, has waited for its device.
    pub(super) fn suspect_free(&mut self, thread: ThreadId, before: Stamp, began_ns: u64) {
        if self.now > began_ns && !self.threads.ever_had_company() {
            let entry = &mut self.threads[thread];
            let free = BlockingFree { line: entry.site.line, before, ended_ns: self.now };
            entry.suspect_wait = Some(SuspectWait::Free(free));
        }
    }

    pub(super) fn note_submission(&mut self, thread: ThreadId, own: &Queue, command: &Command, draft: &Draft) {
        let entry = &mut self.threads[thread];
        match &mut entry.suspect_wait {
            Some(SuspectWait::Explicit { queue, delayed, .. })
                if *queue == Some(own.id()) || (queue.is_none() && !command.needs_waiting()) =>
            {
                delayed.get_or_insert(entry.site.line);
            }
            other => {
                let Some(SuspectWait::Free(free)) = other.take() else { return };
                let is_work =
                    matches!(draft.kind, CommandKind::Kernel { .. } | CommandKind::Copy(_) | CommandKind::Fill { .. });
                let was_ready =
                    draft.dependencies.iter().all(|edge| edge.on.end_ns().is_some_and(|end| end < free.ended_ns));
                self.delayed_by_free = (is_work && was_ready).then(|| (command.id(), free));
            }
        }
    }

    /// What a command touches is known only when it runs, and only then whether it needed the free's wait.
    pub(super) fn judge_delayed_by_free(&mut self, command: CommandId, line: Line, touches: &[Touch]) {
        let delayed = self.delayed_by_free.take_if(|(delayed, _)| *delayed == command && !touches.is_empty());
        let Some((_, free)) = delayed else { return };
        let is_new = !self.recorder.has_found(Code::NeedlessWait, free.line, Some(line));
        if is_new && touches.iter().all(|touch| touch.follows_its_rivals(&free.before)) {
            self.recorder.find(Code::NeedlessWait, free.line, Some(line), || {
                format!(
                    "this free waits for the whole device, which holds up the command on line {line}, though that \
                     needs none of the work that was running. {}",
                    self.dialect.advise(Advice::FreeWithoutBlocking)
                )
            });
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
