//! Runs a launch's blocks, one at a time. A block that waits for another is set aside, with all that it holds.

use super::sampling::Sampling;
use super::waits::{self, Standing};
use crate::guest::device::check::order::BlockOrder;
use crate::guest::device::check::{Checker, End, Waiting};
use crate::guest::device::prepare::scheduler;
use crate::guest::device::tables::{self, ThreadContext, Turn};
use crate::guest::device::{Fault, Loaded, Shape};
use crate::guest::engine::LinearMemory;
use crate::guest::layout::state::RUNNING;
use crate::model::{Code, GIB};
use std::cell::{RefCell, RefMut};
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

/// About as many threads as this run in one call, if none can wait.
const BATCH_THREADS: u32 = 1 << 14;
/// Rounds of polling in which nothing changes, before lanes stop waiting for those behind, and before a block gives way.
const STARVED_ROUNDS: u32 = 2;
const IDLE_ROUNDS: u32 = 8;
/// Polls with no change, by blocks that have all had their chance, after which nothing ever will change.
const HOPELESS_POLLS: u64 = 1 << 20;
/// What a round adds to a thread's work, for the time that it takes.
const ROUND_WORK: u64 = 256;
/// A function that calls no other may use this much below the stack pointer.
const RED_ZONE: u32 = 128;
const MOST_SAVED_BYTES: usize = GIB as usize / 2;

struct Block {
    turns: Vec<Turn>,
    is_sampled: bool,
    idle_rounds: u32,
}

struct Aside {
    block: Block,
    order: BlockOrder,
    waiting: Box<[Waiting]>,
    memory: Vec<(u32, Vec<u8>)>,
}

pub struct Blocks<'a> {
    /// The kernel's import borrows it too, while the kernel runs.
    checker: &'a RefCell<Option<Checker>>,
    kernel: Rc<Loaded>,
    memory: Rc<dyn LinearMemory>,
    shape: Shape,
    sampling: Sampling,
    first_turns: Vec<Turn>,
    current: Option<Block>,
    aside: VecDeque<Aside>,
    at_grid_barrier: Vec<Aside>,
    saved_bytes: usize,
    /// The blocks that the device holds at once.
    capacity: u64,
    is_cooperative: bool,
    /// Whether the latest block gave way, so that a new one should have its chance.
    prefers_new: bool,
    /// Since anything last changed.
    futile_polls: u64,
    futile_switches: usize,
}

impl<'a> Blocks<'a> {
    pub fn new(
        checker: &'a RefCell<Option<Checker>>,
        sampling: Sampling,
        stacks: Range<u32>,
        capacity: u64,
        is_cooperative: bool,
    ) -> Blocks<'a> {
        let (kernel, memory, shape) = {
            let setting = &borrow(checker).setting;
            (setting.kernel.clone(), setting.memory.clone(), setting.shape)
        };
        write_threads(&*memory, shape, stacks, kernel.can_wait);
        let first_turns: Vec<_> =
            (0..shape.threads()).map(|thread| Turn { thread, state: RUNNING, result: 0 }).collect();
        memory.write(tables::TURNS, bytemuck::cast_slice(&first_turns));
        Blocks {
            checker,
            kernel,
            memory,
            shape,
            sampling,
            first_turns,
            current: None,
            aside: VecDeque::new(),
            at_grid_barrier: Vec::new(),
            saved_bytes: 0,
            capacity,
            is_cooperative,
            prefers_new: false,
            futile_polls: 0,
            futile_switches: 0,
        }
    }

    pub fn checker(&self) -> RefMut<'a, Checker> {
        borrow(self.checker)
    }

    /// Runs some blocks, or one round of a block's threads. False once the launch is over.
    pub fn advance(&mut self) -> bool {
        let has_more = if self.kernel.can_wait { self.run_round() } else { self.run_batch() };
        has_more && self.checker().end.is_none()
    }

    fn run_batch(&mut self) -> bool {
        let most = (BATCH_THREADS / self.shape.threads()).clamp(1, tables::MOST_BLOCKS);
        let Some((blocks, is_sampled)) = self.sampling.next(most, self.checker().profile.items) else { return false };
        self.write_blocks(blocks.clone(), is_sampled);
        self.checker().next_block = blocks.start;
        self.call((blocks.end - blocks.start) as u32, self.shape.threads(), is_sampled);
        let checker = &mut *self.checker();
        checker.profile.end_block(&checker.arrays.list, true);
        true
    }

    fn write_blocks(&self, blocks: Range<u64>, is_sampled: bool) {
        self.checker().profile.begin_block(self.shape.block_at(blocks.start), is_sampled);
        let index = |block| {
            let [x, y, z] = self.shape.block_at(block);
            [x, y, z, block as u32]
        };
        self.memory.write(tables::BLOCKS, bytemuck::cast_slice(&blocks.map(index).collect::<Vec<_>>()));
    }

    fn call(&self, blocks: u32, turns: u32, is_sampled: bool) {
        let ran = self.kernel.instance.call(scheduler::RUN, &[blocks, turns, is_sampled.into()]);
        let cursor = ran.or_else(|_| self.kernel.instance.call(scheduler::TRACE_END, &[]));
        let mut checker = self.checker();
        if checker.end.is_none() {
            checker.read_trace(cursor.unwrap_or(0));
            checker.work += ROUND_WORK;
        }
        if let (Err(trap), None) = (ran, &checker.end) {
            checker.report_trap(trap);
        }
    }

    fn run_round(&mut self) -> bool {
        let Some(mut block) = self.current.take().or_else(|| self.choose_block()) else { return false };
        let mut checker = self.checker();
        block.turns.iter().for_each(|turn| checker.waiting[turn.thread as usize].site = 0);
        (checker.has_progressed, checker.polls) = (false, 0);
        drop(checker);
        self.memory.write(tables::TURNS, bytemuck::cast_slice(&block.turns));
        self.call(1, block.turns.len() as u32, block.is_sampled);

        let checker = &mut *self.checker();
        checker.profile.end_round(&checker.arrays.list);
        if block.turns.iter().any(|turn| checker.waiting[turn.thread as usize].site == 0) {
            (checker.has_progressed, checker.work_before) = (true, checker.work);
        }
        checker.check_work(checker.waiting[checker.order.thread as usize].origin);
        if checker.end.is_some() {
            return false;
        }
        if checker.has_progressed {
            (block.idle_rounds, self.futile_polls, self.futile_switches) = (0, 0, 0);
        } else if checker.polls > 0 {
            block.idle_rounds += 1;
            self.futile_polls += checker.polls + 16;
        }
        match waits::release(checker, &mut block.turns, block.idle_rounds >= STARVED_ROUNDS) {
            Standing::Running if block.idle_rounds < IDLE_ROUNDS => self.current = Some(block),
            Standing::Running => return self.give_way(checker, block),
            Standing::Finished => checker.profile.end_block(&checker.arrays.list, true),
            Standing::AtGridBarrier if self.is_cooperative => {
                let aside = self.set_aside(checker, block);
                self.at_grid_barrier.push(aside);
            }
            Standing::AtGridBarrier => {
                let origin = checker.waiting[block.turns[0].thread as usize].origin;
                checker.crash(origin, "waits for the whole grid, which only a cooperative launch may do");
                checker.end = Some(End::Fault(Fault::Trap));
            }
        }
        true
    }

    fn has_room(&self) -> bool {
        ((self.aside.len() + self.at_grid_barrier.len()) as u64) < self.capacity && self.saved_bytes < MOST_SAVED_BYTES
    }

    fn choose_block(&mut self) -> Option<Block> {
        let checker = &mut *self.checker();
        let wants_new = std::mem::take(&mut self.prefers_new) || self.aside.is_empty();
        let next = (wants_new && self.has_room()).then(|| self.sampling.next(1, checker.profile.items)).flatten();
        let (block, index) = if let Some((blocks, is_sampled)) = next {
            checker.next_block = blocks.start;
            checker.begin_block();
            self.futile_switches = 0;
            (Block { turns: self.first_turns.clone(), is_sampled, idle_rounds: 0 }, blocks.start)
        } else {
            if self.aside.is_empty() && !self.at_grid_barrier.is_empty() {
                if !self.sampling.is_done() {
                    let waiting = self.at_grid_barrier[0].waiting.iter().find(|waiting| waiting.site != 0);
                    self.report_endless_wait(
                        checker,
                        waiting.map_or(0, |waiting| waiting.origin),
                        "the grid's other blocks",
                    );
                    return None;
                }
                checker.order.pass_grid_barrier();
                self.aside.extend(self.at_grid_barrier.drain(..));
            }
            let Aside { block, order, waiting, memory } = self.aside.pop_front()?;
            for (address, bytes) in memory {
                self.memory.write(address, &bytes);
                self.saved_bytes -= bytes.len();
            }
            checker.order.enter(order);
            checker.waiting = waiting;
            (Block { idle_rounds: 0, ..block }, checker.order.block.index)
        };
        let [x, y, z] = self.shape.block_at(index);
        self.memory.store(tables::BLOCKS, [x, y, z, index as u32]);
        checker.profile.begin_block([x, y, z], block.is_sampled);
        Some(block)
    }

    /// False if no block can ever go on.
    fn give_way(&mut self, checker: &mut Checker, block: Block) -> bool {
        self.futile_switches += 1;
        let can_start =
            !self.sampling.is_done() && (self.aside.len() + self.at_grid_barrier.len() + 1) < self.capacity as usize;
        if self.futile_polls > HOPELESS_POLLS && self.futile_switches > self.aside.len() + 1 {
            let origin = checker.waiting[block.turns[0].thread as usize].origin;
            self.report_endless_wait(checker, origin, "a value that nothing changes");
            return false;
        }
        if self.aside.is_empty() && !can_start {
            self.current = Some(Block { idle_rounds: STARVED_ROUNDS, ..block });
        } else {
            let aside = self.set_aside(checker, block);
            self.aside.push_back(aside);
            self.prefers_new = true;
        }
        true
    }

    fn report_endless_wait(&self, checker: &mut Checker, site: u32, what: &str) {
        let block = checker.terms().block;
        let why = match self.sampling.is_done() {
            true => {
                "While a kernel runs here, neither the host nor another kernel does, so it cannot wait for them".into()
            }
            false => format!("The device holds {} {block}s at once, and starts no more until one ends", self.capacity),
        };
        let text = format!("line {} waits for ever for {what}. {why}", checker.line_of(site));
        checker.end = Some(End::Limit(Box::new(checker.finding(Code::Limit, &[site], &text))));
    }

    fn set_aside(&mut self, checker: &mut Checker, block: Block) -> Aside {
        checker.profile.end_block(&checker.arrays.list, false);
        let contexts: Vec<ThreadContext> = self.memory.load_all(tables::THREADS, self.shape.threads() as usize);
        let mut held = Vec::new();
        held.push(tables::THREADS..tables::THREADS + size_of_val(&contexts[..]) as u32);
        held.extend(checker.arrays.list.iter().filter(|array| array.is_shared).map(|array| array.range.clone()));
        held.extend(self.kernel.uses_scratch.then_some(tables::BLOCK_SCRATCH));
        for (context, _) in contexts.iter().zip(&checker.waiting).filter(|(_, waiting)| waiting.site != 0) {
            held.extend([context.floor..context.save_top, context.stack_pointer.saturating_sub(RED_ZONE)..context.top]);
        }
        let save =
            |range: Range<u32>| (range.start, self.memory.load_all(range.start, range.len().min(MOST_STACK as usize)));
        let memory: Vec<(u32, Vec<u8>)> = held.into_iter().filter(|range| !range.is_empty()).map(save).collect();
        self.saved_bytes += memory.iter().map(|(_, bytes)| bytes.len()).sum::<usize>();
        Aside { block, order: checker.order.set_aside(), waiting: checker.waiting.clone(), memory }
    }
}

fn borrow(checker: &RefCell<Option<Checker>>) -> RefMut<'_, Checker> {
    RefMut::map(checker.borrow_mut(), |checker| checker.as_mut().expect("a launch has its checker until it ends"))
}

/// For one thread: its saved locals, and then its stack.
const MOST_STACK: u32 = 1 << 20;

/// Threads that cannot wait share one stack.
fn write_threads(memory: &dyn LinearMemory, shape: Shape, stacks: Range<u32>, can_wait: bool) {
    let owners = if can_wait { shape.threads() } else { 1 };
    // An odd number of cache lines, so that the threads' stacks do not all compete for the same few.
    let size = (((stacks.end - stacks.start) / owners).min(MOST_STACK) / 128 * 2 - 1) * 64;
    let context = |thread: u32| {
        let ([x, y, z], floor) = (shape.thread_at(thread), stacks.start + thread % owners * size);
        let (middle, top) = (floor + size / 4, floor + size);
        ThreadContext { index: [x, y, z, thread], floor, middle, top, stack_pointer: top, save_top: floor, padding: 0 }
    };
    memory.write(tables::THREADS, bytemuck::cast_slice(&(0..shape.threads()).map(context).collect::<Vec<_>>()));
}
