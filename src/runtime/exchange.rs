//! When the runtime needs to hear from the back end, and what it does with the answer.
//!
//! A round trip costs a millisecond in a browser, so the runtime asks only before it shows something that a kernel's
//! fault should have prevented. The moments are the same on every back end, which keeps their logs the same.

use super::event_writer::EventWriter;
use super::storage::PageFetch;
use crate::backend::{Fault, WorkResults};
use crate::kernel::heap::used_pages;
use crate::log::{Event, MemoryEvent};
use crate::model::{Code, CommandId, DeviceId, Finding};

/// The fuel: how many statements and timers may run between two returns to the driver.
const FUEL: u32 = 2048;
const LAUNCHES_PER_ROUND_TRIP: u32 = 16_384;
/// Early waits ask too, so that a short program stops close to its fault.
const PROMPT_ROUND_TRIPS: u32 = 256;
const MOST_MEASUREMENTS: usize = 100_000;

/// What a read was asked for.
pub enum Awaited {
    Page(PageFetch),
    Heap { device: DeviceId, pages: u32 },
}

#[derive(Default)]
pub struct Exchange {
    awaited: Vec<Awaited>,
    /// Launches whose faults are not known yet.
    launches: u32,
    requested: bool,
    prompt_round_trips: u32,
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

    #[inline]
    pub fn is_out_of_fuel(&self) -> bool {
        self.fuel == 0
    }

    pub fn note_launch(&mut self) {
        self.launches += 1;
    }

    pub fn has_unchecked_launches(&self) -> bool {
        self.launches > 0
    }

    /// Reads come back in the order in which they were queued.
    pub fn expect(&mut self, reads: impl IntoIterator<Item = Awaited>) {
        self.awaited.extend(reads);
    }

    pub fn request(&mut self) {
        self.requested = true;
    }

    pub fn wants_results(&self) -> bool {
        self.requested || self.launches >= LAUNCHES_PER_ROUND_TRIP
    }

    /// Asks for results, but only the first few times, since each round trip is slow.
    pub fn request_if_cheap(&mut self) {
        if self.launches > 0 && self.prompt_round_trips < PROMPT_ROUND_TRIPS {
            self.prompt_round_trips += 1;
            self.requested = true;
        }
    }

    /// Gives the fault that ends the run, if there is one.
    pub fn receive(
        &mut self,
        log: &mut EventWriter,
        WorkResults { reads, faults, measured }: WorkResults,
    ) -> Option<Box<Finding>> {
        (self.launches, self.requested) = (0, false);
        let room = MOST_MEASUREMENTS - self.measured.len();
        self.measured.extend(measured.into_iter().take(room));
        for (awaited, words) in self.awaited.drain(..).zip(reads) {
            match awaited {
                Awaited::Page(fetch) => fetch.arrive(words),
                Awaited::Heap { device, pages } => {
                    log.note(|| {
                        Event::Memory(MemoryEvent::HeapPages { device, pages, used: used_pages(pages, &words) })
                    });
                }
            }
        }
        for Fault { code, command, line, column, related_lines, message } in faults {
            let (line, related_lines) = (line.into(), related_lines.into_iter().map(Into::into).collect());
            let finding =
                Finding { code, line, column, related_lines, message, commands: command.into_iter().collect() };
            if code != Code::KernelRace {
                return Some(Box::new(finding));
            }
            log.report(finding);
        }
        None
    }

    pub fn log_measurements(&mut self, log: &mut EventWriter) {
        for (command, nanoseconds) in std::mem::take(&mut self.measured) {
            log.note(|| Event::Measured { command, nanoseconds });
        }
    }
}
