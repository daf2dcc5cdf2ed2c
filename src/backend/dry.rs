//! The back end that moves no data and runs no kernel.

use super::{Backend, Work, WorkResults};

/// Answers each read with zeros. The runtime knows which values are really unknown.
#[derive(Debug, Default)]
pub struct Dry {
    results: WorkResults,
}

impl Backend for Dry {
    fn submit(&mut self, work: Work) {
        if let Work::Read(span) = work {
            self.results.reads.push(vec![0; span.len as usize]);
        }
    }

    async fn settle(&mut self) -> WorkResults {
        std::mem::take(&mut self.results)
    }
}
