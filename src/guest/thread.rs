//! One thread of host code: it runs until it unwinds, is served, and is rewound.

use super::atomics::Atomics;
use super::debug::Frame;
use super::engine::Trap;
use super::fuel::QUANTUM;
use super::import::Dispatch;
use super::layout::{
    GRANULE, HOST_FRAMES, HOST_FRAMES_END, PAGE, PLACE, REQUEST, RESULT, SAVE_TOP, STACK_POINTER, STATE, state,
};
use super::rewrite::host::{ENTER, ENTER_MAIN, ENTER_TERMINATE, MOST_ENTRY_ARGUMENTS};
use super::space::{Owner, Region};
use super::steps::Steps;
use super::{Call, Guest};
use crate::model::{Bytes, Code, Finding};
use crate::runtime::{Host, Result};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::{Rc, Weak};

/// As on Linux. Other threads have less, since a thousand of them must fit.
const MAIN_STACK_BYTES: u32 = 8 << 20;
pub const STACK_BYTES: u32 = 1 << 20;
/// Above each stack, zeroed, for the support library's own state; `lib/support.h` has the same figure. The thread's
/// `thread_local` variables come next.
const STATE_BYTES: u32 = 1024;
/// A function that calls no other may use this much without moving the stack pointer.
const RED_ZONE: u32 = 128;

#[derive(Default)]
pub struct Threads {
    /// By the start of the stack.
    alive: RefCell<BTreeMap<u32, Weak<Thread>>>,
    /// Where the running thread's state is.
    running: Cell<u32>,
    pub atomics: Atomics,
}

impl Threads {
    pub fn running_state(&self) -> u32 {
        self.running.get()
    }
}

pub struct Thread {
    pub guest: Rc<Guest>,
    pub host: Host,
    pub stack: Range<u32>,
    pub stack_pointer: Cell<u32>,
    /// The calls that it has stopped in, outermost first.
    pub frames: RefCell<Vec<Frame>>,
    pub steps: Steps,
    /// A host task goes on when the program exits, since the runtime waits for its queue.
    is_task: bool,
    has_exited: Cell<bool>,
}

/// The arguments of the module's one export.
type Entry = [u32; 2 + MOST_ENTRY_ARGUMENTS];

/// Code that has unwound.
struct Suspended {
    frames: Vec<u8>,
    place: u32,
    result: u64,
}

impl Guest {
    pub(super) async fn run_main(self: Rc<Self>, host: Host) -> Result<()> {
        let thread = Thread::new(&self, host, MAIN_STACK_BYTES, false)?;
        let outcome = thread.run([ENTER_MAIN, 0, 0, 0, 0, 0]).await;
        self.system.end(&thread, outcome).await
    }

    /// Calls one of the program's functions on a host task's thread. It takes up to four `i32`s, and gives one or none.
    pub async fn run_function(self: &Rc<Self>, host: Host, pointer: u32, arguments: &[u32]) -> Result<u32> {
        Thread::new(self, host, STACK_BYTES, true)?.call_function(pointer, arguments).await
    }

    /// The calls of the thread whose stack this is.
    pub(super) fn frames_on(&self, region: &Region) -> Vec<Frame> {
        let thread = self.threads.alive.borrow().get(&region.start).and_then(Weak::upgrade);
        thread.map_or_else(Vec::new, |thread| thread.frames.borrow().clone())
    }

    pub(super) fn stack_overflow(&self) -> Box<Finding> {
        let message = format!(
            "the stack overflowed. Either calls nest without end, or local arrays need more than it has: {} on the main \
             thread, and {} on others",
            Bytes(MAIN_STACK_BYTES.into()),
            Bytes(STACK_BYTES.into()),
        );
        Box::new(Finding::new(Code::Crash, self.line(), message))
    }

    fn explain_trap(&self, trap: Trap) -> Box<Finding> {
        let message = match trap {
            Trap::Stopped if let Some(error) = self.stopped_by.take() => return error,
            Trap::StackOverflow => return self.stack_overflow(),
            Trap::Unreachable if self.memory().load::<u32>(SAVE_TOP) > HOST_FRAMES_END => return self.stack_overflow(),
            Trap::Unreachable => {
                "the program got to a place that C++ leaves undefined, such as the end of a function that should have \
                 returned a value, or it called `__builtin_trap`"
            }
            Trap::DivisionByZero => "an integer is divided by zero",
            Trap::DivisionOverflow => "the most negative integer is divided by -1, which overflows",
            Trap::BadCall => "a call goes through a function pointer that is null, wild or of another type",
            Trap::Stopped | Trap::Other => "a pointer leads to where the program has no memory",
        };
        Box::new(Finding::new(Code::Crash, self.line(), message))
    }
}

impl Thread {
    pub fn new(guest: &Rc<Guest>, host: Host, stack_bytes: u32, is_task: bool) -> Result<Rc<Thread>> {
        let thread_locals = &guest.program.thread_locals;
        let bytes = (stack_bytes + STATE_BYTES).saturating_add(thread_locals.len() as u32);
        let Some(start) = guest.space.allocate(bytes, PAGE, false, Owner::Stack) else {
            return host
                .fail(Code::Limit, "there is no room for this thread's stack in the program's 4 GiB of addresses");
        };
        let stack = start..start + stack_bytes;
        guest.memory().fill(stack.end, STATE_BYTES, 0);
        guest.memory().write(stack.end + STATE_BYTES, thread_locals);
        let (stack_pointer, (frames, steps, has_exited)) = (Cell::new(stack.end), Default::default());
        let thread =
            Rc::new(Thread { guest: guest.clone(), host, stack, stack_pointer, frames, steps, is_task, has_exited });
        guest.threads.alive.borrow_mut().insert(start, Rc::downgrade(&thread));
        Ok(thread)
    }

    /// Whether it must run no more code, because the program has exited.
    pub fn is_over(&self) -> bool {
        self.has_exited.get() || !self.is_task && self.guest.system.has_exited()
    }

    pub async fn call_function(self: &Rc<Self>, pointer: u32, arguments: &[u32]) -> Result<u32> {
        let Some(how) = self.guest.program.how_to_call(pointer, arguments.len()) else {
            return self.host.fail(Code::Crash, "the function to call is null, wild or of another type");
        };
        let mut entry = [how, pointer, 0, 0, 0, 0];
        entry[2..2 + arguments.len()].copy_from_slice(arguments);
        // Each such call nests on Dagscope's own stack too.
        if self.steps.nesting.replace(self.steps.nesting.get() + 1) > 32 {
            return Err(self.guest.stack_overflow());
        }
        let stack_pointer = self.stack_pointer.get();
        self.stack_pointer.set(stack_pointer.wrapping_sub(RED_ZONE) & !(GRANULE - 1));
        let result = self.run(entry).await;
        self.stack_pointer.set(stack_pointer);
        self.steps.nesting.update(|nesting| nesting - 1);
        result
    }

    async fn run(self: &Rc<Self>, mut entry: Entry) -> Result<u32> {
        let (guest, memory) = (&self.guest, self.guest.memory());
        let (outer_frames, mut suspended) = (self.frames.borrow().len(), None);
        while !self.is_over() {
            let outcome = self.enter(&entry, suspended.take());
            self.frames.borrow_mut().truncate(outer_frames);
            match (outcome, memory.load(STATE)) {
                (Ok(_), state::UNWINDING) => suspended = Some(self.serve().await?),
                (Ok(_), state::THROWING) if entry[0] != ENTER_TERMINATE => entry[0] = ENTER_TERMINATE,
                (Ok(result), _) => return self.settle().await.map(|()| result),
                (Err(trap), _) => {
                    let error = guest.explain_trap(trap);
                    self.has_exited.set(guest.system.take_exit_call());
                    self.host.set_site(if error.line.is_known() { error.line.into() } else { self.host.site() });
                    self.settle().await?;
                    if self.has_exited.get() {
                        guest.system.wake_all(&self.host);
                        break;
                    }
                    return Err(Box::new(Finding { line: self.host.line(), ..*error }));
                }
            }
        }
        Ok(0)
    }

    /// Runs code until it returns, unwinds or traps.
    fn enter(&self, entry: &Entry, suspended: Option<Suspended>) -> std::result::Result<u32, Trap> {
        let (guest, memory) = (&self.guest, self.guest.memory());
        let state = if suspended.is_some() { state::REWINDING } else { state::RUNNING };
        let Suspended { frames, place, result } =
            suspended.unwrap_or(Suspended { frames: Vec::new(), place: 0, result: 0 });
        memory.write(HOST_FRAMES, &frames);
        memory.store(RESULT, result);
        // Each of these is a run of the layout's words.
        memory.store(STATE, [state, HOST_FRAMES + frames.len() as u32, HOST_FRAMES_END]);
        let Range { start, end } = self.stack;
        memory.store(PLACE, [place, 0, self.stack_pointer.get(), start, end - start, end + STATE_BYTES]);
        guest.threads.running.set(self.stack.end);
        self.host.expect_host_writes();
        let outcome = guest.instance.call(ENTER, entry);
        guest.refuel(QUANTUM);
        self.stack_pointer.set(memory.load(STACK_POINTER));
        outcome
    }

    /// Does what the code has unwound for.
    async fn serve(self: &Rc<Self>) -> Result<Suspended> {
        let (guest, memory) = (&self.guest, self.guest.memory());
        let bytes = memory.load::<u32>(SAVE_TOP).clamp(HOST_FRAMES, HOST_FRAMES_END) - HOST_FRAMES;
        let frames = memory.load_all(HOST_FRAMES, bytes as usize);
        self.read_frames(&frames);
        let (place, request) = (memory.load(PLACE), guest.request(memory.load(REQUEST)));
        let Some((import, arguments)) = request else { return Err(guest.explain_trap(Trap::Other)) };
        let Dispatch::Call { handler, is_step } = &import.dispatch else { return Err(guest.explain_trap(Trap::Other)) };
        self.locate(import);
        guest.count_work(true).map_err(|error| Finding { line: self.host.line(), ..*error })?;
        if guest.fuel.is_break_due() {
            guest.fuel.note_break();
            self.host.take_a_break().await;
        }
        let mut result = 0;
        if !self.can_skip_stop(import) {
            self.settle().await?;
            memory.store(PLACE, place);
            let mut call = Call::new(self.clone(), import, arguments, *is_step);
            let outcome = handler(&mut call).await;
            call.finish(import, &outcome);
            result = outcome?;
            self.after_call().await?;
        }
        Ok(Suspended { frames, place, result })
    }

    /// The outermost frame was saved last, and each ends with its point's number.
    fn read_frames(&self, mut saved: &[u8]) {
        let mut frames = self.frames.borrow_mut();
        while let Some(&number) = saved.last_chunk()
            && let Some(point) = self.guest.program.points.get((u32::from_le_bytes(number) as usize).wrapping_sub(1))
            && let Some(start) = saved.len().checked_sub(point.frame_bytes as usize)
        {
            let base = saved[start..].first_chunk().filter(|_| point.has_frame_base);
            frames.push(Frame { place: point.place, base: base.copied().map(u32::from_le_bytes) });
            saved = &saved[..start];
        }
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        let space = &self.guest.space;
        let all = space.allocation(self.stack.start).map_or(0..0, |stack| stack.start..stack.end);
        self.guest.threads.alive.borrow_mut().remove(&self.stack.start);
        space.arrays_in(all.clone()).iter().for_each(|array| space.disown(array));
        space.registered_in(all).iter().for_each(|pinned| space.disown(pinned));
        space.release_at(self.stack.start);
    }
}
