//! A run's log, indexed so that the state at any step is a cheap view.
//!
//! Nothing is replayed. Events stay encoded, and each index holds only the steps at which something changed, so a
//! question about a step is a binary search and the decoding of an event or two.

mod anchor;
mod cleanups;
mod commands;
mod curve;
mod decisions;
mod graphs;
mod labels;
mod launches;
mod ledger;
mod lifetimes;
mod recorded;
mod series;
mod state;
mod stops;
mod store;
mod threads;

pub use anchor::Anchor;
pub use cleanups::{Cleanup, CleanupPhase};
pub use commands::{CommandOutline, CommandSteps};
pub use curve::{Curve, SyncPoint};
pub use graphs::LaunchGroup;
pub use labels::{COLOURS, CommandLabel};
pub use ledger::{HeapUse, LiveBlock};
pub use series::Series;
pub use state::{CommandState, CommandTimes, Leaf, LiveEdge, Staging, State, Visit};
pub use stops::{Direction, Stride};
pub use store::{BadChunk, ChunkWriter};
pub use threads::{ThreadState, Wait};

use super::{CommandInfo, Event, RunSummary, Source, Step, WaitLink};
use crate::model::{CommandId, DeviceSpec, Finding, MIB, Place, Settings};
use std::ops::Range;

/// The bytes that a history may hold before its oldest part goes.
pub const HISTORY_BUDGET: u64 = 512 * MIB;

/// Nobody makes more by hand.
const MOST_CHOICES: usize = 1000;

/// A step as the indexes store it, in half the space. An event's position is the first step that shows its effect.
type Position = u32;
/// The position of something that has not happened yet.
const NEVER: Position = Position::MAX;

/// One index over the log. To add one, give [`History`] a field and list it in `sub_indexes`.
pub trait SubIndex {
    /// Takes note of `event`, whose effect shows from `step` on.
    fn push(&mut self, step: Step, event: &Event);
    /// Lets go of whatever only the steps before `first_step` need.
    fn forget_before(&mut self, first_step: Step);
    /// Roughly the memory that it holds. It is asked often, so it must not walk its entries.
    fn bytes(&self) -> usize;
}

/// Everything that a run has logged so far.
#[derive(Debug)]
pub struct History {
    budget: u64,
    store: store::Store,
    commands: commands::Commands,
    cleanups: cleanups::Cleanups,
    threads: threads::Threads,
    labels: labels::Labels,
    ledger: ledger::Ledger,
    decisions: decisions::Decisions,
    recorded: recorded::Recorded,
    graphs: graphs::Graphs,
    launches: launches::Launches,
    settings: Settings,
    devices: Vec<DeviceSpec>,
    source: Source,
    summary: Option<RunSummary>,
    output: Vec<Position>,
    choices: Vec<Position>,
    findings: Vec<(Step, Finding)>,
    deadlock: Option<(Step, Vec<WaitLink>)>,
}

impl Default for History {
    fn default() -> Self {
        History::with_budget(HISTORY_BUDGET)
    }
}

impl FromIterator<Event> for History {
    fn from_iter<Events: IntoIterator<Item = Event>>(events: Events) -> Self {
        let mut history = History::default();
        events.into_iter().for_each(|event| history.push(event));
        history
    }
}

impl History {
    pub fn with_budget(budget: u64) -> Self {
        History {
            budget,
            store: Default::default(),
            commands: Default::default(),
            cleanups: Default::default(),
            threads: Default::default(),
            labels: Default::default(),
            ledger: Default::default(),
            decisions: Default::default(),
            recorded: Default::default(),
            graphs: Default::default(),
            launches: Default::default(),
            settings: Settings::default(),
            devices: Vec::new(),
            source: Source::Program,
            summary: None,
            output: Vec::new(),
            choices: Vec::new(),
            findings: Vec::new(),
            deadlock: None,
        }
    }

    fn sub_indexes(&mut self) -> impl IntoIterator<Item = &mut dyn SubIndex> {
        [
            &mut self.commands as &mut dyn SubIndex,
            &mut self.cleanups, // One index a line, so that adding one is a one-line change.
            &mut self.threads,
            &mut self.labels,
            &mut self.ledger,
            &mut self.decisions,
            &mut self.recorded,
            &mut self.graphs,
            &mut self.launches,
        ]
    }

    pub fn push(&mut self, event: Event) {
        if !self.is_full() {
            self.store.push(&event);
            self.index(event);
        }
    }

    /// Appends the events that a [`ChunkWriter`] encoded. Those before a damaged one are kept.
    pub fn push_chunk(&mut self, mut chunk: &[u8]) -> Result<(), BadChunk> {
        while !chunk.is_empty() && !self.is_full() {
            let (event, frame, rest) = store::read_frame(chunk)?;
            self.store.push_frame(frame, &event);
            self.index(event);
            chunk = rest;
        }
        Ok(())
    }

    fn index(&mut self, event: Event) {
        let step = self.last_step();
        for index in self.sub_indexes() {
            index.push(step, &event);
        }
        match event {
            Event::Began { settings, devices } => (self.settings, self.devices) = (*settings, devices),
            Event::Ended(summary) => self.summary = Some(*summary),
            Event::DumpOpened(_) => self.source = Source::DpcppDumps,
            Event::Exited { status: 0 } => {}
            Event::Printed { .. } | Event::PrintedError { .. } | Event::Exited { .. } => {
                self.output.push(step as Position)
            }
            Event::Chose { .. } if self.choices.len() < MOST_CHOICES => self.choices.push(step as Position),
            Event::Recorded(super::RecordedEvent::Opened(recording)) => self.source = recording.source,
            Event::Found(finding) => self.findings.push((step, *finding)),
            Event::Deadlocked { cycle } => self.deadlock = Some((step, cycle)),
            _ => {}
        }
        if self.store.page_is_complete() && self.bytes() > self.budget {
            self.forget_oldest_part();
        }
    }

    /// Roughly the memory that it holds.
    pub fn bytes(&mut self) -> u64 {
        let indexes: usize = self.sub_indexes().into_iter().map(|index| index.bytes()).sum();
        (indexes + self.store.bytes() + size_of_val(&self.output[..])) as u64
    }

    fn forget_oldest_part(&mut self) {
        let Some(first_step) = self.store.next_cut() else { return };
        for index in self.sub_indexes() {
            index.forget_before(first_step);
        }
        self.output.retain(|&position| Step::from(position) > first_step);
        let needed = self.commands.positions().chain(self.threads.positions()).chain(self.cleanups.positions());
        self.store.forget_before(first_step, needed.chain(self.ledger.positions()).chain(self.decisions.positions()));
    }

    /// Whether it has taken its four billion events, and ignores any more.
    pub fn is_full(&self) -> bool {
        self.last_step() >= Step::from(NEVER - 1)
    }

    /// The earliest step that can still be shown: 0, until the budget makes the oldest part go.
    pub fn first_step(&self) -> Step {
        self.store.first_step()
    }

    /// The number of events so far.
    pub fn last_step(&self) -> Step {
        self.store.last_step()
    }

    /// The state after `step` events, or at the nearest step that can be shown.
    pub fn at(&self, step: Step) -> State<'_> {
        State::new(self, step.clamp(self.first_step(), self.last_step()))
    }

    /// The event that led to `step`. Step 0 has none.
    pub fn event(&self, step: Step) -> Option<Event> {
        self.store.event(step)
    }

    /// The events that lead from step `steps.start` to step `steps.end`, each with the step that it leads to.
    pub fn events(&self, steps: Range<Step>) -> impl Iterator<Item = (Step, Event)> + '_ {
        self.store.events(steps)
    }

    /// The events after [`Self::first_step`], in the form that [`Self::push_chunk`] takes.
    pub fn chunks(&self) -> impl Iterator<Item = &[u8]> {
        self.store.chunks()
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn devices(&self) -> &[DeviceSpec] {
        &self.devices
    }

    pub fn source(&self) -> Source {
        self.source
    }

    /// None until the run has ended.
    pub fn summary(&self) -> Option<&RunSummary> {
        self.summary.as_ref()
    }

    /// The copies submitted so far.
    pub fn copies(&self) -> u64 {
        self.commands.copies
    }

    /// The steps of the first `Chose` events, in order.
    pub fn choices(&self) -> impl Iterator<Item = Step> {
        self.choices.iter().map(|&position| position.into())
    }

    /// Every finding so far, each with the step at which it was made.
    pub fn findings(&self) -> &[(Step, Finding)] {
        &self.findings
    }

    /// A command as it was submitted, at whichever step that was.
    pub fn command(&self, command: CommandId) -> Option<CommandInfo> {
        match self.event(self.commands.get(command)?.began.into())? {
            Event::Submitted(info) => Some(*info),
            _ => None,
        }
    }

    /// The steps at which things happen to a command, over the whole log.
    pub fn command_steps(&self, command: CommandId) -> Option<CommandSteps> {
        self.commands.get(command).map(commands::steps)
    }

    pub fn command_outline(&self, command: CommandId) -> Option<CommandOutline> {
        self.commands.get(command).map(|life| life.value.outline)
    }

    /// The steps at which nodes leave the graph.
    pub fn removals(&self) -> impl Iterator<Item = Step> {
        self.commands.removals.after(self.first_step()).map(|(step, ())| step)
    }

    /// The most nodes that the graph has held at once so far.
    pub fn peak_nodes(&self) -> u32 {
        self.commands.peak
    }

    /// The most allocations that a place has held at once so far.
    pub fn peak_allocations(&self, place: Place) -> u32 {
        self.commands.allocations.get(&place).map_or(0, |count| count.peak)
    }

    /// Every command that is still on record, in order of submission.
    pub fn commands(&self) -> impl DoubleEndedIterator<Item = CommandOutline> + ExactSizeIterator + '_ {
        self.commands.lives.all().iter().map(|life| life.value.outline)
    }

    /// Real time on the adapter. It is logged late, so it is not tied to a step.
    pub fn measured_ns(&self, command: CommandId) -> Option<u64> {
        match self.event(self.commands.get(command)?.value.measured.into())? {
            Event::Measured { nanoseconds, .. } => Some(nanoseconds),
            _ => None,
        }
    }
}
