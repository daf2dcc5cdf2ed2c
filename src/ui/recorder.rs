//! Has a worker run a program, and feeds its events to a [`Playback`] as they come. The rules are in [`crate::player`].

use super::browser::{self, WorkerLine};
use super::{Playback, compiler};
use crate::cpp::Rejection;
use crate::lang;
use crate::lesson::{Question, RunFigures};
use crate::log::history::Anchor;
use crate::log::{History, Step};
use crate::model::{DeviceId, Target};
use crate::player::{LessonProgress, LiveRun, Next, Pace, Runs, SHOW_EVERY, Status, Ticket};
use crate::worker::{BackendStatus, Chunk, Job, Listings, Problem, Request, Started};
use leptos::prelude::*;
use leptos::task::spawn_local;
use std::time::Duration;

/// A busy worker gets this long to answer before it is replaced, which would lose its compiled pipelines.
const GRACE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Default)]
pub struct Recorder {
    pub playback: Playback,
    /// Follows `runs`.
    pub status: RwSignal<Status>,
    /// None until a worker has said.
    pub backend: RwSignal<Option<BackendStatus>>,
    pub problems: RwSignal<Vec<Problem>>,
    pub listings: RwSignal<Listings>,
    pub questions: RwSignal<Vec<Question>>,
    /// Only of a program that has goals, once its run has ended.
    pub figures: RwSignal<Option<RunFigures>>,
    /// Whether the next run answers an exercise, which its own text may no longer say.
    pub has_goals: StoredValue<bool>,
    worker: WorkerLine,
    runs: StoredValue<Runs>,
}

impl Recorder {
    pub fn record(self, job: Job, aims: Vec<Anchor>) {
        let ticket = self.change(|runs| runs.replace(Status::Recording));
        spawn_local(async move {
            if self.worker.is_busy() {
                browser::sleep(GRACE).await;
            }
            if self.is_current(ticket) {
                match self.start(ticket, job, aims).await {
                    Ok(run) => self.follow(run).await,
                    Err(status) => self.conclude(ticket, status),
                }
            }
        });
    }

    /// Shows that a run is on its way, while its program is still being fetched.
    pub fn await_program(self) {
        self.change(|runs| runs.replace(Status::Recording));
    }

    /// Shows a log that needs no run. With `job`, its data can be had by running that.
    pub fn show(self, history: History, job: Option<Job>, step: Step, status: Status) {
        self.change(|runs| runs.replace(status));
        self.worker.end();
        self.problems.set(Vec::new());
        self.listings.set(Listings::default());
        self.questions.set(Vec::new());
        self.figures.set(None);
        self.playback.replace(history, job, step);
    }

    /// Shows a saved run of `job`, with all that running it would have given.
    pub fn show_saved(self, history: History, job: Job, step: Step) {
        let mut lesson = LessonProgress::new(&job.text, self.has_goals.get_value());
        lesson.catch_up(&history, history.first_step());
        let stored_target = |device: DeviceId, target: &mut Target| {
            job.targets.get(device.index()).inspect(|stored| target.clone_from(stored));
        };
        let listings = lang::compile_for(&job.text, stored_target).map(|program| Listings::of(&program));
        self.show(history, Some(job), step, Status::Done);
        self.listings.set(listings.unwrap_or_default());
        self.questions.set(lesson.questions());
        self.figures.set(lesson.into_figures());
    }

    pub fn stop(self) {
        self.change(|runs| runs.replace(Status::Stopped));
        self.worker.end();
        self.playback.history.notify();
    }

    pub fn resume(self) {
        if let Some(run) = self.change(Runs::resume) {
            spawn_local(self.follow(run));
        }
    }

    fn change<T>(self, change: impl FnOnce(&mut Runs) -> T) -> T {
        let result = change(&mut self.runs.write_value());
        self.status.set(self.runs.with_value(|runs| runs.status().clone()));
        result
    }

    fn is_current(self, ticket: Ticket) -> bool {
        self.runs.read_value().is_current(ticket)
    }

    fn conclude(self, ticket: Ticket, status: Status) {
        self.change(|runs| runs.conclude(ticket, status));
    }

    /// Compiles the program and has the worker begin it. The error is how things stand if there is no run.
    async fn start(self, ticket: Ticket, job: Job, aims: Vec<Anchor>) -> Result<LiveRun, Status> {
        if self.worker.is_busy() {
            self.worker.end();
        }
        let job = match compiler::ready(job, || self.is_current(ticket)).await {
            _ if !self.is_current(ticket) => return Err(Status::Stopped),
            Ok(job) => job,
            Err(Rejection::Unavailable(why)) => return Err(Status::NoCompiler(why)),
            Err(Rejection::Faulty(findings)) => {
                self.problems.set(findings.into_iter().map(Problem::from).collect());
                self.figures.set(None);
                return Err(Status::Rejected);
            }
        };
        let Started { backend, compiled } =
            self.worker.call(&Request::Start(job.clone())).await.map_err(Status::Crashed)?;
        if !self.is_current(ticket) {
            return Err(Status::Stopped);
        }
        self.backend.set(Some(backend));
        self.problems.set(compiled.as_ref().err().cloned().unwrap_or_default());
        self.figures.set(None);
        let listings = compiled.map_err(|_| Status::Rejected)?;
        Ok(LiveRun::new(ticket, job, listings, aims, self.has_goals.get_value()))
    }

    /// Asks the worker for events until the run ends, pauses or is replaced.
    async fn follow(self, mut run: LiveRun) {
        let (ticket, mut pace) = (run.ticket, Pace::new(browser::now_ms()));
        let mut asked = std::pin::pin!(self.worker.call::<Chunk>(&Request::Advance));
        let status = loop {
            let chunk = match browser::within(4 * SHOW_EVERY, asked.as_mut()).await {
                Some(chunk) => chunk,
                // A long kernel holds the worker up, and the screen must not go on showing an older run.
                None if self.is_current(ticket) => {
                    self.publish(&mut run);
                    asked.as_mut().await
                }
                None => return,
            };
            let Chunk { events, is_last } = match chunk {
                _ if !self.is_current(ticket) => return,
                Ok(chunk) => chunk,
                Err(why) => break Status::Crashed(why),
            };
            let next = pace.after_chunk(is_last, browser::now_ms());
            if matches!(next, Next::Ask | Next::ShowAndAsk) {
                // The worker makes the next chunk while the page indexes this one.
                asked.set(self.worker.call(&Request::Advance));
            }
            run.take_chunk(&mut self.playback.history.write_untracked(), &events);
            match next {
                Next::Ask => {}
                Next::ShowAndAsk => self.publish(&mut run),
                Next::Pause => {
                    self.publish(&mut run);
                    return self.change(|runs| runs.pause(run));
                }
                Next::Finish => break Status::Done,
            }
        };
        self.publish(&mut run);
        self.figures.set(run.lesson.into_figures());
        self.conclude(ticket, status);
    }

    /// Brings the screen up to the events that have come.
    fn publish(self, run: &mut LiveRun) {
        let playback = self.playback;
        let cursor = playback.cursor.get_untracked();
        if let Some((history, listings)) = run.reveal(cursor) {
            playback.replace(history, Some(run.job.clone()), cursor);
            self.listings.set(listings);
        }
        playback.history.notify();
        self.questions.set(run.lesson.questions());
        let cursor = playback.cursor.get_untracked();
        if let Some(step) = playback.history.with_untracked(|history| run.destination(history, cursor)) {
            playback.seek(step);
        }
    }
}
