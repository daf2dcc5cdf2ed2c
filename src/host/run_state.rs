//! What all the threads of a run share.

use super::RunOptions;
use super::data::{Meter, Text};
use super::error::{Result, fail};
use super::lifetime::DropQueue;
use super::task_changes::TaskChanges;
use super::value::Value;
use crate::lang::Program;
use crate::lang::bytecode::{Bytecode, Constant};
use crate::lang::syntax::Literal;
use crate::managers::Managers;
use crate::model::{Code, DeviceSpec, Limits};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// The driver gets a turn at least once in so many statements.
const SLICE_STATEMENTS: u64 = 1 << 18;

pub struct RunState {
    pub code: Rc<Bytecode>,
    pub constants: Vec<Value>,
    pub globals: RefCell<Vec<Value>>,
    pub global_changes: TaskChanges,
    pub devices: Vec<DeviceSpec>,
    /// One for each device, made at first use.
    pub default_streams: Vec<OnceCell<Value>>,
    pub limits: Limits,
    /// Whether statements and calls go into the log.
    pub logs_steps: bool,
    pub meter: Rc<Meter>,
    pub drop_queue: Rc<DropQueue>,
    pub managers: Rc<Managers>,
    /// The statements that may run before the driver next gets a turn.
    pub statements_left: Cell<u64>,
    /// The statements that the limit allows after those.
    statements_in_reserve: Cell<u64>,
}

impl RunState {
    pub fn new(program: &Program, options: &RunOptions) -> Rc<RunState> {
        Rc::new(RunState {
            code: program.code.clone(),
            constants: program.code.constants.iter().map(value_of).collect(),
            globals: RefCell::new(vec![Value::Unset; program.code.globals as usize]),
            global_changes: TaskChanges::default(),
            devices: program.devices.clone(),
            default_streams: vec![OnceCell::new(); program.devices.len()],
            limits: options.limits.clone(),
            logs_steps: options.record && options.steps,
            meter: Meter::new(options.limits.data_bytes),
            drop_queue: Rc::default(),
            managers: Rc::default(),
            statements_left: Cell::new(0),
            statements_in_reserve: Cell::new(options.limits.statements),
        })
    }

    /// Counts a statement. True if the driver must get a turn first.
    pub fn count_statement(&self) -> Result<bool> {
        if let Some(left) = self.statements_left.get().checked_sub(1) {
            self.statements_left.set(left);
            return Ok(false);
        }
        let slice = self.statements_in_reserve.get().min(SLICE_STATEMENTS);
        if slice == 0 {
            let limit = self.limits.statements;
            return fail(
                Code::Limit,
                format!("the run passed the limit of {limit} statements; does this loop ever end?"),
            );
        }
        self.statements_in_reserve.update(|reserve| reserve - slice);
        self.statements_left.set(slice - 1);
        Ok(true)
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
