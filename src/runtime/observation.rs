//! Keeps the hint about needless waits honest.
//!
//! A wait was needed if the program then learnt or showed anything that the wait could have changed. So whatever tells
//! a program the time, a device's free memory or another thread's progress, and whatever prints, takes an [`Observed`].
//! The only way to get one is to tell the hints.

/// Proof that the hints know of an observation by the program.
pub struct Observed(());

#[derive(Default)]
pub struct Observations {
    any: bool,
}

impl Observations {
    #[inline]
    pub fn note(&mut self) -> Observed {
        self.any = true;
        Observed(())
    }

    /// Whether the program has observed anything since this was last asked.
    #[inline]
    pub fn take(&mut self) -> bool {
        std::mem::take(&mut self.any)
    }
}
