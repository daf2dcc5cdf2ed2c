//! Checks each access as it happens: races, uses after a free, and reads of what was never written.
//!
//! A command is checked when it starts, not when it is submitted, since only then is all that precedes it known.

mod access;
mod by_epoch;
mod clock;
mod history;
mod host_changes;
mod kind;
mod marks;
mod order;
mod shadow;
mod touch;
mod wording;

pub use by_epoch::ByEpoch;
pub use clock::{Epoch, Stamp};
pub use history::AccessHistory;
pub use host_changes::TaskChange;
pub use kind::TouchKind;
pub use order::ThreadOrder;
pub use touch::Touch;

use super::Memory;
use super::event_writer::EventWriter;
use crate::model::{Code, CommandId, Dialect, Line, ThreadId};
use access::AccessCheck;
use clock::Chains;
use marks::{Actor, Knowledge, Side};
use std::ops::Range;

/// What is remembered of each memory is kept with that memory, as its [`AccessHistory`].
pub struct RaceChecker {
    dialect: Dialect,
    chains: Chains,
}

/// The thread that makes an access.
pub struct HostSide<'a> {
    pub thread: ThreadId,
    pub line: Line,
    pub order: &'a mut ThreadOrder,
    /// Places the access among the commands.
    pub next_command: CommandId,
    /// Whether no other thread or command exists, so that nothing later can be unordered with the access.
    pub is_alone: bool,
}

impl RaceChecker {
    pub fn new(dialect: Dialect) -> RaceChecker {
        RaceChecker { dialect, chains: Chains::default() }
    }

    /// Marks the present point of whatever has this stamp, so that others can ask whether they follow it.
    pub fn advance(&mut self, stamp: &mut Stamp) -> Epoch {
        self.chains.advance(stamp)
    }

    /// Checks a starting command's accesses, and gives it an epoch if it needs one. `may_yet_write` says whether a
    /// command that was submitted earlier, and has not started, may write some bytes.
    pub fn check_command(
        &mut self,
        log: &mut EventWriter,
        id: CommandId,
        line: Line,
        touches: &[Touch],
        stamp: &mut Stamp,
        may_yet_write: impl Fn(&Memory, &Range<u64>) -> bool,
    ) {
        let before = stamp.clone();
        let epoch = touches.iter().any(Touch::can_race).then(|| self.chains.advance(stamp));
        let (side, knowledge) = (Side { actor: Actor::Command(id), line }, Knowledge { stamp, before: &before });
        let mut access = AccessCheck { log, dialect: self.dialect, side, knowledge, epoch };
        // All reads come first, so that a kernel's own writes do not count as initialising them.
        for touch in touches {
            access.check_initialised(touch, |gap| may_yet_write(&touch.memory, gap));
        }
        touches.iter().for_each(|touch| access.check(touch));
    }

    pub fn check_host_access(
        &mut self,
        log: &mut EventWriter,
        HostSide { thread, line, order, next_command, is_alone }: HostSide,
        touch: &Touch,
        may_yet_write: impl FnOnce(&Range<u64>) -> bool,
    ) {
        let epoch = (touch.can_race() && !is_alone).then(|| order.epoch(&mut self.chains));
        let unawaited = order.stamp_in_sycl().and_then(|stamp| touch.last_unknown_rival(stamp));
        if let Some(command_line) = unawaited.filter(|_| touch.last_unknown_rival(order.stamp()).is_none()) {
            order.forgive_download();
            log.find(Code::UnportableCopy, line, Some(command_line), || {
                wording::unawaited_download(&touch.memory, command_line, line)
            });
        }
        let side = Side { actor: Actor::Host { thread, before: next_command }, line };
        let knowledge = Knowledge::of(order.stamp());
        let mut access = AccessCheck { log, dialect: self.dialect, side, knowledge, epoch };
        access.check_initialised(touch, may_yet_write);
        access.check(touch);
    }
}
