//! Answers the page's requests. It owns the back end, which outlives runs so that pipelines stay compiled.

use super::{BackendStatus, Chunk, Exported, Job, Listings, Order, Problem, Request, Started};
use crate::backend::{AnyBackend, BackendKind};
use crate::host::{Probe, ProbedCopy, Run, RunOptions};
use crate::import::{Imported, Importer, Snapshot, WhatIf};
use crate::lang::{self, Lines};
use crate::lesson::Outcome;
use crate::log::history::ChunkWriter;
use crate::log::{Event, History};
use crate::model::{Limits, Provenance, Target, TargetKey};
use crate::runnable::{Runnable, backend_for_cpp};
use serde::Serialize;
use strum::IntoEnumIterator;

/// The page indexes a chunk of this size within a frame.
const CHUNK_BYTES: usize = 256 << 10;
/// A slow run reports at least this often, if its slices allow.
const CHUNK_MS: f64 = 50.0;
/// A survey has nobody to stop it, so it takes this many statements as a hang.
const SURVEY_STATEMENTS: u64 = 20_000_000;

pub struct Service {
    now_ms: fn() -> f64,
    opened: Option<Opened>,
    run: Option<Run>,
    importer: Option<Importer>,
    /// The file that is on its way from the page.
    file: Vec<u8>,
    /// Kept for replays.
    snapshot: Option<Snapshot>,
    /// Events that are made and not yet sent.
    unsent: std::vec::IntoIter<Event>,
    to_export: History,
}

struct Opened {
    wanted: BackendKind,
    backend: AnyBackend,
    status: BackendStatus,
}

impl Service {
    pub fn new(now_ms: fn() -> f64) -> Self {
        Service {
            now_ms,
            opened: None,
            run: None,
            importer: None,
            file: Vec::new(),
            snapshot: None,
            unsent: Default::default(),
            to_export: History::default(),
        }
    }

    pub async fn answer(&mut self, request: Request) -> Vec<u8> {
        match request {
            Request::Start(job) => encode(&self.start(&job).await),
            Request::Advance => encode(&self.advance().await),
            Request::Survey { job, with_commands } => encode(&self.survey(&job, with_commands).await),
            Request::Probe(job, probe) => encode(&self.probe(&job, probe).await),
            Request::TakePart { bytes, is_first } => {
                self.file.truncate(if is_first { 0 } else { usize::MAX });
                self.file.extend(bytes);
                encode(&())
            }
            Request::Import { name, is_first } => encode(&self.import(&name, is_first)),
            Request::FinishImport => encode(&self.finish_import()),
            Request::Replay(what_if) => encode(&self.replay(&what_if)),
            Request::TakeLog(chunk) => {
                encode(&self.to_export.push_chunk(&chunk).expect("the page is this same binary"))
            }
            Request::Export(order) => encode(&self.export(*order).await),
        }
    }

    fn forget_run(&mut self) {
        (self.run, self.importer, self.unsent) = Default::default();
    }

    /// Ends whatever was under way, as the back end serves one run at a time.
    async fn open(&mut self, job: &Job) -> &mut Opened {
        let wanted = if job.compiled.is_some() { backend_for_cpp(job.backend) } else { job.backend };
        self.forget_run();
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

    async fn start(&mut self, job: &Job) -> Started {
        let Opened { backend, status, .. } = self.open(job).await;
        let status = status.clone();
        let started = compile(job, backend).and_then(|program| {
            let run = program.start(&options(job, u64::MAX), backend).map_err(|finding| vec![(*finding).into()])?;
            Ok((run, if let Runnable::Dag(program) = &program { Listings::of(program) } else { Listings::default() }))
        });
        let compiled = started.map(|(run, listings)| {
            self.run = Some(run);
            listings
        });
        Started { backend: status, compiled }
    }

    async fn advance(&mut self) -> Chunk {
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

    async fn survey(&mut self, job: &Job, with_commands: bool) -> Option<Outcome> {
        let backend = &mut self.open(job).await.backend;
        let options = RunOptions { record: with_commands, ..options(job, SURVEY_STATEMENTS) };
        let mut run = compile(job, backend).ok()?.start(&options, backend).ok()?;
        let (mut outcome, mut events, mut ended) = (Outcome::of(&job.text), Vec::new(), false);
        while !ended {
            ended = run.advance(backend, &mut events).await;
            events.drain(..).for_each(|event| outcome.observe(&event));
        }
        backend.reset();
        Some(outcome)
    }

    async fn probe(&mut self, job: &Job, probe: Probe) -> Result<Vec<ProbedCopy>, String> {
        let backend = &mut self.open(job).await.backend;
        let program = compile(job, backend).map_err(|_| "The program does not compile here.")?;
        let run = program.start(&options(job, u64::MAX), backend).map_err(|finding| finding.message)?;
        let copies = run.probe(probe, backend).await;
        backend.reset();
        Ok(copies)
    }

    async fn export(&mut self, order: Order) -> Result<Exported, String> {
        let mut history = std::mem::take(&mut self.to_export);
        if let Some(last_step) = order.run_through {
            self.start(&order.job).await.compiled.map_err(|_| "the start of this log is no longer kept")?;
            let mut has_ended = false;
            while !has_ended && history.last_step() < last_step {
                let Chunk { events, is_last } = self.advance().await;
                history.push_chunk(&events).expect("this worker wrote it");
                has_ended = is_last;
            }
        }
        order.fill(&history)
    }

    fn import(&mut self, name: &str, is_first: bool) -> Result<(), String> {
        if is_first {
            self.forget_run();
        }
        let bytes = std::mem::take(&mut self.file);
        self.importer.get_or_insert_default().add(name, &bytes).map_err(|error| error.to_string())
    }

    fn finish_import(&mut self) -> Option<String> {
        let imported = self.importer.take()?.finish();
        let warning = imported.warning();
        let (events, snapshot) = match imported {
            Imported::Snapshot(snapshot) => (snapshot.events(), Some(snapshot)),
            other => (other.into_events(), None),
        };
        (self.unsent, self.snapshot) = (events.into_iter(), snapshot);
        warning
    }

    fn replay(&mut self, what_if: &WhatIf) -> Result<(), String> {
        self.unsent = Default::default();
        self.unsent = self.snapshot.as_ref().ok_or("open the snapshot again")?.replay(what_if)?.into_iter();
        Ok(())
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

fn encode(answer: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(answer).expect("every answer can be encoded")
}

fn options(job: &Job, statements: u64) -> RunOptions {
    RunOptions {
        overrides: job.assignments(),
        limits: Limits { statements, ..Limits::default() },
        ..RunOptions::default()
    }
}

fn compile(job: &Job, backend: &AnyBackend) -> Result<Runnable, Vec<Problem>> {
    if let Some((program, compiled)) = job.cpp().zip(job.compiled.as_deref()) {
        return Runnable::cpp(&program, compiled.clone())
            .map_err(|faults| faults.into_iter().map(Problem::from).collect());
    }
    let resolve = |device: crate::model::DeviceId, target: &mut Target| match job.targets.get(device.index()) {
        Some(stored) => TargetKey::iter()
            .filter(|&key| stored.provenance(key) == Provenance::Queried)
            .for_each(|key| target.adopt(key, stored.get(key))),
        None => backend.adopt_target(target),
    };
    lang::compile_for(&job.text, resolve).map(|program| Runnable::Dag(program.into())).map_err(|faults| {
        let lines = Lines::new(&job.text);
        faults.iter().map(|fault| Problem::of(fault, &lines)).collect()
    })
}
