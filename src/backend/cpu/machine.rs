//! Runs a program on one batch of invocations, all lanes in step under a mask of the active ones.

use super::arithmetic::{AND, AND_NOT, OR, SUBTRACT};
use super::lanes::{ALL_LANES, Calculator, Lanes, NO_LANES};
use super::memory::Memory;
use super::program::{Branch, Kind, Operation, Program, Register, Table};

/// A loop that has run this often is probably endless, and the rest of its budget should be used up quickly.
const PATIENCE: u32 = 1 << 19;

/// Why a batch ended early.
pub enum Trap {
    OutOfBounds { site: u32, index: u32, length: u32 },
    EndlessLoop { site: u32 },
    DivergentBarrier { site: u32 },
    BadFree { twice: bool, address: u32 },
}

#[derive(Default)]
pub struct Machine {
    /// The id of the module, and the width, that the registers are ready for.
    prepared: Option<(u64, usize)>,
    registers: Vec<Lanes>,
    parked: Vec<Lanes>,
    pub calculator: Calculator,
}

/// The state of one batch.
struct Batch<'a> {
    program: &'a Program,
    registers: &'a mut [Lanes],
    parked: &'a mut [Lanes],
    calculator: &'a mut Calculator,
    /// Never empty while an operation other than a branch runs.
    active: Lanes,
    iteration_limit: u32,
    iterations: Lanes,
    /// How many more iterations can pass before `iterations` needs another look.
    slack: u32,
}

impl Machine {
    /// Readies the registers for batches of `width` lanes. A batch leaves them ready for the next of its kind.
    pub fn prepare(&mut self, module: u64, program: &Program, width: usize) {
        if self.prepared.replace((module, width)) == Some((module, width)) {
            return;
        }
        self.registers.drain(..).for_each(|value| self.calculator.rows.free(value));
        self.registers.extend(program.initial.iter().map(|&word| Lanes::same(word)));
        self.parked.clear();
        self.parked.resize(program.masks, NO_LANES);
        self.calculator.rows.width = width;
    }

    pub fn set(&mut self, register: Register, value: Lanes) {
        self.calculator.rows.set(&mut self.registers[register as usize], value);
    }

    pub fn run(&mut self, program: &Program, memory: &mut Memory, iteration_limit: u32) -> Result<(), Trap> {
        let Machine { registers, parked, calculator, .. } = self;
        let (active, iterations, slack) = (ALL_LANES, Lanes::same(0), iteration_limit.min(PATIENCE));
        Batch { program, registers, parked, calculator, active, iteration_limit, iterations, slack }.run(0, memory)
    }
}

impl Batch<'_> {
    fn run(&mut self, mut next: usize, memory: &mut Memory) -> Result<(), Trap> {
        while let Some(operation) = self.program.operations.get(next) {
            next += 1;
            let Operation { ref kind, output, inputs } = *operation;
            let input = |position: usize| &self.registers[inputs[position] as usize];
            let value = match *kind {
                Kind::Copy => input(0).clone(),
                Kind::Assign => self.calculator.select(&self.active, input(0), &self.registers[output as usize]),
                Kind::Unary(operation) => self.calculator.unary(operation, input(0)),
                Kind::Binary(operation) => self.calculator.binary(operation, input(0), input(1)),
                Kind::Ternary(operation) => self.calculator.ternary(operation, [input(0), input(1), input(2)]),
                Kind::Select => self.calculator.select(input(0), input(1), input(2)),
                Kind::Pick(table) => self.pick(table, inputs[0]),
                Kind::Load(access) => memory.load(access, input(0), &self.active, self.calculator),
                Kind::Atomic(access, operation) => {
                    let value = input(1);
                    let update = |old, lane| (operation.one)(old, value.get(lane));
                    memory.update(access, input(0), &self.active, self.calculator, update)
                }
                Kind::CompareExchange(access) => {
                    let (value, expected) = (input(1), input(2));
                    let update = |old, lane| if old == expected.get(lane) { value.get(lane) } else { old };
                    memory.update(access, input(0), &self.active, self.calculator, update)
                }
                _ => {
                    next = self.perform(operation, memory)?.map_or(next, |target| target as usize);
                    continue;
                }
            };
            self.calculator.rows.set(&mut self.registers[output as usize], value);
        }
        Ok(())
    }

    /// Runs an operation that has no output, and says where to jump.
    #[inline(always)]
    fn perform(&mut self, operation: &Operation, memory: &mut Memory) -> Result<Option<u32>, Trap> {
        let input = |position: usize| &self.registers[operation.inputs[position] as usize];
        match operation.kind {
            Kind::Split(branch) => return Ok(self.split(branch, operation.inputs[0])),
            Kind::Park(branch) => return Ok(self.park(branch)),
            Kind::Join(branch) => {
                let parked = &mut self.parked[branch.mask as usize];
                merge(self.calculator, &mut self.active, std::mem::replace(parked, NO_LANES));
                return Ok(self.skip_if_idle(branch));
            }
            Kind::Swap(branch) => {
                std::mem::swap(&mut self.active, &mut self.parked[branch.mask as usize]);
                return Ok(self.skip_if_idle(branch));
            }
            Kind::Repeat { start, site } => return self.repeat(start, site, memory),
            Kind::Check { site } => self.check(site, operation.inputs[0], input(1).get(0))?,
            Kind::Place(table) => self.place(table, input(0).clone(), input(1).clone()),
            Kind::Store(access) => memory.store(access, input(0), input(1), &self.active, self.calculator),
            Kind::Barrier { site } if self.active.uniform().is_none() => return Err(Trap::DivergentBarrier { site }),
            Kind::Barrier { .. } => memory.races.pass_barrier(),
            Kind::BadFree => {
                let lane = self.active_lanes().next().unwrap_or_default();
                return Err(Trap::BadFree { twice: input(0).get(lane) != 0, address: input(1).get(lane) });
            }
            Kind::Recycle => {
                self.active_lanes().for_each(|lane| memory.recycle(input(0).get(lane), input(1).get(lane)));
            }
            _ => unreachable!("every other operation has an output"),
        }
        Ok(None)
    }

    fn active_lanes(&self) -> impl Iterator<Item = usize> {
        (0..self.calculator.rows.width).filter(|&lane| self.active.get(lane) != 0)
    }

    #[inline]
    fn skip_if_idle(&self, branch: Branch) -> Option<u32> {
        (self.active.uniform() == Some(0)).then_some(branch.skip)
    }

    #[inline]
    fn park(&mut self, branch: Branch) -> Option<u32> {
        merge(self.calculator, &mut self.parked[branch.mask as usize], std::mem::replace(&mut self.active, NO_LANES));
        Some(branch.skip)
    }

    #[inline]
    fn split(&mut self, branch: Branch, condition: Register) -> Option<u32> {
        let condition = &self.registers[condition as usize];
        match condition.uniform() {
            Some(0) => return self.park(branch),
            Some(_) => return None,
            None => {}
        }
        let leaving = self.calculator.mask(&AND_NOT, &self.active, condition);
        if leaving.uniform() != Some(0) {
            let staying = self.calculator.mask(&AND, &self.active, condition);
            self.calculator.rows.set(&mut self.active, staying);
            merge(self.calculator, &mut self.parked[branch.mask as usize], leaving);
        }
        self.skip_if_idle(branch)
    }

    #[inline]
    fn repeat(&mut self, start: u32, site: u32, memory: &mut Memory) -> Result<Option<u32>, Trap> {
        // An active lane's mask is -1.
        let iterations = self.calculator.binary(&SUBTRACT, &self.iterations, &self.active);
        self.calculator.rows.set(&mut self.iterations, iterations);
        match self.slack.checked_sub(1) {
            Some(slack) => self.slack = slack,
            None => self.review_iterations(start, site, memory)?,
        }
        Ok((self.active.uniform() != Some(0)).then_some(start))
    }

    #[cold]
    fn review_iterations(&mut self, start: u32, site: u32, memory: &mut Memory) -> Result<(), Trap> {
        let most = (0..self.calculator.rows.width).map(|lane| self.iterations.get(lane)).fold(0, u32::max);
        let left = self.iteration_limit.checked_sub(most).ok_or(Trap::EndlessLoop { site })?;
        self.slack = left.min(most.max(PATIENCE));
        if most >= PATIENCE {
            memory.races.give_up();
            if !self.program.is_cooperative && self.calculator.rows.width > 1 {
                return self.finish_one_lane(start, memory);
            }
        }
        Ok(())
    }

    /// Runs the first active lane alone from `start` to the kernel's end, which is far quicker than with its batch.
    fn finish_one_lane(&mut self, start: u32, memory: &mut Memory) -> Result<(), Trap> {
        let lane = self.active_lanes().next().unwrap_or_default();
        let own = |value: &Lanes| Lanes::same(value.get(lane));
        let mut calculator = Calculator::default();
        calculator.rows.width = 1;
        let mut alone = Batch {
            registers: &mut self.registers.iter().map(own).collect::<Vec<_>>(),
            parked: &mut vec![NO_LANES; self.parked.len()],
            calculator: &mut calculator,
            active: ALL_LANES,
            iterations: own(&self.iterations),
            ..*self
        };
        alone.run(start as usize, memory)?;
        let done = self
            .calculator
            .rows
            .make(|out| (0..).zip(out).for_each(|(at, out)| *out = u32::from(at == lane).wrapping_neg()));
        self.active = self.calculator.mask(&AND_NOT, &self.active, &done);
        Ok(())
    }

    #[inline]
    fn check(&mut self, site: u32, index: Register, length: u32) -> Result<(), Trap> {
        let (index, width) = (&self.registers[index as usize], self.calculator.rows.width);
        if index.ends(width).is_some_and(|[first, last]| first.max(last) < length) {
            return Ok(());
        }
        let [first, second, _] = &mut self.calculator.scratch;
        let indices = index.words(width, first);
        if !indices.iter().fold(false, |outside, &index| outside | (index >= length)) {
            return Ok(());
        }
        let mut lanes = indices.iter().zip(self.active.words(width, second));
        match lanes.find(|&(&index, &active)| active != 0 && index >= length) {
            Some((&index, _)) => Err(Trap::OutOfBounds { site, index, length }),
            None => Ok(()),
        }
    }

    fn pick(&mut self, Table { table, offset }: Table, index: Register) -> Lanes {
        let table = &self.program.tables[table as usize][offset as usize..];
        // Only active lanes have had their index checked.
        let chosen = |index: u32| &self.registers[table.get(index as usize).map_or(0, |&register| register as usize)];
        let index = &self.registers[index as usize];
        if let Some(index) = index.uniform() {
            return chosen(index).clone();
        }
        let fill = |(lane, out): (usize, &mut u32)| *out = chosen(index.get(lane)).get(lane);
        self.calculator.rows.make(|out| out.iter_mut().enumerate().for_each(fill))
    }

    fn place(&mut self, Table { table, offset }: Table, index: Lanes, value: Lanes) {
        let table = &self.program.tables[table as usize][offset as usize..];
        if let Some(index) = index.uniform() {
            let register = &mut self.registers[table[index as usize] as usize];
            let value = self.calculator.select(&self.active, &value, register);
            return self.calculator.rows.set(register, value);
        }
        for lane in (0..self.calculator.rows.width).filter(|&lane| self.active.get(lane) != 0) {
            let register = &mut self.registers[table[index.get(lane) as usize] as usize];
            self.calculator.rows.set_lane(register, lane, value.get(lane));
        }
    }
}

/// Adds the lanes of `more` to `mask`.
#[inline]
fn merge(calculator: &mut Calculator, mask: &mut Lanes, more: Lanes) {
    if mask.uniform() == Some(0) {
        *mask = more;
    } else if more.uniform() != Some(0) {
        let merged = calculator.mask(&OR, mask, &more);
        calculator.rows.set(mask, merged);
        calculator.rows.free(more);
    }
}
