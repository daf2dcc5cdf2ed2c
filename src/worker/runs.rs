//! Answers the page's requests about runs. It owns the back end, which outlives them so that pipelines stay compiled.

use super::{Answers, BackendStatus, Chunk, Job, Listings, Problem, Request, Started};
use crate::backend::{AnyBackend, BackendKind};
use crate::cpp::{self, Compiled};
use crate::host::{Probe, ProbedCopy, Run, RunOptions};
use crate::lang::{self, Lines};
use crate::lesson::RunFigures;
use crate::log::Event;
use crate::log::history::ChunkWriter;
use crate::model::{Code, Finding, Limits, Provenance, Target, TargetKey};
use crate::runnable::backend_for_cpp;
use serde::Serialize;
use strum::IntoEnumIterator;

/// The page indexes a chunk of this size within a frame.
const CHUNK_BYTES: usize = 256 << 10;
/// A slow run reports at least this often, if its slices allow.
const CHUNK_MS: f64 = 50.0;
/// A survey has nobody to stop it, so it takes this many statements as a hang.
const SURVEY_STATEMENTS: u64 = 20_000_000;

type StartCpp = fn(&cpp::Program, &Compiled, &RunOptions, &mut AnyBackend) -> Result<Run, Vec<Problem>>;

pub struct Runs {
    now_ms: fn() -> f64,
    /// It is passed in, so that the page's wasm file is linked without the code that runs C++.
    start_cpp: Option<StartCpp>,
    opened: Option<Opened>,
    run: Option<Run>,
    /// Events that are made and not yet sent.
    unsent: std::vec::IntoIter<Event>,
}

struct Opened {
    wanted: BackendKind,
    backend: AnyBackend,
    status: BackendStatus,
}

impl Answers for Runs {
    async fn answer(&mut self, request: Request) -> Vec<u8> {
        match request {
            Request::Start(job) => encode(&self.start(&job).await),
            Request::Advance => encode(&self.advance().await),
            Request::Survey { job, with_commands } => encode(&self.survey(&job, with_commands).await),
            Request::Probe(job, probe) => encode(&self.probe(&job, probe).await),
            _ => unreachable!("the page sends other requests only to the full worker"),
        }
    }
}

impl Runs {
    /// For `.dag` alone.
    pub fn new(now_ms: fn() -> f64) -> Self {
        Runs { now_ms, start_cpp: None, opened: None, run: None, unsent: Default::default() }
    }

    pub(super) fn with_cpp(self, start_cpp: StartCpp) -> Self {
        Runs { start_cpp: Some(start_cpp), ..self }
    }

    /// Ends any run. The next chunks hold these events.
    pub(super) fn send_instead(&mut self, events: Vec<Event>) {
        (self.run, self.unsent) = (None, events.into_iter());
    }

    /// Ends whatever was under way, as the back end serves one run at a time.
    async fn open(&mut self, job: &Job) -> &mut Opened {
        let wanted = if job.compiled.is_some() { backend_for_cpp(job.backend) } else { job.backend };
        self.send_instead(Vec::new());
        let opened = match self.opened.take() {
            Some(opened) if opened.wanted == wanted && !opened.backend.is_lost() => opened,
            Some(mut unwanted) => {
                unwanted.backend.reset();
                Opened::new(wanted).await
            }
            None => Opened::new(wanted).await,
        };
        self.opened.insert(opened)
    }

    pub(super) async fn start(&mut self, job: &Job) -> Started {
        let start_cpp = self.start_cpp;
        let Opened { backend, status, .. } = self.open(job).await;
        let status = status.clone();
        let compiled = begin(job, &options(job, u64::MAX), backend, start_cpp).map(|(run, program)| {
            self.run = Some(run);
            program.as_ref().map(Listings::of).unwrap_or_default()
        });
        Started { backend: status, compiled }
    }

    pub(super) async fn advance(&mut self) -> Chunk {
        let (mut writer, deadline) = (ChunkWriter::default(), (self.now_ms)() + CHUNK_MS);
        while writer.bytes() < CHUNK_BYTES {
            if let Some(event) = self.unsent.next() {
                writer.push(&event);
                continue;
            }
            let (Some(run), Some(opened)) = (&mut self.run, &mut self.opened) else { break };
            if (self.now_ms)() > deadline {
                break;
            }
            let mut events = Vec::new();
            if run.advance(&mut opened.backend, &mut events).await {
                self.run = None;
                opened.backend.reset();
            }
            self.unsent = events.into_iter();
        }
        Chunk { events: writer.take(), is_last: self.run.is_none() && self.unsent.len() == 0 }
    }

    async fn survey(&mut self, job: &Job, with_commands: bool) -> Option<RunFigures> {
        let (start_cpp, backend) = (self.start_cpp, &mut self.open(job).await.backend);
        let options = RunOptions { record: with_commands, ..options(job, SURVEY_STATEMENTS) };
        let (mut run, _) = begin(job, &options, backend, start_cpp).ok()?;
        let (mut figures, mut events, mut ended) = (RunFigures::of(&job.text), Vec::new(), false);
        while !ended {
            ended = run.advance(backend, &mut events).await;
            events.drain(..).for_each(|event| figures.observe(&event));
        }
        backend.reset();
        Some(figures)
    }

    async fn probe(&mut self, job: &Job, probe: Probe) -> Result<Vec<ProbedCopy>, String> {
        let (start_cpp, backend) = (self.start_cpp, &mut self.open(job).await.backend);
        let (run, _) = begin(job, &options(job, u64::MAX), backend, start_cpp).map_err(|problems| {
            let cause = problems.first().map_or("", |problem| &problem.finding.message);
            format!("The program does not run here: {cause}.")
        })?;
        let copies = run.probe(probe, backend).await;
        backend.reset();
        Ok(copies)
    }
}

impl Opened {
    async fn new(wanted: BackendKind) -> Self {
        let (backend, instead) = match AnyBackend::open(wanted, true).await {
            Ok(backend) => (backend, None),
            Err(why) => {
                let cpu = AnyBackend::open(BackendKind::Cpu, false).await;
                (cpu.expect("the CPU back end needs nothing"), Some(why.to_string()))
            }
        };
        let status = match backend.kind() {
            BackendKind::WebGpu => BackendStatus::WebGpu,
            BackendKind::Dry => BackendStatus::Dry,
            BackendKind::Cpu => BackendStatus::Cpu { instead },
        };
        Opened { wanted, backend, status }
    }
}

pub(super) fn encode(answer: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(answer).expect("every answer can be encoded")
}

fn options(job: &Job, statements: u64) -> RunOptions {
    RunOptions {
        overrides: job.assignments(),
        limits: Limits { statements, ..Limits::default() },
        ..RunOptions::default()
    }
}

/// The run, and its program if that is `.dag`.
fn begin(
    job: &Job,
    options: &RunOptions,
    backend: &mut AnyBackend,
    start_cpp: Option<StartCpp>,
) -> Result<(Run, Option<lang::Program>), Vec<Problem>> {
    if let Some((program, compiled)) = job.cpp().zip(job.compiled.as_deref()) {
        let start = start_cpp.expect("the page sends C++ only to the full worker");
        return Ok((start(&program, compiled, options, backend)?, None));
    }
    let program = compile(job, backend)?;
    let run = Run::start(&program, options, backend);
    Ok((run.map_err(|cause| vec![Finding::new(Code::InvalidValue, 0, cause).into()])?, Some(program)))
}

fn compile(job: &Job, backend: &AnyBackend) -> Result<lang::Program, Vec<Problem>> {
    let resolve = |device: crate::model::DeviceId, target: &mut Target| match job.targets.get(device.index()) {
        Some(stored) => TargetKey::iter()
            .filter(|&key| stored.provenance(key) == Provenance::Queried)
            .for_each(|key| target.adopt(key, stored.get(key))),
        None => backend.adopt_target(target),
    };
    lang::compile_for(&job.text, resolve).map_err(|faults| {
        let lines = Lines::new(&job.text);
        faults.iter().map(|fault| Problem::of(fault, &lines)).collect()
    })
}
