//! Shared memory, which migrates whole to wherever it is touched, unless it has pages.
//!
//! It has one storage, so a migration takes simulated time and moves no real bytes. Two copies would lose the writes
//! of a race-free program that uses disjoint parts from two places at once.

use super::{Memory, Slice};
use crate::log::{
    Cause, CommandKind, CopyInfo, CopyReason, Event, MemoryEvent, MemoryKind, PageMove, Route, Term, WaitKind,
};
use crate::model::{Code, Finding, Mode, Place, ThreadId};
use crate::runtime::draft::{Dependency, Draft};
use crate::runtime::execution::Effect;
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, Host, Options, Queue, Result, Submission};

impl Host {
    /// Moves shared memory to the queue's device ahead of its use.
    pub async fn prefetch(&self, queue: &Queue, slice: &Slice, options: &Options) -> Result<Command> {
        let to = Place::Device(queue.device());
        self.submit(queue, &Submission::Prefetch { slice: slice.clone(), to }, options).await
    }

    pub(super) async fn migrate_to_host(&self, slice: &Slice) -> Result<()> {
        let memory = slice.memory();
        if self.state().paging.has(memory) {
            let terms = self.state().pager().move_pages(memory, [slice.byte_range()], Place::Host, PageMove::Fault);
            if !terms.is_empty() {
                self.spend(Term::total(&terms)).await;
            }
            return Ok(());
        }
        let draft = self.state().draft_migration(memory, Place::Host, CopyReason::Migration);
        if let Some(draft) = draft {
            let copy = self.state().migrate(self.thread, memory, draft);
            self.wait_for_command(&copy, WaitKind::Migration(copy.id())).await?;
        }
        Ok(())
    }
}

pub fn last_migration(memory: &Memory) -> Option<Dependency> {
    let plain = memory.plain();
    let edge = Dependency::new(plain.residence.1.as_ref()?, Cause::Migration);
    Some(Dependency { memory: Some(memory.id()), ..edge })
}

impl Simulation {
    pub(crate) fn prefetch(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        slice: &Slice,
        to: Place,
        options: &Options,
    ) -> Result<Command> {
        let (memory, line) = (slice.memory(), self.threads[thread].site.line);
        if !matches!(memory.kind(), MemoryKind::Shared(_)) {
            let message = format!("only shared memory migrates, and {} is not from `malloc_shared`", memory.label());
            return Err(Box::new(Finding::new(Code::InvalidValue, line, message)));
        }
        self.check_command_limit(line)?;
        if self.paging.has(memory) {
            let place = Place::Device(queue.device());
            let mut draft = Draft::new(CommandKind::Prefetch { memory: memory.id() }, place);
            draft.cost = self.costs().copy_cost(
                0,
                [if to == Place::Host { place } else { Place::Host }, to],
                Route::Direct,
                place,
            );
            draft.accesses.push(slice.access(Mode::Read));
            draft.effect = Effect::Prefetch(Box::new((slice.clone(), to)));
            self.order_in_queue(queue, options, &mut draft);
            return Ok(self.submit(thread, draft));
        }
        let moving = self.draft_migration(memory, to, CopyReason::Prefetch);
        let moves = moving.is_some();
        let mut draft = moving.unwrap_or_else(|| Draft::new(CommandKind::Prefetch { memory: memory.id() }, to));
        draft.dependencies.extend(last_migration(memory));
        self.order_in_queue(queue, options, &mut draft);
        Ok(if moves { self.migrate(thread, memory, draft) } else { self.submit(thread, draft) })
    }

    /// Brings shared memory to a command's place, once what the command itself waits for is done.
    pub(crate) fn migrate_for(&mut self, thread: ThreadId, memory: &Memory, user: &mut Draft) {
        if let Some(mut draft) = self.draft_migration(memory, user.place, CopyReason::Migration) {
            draft.dependencies.extend(user.dependencies.iter().filter(|edge| edge.memory.is_none()).cloned());
            draft.dependencies.extend(last_migration(memory));
            self.migrate(thread, memory, draft);
        }
        user.dependencies.extend(last_migration(memory));
    }

    fn draft_migration(&self, memory: &Memory, to: Place, reason: CopyReason) -> Option<Draft> {
        let plain = memory.plain();
        let from = plain.residence.0;
        if from == to || self.paging.has(memory) || plain.freed_on_line.is_some() {
            return None;
        }
        let mut draft = self.costs().draft_copy(
            CopyInfo { memory: memory.id(), bytes: memory.bytes(), from, to, route: Route::Direct, reason },
            to,
        );
        draft.dependencies.extend(plain.allocation.as_ref().map(|node| Dependency::on_allocation(node, memory.id())));
        Some(draft)
    }

    fn migrate(&mut self, thread: ThreadId, memory: &Memory, draft: Draft) -> Command {
        let place = draft.place;
        let copy = self.submit(thread, draft);
        memory.plain().residence = (place, Some(copy.clone()));
        let (memory, range) = (memory.id(), memory.all().range());
        self.log.note(|| Event::Memory(MemoryEvent::Current { memory, range, places: vec![place] }));
        copy
    }
}
