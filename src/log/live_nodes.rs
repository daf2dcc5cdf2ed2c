//! The graph's nodes after the latest event, for a reader that keeps no history.

use super::{CommandInfo, Event, Verdict};
use crate::model::CommandId;
use std::collections::BTreeMap;

/// `T` is what the reader needs of each node.
#[derive(Debug)]
pub struct LiveNodes<T>(BTreeMap<CommandId, T>);

impl<T> Default for LiveNodes<T> {
    fn default() -> Self {
        LiveNodes(BTreeMap::new())
    }
}

impl<T> LiveNodes<T> {
    pub fn observe(&mut self, event: &Event, keep: impl FnOnce(&CommandInfo) -> T) {
        match event {
            Event::Submitted(command) => drop(self.0.insert(command.id, keep(command))),
            Event::Visited { command, verdict: Verdict::Deleted, .. } => drop(self.0.remove(command)),
            _ => {}
        }
    }

    /// In order of submission.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (CommandId, &T)> + ExactSizeIterator {
        self.0.iter().map(|(&id, node)| (id, node))
    }
}
