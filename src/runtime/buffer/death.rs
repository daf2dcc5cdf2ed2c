//! A buffer's end: write back, wait for its leaves, release its allocations, and delete the nodes that go with them.

use super::Allocation;
use super::leaves::{Claim, Role};
use super::places::{real_bytes, whole};
use super::region::Region;
use crate::log::{Access, Cause, CommandKind, CopyInfo, CopyReason, Event, LeafExit, MemoryEvent, Route, WaitKind};
use crate::model::{Mode, Place, ThreadId};
use crate::runtime::draft::{Dependency, Draft};
use crate::runtime::execution::Effect;
use crate::runtime::race::Touch;
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, Host, Memory, Result, Slice, TouchKind};
use std::ops::Range;

impl Host {
    /// Destroys a buffer, which waits for the commands that use it. A deferred failure is left to the next wait.
    pub async fn destroy(&self, buffer: &Memory) -> Result<()> {
        if !self.state().buffers.live.contains_key(&buffer.id()) {
            return Ok(());
        }
        let destination = self.state().write_back(self.thread, buffer)?;
        let dying = buffer.tracked().dying.take();
        let releases = dying.unwrap_or_else(|| self.state().submit_releases(self.thread, buffer));
        let kind = WaitKind::BufferDeath(buffer.id());
        if !releases.is_empty() {
            self.state().begin_wait(self.thread, kind);
        }
        let mut last = None;
        for release in &releases {
            last = self.block_on(release).await.then(|| release.id()).or(last);
        }
        let mut state = self.state();
        state.end_buffer(Some(self.thread), buffer, &releases);
        if let Some(array) = destination {
            state.check_host_access(self.thread, &Touch::new(&array, TouchKind::Write));
        }
        if !releases.is_empty() {
            state.end_wait(self.thread, kind, last);
        }
        Ok(())
    }

    /// Destroys a buffer that has no host data, without waiting: it goes when the commands that use it have finished.
    pub async fn destroy_when_idle(&self, buffer: &Memory) -> Result<()> {
        if buffer.tracked().allocations.is_empty() {
            return self.destroy(buffer).await;
        }
        let releases = self.state().submit_releases(self.thread, buffer);
        buffer.tracked().writes_back = false;
        buffer.tracked().dying = Some(releases);
        self.spend(0).await;
        Ok(())
    }

    /// Ends the accessors and buffers that the program left alive, newest first.
    pub(crate) async fn destroy_leftover_buffers(&self) -> Result<()> {
        let buffers: Vec<Memory> = self.state().buffers.iter().rev().cloned().collect();
        for buffer in &buffers {
            let accessors: Vec<Command> = buffer.tracked().locks.iter().map(|lock| lock.command.clone()).collect();
            accessors.iter().for_each(|accessor| self.state().unlock_buffer(self.thread, buffer, accessor));
        }
        for buffer in &buffers {
            self.destroy(buffer).await?;
        }
        Ok(())
    }
}

impl Simulation {
    /// One of a buffer's releases has run. If nobody waits for them, the last takes the buffer with it.
    pub(in crate::runtime) fn note_release(&mut self, buffer: &Memory) {
        let dying = buffer.tracked().dying.take_if(|releases| releases.iter().all(Command::is_finished));
        if let Some(releases) = dying {
            self.end_buffer(None, buffer, &releases);
        }
    }

    /// Gives the array that is written to, if any is.
    fn write_back(&mut self, thread: ThreadId, buffer: &Memory) -> Result<Option<Slice>> {
        let tracked = buffer.tracked();
        let destination = tracked.final_data.clone().or_else(|| tracked.borrowed.clone());
        let Some(array) = destination.filter(|_| tracked.writes_back && !tracked.modified.is_empty()) else {
            return Ok(None);
        };
        // The borrowed array has what was never modified; another array needs everything.
        let wanted: Vec<Range<u64>> =
            if tracked.final_data.is_some() { vec![whole(buffer)] } else { tracked.modified.iter().cloned().collect() };
        let mut pieces = Vec::new();
        for wanted in &wanted {
            let current = tracked.current.overlapping(wanted);
            pieces.extend(
                current
                    .map(|(range, places)| (range.start.max(wanted.start)..range.end.min(wanted.end), places.first())),
            );
        }
        drop(tracked);
        for (range, from) in pieces {
            let allocation = self.allocation_at(thread, buffer, from)?;
            let (memory, moved) = (buffer.id(), real_bytes(buffer, &range));
            let bytes = moved.end - moved.start;
            let copy =
                CopyInfo { memory, bytes, from, to: Place::Host, route: Route::Direct, reason: CopyReason::WriteBack };
            let mut draft = self.costs().draft_copy(copy, Place::Host);
            draft.effect = Effect::copy(
                array.view_at(Place::Host).part(moved.clone()),
                buffer.all().view_at(from).part(moved.clone()),
            );
            draft.accesses.push(Access { memory, range: buffer.elements(&moved), mode: Mode::Read });
            let (reads, writes, role) = (Region::from(range), Region::default(), Role::User { overstated: false });
            self.submit_with_claims(
                thread,
                &mut draft,
                &[Claim { buffer: buffer.clone(), allocation, place: from, reads, writes, role }],
            );
        }
        Ok(Some(array))
    }

    fn submit_releases(&mut self, thread: ThreadId, buffer: &Memory) -> Vec<Command> {
        let (tracked, memory) = (buffer.tracked(), buffer.id());
        let horizon = self.horizons.applied().cloned().filter(|_| tracked.leaves.is_behind_horizon());
        let release = |allocation: &Allocation| {
            let mut draft =
                Draft::new(CommandKind::Release { memory, allocation: allocation.command.id() }, allocation.place);
            let own = Dependency::on_allocation(&allocation.command, memory);
            let leaves = tracked.leaves.commands().chain(&horizon).filter(|&leaf| *leaf != allocation.command);
            draft.dependencies.extend(leaves.map(|leaf| Dependency {
                on: leaf.clone(),
                cause: Cause::Lifetime,
                ..own.clone()
            }));
            draft.dependencies.push(own);
            draft.effect = Effect::Free(buffer.clone());
            self.submit(thread, draft)
        };
        tracked.allocations.iter().map(release).collect()
    }

    /// `waiter` is the thread that waited for the releases.
    fn end_buffer(&mut self, waiter: Option<ThreadId>, buffer: &Memory, releases: &[Command]) {
        let below = self.ids.next_command();
        buffer.tracked().leaves.remove_older(&mut self.graph, &mut self.log, buffer.id(), below, LeafExit::BufferDied);
        if waiter.is_some() {
            self.graph.walk(&mut self.log, WaitKind::BufferDeath(buffer.id()), releases, 0);
        }
        self.hints.accessors.conclude(&mut self.log, buffer);
        let mut tracked = buffer.tracked().end(self.probe.before_change(&self.log));
        self.buffers.live.remove(&buffer.id());
        if let Some(thread) = waiter {
            let awaited = tracked.order.all();
            self.threads[thread].order.acquire(&awaited, self.hints.observe());
            self.execution.release_kernel_output(&awaited);
        }
        if let Some(array) = &tracked.borrowed {
            array.memory().plain().loans.retain(|loan| loan.buffer != buffer.id());
        }
        tracked
            .allocations
            .iter_mut()
            .for_each(|allocation| self.ledgers.free_block(&mut self.log, allocation.block.take()));
        self.log.note(|| Event::Memory(MemoryEvent::Ended { memory: buffer.id() }));
        let allocations: Vec<Command> = tracked.allocations.into_iter().map(|allocation| allocation.command).collect();
        tracked.users.extend_from_slice(releases);
        self.graph.clean_up_dead_buffer(&mut self.log, buffer.id(), &allocations, &tracked.users);
    }
}
