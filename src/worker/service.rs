//! Answers every request: those about runs, in any language, and those about imports and exports.

use super::runs::{Runs, encode};
use super::{Answers, Chunk, Exported, Order, Problem, Request};
use crate::backend::AnyBackend;
use crate::cpp::{Compiled, Program};
use crate::host::{Run, RunOptions};
use crate::import::{Imported, Importer, Snapshot, WhatIf};
use crate::log::History;
use crate::runnable::Runnable;

pub struct Service {
    runs: Runs,
    importer: Option<Importer>,
    /// The file that is on its way from the page.
    file: Vec<u8>,
    /// Kept for replays.
    snapshot: Option<Snapshot>,
    to_export: History,
}

impl Answers for Service {
    async fn answer(&mut self, request: Request) -> Vec<u8> {
        match request {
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
        Service { runs, importer: None, file: Vec::new(), snapshot: None, to_export: History::default() }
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
