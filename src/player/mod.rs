//! The rules by which the app records a run and moves through it. They know nothing of the DOM or the clock, so they
//! are tested natively, and `ui` only ties them to signals, timers and the worker.

mod live_run;
mod pace;
mod runs;
mod stepping;

pub use live_run::{LessonProgress, LiveRun};
pub use pace::{Next, PAUSE_AFTER, Pace, SHOW_EVERY};
pub use runs::{Runs, Status, Ticket};
pub use stepping::{Move, Position, SPEEDS, Stepping, tick_interval};
