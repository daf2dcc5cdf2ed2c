//! The state of a run at one step.

use super::commands::Milestones;
use super::{Cleanup, CleanupPhase, CommandOutline, History, Position, ThreadState};
use crate::log::{CommandInfo, Edge, Engine, Event, LeafExit, LeafList, StartReason, Step, Verdict, WaitLink};
use crate::model::{CommandId, Finding, MemoryId, Site, ThreadId};
use strum::Display;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "lowercase")]
pub enum CommandState {
    /// Not enqueued: a host accessor or a host task is in its way.
    #[strum(to_string = "held back")]
    Held,
    /// For its dependencies.
    Waiting,
    /// For an engine.
    Ready,
    Running,
    Finished,
    Failed,
    /// An imported log does not say.
    Unknown,
}

/// A command's simulated times, as far as they have come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CommandTimes {
    /// Only if it then had to wait for an engine or for the schedule.
    pub ready_ns: Option<u64>,
    pub start_ns: Option<u64>,
    pub end_ns: Option<u64>,
    pub engine: Option<Engine>,
    pub reason: Option<StartReason>,
}

/// A command's stay in one of a buffer's leaf lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub memory: MemoryId,
    pub list: LeafList,
    /// None while it is still there.
    pub exit: Option<LeafExit>,
}

/// A cleanup's judgement of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    pub step: Step,
    pub via: Option<CommandId>,
    pub verdict: Verdict,
}

/// An edge after re-linking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveEdge {
    /// Its position among the command's edges.
    pub index: usize,
    /// As it was submitted.
    pub edge: Edge,
    /// What it points at now.
    pub target: CommandId,
}

impl LiveEdge {
    pub fn is_relinked(&self) -> bool {
        self.target != self.edge.on
    }
}

/// How far a staged copy has come: this chunk is entering staging buffer `chunk % 2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Staging {
    pub chunk: u64,
}

/// A view of a [`History`] that knows nothing of what comes after its step.
#[derive(Clone, Copy, Debug)]
pub struct State<'a> {
    history: &'a History,
    position: Position,
}

impl<'a> State<'a> {
    pub(super) fn new(history: &'a History, step: Step) -> Self {
        State { history, position: step as Position }
    }

    pub fn history(self) -> &'a History {
        self.history
    }

    pub fn step(self) -> Step {
        self.position.into()
    }

    /// The event that led here.
    pub fn event(self) -> Option<Event> {
        self.history.event(self.step())
    }

    /// Simulated time.
    pub fn time_ns(self) -> u64 {
        self.history.store.time_ns(self.step())
    }

    fn milestones(self, command: CommandId) -> Option<&'a Milestones> {
        self.history.commands.get(command).filter(|life| life.began <= self.position).map(|life| &life.value)
    }

    fn past_event(self, position: Position) -> Option<Event> {
        if position <= self.position { self.history.event(position.into()) } else { None }
    }

    fn notes(self, command: CommandId) -> impl DoubleEndedIterator<Item = Event> {
        let notes = self.milestones(command).into_iter().flat_map(|milestones| &milestones.notes);
        notes.filter_map(move |&position| self.past_event(position))
    }

    /// The nodes of the graph, in order of submission. A deleted node stays until its cleanup settles.
    pub fn live_commands(self) -> impl DoubleEndedIterator<Item = CommandOutline> {
        self.live_commands_from(CommandId(0))
    }

    /// The nodes whose ids are `first` or later.
    pub fn live_commands_from(self, first: CommandId) -> impl DoubleEndedIterator<Item = CommandOutline> {
        let lives = &self.history.commands.lives;
        let skipped = lives.all().partition_point(|life| life.value.outline.id < first);
        lives.living_at(self.position, skipped).map(|(_, life)| life.value.outline)
    }

    /// The latest step at which nodes left the graph, or 0. Since then it has only grown.
    pub fn last_removal(self) -> Step {
        self.history.commands.removals.at(self.step()).map_or(0, |(step, ())| step)
    }

    /// The commands so far, deleted ones included.
    pub fn submitted_commands(self) -> impl DoubleEndedIterator<Item = CommandOutline> + ExactSizeIterator {
        self.history.commands.lives.begun_by(self.position).iter().map(|life| life.value.outline)
    }

    /// Those whose ids are `first` or later.
    pub fn submitted_commands_from(self, first: CommandId) -> impl Iterator<Item = CommandOutline> {
        let lives = self.history.commands.lives.begun_by(self.position);
        lives[lives.partition_point(|life| life.value.outline.id < first)..].iter().map(|life| life.value.outline)
    }

    pub fn live_count(self) -> u32 {
        self.history.commands.live_counts.at(self.step()).map_or(0, |(_, &count)| count)
    }

    pub fn is_live(self, command: CommandId) -> bool {
        self.history.commands.get(command).is_some_and(|life| (life.began..life.ended).contains(&self.position))
    }

    /// Whether edges still point at it.
    pub fn is_linked(self, command: CommandId) -> bool {
        self.milestones(command).is_some_and(|milestones| milestones.unlinked > self.position)
    }

    /// None before its submission.
    pub fn command_state(self, command: CommandId) -> Option<CommandState> {
        let milestones = self.milestones(command)?;
        Some(match self.past_event(milestones.finished) {
            Some(Event::Finished { failed: true, .. }) => CommandState::Failed,
            Some(_) => CommandState::Finished,
            None if !self.history.source.knows_states() => CommandState::Unknown,
            None if milestones.started <= self.position => CommandState::Running,
            None if milestones.ready <= self.position => CommandState::Ready,
            None if milestones.enqueued <= self.position => CommandState::Waiting,
            None => CommandState::Held,
        })
    }

    pub fn times(self, command: CommandId) -> CommandTimes {
        let mut times = CommandTimes::default();
        let stages = self
            .milestones(command)
            .into_iter()
            .flat_map(|milestones| [milestones.ready, milestones.started, milestones.finished]);
        for event in stages.filter_map(|position| self.past_event(position)) {
            match event {
                Event::Ready { time_ns, .. } => times.ready_ns = Some(time_ns),
                Event::Started { engine, reason, time_ns, .. } => {
                    (times.start_ns, times.engine, times.reason) = (Some(time_ns), engine, Some(reason));
                }
                Event::Finished { time_ns, .. } => times.end_ns = Some(time_ns),
                _ => {}
            }
        }
        times
    }

    /// Every leaf list that it has joined so far, with why it left. The latest change comes last.
    pub fn leaves(self, command: CommandId) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        for event in self.notes(command) {
            match event {
                Event::LeafAdded { memory, list, .. } => leaves.push(Leaf { memory, list, exit: None }),
                Event::LeafRemoved { memory, list, exit, .. } => {
                    leaves.retain(|leaf| *leaf != Leaf { memory, list, exit: None });
                    leaves.push(Leaf { memory, list, exit: Some(exit) });
                }
                _ => {}
            }
        }
        leaves
    }

    /// The buffers that it is a leaf of now, each once.
    pub fn leaf_of(self, command: CommandId) -> Vec<MemoryId> {
        let current = self.leaves(command).into_iter().filter(|leaf| leaf.exit.is_none());
        let mut memories: Vec<MemoryId> = current.map(|leaf| leaf.memory).collect();
        memories.sort_unstable();
        memories.dedup();
        memories
    }

    /// The latest time that a cleanup judged it.
    pub fn last_visit(self, command: CommandId) -> Option<Visit> {
        let visits = &self.milestones(command)?.visits;
        let position = *visits[..visits.partition_point(|&visit| visit <= self.position)].last()?;
        match self.past_event(position)? {
            Event::Visited { via, verdict, .. } => Some(Visit { step: position.into(), via, verdict }),
            _ => None,
        }
    }

    /// The latest chunk of a staged copy.
    pub fn staging(self, command: CommandId) -> Option<Staging> {
        self.notes(command).rev().find_map(|event| match event {
            Event::Chunk { index, .. } => Some(Staging { chunk: index }),
            _ => None,
        })
    }

    /// Whether the host accessor that this `host_access` command made has died.
    pub fn accessor_ended(self, command: CommandId) -> bool {
        self.notes(command).any(|event| matches!(event, Event::AccessorEnded { .. }))
    }

    /// The edges that a command still has.
    pub fn edges(self, info: &CommandInfo) -> impl Iterator<Item = LiveEdge> {
        info.edges.iter().enumerate().filter_map(move |(index, &edge)| {
            let mut targets = [Some(edge.on), edge.allocation].into_iter().flatten();
            let target = targets.find(|&target| target != info.id && self.is_linked(target))?;
            Some(LiveEdge { index, edge, target })
        })
    }

    /// The cleanup in progress, or the one that settled at this very step.
    pub fn cleanup(self) -> Option<Cleanup> {
        self.latest_cleanup()
            .filter(|cleanup| cleanup.phase < CleanupPhase::Settle || cleanup.settled == Some(self.step()))
    }

    /// The last cleanup to have begun.
    pub fn latest_cleanup(self) -> Option<Cleanup> {
        self.history.latest_cleanup(self.step())
    }

    /// The threads that are alive, by id.
    pub fn threads(self) -> impl Iterator<Item = ThreadState> {
        self.history.threads_at(self.step())
    }

    /// The latest statement of any thread. None before the first, and once the program is tearing down.
    pub fn statement(self) -> Option<(ThreadId, Site)> {
        match self.history.event(self.history.threads.statements.at(self.step())?.0)? {
            Event::Statement { thread, site, .. } => Some((thread, site)),
            _ => None,
        }
    }

    /// The step at which the latest statement began.
    pub fn statement_step(self) -> Option<Step> {
        self.history.threads.statements.at(self.step()).map(|(step, _)| step)
    }

    pub fn output_count(self) -> usize {
        self.history.output.partition_point(|&position| position <= self.position)
    }

    /// One of the lines on standard output or standard error, or a failing exit status, with its step.
    pub fn output_line(self, index: usize) -> Option<(Step, String)> {
        let position = *self.history.output.get(index)?;
        match self.past_event(position)? {
            Event::Printed { text, .. } | Event::PrintedError { text, .. } => Some((position.into(), text)),
            Event::Exited { status } => Some((position.into(), format!("(exit status {status})"))),
            _ => None,
        }
    }

    pub fn output(self) -> impl Iterator<Item = String> {
        (0..self.output_count()).filter_map(move |index| self.output_line(index)).map(|(_, text)| text)
    }

    /// A prefix of [`History::findings`].
    pub fn findings(self) -> &'a [(Step, Finding)] {
        let findings = &self.history.findings;
        &findings[..findings.partition_point(|(step, _)| *step <= self.step())]
    }

    /// The cycle that ended the run, once it has.
    pub fn deadlock(self) -> Option<&'a [WaitLink]> {
        self.history.deadlock.as_ref().filter(|(step, _)| *step <= self.step()).map(|(_, cycle)| &cycle[..])
    }
}
