//! What one warp's access costs: sectors of device memory, passes over the banks, and turns at an address.

use super::{Item, Profile, Queue};
use crate::guest::device::check::arrays::Array;
use crate::log::launch::{BANK_BYTES, BANKS, LaunchAccess, SECTOR_BYTES, Traffic, WarpRequest, WarpSample};
use crate::model::Line;

/// A multiprocessor serves this many aligned bytes of device memory in a pass.
const LINE_BYTES: u32 = 128;
/// The lines of so many aligned bytes share the unit that does their atomic operations.
const QUEUE_BYTES: u32 = 512;
const WIDEST_ACCESS: u8 = 16;
/// A compiler unrolls a loop so that about this many loads are under way together, unless a store comes between.
const OVERLAPPING_LOADS: u32 = 8;
/// Passes for each lane's turn in shared memory. Only integers have atomic instructions there: the rest take a loop.
const INTEGER_TURN_PASSES: u32 = 2;
const OTHER_TURN_PASSES: u32 = 12;

// What the Launch panel is given.
const KEPT_BLOCKS: u64 = 4;
const KEPT_WARPS: usize = 48;
const KEPT_REQUESTS: usize = 24;
const KEPT_PER_LINE: usize = 4;

pub struct Request {
    pub item: Item,
    pub line: Line,
    pub column: u32,
    pub lanes: u64,
    /// Lowest lane first.
    pub addresses: Vec<u32>,
}

impl Request {
    /// Whether the two are halves of one aligned access. WebAssembly has none as wide as a `float4`.
    fn is_continued_by(&self, other: &Request, array: &Array) -> bool {
        let (bytes, access) = (u32::from(self.item.bytes), self.item.access);
        self.addresses[0] + bytes == other.addresses[0]
            && (self.line, self.lanes, self.item.bytes, access)
                == (other.line, other.lanes, other.item.bytes, other.item.access)
            && (array.element_bytes >= 2 * bytes || (self.column != 0 && self.column == other.column))
            && access != LaunchAccess::Atomic
            && self.item.bytes < WIDEST_ACCESS
            && self
                .addresses
                .iter()
                .zip(&other.addresses)
                .all(|(&low, &high)| low.is_multiple_of(2 * bytes) && low + bytes == high)
    }
}

/// The distinct aligned pieces of this size that hold the sorted addresses, by number.
fn pieces(sorted: &[u32], size: u32) -> impl Iterator<Item = (u32, &[u32])> {
    sorted.chunk_by(move |one, other| one / size == other / size).map(move |chunk| (chunk[0] / size, chunk))
}

/// The most lanes that want one address.
fn longest_queue(sorted: &[u32]) -> u32 {
    pieces(sorted, 1).map(|(_, lanes)| lanes.len() as u32).max().unwrap_or(0)
}

impl Profile {
    pub(super) fn count_requests(&mut self, arrays: &[Array]) {
        let mut pending = std::mem::take(&mut self.pending);
        let halves = |pending: &[Request]| {
            let continuation = |low: &Request| {
                pending.iter().position(|high| low.is_continued_by(high, &arrays[low.item.array as usize]))
            };
            pending.iter().enumerate().find_map(|(position, low)| Some((position, continuation(low)?)))
        };
        while let Some((low, high)) = halves(&pending) {
            pending[low].item.bytes *= 2;
            pending.remove(high);
        }
        pending.drain(..).for_each(|request| self.count(&request, &arrays[request.item.array as usize]));
        self.pending = pending;
    }

    fn count(&mut self, request: &Request, array: &Array) {
        let (Item { access, bytes, .. }, mut sorted) = (request.item, request.addresses.clone());
        sorted.sort_unstable();
        self.count_work(request.line, 1, 0, request.lanes);
        let distinct = pieces(&sorted, 1).count() as u32;
        if array.is_constant {
            self.totals.passes += f64::from(distinct - 1) * self.weight;
            return;
        }
        let is_integer = self.kernel.sites[request.item.site as usize].is_simple;
        if access == LaunchAccess::Atomic && !array.is_shared {
            self.totals.atomic_lanes += sorted.len() as f64 * self.weight;
            self.totals.atomic_collisions += (sorted.len() as f64 - f64::from(distinct)) * self.weight;
        }
        // The warp works out its own sum first, and one lane adds that.
        if access == LaunchAccess::Atomic && is_integer && request.item.is_uniform && distinct == 1 {
            sorted.truncate(1);
        }
        let (transfers, ideal) = match array.is_shared {
            true => self.count_shared(request, &sorted, is_integer),
            false => self.count_global(request, &sorted, is_integer),
        };
        if access != LaunchAccess::Load {
            self.overlapping = (0, false);
        }
        let counts = [1, transfers, ideal.min(transfers), distinct * u32::from(bytes)];
        let (_, sums) =
            self.traffic.entry((request.line, request.item.array, access)).or_insert((array.is_shared, [0.0; 4]));
        sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += f64::from(count) * self.weight);
        if self.keeps_warps && self.totals.blocks < KEPT_BLOCKS {
            self.keep(request, array, counts);
        }
    }

    /// A bank gives one word in a pass, to any number of lanes.
    fn count_shared(&mut self, request: &Request, sorted: &[u32], is_integer: bool) -> (u32, u32) {
        let (mut banks, width) = ([0; BANKS as usize], u32::from(request.item.bytes).div_ceil(BANK_BYTES));
        let is_atomic = request.item.access == LaunchAccess::Atomic;
        for (first, lanes) in pieces(sorted, BANK_BYTES) {
            let turns = if is_atomic { lanes.len() as u32 } else { 1 };
            (first..first + width).for_each(|word| banks[(word % BANKS) as usize] += turns);
        }
        let passes = banks.into_iter().max().unwrap_or(0);
        let turn_passes = if is_integer { INTEGER_TURN_PASSES } else { OTHER_TURN_PASSES };
        self.totals.passes += f64::from(passes * if is_atomic { turn_passes } else { 1 }) * self.weight;
        (passes, banks.iter().sum::<u32>().div_ceil(BANKS))
    }

    fn count_global(&mut self, request: &Request, sorted: &[u32], is_integer: bool) -> (u32, u32) {
        let sectors = pieces(sorted, SECTOR_BYTES).count() as u32;
        let mut moved = sectors;
        if request.item.access == LaunchAccess::Load {
            moved =
                pieces(sorted, SECTOR_BYTES).filter(|&(sector, _)| self.loaded_sectors.insert(sector)).count() as u32;
            let (loads, has_waited) = self.overlapping;
            if moved > 0 && !has_waited {
                self.chains[self.warp as usize].waits += self.weight;
            }
            self.overlapping =
                if loads + 1 == OVERLAPPING_LOADS { (0, false) } else { (loads + 1, has_waited || moved > 0) };
        }
        for (line, lanes) in pieces(sorted, LINE_BYTES) {
            self.totals.passes += self.weight;
            if request.item.access == LaunchAccess::Atomic {
                let queue = self.queues.entry(line / (QUEUE_BYTES / LINE_BYTES)).or_insert(Queue {
                    turns: 0.0,
                    integer_turns: 0.0,
                    block: self.block,
                    is_shared_by_blocks: false,
                    line: request.line,
                    array: request.item.array,
                });
                queue.is_shared_by_blocks |= queue.block != self.block;
                let turns = if is_integer { &mut queue.integer_turns } else { &mut queue.turns };
                *turns += f64::from(longest_queue(lanes)) * self.weight;
            }
        }
        self.totals.sectors_moved += f64::from(moved) * self.weight;
        (sectors, (request.addresses.len() as u32 * u32::from(request.item.bytes)).div_ceil(SECTOR_BYTES))
    }

    fn keep(&mut self, request: &Request, array: &Array, counts: [u32; 4]) {
        let known = self.warps.iter().rposition(|sample| (sample.block, sample.warp) == (self.block, self.warp));
        if known.is_none() && self.warps.len() < KEPT_WARPS {
            self.warps.push(WarpSample { block: self.block, warp: self.warp, requests: Vec::new() });
        } else if known.is_none() {
            return;
        }
        let position = known.unwrap_or(self.warps.len() - 1);
        let (kept, Item { access, bytes, .. }) = (&mut self.warps[position].requests, request.item);
        let Ok(index) = request.item.array.try_into() else { return };
        let alike =
            kept.iter().filter(|other| (other.line, other.array, other.access) == (request.line, index, access));
        let is_one_array = request.addresses.iter().all(|address| array.range.contains(address));
        if kept.len() < KEPT_REQUESTS && alike.count() < KEPT_PER_LINE && is_one_array {
            let [requests, transfers, ideal_transfers, bytes_used] = counts.map(u64::from);
            kept.push(WarpRequest {
                line: request.line,
                array: index,
                access,
                bytes: bytes.into(),
                lanes: request.lanes,
                offsets: request.addresses.iter().map(|address| address - array.range.start).collect(),
                traffic: Traffic { requests, transfers, ideal_transfers, bytes_used },
            });
        }
    }
}
