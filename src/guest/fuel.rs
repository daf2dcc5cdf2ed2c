//! Counts host code's instructions: for simulated time, for the limit, and so that a long loop can be paused.

use super::Guest;
use super::layout::FUEL;
use crate::model::Code;
use crate::runtime::Result;
use std::cell::Cell;

/// Code runs for about this many instructions before it stops, which takes a few milliseconds.
pub const QUANTUM: i32 = 1 << 23;
/// These are wasm's instructions, of which a line of C++ has many.
const INSTRUCTIONS_PER_STATEMENT: u64 = 64;
const INSTRUCTIONS_PER_NANOSECOND: u64 = 10;
/// Towards the limit, a call of an import counts for about as much real time as it takes.
const INSTRUCTIONS_PER_IMMEDIATE: u64 = 1 << 10;
const INSTRUCTIONS_PER_STOP: u64 = 1 << 14;

#[derive(Default)]
pub struct Fuel {
    /// What `FUEL` was last set to.
    granted: Cell<i32>,
    total: Cell<u64>,
    /// The total when the driver last had a turn.
    total_at_break: Cell<u64>,
    /// The running thread's instructions that simulated time has yet to catch up with.
    untimed: Cell<u64>,
}

impl Guest {
    /// Counts what the running code has used, and gives it this much.
    pub(super) fn refuel(&self, fuel: i32) {
        let used = u64::from(self.fuel.granted.replace(fuel).abs_diff(self.memory().load(FUEL)));
        self.memory().store(FUEL, fuel);
        self.fuel.total.update(|total| total + used);
        self.fuel.untimed.update(|untimed| untimed + used);
    }

    /// For work that Dagscope has done for the program.
    pub(super) fn count_work(&self, has_stopped: bool) -> Result<()> {
        let cost = if has_stopped { INSTRUCTIONS_PER_STOP } else { INSTRUCTIONS_PER_IMMEDIATE };
        self.fuel.total.update(|total| total + cost);
        if self.fuel.total.get() / INSTRUCTIONS_PER_STATEMENT < self.limits.statements {
            if !has_stopped && self.fuel.is_break_due() {
                self.refuel(-1);
            }
            return Ok(());
        }
        let limit = self.limits.statements;
        self.fail(
            Code::Limit,
            format!("host code has run for the limit of {limit} statements; does this loop ever end?"),
        )
    }
}

impl Fuel {
    pub fn is_break_due(&self) -> bool {
        self.total.get() - self.total_at_break.get() >= QUANTUM as u64
    }

    pub fn note_break(&self) {
        self.total_at_break.set(self.total.get());
    }

    /// The simulated time of what has run since this was last asked.
    pub fn take_nanoseconds(&self) -> u64 {
        self.untimed.take() / INSTRUCTIONS_PER_NANOSECOND
    }
}
