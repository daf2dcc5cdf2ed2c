//! Gives each node a cell as it arrives. A node's cell depends only on the nodes before it, so adding one moves none,
//! and the layout of an earlier step is a prefix of this one, unless a node has been deleted since.

use super::Options;
use super::frame::{Frame, earlier};
use crate::log::history::{CommandOutline, Direction, History, Stride};
use crate::log::{CommandInfo, StartReason, Step};
use crate::model::CommandId;
use crate::view::draw::{Rect, overlap};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// Only so many of a node's users are noted. An edge to any other is drawn once that one is in view.
const NOTED_USERS: usize = 4;

/// Says which node a command belongs to: its own id, or when repeats are folded its repeat key and its lane.
type Key = (u32, u32);

/// A position among a layout's nodes, which are in order of arrival.
pub type NodeIndex = usize;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// One command, or all the repeats that are folded into it.
    members: SmallVec<[CommandId; 2]>,
    pub rect: Rect,
    pub row: u32,
    pub is_in_head: bool,
    pub users: SmallVec<[u32; NOTED_USERS]>,
    /// How many rows the layout had just after this node was added.
    rows: u32,
}

impl Node {
    /// Its commands up to and including `newest`.
    pub fn members(&self, newest: CommandId) -> &[CommandId] {
        &self.members[..self.members.partition_point(|&member| member <= newest)]
    }
}

#[derive(Clone, Debug, Default)]
struct LaneUse {
    allocations: u32,
    /// The lowest node of each column.
    tails: Vec<Option<NodeIndex>>,
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub frame: Frame,
    pub folds: bool,
    /// The first command that shares a node with an earlier one.
    first_repeat: Option<CommandId>,
    is_program: bool,
    nodes: Vec<Node>,
    by_key: FxHashMap<Key, u32>,
    /// The Program graph's nodes that had not finished when the host's latest wait ended: the step at which each
    /// finishes, and its row.
    unawaited: BinaryHeap<(Reverse<Step>, u32)>,
    /// The rows above this hold work that was over before the host's latest wait ended.
    floor: u32,
    rows: Vec<SmallVec<[u32; 4]>>,
    lanes: Vec<LaneUse>,
    /// Commands from this id on have not been added yet.
    pub next: CommandId,
}

impl Layout {
    pub fn new(frame: Frame, history: &History, options: Options) -> Layout {
        let lanes = frame.lanes.iter().map(|lane| LaneUse { allocations: 0, tails: vec![None; lane.columns as usize] });
        let (folds, is_program) = (options.folds(history), options.is_program());
        Layout { lanes: lanes.collect(), frame, folds, is_program, ..Layout::default() }
    }

    fn key(&self, history: &History, command: CommandId) -> Option<Key> {
        if !self.folds {
            return Some((command.0, 0));
        }
        // One line may submit to several queues, and each queue's commands fold into a node of their own.
        let lane = if self.is_program { self.frame.lane_of(history, &history.command(command)?) } else { 0 };
        Some((history.command_outline(command)?.repeat_key, lane as u32))
    }

    pub fn add(&mut self, history: &History, outline: CommandOutline) {
        self.next = CommandId(outline.id.0.saturating_add(1));
        let Some(key) = self.key(history, outline.id) else { return };
        if let Some(&index) = self.by_key.get(&key) {
            self.nodes[index as usize].members.push(outline.id);
            self.first_repeat.get_or_insert(outline.id);
            return;
        }
        let Some(info) = history.command(outline.id) else { return };
        let (index, lane) = (self.nodes.len(), self.frame.lane_of(history, &info));
        let in_head = self.frame.head_cell(lane, self.lanes[lane].allocations).filter(|_| outline.is_allocation);
        let (row, rect) = match in_head {
            Some(cell) => {
                self.lanes[lane].allocations += 1;
                cell
            }
            None => self.place_in_flow(history, &info, lane),
        };
        let rows = self.nodes.last().map_or(0, |last| last.rows).max(row + 1);
        self.rows.resize_with(rows as usize, SmallVec::new);
        self.rows[row as usize].push(index as u32);
        self.by_key.insert(key, index as u32);
        let is_in_head = in_head.is_some();
        self.nodes.push(Node { members: smallvec![outline.id], rect, row, is_in_head, users: SmallVec::new(), rows });
    }

    /// The highest row for a command of the Program graph. Two commands stand abreast only if they can run together, so
    /// it goes below the work that the host had waited out, and below the command whose engine it had to wait for.
    fn first_free_row(&mut self, history: &History, command: CommandId) -> u32 {
        let submitted = history.command_steps(command).map_or(0, |steps| steps.submitted);
        let wait_ended = history.stop(submitted, Stride::Sync, Direction::Back);
        while let Some(&(_, row)) = self.unawaited.peek().filter(|(Reverse(finished), _)| *finished <= wait_ended) {
            self.floor = self.floor.max(row + 1);
            self.unawaited.pop();
        }
        let rival = match history.at(history.last_step()).times(command).reason {
            Some(StartReason::Engine(rival)) => self.node_of(history, rival),
            _ => None,
        };
        rival.map_or(0, |rival| self.nodes[rival].row + 1).max(self.floor)
    }

    /// Below all that it waits for, in the column where it can stand highest and nearest to them.
    fn place_in_flow(&mut self, history: &History, info: &CommandInfo, lane: usize) -> (u32, Rect) {
        let index = self.nodes.len();
        let first_row = if self.is_program { self.first_free_row(history, info.id) } else { self.frame.head_rows };
        let earlier = earlier(history, info, self.is_program).into_iter();
        let mut above: SmallVec<[_; 8]> = earlier.filter_map(|on| self.node_of(history, on)).collect();
        above.sort_unstable();
        above.dedup();
        for &earlier in &above {
            let earlier = &mut self.nodes[earlier];
            if !earlier.is_in_head && earlier.users.len() < NOTED_USERS {
                earlier.users.push(index as u32);
            }
        }
        let nodes = || above.iter().map(|&earlier| &self.nodes[earlier]);
        let highest = nodes().map(|node| node.row + 1).max().unwrap_or(0).max(first_row);
        let nearest: SmallVec<[f64; 8]> =
            nodes().filter(|node| node.row + 1 == highest).map(|node| node.rect.center().x).collect();
        let pull = (!nearest.is_empty()).then(|| nearest.iter().sum::<f64>() / nearest.len() as f64);
        let choices = self.lanes[lane].tails.iter().enumerate().map(|(column, tail)| {
            let row = tail.map_or(0, |tail| self.nodes[tail].row + 1).max(highest);
            let rect = self.frame.cell(lane, column as u32, row);
            // Standing right under an unrelated node would cut off the edges that later leave it.
            let blocks = tail.is_some_and(|tail| self.nodes[tail].users.is_empty());
            let follows = tail.is_some_and(|tail| above.binary_search(&tail).is_ok());
            let distance = pull.map_or(0.0, |pull| (pull - rect.center().x).abs());
            let cost = f64::from(row) * 1000.0 + distance + f64::from(blocks) * 700.0 - f64::from(follows) * 250.0;
            (cost, column, row, rect)
        });
        let (_, column, row, rect) = choices.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a lane has a column");
        self.lanes[lane].tails[column] = Some(index);
        let finished = history.command_steps(info.id).and_then(|steps| steps.finished);
        self.unawaited.extend(finished.filter(|_| self.is_program).map(|finished| (Reverse(finished), row)));
        (row, rect)
    }

    /// The node that stands for a command, if the layout has it.
    pub fn node_of(&self, history: &History, command: CommandId) -> Option<NodeIndex> {
        let index = *self.by_key.get(&self.key(history, command)?)? as usize;
        self.nodes[index].members.binary_search(&command).is_ok().then_some(index)
    }

    /// The part of it that holds the commands up to and including `newest`.
    pub fn up_to(&self, newest: Option<CommandId>) -> Placed<'_> {
        let count = self.nodes.partition_point(|node| Some(node.members[0]) <= newest);
        Placed { layout: self, nodes: &self.nodes[..count], newest: newest.unwrap_or_default() }
    }
}

/// A layout as it stands at one step.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a> {
    pub layout: &'a Layout,
    pub nodes: &'a [Node],
    pub newest: CommandId,
}

impl<'a> Placed<'a> {
    pub fn frame(self) -> &'a Frame {
        &self.layout.frame
    }

    pub fn has_repeats(self) -> bool {
        self.layout.first_repeat.is_some_and(|first| first <= self.newest)
    }

    pub fn rows(self) -> u32 {
        self.nodes.last().map_or(0, |node| node.rows)
    }

    pub fn node_of(self, history: &History, command: CommandId) -> Option<NodeIndex> {
        self.layout.node_of(history, command).filter(|&index| command <= self.newest && index < self.nodes.len())
    }

    pub fn in_rows(self, rows: Range<u32>) -> impl Iterator<Item = NodeIndex> {
        let end = rows.end.min(self.rows());
        let indices = self.layout.rows[rows.start.min(end) as usize..end as usize].iter().flatten();
        indices.map(|&index| index as usize).filter(move |&index| index < self.nodes.len())
    }

    pub fn within(self, window: Rect) -> Vec<NodeIndex> {
        let rows = self.in_rows(Frame::row_at(window.y0)..Frame::row_at(window.y1).saturating_add(1));
        let mut indices: Vec<_> = rows.filter(|&index| overlap(self.nodes[index].rect, window)).collect();
        indices.sort_unstable();
        indices
    }
}
