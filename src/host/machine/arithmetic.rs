//! A shortcut for stretches of code that compute with numbers and booleans, and fetch other values.
//!
//! Nothing dies there, so this loop needs no destructors and no errors. It stops before any operation that is not that
//! simple, and the general loop takes that one.

use super::{ITERATIONS_PER_TURN, Machine};
use crate::host::operators::on_floats;
use crate::host::run_state::RunState;
use crate::host::value::Value;
use crate::lang::bytecode::{Operation, Variable};
use crate::lang::syntax::Binary;
use std::mem::{forget, replace};
use std::rc::Rc;

#[derive(Clone, Copy)]
enum Scalar {
    Bool(bool),
    Int(i64),
    Float(f64),
}

impl Scalar {
    #[inline(always)]
    fn of(value: &Value) -> Option<Scalar> {
        match *value {
            Value::Int(value) => Some(Scalar::Int(value)),
            Value::Float(value) => Some(Scalar::Float(value)),
            Value::Bool(value) => Some(Scalar::Bool(value)),
            _ => None,
        }
    }

    /// Each arm writes its own variant, which keeps the value out of a temporary.
    #[inline(always)]
    fn overwrite(self, place: &mut Value) {
        match self {
            Scalar::Int(value) => forget(replace(place, Value::Int(value))),
            Scalar::Float(value) => forget(replace(place, Value::Float(value))),
            Scalar::Bool(value) => forget(replace(place, Value::Bool(value))),
        }
    }

    #[inline(always)]
    fn push_onto(self, stack: &mut Vec<Value>) {
        self.overwrite(stack.push_mut(Value::Nothing));
    }
}

/// Applies an operator to `place` and `right`, and leaves the result in `place`.
#[inline(always)]
fn combine(place: &mut Value, operator: Binary, right: Scalar) -> Option<()> {
    let (left, right) = match (&mut *place, right) {
        (Value::Int(left), Scalar::Int(right)) => {
            match operator.on_integers(*left, right) {
                Some(result) => *left = result,
                None => Scalar::Bool(operator.compare(left, &right)?).overwrite(place),
            }
            return Some(());
        }
        (Value::Int(left), Scalar::Float(right)) => (*left as f64, right),
        (Value::Float(left), Scalar::Int(right)) => (*left, right as f64),
        (Value::Float(left), Scalar::Float(right)) => (*left, right),
        _ => return None,
    };
    match on_floats(operator, left, right) {
        Some(result) => Scalar::Float(result).overwrite(place),
        None => Scalar::Bool(operator.compare(&left, &right)?).overwrite(place),
    }
    Some(())
}

#[inline(always)]
fn owns_nothing(value: &Value) -> bool {
    matches!(value, Value::Unset) || Scalar::of(value).is_some()
}

struct Registers<'a> {
    stack: &'a mut Vec<Value>,
    globals: &'a mut [Value],
    constants: &'a [Value],
    base: usize,
    next: u32,
    statements_left: u64,
    iterations: u32,
    logs_steps: bool,
    runs_task: bool,
}

impl Machine {
    #[inline(always)]
    pub(super) fn run_arithmetic(&mut self, run: &RunState) {
        let mut registers = Registers {
            stack: &mut self.stack,
            globals: &mut run.globals.borrow_mut(),
            constants: &run.constants,
            base: self.frame.base,
            next: self.frame.next,
            statements_left: run.statements_left.get(),
            iterations: self.iterations,
            logs_steps: run.logs_steps,
            runs_task: self.runs_task,
        };
        let operations = &run.code.operations[..];
        while let Some(next) = registers.run(&operations[registers.next as usize]) {
            registers.next = next;
        }
        run.statements_left.set(registers.statements_left);
        (self.frame.next, self.iterations) = (registers.next, registers.iterations);
    }
}

impl Registers<'_> {
    #[inline(always)]
    fn variable(&mut self, variable: Variable) -> &mut Value {
        let slot = variable.slot as usize;
        if variable.global { &mut self.globals[slot] } else { &mut self.stack[self.base + slot] }
    }

    #[inline(always)]
    fn top(&self) -> Option<Scalar> {
        Scalar::of(self.stack.last()?)
    }

    /// Gives the address of the next operation, or None having changed nothing.
    #[inline(always)]
    fn run(&mut self, operation: &Operation) -> Option<u32> {
        match *operation {
            Operation::Statement if !self.logs_steps => self.statements_left = self.statements_left.checked_sub(1)?,
            Operation::Repeat(start) if self.iterations + 1 < ITERATIONS_PER_TURN => {
                self.statements_left = self.statements_left.checked_sub(1)?;
                self.iterations += 1;
                return Some(start);
            }
            Operation::Jump(to) => return Some(to),
            Operation::JumpUnless(to) => {
                let Scalar::Bool(truth) = self.top()? else { return None };
                forget(self.stack.pop());
                if !truth {
                    return Some(to);
                }
            }
            Operation::Constant(index) => Scalar::of(&self.constants[index as usize])?.push_onto(self.stack),
            Operation::Load(variable) => match self.variable(variable) {
                value if let Some(scalar) = Scalar::of(value) => scalar.push_onto(self.stack),
                Value::Unset | Value::Dropped | Value::Shared(_) => return None,
                value => {
                    let copy = value.clone();
                    self.stack.push(copy);
                }
            },
            Operation::Index => {
                let [.., whole, Value::Int(index)] = &mut self.stack[..] else { return None };
                // A list that only the stack holds dies here.
                let item = match whole {
                    Value::List(list) if Rc::strong_count(list) > 1 => {
                        list.items().get(usize::try_from(*index).ok()?)?.clone()
                    }
                    _ => return None,
                };
                *whole = item;
                forget(self.stack.pop());
            }
            Operation::Define(variable) => {
                self.top()?.overwrite(Some(self.variable(variable)).filter(|place| owns_nothing(place))?);
                forget(self.stack.pop());
            }
            Operation::Store(variable) | Operation::Update(variable, _) if self.runs_task && variable.global => {
                return None;
            }
            Operation::Store(variable) => {
                self.top()?.overwrite(Some(self.variable(variable)).filter(|place| Scalar::of(place).is_some())?);
                forget(self.stack.pop());
            }
            Operation::Update(variable, operator) => {
                let right = self.top()?;
                combine(self.variable(variable), operator, right)?;
                forget(self.stack.pop());
            }
            Operation::BinaryWith(operator, right) => {
                combine(self.stack.last_mut()?, operator, Scalar::Int(right.into()))?
            }
            Operation::Binary(operator) => {
                let [.., left, right] = &mut self.stack[..] else { return None };
                combine(left, operator, Scalar::of(right)?)?;
                forget(self.stack.pop());
            }
            Operation::Next(slot, _) => {
                let [Value::Int(stop), Value::Int(next), ..] = &mut self.stack[self.base + slot as usize..] else {
                    return None;
                };
                let item = Some(*next).filter(|next| next < stop)?;
                *next += 1;
                Scalar::Int(item).push_onto(self.stack);
            }
            // The next `Define` of each slot comes before any use of it, so a number may as well stay there.
            Operation::Clear(first, end) => {
                self.stack[self.base + first as usize..self.base + end as usize]
                    .iter()
                    .all(owns_nothing)
                    .then_some(())?;
            }
            _ => return None,
        }
        Some(self.next + 1)
    }
}
