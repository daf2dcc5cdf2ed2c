//! The nodes that go with their memory, under every policy.

use crate::log::CleanupTrigger;
use crate::model::{CleanupPolicy, MemoryId};
use crate::runtime::Command;
use crate::runtime::event_writer::EventWriter;
use crate::runtime::graph::{Graph, Node};

impl Graph {
    /// `allocations` go, and so does each of `users` that has no edge to another buffer.
    pub fn clean_up_dead_buffer(
        &mut self,
        log: &mut EventWriter,
        memory: MemoryId,
        allocations: &[Command],
        users: &[Command],
    ) {
        allocations.iter().for_each(|allocation| self.unpin(allocation));
        let only_here =
            |node: &Node| node.links.iter().all(|link| link.allocation().is_none_or(|it| allocations.contains(it)));
        self.delete_nodes(log, CleanupTrigger::MemoryEnded(memory), users.iter().chain(allocations), only_here);
        self.clean_up_enqueued(log);
    }

    /// Deletes explicit memory's allocation and release. One that is a link in a queue's chain is left to the next
    /// walk, which could otherwise never reach what lies behind it.
    pub fn clean_up_freed(&mut self, log: &mut EventWriter, memory: MemoryId, nodes: &[Command]) {
        let walks = self.policy() == CleanupPolicy::Wait;
        let leads_nowhere =
            |node: &Node| node.links.iter().all(|link| link.target().is_none_or(|it| nodes.contains(it)));
        self.delete_nodes(log, CleanupTrigger::MemoryEnded(memory), nodes, |node| {
            !walks || node.walk > 0 || leads_nowhere(node)
        });
    }
}
