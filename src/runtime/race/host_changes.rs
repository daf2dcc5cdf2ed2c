//! Checks the changes that host tasks make to a language's own variables, which are no memory of the runtime's.

use super::{Epoch, RaceChecker, ThreadOrder};
use crate::model::{Code, Line};
use crate::runtime::event_writer::EventWriter;

/// The latest change that a host task made to something.
#[derive(Clone, Copy)]
pub struct TaskChange {
    epoch: Epoch,
    line: Line,
}

impl RaceChecker {
    /// Warns unless `previous` happens before this change, which it gives to pass in the next time.
    pub fn check_change(
        &mut self,
        log: &mut EventWriter,
        order: &mut ThreadOrder,
        previous: Option<TaskChange>,
        line: Line,
        what: impl FnOnce() -> String,
    ) -> TaskChange {
        if let Some(other) = previous.filter(|previous| !order.stamp().knows(previous.epoch)) {
            log.find(Code::HostRace, line, Some(other.line), || {
                format!(
                    "two host tasks change {}, on lines {} and {line}, with nothing to order them. A real runtime may \
                     run them at once, or in either order. Pass the earlier task's event as `after:`, or guard both \
                     with a mutex",
                    what(),
                    other.line
                )
            });
        }
        TaskChange { epoch: order.epoch(&mut self.chains), line }
    }
}
