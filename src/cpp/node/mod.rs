//! The compiler for the command: the same wasm as the app's, under Node.js, with its answers cached on disk.

mod cache;
mod child;
mod install;

pub use install::install;

use super::step::{Answer, Driver, DriverError, Ending, Step, TIME_LIMIT};
use child::Child;
use std::path::PathBuf;
use std::time::Duration;

/// Node.js starts at the first step that the cache cannot answer, and then stays warm.
pub struct NodeDriver {
    child: Option<Child>,
    /// For each step on the user's own code.
    pub time_limit: Duration,
}

impl Default for NodeDriver {
    fn default() -> Self {
        NodeDriver { child: None, time_limit: TIME_LIMIT }
    }
}

impl Driver for NodeDriver {
    async fn run(&mut self, step: &Step<'_>) -> Result<Answer, DriverError> {
        let key = step.key();
        if step.is_kept && cache::touch(&key) {
            return Ok(Answer::default());
        }
        if let Some(Ok(answer)) = cache::read(&key).filter(|_| !step.is_kept).map(|bytes| Answer::decode(&bytes)) {
            return Ok(answer);
        }
        // A child that fails or overruns is not put back, which ends it.
        let mut child = match self.child.take() {
            Some(child) => child,
            None => Child::start()?,
        };
        let bytes = child.exchange(&step.encode(), (!step.is_kept).then_some(self.time_limit))?;
        self.child = Some(child);
        let answer = Answer::decode(&bytes)?;
        if !step.is_kept && answer.ending != Ending::Crashed {
            cache::write(&key, &bytes);
        }
        Ok(answer)
    }
}

/// Where the compiler is installed and its results are kept.
fn home() -> PathBuf {
    let usual = || dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("dagscope");
    std::env::var_os("DAGSCOPE_CACHE").map_or_else(usual, PathBuf::from)
}
