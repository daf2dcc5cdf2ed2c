//! Checks each access as it happens: races, uses after a free, and reads of what was never written.
//!
//! A command is checked when it starts, not when it is submitted, since only then is all that precedes it known.

mod clock;
mod shadow;

pub use clock::{Chains, Epoch, Stamp};

use super::memory::{Memory, Slice};
use super::state::State;
use crate::log::MemoryKind;
use crate::model::{Advice, Code, CommandId, Dialect, Finding, Line, ThreadId};
use rangemap::RangeSet;
use shadow::{Actor, Mark, Shadow, Unordered};
use std::ops::Range;

/// One access by a command or by the host.
#[derive(Clone)]
pub struct Touch {
    pub memory: Memory,
    /// In bytes.
    pub range: Range<u64>,
    pub kind: TouchKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TouchKind {
    /// Reads every byte.
    Read,
    Write,
    /// Reads and writes, and races with anything but another atomic.
    Atomic,
    /// A kernel's declared mode, and whether its body loads any element.
    Kernel {
        writes: bool,
        loads: bool,
    },
    /// An allocation in queue order, which every use must follow.
    Allocate,
    Free,
}

impl TouchKind {
    fn conflicts_with_reads(self) -> bool {
        !matches!(self, TouchKind::Read | TouchKind::Kernel { writes: false, .. })
    }
}

impl Touch {
    pub fn new(slice: &Slice, kind: TouchKind) -> Touch {
        Touch { memory: slice.memory().clone(), range: slice.byte_range(), kind }
    }

    /// Buffers need no race check, as their order is inferred.
    pub fn can_race(&self) -> bool {
        self.memory.kind() != MemoryKind::Buffer
    }
}

impl Memory {
    /// A buffer is watched only until all of it has been written.
    pub(super) fn needs_check(&self) -> bool {
        self.kind() != MemoryKind::Buffer || self.watch().written.is_some()
    }

    /// The bytes that nothing has written, in order.
    pub(crate) fn unwritten(&self) -> Vec<Range<u64>> {
        self.watch().written.as_ref().map_or(Vec::new(), |written| written.gaps(&(0..self.bytes())).collect())
    }

    /// Gives up on finding reads of what was never written.
    pub(crate) fn assume_initialised(&self) {
        self.watch().written = None;
    }
}

/// What the checker remembers of one memory.
#[derive(Default)]
pub struct Watch {
    reads: Shadow,
    writes: Shadow,
    atomics: Shadow,
    /// None once every byte has been written.
    written: Option<RangeSet<u64>>,
    freed_on_line: Option<Line>,
}

impl Watch {
    pub fn new(initialised: bool) -> Watch {
        Watch { written: (!initialised).then(RangeSet::new), ..Watch::default() }
    }
}

/// A thread's place in the happens-before order.
#[derive(Default)]
pub struct ThreadOrder {
    stamp: Stamp,
    /// The epoch of its accesses since it last synchronised.
    open: Option<Epoch>,
}

impl ThreadOrder {
    /// What the thread has done and seen, for whatever is to follow it.
    pub fn publish(&mut self) -> Stamp {
        self.share().clone()
    }

    pub fn share(&mut self) -> &Stamp {
        self.open = None;
        &self.stamp
    }

    pub fn acquire(&mut self, other: &Stamp) {
        self.open = None;
        self.stamp.absorb(other);
    }
}

/// An access in the making.
struct Visit<'a> {
    line: Line,
    actor: Actor,
    stamp: &'a Stamp,
    before: &'a Stamp,
    /// None if nothing can ever be unordered with it.
    epoch: Option<Epoch>,
}

impl State {
    /// Checks a starting command's accesses, and gives it an epoch if it needs one.
    pub(super) fn check_command(&mut self, id: CommandId, line: Line, touches: &[Touch], stamp: &mut Stamp) {
        let before = stamp.clone();
        let epoch = touches.iter().any(Touch::can_race).then(|| self.chains.advance(stamp));
        let visit = Visit { line, actor: Actor::Command(id), stamp, before: &before, epoch };
        // All reads come first, so that a kernel's own writes do not count as initialising them.
        touches.iter().for_each(|touch| self.check_initialised(touch, line));
        touches.iter().for_each(|touch| self.check(touch, &visit));
    }

    pub(super) fn check_host_access(&mut self, thread: ThreadId, touch: &Touch) {
        if !touch.memory.needs_check() {
            return;
        }
        let alone = self.threads.alive() == 1 && self.execution.is_idle();
        let entry = &mut self.threads[thread];
        let (line, order) = (entry.site.line, &mut entry.order);
        if touch.can_race() && !alone && order.open.is_none() {
            order.open = Some(self.chains.advance(&mut order.stamp));
        }
        let (stamp, epoch) = (order.stamp.clone(), order.open.filter(|_| !alone));
        let actor = Actor::Host { thread, before: self.next_command };
        self.check_initialised(touch, line);
        self.check(touch, &Visit { line, actor, stamp: &stamp, before: &stamp, epoch });
    }

    fn check_initialised(&mut self, touch: &Touch, line: Line) {
        let watch = touch.memory.watch();
        let Some(written) = watch.written.as_ref().filter(|_| watch.freed_on_line.is_none()) else { return };
        let Some(gap) = written.gaps(&touch.range).next() else { return };
        // Which elements a kernel loads is unknown, so only a slice with nothing in it is sure to be misread.
        let is_read = match touch.kind {
            TouchKind::Read | TouchKind::Atomic => true,
            TouchKind::Kernel { loads, .. } => loads && gap == touch.range,
            _ => false,
        };
        if is_read {
            self.recorder.find(Code::UninitialisedRead, line, Some(touch.memory.line()), || {
                let (what, made) = (touch.memory.describe(&gap), touch.memory.line());
                format!(
                    "line {line} reads {what}, which nothing has written since line {made} made it. It holds zeros \
                     here, but anything on a real device. Fill it or copy into it first"
                )
            });
        }
    }

    fn check(&mut self, touch: &Touch, visit: &Visit) {
        let mut watch = touch.memory.watch();
        if let Some(freed) = watch.freed_on_line {
            return self.report_use_after_free(&touch.memory, visit.line, visit.actor, freed);
        }
        if touch.kind == TouchKind::Free {
            let Watch { reads, writes, atomics, .. } = std::mem::take(&mut *watch);
            watch.freed_on_line = Some(visit.line);
            for mut shadow in [writes, atomics, reads] {
                for early in shadow.find_unordered(&touch.range, visit.stamp, visit.before, |_| true) {
                    self.report_use_after_free(&touch.memory, early.line, early.actor, visit.line);
                }
            }
            return;
        }
        if touch.range.is_empty() {
            return;
        }
        let writes = touch.kind.conflicts_with_reads();
        if let Some(written) = watch.written.as_mut().filter(|_| writes && touch.kind != TouchKind::Allocate) {
            written.insert(touch.range.clone());
            if written.gaps(&(0..touch.memory.bytes())).next().is_none() {
                watch.written = None;
            }
        }
        if touch.can_race() {
            self.find_races(touch, visit, &mut watch.writes, "writes");
            if touch.kind != TouchKind::Atomic {
                self.find_races(touch, visit, &mut watch.atomics, "writes");
            }
            if writes {
                self.find_races(touch, visit, &mut watch.reads, "reads");
            }
            if let Some(epoch) = visit.epoch {
                let shadow = match touch.kind {
                    TouchKind::Atomic => &mut watch.atomics,
                    _ if writes => &mut watch.writes,
                    _ => &mut watch.reads,
                };
                shadow.add(visit.line, &touch.range, Mark { epoch, actor: visit.actor }, visit.stamp);
            }
        }
    }

    fn find_races(&mut self, touch: &Touch, visit: &Visit, shadow: &mut Shadow, their_verb: &str) {
        let is_new = |line| !self.recorder.has_found(Code::Race, visit.line, Some(line));
        for Unordered { line, actor, overlap } in shadow.find_unordered(&touch.range, visit.stamp, visit.before, is_new)
        {
            let our_verb = if touch.kind.conflicts_with_reads() { "writes" } else { "reads" };
            let mut sides = [(actor, line, their_verb), (visit.actor, visit.line, our_verb)];
            sides.sort_by_key(|&(actor, ..)| program_position(actor));
            self.recorder.record(race(&touch.memory.describe(&overlap), sides, self.dialect));
        }
    }

    fn report_use_after_free(&mut self, memory: &Memory, line: Line, actor: Actor, freed: Line) {
        let message = format!(
            "{} on line {line} uses {}, and nothing orders that before its free on line {freed}. Wait for the use \
             first, or make the freeing queue wait for its event",
            subject(actor),
            memory.label(),
        );
        let finding = Finding::new(Code::UseAfterFree, line, message).related(freed);
        self.recorder.record(Finding { commands: commands(&[actor]), ..finding });
    }
}

fn program_position(actor: Actor) -> (CommandId, bool) {
    match actor {
        Actor::Host { before, .. } => (before, false),
        Actor::Command(id) => (id, true),
    }
}

fn subject(actor: Actor) -> String {
    match actor {
        Actor::Command(_) => "the command".into(),
        Actor::Host { thread, .. } => format!("host thread {}", thread.0),
    }
}

fn commands(actors: &[Actor]) -> Vec<CommandId> {
    actors.iter().filter_map(|actor| if let Actor::Command(id) = actor { Some(*id) } else { None }).collect()
}

fn race(
    what: &str,
    [(first, first_line, first_verb), (second, line, verb)]: [(Actor, Line, &str); 2],
    dialect: Dialect,
) -> Finding {
    let fix = dialect.advise(match (first, second) {
        (Actor::Command(_), Actor::Command(_)) => Advice::OrderCommands,
        (Actor::Command(_), Actor::Host { .. }) => Advice::WaitBeforeTouching,
        (Actor::Host { .. }, _) => Advice::OrderThreads,
    });
    let message = format!(
        "{} on line {line} {verb} {what} and {} on line {first_line} {first_verb} it, with nothing to order them. {fix}",
        subject(second),
        subject(first),
    );
    Finding { commands: commands(&[first, second]), ..Finding::new(Code::Race, line, message).related(first_line) }
}
