//! When the runtime needs to hear from the back end, and what it does with the answer.
//!
//! A round trip costs a millisecond in a browser, so the runtime asks only before it shows something that a kernel's
//! fault should have prevented. The moments are the same on every back end, which keeps their logs the same.

use super::Host;
use super::memory::PageFetch;
use super::state::State;
use crate::backend::{Fault, WorkResults};
use crate::kernel::heap::used_pages;
use crate::log::{Event, MemoryEvent};
use crate::model::{Code, CommandId, DeviceId, Finding};

/// Statements and timers between two returns to the driver.
const FUEL: u32 = 2048;
const LAUNCHES_PER_OUTCOME: u32 = 16_384;
/// Early waits ask too, so that a short program stops close to its fault.
const PROMPT_OUTCOMES: u32 = 256;
/// One statement can log many events, so fuel alone would not bound their memory.
const MOST_UNSENT_EVENTS: usize = 1 << 16;
const MOST_MEASUREMENTS: usize = 100_000;

/// What a read was asked for.
pub enum Awaited {
    Page(PageFetch),
    Heap { device: DeviceId, pages: u32 },
}

#[derive(Default)]
pub struct Exchange {
    pub awaited: Vec<Awaited>,
    /// Launches whose faults are not known yet.
    pub launches: u32,
    requested: bool,
    prompt_outcomes: u32,
    fuel: u32,
    /// Logged last, so that every other event has the same step with and without them.
    measured: Vec<(CommandId, u64)>,
}

impl Exchange {
    pub fn refuel(&mut self) {
        self.fuel = FUEL;
    }

    pub fn spend_all_fuel(&mut self) {
        self.fuel = 0;
    }

    pub fn spend_fuel(&mut self) {
        self.fuel = self.fuel.saturating_sub(1);
    }

    pub fn wants_outcome(&self) -> bool {
        self.requested || self.launches >= LAUNCHES_PER_OUTCOME
    }

    /// Asks for an outcome, if few have been asked for like this so far.
    pub fn request_if_cheap(&mut self) {
        if self.launches > 0 && self.prompt_outcomes < PROMPT_OUTCOMES {
            self.prompt_outcomes += 1;
            self.requested = true;
        }
    }
}

impl State {
    /// Whether control must go back to the driver before anything else happens.
    #[inline]
    pub fn must_pause(&self) -> bool {
        self.exchange.fuel == 0
            || self.exchange.wants_outcome()
            || self.fatal.is_some()
            || !self.execution.handed_out.is_empty()
            || self.recorder.events.len() > MOST_UNSENT_EVENTS
            || self.store.borrow().is_backed_up()
    }

    pub fn handle_outcome(&mut self, WorkResults { reads, faults, measured }: WorkResults) {
        (self.exchange.launches, self.exchange.requested) = (0, false);
        let room = MOST_MEASUREMENTS - self.exchange.measured.len();
        self.exchange.measured.extend(measured.into_iter().take(room));
        for (awaited, words) in self.exchange.awaited.drain(..).zip(reads) {
            match awaited {
                Awaited::Page(fetch) => fetch.arrive(words),
                Awaited::Heap { device, pages } => {
                    self.recorder.note(|| {
                        Event::Memory(MemoryEvent::HeapPages { device, pages, used: used_pages(pages, &words) })
                    });
                }
            }
        }
        for Fault { code, command, line, column, related_lines, message } in faults {
            let (line, related_lines) = (line.into(), related_lines.into_iter().map(Into::into).collect());
            let finding =
                Finding { code, line, column, related_lines, message, commands: command.into_iter().collect() };
            if code == Code::KernelRace {
                self.recorder.record(finding);
            } else {
                // The kernel ran before whatever the host may have failed on since.
                self.fatal = Some(Box::new(finding));
                break;
            }
        }
    }

    pub fn log_end(&mut self) {
        if let Some(error) = self.fatal.clone() {
            self.recorder.push(Event::Found(error));
        }
        for (command, nanoseconds) in std::mem::take(&mut self.exchange.measured) {
            self.recorder.note(|| Event::Measured { command, nanoseconds });
        }
        self.recorder.push(Event::Ended(Box::new(self.summary())));
    }
}

impl Host {
    /// Lets the driver settle the back end. No simulated time passes, and no other thread runs.
    pub(super) async fn hear_from_back_end(&self) {
        self.state().exchange.requested = true;
        self.pause().await;
    }

    /// Returns only if no kernel so far has ended the run.
    pub(super) async fn learn_of_faults(&self) {
        if self.state().exchange.launches > 0 {
            self.hear_from_back_end().await;
        }
    }
}
