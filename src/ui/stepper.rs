//! The ways to move through a run, shared by the buttons and the keys.

use super::Playback;
use super::recorder::{Recorder, Status};
use crate::log::Step;
use crate::log::history::{Direction, Stride};
use crate::model::Line;
use leptos::prelude::*;
use std::collections::BTreeSet;
use std::time::Duration;

pub const SPEEDS: [f64; 6] = [0.5, 1.0, 2.0, 4.0, 16.0, 64.0];

#[derive(Clone, Copy)]
pub struct Stepper {
    pub stride: RwSignal<Stride>,
    pub playing: RwSignal<bool>,
    /// A position in [`SPEEDS`].
    pub speed: RwSignal<usize>,
    pub breakpoints: RwSignal<BTreeSet<Line>>,
    /// The stride of the latest move, which is how far back the sentence looks.
    pub latest_stride: RwSignal<Stride>,
    playback: Playback,
    recorder: Recorder,
}

impl Stepper {
    pub fn new(recorder: Recorder) -> Self {
        let stepper = Stepper {
            stride: RwSignal::new(Stride::Statement),
            playing: RwSignal::new(false),
            speed: RwSignal::new(1),
            breakpoints: RwSignal::default(),
            latest_stride: RwSignal::new(Stride::Statement),
            playback: recorder.playback,
            recorder,
        };
        stepper.keep_time();
        stepper
    }

    pub fn step(self, direction: Direction) {
        self.step_by(self.stride.get_untracked(), direction);
    }

    pub fn step_by(self, stride: Stride, direction: Direction) {
        self.playing.set(false);
        self.latest_stride.set(stride);
        self.playback.seek(self.next_stop(stride, direction));
    }

    pub fn go_to(self, step: Step) {
        self.playing.set(false);
        self.latest_stride.set(Stride::Event);
        self.playback.seek(step);
    }

    /// With no breakpoint on the way, it goes to the end or the start.
    pub fn run_to_breakpoint(self, direction: Direction) {
        let end = if direction == Direction::Forward { Step::MAX } else { 0 };
        self.go_to(self.breakpoint(direction).unwrap_or(end));
    }

    pub fn toggle_play(self) {
        if !self.playing.get_untracked() && self.is_at_end() {
            self.playback.seek(0);
        }
        self.playing.update(|playing| *playing = !*playing);
    }

    pub fn is_at_end(self) -> bool {
        let last_step = self.playback.history.read_untracked().last_step();
        self.playback.cursor.get_untracked() == last_step && self.recorder.status.get_untracked() != Status::Recording
    }

    fn breakpoint(self, direction: Direction) -> Option<Step> {
        let (lines, from) = (self.breakpoints.read_untracked(), self.playback.cursor.get_untracked());
        if lines.is_empty() {
            None
        } else {
            self.playback.history.read_untracked().breakpoint_stop(from, &lines, direction)
        }
    }

    /// The nearest step at which a lesson asks for a prediction or gives its answer, or the user is the scheduler.
    fn question(self, direction: Direction) -> Option<Step> {
        let (from, questions) = (self.playback.cursor.get_untracked(), self.recorder.questions.read_untracked());
        let history = self.playback.history.read_untracked();
        let choices = history.choices().map(|step| step - 1);
        let steps = questions.iter().flat_map(|question| [question.asked, question.settled]).chain(choices);
        match direction {
            Direction::Forward => steps.filter(|&step| step > from).min(),
            Direction::Back => steps.filter(|&step| step < from).max(),
        }
    }

    fn next_stop(self, stride: Stride, direction: Direction) -> Step {
        let stop = self.playback.history.read_untracked().stop(self.playback.cursor.get_untracked(), stride, direction);
        match direction {
            Direction::Forward => self.question(direction).map_or(stop, |asked| stop.min(asked)),
            Direction::Back => self.question(direction).map_or(stop, |asked| stop.max(asked)),
        }
    }

    fn play_one_step(self) {
        let stride = self.stride.get_untracked();
        let stop = self.next_stop(stride, Direction::Forward);
        let halt = [self.breakpoint(Direction::Forward), self.question(Direction::Forward)].into_iter().flatten().min();
        let halt = halt.filter(|&halt| halt <= stop);
        self.latest_stride.set(stride);
        self.playback.seek(halt.unwrap_or(stop));
        if halt.is_some() || self.is_at_end() {
            self.playing.set(false);
        }
    }

    fn keep_time(self) {
        Effect::new(move |ticking: Option<Option<IntervalHandle>>| {
            ticking.flatten().inspect(|ticking| ticking.clear());
            let seconds = if self.stride.get() == Stride::Event { 0.7 } else { 1.4 };
            let interval = Duration::from_secs_f64(seconds / SPEEDS[self.speed.get()]);
            self.playing.get().then(|| set_interval_with_handle(move || self.play_one_step(), interval).ok())?
        });
        Effect::new(move |_| {
            if self.playing.get() {
                untrack(|| self.play_one_step());
            }
        });
        Effect::new(move |_| {
            self.playback.generation.track();
            self.playing.set(false);
            self.latest_stride.set(self.stride.get());
        });
    }
}
