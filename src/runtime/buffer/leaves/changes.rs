//! How a new command, a horizon or a buffer's death changes its leaves.

use super::{Claim, Leaf, Leaves, Role};
use crate::log::{Cause, Event, LeafExit, LeafList};
use crate::model::{CommandId, Line, MemoryId, Settings, Tracking};
use crate::runtime::Command;
use crate::runtime::buffer::region::Region;
use crate::runtime::draft::{Dependency, Draft};
use crate::runtime::event_writer::EventWriter;
use crate::runtime::graph::Graph;

/// A leaf that was added, or with `exit` removed. It takes effect once the newcomer is in the graph.
pub struct Change {
    command: Command,
    memory: MemoryId,
    list: LeafList,
    exit: Option<LeafExit>,
}

impl Change {
    pub fn apply(self, graph: &mut Graph, log: &mut EventWriter) {
        let Change { command, memory, list, exit } = self;
        let id = command.id();
        match exit {
            None => {
                graph.add_leaf(&command);
                log.note(|| Event::LeafAdded { command: id, memory, list });
            }
            Some(exit) => {
                graph.remove_leaf(&command);
                log.note(|| Event::LeafRemoved { command: id, memory, list, exit });
            }
        }
    }
}

/// One claim, on its way into a buffer's leaves.
pub struct Arrival<'a> {
    pub claim: &'a Claim,
    pub command: &'a Command,
    pub line: Line,
    pub draft: &'a mut Draft,
    /// Where this buffer's edges begin among the draft's.
    pub first_edge: usize,
    pub changes: &'a mut Vec<Change>,
}

impl Arrival<'_> {
    fn add_edge(&mut self, on: &Command, cause: Cause) {
        let memory = Some(self.claim.buffer.id());
        // An allocation's own edge has nothing to be re-linked to.
        let allocation = (self.claim.role != Role::Allocation).then(|| self.claim.allocation.clone());
        self.draft.dependencies.push(Dependency { on: on.clone(), cause, memory, allocation });
    }

    fn add_edge_once(&mut self, on: &Command, cause: Cause) {
        if on != self.command && self.draft.dependencies[self.first_edge..].iter().all(|edge| edge.on != *on) {
            self.add_edge(on, cause);
        }
    }

    fn note(&mut self, command: Command, list: LeafList, exit: Option<LeafExit>) {
        self.changes.push(Change { command, memory: self.claim.buffer.id(), list, exit });
    }

    fn displace(&mut self, leaves: &mut Leaves, list: LeafList, region: &Region) {
        let exit = Some(LeafExit::Replaced(self.command.id()));
        leaves.list(list).extract_near(
            region,
            |leaf| leaf.yield_to(region),
            |leaf| self.note(leaf.command, list, exit),
        );
    }

    fn enter(&mut self, leaves: &mut Leaves, list: LeafList, own: Region, limit: usize, tracking: Tracking) {
        let Claim { role, place, .. } = *self.claim;
        let mut leaf = Leaf { command: self.command.clone(), role, place, line: self.line, own, inherited: None };
        let entries = leaves.list(list);
        let is_full = entries.len() >= limit;
        if let Some(oldest) = entries.pop_front_if(|_| is_full) {
            self.add_edge_once(&oldest.command, Cause::LeafLimit);
            self.note(oldest.command, list, Some(LeafExit::Overflow(self.command.id())));
            let covers_it = tracking == Tracking::Whole && matches!(role, Role::User { .. } | Role::Move);
            if !covers_it && (oldest.role != Role::Allocation || oldest.inherited.is_some()) {
                let mut inherited = oldest.inherited.unwrap_or_default();
                inherited.extend(oldest.own.ranges().iter().filter(|_| oldest.role != Role::Allocation).cloned());
                leaf.inherited = Some(inherited);
            }
        }
        // An allocation that stands in for real work must stay a leaf as long as that work would have.
        if role == Role::Allocation && leaf.inherited.is_some() {
            (leaf.role, leaf.own) = (Role::Move, Region::default());
        }
        self.note(self.command.clone(), list, None);
        entries.push_back(leaf);
    }

    /// Adds an edge to each leaf that the claim must follow. `false_dependency` is told of each edge that is there only
    /// because a kernel asks to write and never does: it gets that kernel's line, and the reader's.
    pub fn add_edges(
        &mut self,
        leaves: &Leaves,
        horizon: Option<&Command>,
        mut false_dependency: impl FnMut(Line, Line),
    ) {
        let claim = self.claim;
        if claim.role == Role::Allocation {
            return;
        }
        let is_overstated = claim.role == Role::User { overstated: true };
        let only_reads = is_overstated || (claim.role == Role::User { overstated: false } && claim.writes.is_empty());
        leaves.writes.for_each_near([&claim.reads, &claim.writes], |leaf| {
            let Some(cause) = leaf.as_writer_for(claim) else { return };
            self.add_edge(&leaf.command, cause);
            if only_reads && leaf.role == (Role::User { overstated: true }) && cause != Cause::LeafLimit {
                false_dependency(leaf.line, self.line);
            }
        });
        if !claim.writes.is_empty() {
            let on_writers = self.first_edge..self.draft.dependencies.len();
            leaves.reads.for_each_near([&claim.writes, &Region::Empty], |leaf| {
                // An empty slice conflicts with nothing, but its leaf must not be dropped unfinished.
                let cause = leaf.as_reader_for(claim).or(leaf.own.is_empty().then_some(Cause::LeafLimit));
                let Some(cause) = cause else { return };
                // With ranges, one command can be in both lists. Each list is in order of id.
                let edges = &self.draft.dependencies[on_writers.clone()];
                if edges.binary_search_by_key(&leaf.command.id(), |edge| edge.on.id()).is_err() {
                    self.add_edge(&leaf.command, cause);
                }
                if is_overstated && cause == Cause::War {
                    false_dependency(self.line, leaf.line);
                }
            });
        }
        if let Some(horizon) = horizon.filter(|_| leaves.behind_horizon) {
            self.add_edge(horizon, Cause::Horizon);
        }
        if self.draft.dependencies.len() == self.first_edge || !matches!(claim.role, Role::User { .. }) {
            self.add_edge_once(&claim.allocation, Cause::Allocation);
        }
    }

    /// Takes the place of the leaves that the claim supersedes, and becomes a leaf itself.
    pub fn join(&mut self, leaves: &mut Leaves, settings: &Settings) {
        let claim = self.claim;

        let (limit, tracking) = (settings.leaf_limit.max(1) as usize, settings.tracking);
        let (replaces, stays) = match claim.role {
            Role::Allocation => (None, &claim.writes),
            Role::Move => (Some(&claim.reads), &claim.reads),
            Role::Replica { .. } => (Some(&claim.writes), &claim.reads),
            Role::User { .. } => (Some(&claim.writes).filter(|writes| !writes.is_empty()), &claim.writes),
        };
        if let Some(region) = replaces {
            self.displace(leaves, LeafList::Write, region);
            if !claim.writes.is_empty() {
                self.displace(leaves, LeafList::Read, &claim.writes);
                leaves.behind_horizon &= tracking == Tracking::Ranges;
            }
        }
        if !stays.is_empty() {
            self.enter(leaves, LeafList::Write, stays.clone(), limit, tracking);
        }
        if let Role::User { .. } = claim.role {
            let mut only_reads = claim.reads.clone();
            only_reads.remove(&claim.writes);
            // Even a command with an empty slice is a leaf, for the buffer's death to wait for.
            if !only_reads.is_empty() || stays.is_empty() {
                self.enter(leaves, LeafList::Read, only_reads, limit, tracking);
            }
        }
    }
}

impl Leaves {
    /// Removes the leaves older than `below`. True if any went.
    pub fn remove_older(
        &mut self,
        graph: &mut Graph,
        log: &mut EventWriter,
        memory: MemoryId,
        below: CommandId,
        exit: LeafExit,
    ) -> bool {
        let mut any = false;
        for list in [LeafList::Read, LeafList::Write] {
            while let Some(Leaf { command, .. }) = self.list(list).pop_front_if(|leaf| leaf.command.id() < below) {
                Change { command, memory, list, exit: Some(exit) }.apply(graph, log);
                any = true;
            }
        }
        any
    }

    /// True if any leaves are left.
    pub fn replace_by_horizon(
        &mut self,
        graph: &mut Graph,
        log: &mut EventWriter,
        memory: MemoryId,
        horizon: CommandId,
    ) -> bool {
        self.behind_horizon |= self.remove_older(graph, log, memory, horizon, LeafExit::Horizon(horizon));
        self.is_known_to_horizons = !(self.reads.is_empty() && self.writes.is_empty());
        self.is_known_to_horizons
    }
}
