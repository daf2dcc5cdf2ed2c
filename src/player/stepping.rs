//! Where each way of moving through a run leads, and when playing stops.

use crate::lesson::Question;
use crate::log::history::{Direction, Stride};
use crate::log::{History, Step};
use crate::model::Line;
use std::collections::BTreeSet;
use std::time::Duration;

pub const SPEEDS: [f64; 6] = [0.5, 1.0, 2.0, 4.0, 16.0, 64.0];

/// The time between two steps while playing. `speed` is a position in [`SPEEDS`].
pub fn tick_interval(stride: Stride, speed: usize) -> Duration {
    let seconds = if stride == Stride::Event { 0.7 } else { 1.4 };
    Duration::from_secs_f64(seconds / SPEEDS[speed])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    By(Stride, Direction),
    To(Step),
    /// With no breakpoint on the way, it goes to the end or the start.
    ToBreakpoint(Direction),
    PlayOrPause,
    /// One step of playing.
    Tick(Stride),
}

/// The cursor in its run, with all that can stop a move early.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    pub history: &'a History,
    pub cursor: Step,
    /// Whether more of the log is still to come.
    pub is_recording: bool,
    pub breakpoints: &'a BTreeSet<Line>,
    pub questions: &'a [Question],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stepping {
    pub is_playing: bool,
    /// The stride of the latest move, which is how far back the sentence looks.
    pub latest_stride: Stride,
}

impl Stepping {
    pub fn at_rest(latest_stride: Stride) -> Stepping {
        Stepping { is_playing: false, latest_stride }
    }

    /// How things stand after a move, and the step that it leads to.
    pub fn after(self, wanted: Move, from: Position) -> (Stepping, Step) {
        match wanted {
            Move::By(stride, direction) => (Stepping::at_rest(stride), from.next_stop(stride, direction)),
            Move::To(step) => (Stepping::at_rest(Stride::Event), from.history.at(step).step()),
            Move::ToBreakpoint(direction) => {
                let end = if direction == Direction::Forward { Step::MAX } else { 0 };
                self.after(Move::To(from.breakpoint(direction).unwrap_or(end)), from)
            }
            Move::PlayOrPause => {
                let starts_again = !self.is_playing && from.is_at_end();
                let step = if starts_again { from.history.first_step() } else { from.cursor };
                (Stepping { is_playing: !self.is_playing, ..self }, step)
            }
            Move::Tick(stride) => {
                let stop = from.next_stop(stride, Direction::Forward);
                let halts = [from.breakpoint(Direction::Forward), from.question(Direction::Forward)];
                let halt = halts.into_iter().flatten().min().filter(|&halt| halt <= stop);
                let goes_on = halt.is_none() && !Position { cursor: stop, ..from }.is_at_end();
                (Stepping { is_playing: self.is_playing && goes_on, latest_stride: stride }, halt.unwrap_or(stop))
            }
        }
    }
}

impl Position<'_> {
    pub fn is_at_end(self) -> bool {
        self.cursor == self.history.last_step() && !self.is_recording
    }

    fn breakpoint(self, direction: Direction) -> Option<Step> {
        // The search would read every statement to the end of the run.
        if self.breakpoints.is_empty() {
            return None;
        }
        self.history.breakpoint_stop(self.cursor, self.breakpoints, direction)
    }

    /// The nearest step at which a lesson asks for a prediction or gives its answer, or the user is the scheduler.
    fn question(self, direction: Direction) -> Option<Step> {
        let choices = self.history.choices().map(|step| step - 1);
        let steps = self.questions.iter().flat_map(|question| [question.asked, question.settled]).chain(choices);
        match direction {
            Direction::Forward => steps.filter(|&step| step > self.cursor).min(),
            Direction::Back => steps.filter(|&step| step < self.cursor).max(),
        }
    }

    fn next_stop(self, stride: Stride, direction: Direction) -> Step {
        let stop = self.history.stop(self.cursor, stride, direction);
        match direction {
            Direction::Forward => self.question(direction).map_or(stop, |asked| stop.min(asked)),
            Direction::Back => self.question(direction).map_or(stop, |asked| stop.max(asked)),
        }
    }
}
