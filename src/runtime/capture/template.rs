//! A graph while it is captured or built.

use crate::log::{GraphId, GraphNodeKind};
use crate::model::{Name, Site};
use crate::runtime::{ReusableEvent, Submission};
use petgraph::Direction;
use petgraph::dot::{Config, Dot};
use petgraph::stable_graph::StableDiGraph;
use petgraph::visit::{EdgeRef, IntoEdgeReferences};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub use petgraph::stable_graph::NodeIndex;

/// What a node does at each launch.
#[derive(Clone)]
pub enum Step {
    Submit(Submission<'static>),
    /// Waits for whichever record of the event is the latest at the launch.
    Await(ReusableEvent),
    Nothing,
}

impl Step {
    pub fn kind(&self) -> GraphNodeKind {
        match self {
            Step::Submit(Submission::Launch(_) | Submission::GuestLaunch(_)) => GraphNodeKind::Kernel,
            Step::Submit(Submission::Copy(_)) => GraphNodeKind::Copy,
            Step::Submit(Submission::Fill(_)) => GraphNodeKind::Fill,
            Step::Submit(Submission::HostTask { .. }) => GraphNodeKind::HostTask,
            Step::Submit(Submission::Record(_)) => GraphNodeKind::Record,
            Step::Await(_) => GraphNodeKind::WaitEvent,
            _ => GraphNodeKind::Empty,
        }
    }
}

/// `T` is whatever else the language keeps about a node.
#[derive(Clone)]
pub struct Node<T> {
    pub step: Step,
    /// A graph that runs in place of the step.
    pub child: Option<Rc<RefCell<Template<T>>>>,
    pub label: Name,
    pub site: Site,
    pub note: T,
}

/// Edges lead from a node to those that depend on it. They may form a cycle until the graph is instantiated.
#[derive(Clone)]
pub struct Template<T> {
    graph: StableDiGraph<Node<T>, ()>,
    /// What the log calls it, until it changes.
    pub(super) logged: Option<GraphId>,
}

/// A node of a graph whose child graphs have been opened up.
#[derive(Clone)]
pub(super) struct Flat<T> {
    pub node: Node<T>,
    /// Its place in the outermost graph, unless it came from a child.
    pub index: Option<NodeIndex>,
    pub after: Vec<u32>,
}

impl<T> Default for Template<T> {
    fn default() -> Self {
        Template { graph: StableDiGraph::default(), logged: None }
    }
}

impl<T: Clone> Template<T> {
    pub fn add(&mut self, node: Node<T>, after: &[NodeIndex]) -> NodeIndex {
        self.logged = None;
        let index = self.graph.add_node(node);
        for &earlier in after {
            if self.graph.contains_node(earlier) {
                self.graph.add_edge(earlier, index, ());
            }
        }
        index
    }

    pub fn remove(&mut self, node: NodeIndex) {
        self.logged = None;
        self.graph.remove_node(node);
    }

    /// False if that would change nothing, or would make a node depend on itself.
    pub fn set_edge(&mut self, from: NodeIndex, to: NodeIndex, present: bool) -> bool {
        self.logged = None;
        match self.graph.find_edge(from, to) {
            Some(edge) if !present => self.graph.remove_edge(edge).is_some(),
            None if present && from != to && [from, to].iter().all(|&end| self.graph.contains_node(end)) => {
                self.graph.add_edge(from, to, ());
                true
            }
            _ => false,
        }
    }

    pub fn node(&self, index: NodeIndex) -> Option<&Node<T>> {
        self.graph.node_weight(index)
    }

    pub fn node_mut(&mut self, index: NodeIndex) -> Option<&mut Node<T>> {
        self.logged = None;
        self.graph.node_weight_mut(index)
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeIndex> {
        self.graph.node_indices()
    }

    pub fn edges(&self) -> impl Iterator<Item = (NodeIndex, NodeIndex)> {
        self.graph.edge_references().map(|edge| (edge.source(), edge.target()))
    }

    pub fn dependencies(&self, node: NodeIndex) -> Vec<NodeIndex> {
        self.neighbours(node, Direction::Incoming)
    }

    pub fn dependents(&self, node: NodeIndex) -> Vec<NodeIndex> {
        self.neighbours(node, Direction::Outgoing)
    }

    pub fn dot(&self) -> String {
        let labels = self.graph.map(|_, node| node.label.clone(), |_, ()| "");
        Dot::with_config(&labels, &[Config::EdgeNoLabel]).to_string()
    }

    fn neighbours(&self, node: NodeIndex, direction: Direction) -> Vec<NodeIndex> {
        let mut found: Vec<NodeIndex> = self.graph.neighbors_directed(node, direction).collect();
        found.sort();
        found
    }

    /// Every node after its dependencies, and otherwise in the order of adding. None if there is a cycle.
    pub(super) fn flatten(&self) -> Option<Vec<Flat<T>>> {
        let mut flat = Vec::new();
        self.flatten_into(&mut flat, &[], true)?;
        Some(flat)
    }

    /// Puts the graph after `before`, and gives the positions that stand for its end.
    ///
    /// Of the nodes that are ready, the oldest goes first. petgraph's topological sorts promise no such order.
    fn flatten_into(&self, flat: &mut Vec<Flat<T>>, before: &[u32], is_outermost: bool) -> Option<Vec<u32>> {
        let mut waiting: BTreeMap<NodeIndex, usize> =
            self.nodes().map(|node| (node, self.dependencies(node).len())).collect();
        let mut ready: BTreeSet<NodeIndex> = self.nodes().filter(|node| waiting[node] == 0).collect();
        let mut ends: BTreeMap<NodeIndex, Vec<u32>> = BTreeMap::new();
        let mut last = BTreeSet::new();
        while let Some(index) = ready.pop_first() {
            let earlier: BTreeSet<u32> = self.dependencies(index).iter().flat_map(|it| &ends[it]).copied().collect();
            let after = if earlier.is_empty() { before.to_vec() } else { earlier.into_iter().collect() };
            let node = &self.graph[index];
            let end = if let Some(child) = &node.child {
                child.borrow().flatten_into(flat, &after, false)?
            } else {
                flat.push(Flat { node: node.clone(), index: is_outermost.then_some(index), after });
                vec![flat.len() as u32 - 1]
            };
            let dependents = self.dependents(index);
            if dependents.is_empty() {
                last.extend(&end);
            }
            for later in dependents {
                let count = waiting.get_mut(&later)?;
                *count -= 1;
                ready.extend((*count == 0).then_some(later));
            }
            ends.insert(index, end);
        }
        let end = if last.is_empty() { before.to_vec() } else { last.into_iter().collect() };
        (ends.len() == waiting.len()).then_some(end)
    }
}
