//! Checks each access as it happens: races, uses after a free, and reads of what was never written.
//!
//! A command is checked when it starts, not when it is submitted, since only then is all that precedes it known.

mod by_epoch;
mod checker;
mod clock;
mod host_changes;
mod marks;
mod order;
mod shadow;
mod wording;

pub use by_epoch::ByEpoch;
pub use checker::AccessHistory;
pub use clock::{Chains, Epoch, Stamp};
pub use host_changes::TaskChange;
pub use order::ThreadOrder;

use super::buffer::Use;
use super::command::Draft;
use super::memory::{Memory, Slice};
use super::state::State;
use super::{Command, Queue};
use crate::log::MemoryKind;
use crate::model::{Code, CommandId, Dialect, Line, Mode, Place, ThreadId};
use checker::Checker;
use marks::{Actor, Knowledge};
use std::ops::Range;
use wording::Side;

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
    /// Leaves a buffer's bytes unwritten, as `no_init` does if nothing is stored.
    Discard,
    /// A copy from a pageable array that has been read at the call, though a SYCL queue would read it only now.
    Upload,
}

impl TouchKind {
    fn conflicts_with_reads(self) -> bool {
        !matches!(self, TouchKind::Read | TouchKind::Kernel { writes: false, .. } | TouchKind::Upload)
    }
}

impl Touch {
    pub fn new(slice: &Slice, kind: TouchKind) -> Touch {
        Touch { memory: slice.memory().clone(), range: slice.byte_range(), kind }
    }

    pub fn writes_to(&self, memory: &Memory, range: &Range<u64>) -> bool {
        let writes = matches!(self.kind, TouchKind::Write | TouchKind::Atomic | TouchKind::Kernel { writes: true, .. });
        writes && self.memory.is(memory) && self.range.start < range.end && range.start < self.range.end
    }

    /// Buffers need no race check, as their order is inferred.
    pub fn can_race(&self) -> bool {
        self.memory.kind() != MemoryKind::Buffer
    }
}

impl State {
    /// Checks a starting command's accesses, and gives it an epoch if it needs one.
    pub(super) fn check_command(&mut self, id: CommandId, line: Line, touches: &[Touch], stamp: &mut Stamp) {
        self.wait_hints.note_run(&mut self.recorder, self.dialect, id, line, touches);
        let before = stamp.clone();
        let epoch = touches.iter().any(Touch::can_race).then(|| self.chains.advance(stamp));
        let (side, knowledge) = (Side { actor: Actor::Command(id), line }, Knowledge { stamp, before: &before });
        let mut checker = Checker { recorder: &mut self.recorder, dialect: self.dialect, side, knowledge, epoch };
        // All reads come first, so that a kernel's own writes do not count as initialising them.
        for touch in touches {
            checker.check_initialised(touch, |gap| self.execution.may_yet_write(&touch.memory, gap, id));
        }
        touches.iter().for_each(|touch| checker.check(touch));
    }

    pub(super) fn check_host_access(&mut self, thread: ThreadId, touch: &Touch) {
        if !touch.memory.needs_check() {
            return;
        }
        let alone = self.threads.alive() == 1 && self.execution.is_idle();
        let entry = &mut self.threads[thread];
        let (line, order) = (entry.site.line, &mut entry.order);
        let epoch = (touch.can_race() && !alone).then(|| order.epoch(&mut self.chains));
        let unawaited = order.stamp_in_sycl().and_then(|stamp| touch.last_unknown_rival(stamp));
        if let Some(command_line) = unawaited.filter(|_| touch.last_unknown_rival(order.stamp()).is_none()) {
            order.forgive_download();
            self.recorder.find(Code::UnportableCopy, line, Some(command_line), || {
                wording::unawaited_download(&touch.memory, command_line, line)
            });
        }
        let side = Side { actor: Actor::Host { thread, before: self.next_command }, line };
        let knowledge = Knowledge::of(order.stamp());
        let mut checker = Checker { recorder: &mut self.recorder, dialect: self.dialect, side, knowledge, epoch };
        let submitted_before = entry.task.as_ref().map_or(self.next_command, Command::id);
        checker.check_initialised(touch, |gap| self.execution.may_yet_write(&touch.memory, gap, submitted_before));
        checker.check(touch);
    }

    /// A `no_init` use leaves a buffer unwritten, unless it is a kernel's that stores. The host's stores are seen one
    /// by one, but those of compiled host code are not.
    pub(super) fn declare_discards(&self, draft: &mut Draft, uses: &[Use]) {
        for it in uses.iter().filter(|it| it.mode == Mode::NoInit && (!it.stores || draft.place == Place::Host)) {
            let memory = it.slice.memory();
            let keeps = uses.iter().any(|other| other.slice.memory().is(memory) && !std::ptr::eq(other, it));
            if memory.kind() == MemoryKind::Buffer && self.dialect == Dialect::Dag && !keeps {
                memory.expect_discard();
                draft.touches.push(Touch::new(it.slice, TouchKind::Discard));
            }
        }
    }

    /// `from` is a pageable array that has been read at the call.
    pub(super) fn declare_upload(&self, draft: &mut Draft, queue: &Queue, to: &Slice, from: &Slice) {
        let is_programs =
            !matches!(to.memory().kind(), MemoryKind::Device(_)) || self.unfreed.contains_key(&to.memory().id());
        if is_programs && !queue.is_stream() {
            draft.touches.push(Touch::new(from, TouchKind::Upload));
        }
    }
}
