//! What a program submits to a queue, and the steps that every submission shares.

mod copy;
mod launch;
mod markers;
mod task;

pub use launch::Argument;
pub use markers::ReusableEvent;

use super::buffer::{Claims, Use};
use super::command::Draft;
use super::race::{Touch, TouchKind};
use super::state::State;
use super::{Command, Host, Queue, Result, Slice};
use crate::log::{Access, Lock, MemoryKind, WaitKind};
use crate::model::{Code, DeviceId, Finding, Name, ThreadId};

/// Host time for one submission.
pub const SUBMISSION_NS: u64 = 1000;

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

impl Host {
    /// A SYCL queue's lock matters only once there is a second thread, so until then it stays out of the log.
    pub(super) fn is_locked(&self, queue: &Queue) -> bool {
        queue.is_stream() || self.state().threads.ever_had_company()
    }

    /// Submits a command, unless the thread is only sizing workspaces.
    pub(super) async fn submit_to(
        &self,
        queue: &Queue,
        submit: impl FnOnce(&mut State) -> Result<Command>,
    ) -> Result<Command> {
        if self.is_sizing() { Ok(Command::nothing()) } else { self.in_queue(queue, submit).await }
    }

    /// Runs `submit` in the queue's critical section.
    pub(super) async fn in_queue<T>(&self, queue: &Queue, submit: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        let lock = self.enter(queue).await;
        let result = submit(&mut self.state());
        self.leave(queue, lock, SUBMISSION_NS, result).await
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
        let names = || (to.memory().describe(&to.range()), from.memory().describe(&from.range()));
        if to.element() != from.element() {
            let ((to_name, from_name), to, from) = (names(), to.element(), from.element());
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

fn check_not_accessor(slice: &Slice, line: u32) -> Result<()> {
    if slice.accessor_mode().is_none() {
        return Ok(());
    }
    let message = format!("a host accessor is for the host alone. Pass the buffer itself, {}", slice.memory().label());
    Err(Box::new(Finding::new(Code::Type, line, message)))
}

impl State {
    /// Whether a kernel or fill on `device` can be given the slice.
    pub(super) fn check_reach(&self, device: DeviceId, slice: &Slice, line: u32) -> Result<()> {
        check_not_accessor(slice, line)?;
        let name = |device: DeviceId| &self.devices[device.index()].spec.name;
        let problem = match slice.memory().kind() {
            MemoryKind::Array => {
                "pageable host memory. Wrap it in a `buffer`, or copy it to `malloc_device` memory".into()
            }
            MemoryKind::Device(owner) if !self.can_reach(device, owner) => {
                format!(
                    "memory of {0}. Copy it across, or call `{1}.enable_peer({0})` first",
                    name(owner),
                    name(device)
                )
            }
            _ => return Ok(()),
        };
        let message = format!("{} cannot reach {}, which is {problem}", name(device), slice.memory().label());
        Err(Box::new(Finding::new(Code::WrongDevice, line, message)))
    }

    /// Tells the log, the race checker and the hints of one use.
    fn declare(&mut self, draft: &mut Draft, it: &Use, kind: TouchKind, line: u32) {
        if self.recorder.recording {
            draft.accesses.push(Access { memory: it.slice.memory().id(), range: it.slice.range(), mode: it.mode });
        }
        if it.slice.memory().needs_check() {
            draft.touches.push(Touch::new(it.slice, kind));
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
        self.order_in_queue(queue, options, draft);
        for memory in
            uses.iter().map(|it| it.slice.memory()).filter(|memory| matches!(memory.kind(), MemoryKind::Shared(_)))
        {
            self.migrate_for(thread, memory, draft);
        }
        self.submit_with_claims(thread, draft, claims)
    }
}
