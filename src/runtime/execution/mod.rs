//! Runs commands in simulated time, from its own table of the unfinished ones.

mod effect;
mod engines;
mod handed_out;
mod jitter;
mod timing;

pub use effect::{Effect, Filling, LaunchEffect, Operand, Transfer};
pub use engines::{Basis, Cost, EngineKind, Engines};
pub use handed_out::GuestEffect;
pub use timing::Bottleneck;

use super::Command;
use super::command::{Draft, Progress};
use super::race::{ByEpoch, Stamp, Touch};
use super::state::State;
use crate::log::{Engine, Event, Hold, StartReason};
use crate::model::{CommandId, Dialect, Line, Name, Site, ThreadId};
use handed_out::{HandedOut, KernelOutput};
use jitter::Jitter;
use slab::Slab;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

/// An unfinished command.
pub struct UnfinishedCommand {
    pub command: Command,
    pub thread: ThreadId,
    pub site: Site,
    /// Dependencies and accessors that it still waits for.
    waiting: u32,
    /// How many of those keep it from being enqueued.
    holds: u32,
    pub dependents: SmallVec<[u32; 4]>,
    pub sleepers: SmallVec<[ThreadId; 2]>,
    follows: SmallVec<[Command; 2]>,
    touches: Box<[Touch]>,
    effect: Effect,
    cost: Cost,
    engine: Option<Engine>,
    priority: i32,
    is_task: bool,
    /// Set, to its label, if it is to fail.
    failure: Option<Box<Name>>,
}

impl UnfinishedCommand {
    fn holds_dependents(&self) -> bool {
        self.holds > 0 || self.is_task
    }
}

/// A failure that no wait has raised yet.
pub struct Failure {
    pub command: CommandId,
    pub label: Name,
    pub line: Line,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    Delayed,
    Chunk(u64),
    End,
}

/// Ordered by time, then by id.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Timer {
    time_ns: u64,
    command: CommandId,
    due: Due,
    job: u32,
}

pub struct Execution {
    jobs: Slab<UnfinishedCommand>,
    timers: BinaryHeap<Reverse<Timer>>,
    /// Unfinished host tasks, and commands that are held back.
    waiting_for_host: usize,
    /// A wait covers a failure if it knows its epoch.
    pub failures: ByEpoch<Failure>,
    /// Nothing else happens while a kernel is here.
    pub handed_out: VecDeque<HandedOut>,
    /// What kernels printed that no wait has covered yet.
    pub kernel_output: Vec<KernelOutput>,
    pub released_output: String,
    /// Under `choices`: the ready commands that nobody has picked yet, and their slots.
    pub unchosen: BTreeMap<CommandId, u32>,
    pub jitter: Jitter,
}

impl Execution {
    pub fn new(schedule: i64) -> Execution {
        Execution {
            jobs: Slab::new(),
            timers: BinaryHeap::new(),
            waiting_for_host: 0,
            failures: ByEpoch::default(),
            handed_out: VecDeque::new(),
            kernel_output: Vec::new(),
            released_output: String::new(),
            unchosen: BTreeMap::new(),
            jitter: Jitter::new(schedule),
        }
    }

    pub fn unfinished(&self) -> usize {
        self.jobs.len()
    }

    pub fn is_idle(&self) -> bool {
        self.jobs.is_empty()
    }

    /// Whether some command cannot finish unless a host thread acts.
    pub fn waits_for_host(&self) -> bool {
        self.waiting_for_host > 0
    }

    pub fn jobs(&self) -> impl Iterator<Item = &UnfinishedCommand> {
        self.jobs.iter().map(|(_, job)| job)
    }

    pub fn job(&self, slot: u32) -> &UnfinishedCommand {
        &self.jobs[slot as usize]
    }

    pub fn job_mut(&mut self, slot: u32) -> &mut UnfinishedCommand {
        &mut self.jobs[slot as usize]
    }

    pub fn take_jobs(&mut self) -> (Slab<UnfinishedCommand>, VecDeque<HandedOut>) {
        (std::mem::take(&mut self.jobs), std::mem::take(&mut self.handed_out))
    }

    #[inline]
    pub fn next_timer(&self) -> Option<u64> {
        self.timers.peek().map(|timer| timer.0.time_ns)
    }

    /// Whether a command submitted before `reader` may write these bytes, and has yet to start.
    pub fn may_yet_write(&self, memory: &super::Memory, range: &std::ops::Range<u64>, reader: CommandId) -> bool {
        let is_unknown = |job: &UnfinishedCommand| matches!(job.effect, Effect::Guest(_));
        let writes =
            |job: &UnfinishedCommand| is_unknown(job) || job.touches.iter().any(|touch| touch.writes_to(memory, range));
        memory.kind() != crate::log::MemoryKind::Buffer
            && self.jobs().any(|job| job.command.id() < reader && writes(job))
    }

    /// What would keep this command from being enqueued.
    pub fn hold_on(&self, draft: &Draft) -> Option<Hold> {
        let by_accessor = draft.held_by.first().map(|accessor| Hold::Accessor(accessor.id()));
        by_accessor.or_else(|| {
            let mut unfinished = draft.dependencies.iter().filter_map(|edge| Some(self.job(edge.on.job()?)));
            let job = unfinished.find(|job| job.holds_dependents())?;
            Some(if job.is_task { Hold::HostTask(job.command.id()) } else { Hold::Dependency(job.command.id()) })
        })
    }

    /// True if the `enqueue` policy may have the command's node already.
    pub fn add(&mut self, thread: ThreadId, site: Site, command: &Command, draft: &mut Draft) -> bool {
        let slot = self.jobs.vacant_key() as u32;
        let mut waiting = draft.held_by.len() as u32;
        let mut holds = waiting;
        for earlier in draft.dependencies.iter().filter_map(|edge| edge.on.job()) {
            let earlier = self.job_mut(earlier);
            if earlier.dependents.last() != Some(&slot) {
                earlier.dependents.push(slot);
                waiting += 1;
                holds += u32::from(earlier.holds_dependents());
            }
        }
        let is_task = matches!(draft.effect, Effect::Task(_));
        self.waiting_for_host += usize::from(holds > 0) + usize::from(is_task);
        command.set_progress(Progress::Unfinished(slot));
        std::mem::swap(&mut *command.stamp_mut(), &mut draft.inherits);
        self.jobs.insert(UnfinishedCommand {
            command: command.clone(),
            thread,
            site,
            waiting,
            holds,
            dependents: SmallVec::new(),
            sleepers: SmallVec::new(),
            follows: std::mem::take(&mut draft.follows),
            touches: draft.touches.drain(..).collect(),
            effect: std::mem::replace(&mut draft.effect, Effect::None),
            cost: draft.cost,
            engine: None,
            priority: draft.priority,
            is_task,
            failure: draft.fails.then(|| Box::new(draft.name.take().unwrap_or_else(|| draft.kind.to_string().into()))),
        });
        holds == 0 && !is_task
    }

    fn set_timer(&mut self, job: u32, time_ns: u64, due: Due) {
        self.timers.push(Reverse(Timer { time_ns, command: self.job(job).command.id(), due, job }));
    }
}

impl State {
    pub(super) fn start_if_ready(&mut self, command: &Command) {
        if let Some(slot) = command.job().filter(|&slot| self.execution.job(slot).waiting == 0) {
            self.make_ready(slot, StartReason::Submitted);
        }
    }

    /// One thing that the job waited for is over.
    pub(super) fn release_job(&mut self, slot: u32, was_holding: bool, reason: StartReason) {
        if was_holding {
            self.lift_hold(slot);
        }
        let job = self.execution.job_mut(slot);
        job.waiting -= 1;
        if job.waiting == 0 {
            self.make_ready(slot, reason);
        }
    }

    fn lift_hold(&mut self, slot: u32) {
        let mut lifted = vec![slot];
        while let Some(slot) = lifted.pop() {
            let job = &mut self.execution.jobs[slot as usize];
            job.holds -= 1;
            if job.holds == 0 {
                self.execution.waiting_for_host -= 1;
                self.recorder.note(|| Event::Enqueued { command: job.command.id() });
                if !job.is_task {
                    self.graph.mark_enqueued(&job.command);
                    lifted.extend(job.dependents.iter().rev());
                }
            }
        }
    }

    fn make_ready(&mut self, slot: u32, reason: StartReason) {
        let job = &self.execution.jobs[slot as usize];
        let (command, time_ns) = (job.command.id(), self.now);
        let does_work = job.cost.nanoseconds > 0 || job.is_task;
        let delay = if does_work { self.execution.jitter.for_command(job.cost.nanoseconds) } else { 0 };
        if does_work && self.is_hand_scheduled() {
            self.execution.unchosen.insert(command, slot);
        } else if delay > 0 {
            self.execution.set_timer(slot, self.now.saturating_add(delay), Due::Delayed);
        } else if self.claim_engine(slot, reason) {
            return;
        }
        self.recorder.note(|| Event::Ready { command, time_ns });
    }

    pub(super) fn start_chosen(&mut self, command: CommandId) {
        self.execution.unchosen.remove(&command).map(|slot| self.claim_engine(slot, StartReason::Schedule));
    }

    /// Starts the job, or else puts it in line for an engine.
    fn claim_engine(&mut self, slot: u32, reason: StartReason) -> bool {
        let priority = self.execution.job(slot).priority;
        let engine = match self.execution.job(slot).cost.engine {
            None => None,
            Some((device, kind)) => match self.devices[device.index()].engines(kind).claim(slot, priority) {
                None => return false,
                Some(number) => Some(kind.engine(device, number)),
            },
        };
        self.start(slot, engine, reason);
        true
    }

    fn start(&mut self, slot: u32, engine: Option<Engine>, reason: StartReason) {
        let job = self.execution.job_mut(slot);
        job.engine = engine;
        let (command, line) = (job.command.clone(), job.site.line);
        let (follows, touches) = (std::mem::take(&mut job.follows), std::mem::take(&mut job.touches));
        let (failure, chunks) = (job.failure.clone(), job.effect.chunks());
        command.set_start(self.now);
        self.recorder.note(|| Event::Started { command: command.id(), engine, reason, time_ns: self.now });
        if command.carries_order() || !touches.is_empty() {
            let mut stamp = Stamp::after(&command.stamp(), follows.iter().rev().map(|earlier| earlier.stamp().clone()));
            self.check_command(command.id(), line, &touches, &mut stamp);
            if let Some(label) = failure {
                let epoch = self.chains.advance(&mut stamp);
                self.execution.failures.add(epoch, Failure { command: command.id(), label: *label, line });
            }
            *command.stamp_mut() = stamp;
        }
        if let Some(effect) = self.execution.job_mut(slot).effect.take_guest() {
            return self.execution.handed_out.push_back(HandedOut { job: slot, effect });
        }
        if self.dialect != Dialect::Dag && self.store.borrow().moves_data {
            let copy =
                if let Effect::Copy(copy) = &self.execution.job(slot).effect { Some(copy.clone()) } else { None };
            self.follow_transfers(line, &touches, copy.as_deref());
        }
        let duration = self.time_job(slot, &touches, None);
        if self.recorder.recording {
            for index in (0..chunks.min(8)).chain((chunks > 8).then(|| chunks - 1)) {
                let offset = u128::from(duration) * u128::from(index) / u128::from(chunks + 1);
                self.execution.set_timer(slot, self.now.saturating_add(offset as u64), Due::Chunk(index));
            }
        }
        self.execution.set_timer(slot, self.now.saturating_add(duration), Due::End);
    }

    /// Moves the clock to the next timer, and acts on it.
    pub(super) fn fire_timer(&mut self) {
        let Some(Reverse(Timer { time_ns, command, due, job })) = self.execution.timers.pop() else { return };
        self.now = time_ns;
        self.exchange.spend_fuel();
        match due {
            Due::Delayed => _ = self.claim_engine(job, StartReason::Schedule),
            Due::Chunk(index) => self.recorder.note(|| Event::Chunk { command, index, time_ns }),
            Due::End => self.end_job(job),
        }
    }

    fn end_job(&mut self, slot: u32) {
        let job = self.execution.job_mut(slot);
        let effect = std::mem::replace(&mut job.effect, Effect::None);
        // A free is no device's work, so it happens even where it is told to fail.
        let effect = if job.failure.is_some() && !matches!(effect, Effect::Free(_)) { Effect::None } else { effect };
        let (command, site, thread) = (job.command.clone(), job.site, job.thread);
        if let Effect::Task(task) = effect {
            return self.start_task_thread(&command, thread, site, task);
        }
        self.probe_before_change();
        match self.move_data(&command, site.line, effect) {
            Ok(bookkeeping) => self.finish_job(slot, bookkeeping),
            Err(error) => self.abort(error),
        }
    }

    pub(super) fn finish_job(&mut self, slot: u32, bookkeeping: Effect) {
        let job = self.execution.jobs.remove(slot as usize);
        let (command, time_ns) = (job.command.id(), self.now);
        job.command.set_progress(Progress::Finished { time_ns });
        self.recorder.note(|| Event::Finished { command, failed: job.failure.is_some(), time_ns });
        self.keep_books(&job.command, bookkeeping);
        if job.is_task {
            self.execution.waiting_for_host -= 1;
            self.graph.mark_enqueued(&job.command);
        }
        if let Some(((device, kind), engine)) = job.cost.engine.zip(job.engine)
            && let Some(next) = self.devices[device.index()].engines(kind).release(engine)
        {
            self.start(next, Some(engine), StartReason::Engine(command));
        }
        for &dependent in &job.dependents {
            self.release_job(dependent, job.is_task, StartReason::Dependency(command));
        }
        job.sleepers.iter().for_each(|&thread| self.wake(thread));
        self.clean_up_enqueued();
    }
}
