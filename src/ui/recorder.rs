//! Has a worker run a program, and feeds its events to a [`Playback`] as they come.

use super::browser::{self, WorkerLine};
use super::{Playback, compiler};
use crate::cpp::Rejection;
use crate::lang;
use crate::lesson::{Notes, Outcome, Question, Quiz};
use crate::log::history::Anchor;
use crate::log::{History, Step};
use crate::model::{DeviceId, Target};
use crate::worker::{BackendStatus, Chunk, Job, Listings, Problem, Request, Started};
use leptos::prelude::*;
use leptos::task::spawn_local;
use std::time::Duration;

/// A run may be endless, so it pauses after this long and asks.
pub const PAUSE_AFTER: Duration = Duration::from_secs(30);
/// The screen follows a growing log this often. A run that ends sooner replaces the last one without a flicker.
const SHOW_EVERY: Duration = Duration::from_millis(200);
/// A busy worker gets this long to answer before it is replaced, which would lose its compiled pipelines.
const GRACE: Duration = Duration::from_millis(200);

#[derive(Clone, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    /// Nothing has been asked to run.
    Held,
    Recording,
    Paused,
    Stopped,
    Crashed(String),
    /// The C++ compiler could not be loaded, for this reason.
    NoCompiler(String),
    /// The text does not compile, and the last run that did stays on show.
    Rejected,
    Done,
}

#[derive(Clone, Copy)]
pub struct Recorder {
    pub playback: Playback,
    pub status: RwSignal<Status>,
    /// None until a worker has said.
    pub backend: RwSignal<Option<BackendStatus>>,
    pub problems: RwSignal<Vec<Problem>>,
    pub listings: RwSignal<Listings>,
    pub questions: RwSignal<Vec<Question>>,
    /// Only of a program that has goals, once its run has ended.
    pub outcome: RwSignal<Option<Outcome>>,
    /// Whether the next run answers an exercise, which its own text may no longer say.
    pub has_goals: StoredValue<bool>,
    worker: WorkerLine,
    /// Counts recordings, so that a task can tell when it has been superseded.
    ticket: StoredValue<u32>,
    paused: StoredValue<Option<Recording>>,
}

/// A run under way.
struct Recording {
    ticket: u32,
    job: Job,
    /// The log, until it takes the place of the one on show.
    unshown: Option<(History, Listings)>,
    /// The cursor goes to the furthest of these once the log has them all, unless the user has moved it by then.
    aims: Vec<Anchor>,
    shown_at: Step,
    lesson: Option<(Quiz, Outcome)>,
}

impl Default for Recorder {
    fn default() -> Self {
        Recorder {
            playback: Playback::default(),
            status: RwSignal::new(Status::Held),
            backend: RwSignal::default(),
            problems: RwSignal::default(),
            listings: RwSignal::default(),
            questions: RwSignal::default(),
            outcome: RwSignal::default(),
            has_goals: StoredValue::new(false),
            worker: WorkerLine::default(),
            ticket: StoredValue::new(0),
            paused: StoredValue::new(None),
        }
    }
}

impl Recorder {
    pub fn record(self, job: Job, aims: Vec<Anchor>) {
        let ticket = self.supersede(Status::Recording);
        spawn_local(async move {
            if self.worker.is_busy() {
                browser::sleep(GRACE).await;
            }
            if self.is_current(ticket) {
                let started = self.start(ticket, job, aims).await;
                self.conclude(ticket, started);
            }
        });
    }

    /// Shows a log that needs no run. With `job`, its data can be had by running that.
    pub fn show(self, history: History, job: Option<Job>, step: Step, status: Status) {
        self.supersede(status);
        self.worker.end();
        self.problems.set(Vec::new());
        self.listings.set(Listings::default());
        self.questions.set(Vec::new());
        self.outcome.set(None);
        self.playback.replace(history, job, step);
    }

    /// Shows a saved run of `job`, with all that running it would have given.
    pub fn show_saved(self, history: History, job: Job, step: Step) {
        let mut lesson = lesson_watchers(&job.text, self.has_goals.get_value());
        watch(&mut lesson, &history, history.first_step());
        let stored_target = |device: DeviceId, target: &mut Target| {
            job.targets.get(device.index()).inspect(|stored| target.clone_from(stored));
        };
        let listings = lang::compile_for(&job.text, stored_target).map(|program| Listings::of(&program));
        self.show(history, Some(job), step, Status::Done);
        self.listings.set(listings.unwrap_or_default());
        if let Some((quiz, outcome)) = lesson {
            self.questions.set(quiz.questions());
            self.outcome.set(Some(outcome));
        }
    }

    pub fn stop(self) {
        self.supersede(Status::Stopped);
        self.worker.end();
        self.playback.history.notify();
    }

    pub fn resume(self) {
        let Some(recording) = self.paused.write_value().take() else { return };
        self.status.set(Status::Recording);
        spawn_local(async move { self.conclude(recording.ticket, self.pull(recording).await) });
    }

    fn supersede(self, status: Status) -> u32 {
        self.paused.set_value(None);
        self.status.set(status);
        self.ticket.update_value(|ticket| *ticket += 1);
        self.ticket.get_value()
    }

    fn is_current(self, ticket: u32) -> bool {
        self.ticket.get_value() == ticket
    }

    fn conclude(self, ticket: u32, ending: Result<Status, String>) {
        if self.is_current(ticket) {
            self.status.set(ending.unwrap_or_else(Status::Crashed));
        }
    }

    async fn start(self, ticket: u32, job: Job, aims: Vec<Anchor>) -> Result<Status, String> {
        if self.worker.is_busy() {
            self.worker.end();
        }
        let job = match compiler::ready(job, || self.is_current(ticket)).await {
            _ if !self.is_current(ticket) => return Ok(Status::Stopped),
            Ok(job) => job,
            Err(Rejection::Unavailable(why)) => return Ok(Status::NoCompiler(why)),
            Err(Rejection::Faulty(findings)) => {
                self.problems.set(findings.into_iter().map(Problem::from).collect());
                self.outcome.set(None);
                return Ok(Status::Rejected);
            }
        };
        let Started { backend, compiled } = self.worker.call(&Request::Start(job.clone())).await?;
        if !self.is_current(ticket) {
            return Ok(Status::Stopped);
        }
        self.backend.set(Some(backend));
        self.problems.set(compiled.as_ref().err().cloned().unwrap_or_default());
        self.outcome.set(None);
        let Ok(listings) = compiled else { return Ok(Status::Rejected) };
        let lesson = lesson_watchers(&job.text, self.has_goals.get_value());
        let unshown = Some((History::default(), listings));
        self.pull(Recording { ticket, job, unshown, aims, shown_at: 0, lesson }).await
    }

    async fn pull(self, mut recording: Recording) -> Result<Status, String> {
        let began = browser::now_ms();
        let mut shown = began;
        let mut next = std::pin::pin!(self.worker.call::<Chunk>(&Request::Advance));
        let ending = loop {
            let chunk = match browser::within(4 * SHOW_EVERY, next.as_mut()).await {
                Some(chunk) => chunk,
                // A long kernel holds the worker up, and the screen must not go on showing an older run.
                None if self.is_current(recording.ticket) => {
                    self.publish(&mut recording);
                    next.as_mut().await
                }
                None => return Ok(Status::Stopped),
            };
            if !self.is_current(recording.ticket) {
                return Ok(Status::Stopped);
            }
            let Ok(Chunk { events, is_last }) = chunk else { break chunk.map(|_| Status::Stopped) };
            let now = browser::now_ms();
            if is_last || now - began > PAUSE_AFTER.as_millis() as f64 {
                self.take(&mut recording, &events);
                break Ok(if is_last { Status::Done } else { Status::Paused });
            }
            // The worker makes the next chunk while the page indexes this one.
            next.set(self.worker.call(&Request::Advance));
            self.take(&mut recording, &events);
            if now - shown > SHOW_EVERY.as_millis() as f64 {
                self.publish(&mut recording);
                shown = now;
            }
        };
        self.publish(&mut recording);
        match ending {
            Ok(Status::Paused) => self.paused.set_value(Some(recording)),
            _ => self.outcome.set(recording.lesson.map(|(_, outcome)| outcome)),
        }
        ending
    }

    fn take(self, recording: &mut Recording, events: &[u8]) {
        let mut on_show = self.playback.history.write_untracked();
        let history = recording.unshown.as_mut().map_or(&mut *on_show, |(history, _)| history);
        let from = history.last_step();
        history.push_chunk(events).expect("the worker is this same binary");
        watch(&mut recording.lesson, history, from);
    }

    fn publish(self, recording: &mut Recording) {
        let playback = self.playback;
        if let Some((history, listings)) = recording.unshown.take() {
            playback.replace(history, Some(recording.job.clone()), playback.cursor.get_untracked());
            recording.shown_at = playback.cursor.get_untracked();
            self.listings.set(listings);
        }
        playback.history.notify();
        self.questions.set(recording.lesson.as_ref().map(|(quiz, _)| quiz.questions()).unwrap_or_default());
        let first_step = playback.history.read_untracked().first_step();
        if playback.cursor.get_untracked() != recording.shown_at.max(first_step) {
            recording.aims.clear();
        }
        let located: Option<Vec<Step>> =
            recording.aims.iter().map(|&aim| playback.history.read_untracked().locate(aim)).collect();
        if let Some(step) = located.and_then(|steps| steps.into_iter().max()) {
            playback.seek(step);
            recording.aims.clear();
        }
    }
}

/// What works out a lesson's questions and goals from its run. None for a program that has neither.
fn lesson_watchers(text: &str, has_goals: bool) -> Option<(Quiz, Outcome)> {
    let notes = Notes::parse(text);
    (has_goals || !notes.predictions.is_empty()).then(|| (Quiz::new(&notes), Outcome::of(text)))
}

fn watch(lesson: &mut Option<(Quiz, Outcome)>, history: &History, from: Step) {
    let Some((quiz, outcome)) = lesson else { return };
    for (_, event) in history.events(from..history.last_step()) {
        quiz.observe(&event);
        outcome.observe(&event);
    }
}
