//! What a program submits to a queue, and the steps that every submission shares.

mod copy;
mod fill;
mod guest_launch;
mod launch;
mod markers;
mod options;
mod submission;
mod task;

pub use options::Options;
pub use submission::{Argument, ReusableEvent, Submission, TaskBody, WgslLaunch};

use super::buffer::{Claims, Use};
use super::draft::Draft;
use super::race::Touch;
use super::simulation::Simulation;
use super::{Command, Host, Queue, Result, Slice, TouchKind};
use crate::log::{CommandKind, Lock, MemoryKind, WaitKind};
use crate::model::{Code, CostKey, DeviceId, Line, ThreadId};
use std::ops::Range;

/// The thread is in a queue's critical section already, with this lock, and has spent its time there.
pub(super) struct Entered(Option<Lock>);

impl Host {
    /// A SYCL queue's lock matters only once there is a second thread, so until then it stays out of the log.
    pub(super) fn is_locked(&self, queue: &Queue) -> bool {
        queue.is_stream() || self.state().threads.has_had_second_thread()
    }

    /// Submits a command, unless the thread skips commands.
    pub async fn submit(&self, queue: &Queue, submission: &Submission<'_>, options: &Options) -> Result<Command> {
        if self.skips_commands() {
            return Ok(Command::nothing());
        }
        let (mut entered, mut unreachable) = (None, None);
        if let Submission::Copy(copy) = submission {
            (entered, unreachable) = Box::pin(self.read_peer_lists(queue, copy)).await;
        }
        let commit =
            |state: &mut Simulation| state.commit_submission(self.thread, queue, submission, unreachable, options);
        let command = self.in_queue(queue, entered, submission.host_time(), commit).await?;
        if matches!(submission, Submission::Copy(copy) if copy.blocks_the_host()) {
            Box::pin(self.wait_for_download(queue, &command)).await?;
        }
        Ok(command)
    }

    /// Runs `submit` in the queue's critical section.
    pub(super) async fn in_queue<T>(
        &self,
        queue: &Queue,
        entered: Option<Entered>,
        host_time: CostKey,
        submit: impl FnOnce(&mut Simulation) -> Result<T>,
    ) -> Result<T> {
        let (lock, busy_ns) = match entered {
            Some(Entered(lock)) => (lock, 0),
            None => (self.enter(queue).await, self.state().devices[queue.device()].spec.time(host_time)),
        };
        let result = submit(&mut self.state());
        self.leave(queue, lock, busy_ns, result).await
    }

    async fn enter(&self, queue: &Queue) -> Option<Lock> {
        let lock = self.is_locked(queue).then_some(Lock::Stream(queue.id()))?;
        self.acquire_lock(lock).await;
        Some(lock)
    }

    async fn leave<T>(&self, queue: &Queue, mut lock: Option<Lock>, busy_ns: u64, mut result: Result<T>) -> Result<T> {
        if result.is_ok() {
            let blocks = {
                let state = &mut *self.state();
                state.graph.clean_up_enqueued(&mut state.log);
                state.add_horizon_if_due(self.thread);
                state.settings.launch_blocking
            };
            self.spend(busy_ns).await;
            if blocks {
                lock.take_if(|_| !self.may_wait_with_locks()).inspect(|&lock| self.state().release_lock(lock));
                result = Box::pin(self.wait_for_scopes(WaitKind::LaunchBlocking(queue.id()), [queue.scope()]))
                    .await
                    .and(result);
            }
        }
        lock.inspect(|&lock| self.state().release_lock(lock));
        result
    }

    pub(super) fn check_same_shape(&self, to: &Slice, from: &Slice) -> Result<()> {
        let names = || (to.describe(), from.describe());
        if to.element_type() != from.element_type() {
            let ((to_name, from_name), to, from) = (names(), to.element_type(), from.element_type());
            return self.fail(
                Code::Type,
                format!("{to_name} holds {to}, but {from_name} holds {from}. A copy converts nothing"),
            );
        }
        if to.len() != from.len() {
            let ((to_name, from_name), to, from) = (names(), to.len(), from.len());
            let message = format!(
                "{to_name} has {to} elements, but {from_name} has {from}. Slice the longer one, as in `m[0..n]`"
            );
            return self.fail(Code::InvalidValue, message);
        }
        Ok(())
    }
}

impl Simulation {
    /// `unreachable` is, for a copy, an end's owner whose memory the queue's device cannot reach.
    pub(super) fn commit_submission(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        submission: &Submission<'_>,
        unreachable: Option<DeviceId>,
        options: &Options,
    ) -> Result<Command> {
        match submission {
            Submission::Launch(launch) => self.launch(thread, queue, *launch, options),
            Submission::GuestLaunch(launch) => self.launch_guest(thread, queue, launch, options),
            Submission::Copy(copy) => self.copy_with_hints(thread, queue, copy, unreachable, options),
            Submission::Fill(fill) => self.fill(thread, queue, fill, options),
            Submission::Prefetch { slice, to } => self.prefetch(thread, queue, slice, *to, options),
            Submission::Barrier => self.mark(thread, queue, CommandKind::Barrier, options),
            Submission::Record(event) => self.record(thread, queue, event, options),
            Submission::WaitEvent => self.mark(thread, queue, CommandKind::WaitEvent, options),
            Submission::HostTask { buffers, body } => self.host_task(thread, queue, buffers, body, options),
            Submission::Free(slice) => self.free_in_order(thread, queue, slice.memory(), options),
        }
    }

    /// Tells the log, the race checker and the hints of one use. `parts` are the bytes of its slice that it touches.
    fn declare(
        &mut self,
        draft: &mut Draft,
        it: &Use,
        parts: impl IntoIterator<Item = Range<u64>>,
        kind: TouchKind,
        line: Line,
    ) {
        if self.log.recording {
            draft.accesses.push(it.slice.access(it.mode));
        }
        if it.slice.memory().needs_check() {
            let (memory, start) = (it.slice.memory(), it.slice.byte_range().start);
            let touch =
                |part: Range<u64>| Touch { memory: memory.clone(), range: start + part.start..start + part.end, kind };
            draft.touches.extend(parts.into_iter().map(touch));
        }
        self.hints.uploads.note_use(&mut self.log, it.slice, it.overwrites, line);
    }

    /// Orders a command in its queue, brings it its shared memory, and submits it.
    fn enqueue(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        options: &Options,
        draft: &mut Draft,
        uses: &[Use],
        claims: &Claims,
    ) -> Command {
        draft.declare_discards(uses, self.dialect);
        self.order_in_queue(queue, options, draft);
        for memory in
            uses.iter().map(|it| it.slice.memory()).filter(|memory| matches!(memory.kind(), MemoryKind::Shared(_)))
        {
            self.migrate_for(thread, memory, draft);
        }
        self.submit_with_claims(thread, draft, claims)
    }
}
