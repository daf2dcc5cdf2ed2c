//! Simulated time, as the runtime keeps it and as a program reads it.

use super::observation::Observed;

/// Times are shown as signed 64-bit integers, and a command's end must fit too.
const END_OF_TIME: u64 = 1 << 62;

pub struct Clock {
    now_ns: u64,
    /// What a program's readings are multiplied by.
    scale: u32,
}

impl Clock {
    pub fn new(scale: u32) -> Clock {
        Clock { now_ns: 0, scale }
    }

    /// Simulated nanoseconds, for timers and the log. A program is given [`Clock::read`].
    #[inline]
    pub fn now(&self) -> u64 {
        self.now_ns
    }

    #[inline]
    pub fn advance_to(&mut self, time_ns: u64) {
        self.now_ns = time_ns;
    }

    pub fn read(&self, _: Observed) -> u64 {
        self.now_ns.saturating_mul(self.scale.into()).min(i64::MAX as u64)
    }

    /// What a program measures between two times. None unless both are known.
    pub fn measure(&self, start_ns: Option<u64>, end_ns: Option<u64>, _: Observed) -> Option<i64> {
        Some((end_ns?.wrapping_sub(start_ns?) as i64).saturating_mul(self.scale.into()))
    }

    /// When a thread wakes that asks to sleep until `time_ns`. None if the clock never gets there.
    pub fn deadline(&self, time_ns: u64, _: Observed) -> Option<u64> {
        (time_ns <= END_OF_TIME).then(|| time_ns.max(self.now_ns))
    }
}
