//! A second run that keeps step with the user's, statement by statement.

use crate::log::{History, Step};
use crate::model::CleanupPolicy;
use crate::player::Status;
use crate::share::{Draft, Overrides};
use crate::ui::AppState;
use crate::ui::recorder::Recorder;
use crate::worker::Job;
use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct Comparison {
    pub is_on: RwSignal<bool>,
    pub rival: Recorder,
    pub overrides: RwSignal<Overrides>,
    /// The rival's program, unless it is whatever the user's is.
    pub program: RwSignal<Option<Draft>>,
    app: AppState,
}

impl Comparison {
    pub fn new(app: AppState) -> Self {
        let comparison = Comparison {
            is_on: RwSignal::new(false),
            rival: Recorder::default(),
            overrides: RwSignal::default(),
            program: RwSignal::new(None),
            app,
        };
        let (own, rival) = (app.recorder.playback, comparison.rival);
        let job = Memo::new(move |_| {
            own.generation.track();
            let job = own.job().filter(|_| comparison.is_on.get())?;
            let job = Job { overrides: comparison.overrides.get(), ..job };
            Some(comparison.program.get().into_iter().fold(job, Job::with_program))
        });
        Effect::new(move |_| match job.get() {
            Some(job) => rival.record(job, Vec::new()),
            None => rival.show(History::default(), None, 0, Status::Held),
        });
        // Seeking changes the cursor alone, so this does not run itself again.
        Effect::new(move |_| {
            if comparison.is_on.get() {
                let anchor = own.with_state(|state| state.history().anchor(state.step()));
                let step = rival.playback.history.read().locate(anchor);
                rival.playback.seek(step.unwrap_or(Step::MAX));
            }
        });
        Effect::new(move |_| {
            app.opened.track();
            comparison.program.set(None);
        });
        Effect::new(move |_| {
            if app.has_import() {
                comparison.is_on.set(false);
            }
        });
        comparison
    }

    /// It opens on the clearest difference: the same program with and without cleanup.
    pub fn toggle(self) {
        let cleanup = match self.app.recorder.playback.history.read_untracked().settings().cleanup {
            CleanupPolicy::None => CleanupPolicy::Wait,
            _ => CleanupPolicy::None,
        };
        let mut overrides = self.app.overrides.get_untracked();
        overrides.insert("cleanup".into(), cleanup.to_string());
        self.overrides.set(overrides);
        self.is_on.update(|on| *on = !*on);
    }

    /// The rival's count of live nodes, at the steps of the user's run that match its own.
    pub fn rival_curve(self, columns: u32) -> Vec<(Step, u32)> {
        if !self.is_on.get() {
            return Vec::new();
        }
        let (own, rival) = (self.app.recorder.playback.history.read(), self.rival.playback.history.read());
        let points = rival.live_curve(columns).points.into_iter();
        points.filter_map(|(step, count)| Some((own.locate(rival.anchor(step))?, count))).collect()
    }
}
