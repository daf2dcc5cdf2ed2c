//! The lanes and their columns. They are sized by looking ahead in the log, so that they never shift as it is played.

use super::node::title_width;
use super::{Options, program};
use crate::log::history::{CommandOutline, History};
use crate::log::{CommandInfo, CommandKind};
use crate::model::{CommandId, DeviceId, Place, QueueId};
use crate::view::draw::{Rect, point};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

pub const ROW: f64 = 80.0;
pub const NODE_HEIGHT: f64 = 48.0;
/// The band that holds the lanes' names. In a panel it stays put, and the rest scrolls below it.
pub const NAMES: f64 = 30.0;
pub const HEADER: f64 = NAMES + 14.0;
const ALLOCATION_HEIGHT: f64 = 55.0;
const GUTTER: f64 = 32.0;
const LANE_GAP: f64 = 8.0;
const LANE_PADDING: f64 = 4.0;
const NODE_WIDTHS: (f64, f64) = (152.0, 216.0);
const ALLOCATION_PITCHES: (f64, f64) = (76.0, 150.0);
/// The width of a lane that holds no node, but only the host's waits.
const BARE_LANE: f64 = 116.0;
/// The width that a picture for a file may take.
pub const FILE_WIDTH: f64 = 900.0;
const MOST_SLACK: f64 = 130.0;
const ALLOCATION_WIDTH: f64 = 116.0;
/// Allocations beyond this many rows take their place among the other commands.
const HEAD_ROWS: u32 = 3;
/// Any further queues of a device share one lane.
const MOST_QUEUES: usize = 32;
const SAMPLED_CLEANUPS: usize = 24;
const SAMPLED_COMMANDS: usize = 2000;
const SAMPLED_NODES: usize = 200;

/// Whose commands a lane holds: one queue's, or else all of a place's that have no lane of their own.
type Owner = (Place, Option<QueueId>);

#[derive(Clone, Debug, PartialEq)]
pub struct Lane {
    pub place: Place,
    pub queue: Option<QueueId>,
    pub left: f64,
    pub width: f64,
    pub columns: u32,
    /// Allocations in each row of its head.
    pub slots: u32,
    is_bare: bool,
    /// Width beyond what it needs.
    slack: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    pub lanes: Vec<Lane>,
    pub head_rows: u32,
    node_width: f64,
    has_queue_lanes: bool,
}

/// The columns and allocations that a lane needs in order to draw everything side by side.
#[derive(Clone, Copy, Default)]
struct Demand {
    columns: u32,
    allocations: u32,
}

/// The fullest graphs of the run's beginning: those just before each cleanup, and the latest.
pub fn samples(history: &History, options: Options) -> Vec<Vec<CommandOutline>> {
    let cleanups = history.removals().take(if options.keeps_deleted() { 0 } else { SAMPLED_CLEANUPS });
    let folds = options.folds(history);
    let sample = |step| {
        let mut seen = FxHashSet::default();
        let members = options.members(history.at(step), CommandId(0)).take(SAMPLED_COMMANDS);
        members.filter(|member| !folds || seen.insert(member.repeat_key)).take(SAMPLED_NODES).collect()
    };
    cleanups.map(|step| step - 1).chain([history.last_step()]).map(sample).collect()
}

/// The Program graph's lanes: the host's, and one for each queue that does any work.
fn queue_lanes(history: &History) -> Vec<Owner> {
    let work = history.commands().take(SAMPLED_COMMANDS).filter(|outline| program::is_work(history, outline.id));
    let work = work.filter_map(|outline| history.command(outline.id));
    let used: FxHashSet<Owner> = work.map(|info| (info.place, program::queue_of(history, &info))).collect();
    let queues: FxHashSet<_> = used.iter().filter_map(|&(_, queue)| queue).collect();
    let is_sampled_whole = history.commands().len() <= SAMPLED_COMMANDS;
    let wanted = history.queues().filter(|(queue, _)| !is_sampled_whole || queues.contains(queue));
    let own = wanted.enumerate().map(|(count, (queue, device))| (Some(device), (count < MOST_QUEUES).then_some(queue)));
    let shared = used.iter().filter(|(_, queue)| queue.is_none()).map(|(place, _)| (place.device(), None));
    let mut lanes: BTreeSet<_> = own.chain(shared).chain([(None, None)]).collect();
    if lanes.len() == 1 {
        lanes.extend(history.devices().first().map(|_| (Some(DeviceId(0)), None)));
    }
    lanes.into_iter().map(|(device, queue)| (device.map_or(Place::Host, Place::Device), queue)).collect()
}

impl Frame {
    /// The narrowest lanes that serve, with what else they would like if `room` allows it.
    pub fn plan(history: &History, options: Options, samples: &[Vec<CommandOutline>], room: f64) -> Frame {
        let devices = (0..history.devices().len() as u32).map(|device| Place::Device(DeviceId(device)));
        let places = [Place::Host].into_iter().chain(devices).map(|place| (place, None));
        let owners = if options.is_program() { queue_lanes(history) } else { places.collect() };
        let lane = |(place, queue)| Lane {
            place,
            queue,
            left: 0.0,
            width: 0.0,
            columns: 1,
            slots: 1,
            is_bare: false,
            slack: 0.0,
        };
        let lanes = owners.into_iter().map(lane).collect();
        let mut frame = Frame { lanes, head_rows: 0, node_width: NODE_WIDTHS.0, has_queue_lanes: options.is_program() };

        let mut demands = vec![Demand::default(); frame.lanes.len()];
        let widest =
            samples.iter().map(|sample| frame.measure(history, options, sample, &mut demands)).fold(0.0, f64::max);
        if !options.is_program() && options.around.is_none() && !options.folds(history) {
            for (demand, lane) in demands.iter_mut().zip(&frame.lanes) {
                demand.allocations = demand.allocations.max(history.peak_allocations(lane.place));
            }
        }
        let is_sampled_whole = history.commands().len() <= SAMPLED_NODES;
        frame.lanes[0].is_bare = options.is_program() && is_sampled_whole && demands[0].columns == 0;
        frame.arrange();
        let spare = (room - frame.width()) / frame.lanes.iter().filter(|lane| !lane.is_bare).count().max(1) as f64;
        // A picture that must scroll in any case need not cut its titles.
        let most = if spare < 0.0 { NODE_WIDTHS.1 } else { (NODE_WIDTHS.0 + spare).min(NODE_WIDTHS.1) };
        frame.node_width = widest.clamp(NODE_WIDTHS.0, most).floor();
        frame.widen(&demands, room);
        let rows = frame.lanes.iter().zip(&demands).map(|(lane, demand)| demand.allocations.div_ceil(lane.slots));
        frame.head_rows = rows.max().unwrap_or(0).min(HEAD_ROWS);
        frame
    }

    /// The position of the lane in which a command stands.
    pub fn lane_of(&self, history: &History, info: &CommandInfo) -> usize {
        if !self.has_queue_lanes {
            return info.place.device().map_or(0, |device| device.index() + 1).min(self.lanes.len() - 1);
        }
        let queue = program::queue_of(history, info);
        let own = self.lanes.iter().position(|lane| queue.is_some() && lane.queue == queue);
        own.or_else(|| self.lanes.iter().position(|lane| lane.place == info.place)).unwrap_or(0)
    }

    pub fn lane_name(&self, history: &History, lane: &Lane) -> String {
        let place = history.place_label(lane.place);
        match lane.queue.map(|queue| history.queue_label(queue)) {
            Some(queue) => format!(
                "{place} · {}",
                queue.strip_prefix(&format!("{place}.")).map_or(queue.clone(), |own| own.replace('_', " "))
            ),
            None if self.lanes.iter().any(|other| other.place == lane.place && other.queue.is_some()) => {
                format!("{place} · other work")
            }
            None => place.into(),
        }
    }

    /// Gives each lane in turn one more slot or column, for as long as it wants one and there is room.
    fn widen(&mut self, demands: &[Demand], room: f64) {
        self.arrange();
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (index, demand) in demands.iter().enumerate().rev() {
                let Lane { slots, columns, .. } = self.lanes[index];
                has_grown |= slots < demand.allocations && self.try_growing(index, room, |lane| lane.slots += 1);
                has_grown |= columns < demand.columns && self.try_growing(index, room, |lane| lane.columns += 1);
            }
        }
    }

    fn try_growing(&mut self, index: usize, room: f64, grow: impl FnOnce(&mut Lane)) -> bool {
        let (before, budget) = (self.lanes[index].clone(), self.width().max(room));
        grow(&mut self.lanes[index]);
        self.arrange();
        let is_allowed = self.width() <= budget;
        if !is_allowed {
            self.lanes[index] = before;
            self.arrange();
        }
        is_allowed
    }

    /// Widens the lanes towards `width`, which leaves room for edges.
    pub fn spread(&mut self, width: f64) {
        // A lane's share goes by how much it holds, as that is how many edges pass through it.
        let weight = |lane: &Lane| match lane.place {
            _ if lane.is_bare => 0.3,
            Place::Host => 0.6 * f64::from(lane.slots + 2 * lane.columns - 2),
            Place::Device(_) => f64::from(lane.slots + 2 * lane.columns - 2),
        };
        let per_weight = (width - self.width()).max(0.0) / self.lanes.iter().map(weight).sum::<f64>();
        let most = if self.lanes.len() > 2 { MOST_SLACK } else { 2.0 * MOST_SLACK };
        for lane in &mut self.lanes {
            lane.slack = (weight(lane) * per_weight.min(most)).floor();
        }
        self.arrange();
    }

    /// Raises `demands` to what a sample needs if each node stands as high as its edges allow. Gives its widest node.
    fn measure(&self, history: &History, options: Options, sample: &[CommandOutline], demands: &mut [Demand]) -> f64 {
        let mut depths: FxHashMap<CommandId, u32> = FxHashMap::default();
        let mut abreast: FxHashMap<(usize, Option<u32>), u32> = FxHashMap::default();
        let mut widest: f64 = 0.0;
        // Releases come and go within one statement, so they may stand wherever there is room.
        let commands = sample.iter().filter_map(|outline| history.command(outline.id));
        for info in commands.filter(|info| !matches!(info.kind, CommandKind::Release { .. })) {
            let (lane, is_allocation) = (self.lane_of(history, &info), matches!(info.kind, CommandKind::Alloc { .. }));
            let above = earlier(history, &info, options.is_program());
            let depth = above.iter().filter_map(|on| depths.get(on)).max().map_or(0, |depth| depth + 1);
            let count = abreast.entry((lane, (!is_allocation).then_some(depth))).or_default();
            *count += 1;
            if is_allocation {
                demands[lane].allocations = demands[lane].allocations.max(*count);
            } else {
                demands[lane].columns = demands[lane].columns.max(*count);
                depths.insert(info.id, depth);
                widest = widest.max(title_width(history, &info, options.kind));
            }
        }
        widest
    }

    fn arrange(&mut self) {
        let mut left = 0.0;
        for lane in &mut self.lanes {
            let columns = f64::from(lane.columns) * (self.node_width + GUTTER);
            let slots = f64::from(lane.slots) * ALLOCATION_PITCHES.0;
            let needed = if lane.is_bare { BARE_LANE } else { columns.max(slots) + 2.0 * LANE_PADDING };
            (lane.left, lane.width) = (left, needed + lane.slack);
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
        let width = if lane.is_bare { lane.width - 16.0 } else { self.node_width };
        Rect::from_center_size(point(x, Frame::row_top(row) + NODE_HEIGHT / 2.0), (width, NODE_HEIGHT))
    }

    /// The row and place of a lane's `number`th allocation, if its head has room.
    pub fn head_cell(&self, lane: usize, number: u32) -> Option<(u32, Rect)> {
        let lane = &self.lanes[lane];
        let pitch = ((lane.width - 2.0 * LANE_PADDING) / f64::from(lane.slots)).min(ALLOCATION_PITCHES.1).floor();
        let (row, x) = (number / lane.slots, lane.position(number % lane.slots, lane.slots, pitch));
        let centre = point(x, Frame::row_top(row) + NODE_HEIGHT - ALLOCATION_HEIGHT / 2.0);
        (row < self.head_rows)
            .then(|| (row, Rect::from_center_size(centre, ((pitch - 6.0).min(ALLOCATION_WIDTH), ALLOCATION_HEIGHT))))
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
            .flat_map(|cell| [16.0, 10.0, 28.0, 40.0].map(|gap| [cell.x0 - gap, cell.x1 + gap]))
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

/// The commands that one must stand below, as it waits for them.
pub fn earlier(history: &History, info: &CommandInfo, is_program: bool) -> Vec<CommandId> {
    if is_program {
        program::edges(history, info).into_iter().map(|(_, live)| live.target).collect()
    } else {
        info.edges.iter().map(|edge| edge.on).collect()
    }
}
