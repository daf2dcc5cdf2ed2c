//! For each command, the steps at which things happened to it.

use super::lifetimes::{Life, Lifetimes};
use super::{NEVER, Position, Series, SubIndex};
use crate::log::{CommandInfo, CommandKind, Event, Step, Verdict};
use crate::model::{CommandId, Line, Place};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};
use std::mem::discriminant;

/// What can be known of a command without decoding it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CommandOutline {
    pub id: CommandId,
    pub line: Line,
    pub place: Place,
    pub is_allocation: bool,
    /// Equal for the commands that one line makes again and again.
    pub repeat_key: u32,
}

/// The first step that shows each stage of a command's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CommandSteps {
    pub submitted: Step,
    pub enqueued: Option<Step>,
    pub started: Option<Step>,
    pub finished: Option<Step>,
}

/// Where in the log things happen to one command. Its life runs from its submission until its node leaves the graph.
#[derive(Debug)]
pub(super) struct Milestones {
    pub outline: CommandOutline,
    pub enqueued: Position,
    pub ready: Position,
    pub started: Position,
    pub finished: Position,
    pub measured: Position,
    /// When its users' edges were re-linked.
    pub unlinked: Position,
    /// Its `Visited` events. They are apart from the notes, as an allocation may have millions.
    pub visits: SmallVec<[Position; 2]>,
    /// Its leaf, chunk and accessor events.
    pub notes: SmallVec<[Position; 4]>,
}

impl Milestones {
    fn new(info: &CommandInfo, position: Position) -> Self {
        Milestones {
            outline: CommandOutline {
                id: info.id,
                line: info.site.line,
                place: info.place,
                is_allocation: matches!(info.kind, CommandKind::Alloc { .. }),
                repeat_key: repeat_key(info),
            },
            enqueued: if info.held.is_some() { NEVER } else { position },
            ready: NEVER,
            started: NEVER,
            finished: NEVER,
            measured: NEVER,
            unlinked: NEVER,
            visits: SmallVec::new(),
            notes: SmallVec::new(),
        }
    }
}

pub(super) fn steps(life: &Life<Milestones>) -> CommandSteps {
    let known = |position| (position != NEVER).then_some(Step::from(position));
    CommandSteps {
        submitted: life.began.into(),
        enqueued: known(life.value.enqueued),
        started: known(life.value.started),
        finished: known(life.value.finished),
    }
}

/// Digits are left out of a name, as a loop often numbers its commands.
fn repeat_key(info: &CommandInfo) -> u32 {
    let mut hasher = FxHasher::default();
    (info.site, info.place, discriminant(&info.kind)).hash(&mut hasher);
    let letters = info.name.iter().flat_map(|name| name.bytes()).filter(|byte| !byte.is_ascii_digit());
    letters.for_each(|letter| hasher.write_u8(letter));
    hasher.finish() as u32
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    now: u32,
    pub peak: u32,
}

/// Commands are submitted in the order of their ids, so their lives are sorted both ways.
#[derive(Debug, Default)]
pub(super) struct Commands {
    pub lives: Lifetimes<Milestones>,
    pub live_counts: Series<u32>,
    pub peak: u32,
    pub copies: u64,
    pub allocations: FxHashMap<Place, Tally>,
    /// The steps at which nodes left the graph.
    pub removals: Series<()>,
    /// What the cleanup in progress has judged so.
    deleted: Vec<CommandId>,
    spilled_positions: usize,
}

impl Commands {
    fn find(&self, command: CommandId) -> Option<usize> {
        let lives = self.lives.all();
        // Ids have no gaps except where the oldest part has gone, so counting from the end nearly always hits.
        let from_end = lives.last()?.value.outline.id.0.checked_sub(command.0)? as usize;
        let guess = (lives.len() - 1).checked_sub(from_end);
        guess
            .filter(|&index| lives[index].value.outline.id == command)
            .or_else(|| lives.binary_search_by_key(&command, |life| life.value.outline.id).ok())
    }

    pub fn get(&self, command: CommandId) -> Option<&Life<Milestones>> {
        self.find(command).map(|index| &self.lives.all()[index])
    }

    /// Every event that a command points at.
    pub fn positions(&self) -> impl Iterator<Item = Position> {
        self.lives.all().iter().flat_map(|Life { began, value: milestones, .. }| {
            let stages = [*began, milestones.ready, milestones.started, milestones.finished, milestones.measured];
            stages.into_iter().chain(milestones.visits.iter().chain(&milestones.notes).copied())
        })
    }

    fn update(&mut self, command: CommandId, change: impl FnOnce(&mut Milestones)) {
        if let Some(index) = self.find(command) {
            let milestones = self.lives.value_mut(index);
            let before = spilled(milestones);
            change(milestones);
            self.spilled_positions += spilled(milestones) - before;
        }
    }

    fn live_count(&self) -> u32 {
        self.live_counts.values().last().copied().unwrap_or(0)
    }

    fn submit(&mut self, info: &CommandInfo, position: Position) {
        if self.lives.all().last().is_some_and(|last| last.value.outline.id >= info.id) {
            return;
        }
        self.copies += u64::from(matches!(info.kind, CommandKind::Copy(_)));
        let milestones = Milestones::new(info, position);
        if milestones.outline.is_allocation {
            let tally = self.allocations.entry(info.place).or_default();
            *tally = Tally { now: tally.now + 1, peak: tally.peak.max(tally.now + 1) };
        }
        self.lives.begin(position, milestones);
        self.live_counts.push(position.into(), self.live_count() + 1);
        self.peak = self.peak.max(self.live_count());
    }

    fn unlink_deleted(&mut self, position: Position) {
        for index in 0..self.deleted.len() {
            self.update(self.deleted[index], |milestones| milestones.unlinked = milestones.unlinked.min(position));
        }
    }

    fn remove_deleted(&mut self, position: Position) {
        self.unlink_deleted(position);
        let mut live_count = self.live_count();
        while let Some(command) = self.deleted.pop() {
            let Some(index) = self.find(command).filter(|&index| self.lives.end(index, position)) else { continue };
            let outline = self.lives.all()[index].value.outline;
            if outline.is_allocation {
                self.allocations.entry(outline.place).and_modify(|tally| tally.now -= 1);
            }
            live_count -= 1;
        }
        if live_count != self.live_count() {
            self.live_counts.push(position.into(), live_count);
            self.removals.push(position.into(), ());
        }
    }
}

fn spilled(milestones: &Milestones) -> usize {
    let visits = if milestones.visits.spilled() { milestones.visits.capacity() } else { 0 };
    visits + if milestones.notes.spilled() { milestones.notes.capacity() } else { 0 }
}

impl SubIndex for Commands {
    fn push(&mut self, step: Step, event: &Event) {
        let position = step as Position;
        match *event {
            Event::Submitted(ref info) => self.submit(info, position),
            Event::Enqueued { command } => self.update(command, |milestones| milestones.enqueued = position),
            Event::Ready { command, .. } => self.update(command, |milestones| milestones.ready = position),
            Event::Started { command, .. } => self.update(command, |milestones| milestones.started = position),
            Event::Finished { command, .. } => self.update(command, |milestones| milestones.finished = position),
            Event::Measured { command, .. } => self.update(command, |milestones| milestones.measured = position),
            Event::LeafAdded { command, .. }
            | Event::LeafRemoved { command, .. }
            | Event::Chunk { command, .. }
            | Event::AccessorEnded { command } => self.update(command, |milestones| milestones.notes.push(position)),
            Event::Visited { command, verdict, .. } => {
                self.update(command, |milestones| milestones.visits.push(position));
                if verdict == Verdict::Deleted {
                    self.deleted.push(command);
                }
            }
            Event::Relinked => self.unlink_deleted(position),
            Event::Settled => self.remove_deleted(position),
            _ => {}
        }
    }

    fn forget_before(&mut self, first_step: Step) {
        let first = first_step as Position;
        // A node may be deleted while its command still runs.
        let runs_on = |milestones: &Milestones| milestones.finished > first && milestones.started != NEVER;
        self.lives.retain(|Life { ended, value: milestones, .. }| {
            let stale = milestones.visits.partition_point(|&visit| visit <= first).saturating_sub(1);
            milestones.visits.drain(..stale);
            milestones.visits.shrink_to_fit();
            *ended > first || runs_on(milestones)
        });
        self.spilled_positions = self.lives.all().iter().map(|life| spilled(&life.value)).sum();
        self.live_counts.forget_before(first_step);
        self.removals.forget_before(first_step);
    }

    fn bytes(&self) -> usize {
        self.lives.bytes()
            + self.spilled_positions * size_of::<Position>()
            + self.live_counts.bytes()
            + self.removals.bytes()
    }
}
