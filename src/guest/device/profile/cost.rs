//! A kernel's simulated time, from what its sampled blocks did. `docs/time.md` gives the formulas.

use super::{Profile, Queue};
use crate::guest::device::Shape;
use crate::guest::device::check::Clocks;
use crate::log::launch::{LaunchAccess, LaunchFigures, SECTOR_BYTES, Terms};
use crate::model::{DeviceSpec, KernelKeys};

/// From one operation of a warp to the next that needs its result.
const OPERATION_CYCLES: f64 = 4.0;

/// How many blocks the device holds at once.
pub fn resident_blocks(keys: &KernelKeys, shape: Shape, shared_bytes: u32) -> u64 {
    let by_threads = keys.resident_threads / u64::from(shape.threads().next_multiple_of(shape.warp_size));
    let by_memory = keys.shared_memory / u64::from(shared_bytes.max(1));
    keys.resident_blocks.min(by_threads).min(by_memory).max(1).saturating_mul(keys.multiprocessors)
}

/// The place whose atomic operations take longest: its queue, its turns and their nanoseconds.
pub fn longest_queue<'a>(profile: &'a Profile, keys: &KernelKeys, blocks: u64) -> Option<(&'a Queue, f64, f64)> {
    let measure = |queue: &'a Queue| {
        let scale = if queue.is_shared_by_blocks { profile.scale(blocks) } else { 1.0 };
        let seconds = queue.turns / keys.atomic_rate as f64 + queue.integer_turns / keys.integer_atomic_rate as f64;
        (queue, (queue.turns + queue.integer_turns) * scale, seconds * scale * 1e9)
    };
    let queues = profile.queues.values().map(measure);
    queues.max_by(|one, other| {
        one.2.total_cmp(&other.2).then((one.0.line, one.0.array).cmp(&(other.0.line, other.0.array)))
    })
}

pub fn figures(
    profile: &Profile,
    clocks: &Clocks,
    spec: &DeviceSpec,
    shape: Shape,
    shared_bytes: u32,
) -> LaunchFigures {
    let (keys, totals, blocks) = (&spec.kernel, &profile.totals, shape.blocks());
    let (samples, scale, resident) =
        (totals.blocks.max(1) as f64, profile.scale(blocks), resident_blocks(keys, shape, shared_bytes));
    let nanoseconds = |cycles: f64| (cycles * 1e3 / keys.clock_mhz as f64).round() as u64;
    // The busiest multiprocessor runs this many blocks, and the device fills with blocks this many times.
    let (share, waves) = (blocks.div_ceil(keys.multiprocessors.max(1)) as f64, blocks.div_ceil(resident.max(1)) as f64);
    let warp_cycles = totals.floats / keys.float_lanes as f64 + totals.doubles / keys.double_lanes as f64;
    let chain_cycles = totals.chain.operations * OPERATION_CYCLES + totals.chain.waits * keys.memory_cycles as f64;
    let asleep = clocks.longest.max(clocks.total / resident.max(1)) as f64;
    let (atomic_turns, atomics_ns) =
        longest_queue(profile, keys, blocks).map_or((0.0, 0.0), |(_, turns, time)| (turns, time));
    let terms = Terms {
        memory_ns: (totals.sectors_moved * scale * f64::from(SECTOR_BYTES) * 1e9 / spec.bandwidth as f64).round()
            as u64,
        passes_ns: nanoseconds(share * totals.passes / samples),
        arithmetic_ns: nanoseconds(share * warp_cycles * f64::from(shape.warp_size) / samples),
        atomics_ns: atomics_ns.round() as u64,
        latency_ns: nanoseconds(waves * chain_cycles / samples + asleep),
        blocks_ns: (blocks as f64 * 1e9 / keys.block_rate as f64).round() as u64,
    };
    let resident_threads = blocks.min(resident) as f64 * f64::from(shape.threads());
    let traffic = |is_shared, access| profile.traffic(blocks, is_shared, access);
    LaunchFigures {
        threads: blocks.saturating_mul(shape.threads().into()),
        blocks,
        sampled_blocks: totals.blocks,
        shared_bytes,
        occupancy_percent: (100.0 * resident_threads / (keys.multiprocessors as f64 * keys.resident_threads as f64))
            .round()
            .min(100.0) as u32,
        active_lanes_percent: profile.active_percent(totals.lane_operations, totals.floats + totals.doubles),
        global_loads: traffic(false, LaunchAccess::Load),
        global_stores: traffic(false, LaunchAccess::Store),
        global_atomics: traffic(false, LaunchAccess::Atomic),
        shared_loads: traffic(true, LaunchAccess::Load),
        shared_stores: traffic(true, LaunchAccess::Store),
        shared_atomics: traffic(true, LaunchAccess::Atomic),
        operations: ((totals.floats + totals.doubles) * scale).round() as u64,
        atomic_turns: atomic_turns.round() as u64,
        // The terms overlap, but not perfectly: the longest sets the time, and one nearly as long adds to it.
        kernel_ns: libm::cbrt(terms.each().iter().map(|&(_, time)| time as f64).map(|time| time * time * time).sum())
            .round() as u64,
        terms,
    }
}

/// For how long the launch needs the whole device. One with few blocks leaves multiprocessors to other kernels.
pub fn throughput_ns(figures: &LaunchFigures, spec: &DeviceSpec) -> u64 {
    let (terms, units) = (figures.terms, spec.kernel.multiprocessors.max(1));
    let busy_share = figures.blocks as f64 / (figures.blocks.div_ceil(units) as f64 * units as f64);
    ((terms.passes_ns.max(terms.arithmetic_ns) as f64 * busy_share) as u64).max(terms.memory_ns).max(terms.blocks_ns)
}
