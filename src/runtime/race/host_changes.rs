//! Checks the changes that host tasks make to a language's own variables, which are no memory of the runtime's.

use super::clock::Epoch;
use crate::model::{Code, Line};
use crate::runtime::Host;

/// The latest change that a host task made to something.
#[derive(Clone, Copy)]
pub struct TaskChange {
    epoch: Epoch,
    line: Line,
}

impl Host {
    /// Whether this thread is that of a host task.
    pub fn runs_task(&self) -> bool {
        self.state().threads[self.thread].runs_task
    }

    /// Warns unless `previous` happens before this change, which it gives to pass in the next time.
    pub fn check_change(&self, previous: Option<TaskChange>, line: Line, what: impl FnOnce() -> String) -> TaskChange {
        let state = &mut *self.state();
        let order = &mut state.threads[self.thread].order;
        if let Some(other) = previous.filter(|previous| !order.stamp().knows(previous.epoch)) {
            state.recorder.find(Code::HostRace, line, Some(other.line), || {
                format!(
                    "two host tasks change {}, on lines {} and {line}, with nothing to order them. A real runtime may \
                     run them at once, or in either order. Pass the earlier task's event as `after:`, or guard both \
                     with a mutex",
                    what(),
                    other.line
                )
            });
        }
        TaskChange { epoch: order.epoch(&mut state.chains), line }
    }
}
