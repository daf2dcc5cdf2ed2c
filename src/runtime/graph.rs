//! The command graph's live nodes. It does not drive execution, so cleanup may delete a node that still runs.
//!
//! Edges are fields of the node that depends, and nothing lists a node's users: an allocation, or a writer with a
//! million readers, would make each removal slow. Re-linking is implied instead. An edge whose target is deleted
//! points at the allocation that it names, and is gone if that is deleted too.

use super::Command;
use super::draft::{Draft, Pin};
use crate::log::{CommandKind, Verdict};
use crate::model::{CleanupPolicy, CommandId};
use slab::Slab;
use smallvec::SmallVec;
use std::collections::BTreeSet;

pub struct Link {
    on: Command,
    allocation: Option<Command>,
}

impl Link {
    pub fn target(&self) -> Option<&Command> {
        if self.on.is_live() { Some(&self.on) } else { self.allocation() }
    }

    pub fn allocation(&self) -> Option<&Command> {
        self.allocation.as_ref().filter(|allocation| allocation.is_live())
    }
}

pub struct Node {
    pub links: SmallVec<[Link; 1]>,
    /// Its entries in all leaf lists.
    leaves: u32,
    pin: Option<Pin>,
    /// Whether the `enqueue` policy may delete it. A host task qualifies only once it has finished.
    enqueued: bool,
    /// It goes with its memory, not when it is enqueued.
    is_release: bool,
    /// The last walk that met it, or 0.
    pub walk: u64,
    /// The longest path that ends here.
    pub depth: u32,
    pub has_user: bool,
}

impl Node {
    pub fn verdict(&self) -> Verdict {
        match self.pin {
            Some(Pin::Allocation) => Verdict::KeptAllocation,
            Some(Pin::Accessor) => Verdict::KeptAccessor,
            None if self.leaves > 0 => Verdict::KeptLeaf,
            None => Verdict::Deleted,
        }
    }
}

pub struct Graph {
    nodes: Slab<Node>,
    policy: CleanupPolicy,
    pub peak: usize,
    pub walks: u64,
    /// Under `wait`, the nodes that a walk has kept and that the next to meet them will delete.
    stale: BTreeSet<CommandId>,
    /// Under `enqueue`, the nodes that can go now.
    pub doomed: Vec<Command>,
}

impl Graph {
    pub fn new(policy: CleanupPolicy) -> Graph {
        Graph { nodes: Slab::new(), policy, peak: 0, walks: 0, stale: BTreeSet::new(), doomed: Vec::new() }
    }

    pub fn policy(&self) -> CleanupPolicy {
        self.policy
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, command: &Command) -> Option<&Node> {
        command.node().map(|slot| &self.nodes[slot])
    }

    pub fn node_mut(&mut self, command: &Command) -> Option<&mut Node> {
        command.node().map(|slot| &mut self.nodes[slot])
    }

    pub fn add(&mut self, command: &Command, draft: &Draft) {
        let (mut links, mut depth) = (SmallVec::with_capacity(draft.dependencies.len()), 0);
        for edge in &draft.dependencies {
            if let Some(node) = self.node_mut(&edge.on) {
                (node.has_user, depth) = (true, depth.max(node.depth));
            }
            links.push(Link { on: edge.on.clone(), allocation: edge.allocation.clone() });
        }
        let (pin, is_release, depth) =
            (draft.pin, matches!(draft.kind, CommandKind::Release { .. }), depth.saturating_add(1));
        let node = Node { links, leaves: 0, pin, enqueued: false, is_release, walk: 0, depth, has_user: false };
        command.set_node(Some(self.nodes.insert(node)));
        self.peak = self.peak.max(self.nodes.len());
    }

    pub fn remove(&mut self, command: &Command) {
        if let Some(slot) = command.node() {
            if self.nodes.remove(slot).walk > 0 {
                self.stale.remove(&command.id());
            }
            command.set_node(None);
        }
    }

    /// A walk that has no new node to reach need not go below this id.
    pub fn oldest_stale(&self) -> Option<CommandId> {
        self.stale.first().copied()
    }

    /// Marks a node as met by the current walk, unless it was already, or is below `floor` and would be kept again.
    pub fn meet(&mut self, command: &Command, floor: CommandId) -> bool {
        let Some(node) = command.node().map(|slot| &mut self.nodes[slot]).filter(|node| node.walk != self.walks) else {
            return false;
        };
        let is_stale = node.walk > 0 && node.verdict() == Verdict::Deleted && self.stale.remove(&command.id());
        let meets = node.walk == 0 || is_stale || command.id() >= floor;
        if meets {
            node.walk = self.walks;
        }
        meets
    }

    pub fn meet_dependencies(&mut self, command: &Command, floor: CommandId, mut met: impl FnMut(Command)) {
        let Some(slot) = command.node() else { return };
        for index in 0..self.nodes[slot].links.len() {
            if let Some(target) =
                self.nodes[slot].links[index].target().cloned().filter(|target| self.meet(target, floor))
            {
                met(target);
            }
        }
    }

    pub fn add_leaf(&mut self, command: &Command) {
        self.node_mut(command).expect("a command becomes a leaf as it is added").leaves += 1;
    }

    pub fn remove_leaf(&mut self, command: &Command) {
        self.loosen(command, |node| node.leaves -= 1);
    }

    pub fn unpin(&mut self, command: &Command) {
        self.loosen(command, |node| node.pin = None);
    }

    pub fn mark_enqueued(&mut self, command: &Command) {
        self.loosen(command, |node| node.enqueued = !node.is_release);
    }

    fn loosen(&mut self, command: &Command, change: impl FnOnce(&mut Node)) {
        let Some(node) = command.node().map(|slot| &mut self.nodes[slot]) else { return };
        change(node);
        match self.policy {
            _ if node.verdict() != Verdict::Deleted => {}
            CleanupPolicy::Enqueue if node.enqueued => self.doomed.push(command.clone()),
            CleanupPolicy::Wait if node.walk > 0 => _ = self.stale.insert(command.id()),
            _ => {}
        }
    }
}
