//! Plans a C++ program's compilation, one step at a time. The page passes each step to the compiler's own worker, which
//! it can then end without losing this one.

use crate::cpp::{self, Answer, Compiled, Driver, DriverError, Program, Rejection, Step};
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// What the compiler answered, still encoded.
pub type StepResult = Result<Vec<u8>, DriverError>;

#[derive(Debug, Serialize, Deserialize)]
pub enum Planned {
    /// For the compiler. One that `is_kept` works on Dagscope's own files.
    Step {
        request: Vec<u8>,
        is_kept: bool,
    },
    Done(Result<Compiled, Rejection>),
}

pub struct Planner {
    plan: Pin<Box<dyn Future<Output = Result<Compiled, Rejection>>>>,
    relay: Rc<Relay>,
}

/// Where the plan leaves a step, and later finds its result.
#[derive(Default)]
struct Relay {
    step: Cell<Option<Planned>>,
    result: Cell<Option<StepResult>>,
}

impl Driver for Rc<Relay> {
    async fn run(&mut self, step: &Step<'_>) -> Result<Answer, DriverError> {
        self.step.set(Some(Planned::Step { request: step.encode(), is_kept: step.is_kept }));
        Answer::decode(&std::future::poll_fn(|_| self.result.take().map_or(Poll::Pending, Poll::Ready)).await?)
    }
}

impl Planner {
    pub fn new(program: Program) -> Planner {
        let relay = Rc::<Relay>::default();
        let mut driver = relay.clone();
        Planner { plan: Box::pin(async move { cpp::compile(&program, &mut driver).await }), relay }
    }

    /// `result` is that of the step before, if there was one.
    pub fn next(&mut self, result: Option<StepResult>) -> Planned {
        self.relay.result.set(result);
        match self.plan.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(compiled) => Planned::Done(compiled),
            Poll::Pending => self.relay.step.take().expect("the plan waits only for a step"),
        }
    }
}
