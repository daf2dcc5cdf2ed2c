//! A run whose events are still coming from the worker.

use super::Ticket;
use crate::lesson::{Notes, Question, Quiz, RunFigures};
use crate::log::history::Anchor;
use crate::log::{History, Step};
use crate::worker::{Job, Listings};

/// Works out a lesson's questions, and what its goals are judged by, as the events come.
pub struct LessonProgress(Option<(Quiz, RunFigures)>);

impl LessonProgress {
    /// It does nothing for a program that has neither questions nor goals.
    pub fn new(text: &str, has_goals: bool) -> LessonProgress {
        let notes = Notes::parse(text);
        LessonProgress((has_goals || !notes.predictions.is_empty()).then(|| (Quiz::new(&notes), RunFigures::of(text))))
    }

    /// Reads the events after step `from`.
    pub fn catch_up(&mut self, history: &History, from: Step) {
        let Some((quiz, figures)) = &mut self.0 else { return };
        for (_, event) in history.events(from..history.last_step()) {
            quiz.observe(&event);
            figures.observe(&event);
        }
    }

    pub fn questions(&self) -> Vec<Question> {
        self.0.as_ref().map(|(quiz, _)| quiz.questions()).unwrap_or_default()
    }

    pub fn into_figures(self) -> Option<RunFigures> {
        self.0.map(|(_, figures)| figures)
    }
}

pub struct LiveRun {
    pub ticket: Ticket,
    pub job: Job,
    pub lesson: LessonProgress,
    /// The log, until it takes the place of the one on show.
    unshown: Option<(History, Listings)>,
    /// The cursor goes to the furthest of these once the log has them all, unless the user has moved it by then.
    aims: Vec<Anchor>,
    /// Where the cursor was when the log came on show.
    shown_at: Step,
}

impl LiveRun {
    pub fn new(ticket: Ticket, job: Job, listings: Listings, aims: Vec<Anchor>, has_goals: bool) -> LiveRun {
        let lesson = LessonProgress::new(&job.text, has_goals);
        LiveRun { ticket, job, lesson, unshown: Some((History::default(), listings)), aims, shown_at: 0 }
    }

    /// Adds a chunk of events to the run's log, which is `on_show` once it has been revealed.
    pub fn take_chunk(&mut self, on_show: &mut History, events: &[u8]) {
        let history = self.unshown.as_mut().map_or(on_show, |(history, _)| history);
        let from = history.last_step();
        history.push_chunk(events).expect("the worker and the page are built together");
        self.lesson.catch_up(history, from);
    }

    /// Hands over the log the first time, for the caller to show with the cursor as near to `cursor` as it allows.
    pub fn reveal(&mut self, cursor: Step) -> Option<(History, Listings)> {
        let (history, listings) = self.unshown.take()?;
        self.shown_at = history.at(cursor).step();
        Some((history, listings))
    }

    /// Where the cursor should now go. It gives a step at most once.
    pub fn destination(&mut self, on_show: &History, cursor: Step) -> Option<Step> {
        // A long run drops its first steps, which moves the cursor without the user's doing.
        if cursor != self.shown_at.max(on_show.first_step()) {
            self.aims.clear();
        }
        let located: Vec<Step> = self.aims.iter().map(|&aim| on_show.locate(aim)).collect::<Option<_>>()?;
        self.aims.clear();
        located.into_iter().max()
    }
}
