//! `cleanup=enqueue`: a node goes once it is enqueued and no leaf, whichever comes last. It may still be running.

use crate::log::CleanupTrigger;
use crate::runtime::state::State;

impl State {
    #[inline]
    pub(crate) fn clean_up_enqueued(&mut self) {
        if !self.graph.doomed.is_empty() {
            let mut doomed = std::mem::take(&mut self.graph.doomed);
            self.delete_nodes(CleanupTrigger::Enqueue, &doomed, |_| true);
            doomed.clear();
            self.graph.doomed = doomed;
        }
    }
}
