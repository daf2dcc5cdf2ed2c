//! What passes between the page and a worker, encoded with postcard. Both ends come from one build.

use super::{Listings, Order, StepResult};
use crate::backend::BackendKind;
use crate::cpp::{self, Compiled, SourceFile};
use crate::host::Probe;
use crate::model::{Finding, Target};
use crate::share::{Draft, Overrides};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Everything that decides what a run does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub text: String,
    /// The name of a C++ program's main file, if it has one.
    pub file_name: Option<String>,
    /// Its other files.
    pub others: Vec<SourceFile>,
    /// The page compiles C++ before it sends the job.
    pub compiled: Option<Arc<Compiled>>,
    pub overrides: Overrides,
    /// A link's resolved targets, which stand in for the adapter's.
    pub targets: Vec<Target>,
    /// The CPU stands in where WebGPU cannot be had.
    pub backend: BackendKind,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Compiles a program and begins its run. The answer is a [`Started`].
    Start(Job),
    /// The answer is the next [`Chunk`] of the run, the import, the replay or the saved run.
    Advance,
    /// Runs a program to its end for its figures. The answer is an `Option<lesson::RunFigures>`: None if it does not compile.
    Survey { job: Job, with_commands: bool },
    /// Runs a program again, up to a step. The answer is a `Result<Vec<host::ProbedCopy>, String>`.
    Probe(Job, Probe),
    /// Begins to compile C++. The answer is a [`super::Planned`].
    Plan(cpp::Program),
    /// Gives the result of the planned step. The answer is the next [`super::Planned`].
    StepDone(StepResult),
    /// Adds to the file that is next to be imported or opened. The answer is `()`.
    TakePart { bytes: Vec<u8>, is_first: bool },
    /// Reads that file as a saved run, whose chunks then follow. The answer is a `Result<OpenedRun, String>`.
    OpenRun,
    /// Reads that file, which may be one of a series. The answer is a `Result<(), String>`.
    Import { name: String, is_first: bool },
    /// Makes the log of what was imported. The answer is an `Option<String>`: a warning, if there is one.
    FinishImport,
    /// Makes the log of the last snapshot under other settings. The answer is a `Result<(), String>`.
    Replay(crate::import::WhatIf),
    /// Adds a chunk of events to the log that is next to be exported. The answer is `()`.
    TakeLog(Vec<u8>),
    /// The answer is a `Result<Exported, String>`.
    Export(Box<Order>),
}

impl Request {
    /// Whether the page's own wasm lacks the code for it.
    pub fn needs_full_worker(&self) -> bool {
        match self {
            Request::Start(job) | Request::Survey { job, .. } | Request::Probe(job, _) => job.compiled.is_some(),
            Request::Advance => false,
            _ => true,
        }
    }
}

pub trait Answers {
    /// The answer is encoded, and has the type that the request names.
    fn answer(&mut self, request: Request) -> impl Future<Output = Vec<u8>>;
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Started {
    pub backend: BackendStatus,
    pub compiled: Result<Listings, Vec<Problem>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum BackendStatus {
    WebGpu,
    /// With the reason that WebGPU could not be had, unless the CPU was asked for.
    Cpu {
        instead: Option<String>,
    },
    Dry,
}

/// A fault found before the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub finding: Finding,
    /// The column just past it, on its first line.
    pub end_column: u32,
}

/// What a saved run holds beside its log.
#[derive(Debug, Serialize, Deserialize)]
pub struct OpenedRun {
    pub source: String,
    pub cpp: Option<cpp::Program>,
    pub overrides: Vec<String>,
    pub was_dry: bool,
    pub step: crate::log::Step,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Chunk {
    /// For `History::push_chunk`.
    pub events: Vec<u8>,
    pub is_last: bool,
}

impl Job {
    /// The same job for another program.
    #[must_use]
    pub fn with_program(self, Draft { text, file_name, others, .. }: Draft) -> Job {
        Job { text, file_name, others, compiled: None, ..self }
    }

    /// None for `.dag`.
    pub fn cpp(&self) -> Option<cpp::Program> {
        cpp::Program::in_editor(self.file_name.as_deref(), &self.text, &self.others)
    }

    /// The overrides, each as `NAME=VALUE`.
    pub fn assignments(&self) -> Vec<String> {
        self.overrides.iter().map(|(name, value)| format!("{name}={value}")).collect()
    }
}

impl From<Finding> for Problem {
    fn from(finding: Finding) -> Problem {
        Problem { finding, end_column: 0 }
    }
}

impl Problem {
    pub fn of(diagnostic: &crate::model::Diagnostic, lines: &crate::lang::Lines) -> Problem {
        let finding = lines.finding(diagnostic);
        let line_end = lines.range(finding.line.number).map_or(0, |line| line.end);
        Problem { end_column: lines.column(diagnostic.span.end.min(line_end)), finding }
    }
}
