//! One recorded run and the user's place in it. Every panel is a view of one of these.

use super::browser::{self, WorkerLine};
use super::compiler;
use crate::host::{Probe, ProbedCopy};
use crate::log::{History, State, Step};
use crate::model::{FileName, Line};
use crate::view::{Selection, graph};
use crate::worker::{Job, Request};
use leptos::prelude::*;
use std::sync::Arc;
use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Playback {
    /// It grows while the run is recorded, and is replaced when another begins.
    pub history: RwSignal<History>,
    /// Changes whenever `history` is replaced, so that what was derived from the old one can be dropped.
    pub generation: RwSignal<u32>,
    /// The text that `history` is a run of. The editor may be ahead of it.
    pub source: RwSignal<Arc<str>>,
    pub selection: RwSignal<Option<Selection>>,
    /// Always a step that `history` has. Move it with [`Playback::seek`].
    pub cursor: Memo<Step>,
    /// The lines that the selection comes from, for the editor to mark.
    pub selected_lines: Memo<Vec<Line>>,
    /// How the graph's panel draws the run, for an export to do likewise.
    pub graph_options: StoredValue<graph::Options>,
    wanted_step: RwSignal<Step>,
    /// What was run. None for an imported log.
    job: StoredValue<Option<Job>>,
    prober: WorkerLine,
}

impl Default for Playback {
    fn default() -> Self {
        let history = RwSignal::new(History::default());
        let selection = RwSignal::new(None);
        let wanted_step = RwSignal::new(0);
        let cursor = Memo::new(move |_| history.read().at(wanted_step.get()).step());
        Playback {
            history,
            generation: RwSignal::new(0),
            source: RwSignal::new(Arc::from("")),
            selection,
            cursor,
            selected_lines: Memo::new(move |_| {
                selection.get().map_or_else(Vec::new, |chosen: Selection| chosen.lines(history.read().at(cursor.get())))
            }),
            graph_options: StoredValue::default(),
            wanted_step,
            job: StoredValue::new(None),
            prober: WorkerLine::default(),
        }
    }
}

impl Playback {
    /// Reads the state at the cursor. The caller runs again when the cursor moves or another run begins, but not when
    /// the log merely grows.
    pub fn with_state<T>(self, read: impl FnOnce(State<'_>) -> T) -> T {
        self.generation.track();
        let step = self.cursor.get();
        read(self.history.read_untracked().at(step))
    }

    pub fn seek(self, step: Step) {
        let step = self.history.read_untracked().at(step).step();
        self.wanted_step.set(step);
        // Reading the memo brings it up to date now. If the first effect to read it did that, Leptos could skip that
        // effect when it also depends on the cursor through another memo whose value has not changed.
        self.cursor.get_untracked();
    }

    pub fn select(self, selection: Selection) {
        self.selection.set(Some(selection));
    }

    pub fn job(self) -> Option<Job> {
        self.job.get_value()
    }

    /// Whether the run on show is of this text of a file. `file` is None for the main one.
    pub fn ran(self, file: Option<FileName>, text: &str) -> bool {
        let Some(name) = file.map(FileName::text) else { return *text == **self.source.read() };
        self.generation.track();
        self.job.read_value().iter().flat_map(|job| &job.others).any(|file| *file.name == *name && file.text == text)
    }

    /// Shows another run, from `step`.
    pub fn replace(self, history: History, job: Option<Job>, step: Step) {
        if self.prober.is_busy() {
            self.prober.end();
        }
        self.selection.set(None);
        self.history.set(history);
        self.source.set(job.as_ref().map_or("", |job| &job.text).into());
        self.job.set_value(job);
        self.generation.update(|generation| *generation += 1);
        self.seek(step);
    }

    /// What each copy of some memory holds at a step, found by running the program again in a worker of its own.
    /// While the worker is busy, a request is dropped as soon as the cursor moves on.
    pub async fn probe(self, probe: Probe) -> Result<Vec<ProbedCopy>, String> {
        let place = move || (self.generation.get_untracked(), self.cursor.get_untracked());
        let asked_at = place();
        while self.prober.is_busy() {
            browser::sleep(Duration::from_millis(20)).await;
            if place() != asked_at {
                return Err("The step has changed.".into());
            }
        }
        let job = compiler::ready_or_why(self.job().ok_or("This log holds no data.")?).await;
        let job = job.map_err(|why| format!("The data cannot be read: {why}."))?;
        let answer = self.prober.call(&Request::Probe(job, probe)).await;
        answer.map_err(|why| format!("The run that reads the data ended early: {why}."))?
    }
}
