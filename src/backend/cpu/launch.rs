//! Binds a launch's arguments, and runs its invocations batch by batch.

use super::lanes::Lanes;
use super::machine::{Machine, Trap};
use super::memory::{Binding, Memory};
use super::program::{Program, Source};
use super::race::{MAX_INVOCATIONS, Race, Races, Touch};
use super::storage::{Storages, WORKGROUP_SLOT};
use crate::backend::{Argument, Fault, Launch};
use crate::model::Code;

/// Wide enough to hide the cost of choosing each operation, and narrow enough for the rows to stay in cache.
const BATCH_LANES: u64 = 256;
/// Along a shorter x axis, a batch takes in several rows of the launch.
const SHORT_AXIS: u32 = 32;
/// Of all lanes together.
const MAX_REGISTER_WORDS: u64 = 1 << 27;

/// Kept from launch to launch, so that a small one allocates nothing.
#[derive(Default)]
pub struct Launcher {
    machine: Machine,
    bindings: Vec<Binding>,
    races: Races,
}

struct Run<'a> {
    launch: &'a Launch,
    program: &'a Program,
    machine: &'a mut Machine,
    memory: Memory<'a>,
}

impl Launcher {
    /// Gives the race that the launch had, or the fault that ended it.
    pub fn run(&mut self, launch: &Launch, program: &Program, storages: &mut Storages) -> Result<Option<Fault>, Fault> {
        let lanes = if program.is_cooperative { volume(launch.module.workgroup) } else { BATCH_LANES };
        if program.initial.len() as u64 * lanes > MAX_REGISTER_WORDS {
            return Err(Fault::too_complex(launch));
        }
        let bindings = &mut self.bindings;
        bind(launch, program, storages, bindings)?;
        if (2..=MAX_INVOCATIONS).contains(&volume(launch.over)) {
            mark_those_that_may_race(launch, program, bindings);
            self.races.begin_launch();
        }
        let heap = program.arrays.iter().position(|array| array.source == Source::HeapData).map(|at| bindings[at]);
        let memory = Memory { storages, bindings, heap, races: &mut self.races };
        let mut run = Run { launch, program, machine: &mut self.machine, memory };
        let result = if program.is_cooperative { run.by_workgroup() } else { run.by_batch() };
        let race = run.memory.races.found.take();
        result.map_err(|trap| run.explain_trap(trap))?;
        Ok(race.map(|race| run.explain_race(race)))
    }
}

fn bind(launch: &Launch, program: &Program, storages: &mut Storages, bindings: &mut Vec<Binding>) -> Result<(), Fault> {
    bindings.clear();
    for array in &program.arrays {
        let span = match array.source {
            Source::Parameter(position) => launch.array(position),
            Source::HeapData => launch.heap_spans()[0],
            Source::HeapLedger => launch.heap_spans()[1],
            Source::Workgroup(start) => {
                let len = program.workgroup_words - start;
                bindings.push(Binding { slot: WORKGROUP_SLOT, start, len, may_race: false });
                continue;
            }
        };
        let slot = if span.len == 0 { usize::MAX } else { storages.realise(span.storage)? };
        bindings.push(Binding { slot, start: span.start, len: span.len, may_race: false });
    }
    Ok(())
}

/// Marks the arrays that could be in a race. Most are not: nothing stores to them, or each invocation keeps to its
/// own element.
fn mark_those_that_may_race(launch: &Launch, program: &Program, bindings: &mut [Binding]) {
    let is_flat = launch.over[1..] == [1, 1];
    for (first, a) in program.arrays.iter().enumerate().filter(|(_, array)| array.is_stored) {
        for (second, b) in program.arrays.iter().enumerate() {
            let (x, y) = (bindings[first], bindings[second]);
            let overlaps = match x.slot {
                WORKGROUP_SLOT => first == second,
                _ => x.slot == y.slot && x.start < y.start + y.len && y.start < x.start + x.len,
            };
            let in_step = is_flat && !a.strays && !b.strays && x.start == y.start && a.element_words == b.element_words;
            if overlaps && !in_step && !(a.is_atomic && b.is_atomic) {
                bindings[first].may_race = true;
                bindings[second].may_race = true;
            }
        }
    }
}

impl Run<'_> {
    fn prepare(&mut self, width: usize) {
        self.machine.prepare(self.launch.module.id, self.program, width);
        let scalars = self.launch.arguments.iter().filter_map(Argument::scalar);
        for (&register, word) in self.program.inputs.launch.iter().zip(self.launch.over.into_iter().chain(scalars)) {
            self.machine.set(register, Lanes::same(word));
        }
        for (array, binding) in self.program.arrays.iter().zip(self.memory.bindings) {
            self.machine.set(array.length, Lanes::same(binding.len / array.element_words));
        }
    }

    /// Gives the lanes consecutive places in a grid of `size`, starting with `first`.
    fn place_lanes(&mut self, first: [u32; 3], size: [u32; 3]) {
        let rows = &mut self.machine.calculator.rows;
        let mut position = first.map(Lanes::same);
        if u64::from(first[0]) + rows.width as u64 > u64::from(size[0]) {
            position = [0, 1, 2].map(|axis| {
                let places = std::iter::successors(Some(first), |&place| advance(place, 1, size));
                rows.make(|out| out.iter_mut().zip(places).for_each(|(out, place)| *out = place[axis]))
            });
        } else if rows.width > 1 {
            position[0] = Lanes::Line { start: first[0], step: 1 };
        }
        for (register, value) in self.program.inputs.position.into_iter().zip(position) {
            self.machine.set(register, value);
        }
    }

    fn by_batch(&mut self) -> Result<(), Trap> {
        let (over, total) = (self.launch.over, volume(self.launch.over));
        let (mut next, mut done, mut prepared) = (Some([0; 3]), 0, 0);
        while let Some(first) = next {
            let left = if over[0] < SHORT_AXIS { total - done } else { u64::from(over[0] - first[0]) };
            let width = left.min(BATCH_LANES);
            if std::mem::replace(&mut prepared, width) != width {
                self.prepare(width as usize);
            }
            self.place_lanes(first, over);
            self.memory.races.first_invocation = done as usize;
            self.machine.run(self.program, &mut self.memory, self.launch.iteration_limit)?;
            done += width;
            next = if done < total { advance(first, width, over) } else { None };
        }
        Ok(())
    }

    fn by_workgroup(&mut self) -> Result<(), Trap> {
        let (size, groups) = (self.launch.module.workgroup, self.launch.groups());
        let width = volume(size) as usize;
        self.prepare(width);
        self.place_lanes([0; 3], size);
        for (count, group) in std::iter::successors(Some([0; 3]), |&group| advance(group, 1, groups)).enumerate() {
            for (register, index) in self.program.inputs.group.into_iter().zip(group) {
                self.machine.set(register, Lanes::same(index));
            }
            let words = self.memory.storages.words(WORKGROUP_SLOT);
            words.clear();
            words.resize(self.program.workgroup_words as usize, 0);
            self.memory.races.begin_group();
            self.memory.races.first_invocation = count.wrapping_mul(width);
            self.machine.run(self.program, &mut self.memory, self.launch.iteration_limit)?;
        }
        Ok(())
    }

    fn explain_trap(&self, trap: Trap) -> Fault {
        let sites = &self.program.sites;
        match trap {
            Trap::OutOfBounds { site, index, length } => {
                Fault::out_of_bounds(self.launch, &sites[site as usize], index, length)
            }
            Trap::EndlessLoop { site } => Fault::endless_loop(self.launch, sites[site as usize].span),
            Trap::DivergentBarrier { site } => Fault::divergent_barrier(self.launch, sites[site as usize].span),
            Trap::BadFree { twice, address } => Fault::bad_free(self.launch, twice, address),
        }
    }

    fn explain_race(&self, race: Race) -> Fault {
        let module = &self.launch.module;
        let sites = [race.earlier, race.later].map(|(visit, _)| &self.program.sites[visit.site as usize]);
        let [earlier, later] = [race.earlier, race.later].map(|(visit, touch)| {
            let verb = if touch == Touch::Store { "writes" } else { "reads" };
            let line = module.line_of(self.program.sites[visit.site as usize].span);
            let line = line.map_or(String::new(), |line| format!(" on line {line}"));
            format!("invocation {} {verb} it{line}", self.name_invocation(visit.invocation.into()))
        });
        let (array, binding) = (&self.program.arrays[race.array as usize], self.memory.bindings[race.array as usize]);
        let message = format!(
            "invocations of kernel `{}` race on element {} of `{}`: {earlier} and {later}, with no barrier between \
             them; give each invocation elements of its own, use atomics, or put a barrier between the two if they \
             share a workgroup",
            module.name,
            (race.word - binding.start) / array.element_words,
            module.written_name(sites[1].array.as_deref().unwrap_or_default()),
        );
        Fault::in_launch(Code::KernelRace, self.launch, &sites.map(|site| site.span), message)
    }

    /// The global index of the invocation that ran after `count` others.
    fn name_invocation(&self, count: u64) -> String {
        let size = if self.program.is_cooperative { self.launch.module.workgroup } else { self.launch.over };
        let group = advance([0; 3], count / volume(size), self.launch.groups()).unwrap_or_default();
        let local = advance([0; 3], count % volume(size), size).unwrap_or_default();
        let [x, y, z] = [0, 1, 2].map(|axis| group[axis] * size[axis] + local[axis]);
        match self.launch.over {
            [_, 1, 1] => x.to_string(),
            [_, _, 1] => format!("({x}, {y})"),
            _ => format!("({x}, {y}, {z})"),
        }
    }
}

fn volume(size: [u32; 3]) -> u64 {
    size.iter().fold(1, |volume, &axis| volume.saturating_mul(axis.into()))
}

/// The place `steps` after `place` in a grid of `size`, with x changing fastest.
fn advance(mut place: [u32; 3], mut steps: u64, size: [u32; 3]) -> Option<[u32; 3]> {
    for (index, length) in place.iter_mut().zip(size.map(u64::from)) {
        let sum = u64::from(*index) + steps;
        (*index, steps) = if sum < length { (sum as u32, 0) } else { ((sum % length) as u32, sum / length) };
    }
    (steps == 0).then_some(place)
}
