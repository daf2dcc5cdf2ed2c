//! One launch, from its start to what the runtime is told of it.

mod blocks;
mod sampling;
mod waits;

use super::check::arrays::Arrays;
use super::check::shadow::{READ, UPDATE, WRITE};
use super::check::{Checker, End, Setting};
use super::profile::{Profile, cost, hints};
use super::{Kernel, Shape, tables};
use crate::log::Event;
use crate::log::launch::{LaunchArray, LaunchRecord};
use crate::model::Severity;
use crate::runtime::{KernelOutcome, KernelStart, TouchKind, Touched};
use blocks::Blocks;
use sampling::Sampling;
use std::task::Poll;

/// How much more a thread may do than one of a `.dag` kernel may loop, since its accesses count too.
const WORK_PER_ITERATION: u64 = 64;
/// Work between two turns for whoever drives the run: some hundredths of a second.
const WORK_PER_TURN: u64 = 1 << 24;
const MOST_ARRAYS: usize = 256;

pub async fn launch(kernel: &Kernel, start: KernelStart) -> KernelOutcome {
    let (kernels, loaded, launch) = (&kernel.kernels, &kernel.loaded, &kernel.launch);
    let shape = Shape { grid: launch.grid, block: launch.block, warp_size: start.spec.kernel.lanes() };
    let shared_bytes = loaded.shared_bytes + launch.dynamic_shared;
    *kernels.checker.borrow_mut() = Some(set_up(kernel, &start, shape));
    let capacity = cost::resident_blocks(&start.spec.kernel, shape, shared_bytes);
    let sampling = Sampling::new(shape.blocks(), start.samples_only);
    let mut blocks = Blocks::new(&kernels.checker, sampling, kernel.stacks.clone(), capacity, launch.cooperative);
    let mut next_turn = WORK_PER_TURN;
    while blocks.advance() {
        let work = blocks.checker().work;
        if work > next_turn {
            next_turn = work + WORK_PER_TURN;
            let mut has_paused = false;
            std::future::poll_fn(|_| {
                if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending }
            })
            .await;
        }
    }
    let mut checker = kernels.checker.take().expect("a launch has its checker until it ends");
    let outcome = conclude(kernel, &start, &mut checker, shared_bytes);
    checker.shadow.reset(checker.order.tick());
    kernels.shadow.set(Some(checker.shadow));
    kernels.heaps.borrow_mut().insert(start.device, checker.heap);
    outcome
}

fn set_up(kernel: &Kernel, start: &KernelStart, shape: Shape) -> Checker {
    let (kernels, loaded, launch) = (&kernel.kernels, &kernel.loaded, &kernel.launch);
    let memory = kernels.memory.clone();
    for (address, [x, y, z]) in [(tables::BLOCK_SIZE, shape.block), (tables::GRID_SIZE, shape.grid)] {
        memory.store(address, [x, y, z, x.wrapping_mul(y).wrapping_mul(z)]);
    }
    memory.store(tables::WARP_SIZE, shape.warp_size);
    memory.write(tables::ARGUMENTS, &launch.arguments);

    let devices = [&[start.device], &start.peers[..]].concat();
    let mut arrays = Arrays::new(kernels.space.clone(), loaded.clone(), devices, kernel.stacks.clone());
    arrays.add_own(&launch.arguments, launch.dynamic_shared);
    let heap = kernels.take_heap(start.device, loaded.allocates.then(|| launch.heap_bytes.unwrap_or(start.spec.heap)));
    let profile =
        Profile::new(loaded.clone(), shape, start.recording && kernels.deserves_detail(&launch.label, start.line));
    let setting = Setting {
        memory,
        kernel: loaded.clone(),
        shape,
        dialect: kernels.dialect,
        line: start.line,
        label: launch.label.to_string(),
        most_work: u64::from(start.iteration_limit) * WORK_PER_ITERATION,
        clock_mhz: start.spec.kernel.clock_mhz,
        start_ns: start.time_ns,
    };
    Checker::new(setting, arrays, kernels.shadow.take().unwrap_or_default(), heap, profile)
}

fn conclude(kernel: &Kernel, start: &KernelStart, checker: &mut Checker, shared_bytes: u32) -> KernelOutcome {
    checker.conclude();
    checker.clocks.end_block();
    let shape = checker.setting.shape;
    let figures = cost::figures(&checker.profile, &checker.clocks, &start.spec, shape, shared_bytes);
    let (lines, work) = checker.profile.by_line(shape.blocks());
    let mut outcome = KernelOutcome {
        nanoseconds: figures.kernel_ns,
        throughput_ns: cost::throughput_ns(&figures, &start.spec),
        touched: touched(checker),
        printed: std::mem::take(&mut checker.printed),
        findings: std::mem::take(&mut checker.findings),
        ..KernelOutcome::default()
    };
    let left_blocks_out = start.samples_only && figures.sampled_blocks < figures.blocks;
    let is_in_doubt = follow_unknown_values(kernel, &outcome.touched, left_blocks_out);
    if is_in_doubt {
        note_errors(&mut outcome);
    }
    match checker.end.take() {
        None => outcome.findings.extend(hints::for_launch(checker, &figures, &lines, &start.spec.kernel)),
        Some(_) if is_in_doubt => {}
        // A block may wait for one that was left out.
        Some(End::Limit(_)) if left_blocks_out => {}
        Some(End::Limit(finding)) => outcome.fatal = Some(finding),
        Some(End::Fault(fault)) => {
            outcome.failed = true;
            kernel.kernels.faults.borrow_mut().entry(start.device).or_insert(fault);
        }
    }
    if start.recording {
        let describe = |array: &super::check::arrays::Array| LaunchArray {
            name: array.name.clone(),
            memory: array.memory.as_ref().map(|memory| memory.id()),
            is_shared: array.is_shared,
            element_bytes: array.element_bytes.max(1),
            bytes: array.range.len() as u64,
            skew: array.range.start % 128,
        };
        let mut record = LaunchRecord {
            command: start.command,
            kernel: kernel.launch.label.clone(),
            line: start.line,
            grid: shape.grid,
            block: shape.block,
            warp_size: shape.warp_size,
            figures,
            lines,
            work,
            arrays: checker.arrays.list.iter().take(MOST_ARRAYS).map(describe).collect(),
            warps: std::mem::take(&mut checker.profile.warps),
            mishaps: std::mem::take(&mut checker.mishaps),
            dialect: checker.setting.dialect,
        };
        let is_listed = |array: u16| usize::from(array) < MOST_ARRAYS;
        record.lines.retain(|line| is_listed(line.array));
        record.mishaps.retain(|mishap| is_listed(mishap.array));
        record.warps.iter_mut().for_each(|warp| warp.requests.retain(|request| is_listed(request.array)));
        outcome.events.push(Event::Launched(Box::new(record)));
    }
    outcome
}

/// Remembers which memory a dry run has left partly written, and says whether this launch read any such.
fn follow_unknown_values(kernel: &Kernel, touched: &[Touched], left_blocks_out: bool) -> bool {
    let mut unknown = kernel.kernels.partly_written.borrow_mut();
    let all_but = |kind| touched.iter().filter(move |used| used.kind != kind).map(|used| used.memory.id());
    let read_unknown = all_but(TouchKind::Write).any(|memory| unknown.contains(&memory));
    if (left_blocks_out || read_unknown)
        && let Some(guest) = kernel.kernels.guest.upgrade()
    {
        unknown.extend(all_but(TouchKind::Read));
        guest.values_unknown.set(true);
    }
    read_unknown
}

/// A kernel that reads what a dry run has left unwritten can go wrong through no fault of its own.
fn note_errors(outcome: &mut KernelOutcome) {
    for error in outcome.findings.extract_if(.., |finding| finding.code.severity() == Severity::Error) {
        let what = error.message.split(". ").next().unwrap_or_default();
        outcome.printed += &format!("(dry run: {what}, but perhaps only for want of values)\n");
    }
}

fn touched(checker: &mut Checker) -> Vec<Touched> {
    let mut touched = Vec::new();
    for array in &checker.arrays.list {
        let Some(memory) = &array.memory else { continue };
        for (set, kind) in [(READ, TouchKind::Read), (UPDATE, TouchKind::Atomic), (WRITE, TouchKind::Write)] {
            let ranges = checker.shadow.used_in(array.range.clone(), set);
            touched.extend((!ranges.is_empty()).then(|| Touched { memory: memory.clone(), ranges, kind }));
        }
    }
    touched
}
