//! What any submission can be given.

use crate::model::Name;
use crate::runtime::Command;

/// What any submission can be given.
#[derive(Clone, Default)]
pub struct Options {
    /// Commands that must finish first.
    pub after: Vec<Command>,
    /// Its label in the log.
    pub name: Option<Name>,
    /// Replaces its whole simulated duration, in nanoseconds.
    pub cost: Option<u64>,
    /// Makes it fail when it runs. The next wait that covers it gives `launch_failed`.
    pub fail: bool,
}
