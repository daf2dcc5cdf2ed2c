//! Answers every request: those about runs in any language, compiling, and files.

use super::planner::Planner;
use super::runs::{Runs, encode};
use super::{Answers, Chunk, Exported, OpenedRun, Order, Problem, Request};
use crate::backend::{AnyBackend, BackendKind};
use crate::cpp::{Compiled, Program};
use crate::export::SavedRun;
use crate::host::{Run, RunOptions};
use crate::import::{Imported, Importer, Snapshot, WhatIf};
use crate::log::History;
use crate::runnable::Runnable;

pub struct Service {
    runs: Runs,
    planner: Option<Planner>,
    importer: Option<Importer>,
    /// The file that is on its way from the page.
    file: Vec<u8>,
    /// Kept for replays.
    snapshot: Option<Snapshot>,
    /// The chunks of an opened run that have yet to be sent.
    opened: std::vec::IntoIter<Vec<u8>>,
    to_export: History,
}

impl Answers for Service {
    async fn answer(&mut self, request: Request) -> Vec<u8> {
        match request {
            Request::Plan(program) => encode(&self.planner.insert(Planner::new(program)).next(None)),
            Request::StepDone(result) => encode(&self.planner.as_mut().expect("a plan comes first").next(Some(result))),
            Request::OpenRun => encode(&self.open_run()),
            Request::Advance if let Some(events) = self.opened.next() => {
                encode(&Chunk { events, is_last: self.opened.len() == 0 })
            }
            Request::TakePart { bytes, is_first } => {
                self.file.truncate(if is_first { 0 } else { usize::MAX });
                self.file.extend(bytes);
                encode(&())
            }
            Request::Import { name, is_first } => encode(&self.import(&name, is_first)),
            Request::FinishImport => encode(&self.finish_import()),
            Request::Replay(what_if) => encode(&self.replay(&what_if)),
            Request::TakeLog(chunk) => {
                encode(&self.to_export.push_chunk(&chunk).expect("the page is of the same build"))
            }
            Request::Export(order) => encode(&self.export(*order).await),
            about_a_run => self.runs.answer(about_a_run).await,
        }
    }
}

impl Service {
    pub fn new(now_ms: fn() -> f64) -> Self {
        let runs = Runs::new(now_ms).with_cpp(start_cpp);
        let (planner, importer, file, snapshot, opened, to_export) = Default::default();
        Service { runs, planner, importer, file, snapshot, opened, to_export }
    }

    async fn export(&mut self, order: Order) -> Result<Exported, String> {
        let mut history = std::mem::take(&mut self.to_export);
        if let Some(last_step) = order.run_through {
            self.runs.start(&order.job).await.compiled.map_err(|_| "the start of this log is no longer kept")?;
            let mut has_ended = false;
            while !has_ended && history.last_step() < last_step {
                let Chunk { events, is_last } = self.runs.advance().await;
                history.push_chunk(&events).expect("this worker wrote it");
                has_ended = is_last;
            }
        }
        order.fill(&history)
    }

    fn open_run(&mut self) -> Result<OpenedRun, String> {
        let (saved, history) = SavedRun::open(&std::mem::take(&mut self.file)).map_err(|error| error.to_string())?;
        self.opened = Vec::from_iter(history.chunks().map(Vec::from)).into_iter();
        let SavedRun { source, cpp, overrides, backend, step } = saved;
        Ok(OpenedRun { source, cpp, overrides, was_dry: backend == BackendKind::Dry.to_string(), step })
    }

    fn import(&mut self, name: &str, is_first: bool) -> Result<(), String> {
        if is_first {
            self.runs.send_instead(Vec::new());
            self.importer = None;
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
        self.runs.send_instead(events);
        self.snapshot = snapshot;
        warning
    }

    fn replay(&mut self, what_if: &WhatIf) -> Result<(), String> {
        // The old log goes first, so that the two are never held at once.
        self.runs.send_instead(Vec::new());
        self.runs.send_instead(self.snapshot.as_ref().ok_or("open the snapshot again")?.replay(what_if)?);
        Ok(())
    }
}

fn start_cpp(
    program: &Program,
    compiled: &Compiled,
    options: &RunOptions,
    backend: &mut AnyBackend,
) -> Result<Run, Vec<Problem>> {
    let runnable = Runnable::cpp(program, compiled.clone());
    let runnable = runnable.map_err(|faults| Vec::from_iter(faults.into_iter().map(Problem::from)))?;
    runnable.start(options, backend).map_err(|finding| vec![(*finding).into()])
}
