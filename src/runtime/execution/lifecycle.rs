//! A command from ready to finished: it takes an engine, starts, ends, and releases those that waited for it.

use super::{Due, Effect, Failure, HandedOut, Timer};
use crate::log::{Engine, Event, StartReason};
use crate::model::{CommandId, Dialect, Line};
use crate::runtime::command::Progress;
use crate::runtime::race::{Stamp, Touch};
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, Memory};
use std::cmp::Reverse;
use std::ops::Range;

impl Simulation {
    pub(in crate::runtime) fn start_if_ready(&mut self, command: &Command) {
        if let Some(slot) = command.slot().filter(|&slot| self.execution[slot].waiting == 0) {
            self.make_ready(slot, StartReason::Submitted);
        }
    }

    /// One thing that the command waited for is over.
    pub(in crate::runtime) fn release_dependent(&mut self, slot: u32, was_holding: bool, reason: StartReason) {
        if was_holding {
            self.lift_hold(slot);
        }
        let entry = &mut self.execution[slot];
        entry.waiting -= 1;
        if entry.waiting == 0 {
            self.make_ready(slot, reason);
        }
    }

    fn lift_hold(&mut self, slot: u32) {
        let mut lifted = vec![slot];
        while let Some(slot) = lifted.pop() {
            let entry = &mut self.execution.unfinished[slot as usize];
            entry.holds -= 1;
            if entry.holds == 0 {
                self.execution.waiting_for_host -= 1;
                self.log.note(|| Event::Enqueued { command: entry.command.id() });
                if !entry.is_task {
                    self.graph.mark_enqueued(&entry.command);
                    lifted.extend(entry.dependents.iter().rev());
                }
            }
        }
    }

    fn make_ready(&mut self, slot: u32, reason: StartReason) {
        let entry = &self.execution.unfinished[slot as usize];
        let (command, time_ns) = (entry.command.id(), self.clock.now());
        let does_work = entry.cost.nanoseconds > 0 || entry.is_task;
        let delay = if does_work { self.execution.jitter.for_command(entry.cost.nanoseconds) } else { 0 };
        if does_work && self.is_hand_scheduled() {
            self.execution.unchosen.insert(command, slot);
        } else if delay > 0 {
            self.execution.set_timer(slot, self.clock.now().saturating_add(delay), Due::Delayed);
        } else if self.claim_engine(slot, reason) {
            return;
        }
        self.log.note(|| Event::Ready { command, time_ns });
    }

    pub(in crate::runtime) fn start_chosen(&mut self, command: CommandId) {
        self.execution.unchosen.remove(&command).map(|slot| self.claim_engine(slot, StartReason::Schedule));
    }

    /// Starts the command, or else puts it in line for an engine.
    fn claim_engine(&mut self, slot: u32, reason: StartReason) -> bool {
        let priority = self.execution[slot].priority;
        let engine = match self.execution[slot].cost.engine {
            None => None,
            Some((device, kind)) => match self.devices[device].engines(kind).claim(slot, priority) {
                None => return false,
                Some(number) => Some(kind.engine(device, number)),
            },
        };
        self.start(slot, engine, reason);
        true
    }

    fn start(&mut self, slot: u32, engine: Option<Engine>, reason: StartReason) {
        let entry = &mut self.execution[slot];
        entry.engine = engine;
        let (command, line) = (entry.command.clone(), entry.site.line);
        let (follows, touches) = (std::mem::take(&mut entry.follows), std::mem::take(&mut entry.touches));
        let (failure, chunks) = (entry.failure.clone(), entry.effect.chunks());
        command.set_start(self.clock.now());
        self.log.note(|| Event::Started { command: command.id(), engine, reason, time_ns: self.clock.now() });
        if command.carries_order() || !touches.is_empty() {
            let mut stamp = Stamp::after(&command.stamp(), follows.iter().rev().map(|earlier| earlier.stamp().clone()));
            self.check_command(command.id(), line, &touches, &mut stamp);
            if let Some(label) = failure {
                let epoch = self.races.advance(&mut stamp);
                self.execution.failures.add(epoch, Failure { command: command.id(), label: *label, line });
            }
            *command.stamp_mut() = stamp;
        }
        if let Some(effect) = self.execution[slot].effect.take_guest() {
            return self.execution.handed_out.push_back(HandedOut { slot, effect });
        }
        if self.dialect != Dialect::Dag && self.store.borrow().moves_data {
            let copy = if let Effect::Copy(copy) = &self.execution[slot].effect { Some(copy.clone()) } else { None };
            self.hints.uploads.follow(&mut self.log, line, &touches, copy.as_deref());
        }
        let duration = self.time_command(slot, &touches, None);
        if self.log.recording {
            for index in (0..chunks.min(8)).chain((chunks > 8).then(|| chunks - 1)) {
                let offset = u128::from(duration) * u128::from(index) / u128::from(chunks + 1);
                self.execution.set_timer(slot, self.clock.now().saturating_add(offset as u64), Due::Chunk(index));
            }
        }
        self.execution.set_timer(slot, self.clock.now().saturating_add(duration), Due::End);
    }

    /// Judges a starting command's accesses.
    pub(super) fn check_command(&mut self, id: CommandId, line: Line, touches: &[Touch], stamp: &mut Stamp) {
        self.hints.waits.note_run(&mut self.log, id, line, touches);
        let may_yet_write = |memory: &Memory, bytes: &Range<u64>| self.execution.may_yet_write(memory, bytes, id);
        self.races.check_command(&mut self.log, id, line, touches, stamp, may_yet_write);
    }

    /// Moves the clock to the next timer, and acts on it.
    pub(in crate::runtime) fn fire_timer(&mut self) {
        let Some(Reverse(Timer { time_ns, command, due, slot })) = self.execution.timers.pop() else { return };
        self.clock.advance_to(time_ns);
        self.exchange.spend_fuel();
        match due {
            Due::Delayed => _ = self.claim_engine(slot, StartReason::Schedule),
            Due::Chunk(index) => self.log.note(|| Event::Chunk { command, index, time_ns }),
            Due::End => self.end_command(slot),
        }
    }

    fn end_command(&mut self, slot: u32) {
        let entry = &mut self.execution[slot];
        let task = if entry.is_task { self.threads.take_task_body(entry.command.id()) } else { None };
        let task = task.filter(|_| entry.failure.is_none());
        let effect = std::mem::replace(&mut entry.effect, Effect::None);
        // A free is no device's work, so it happens even where it is told to fail.
        let effect = if entry.failure.is_some() && !matches!(effect, Effect::Free(_)) { Effect::None } else { effect };
        let (command, site, thread) = (entry.command.clone(), entry.site, entry.thread);
        if let Some(task) = task {
            return self.start_task_thread(&command, thread, site, task);
        }
        let writing = self.probe.before_change(&self.log);
        match self.move_data(&command, site.line, effect, writing) {
            Ok(bookkeeping) => self.finish_command(slot, bookkeeping),
            Err(error) => self.abort(error),
        }
    }

    pub(in crate::runtime) fn finish_command(&mut self, slot: u32, bookkeeping: Effect) {
        let entry = self.execution.unfinished.remove(slot as usize);
        let (command, time_ns) = (entry.command.id(), self.clock.now());
        entry.command.set_progress(Progress::Finished { time_ns });
        self.log.note(|| Event::Finished { command, failed: entry.failure.is_some(), time_ns });
        self.keep_books(&entry.command, bookkeeping);
        if entry.is_task {
            self.execution.waiting_for_host -= 1;
            self.graph.mark_enqueued(&entry.command);
        }
        if let Some(((device, kind), engine)) = entry.cost.engine.zip(entry.engine)
            && let Some(next) = self.devices[device].engines(kind).release(engine)
        {
            self.start(next, Some(engine), StartReason::Engine(command));
        }
        for &dependent in &entry.dependents {
            self.release_dependent(dependent, entry.is_task, StartReason::Dependency(command));
        }
        entry.sleepers.iter().for_each(|&thread| self.threads.wake(self.clock.now(), thread));
        self.graph.clean_up_enqueued(&mut self.log);
    }
}
