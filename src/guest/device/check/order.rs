//! Which earlier accesses of a launch are ordered before the running thread's.
//!
//! One block runs at a time, and a period ticks at each barrier, warp call, fence and change of block. So an access's
//! period says which block made it, and what has come between. Where the exact answer would need vector clocks, this
//! takes the accesses as ordered: it may miss a race, but reports none that is not there.

use crate::guest::device::prepare::sites::SITE_BITS;
use rustc_hash::FxHashMap;

/// An access, packed: its period, site, thread and flags.
pub type Cell = u64;
/// A read that stands for those of several warps.
pub const MANY: Cell = 1;
pub const ATOMIC: Cell = 2;
pub const VOLATILE: Cell = 4;
const THREAD_SHIFT: u32 = 3;
pub const SITE_SHIFT: u32 = 32 - SITE_BITS;
const THREAD_MASK: Cell = (1 << SITE_SHIFT) - (1 << THREAD_SHIFT);

/// Past this many, device memory goes unchecked for the rest of the launch.
const MOST_RELEASES: usize = 1 << 20;

pub fn period_of(cell: Cell) -> u32 {
    (cell >> 32) as u32
}

pub fn thread_of(cell: Cell) -> u32 {
    ((cell & THREAD_MASK) >> THREAD_SHIFT) as u32
}

pub fn site_of(cell: Cell) -> u32 {
    cell as u32 >> SITE_SHIFT
}

/// What a block takes with it while others run.
#[derive(Default)]
pub struct BlockOrder {
    pub index: u64,
    /// The period that its latest barrier began.
    pub barrier: u32,
    /// The latest release that one of its threads has seen.
    acquired: u32,
    /// Each thread's latest fence.
    fences: FxHashMap<u32, Fence>,
    pub was_set_aside: bool,
}

#[derive(Clone, Copy)]
struct Fence {
    /// What it covers: the accesses of each group before a period.
    covers: [(Group, u32); 3],
    is_device_wide: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Group {
    Thread(u32),
    Warp(u32),
    Block,
}

/// Blocks that ran one after another, in one period each but for the last.
struct Stint {
    period: u32,
    first: u64,
    last: u64,
}

/// The running thread's place among its block's barriers.
#[derive(Clone, Copy)]
pub struct Phase {
    now: Cell,
    block_start: u32,
    /// The period of the latest barrier, or 0 once anything but barriers has ordered accesses.
    barrier: u32,
    warp_mask: Cell,
}

impl Phase {
    /// Whether a load of shared memory with these cells is safe, and the noted read stands for it too.
    #[inline(always)]
    pub fn covers_load(self, write: Cell, read: Cell) -> bool {
        let is_settled = self.block_start <= (write >> 32) as u32 && ((write >> 32) as u32) < self.barrier;
        let differing = (read ^ self.now) & THREAD_MASK;
        let is_covered = read & MANY != 0 || (differing != 0 && differing & self.warp_mask == 0);
        is_settled && (read >> 32) as u32 >= self.barrier && is_covered
    }
}

pub struct Order {
    pub block: BlockOrder,
    pub thread: u32,
    /// A cell of the running thread's, with no site.
    pub now: Cell,
    period: u32,
    /// Cells of device memory from before this period count as empty.
    pub launch_start: u32,
    /// And so do those of shared memory from before this one.
    pub block_start: u32,
    /// Whether anything but barriers has ordered accesses.
    is_intricate: bool,
    stints: Vec<Stint>,
    warp_bits: u32,
    /// For each warp, the period of the latest call that all its lanes made.
    warp_calls: Vec<u32>,
    /// For each thread and each lane of its warp, the period before which that lane's accesses are known to it.
    lane_calls: Vec<u32>,
    /// Counts atomic writes that follow a fence.
    releases: u32,
    released_at: FxHashMap<u32, u32>,
    /// For a block's group and a scope: up to which period each release covers its accesses.
    released: FxHashMap<(u64, Group, bool), Vec<(u32, u32)>>,
}

impl Order {
    /// `period` is past that of every cell in the shadow.
    pub fn new(period: u32, threads: u32, warp_size: u32) -> Order {
        Order {
            block: BlockOrder::default(),
            thread: 0,
            now: 0,
            period,
            launch_start: period,
            block_start: period,
            is_intricate: false,
            stints: Vec::new(),
            warp_bits: warp_size.trailing_zeros(),
            warp_calls: vec![0; threads.div_ceil(warp_size) as usize],
            lane_calls: Vec::new(),
            releases: 0,
            released_at: FxHashMap::default(),
            released: FxHashMap::default(),
        }
    }

    pub fn tick(&mut self) -> u32 {
        self.period = self.period.saturating_add(1);
        if self.period == u32::MAX {
            (self.launch_start, self.block_start) = (u32::MAX, u32::MAX);
        }
        self.take_turn(self.thread);
        self.period
    }

    /// The last period never counts, so it stops the checks.
    #[inline(always)]
    pub fn take_turn(&mut self, thread: u32) {
        let period = if self.period == u32::MAX { 0 } else { self.period };
        (self.thread, self.now) = (thread, (period as Cell) << 32 | (thread as Cell) << THREAD_SHIFT);
    }

    pub fn begin_block(&mut self, index: u64) {
        self.enter(BlockOrder { index, ..BlockOrder::default() });
        self.block.barrier = self.period;
    }

    pub fn enter(&mut self, block: BlockOrder) {
        let (period, index) = (self.tick(), block.index);
        match self.stints.last_mut() {
            Some(stint) if index == stint.last + 1 && u64::from(period - stint.period) == index - stint.first => {
                stint.last = index;
            }
            _ => self.stints.push(Stint { period, first: index, last: index }),
        }
        self.is_intricate |= block.was_set_aside;
        (self.block, self.block_start) = (block, period);
    }

    pub fn set_aside(&mut self) -> BlockOrder {
        BlockOrder { was_set_aside: true, ..std::mem::take(&mut self.block) }
    }

    pub fn pass_barrier(&mut self) {
        self.block.barrier = self.tick();
    }

    pub fn pass_grid_barrier(&mut self) {
        self.launch_start = self.tick();
    }

    /// These lanes have met. `is_whole` if they are all that the warp has left.
    pub fn pass_warp_call(&mut self, warp: u32, lanes: u64, is_whole: bool) {
        let (period, size) = (self.tick(), 1 << self.warp_bits);
        self.is_intricate = true;
        if is_whole {
            self.warp_calls[warp as usize] = period;
            return;
        }
        self.lane_calls.resize(self.warp_calls.len() * size * size, 0);
        let rows = &mut self.lane_calls[warp as usize * size * size..][..size * size];
        for other in 0..size {
            let known = each_lane(lanes).map(|lane| rows[lane * size + other]).max().unwrap_or(0);
            let known = if lanes >> other & 1 == 1 { period } else { known };
            each_lane(lanes).for_each(|lane| rows[lane * size + other] = known);
        }
    }

    pub fn fence(&mut self, is_device_wide: bool) {
        let (period, warp) = (self.tick(), self.thread >> self.warp_bits);
        let covers = [
            (Group::Thread(self.thread), period),
            (Group::Warp(warp), self.warp_calls[warp as usize]),
            (Group::Block, self.block.barrier),
        ];
        // A narrower fence does not undo a wider one.
        let was_wide = self.block.fences.get(&self.thread).is_some_and(|fence| fence.is_device_wide);
        self.block.fences.insert(self.thread, Fence { covers, is_device_wide: is_device_wide || was_wide });
    }

    /// An atomic write, which passes on what came before the thread's fence.
    pub fn release(&mut self, address: u32) {
        let Some(fence) = self.block.fences.get(&self.thread) else { return };
        if self.released.len() > MOST_RELEASES {
            self.launch_start = u32::MAX;
            return;
        }
        self.releases = self.releases.saturating_add(1);
        self.released_at.insert(address, self.releases);
        self.is_intricate = true;
        for (group, period) in fence.covers {
            let known = self.released.entry((self.block.index, group, fence.is_device_wide)).or_default();
            if known.last().is_none_or(|&(covered, _)| covered < period) {
                known.push((period, self.releases));
            }
        }
    }

    pub fn acquire(&mut self, address: u32) {
        if self.releases != 0 {
            self.block.acquired = self.block.acquired.max(self.released_at.get(&address).copied().unwrap_or(0));
        }
    }

    /// Whether the access is ordered before the running thread's next. One from before `floor` is.
    #[inline(always)]
    pub fn has_seen(&self, cell: Cell, floor: u32) -> bool {
        let period = (cell >> 32) as u32;
        let is_mine = || (cell ^ self.now) & (THREAD_MASK | MANY) == 0;
        period < floor
            || (period >= self.block_start && (period < self.block.barrier || is_mine()))
            || (self.is_intricate && self.has_seen_indirectly(cell))
    }

    #[inline(always)]
    pub fn phase(&self) -> Phase {
        let barrier = if self.is_intricate { 0 } else { self.block.barrier };
        Phase { now: self.now, block_start: self.block_start, barrier, warp_mask: !0 << THREAD_SHIFT << self.warp_bits }
    }

    /// Whether another warp of this block made the access, since the latest barrier.
    #[inline(always)]
    pub fn is_neighbours(&self, cell: Cell) -> bool {
        (cell >> 32) as u32 >= self.block_start
            && ((cell ^ self.now) & THREAD_MASK) >> THREAD_SHIFT >> self.warp_bits != 0
    }

    fn has_seen_indirectly(&self, cell: Cell) -> bool {
        let (period, thread) = (period_of(cell), thread_of(cell));
        if period < self.block_start && !self.block.was_set_aside && self.block.acquired == 0 {
            return false;
        }
        let (block, warp) = (self.block_of(cell), thread >> self.warp_bits);
        if block == self.block.index {
            let lane_call = ((self.thread << self.warp_bits) + (thread - (warp << self.warp_bits))) as usize;
            let met_since =
                || period < self.warp_calls[warp as usize].max(*self.lane_calls.get(lane_call).unwrap_or(&0));
            let is_own_warps = cell & MANY == 0 && warp == self.thread >> self.warp_bits;
            if period < self.block.barrier || (is_own_warps && (thread == self.thread || met_since())) {
                return true;
            }
        }
        // The operation that releases comes after the fence, so it does not cover itself.
        let is_released = |group, is_device_wide| {
            let Some(known) = self.released.get(&(block, group, is_device_wide)) else { return false };
            let first = known.get(known.partition_point(|&(covered, _)| covered <= period));
            first.is_some_and(|&(_, release)| release <= self.block.acquired)
        };
        let groups = [Group::Thread(thread), Group::Warp(warp), Group::Block];
        self.block.acquired != 0
            && (cell & (ATOMIC | VOLATILE) != 0
                || groups
                    .iter()
                    .any(|&it| is_released(it, true) || (block == self.block.index && is_released(it, false))))
    }

    pub fn block_of(&self, cell: Cell) -> u64 {
        let period = period_of(cell);
        if period >= self.block_start {
            return self.block.index;
        }
        let stint =
            self.stints.partition_point(|stint| stint.period <= period).checked_sub(1).map(|it| &self.stints[it]);
        stint.map_or(0, |stint| stint.last.min(stint.first + u64::from(period - stint.period)))
    }
}

/// The positions of the bits that are set, lowest first.
pub fn each_lane(lanes: u64) -> impl Iterator<Item = usize> + Clone {
    let mut left = lanes;
    std::iter::from_fn(move || {
        let lane = (left != 0).then_some(left.trailing_zeros() as usize);
        left &= left.wrapping_sub(1);
        lane
    })
}
