//! Tells the runtime what a thread has done since it last stopped, and which statement it is in.

use super::Import;
use super::atomics::Uses;
use super::debug::Spot;
use super::space::Touch;
use super::thread::Thread;
use crate::model::{Line, Site};
use crate::runtime::{Result, Slice, TouchKind};
use rustc_hash::FxHashSet;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// A long computation lets time pass at least once in so many of its stops.
const MOST_STOPS_SKIPPED: u32 = 256;

type Way = (Option<Rc<str>>, Vec<Spot>);

#[derive(Default)]
pub struct Steps {
    /// The user's lines that the thread is in, innermost first.
    spots: RefCell<Vec<Spot>>,
    /// The same of the latest statement.
    statement: RefCell<Vec<Line>>,
    /// What the thread has stopped in.
    import: Cell<Option<Rc<str>>>,
    /// What the latest statement has called, and from where. To make such a call again, it must have begun again.
    ways: RefCell<FxHashSet<Way>>,
    /// Whether this stop has begun its step.
    has_begun: Cell<bool>,
    /// Stops in a row that were only for want of fuel.
    idle_stops: Cell<u32>,
    /// Calls in a row that were no step.
    pub quiet_calls: Cell<u64>,
    /// Calls from the runtime back into the program.
    pub nesting: Cell<u32>,
}

impl Thread {
    pub fn spots(&self) -> Vec<Spot> {
        self.steps.spots.borrow().clone()
    }

    /// Works out the site from the frames. With none of the user's among them, the last site stands.
    pub fn locate(&self, import: &Import) {
        self.steps.import.set(Some(import.name.clone()));
        let (frames, debug) = (self.frames.borrow(), &self.guest.program.debug);
        let spots: Vec<Spot> = frames.iter().rev().flat_map(|frame| debug.spots_at(frame.place)).collect();
        if let Some(innermost) = spots.first() {
            let caller = spots.get(1).map(|caller| caller.line);
            self.host.set_site(Site { line: innermost.line, library_line: None, caller });
        }
        self.steps.spots.replace(spots);
        self.steps.has_begun.set(false);
    }

    /// Begins a statement, unless this stop belongs to the latest.
    pub fn begin_step(&self) {
        self.steps.quiet_calls.set(0);
        let lines: Vec<Line> = self.steps.spots.borrow().iter().map(|spot| spot.line).collect();
        if self.steps.has_begun.replace(true) || lines.is_empty() || !self.guest.logs_steps {
            return;
        }
        let way = (self.steps.import.take(), self.spots());
        let mut ways = self.steps.ways.borrow_mut();
        if *self.steps.statement.borrow() != lines || ways.contains(&way) {
            ways.clear();
            self.enter_calls(&lines);
            self.host.statement(self.host.site(), lines.len() as u32 - 1);
            self.steps.statement.replace(lines);
        }
        ways.insert(way);
    }

    /// Gives a step to each call that leads to this statement and did not lead to the last, outermost first.
    fn enter_calls(&self, lines: &[Line]) {
        let (site, before) = (self.host.site(), self.steps.statement.borrow());
        let shared = lines.iter().rev().zip(before.iter().rev()).take_while(|(now, then)| now == then).count();
        for (depth, position) in (1..lines.len()).rev().enumerate().skip(shared) {
            let call = Site { line: lines[position], library_line: None, caller: lines.get(position + 1).copied() };
            self.host.statement(call, depth as u32);
        }
        self.host.set_site(site);
    }

    /// Settling makes a computation touch its memory anew, so a thread that only computes does so ever more rarely.
    /// It must now and then: it may be waiting for a flag that something else is to set.
    pub fn can_skip_stop(&self, import: &Import) -> bool {
        let is_idle = *import.name == *"dagscope_tick" && !self.guest.system.output.has_lines();
        let stops = if is_idle { self.steps.idle_stops.get().wrapping_add(1) } else { 0 };
        self.steps.idle_stops.set(stops);
        is_idle && !stops.is_power_of_two() && !stops.is_multiple_of(MOST_STOPS_SKIPPED)
    }

    /// All is taken before the first wait, since another thread may run during it.
    pub async fn settle(&self) -> Result<()> {
        let (guest, host) = (&self.guest, &self.host);
        let (nanoseconds, lines) = (guest.fuel.take_nanoseconds(), guest.system.output.take_lines());
        let mut touches = self.slices(guest.space.take_touches());
        let top = self.stack_pointer.get().clamp(self.stack.start, self.stack.end);
        let popped = guest.space.arrays_in(self.stack.start..top).into_iter().filter(|array| array.end <= top);
        let mut ended = guest.system.heap.take_ended();
        ended.extend(popped.map(|array| (array, host.line())));
        ended.iter().for_each(|(region, _)| guest.space.disown(region));

        // What a statement reads in order to print it is part of its step.
        let is_this_steps = |touch: &mut (_, _, Line)| !lines.is_empty() && ended.is_empty() && touch.2 == host.line();
        let this_steps: Vec<_> = touches.extract_if(.., is_this_steps).collect();
        // Which touches came before the atomics is unknown, so they count as both after and before.
        let atomics = Uses::take(guest.memory());
        guest.threads.atomics.acquire(host, &atomics);
        for (slice, kind, line) in touches {
            host.touch(&slice, kind, line).await?;
        }
        guest.threads.atomics.release(host, &atomics);
        for (region, line) in ended {
            let (Some(memory), site) = (region.memory(), host.site()) else { continue };
            host.set_site(if line.is_known() { line.into() } else { site });
            host.free(&memory.all()).await?;
            host.set_site(site);
        }
        if nanoseconds > 0 {
            host.spend(nanoseconds).await;
        }
        if !lines.is_empty() {
            self.begin_step();
        }
        for (slice, kind, line) in this_steps {
            host.touch(&slice, kind, line).await?;
        }
        guest.system.output.print(guest, host, lines).await;
        Ok(())
    }

    /// A call may have written to the program's memory, or covered a kernel that printed.
    pub async fn after_call(&self) -> Result<()> {
        let (guest, host) = (&self.guest, &self.host);
        let touches = self.slices(guest.space.take_touches());
        guest.system.output.write(guest, false, host.take_kernel_output().as_bytes())?;
        let lines = guest.system.output.take_lines();
        for (slice, kind, _) in touches {
            host.touch(&slice, kind, host.line()).await?;
        }
        guest.system.output.print(guest, host, lines).await;
        Ok(())
    }

    fn slices(&self, touches: Vec<Touch>) -> Vec<(Slice, TouchKind, Line)> {
        let mut slices = Vec::new();
        let span =
            touches.iter().map(|touch| touch.range.clone()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let regions = span.map_or_else(Vec::new, |span| self.guest.space.watched_in(span));
        for Touch { range, writes, line } in touches {
            let kind = if writes { TouchKind::Write } else { TouchKind::Read };
            let line = Some(self.guest.line_of(line)).filter(|line| line.is_known()).unwrap_or(self.host.line());
            let overlapping = match &regions[..] {
                few if few.len() <= 16 => few,
                _ => &self.guest.space.watched_in(range.clone()),
            };
            let overlapping = overlapping.iter().filter(|region| region.start < range.end && range.start < region.end);
            slices.extend(overlapping.filter_map(|region| Some((region.slice(range.clone())?, kind, line))));
        }
        slices
    }
}
