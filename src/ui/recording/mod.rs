//! Imported files: reading them in a worker, the panel that takes the editor's place, and a snapshot's replay.

mod panel;
mod what_if;

pub use panel::RecordingPanel;
pub use what_if::RecordedMemory;

use super::browser::WorkerLine;
use super::{AppState, Playback, Selection};
use crate::import::{Candidate, WhatIf};
use crate::lesson::snapshot as lesson;
use crate::log::history::{Anchor, Direction, Stride};
use crate::log::{Event, History, MemoryEvent, Source, Step};
use crate::view::overview::opening_step;
use crate::worker::Request;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::de::DeserializeOwned;
use web_sys::File;

#[derive(Clone, Copy)]
pub struct Imports {
    /// What is being read, if anything.
    pub progress: RwSignal<Option<String>>,
    /// The replay of the snapshot on show, which keeps step with it. Its log is empty while there is none.
    replay: Playback,
    /// The run whose snapshot the worker holds, by its generation, and whether that is the lesson's.
    held: RwSignal<Option<(u32, bool)>>,
    worker: WorkerLine,
    app: AppState,
}

impl Imports {
    pub fn new(app: AppState) -> Imports {
        let (progress, replay, held, worker) = Default::default();
        let (imports, own) = (Imports { progress, replay, held, worker, app }, app.recorder.playback);
        Effect::new(move |_| {
            if !imports.can_replay() && imports.progress.read().is_none() {
                worker.end();
            }
        });
        Effect::new(move |_| {
            own.generation.track();
            untrack(|| imports.stop_comparing());
        });
        Effect::new(move |_| {
            // The recording and the replay log different events for one request, so the replay goes to its end.
            let anchor = match own.with_state(|state| state.history().anchor(state.step())) {
                Anchor::Statement { before, .. } => Anchor::Statement { before, events: Step::MAX },
                other => other,
            };
            let step = replay.history.read().locate(anchor);
            replay.seek(step.unwrap_or(Step::MAX));
        });
        // The inspector shows the recording, so a click on a block of the replay picks the same request there.
        Effect::new(move |_| {
            if let Some(Selection::Block(block)) = replay.selection.get() {
                own.selection.set(untrack(|| same_block(&replay.history.read(), block, &own.history.read())));
            }
        });
        imports
    }

    pub fn can_replay(self) -> bool {
        self.held.get().is_some_and(|(generation, _)| generation == self.app.recorder.playback.generation.get())
    }

    pub fn is_lesson(self) -> bool {
        self.can_replay() && self.held.get().is_some_and(|(_, is_lesson)| is_lesson)
    }

    pub fn is_comparing(self) -> bool {
        self.replay.history.read().last_step() > 0
    }

    pub fn stop_comparing(self) {
        self.replay.replace(History::default(), None, 0);
    }

    /// What the lesson says at this step, if it is open.
    pub fn lesson_words(self) -> Option<String> {
        let replay = self.is_lesson().then(|| self.replay.history.read())?;
        Some(self.app.recorder.playback.with_state(|state| lesson::words(state, &replay)).into())
    }

    /// One file of any format, or a series of DPC++'s dumps.
    pub async fn open(self, name: &str, files: &[Candidate<File>]) -> Result<Option<String>, String> {
        for (file, number) in files.iter().zip(1..) {
            self.progress.set(Some(match files.len() {
                1 => format!("Reading {name}"),
                all => format!("Reading dump {number} of {all}"),
            }));
            self.worker.send_file(&file.handle).await.map_err(unreadable)?;
            self.add(file.name(), number == 1).await?;
        }
        let warning = self.call(&Request::FinishImport).await?;
        let history = self.history().await?;
        let step = match history.source() {
            Source::DpcppDumps => history.stop(before_first(&history), Stride::Statement, Direction::Forward),
            _ => opening_step(&history),
        };
        self.show(name, history, step, false);
        Ok(warning)
    }

    pub fn open_lesson(self) {
        self.work("Opening the lesson", async move {
            self.call::<()>(&Request::TakePart { bytes: lesson::SNAPSHOT.into(), is_first: true }).await?;
            self.add(lesson::FILE, true).await?;
            self.call::<Option<String>>(&Request::FinishImport).await?;
            let history = self.history().await?;
            let step = before_first(&history);
            self.show(lesson::TITLE, history, step, true);
            self.app.set_address(&format!("?lesson={}", lesson::NAME));
            Ok(())
        });
    }

    /// Replays the snapshot on show, beside it.
    pub fn compare(self, what_if: WhatIf) {
        self.work("Replaying the requests", async move {
            let replayed = self.call::<Result<(), String>>(&Request::Replay(what_if)).await?;
            replayed.map_err(|why| format!("It cannot be replayed: {why}."))?;
            let history = self.history().await?;
            if untrack(|| self.can_replay()) {
                self.replay.replace(history, None, 0);
            }
            Ok(())
        });
    }

    fn work(self, words: &str, task: impl Future<Output = Result<(), String>> + 'static) {
        if self.progress.read_untracked().is_none() {
            self.progress.set(Some(words.into()));
            spawn_local(async move {
                self.app.complaint.set(task.await.err());
                self.progress.set(None);
            });
        }
    }

    async fn call<Answer: DeserializeOwned>(self, request: &Request) -> Result<Answer, String> {
        self.worker.call(request).await.map_err(unreadable)
    }

    async fn add(self, name: &str, is_first: bool) -> Result<(), String> {
        self.call(&Request::Import { name: name.into(), is_first }).await?
    }

    async fn history(self) -> Result<History, String> {
        self.worker.history().await.map_err(unreadable)
    }

    fn show(self, name: &str, history: History, step: Step, is_lesson: bool) {
        let is_snapshot = history.source() == Source::MemorySnapshot;
        self.app.show_import(name, history, step);
        let generation = self.app.recorder.playback.generation.get_untracked();
        self.held.set(is_snapshot.then_some((generation, is_lesson)));
    }
}

fn unreadable(why: String) -> String {
    format!("The file could not be read: {why}")
}

/// The step just before the first statement.
fn before_first(history: &History) -> Step {
    history.stop(0, Stride::Statement, Direction::Forward)
}

fn same_block(replay: &History, block: crate::model::BlockId, own: &History) -> Option<Selection> {
    let step = own.locate(replay.anchor(replay.block_steps(block)?.0))?;
    Some(match own.event(step)? {
        Event::Memory(MemoryEvent::BlockTaken(block)) => Selection::Block(block.id),
        _ => Selection::Memory(replay.block(block)?.memory?),
    })
}
