//! Ties [`Stepping`] to the cursor and to a timer. The buttons and the keys share it.

use super::recorder::Recorder;
use crate::log::Step;
use crate::log::history::{Direction, Stride};
use crate::model::Line;
use crate::player::{Move, Position, Status, Stepping, tick_interval};
use leptos::prelude::*;
use std::collections::BTreeSet;

#[derive(Clone, Copy)]
pub struct Stepper {
    pub stride: RwSignal<Stride>,
    /// A position in [`crate::player::SPEEDS`].
    pub speed: RwSignal<usize>,
    pub breakpoints: RwSignal<BTreeSet<Line>>,
    /// These two are the fields of a [`Stepping`], kept apart so that each tells only its own readers.
    pub playing: RwSignal<bool>,
    pub latest_stride: RwSignal<Stride>,
    recorder: Recorder,
}

impl Stepper {
    pub fn new(recorder: Recorder) -> Self {
        let stepper = Stepper {
            stride: RwSignal::new(Stride::Statement),
            speed: RwSignal::new(1),
            breakpoints: RwSignal::default(),
            playing: RwSignal::new(false),
            latest_stride: RwSignal::new(Stride::Statement),
            recorder,
        };
        stepper.keep_time();
        stepper
    }

    pub fn step(self, direction: Direction) {
        self.step_by(self.stride.get_untracked(), direction);
    }

    pub fn step_by(self, stride: Stride, direction: Direction) {
        self.make(Move::By(stride, direction));
    }

    pub fn go_to(self, step: Step) {
        self.make(Move::To(step));
    }

    pub fn run_to_breakpoint(self, direction: Direction) {
        self.make(Move::ToBreakpoint(direction));
    }

    pub fn toggle_play(self) {
        self.make(Move::PlayOrPause);
    }

    pub fn is_at_end(self) -> bool {
        self.with_position(|position| position.is_at_end())
    }

    fn with_position<T>(self, read: impl FnOnce(Position) -> T) -> T {
        let Recorder { playback, status, questions, .. } = self.recorder;
        read(Position {
            cursor: playback.cursor.get_untracked(),
            history: &playback.history.read_untracked(),
            is_recording: *status.read_untracked() == Status::Recording,
            breakpoints: &self.breakpoints.read_untracked(),
            questions: &questions.read_untracked(),
        })
    }

    fn make(self, wanted: Move) {
        let before =
            Stepping { is_playing: self.playing.get_untracked(), latest_stride: self.latest_stride.get_untracked() };
        let (after, step) = self.with_position(|position| before.after(wanted, position));
        self.show(after);
        self.recorder.playback.seek(step);
    }

    fn show(self, Stepping { is_playing, latest_stride }: Stepping) {
        self.playing.maybe_update(|shown| std::mem::replace(shown, is_playing) != is_playing);
        self.latest_stride.maybe_update(|shown| std::mem::replace(shown, latest_stride) != latest_stride);
    }

    fn keep_time(self) {
        let tick = move || self.make(Move::Tick(self.stride.get_untracked()));
        Effect::new(move |ticking: Option<Option<IntervalHandle>>| {
            ticking.flatten().inspect(|ticking| ticking.clear());
            let interval = tick_interval(self.stride.get(), self.speed.get());
            self.playing.get().then(|| set_interval_with_handle(tick, interval).ok())?
        });
        // The first step does not wait for the timer.
        Effect::new(move |_| {
            if self.playing.get() {
                untrack(tick);
            }
        });
        Effect::new(move |_| {
            self.recorder.playback.generation.track();
            self.show(Stepping::at_rest(self.stride.get()));
        });
    }
}
