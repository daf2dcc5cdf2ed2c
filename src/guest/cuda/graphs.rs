//! Building graphs, node by node.

use super::api::Api;
use super::error::{CallResult, Status, require};
use super::operation::{Note, Operation};
use crate::model::{Code, Name};
use crate::runtime::capture::{Node, NodeIndex, Template};
use std::cell::RefCell;
use std::rc::Rc;

/// Nodes in all graphs at once. A child graph is copied, so a few calls could otherwise ask for any number.
const MOST_NODES: usize = 1 << 20;
const MOST_NESTING: u32 = 32;

pub type Shared = Rc<RefCell<Template<Note>>>;

pub struct Graph {
    template: Shared,
    pub name: Option<Name>,
    /// A child graph belongs to its node.
    is_child: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeType {
    Kernel,
    Memcpy,
    Memset,
    Host,
    Graph,
    Empty,
    WaitEvent,
    EventRecord,
    MemAlloc = 10,
    MemFree,
}

impl Api<'_> {
    pub fn template(&self, graph: u32) -> CallResult<Shared> {
        let found = self.session().graphs.get(&graph).map(|graph| graph.template.clone());
        found.map_or_else(|| Status::InvalidValue.because("the graph was never made, or has been destroyed"), Ok)
    }

    /// A node's graph, and its place there.
    pub fn place_of(&self, node: u32) -> CallResult<(u32, NodeIndex)> {
        let found = self.session().nodes.get(&node).copied();
        found.map_or_else(|| Status::InvalidValue.because("a node was never added, or has been destroyed"), Ok)
    }

    pub fn index_in(&self, graph: u32, node: u32) -> CallResult<NodeIndex> {
        let (owner, index) = self.place_of(node)?;
        require(owner == graph, "a node belongs to another graph").map(|()| index)
    }

    pub fn new_graph(&self, name: Option<Name>) -> u32 {
        let mut session = self.session();
        let handle = session.new_handle();
        session.graphs.insert(handle, Graph { template: Rc::default(), name, is_child: false });
        handle
    }

    pub fn create_graph(&self, out: u32) -> CallResult {
        self.give(out, self.new_graph(self.name_at(out)))
    }

    pub fn clone_graph(&self, out: u32, graph: u32) -> CallResult {
        self.check_out(out)?;
        let clone = self.copy_graph(graph, 0)?;
        let name = self.name_at(out);
        self.session().graphs.entry(clone).and_modify(|graph| graph.name = name);
        self.give(out, clone)
    }

    /// A copy whose nodes, and whose children's, have handles of their own. `depth` is 0 unless it will be a child.
    fn copy_graph(&self, graph: u32, depth: u32) -> CallResult<u32> {
        if depth > MOST_NESTING {
            return self.fatal(Code::Limit, format!("the limit is {MOST_NESTING} graphs inside each other"));
        }
        let mut copy = self.template(graph)?.borrow().clone();
        let handle = self.session().new_handle();
        for index in copy.nodes().collect::<Vec<_>>() {
            let Some(node) = copy.node_mut(index) else { continue };
            node.note.original = std::mem::replace(&mut node.note.handle, self.new_node_handle()?);
            self.session().nodes.insert(node.note.handle, (handle, index));
            if node.note.kind == NodeType::Graph {
                let child = self.copy_graph(node.note.parameters[0], depth + 1)?;
                (node.child, node.note.parameters) = (Some(self.template(child)?), vec![child]);
            }
        }
        let template = Rc::new(RefCell::new(copy));
        self.session().graphs.insert(handle, Graph { template, name: None, is_child: depth > 0 });
        Ok(handle)
    }

    fn new_node_handle(&self) -> CallResult<u32> {
        if self.session().nodes.len() >= MOST_NODES {
            return self.fatal(Code::Limit, format!("the limit is {MOST_NODES} nodes in all graphs at once"));
        }
        Ok(self.session().new_handle())
    }

    pub async fn destroy_graph(&self, graph: u32) -> CallResult {
        self.template(graph)?;
        let is_in_use = {
            let session = self.session();
            session.graphs[&graph].is_child || session.captures.contains_key(&graph)
        };
        require(!is_in_use, "the graph belongs to a node, or to a capture that is under way")?;
        self.forget_graph(graph);
        self.free_unowned_graph_memory().await
    }

    pub fn forget_graph(&self, graph: u32) {
        let mut graphs = vec![graph];
        let session = &mut *self.session();
        while let Some(handle) = graphs.pop() {
            let Some(graph) = session.graphs.remove(&handle) else { continue };
            let template = graph.template.borrow();
            for Node { note, .. } in template.nodes().filter_map(|index| template.node(index)) {
                session.nodes.remove(&note.handle);
                graphs.extend(note.parameters.first().filter(|_| note.kind == NodeType::Graph));
            }
        }
    }

    /// Gives the node's handle and place.
    pub fn insert_node(&self, graph: u32, mut node: Node<Note>, after: &[NodeIndex]) -> CallResult<(u32, NodeIndex)> {
        let handle = self.new_node_handle()?;
        node.note.handle = handle;
        let index = self.template(graph)?.borrow_mut().add(node, after);
        self.session().nodes.insert(handle, (graph, index));
        Ok((handle, index))
    }

    /// Checks the four arguments that every new node has, and gives its dependencies.
    pub fn check_new_node(&self, [out, graph, after, count]: [u32; 4]) -> CallResult<Vec<NodeIndex>> {
        self.check_out(out)?;
        self.template(graph)?;
        let after = self.read_list(after, count)?.into_iter().map(|node| self.index_in(graph, node));
        let mut after = after.collect::<CallResult<Vec<_>>>()?;
        after.sort();
        after.dedup();
        require(after.len() == count as usize, "a dependency is given twice").map(|()| after)
    }

    pub fn add_node(&self, place @ [out, graph, ..]: [u32; 4], operation: Operation) -> CallResult {
        let after = self.check_new_node(place)?;
        self.give(out, self.insert_node(graph, self.node_of(operation), &after)?.0)
    }

    pub fn empty_node(&self) -> Operation {
        Operation::new(NodeType::Empty, "empty", Vec::new(), &[])
    }

    pub fn add_child(&self, place @ [out, graph, ..]: [u32; 4], child: u32) -> CallResult {
        let after = self.check_new_node(place)?;
        // A child that could grow children of its own would escape the limit on nesting.
        if self.session().graphs[&graph].is_child {
            return Status::NotSupported.because("a graph that is already a child cannot be given one here");
        }
        let child = self.copy_graph(child, 1)?;
        let node = self.node_of(Operation::new(NodeType::Graph, "graph", Vec::new(), &[child]));
        self.give(out, self.insert_node(graph, Node { child: Some(self.template(child)?), ..node }, &after)?.0)
    }

    pub fn destroy_node(&self, node: u32) -> CallResult {
        let (note, (graph, index)) = (self.note(node)?, self.place_of(node)?);
        if note.kind == NodeType::Graph {
            self.forget_graph(note.parameters[0]);
        }
        self.template(graph)?.borrow_mut().remove(index);
        self.session().nodes.remove(&node);
        Ok(())
    }

    pub fn set_edges(&self, graph: u32, [from, to]: [u32; 2], count: u32, present: bool) -> CallResult {
        let template = self.template(graph)?;
        for (from, to) in self.read_list(from, count)?.into_iter().zip(self.read_list(to, count)?) {
            let (from, to) = (self.index_in(graph, from)?, self.index_in(graph, to)?);
            let why =
                if present { "an edge is there already, or leads to its own node" } else { "an edge is not there" };
            require(template.borrow_mut().set_edge(from, to, present), why)?;
        }
        Ok(())
    }

    /// Replaces a node's operation, in its graph or else in one instantiation.
    pub fn set_node(&self, exec: Option<u32>, handle: u32, operation: Operation) -> CallResult {
        let fresh = self.node_of(operation);
        let replace = |node: Option<&mut Node<Note>>| {
            let Some(node) = node.filter(|node| node.note.kind == fresh.note.kind) else {
                return Status::InvalidValue.because("the node is of another type");
            };
            require(exec.is_none() || fresh.child.is_none(), "an instantiated node cannot take several slices")?;
            let note = Note { handle, original: node.note.original, ..fresh.note.clone() };
            *node = Node { note, site: node.site, ..fresh.clone() };
            Ok(())
        };
        if let Some(exec) = exec {
            let (executable, index) = self.node_in_exec(exec, handle)?;
            return replace(executable.borrow_mut().node_mut(index));
        }
        let (graph, index) = self.place_of(handle)?;
        replace(self.template(graph)?.borrow_mut().node_mut(index))
    }
}
