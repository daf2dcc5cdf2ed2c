//! Runs commands in simulated time, from its own table of the unfinished ones.

mod apply;
mod effect;
mod engines;
mod handed_out;
mod jitter;
mod lifecycle;
mod timing;

pub use effect::{Effect, Filling, GuestEffect, KernelHeap, LaunchEffect, Operand, Transfer};
pub use engines::{Basis, Bottleneck, Cost, EngineKind, Engines};

use super::command::Progress;
use super::draft::Draft;
use super::race::{ByEpoch, Epoch, Stamp, Touch};
use super::{Command, Memory};
use crate::log::{Engine, Hold, MemoryKind};
use crate::model::{CommandId, Line, Name, Site, ThreadId};
use jitter::Jitter;
use slab::Slab;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::ops::{Index, IndexMut, Range};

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
    slot: u32,
}

pub struct Execution {
    unfinished: Slab<UnfinishedCommand>,
    timers: BinaryHeap<Reverse<Timer>>,
    /// Unfinished host tasks, and commands that are held back.
    waiting_for_host: usize,
    /// A wait covers a failure if it knows its epoch.
    pub failures: ByEpoch<Failure>,
    /// Nothing else happens while a kernel is here.
    pub handed_out: VecDeque<HandedOut>,
    /// What kernels printed that no wait has covered yet.
    kernel_output: Vec<KernelOutput>,
    released_output: String,
    /// Under `choices`: the ready commands that nobody has picked yet, and their slots.
    pub unchosen: BTreeMap<CommandId, u32>,
    pub jitter: Jitter,
}

impl Execution {
    pub fn new(schedule: i64) -> Execution {
        Execution {
            unfinished: Slab::new(),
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

    pub fn len(&self) -> usize {
        self.unfinished.len()
    }

    pub fn is_idle(&self) -> bool {
        self.unfinished.is_empty()
    }

    /// Whether some command cannot finish unless a host thread acts.
    pub fn waits_for_host(&self) -> bool {
        self.waiting_for_host > 0
    }

    pub fn iter(&self) -> impl Iterator<Item = &UnfinishedCommand> {
        self.unfinished.iter().map(|(_, entry)| entry)
    }

    pub fn take_unfinished(&mut self) -> (Slab<UnfinishedCommand>, VecDeque<HandedOut>) {
        (std::mem::take(&mut self.unfinished), std::mem::take(&mut self.handed_out))
    }

    #[inline]
    pub fn next_timer(&self) -> Option<u64> {
        self.timers.peek().map(|timer| timer.0.time_ns)
    }

    /// Whether a command submitted before `reader` may write these bytes, and has yet to start.
    pub fn may_yet_write(&self, memory: &Memory, range: &Range<u64>, reader: CommandId) -> bool {
        let is_unknown = |entry: &UnfinishedCommand| matches!(entry.effect, Effect::Guest(_));
        let writes = |entry: &UnfinishedCommand| {
            is_unknown(entry) || entry.touches.iter().any(|touch| touch.writes_to(memory, range))
        };
        memory.kind() != MemoryKind::Buffer && self.iter().any(|entry| entry.command.id() < reader && writes(entry))
    }

    /// What would keep this command from being enqueued.
    pub fn hold_on(&self, draft: &Draft) -> Option<Hold> {
        let by_accessor = draft.held_by.first().map(|accessor| Hold::Accessor(accessor.id()));
        by_accessor.or_else(|| {
            let mut unfinished = draft.dependencies.iter().filter_map(|edge| Some(&self[edge.on.slot()?]));
            let entry = unfinished.find(|entry| entry.holds_dependents())?;
            Some(if entry.is_task { Hold::HostTask(entry.command.id()) } else { Hold::Dependency(entry.command.id()) })
        })
    }

    /// True if the command counts as enqueued at once: nothing holds it back, and it is no host task.
    pub fn add(&mut self, thread: ThreadId, site: Site, command: &Command, draft: &mut Draft) -> bool {
        let slot = self.unfinished.vacant_key() as u32;
        let mut waiting = draft.held_by.len() as u32;
        let mut holds = waiting;
        for earlier in draft.dependencies.iter().filter_map(|edge| edge.on.slot()) {
            let earlier = &mut self[earlier];
            if earlier.dependents.last() != Some(&slot) {
                earlier.dependents.push(slot);
                waiting += 1;
                holds += u32::from(earlier.holds_dependents());
            }
        }
        let is_task = matches!(draft.effect, Effect::Task);
        self.waiting_for_host += usize::from(holds > 0) + usize::from(is_task);
        command.set_progress(Progress::Unfinished(slot));
        std::mem::swap(&mut *command.stamp_mut(), &mut draft.inherits);
        self.unfinished.insert(UnfinishedCommand {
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

    fn set_timer(&mut self, slot: u32, time_ns: u64, due: Due) {
        self.timers.push(Reverse(Timer { time_ns, command: self[slot].command.id(), due, slot }));
    }

    /// A wait has covered the commands that `awaited` knows.
    pub fn release_kernel_output(&mut self, awaited: &Stamp) {
        let covered = self.kernel_output.extract_if(.., |output| awaited.knows(output.epoch));
        self.released_output.extend(covered.map(|output| output.text));
    }

    /// What the kernels that waits have covered printed, since this was last asked.
    pub fn take_released_output(&mut self) -> String {
        std::mem::take(&mut self.released_output)
    }

    /// Whether a wait would have a failure to raise or a kernel's output to show.
    pub fn has_results_for_a_wait(&self) -> bool {
        !self.failures.is_empty() || !self.kernel_output.is_empty()
    }
}

/// A kernel that has started in simulated time, and has yet to run.
pub struct HandedOut {
    pub slot: u32,
    pub effect: Box<GuestEffect>,
}

/// What a kernel printed, which shows at the first wait that knows its epoch.
pub struct KernelOutput {
    pub epoch: Epoch,
    pub text: String,
}

impl Index<u32> for Execution {
    type Output = UnfinishedCommand;

    fn index(&self, slot: u32) -> &UnfinishedCommand {
        &self.unfinished[slot as usize]
    }
}

impl IndexMut<u32> for Execution {
    fn index_mut(&mut self, slot: u32) -> &mut UnfinishedCommand {
        &mut self.unfinished[slot as usize]
    }
}
