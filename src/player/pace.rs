//! When a run that is being recorded is shown, and when it pauses.

use std::time::Duration;

/// A run may be endless, so it pauses after this long and asks.
pub const PAUSE_AFTER: Duration = Duration::from_secs(30);
/// The screen follows a growing log this often. A run that ends sooner replaces the last one without a flicker.
pub const SHOW_EVERY: Duration = Duration::from_millis(200);

/// What to do once a chunk of events has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Ask,
    ShowAndAsk,
    Pause,
    Finish,
}

/// Times a stretch of recording, from its start or from the end of a pause.
pub struct Pace {
    began_ms: f64,
    shown_ms: f64,
}

impl Pace {
    pub fn new(now_ms: f64) -> Pace {
        Pace { began_ms: now_ms, shown_ms: now_ms }
    }

    pub fn after_chunk(&mut self, is_last: bool, now_ms: f64) -> Next {
        let has_passed = |span: Duration, since_ms: f64| now_ms - since_ms > span.as_millis() as f64;
        if is_last {
            Next::Finish
        } else if has_passed(PAUSE_AFTER, self.began_ms) {
            Next::Pause
        } else if has_passed(SHOW_EVERY, self.shown_ms) {
            self.shown_ms = now_ms;
            Next::ShowAndAsk
        } else {
            Next::Ask
        }
    }
}
