//! An instantiated graph, and how its nodes become commands of a stream.

use super::template::Flat;
use super::{Node, Step, Template};
use crate::log::{Event, GraphEvent, GraphId, GraphLaunch, GraphNode, GraphNodeKind, GraphTemplate, MemoryKind};
use crate::model::{CostKey, Name, ThreadId};
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, Host, Options, Queue, Result, Submission};
use petgraph::graph::NodeIndex;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

/// A copy of a graph as it was at one moment. Only its nodes' work can change, never their order.
pub struct Executable<T> {
    id: GraphId,
    name: Name,
    nodes: Vec<Flat<T>>,
    positions: BTreeMap<NodeIndex, usize>,
    disabled: BTreeSet<usize>,
    launches: u32,
    /// The end of the latest launch, which the next one waits for.
    latest: Option<Command>,
}

impl<T: Clone> Executable<T> {
    pub fn node_mut(&mut self, index: NodeIndex) -> Option<&mut Node<T>> {
        Some(&mut self.nodes[*self.positions.get(&index)?].node)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node<T>> {
        self.nodes.iter().map(|flat| &flat.node)
    }

    pub fn is_enabled(&self, index: NodeIndex) -> bool {
        self.positions.get(&index).is_some_and(|position| !self.disabled.contains(position))
    }

    /// A disabled node keeps its place in the order, and does nothing.
    pub fn set_enabled(&mut self, index: NodeIndex, enabled: bool) {
        match self.positions.get(&index) {
            Some(position) if enabled => _ = self.disabled.remove(position),
            position => self.disabled.extend(position),
        }
    }

    pub fn latest_launch(&self) -> Option<Command> {
        self.latest.clone()
    }

    /// Takes the work of a graph of the same shape. Else gives true if only a node's kind differs.
    pub fn update(&mut self, template: &Template<T>) -> std::result::Result<(), bool> {
        let fresh = template.flatten().filter(|fresh| fresh.len() == self.nodes.len()).ok_or(false)?;
        let pairs = || self.nodes.iter().zip(&fresh);
        if pairs().any(|(old, new)| old.after != new.after) {
            return Err(false);
        }
        if pairs().any(|(old, new)| old.node.step.kind() != new.node.step.kind()) {
            return Err(true);
        }
        self.nodes.iter_mut().zip(fresh).for_each(|(old, new)| old.node = new.node);
        Ok(())
    }
}

impl Host {
    /// Logs the graph unless the log has it already, and copies it for launching. None if it has a cycle.
    pub fn instantiate<T: Clone>(&self, template: &mut Template<T>, name: Option<&Name>) -> Option<Executable<T>> {
        let nodes = template.flatten()?;
        // A child graph can change without its parent's knowing.
        template.logged.take_if(|_| nodes.iter().any(|flat| flat.index.is_none()));
        let is_new = template.logged.is_none();
        let id = *template.logged.get_or_insert_with(|| self.state().ids.take_graph());
        let name = name.cloned().unwrap_or_else(|| format!("graph {}", id.0 + 1).into());
        if is_new {
            let describe = |Flat { node, after, .. }: &Flat<T>| GraphNode {
                kind: node.step.kind(),
                label: node.label.clone(),
                line: node.site.line,
                after: after.clone(),
            };
            self.log(|| {
                let (name, line, nodes) = (name.clone(), self.line(), nodes.iter().map(describe).collect());
                Event::Graph(GraphEvent::Made(Box::new(GraphTemplate { id, name, line, nodes })))
            });
        }
        let positions = nodes.iter().enumerate().filter_map(|(at, flat)| Some((flat.index?, at))).collect();
        Some(Executable { id, name, nodes, positions, disabled: BTreeSet::new(), launches: 0, latest: None })
    }

    /// Submits every node in one call. Towards the rest of the stream, the launch is like one command.
    pub async fn launch_graph<T>(&self, queue: &Queue, graph: &RefCell<Executable<T>>) -> Result<()> {
        self.in_queue(queue, None, CostKey::GraphLaunchTime, |state| {
            let site = state.threads[self.thread].site;
            let launched = state.launch_graph(self.thread, queue, &mut graph.borrow_mut());
            state.threads[self.thread].site = site;
            state.graph_edges = None;
            launched
        })
        .await
    }
}

impl Simulation {
    fn launch_graph<T>(&mut self, thread: ThreadId, queue: &Queue, graph: &mut Executable<T>) -> Result<()> {
        let site = self.threads[thread].site;
        let is_ordered_anyway = queue.tail() == graph.latest;
        // The first command joins the stream in the usual way, and the others follow only the graph's edges.
        let mut first = Some(Vec::from_iter(graph.latest.clone().filter(|_| !is_ordered_anyway)));
        let mut submit =
            |state: &mut Simulation, submission: &Submission, mut options: Options, after: Vec<Command>| {
                match first.take() {
                    Some(earlier_launch) => options.after.extend(earlier_launch),
                    None => state.graph_edges = Some(after),
                }
                state.commit_graph_node(thread, queue, submission, &options)
            };
        let named = |name: &str| Options { name: Some(name.into()), ..Options::default() };

        let mut ties = Vec::new();
        if graph.nodes.iter().filter(|flat| flat.after.is_empty()).count() != 1 {
            ties.push(submit(self, &Submission::Barrier, named("graph start"), Vec::new())?);
        }
        let mut commands: Vec<Command> = Vec::with_capacity(graph.nodes.len());
        let mut is_end = vec![true; graph.nodes.len()];
        for (position, Flat { node, after, .. }) in graph.nodes.iter().enumerate() {
            after.iter().for_each(|&earlier| is_end[earlier as usize] = false);
            let earlier = after.iter().map(|&earlier| commands[earlier as usize].clone());
            let after = if after.is_empty() { ties.clone() } else { earlier.collect() };
            self.threads[thread].site = node.site;
            commands.push(match &node.step {
                _ if graph.disabled.contains(&position) => submit(self, &Submission::Barrier, named("disabled"), after),
                Step::Submit(submission) if node.step.kind() != GraphNodeKind::Empty => {
                    submit(self, submission, Options::default(), after)
                }
                Step::Await(event) => {
                    let options = Options { after: event.latest().into_iter().collect(), ..Options::default() };
                    submit(self, &Submission::WaitEvent, options, after)
                }
                Step::Submit(submission) => submit(self, submission, named(&node.label), after),
                Step::Nothing => submit(self, &Submission::Barrier, named(&node.label), after),
            }?);
        }
        self.threads[thread].site = site;
        let ends: Vec<Command> = commands.iter().zip(is_end).filter(|it| it.1).map(|it| it.0.clone()).collect();
        if ends.len() > 1 {
            ties.push(submit(self, &Submission::Barrier, named("graph end"), ends)?);
        }

        graph.latest = queue.tail();
        graph.launches += 1;
        self.log.note(|| {
            let ids = |commands: &[Command]| commands.iter().map(Command::id).collect();
            Event::Graph(GraphEvent::Launched(Box::new(GraphLaunch {
                graph: graph.id,
                name: graph.name.clone(),
                number: graph.launches,
                queue: queue.id(),
                commands: ids(&commands),
                ties: ids(&ties),
            })))
        });
        Ok(())
    }

    fn commit_graph_node(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        submission: &Submission,
        options: &Options,
    ) -> Result<Command> {
        let mut unreachable = None;
        if let Submission::Copy(copy) = submission {
            let owners = [&copy.to, &copy.from].map(|end| match end.memory().kind() {
                MemoryKind::Device(owner) => Some(owner),
                _ => None,
            });
            if let [Some(to), Some(from)] = owners {
                unreachable = [to, from].into_iter().find(|&owner| !self.devices.can_reach(queue.device(), owner));
            }
        }
        self.commit_submission(thread, queue, submission, unreachable, options)
    }
}
