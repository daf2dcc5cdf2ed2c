//! Listing a graph's nodes and edges, and reading a node's parameters back.

use super::api::Api;
use super::error::{CallResult, Status, require};
use super::graphs::NodeType;
use super::operation::Note;
use crate::runtime::capture::NodeIndex;

/// Where a kernel node's parameters hold the pointer to its arguments.
const ARGUMENTS_AT: usize = 8;

impl Api<'_> {
    pub fn note(&self, node: u32) -> CallResult<Note> {
        let (graph, index) = self.place_of(node)?;
        let note = self.template(graph)?.borrow().node(index).map(|node| node.note.clone());
        note.map_or_else(|| Status::InvalidValue.because("the node has been destroyed"), Ok)
    }

    pub fn handles_of(&self, graph: u32, nodes: impl IntoIterator<Item = NodeIndex>) -> CallResult<Vec<u32>> {
        let template = self.template(graph)?;
        let template = template.borrow();
        Ok(nodes.into_iter().filter_map(|index| Some(template.node(index)?.note.handle)).collect())
    }

    /// With no array it gives just the count. Else the count says how much room there is, and spare room gets nulls.
    fn give_handles(&self, lists: &[(u32, Vec<u32>)], out_count: u32) -> CallResult {
        let mut count = lists[0].1.len() as u32;
        if lists.iter().any(|(out, _)| *out != 0) {
            let room: u32 = self.read(out_count)?;
            count = count.min(room);
            for (out, handles) in lists {
                for index in 0..room {
                    let handle = handles.get(index as usize).copied().unwrap_or_default();
                    self.give(out.saturating_add(index.saturating_mul(4)), handle)?;
                }
            }
        }
        self.give(out_count, count)
    }

    pub fn give_nodes(&self, graph: u32, out: u32, out_count: u32, roots_only: bool) -> CallResult {
        let template = self.template(graph)?;
        let template = template.borrow();
        let nodes = template.nodes().filter(|&node| !roots_only || template.dependencies(node).is_empty());
        self.give_handles(&[(out, self.handles_of(graph, nodes)?)], out_count)
    }

    pub fn give_edges(&self, graph: u32, out_from: u32, out_to: u32, out_count: u32) -> CallResult {
        let (from, to): (Vec<_>, Vec<_>) = self.template(graph)?.borrow().edges().unzip();
        self.give_handles(
            &[(out_from, self.handles_of(graph, from)?), (out_to, self.handles_of(graph, to)?)],
            out_count,
        )
    }

    pub fn give_neighbours(&self, node: u32, out: u32, out_count: u32, earlier: bool) -> CallResult {
        let (graph, index) = self.place_of(node)?;
        let template = self.template(graph)?;
        let nodes = if earlier { template.borrow().dependencies(index) } else { template.borrow().dependents(index) };
        self.give_handles(&[(out, self.handles_of(graph, nodes)?)], out_count)
    }

    pub fn find_in_clone(&self, out: u32, node: u32, clone: u32) -> CallResult {
        let (_, index) = self.place_of(node)?;
        let found = self.template(clone)?.borrow().node(index).map(|it| (it.note.original, it.note.handle));
        match found {
            Some((original, handle)) if original == node => self.give(out, handle),
            _ => Status::InvalidValue.because("that graph has no clone of the node"),
        }
    }

    /// The graph in DOT.
    pub fn give_drawing(&self, graph: u32, out: u32) -> CallResult {
        let template = self.template(graph)?;
        self.give(out, self.lend(format!("{}\0", template.borrow().dot()).as_bytes())?)
    }

    pub fn give_parameters(&self, node: u32, out: u32, kind: NodeType) -> CallResult {
        let Note { kind: actual, mut parameters, kernel, .. } = self.note(node)?;
        require(actual == kind, "the node is of another type")?;
        if let Some((_, arguments)) = kernel {
            let pointers = arguments.iter().map(|bytes| self.lend(bytes)).collect::<CallResult<Vec<u32>>>()?;
            parameters[ARGUMENTS_AT] = self.lend(bytemuck::cast_slice(&pointers))?;
        }
        self.give_list(out, &parameters)
    }
}
