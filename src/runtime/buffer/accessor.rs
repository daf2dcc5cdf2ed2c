//! Host accessors: the host's way into a buffer, which holds back conflicting commands while it lives.

use super::Use;
use super::locks::AccessorLock;
use crate::log::{CommandKind, Event, StartReason, WaitKind};
use crate::model::{Mode, Place, ThreadId};
use crate::runtime::draft::{Draft, Pin};
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, Host, Memory, Result, Slice};

/// A live host accessor. Give it to [`Host::end_accessor`] to let conflicting commands go on.
#[must_use]
pub struct Accessor {
    slice: Slice,
    command: Command,
}

impl Accessor {
    /// The elements, for [`Host::read`], [`Host::load`] and [`Host::store`].
    pub fn slice(&self) -> &Slice {
        &self.slice
    }
}

impl Host {
    /// Waits until a slice of a buffer is current on the host, and opens it to the host in `mode`.
    pub async fn host_accessor(&self, slice: &Slice, mode: Mode) -> Result<Accessor> {
        self.check_is_live_buffer(slice.memory())?;
        let command = self.state().submit_host_access(self.thread, slice, mode)?;
        let accessor = Accessor { slice: slice.through_accessor(mode), command };
        match self.wait_for_command(&accessor.command, WaitKind::HostAccessor(accessor.command.id())).await {
            Ok(()) => Ok(accessor),
            Err(error) => {
                self.end_accessor(accessor).await;
                Err(error)
            }
        }
    }

    /// Ends an accessor.
    pub async fn end_accessor(&self, accessor: Accessor) {
        self.state().unlock_buffer(self.thread, accessor.slice.memory(), &accessor.command);
        self.spend(0).await;
    }
}

impl Simulation {
    fn submit_host_access(&mut self, thread: ThreadId, slice: &Slice, mode: Mode) -> Result<Command> {
        let claims = self.require(thread, Place::Host, &[Use::of(slice, mode)], None)?;
        self.judge_wait(thread, None, &[]);
        let memory = slice.memory().id();
        let mut draft = Draft::new(CommandKind::HostAccess { memory }, Place::Host);
        draft.pin = Some(Pin::Accessor);
        draft.declare_discards(&[Use::of(slice, mode)], self.dialect);
        draft.accesses.push(slice.access(mode));
        let command = self.submit_with_claims(thread, &mut draft, &claims);
        let (line, reads, writes) = (self.threads[thread].site.line, claims[0].reads.clone(), claims[0].writes.clone());
        slice.memory().tracked().locks.add(AccessorLock {
            command: command.clone(),
            thread,
            line,
            held: Vec::new(),
            reads,
            writes,
        });
        self.graph.clean_up_enqueued(&mut self.log);
        Ok(command)
    }

    pub(super) fn unlock_buffer(&mut self, thread: ThreadId, buffer: &Memory, accessor: &Command) {
        let lock = buffer.tracked().locks.remove(accessor.id());
        let Some(AccessorLock { held, .. }) = lock else { return };
        accessor.stamp_mut().absorb(self.threads[thread].order.share());
        self.log.note(|| Event::AccessorEnded { command: accessor.id() });
        self.graph.unpin(accessor);
        self.horizons.age_again(accessor);
        for slot in held.iter().filter_map(Command::slot) {
            self.release_dependent(slot, true, StartReason::AccessorEnded(accessor.id()));
        }
        self.graph.clean_up_enqueued(&mut self.log);
    }
}
