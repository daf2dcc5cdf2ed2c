//! Deletes nodes: a file for each policy, and one for the end of a memory, which every policy shares.

mod enqueue;
mod horizon;
mod memory_end;
mod wait;

pub use horizon::Horizons;

use super::Command;
use super::state::State;
use crate::log::{CleanupTrigger, Event, Verdict};

impl State {
    /// Deletes those of `nodes` that nothing keeps and that `wanted` accepts, as one cleanup in the log.
    fn delete_nodes<'a>(
        &mut self,
        trigger: CleanupTrigger,
        nodes: impl IntoIterator<Item = &'a Command>,
        wanted: impl Fn(&super::graph::Node) -> bool,
    ) {
        let mut began = false;
        for command in nodes {
            if self.graph.node(command).is_some_and(|node| node.verdict() == Verdict::Deleted && wanted(node)) {
                if !std::mem::replace(&mut began, true) {
                    self.recorder.note(|| Event::CleanupBegan { trigger });
                }
                self.recorder.note(|| Event::Visited { command: command.id(), via: None, verdict: Verdict::Deleted });
                self.graph.remove(command);
            }
        }
        if began {
            self.recorder.note(|| Event::Relinked);
            self.recorder.note(|| Event::Settled);
        }
    }
}
