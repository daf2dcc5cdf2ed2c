//! What the warps of the sampled blocks do.
//!
//! Threads run here one after another. Playing the traces of a warp's lanes side by side gives the requests and the
//! operations of a warp that runs in step.

pub mod cost;
pub mod hints;
mod requests;

use super::check::arrays::Array;
use super::check::order::each_lane;
use super::{Loaded, Shape};
use crate::log::launch::{LaunchAccess, LineFigures, LineWork, Traffic, WarpSample};
use crate::model::Line;
use requests::Request;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Past this many items in a turn, the rest are taken to be like them.
const LANE_ITEMS: usize = 1 << 13;
/// Accesses are looked at so many at a time, for the parts of a vector.
const PENDING_REQUESTS: usize = 32;
const MOST_LINES: usize = 64;

/// An access, or a stretch of code if it has no bytes.
#[derive(Clone, Copy)]
pub struct Item {
    pub site: u32,
    pub origin: u32,
    pub address: u32,
    pub array: u32,
    pub bytes: u8,
    pub access: LaunchAccess,
    /// An atomic whose address the compiler can see to be the same in every lane, if it is.
    pub is_uniform: bool,
}

impl Item {
    pub fn stretch(site: u32, origin: u32) -> Item {
        Item { site, origin, address: 0, array: 0, bytes: 0, access: LaunchAccess::Load, is_uniform: false }
    }
}

/// Sums over the sampled blocks.
#[derive(Default)]
pub struct Totals {
    pub blocks: u64,
    pub floats: f64,
    pub doubles: f64,
    /// Operations of single lanes.
    pub lane_operations: f64,
    /// Those that stores and atomics send, and those that a block loads for the first time.
    pub sectors_moved: f64,
    pub passes: f64,
    /// Of each block's slowest warp.
    pub chain: Chain,
    /// Lanes of atomic requests on device memory, and those that wait for another lane's address.
    pub atomic_lanes: f64,
    pub atomic_collisions: f64,
}

/// What a warp does, one thing after another.
#[derive(Clone, Copy, Default)]
pub struct Chain {
    pub operations: f64,
    pub waits: f64,
}

/// The atomic operations on a stretch of device memory.
pub struct Queue {
    pub turns: f64,
    pub integer_turns: f64,
    block: [u32; 3],
    pub is_shared_by_blocks: bool,
    pub line: Line,
    pub array: u32,
}

pub struct Profile {
    kernel: Rc<Loaded>,
    shape: Shape,
    pub is_sampling: bool,
    /// How many have been noted.
    pub items: u64,
    block: [u32; 3],
    warp: u32,
    lane: usize,
    lanes: Vec<Vec<Item>>,
    dropped: u64,
    /// What each item of the warp stands for, given those that were dropped.
    weight: f64,
    pending: Vec<Request>,
    /// Loads that are under way together, and whether one of them has had to wait.
    overlapping: (u32, bool),
    chains: Vec<Chain>,
    loaded_sectors: FxHashSet<u32>,
    pub totals: Totals,
    pub queues: FxHashMap<u32, Queue>,
    /// In the order of [`Traffic`]'s fields.
    traffic: BTreeMap<(Line, u32, LaunchAccess), (bool, [f64; 4])>,
    /// Operations of warps, and of lanes.
    work: BTreeMap<Line, [f64; 2]>,
    keeps_warps: bool,
    pub warps: Vec<WarpSample>,
}

impl Profile {
    pub fn new(kernel: Rc<Loaded>, shape: Shape, keeps_warps: bool) -> Profile {
        Profile {
            kernel,
            shape,
            is_sampling: false,
            items: 0,
            block: [0; 3],
            warp: 0,
            lane: 0,
            lanes: vec![Vec::new(); shape.warp_size as usize],
            dropped: 0,
            weight: 1.0,
            pending: Vec::new(),
            overlapping: (0, false),
            chains: vec![Chain::default(); shape.threads().div_ceil(shape.warp_size) as usize],
            loaded_sectors: FxHashSet::default(),
            totals: Totals::default(),
            queues: FxHashMap::default(),
            traffic: BTreeMap::new(),
            work: BTreeMap::new(),
            keeps_warps,
            warps: Vec::new(),
        }
    }

    pub fn begin_block(&mut self, block: [u32; 3], is_sampled: bool) {
        (self.block, self.is_sampling) = (block, is_sampled);
    }

    pub fn take_turn(&mut self, thread: u32, arrays: &[Array]) {
        if thread / self.shape.warp_size != self.warp {
            self.end_round(arrays);
        }
        (self.warp, self.lane) = (thread / self.shape.warp_size, (thread % self.shape.warp_size) as usize);
    }

    #[inline(always)]
    pub fn note(&mut self, item: Item) {
        let lane = &mut self.lanes[self.lane];
        self.items += 1;
        if lane.len() < LANE_ITEMS { lane.push(item) } else { self.dropped += 1 }
    }

    /// `is_finished` is false for a block that will go on later.
    pub fn end_block(&mut self, arrays: &[Array], is_finished: bool) {
        if !self.is_sampling {
            return;
        }
        self.end_round(arrays);
        let longest = |of: fn(&Chain) -> f64| self.chains.iter().map(of).fold(0.0, f64::max);
        self.totals.chain.operations += longest(|chain| chain.operations);
        self.totals.chain.waits += longest(|chain| chain.waits);
        self.totals.blocks += u64::from(is_finished);
        self.chains.fill(Chain::default());
        self.loaded_sectors.clear();
    }

    /// Plays the warp's lanes side by side. Those whose next site comes first go first, so that parted lanes meet again.
    pub fn end_round(&mut self, arrays: &[Array]) {
        if !self.is_sampling {
            return;
        }
        let (mut lanes, kernel) = (std::mem::take(&mut self.lanes), self.kernel.clone());
        let (mut rests, sites): (Vec<&[Item]>, _) = (lanes.iter().map(Vec::as_slice).collect(), &kernel.sites[..]);
        let rests = &mut rests[..];
        let kept: usize = rests.iter().map(|rest| rest.len()).sum();
        self.weight = 1.0 + std::mem::take(&mut self.dropped) as f64 / kept.max(1) as f64;
        loop {
            let (mut first, mut together, mut lane) = ((u64::MAX, 0), 0u64, 0);
            while lane < rests.len() {
                if let [Item { site, .. }, ..] = *rests[lane] {
                    if site == first.1 {
                        together |= 1 << lane;
                    } else if sites[site as usize].order < first.0 {
                        (first, together) = ((sites[site as usize].order, site), 1 << lane);
                    }
                }
                lane += 1;
            }
            if together == 0 {
                break;
            }
            let item = rests[together.trailing_zeros() as usize][0];
            let mut addresses = Vec::new();
            for lane in each_lane(together) {
                addresses.extend((item.bytes != 0).then_some(rests[lane][0].address));
                rests[lane] = &rests[lane][1..];
            }
            if item.bytes == 0 || self.pending.len() == PENDING_REQUESTS {
                self.count_requests(arrays);
            }
            if item.bytes != 0 {
                let (line, column) = (sites[item.origin as usize].line, sites[item.site as usize].column);
                self.pending.push(Request { item, line, column, lanes: together, addresses });
                continue;
            }
            for &(line, work) in &sites[item.site as usize].work {
                let line = if line.is_known() { line } else { sites[item.origin as usize].line };
                self.count_work(line, work.floats, work.doubles, together);
            }
        }
        self.count_requests(arrays);
        self.overlapping = (0, false);
        lanes.iter_mut().for_each(Vec::clear);
        self.lanes = lanes;
    }

    fn count_work(&mut self, line: Line, floats: u32, doubles: u32, lanes: u64) {
        let operations = f64::from(floats + doubles) * self.weight;
        let lane_operations = operations * f64::from(lanes.count_ones());
        self.totals.floats += f64::from(floats) * self.weight;
        self.totals.doubles += f64::from(doubles) * self.weight;
        self.totals.lane_operations += lane_operations;
        self.chains[self.warp as usize].operations += operations;
        let of_line = self.work.entry(line).or_default();
        *of_line = [of_line[0] + operations, of_line[1] + lane_operations];
    }

    /// From the sampled blocks to all of them.
    pub fn scale(&self, blocks: u64) -> f64 {
        blocks as f64 / self.totals.blocks.max(1) as f64
    }

    /// Of one kind, in the whole launch.
    pub fn traffic(&self, blocks: u64, is_shared: bool, access: LaunchAccess) -> Traffic {
        let matching = self.traffic.iter().filter(|(key, (shared, _))| key.2 == access && *shared == is_shared);
        let sums = matching.fold([0.0; 4], |sums, (_, (_, more))| std::array::from_fn(|at| sums[at] + more[at]));
        scaled(sums, self.scale(blocks))
    }

    pub fn by_line(&self, blocks: u64) -> (Vec<LineFigures>, Vec<LineWork>) {
        let scale = self.scale(blocks);
        let lines = self.traffic.iter().filter_map(|(&(line, array, access), &(_, sums))| {
            Some(LineFigures { line, array: array.try_into().ok()?, access, traffic: scaled(sums, scale) })
        });
        let work = self.work.iter().map(|(&line, &[warps, lanes])| LineWork {
            line,
            operations: (warps * scale).round() as u64,
            active_lanes_percent: self.active_percent(lanes, warps),
        });
        (busiest(lines.collect(), |line| line.traffic.transfers), busiest(work.collect(), |line| line.operations))
    }

    pub fn active_percent(&self, lane_operations: f64, operations: f64) -> u32 {
        (100.0 * lane_operations / (operations * f64::from(self.shape.warp_size))).round() as u32
    }
}

fn scaled(sums: [f64; 4], scale: f64) -> Traffic {
    let [requests, transfers, ideal_transfers, bytes_used] = sums.map(|sum| (sum * scale).round() as u64);
    Traffic { requests, transfers, ideal_transfers, bytes_used }
}

/// Keeps their order.
fn busiest<T>(mut lines: Vec<T>, load: impl Fn(&T) -> u64) -> Vec<T> {
    let mut loads: Vec<_> = lines.iter().map(&load).collect();
    loads.sort_unstable();
    let least = loads.len().checked_sub(MOST_LINES).map_or(0, |position| loads[position]);
    lines.retain(|line| load(line) >= least);
    lines.truncate(MOST_LINES);
    lines
}
