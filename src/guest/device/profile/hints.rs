//! Hints about what makes a launch slow. Each is given only where it costs enough to matter.

use super::cost;
use crate::guest::device::check::Checker;
use crate::guest::device::check::problems::Terms;
use crate::log::launch::{LaunchAccess, LaunchFigures, LineFigures, SECTOR_BYTES, Term};
use crate::model::{Code, Finding, KernelKeys, Line, Nanoseconds};

/// Sectors or passes. Fewer than this are not worth a hint.
const LEAST_WASTE: u64 = 128;
const LEAST_ATOMICS: u64 = 1024;
const LEAST_WAITING_NS: u64 = 20_000;

pub fn for_launch(
    checker: &Checker,
    figures: &LaunchFigures,
    lines: &[LineFigures],
    keys: &KernelKeys,
) -> Vec<Finding> {
    let mut hints = Vec::from_iter(uncoalesced_access(checker, figures, lines));
    hints.extend(bank_conflict(checker, figures, lines));
    hints.extend(contended_atomic(checker, figures, keys));
    hints.extend(too_few_threads(checker, figures, keys));
    hints
}

fn hint(checker: &Checker, code: Code, line: Line, text: &str) -> Finding {
    let line = if line.is_known() { line } else { checker.setting.line };
    Finding::new(code, line, format!("in kernel `{}`, line {line} {text}", checker.setting.label))
        .related(checker.setting.line)
}

/// The line that wastes most, among those that need twice the ideal, if such lines waste a quarter of `total`.
fn most_wasteful<'a>(lines: impl Iterator<Item = &'a LineFigures> + Clone, total: u64) -> Option<&'a LineFigures> {
    let waste = |line: &&LineFigures| line.traffic.transfers.saturating_sub(line.traffic.ideal_transfers);
    let wasteful =
        lines.filter(|line| line.access != LaunchAccess::Atomic && waste(line) >= line.traffic.ideal_transfers);
    let wasted = wasteful.clone().map(|line| waste(&line)).fold(0, u64::saturating_add);
    wasteful.max_by_key(waste).filter(|_| wasted >= LEAST_WASTE && wasted >= total / 4)
}

/// For one request, with no needless ".0".
fn average(count: u64, requests: u64) -> f64 {
    (10.0 * count as f64 / requests.max(1) as f64).round() / 10.0
}

fn uncoalesced_access(checker: &Checker, figures: &LaunchFigures, lines: &[LineFigures]) -> Option<Finding> {
    let arrays = &checker.arrays.list;
    // A request that idle lanes leave half empty takes no more sectors than a full one.
    let is_scattered = |line: &&LineFigures| {
        !arrays[usize::from(line.array)].is_shared && line.traffic.transfers / 5 >= line.traffic.requests
    };
    let total = figures.global_loads.transfers.saturating_add(figures.global_stores.transfers);
    let LineFigures { line, array, access, traffic } = most_wasteful(lines.iter().filter(is_scattered), total)?;
    let Terms { thread, warp, shared, .. } = checker.terms();
    let text = format!(
        "{access} {} in {} sectors of {SECTOR_BYTES} bytes for each {warp}, where {} would do, so {:.0}% of the bytes \
         are used. Let neighbouring {thread}s touch neighbouring elements, through {shared} if need be",
        arrays[usize::from(*array)].label,
        average(traffic.transfers, traffic.requests),
        average(traffic.ideal_transfers, traffic.requests),
        100.0 * traffic.bytes_used as f64 / (traffic.transfers as f64 * f64::from(SECTOR_BYTES)),
    );
    Some(hint(checker, Code::UncoalescedAccess, *line, &text))
}

fn bank_conflict(checker: &Checker, figures: &LaunchFigures, lines: &[LineFigures]) -> Option<Finding> {
    let arrays = &checker.arrays.list;
    let total = figures.shared_loads.transfers.saturating_add(figures.shared_stores.transfers);
    let in_shared = lines.iter().filter(|line| arrays[usize::from(line.array)].is_shared);
    let LineFigures { line, array, access, traffic } = most_wasteful(in_shared, total)?;
    let Terms { thread, warp, .. } = checker.terms();
    let text = format!(
        "{access} {} in {} passes for each {warp}, where {} would do, since its {thread}s want different words of one \
         bank. Pad each row by one element, or let neighbouring {thread}s touch neighbouring words",
        arrays[usize::from(*array)].label,
        average(traffic.transfers, traffic.requests),
        average(traffic.ideal_transfers, traffic.requests),
    );
    Some(hint(checker, Code::BankConflict, *line, &text))
}

fn contended_atomic(checker: &Checker, figures: &LaunchFigures, keys: &KernelKeys) -> Option<Finding> {
    let (profile, requests) = (&checker.profile, figures.global_atomics.requests as f64);
    let (queue, ..) = cost::longest_queue(profile, keys, figures.blocks)?;
    let [lanes, collisions] =
        [profile.totals.atomic_lanes, profile.totals.atomic_collisions].map(|it| it * profile.scale(figures.blocks));
    // One atomic for each warp or block is the cure, and so is adding a block's own table to the common one.
    let has_gathered = lanes < 8.0 * requests || (figures.shared_stores.requests > 0 && collisions < 8.0 * requests);
    let is_crowded = collisions >= 16.0 * requests || figures.terms.longest() == Term::Atomics;
    if has_gathered || !is_crowded || lanes < LEAST_ATOMICS as f64 {
        return None;
    }
    let Terms { block, warp, shared, .. } = checker.terms();
    let text = format!(
        "does {lanes:.0} atomic operations on few elements of {}, which must take turns, for {} of simulated time. \
         Combine the values within each {warp} or in {shared} first, and let each {block} add its result once",
        checker.arrays.list[queue.array as usize].label,
        Nanoseconds(figures.terms.atomics_ns),
    );
    Some(hint(checker, Code::ContendedAtomic, queue.line, &text))
}

fn too_few_threads(checker: &Checker, figures: &LaunchFigures, keys: &KernelKeys) -> Option<Finding> {
    let (shape, Terms { thread, block, warp, .. }) = (checker.setting.shape, checker.terms());
    let (room, longest) = (keys.multiprocessors.saturating_mul(keys.resident_threads), figures.terms.longest());
    // A kernel that sleeps or watches the clock means to take its time.
    if figures.kernel_ns < LEAST_WAITING_NS || checker.clocks.longest > 1000 {
        return None;
    }
    let is_idle = longest == Term::Latency || figures.blocks < keys.multiprocessors / 2 && longest != Term::Atomics;
    let text = if figures.threads < room / 8 && is_idle {
        format!(
            "runs {} in {}, on a device whose {} multiprocessors hold {room}. Most of it is idle, \
             and nothing fills the time that each waits. Share the work among more {block}s and {thread}s",
            counted(figures.threads, thread),
            counted(figures.blocks, block),
            keys.multiprocessors
        )
    } else if shape.threads() <= shape.warp_size && matches!(longest, Term::Blocks | Term::Latency) {
        format!(
            "has {block}s of {}, no more than a {warp}, so the device cannot fill and spends its time starting \
             them. Use 128 to 512 {thread}s in each {block}",
            counted(shape.threads().into(), thread)
        )
    } else {
        return None;
    };
    Some(Finding::new(Code::TooFewThreads, checker.setting.line, format!("kernel `{}` {text}", checker.setting.label)))
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
