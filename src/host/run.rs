//! The one way to run a program, shared by the command line, the app's worker and the tests.

use super::context::Context;
use super::machine::Machine;
use super::run_state::RunState;
use crate::backend::AnyBackend;
use crate::lang::{self, Lines, Program};
use crate::log::Event;
use crate::model::{Code, Diagnostic, Finding, Limits, Line};
use crate::runtime::{self, Config, Host, Probe, ProbedCopy, Runtime};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct RunOptions {
    /// Each as `NAME=VALUE`. They win over the program's `set` lines.
    pub overrides: Vec<String>,
    pub limits: Limits,
    /// If false, the log has only output, findings, and its first and last event.
    pub record: bool,
    /// Whether a recording has each statement and call, which stepping and the trace need.
    pub steps: bool,
}

impl Default for RunOptions {
    fn default() -> Self {
        RunOptions { overrides: Vec::new(), limits: Limits::default(), record: true, steps: true }
    }
}

/// Compiles a program for the targets that a back end reports.
pub fn compile(text: &str, backend: &AnyBackend) -> Result<Program, Vec<Diagnostic>> {
    lang::compile_for(text, |_, target| backend.adopt_target(target))
}

/// A run in progress. To pause it, stop advancing it; to stop it, drop it.
pub struct Run(Runtime);

impl From<Runtime> for Run {
    fn from(runtime: Runtime) -> Run {
        Run(runtime)
    }
}

impl Run {
    /// Resets the back end, which the run then needs to itself. The error says what is wrong with an override.
    pub fn start(program: &Program, options: &RunOptions, backend: &mut AnyBackend) -> Result<Run, String> {
        let mut settings = program.settings.clone();
        options.overrides.iter().try_for_each(|assignment| lang::apply_override(&mut settings, assignment))?;
        let (devices, limits) = (program.devices.clone(), options.limits.clone());
        let config = Config { settings, devices, limits, record: options.record, ..Config::default() };
        let run = RunState::new(program, options);
        let managers = run.managers.clone();
        let main = async move |host| main_thread(host, run).await;
        Ok(Run(Runtime::with_epilogue(config, backend, main, async move |host| managers.release(&host).await)))
    }

    /// Runs a few thousand statements or commands, and appends their events. True once the run has ended.
    pub async fn advance(&mut self, backend: &mut AnyBackend, events: &mut Vec<Event>) -> bool {
        self.0.advance(backend, events).await
    }

    /// Runs up to a step, and gives each copy of a memory as it is there.
    pub async fn probe(self, probe: Probe, backend: &mut AnyBackend) -> Vec<ProbedCopy> {
        self.0.probe(probe, backend).await
    }
}

async fn main_thread(host: Host, run: Rc<RunState>) -> runtime::Result<()> {
    let mut machine = Machine::new(Context { host, run: run.clone() });
    for &entry in &run.code.entries {
        machine.run(entry, Vec::new(), Line::NONE).await?;
    }
    machine.context().host.tear_down().await;
    super::lifetime::release_all(&mut run.globals.borrow_mut());
    machine.context().destroy_dropped(None).await.map_err(|error| error.finding)
}

/// The whole log of a program's run, or else why it could not start.
#[allow(dead_code, reason = "tests use it")]
pub async fn record(text: &str, options: &RunOptions, backend: &mut AnyBackend) -> Result<Vec<Event>, Vec<Finding>> {
    let program = compile(text, backend).map_err(|faults| {
        let lines = Lines::new(text);
        faults.iter().map(|fault| lines.finding(fault)).collect::<Vec<_>>()
    })?;
    let run =
        Run::start(&program, options, backend).map_err(|cause| vec![Finding::new(Code::InvalidValue, 0, cause)])?;
    Ok(run.0.run(backend).await)
}

/// Each copy of a memory as it is at a step. The log holds no data, so this runs the program again up to there.
#[allow(dead_code, reason = "tests use it")]
pub async fn probe(program: &Program, options: &RunOptions, backend: &mut AnyBackend, probe: Probe) -> Vec<ProbedCopy> {
    match Run::start(program, options, backend) {
        Ok(run) => run.probe(probe, backend).await,
        Err(_) => Vec::new(),
    }
}
