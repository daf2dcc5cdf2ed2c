//! One host thread: a stack machine that stops whenever it needs the runtime.

mod arithmetic;
mod calls;
mod guards;
mod step;
mod variables;

use super::context::Context;
use super::data::Charge;
use super::error::{Error, Result};
use super::value::Value;
use crate::lang::bytecode::{Address, Bytecode, Operation};
use crate::model::{Finding, Line, Site};
use guards::Guard;
use std::rc::Rc;

/// Host time advances, and other threads get their turn, once in so many loop iterations.
const ITERATIONS_PER_TURN: u32 = 1000;

pub struct Machine {
    context: Context,
    code: Rc<Bytecode>,
    /// Each frame's slots, and its temporaries above them.
    stack: Vec<Value>,
    stack_charge: Charge,
    /// The calls that the running one will return to, outermost first.
    callers: Vec<Frame>,
    frame: Frame,
    guards: Vec<Guard>,
    /// Loop iterations since other threads last had their turn.
    iterations: u32,
    /// Whether it runs a host task, whose changes to variables are checked against those of other host tasks.
    runs_task: bool,
}

#[derive(Clone, Copy, Default)]
struct Frame {
    function: u32,
    next: Address,
    /// Where its slots begin in the stack.
    base: usize,
    /// The innermost line of the user's own text among its callers.
    calling_line: Line,
}

/// Why the machine left its inner loop.
enum Pause {
    /// This operation needs the runtime.
    Awaiting(Operation),
    /// Something died.
    Dropped,
    Returned,
}

impl Machine {
    pub fn new(context: Context) -> Machine {
        let (code, stack_charge) = (context.run.code.clone(), Charge::none(&context.run.meter));
        let (stack, callers, frame, guards) = Default::default();
        let runs_task = context.host.runs_task();
        Machine { context, code, stack, stack_charge, callers, frame, guards, iterations: 0, runs_task }
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Runs a function to its end. `slots` are the first of its slots, and `calling_line` stands for the library's.
    pub async fn run(
        &mut self,
        function: u32,
        slots: Vec<Value>,
        calling_line: Line,
    ) -> std::result::Result<(), Box<Finding>> {
        self.stack = slots;
        let mut outcome = self.enter(function, 0, calling_line);
        loop {
            if let Err(error) = outcome {
                self.catch(error)?;
            }
            outcome = match self.run_until_pause() {
                Ok(Pause::Awaiting(operation)) => self.complete(operation).await,
                Ok(Pause::Dropped) => self.destroy_dropped().await,
                Ok(Pause::Returned) => {
                    return self.destroy_dropped().await.map_err(|error| self.located(error).finding);
                }
                Err(error) => Err(error),
            };
        }
    }

    async fn destroy_dropped(&mut self) -> Result<()> {
        self.context.destroy_dropped(Some(self.site())).await
    }

    /// The place of the latest operation.
    #[inline]
    fn site(&self) -> Site {
        let address = self.frame.next.saturating_sub(1);
        let line = self.code.lines[address as usize];
        if address < self.code.library_end {
            Site { library_line: Some(line), ..self.frame.calling_line.into() }
        } else {
            Line::from(line).into()
        }
    }

    fn located(&self, mut error: Error) -> Error {
        let site = self.site();
        if error.finding.line == 0 {
            error.finding.line = site.line;
        }
        if site.library_line.is_some() {
            let frames =
                self.callers.iter().chain([&self.frame]).map(|frame| &self.code.functions[frame.function as usize]);
            if let Some(routine) = frames.into_iter().find(|function| function.entry < self.code.library_end) {
                error.finding.message = format!("in `{}`: {}", routine.signature.name, error.finding.message);
            }
        }
        error
    }

    #[inline]
    fn pop(&mut self) -> Value {
        self.stack.pop().expect("the compiler balances the stack")
    }

    #[inline]
    fn top(&mut self) -> &mut Value {
        self.stack.last_mut().expect("the compiler balances the stack")
    }

    /// Puts `result` in the place of the top `count` values.
    #[inline]
    fn replace_top(&mut self, count: usize, result: Value) {
        self.stack.truncate(self.stack.len() - count);
        self.stack.push(result);
    }
}
