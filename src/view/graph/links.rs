//! Chooses the arrows to draw. All the edges between two nodes make one.

use super::Options;
use super::layout::{NodeIndex, Placed};
use crate::log::history::{Cleanup, History, LiveEdge, State};
use crate::log::{Cause, CommandInfo, Edge};
use crate::model::CommandId;
use crate::view::Selection;
use crate::view::draw::{Paint, Text};
use petgraph::adj::UnweightedList;
use petgraph::algo::tred::dag_transitive_reduction_closure;
use std::collections::BTreeMap;

/// How many of a node's edges may come from out of view.
const DISTANT_EDGES: usize = 4;
/// A folded node shows the edges of this many of its first commands, and of as many of its last.
const FOLDED_SAMPLE: usize = 3;
/// How many of a command's latest edges are looked at in a folded graph.
const FOLDED_EDGES: usize = 4096;
/// An arrow may stand for any number of edges, and keeps this many.
const NAMED_EDGES: usize = 8;
const LABEL_SIZE: f64 = 13.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    pub from: NodeIndex,
    pub to: NodeIndex,
    /// The command that waits, and the edges of it that this arrow stands for.
    pub user: CommandId,
    pub edges: Vec<LiveEdge>,
    /// The command that has each of those edges. In the Program graph that may be an event or barrier on the way.
    owners: Vec<CommandId>,
    /// A longer way joins its ends too.
    is_implied: bool,
    /// It leads from an allocation or a ghost, or others imply it.
    pub is_faint: bool,
    pub is_selected: bool,
    /// The cleanup in progress came this way.
    pub is_walked: bool,
}

/// A cause as an edge's label spells it.
pub fn cause_label(cause: Cause) -> String {
    match cause {
        Cause::Raw | Cause::War | Cause::Waw => cause.to_string().to_uppercase(),
        Cause::Dumped(mode) => mode.to_string(),
        _ => cause.to_string().replace('_', " "),
    }
}

impl Link {
    /// The edge that says most: one that the program requires, and of those one that carries data.
    pub fn chief(&self) -> &LiveEdge {
        let rank = |live: &&LiveEdge| {
            (live.edge.cause.is_choice(), live.edge.cause == Cause::Allocation, live.edge.memory.is_none())
        };
        self.edges.iter().min_by_key(rank).expect("a link has an edge")
    }

    pub fn selects(&self) -> Selection {
        let chief = self.chief();
        let position = self.edges.iter().position(|live| live == chief).unwrap_or(0);
        Selection::Edge { command: self.owners[position], index: chief.index }
    }

    pub fn is_choice(&self) -> bool {
        self.chief().edge.cause.is_choice()
    }

    pub fn is_relinked(&self) -> bool {
        self.edges.iter().any(LiveEdge::is_relinked)
    }

    pub fn paint(&self, history: &History) -> Paint {
        self.chief().edge.memory.map_or(Paint::Muted, |memory| Paint::of(history, memory))
    }

    /// The fullest label first, then one for where there is less room.
    pub fn labels(&self, history: &History) -> Vec<Text> {
        let chief = self.chief();
        let add = |text: Text, live: &LiveEdge| {
            let cause = if live.is_relinked() { "re-linked".into() } else { cause_label(live.edge.cause) };
            let text = live.edge.memory.into_iter().fold(text, |text, memory| {
                text.bold(format!("{} ", history.memory_label(memory)), Paint::of(history, memory))
            });
            text.plain(cause, Paint::Ink)
        };
        let short = add(Text::new(LABEL_SIZE), chief).cut(140.0);
        let key = |edge: Edge| (edge.memory, edge.cause);
        let mut others = self
            .edges
            .iter()
            .filter(|other| key(other.edge) != key(chief.edge) && other.edge.cause != Cause::Allocation);
        let full = others.next().map(|second| {
            let both = add(short.clone().plain(", ", Paint::Muted), second);
            both.plain(if others.any(|third| key(third.edge) != key(second.edge)) { ", …" } else { "" }, Paint::Muted)
        });
        full.into_iter().chain([short]).collect()
    }
}

pub struct Linker<'a> {
    pub state: State<'a>,
    pub placed: Placed<'a>,
    pub options: Options,
    pub cleanup: Option<Cleanup>,
    pub selection: Option<Selection>,
}

impl Linker<'_> {
    /// The arrows with an end among `visible`, which is sorted. They come in the order in which to route them.
    pub fn links(&self, visible: &[NodeIndex]) -> Vec<Link> {
        let nodes = self.placed.nodes;
        let users = visible.iter().flat_map(|&index| &nodes[index].users).map(|&user| user as usize);
        let mut heads: Vec<_> = users.filter(|&user| user < nodes.len()).chain(visible.iter().copied()).collect();
        heads.sort_unstable();
        heads.dedup();
        let mut links = BTreeMap::new();
        for to in heads {
            let members = nodes[to].members(self.placed.newest);
            let (first, rest) = members.split_at(members.len().min(FOLDED_SAMPLE));
            let sampled = first.iter().chain(&rest[rest.len().saturating_sub(FOLDED_SAMPLE)..]).rev();
            for info in sampled.filter_map(|&member| self.state.history().command(member)) {
                self.link(&info, to, visible, &mut links);
            }
        }
        let mut links: Vec<Link> = links.into_values().collect();
        mark_implied(&mut links);
        links.retain(|link| !(link.is_implied && self.options.is_program()));
        links.iter_mut().for_each(|link| link.is_faint |= link.is_implied);
        links.sort_by_key(|link| (link.is_faint, nodes[link.to].row.abs_diff(nodes[link.from].row) > 1));
        links
    }

    fn link(
        &self,
        info: &CommandInfo,
        to: NodeIndex,
        visible: &[NodeIndex],
        links: &mut BTreeMap<(NodeIndex, NodeIndex), Link>,
    ) {
        let (state, history) = (self.state, self.state.history());
        let edges = self.options.edges(state, info);
        let is_visible = |node| visible.binary_search(&node).is_ok();
        let mut distant = 0;
        for (owner, live) in
            edges.into_iter().rev().take(if self.placed.layout.folds { FOLDED_EDGES } else { usize::MAX })
        {
            let Some(from) = self.placed.node_of(history, live.target).filter(|&from| from != to) else { continue };
            let is_allocation = history.command_outline(live.target).is_some_and(|outline| outline.is_allocation);
            let is_selected = match self.selection {
                Some(Selection::Command(command)) => command == info.id || command == live.target,
                other => other == Some(Selection::Edge { command: owner, index: live.index }),
            };
            let is_walked = self.cleanup.zip(state.last_visit(live.target).filter(|_| self.cleanup.is_some()));
            let is_walked =
                is_walked.is_some_and(|(cleanup, visit)| visit.step > cleanup.began && visit.via == Some(info.id));
            if !is_visible(from) {
                distant += 1;
                if !is_visible(to) || distant > DISTANT_EDGES || is_allocation && !is_selected {
                    continue;
                }
            }
            let has_ghost = !state.is_live(live.target) || !state.is_live(info.id);
            let is_faint = is_allocation || has_ghost && !self.options.revives && !self.options.is_program();
            let new = || Link { from, to, user: info.id, is_faint, ..Link::default() };
            let link = links.entry((to, from)).or_insert_with(new);
            link.is_selected |= is_selected;
            link.is_walked |= is_walked;
            if link.user == info.id && link.edges.len() < NAMED_EDGES {
                link.edges.insert(0, live);
                link.owners.insert(0, owner);
            }
        }
    }
}

/// Marks each arrow whose ends a longer way joins too. `links` is sorted by the node that waits.
fn mark_implied(links: &mut [Link]) {
    let mut nodes: Vec<NodeIndex> = links.iter().flat_map(|link| [link.from, link.to]).collect();
    nodes.sort_unstable();
    nodes.dedup();
    let ends = |link: &Link| [link.from, link.to].map(|node| nodes.partition_point(|&other| other < node) as u32);
    // What the runtime merely chose implies nothing about what the program requires. Nor does the way back round a loop.
    let binds = |link: &Link| link.from < link.to && !link.is_faint && !link.is_choice();
    // Nodes are numbered as they arrive, which is the topological order that the reduction needs.
    let mut order = UnweightedList::<u32>::with_capacity(nodes.len());
    for _ in &nodes {
        order.add_node();
    }
    for [from, to] in links.iter().filter(|link| binds(link)).map(ends) {
        order.add_edge(from, to, ());
    }
    let (reduction, closure) = dag_transitive_reduction_closure(&order);
    for link in links {
        let [from, to] = ends(link);
        link.is_implied = closure.contains_edge(from, to) && !reduction.contains_edge(from, to);
    }
}
