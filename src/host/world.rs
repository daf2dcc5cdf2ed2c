//! What all the threads of a run share.

use super::RunOptions;
use super::data::{Meter, Text};
use super::error::{Result, fail};
use super::lifetime::Reaper;
use super::value::Value;
use crate::lang::Program;
use crate::lang::bytecode::{Bytecode, Constant};
use crate::lang::syntax::Literal;
use crate::model::{Code, DeviceSpec, Limits};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// The driver gets a turn at least once in so many statements.
const SLICE_STATEMENTS: u64 = 1 << 18;

pub struct World {
    pub code: Rc<Bytecode>,
    pub constants: Vec<Value>,
    pub globals: RefCell<Vec<Value>>,
    pub devices: Vec<DeviceSpec>,
    /// One for each device, made at first use.
    pub default_streams: Vec<OnceCell<Value>>,
    pub limits: Limits,
    /// Whether statements and calls go into the log.
    pub logs_steps: bool,
    pub meter: Rc<Meter>,
    pub reaper: Rc<Reaper>,
    statements: Cell<u64>,
    /// The count of statements at which the next pause, or the limit, comes.
    slice_end: Cell<u64>,
}

impl World {
    pub fn new(program: &Program, options: &RunOptions) -> Rc<World> {
        Rc::new(World {
            code: program.code.clone(),
            constants: program.code.constants.iter().map(value_of).collect(),
            globals: RefCell::new(vec![Value::Unset; program.code.globals as usize]),
            devices: program.devices.clone(),
            default_streams: vec![OnceCell::new(); program.devices.len()],
            limits: options.limits.clone(),
            logs_steps: options.record && options.steps,
            meter: Meter::new(options.limits.data_bytes),
            reaper: Rc::default(),
            statements: Cell::new(0),
            slice_end: Cell::new(SLICE_STATEMENTS.min(options.limits.statements)),
        })
    }

    /// False if the slice is used up.
    #[inline(always)]
    pub fn count_statement(&self) -> bool {
        self.statements.update(|count| count + 1);
        self.statements.get() <= self.slice_end.get()
    }

    /// Starts the next slice if this one is used up, and says whether it was.
    pub fn renew_slice(&self) -> Result<bool> {
        let (count, limit) = (self.statements.get(), self.limits.statements);
        if count > limit {
            return fail(
                Code::Limit,
                format!("the run passed the limit of {limit} statements; does this loop ever end?"),
            );
        }
        let is_used_up = count > self.slice_end.get();
        if is_used_up {
            self.slice_end.set(limit.min(count + SLICE_STATEMENTS));
        }
        Ok(is_used_up)
    }
}

fn value_of(constant: &Constant) -> Value {
    match *constant {
        Constant::Nothing => Value::Nothing,
        Constant::Literal(Literal::Bool(value)) => Value::Bool(value),
        Constant::Literal(Literal::Int(value)) => Value::Int(value),
        Constant::Literal(Literal::Float(value)) => Value::Float(value),
        Constant::Literal(Literal::Text(ref text)) => Text::literal(text),
        Constant::Element(element) => Value::Element(element),
        Constant::Mode(mode) => Value::Mode(mode),
        Constant::Device(device) => Value::Device(device),
        Constant::Function(function) => Value::Function(function),
        Constant::Kernel(kernel) => Value::Kernel(kernel),
        Constant::Builtin(builtin) => Value::Builtin(builtin),
    }
}
