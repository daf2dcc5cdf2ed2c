//! The lanes and their columns. They are sized by looking ahead in the log, so that they never shift as it is played.

use super::Options;
use super::node::{TITLE_ROOM, title};
use crate::log::CommandKind;
use crate::log::history::{CommandOutline, History};
use crate::model::{CommandId, DeviceId, Place};
use crate::view::draw::{Rect, point};
use rustc_hash::{FxHashMap, FxHashSet};

pub const ROW: f64 = 83.0;
pub const NODE_HEIGHT: f64 = 48.0;
/// Room for the lanes' names.
pub const HEADER: f64 = 42.0;
const ALLOCATION_HEIGHT: f64 = 55.0;
const GUTTER: f64 = 32.0;
const LANE_GAP: f64 = 8.0;
const LANE_PADDING: f64 = 4.0;
const NODE_WIDTHS: (f64, f64) = (164.0, 216.0);
const ALLOCATION_PITCHES: (f64, f64) = (76.0, 150.0);
/// Lanes get more columns only while the whole stays within this, which a laptop shows at a readable scale.
const WIDTH_BUDGET: f64 = 900.0;
/// A laptop shows this width at full scale.
const ROOMY: f64 = 720.0;
const MOST_SLACK: f64 = 110.0;
const PANEL_SHAPE: f64 = 1.38;
const ALLOCATION_WIDTH: f64 = 112.0;
/// Allocations beyond this many rows take their place among the other commands.
const HEAD_ROWS: u32 = 3;
const SAMPLED_CLEANUPS: usize = 24;
const SAMPLED_COMMANDS: usize = 2000;
const SAMPLED_NODES: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Lane {
    pub place: Place,
    pub left: f64,
    pub width: f64,
    pub columns: u32,
    /// Allocations in each row of its head.
    pub slots: u32,
    /// Width beyond what it needs.
    slack: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    pub lanes: Vec<Lane>,
    pub head_rows: u32,
    node_width: f64,
}

/// What a lane would like to have.
#[derive(Clone, Copy, Default)]
struct Demand {
    columns: u32,
    allocations: u32,
}

/// The fullest graphs of the run's beginning: those just before each cleanup, and the latest.
pub fn samples(history: &History, options: Options) -> Vec<Vec<CommandOutline>> {
    let cleanups = history.removals().take(if options.ghosts { 0 } else { SAMPLED_CLEANUPS });
    let folds = options.folds(history);
    let sample = |step| {
        let mut seen = FxHashSet::default();
        let members = options.members(history.at(step), CommandId(0)).take(SAMPLED_COMMANDS);
        members.filter(|member| !folds || seen.insert(member.repeat_key)).take(SAMPLED_NODES).collect()
    };
    cleanups.map(|step| step - 1).chain([history.last_step()]).map(sample).collect()
}

pub fn lane_index(place: Place) -> usize {
    place.device().map_or(0, |device| device.index() + 1)
}

impl Frame {
    pub fn plan(history: &History, options: Options, samples: &[Vec<CommandOutline>]) -> Frame {
        let devices = (0..history.devices().len() as u32).map(|device| Place::Device(DeviceId(device)));
        let places: Vec<_> = [Place::Host].into_iter().chain(devices).collect();
        let mut demands = vec![Demand::default(); places.len()];
        let longest_title = samples.iter().map(|sample| measure(history, sample, &mut demands)).fold(0.0, f64::max);
        if options.around.is_none() && !options.folds(history) {
            for (demand, &place) in demands.iter_mut().zip(&places) {
                demand.allocations = demand.allocations.max(history.peak_allocations(place));
            }
        }
        let lane = |place| Lane { place, left: 0.0, width: 0.0, columns: 1, slots: 1, slack: 0.0 };
        let node_width = (longest_title + TITLE_ROOM).clamp(NODE_WIDTHS.0, NODE_WIDTHS.1).round();
        let mut frame = Frame { lanes: places.into_iter().map(lane).collect(), head_rows: 0, node_width };
        frame.widen(&demands);
        let rows = frame.lanes.iter().zip(&demands).map(|(lane, demand)| demand.allocations.div_ceil(lane.slots));
        frame.head_rows = rows.max().unwrap_or(0).min(HEAD_ROWS);
        frame
    }

    /// Gives each lane in turn one more slot or column, for as long as it wants one and the budget allows.
    fn widen(&mut self, demands: &[Demand]) {
        self.arrange();
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (index, demand) in demands.iter().enumerate().rev() {
                let Lane { slots, columns, .. } = self.lanes[index];
                has_grown |= slots < demand.allocations && self.try_growing(index, |lane| lane.slots += 1);
                // The host's few commands may queue up, unless there is room to spare.
                let is_worth_it = index > 0 || self.width() + self.node_width + GUTTER <= ROOMY;
                has_grown |=
                    is_worth_it && columns < demand.columns && self.try_growing(index, |lane| lane.columns += 1);
            }
        }
    }

    fn try_growing(&mut self, index: usize, grow: impl FnOnce(&mut Lane)) -> bool {
        let (before, budget) = (self.lanes[index].clone(), self.width().max(WIDTH_BUDGET));
        grow(&mut self.lanes[index]);
        self.arrange();
        // A lane may always hold three allocations abreast.
        let is_allowed = self.width() <= budget || self.lanes[index].slots > before.slots && before.slots < 3;
        if !is_allowed {
            self.lanes[index] = before;
            self.arrange();
        }
        is_allowed
    }

    /// Widens the lanes until a picture of this many rows has about the shape of the panel, which leaves room for edges.
    pub fn spread(&mut self, rows: u32) {
        let wanted = (Frame::height(rows) * PANEL_SHAPE).clamp(ROOMY, WIDTH_BUDGET);
        // A lane's share goes by how much it holds, as that is how many edges pass through it.
        let weight = |lane: &Lane| {
            f64::from(lane.slots + 2 * lane.columns - 2) * if lane.place == Place::Host { 0.6 } else { 1.0 }
        };
        let per_weight = (wanted - self.width()).max(0.0) / self.lanes.iter().map(weight).sum::<f64>();
        for lane in &mut self.lanes {
            lane.slack = (weight(lane) * per_weight.min(MOST_SLACK)).floor();
        }
        self.arrange();
    }

    fn arrange(&mut self) {
        let mut left = 0.0;
        for lane in &mut self.lanes {
            let columns = f64::from(lane.columns) * (self.node_width + GUTTER);
            let slots = f64::from(lane.slots) * ALLOCATION_PITCHES.0;
            (lane.left, lane.width) = (left, columns.max(slots) + 2.0 * LANE_PADDING + lane.slack);
            left += lane.width + LANE_GAP;
        }
    }

    pub fn width(&self) -> f64 {
        self.lanes.last().map_or(0.0, |lane| lane.left + lane.width)
    }

    /// The height of a picture with this many rows.
    pub fn height(rows: u32) -> f64 {
        HEADER + f64::from(rows) * ROW - 22.0
    }

    pub fn row_top(row: u32) -> f64 {
        HEADER + f64::from(row) * ROW
    }

    pub fn row_at(y: f64) -> u32 {
        ((y - HEADER) / ROW) as u32
    }

    pub fn cell(&self, lane: usize, column: u32, row: u32) -> Rect {
        let lane = &self.lanes[lane];
        let x = lane.position(
            column,
            lane.columns,
            ((lane.width - 2.0 * LANE_PADDING) / f64::from(lane.columns)).min(self.node_width + 3.0 * GUTTER),
        );
        Rect::around(point(x, Frame::row_top(row) + NODE_HEIGHT / 2.0), self.node_width, NODE_HEIGHT)
    }

    /// The row and place of a lane's `number`th allocation, if its head has room.
    pub fn head_cell(&self, lane: usize, number: u32) -> Option<(u32, Rect)> {
        let lane = &self.lanes[lane];
        let pitch = ((lane.width - 2.0 * LANE_PADDING) / f64::from(lane.slots)).min(ALLOCATION_PITCHES.1).floor();
        let (row, x) = (number / lane.slots, lane.position(number % lane.slots, lane.slots, pitch));
        let centre = point(x, Frame::row_top(row) + NODE_HEIGHT - ALLOCATION_HEIGHT / 2.0);
        (row < self.head_rows)
            .then(|| (row, Rect::around(centre, (pitch - 6.0).min(ALLOCATION_WIDTH), ALLOCATION_HEIGHT)))
    }

    /// The vertical lines along which an edge can pass the columns.
    pub fn gutters(&self) -> Vec<f64> {
        let cells = self
            .lanes
            .iter()
            .enumerate()
            .flat_map(|(index, lane)| (0..lane.columns).map(move |column| (index, column)));
        let sides = cells
            .map(|(lane, column)| self.cell(lane, column, 0))
            .flat_map(|cell| [16.0, 10.0, 28.0, 40.0].map(|gap| [cell.left - gap, cell.right + gap]))
            .flatten()
            .filter(|x| (4.0..=self.width() - 4.0).contains(x));
        let mut gutters: Vec<f64> =
            sides.chain(self.lanes.iter().skip(1).map(|lane| lane.left - LANE_GAP / 2.0)).collect();
        gutters.sort_by(f64::total_cmp);
        gutters.dedup();
        gutters
    }
}

impl Lane {
    /// The middle of one of `count` places that are centred in the lane.
    fn position(&self, index: u32, count: u32, pitch: f64) -> f64 {
        (self.left + self.width / 2.0 + (f64::from(index) - f64::from(count - 1) / 2.0) * pitch).round()
    }
}

/// Raises `demands` to what a sample needs if every node is drawn as high as its edges allow. Gives its widest title.
fn measure(history: &History, sample: &[CommandOutline], demands: &mut [Demand]) -> f64 {
    let mut depths: FxHashMap<CommandId, u32> = FxHashMap::default();
    let mut abreast: FxHashMap<(usize, Option<u32>), u32> = FxHashMap::default();
    let mut longest_title: f64 = 0.0;
    for outline in sample {
        let lane = lane_index(outline.place);
        let (Some(demand), Some(info)) = (demands.get_mut(lane), history.command(outline.id)) else { continue };
        // Releases come and go within one statement, so they may stand wherever there is room.
        if matches!(info.kind, CommandKind::Release { .. }) {
            continue;
        }
        let depth = info.edges.iter().filter_map(|edge| depths.get(&edge.on)).max().map_or(0, |depth| depth + 1);
        let count = abreast.entry((lane, (!outline.is_allocation).then_some(depth))).or_default();
        *count += 1;
        if outline.is_allocation {
            demand.allocations = demand.allocations.max(*count);
        } else {
            demand.columns = demand.columns.max(*count);
            depths.insert(outline.id, depth);
            longest_title = longest_title.max(title(history, &info).width());
        }
    }
    longest_title
}
