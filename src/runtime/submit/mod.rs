//! What a program submits to a queue, and the steps that every submission shares.

mod copy;
mod fill;
mod guest_launch;
mod launch;
mod markers;
mod submission;
mod task;

pub use launch::Argument;
pub use markers::ReusableEvent;
pub use submission::{CopyRequest, FillRequest, Pageable, Rows, Submission, TaskBody, WgslLaunch};

use super::buffer::{Claims, Use};
use super::command::Draft;
use super::race::{Touch, TouchKind};
use super::state::State;
use super::{Command, Host, Queue, Result, Slice};
use crate::log::{CommandKind, Lock, MemoryKind, WaitKind};
use crate::model::{Advice, Code, CostKey, DeviceId, Finding, Line, Name, ThreadId};
use std::ops::Range;

/// What any submission can be given.
#[derive(Clone, Default)]
pub struct Options {
    /// Commands that must finish first.
    pub after: Vec<Command>,
    /// Its label in the log.
    pub name: Option<Name>,
    /// Replaces its whole simulated duration, in nanoseconds.
    pub cost: Option<u64>,
    /// Makes it fail when it runs. The next wait that covers it gives `launch_failed`.
    pub fail: bool,
}

/// The thread is in a queue's critical section already, with this lock, and has spent its time there.
pub(super) struct Entered(Option<Lock>);

impl Host {
    /// A SYCL queue's lock matters only once there is a second thread, so until then it stays out of the log.
    pub(super) fn is_locked(&self, queue: &Queue) -> bool {
        queue.is_stream() || self.state().threads.has_had_second_thread()
    }

    /// Submits a command, unless the thread is only sizing workspaces.
    pub async fn submit(&self, queue: &Queue, submission: &Submission<'_>, options: &Options) -> Result<Command> {
        if self.is_sizing() {
            return Ok(Command::nothing());
        }
        let (mut entered, mut unreachable) = (None, None);
        if let Submission::Copy(copy) = submission {
            (entered, unreachable) = Box::pin(self.read_peer_lists(queue, copy)).await;
        }
        let commit = |state: &mut State| state.commit_submission(self.thread, queue, submission, unreachable, options);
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
        submit: impl FnOnce(&mut State) -> Result<T>,
    ) -> Result<T> {
        let (lock, busy_ns) = match entered {
            Some(Entered(lock)) => (lock, 0),
            None => (self.enter(queue).await, self.state().devices[queue.device().index()].spec.time(host_time)),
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
                let mut state = self.state();
                state.clean_up_enqueued();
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

fn check_not_accessor(slice: &Slice, line: Line) -> Result<()> {
    if slice.accessor_mode().is_none() {
        return Ok(());
    }
    let message = format!("a host accessor is for the host alone. Pass the buffer itself, {}", slice.memory().label());
    Err(Box::new(Finding::new(Code::Type, line, message)))
}

impl State {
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

    /// Whether a kernel or fill on `device` can be given the slice.
    pub(super) fn check_reach(&self, device: DeviceId, slice: &Slice, line: Line) -> Result<()> {
        check_not_accessor(slice, line)?;
        let name = |device: DeviceId| &self.devices[device.index()].spec.name;
        let problem = match slice.memory().kind() {
            MemoryKind::Array => {
                format!("pageable host memory. {}", self.dialect.advise(Advice::MakeReachable))
            }
            MemoryKind::Device(owner) if !self.can_reach(device, owner) => {
                let advice = self.dialect.advise(Advice::EnablePeer { device: name(device), owner: name(owner) });
                format!("memory of {}. {advice}, or copy it across", name(owner))
            }
            _ => return Ok(()),
        };
        let message = format!("{} cannot reach {}, which is {problem}", name(device), slice.memory().label());
        Err(Box::new(Finding::new(Code::WrongDevice, line, message)))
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
        if self.recorder.recording {
            draft.accesses.push(it.slice.access(it.mode));
        }
        if it.slice.memory().needs_check() {
            let (memory, start) = (it.slice.memory(), it.slice.byte_range().start);
            let touch =
                |part: Range<u64>| Touch { memory: memory.clone(), range: start + part.start..start + part.end, kind };
            draft.touches.extend(parts.into_iter().map(touch));
        }
        self.note_explicit_use(it.slice, it.overwrites, line);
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
        self.declare_discards(draft, uses);
        self.order_in_queue(queue, options, draft);
        for memory in
            uses.iter().map(|it| it.slice.memory()).filter(|memory| matches!(memory.kind(), MemoryKind::Shared(_)))
        {
            self.migrate_for(thread, memory, draft);
        }
        self.submit_with_claims(thread, draft, claims)
    }
}
