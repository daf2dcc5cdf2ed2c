//! One dump as a graph, with every node after those that it waits for.

use super::label::{self, NodeKind, NodeLabel};
use crate::import::dot::{self, SyntaxError};
use crate::import::{FileKind, Problem, printable};
use crate::log::DumpedMode;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rustc_hash::FxHashMap;

pub struct Dump<'a> {
    pub nodes: Vec<Node<'a>>,
    /// Edges that name a node which the file does not declare.
    pub dangling_edges: usize,
}

pub struct Node<'a> {
    pub address: &'a str,
    /// The part of its label that never changes. An allocation gains its link when its partner is made.
    pub text: &'a str,
    pub label: NodeLabel<'a>,
    pub edges: Vec<DumpEdge<'a>>,
}

pub struct DumpEdge<'a> {
    /// A position in [`Dump::nodes`].
    pub on: usize,
    pub mode: DumpedMode,
    pub buffer: &'a str,
}

impl<'a> Dump<'a> {
    pub fn parse(text: &'a str, kind: FileKind) -> Result<Self, Problem> {
        let statements = dot::parse(text).map_err(|error| syntax_problem(text, kind, &error))?;
        if statements.iter().any(|statement| !statement.subgraph.is_empty()) {
            return Err(syntax_problem(text, kind, &SyntaxError::Nested));
        }
        let mut dump = Dump { nodes: Vec::new(), dangling_edges: 0 };
        let mut positions = FxHashMap::default();
        for statement in statements.iter().filter(|statement| statement.target.is_none()) {
            let label = NodeLabel::parse(statement.label);
            let label = label.ok_or_else(|| damaged(text, statement.offset, "this node's label is not DPC++'s"))?;
            if positions.insert(statement.node, dump.nodes.len()).is_some() {
                return Err(damaged(text, statement.offset, "this node is declared twice"));
            }
            let text = statement.label.split_once(" Link :").map_or(statement.label, |(before, _)| before);
            dump.nodes.push(Node { address: statement.node, text, label, edges: Vec::new() });
        }
        for (statement, target) in statements.iter().filter_map(|statement| Some((statement, statement.target?))) {
            let edge = label::parse_edge(statement.label);
            let (mode, buffer) = edge.ok_or_else(|| damaged(text, statement.offset, "this edge has no access mode"))?;
            match (positions.get(statement.node), positions.get(target)) {
                (Some(&user), Some(&on)) => dump.nodes[user].edges.push(DumpEdge { on, mode, buffer }),
                _ => dump.dangling_edges += 1,
            }
        }
        dump.sort()?;
        Ok(dump)
    }

    /// A file lists nodes in no useful order. Allocations go first, as far as their own edges allow.
    fn sort(&mut self) -> Result<(), Problem> {
        let mut graph = DiGraph::<(), ()>::new();
        let all: Vec<_> = self.nodes.iter().map(|_| graph.add_node(())).collect();
        for (user, node) in self.nodes.iter().enumerate() {
            graph.extend_with_edges(node.edges.iter().map(|edge| (all[user], all[edge.on])));
        }
        let is_allocation = |at: &&NodeIndex| matches!(self.nodes[at.index()].label.kind, NodeKind::Allocation { .. });
        let (mut ranks, mut next) = (vec![0; all.len()], 0);
        let mut walk = DfsPostOrder::empty(&graph);
        for &root in all.iter().filter(is_allocation).chain(&all) {
            walk.move_to(root);
            while let Some(node) = walk.next(&graph) {
                ranks[node.index()] = next;
                next += 1;
            }
        }
        let mut ranked: Vec<_> = ranks.iter().copied().zip(self.nodes.drain(..)).collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        for (rank, mut node) in ranked {
            node.edges.iter_mut().for_each(|edge| edge.on = ranks[edge.on]);
            if node.edges.iter().any(|edge| edge.on >= rank) {
                return Err(Problem::Cycle(printable(node.address)));
            }
            self.nodes.push(node);
        }
        Ok(())
    }
}

fn syntax_problem(text: &str, kind: FileKind, error: &SyntaxError) -> Problem {
    match *error {
        SyntaxError::NotAGraph => Problem::Unknown(kind),
        SyntaxError::Nested => Problem::OtherGraph("with nested subgraphs"),
        SyntaxError::CutOff => Problem::CutOff { line: text.lines().count() },
        SyntaxError::Unexpected { offset } => {
            let found: String = text[offset..].lines().next().unwrap_or_default().chars().take(20).collect();
            damaged(text, offset, &format!("`{found}` is not expected here"))
        }
    }
}

/// A fault in a graph that has nothing of DPC++ about it is not worth placing.
fn damaged(text: &str, offset: usize, cause: &str) -> Problem {
    if !text.contains("ID = ") {
        return Problem::OtherGraph("from another tool");
    }
    Problem::Damaged { line: 1 + text[..offset].matches('\n').count(), cause: printable(cause) }
}
