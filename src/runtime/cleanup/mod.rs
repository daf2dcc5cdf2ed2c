//! Deletes nodes: a file for each policy, and one for the end of a memory, which every policy shares.

mod enqueue;
mod horizon;
mod memory_end;
mod wait;

pub use horizon::Horizons;

use super::Command;
use super::event_writer::EventWriter;
use super::graph::{Graph, Node};
use crate::log::{CleanupTrigger, Event, Verdict};

impl Graph {
    /// Deletes those of `nodes` that nothing keeps and that `wanted` accepts, as one cleanup in the log.
    fn delete_nodes<'a>(
        &mut self,
        log: &mut EventWriter,
        trigger: CleanupTrigger,
        nodes: impl IntoIterator<Item = &'a Command>,
        wanted: impl Fn(&Node) -> bool,
    ) {
        let mut began = false;
        for command in nodes {
            if self.node(command).is_some_and(|node| node.verdict() == Verdict::Deleted && wanted(node)) {
                if !std::mem::replace(&mut began, true) {
                    log.note(|| Event::CleanupBegan { trigger });
                }
                log.note(|| Event::Visited { command: command.id(), via: None, verdict: Verdict::Deleted });
                self.remove(command);
            }
        }
        if began {
            log.note(|| Event::Relinked);
            log.note(|| Event::Settled);
        }
    }
}
