//! Follows nodes and buffers from one dump to the next, although their addresses are reused.

use super::dump::{Dump, DumpEdge, Node};
use super::label::NodeKind;
use crate::log::DumpedMode;
use crate::model::{CommandId, MemoryId, Name};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::ops::Range;

/// A command of the real runtime. Its position in [`Series::commands`] is its id.
pub struct Command {
    pub address: Box<str>,
    /// The node's label, as DPC++ wrote it.
    pub text: Box<str>,
    /// Its own buffer if it is an allocation.
    pub allocates: Option<MemoryId>,
    /// The allocations between which it copies.
    pub moves: Option<(CommandId, CommandId)>,
    /// As first seen.
    pub edges: Vec<Dependency>,
}

#[derive(Clone, Copy)]
pub struct Dependency {
    pub on: CommandId,
    pub mode: DumpedMode,
    pub memory: MemoryId,
    /// A dump does not print the allocation that an edge concerns, but a later one shows where it was re-linked.
    pub allocation: Option<CommandId>,
}

/// How a dump differs from the one before.
pub struct Change {
    pub file: Name,
    pub deleted: Vec<CommandId>,
    pub ended: Vec<MemoryId>,
    pub created: Range<u32>,
    pub added: Range<u32>,
    pub live_count: usize,
}

#[derive(Default)]
pub struct Series {
    pub commands: Vec<Command>,
    /// Each buffer's address.
    pub buffers: Vec<Box<str>>,
    pub changes: Vec<Change>,
    pub dangling_edges: usize,
    live: FxHashMap<Box<str>, CommandId>,
    live_buffers: FxHashMap<Box<str>, MemoryId>,
}

type EdgeKey = (CommandId, DumpedMode, MemoryId);

impl Series {
    pub fn push(&mut self, file: Name, dump: &Dump) {
        let mut ids = self.recognise(dump);
        let survivors: FxHashSet<_> = ids.iter().flatten().copied().collect();
        let deleted = self.delete_all_but(&survivors);
        let ended = self.end_buffers(&survivors, &deleted);
        let (first_buffer, first_command) = (self.buffers.len() as u32, self.commands.len() as u32);
        for (position, node) in dump.nodes.iter().enumerate() {
            match ids[position] {
                Some(survivor) if !deleted.is_empty() => {
                    self.learn_relinks(survivor, node, &ids, &survivors);
                    self.drop_edges_of(&ended, survivor, &survivors);
                }
                Some(_) => {}
                None => ids[position] = Some(self.add(node, &ids)),
            }
        }
        let (created, added) = (first_buffer..self.buffers.len() as u32, first_command..self.commands.len() as u32);
        self.find_copied_allocations(dump, &ids);
        let ended = ended.into_keys().collect();
        self.dangling_edges += dump.dangling_edges;
        self.changes.push(Change { file, deleted, ended, created, added, live_count: self.live.len() });
    }

    /// For each node, the command of the last dump that it still is.
    fn recognise(&self, dump: &Dump) -> Vec<Option<CommandId>> {
        let pass = |barred: &FxHashSet<usize>| {
            let mut ids = Vec::with_capacity(dump.nodes.len());
            for (position, node) in dump.nodes.iter().enumerate() {
                ids.push(self.survivor(node, &ids).filter(|_| !barred.contains(&position)));
            }
            ids
        };
        let ids = pass(&FxHashSet::default());
        let survivors: FxHashSet<_> = ids.iter().flatten().copied().collect();
        let is_impostor =
            |&at: &usize| ids[at].is_some_and(|id| self.lost_an_edge(id, &dump.nodes[at], &ids, &survivors));
        let impostors: FxHashSet<_> = (0..ids.len()).filter(is_impostor).collect();
        if impostors.is_empty() { ids } else { pass(&impostors) }
    }

    /// An edge lasts as long as its target and its buffer, so a node that lacks such an edge is another command.
    fn lost_an_edge(
        &self,
        id: CommandId,
        node: &Node,
        ids: &[Option<CommandId>],
        survivors: &FxHashSet<CommandId>,
    ) -> bool {
        let shown: FxHashSet<_> = node.edges.iter().filter_map(|edge| self.key(edge, ids)).collect();
        let buffers: FxHashSet<_> = shown.iter().map(|&(.., memory)| memory).collect();
        self.commands[id.index()].edges.iter().any(|edge| {
            survivors.contains(&edge.on)
                && buffers.contains(&edge.memory)
                && !shown.contains(&(edge.on, edge.mode, edge.memory))
        })
    }

    /// The command that this node was in the last dump. Cleanup only drops edges or re-links them to allocations that
    /// were already there, so any other edge shows that a new command has taken the address.
    fn survivor(&self, node: &Node, ids: &[Option<CommandId>]) -> Option<CommandId> {
        let id = *self.live.get(node.address)?;
        let old = &self.commands[id.index()];
        if *old.text != *node.text || node.edges.len() > old.edges.len() {
            return None;
        }
        let targets: FxHashSet<_> = old.edges.iter().map(|edge| (edge.on, edge.mode, edge.memory)).collect();
        let uses: FxHashSet<_> = old.edges.iter().map(|edge| (edge.mode, edge.memory)).collect();
        let is_old = |(on, mode, memory): EdgeKey| {
            let may_be_relinked = on < id && self.commands[on.index()].allocates == Some(memory);
            targets.contains(&(on, mode, memory)) || (may_be_relinked && uses.contains(&(mode, memory)))
        };
        node.edges.iter().all(|edge| self.key(edge, ids).is_some_and(is_old)).then_some(id)
    }

    fn key(&self, edge: &DumpEdge, ids: &[Option<CommandId>]) -> Option<EdgeKey> {
        Some((ids[edge.on]?, edge.mode, *self.live_buffers.get(edge.buffer)?))
    }

    fn delete_all_but(&mut self, survivors: &FxHashSet<CommandId>) -> Vec<CommandId> {
        let mut deleted: Vec<_> = self.live.extract_if(|_, id| !survivors.contains(id)).map(|(_, id)| id).collect();
        deleted.sort_unstable();
        deleted
    }

    /// A buffer has died when the last of its allocations goes. Gives each such buffer with one of them.
    fn end_buffers(
        &mut self,
        survivors: &FxHashSet<CommandId>,
        deleted: &[CommandId],
    ) -> BTreeMap<MemoryId, CommandId> {
        let with_buffer = |&id: &CommandId| Some((self.commands[id.index()].allocates?, id));
        let mut ended: BTreeMap<_, _> = deleted.iter().filter_map(with_buffer).collect();
        for (memory, _) in survivors.iter().filter_map(with_buffer) {
            ended.remove(&memory);
        }
        for memory in ended.keys() {
            self.live_buffers.remove(&self.buffers[memory.index()]);
        }
        ended
    }

    /// An edge between two survivors goes with its buffer, which the log says by naming the deleted allocation.
    fn drop_edges_of(
        &mut self,
        ended: &BTreeMap<MemoryId, CommandId>,
        id: CommandId,
        survivors: &FxHashSet<CommandId>,
    ) {
        for edge in self.commands[id.index()].edges.iter_mut().filter(|edge| survivors.contains(&edge.on)) {
            edge.allocation = edge.allocation.or(ended.get(&edge.memory).copied());
        }
    }

    /// Points each edge that has lost its target at the allocation that the dump now shows in its place.
    fn learn_relinks(
        &mut self,
        id: CommandId,
        node: &Node,
        ids: &[Option<CommandId>],
        survivors: &FxHashSet<CommandId>,
    ) {
        let mut unexplained: FxHashMap<_, Vec<CommandId>> = FxHashMap::default();
        for (on, mode, memory) in node.edges.iter().rev().filter_map(|edge| self.key(edge, ids)) {
            if self.commands[on.index()].allocates.is_some() {
                unexplained.entry((mode, memory)).or_default().push(on);
            }
        }
        let edges = &mut self.commands[id.index()].edges;
        for edge in edges.iter() {
            let shown = unexplained.entry((edge.mode, edge.memory)).or_default();
            if let Some(at) = shown.iter().rposition(|&on| Some(on) == edge.allocation) {
                shown.remove(at);
            }
        }
        for edge in edges.iter_mut().filter(|edge| edge.allocation.is_none() && !survivors.contains(&edge.on)) {
            edge.allocation = unexplained.get_mut(&(edge.mode, edge.memory)).and_then(Vec::pop);
        }
    }

    fn add(&mut self, node: &Node, ids: &[Option<CommandId>]) -> CommandId {
        let allocates = match node.label.kind {
            NodeKind::Allocation { buffer, .. } => Some(self.buffer(buffer)),
            _ => None,
        };
        let mut edges = Vec::with_capacity(node.edges.len());
        for edge in &node.edges {
            let on = ids[edge.on].expect("a dump lists a node after those that it waits for");
            let allocation = self.commands[on.index()].allocates.map(|_| on);
            edges.push(Dependency { on, mode: edge.mode, memory: self.buffer(edge.buffer), allocation });
        }
        let id = CommandId(self.commands.len() as u32);
        self.commands.push(Command {
            address: node.address.into(),
            text: node.text.into(),
            allocates,
            moves: None,
            edges,
        });
        self.live.insert(node.address.into(), id);
        id
    }

    fn buffer(&mut self, address: &str) -> MemoryId {
        *self.live_buffers.entry(address.into()).or_insert_with(|| {
            self.buffers.push(address.into());
            MemoryId(self.buffers.len() as u32 - 1)
        })
    }

    fn find_copied_allocations(&mut self, dump: &Dump, ids: &[Option<CommandId>]) {
        for (node, id) in dump.nodes.iter().zip(ids.iter().flatten()) {
            if let NodeKind::Move { from, to } = node.label.kind {
                let ends = self.live.get(from).copied().zip(self.live.get(to).copied());
                let moves = &mut self.commands[id.index()].moves;
                *moves = moves.or(ends);
            }
        }
    }
}
