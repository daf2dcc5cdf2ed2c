//! The API trace: a line for each call, result, lock, wait and copy, in the form of HIP's own.

mod index;
mod line;
mod numbering;

pub use index::{TraceFilter, TraceIndex, TraceRow};
pub use line::{Category, LineKind, TraceColor, TraceLine};

use crate::log::history::History;
use crate::log::{Event, MemoryEvent};
use crate::model::MIB;

/// Turns a run's events into lines as they happen, in bounded memory.
pub struct Tracer {
    /// Holds only the events that name things.
    names: History,
    numbering: numbering::Numbering,
}

impl Default for Tracer {
    fn default() -> Self {
        Tracer { names: History::with_budget(4 * MIB), numbering: Default::default() }
    }
}

impl Tracer {
    /// Takes every event of a run, in order.
    pub fn line(&mut self, event: &Event) -> Option<TraceLine> {
        if let Event::Began { .. }
        | Event::Named { .. }
        | Event::QueueCreated { .. }
        | Event::Memory(MemoryEvent::Created(_) | MemoryEvent::Ended { .. }) = event
        {
            self.names.push(event.clone());
        }
        let head = self.numbering.observe(event)?;
        TraceLine::new(&self.names, head, self.numbering.function(head), event)
    }
}
