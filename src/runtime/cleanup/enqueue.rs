//! `cleanup=enqueue`: a node goes once it is enqueued and no leaf, whichever comes last. It may still be running.

use crate::log::CleanupTrigger;
use crate::runtime::event_writer::EventWriter;
use crate::runtime::graph::Graph;

impl Graph {
    #[inline]
    pub fn clean_up_enqueued(&mut self, log: &mut EventWriter) {
        if !self.doomed.is_empty() {
            let mut doomed = std::mem::take(&mut self.doomed);
            self.delete_nodes(log, CleanupTrigger::Enqueue, &doomed, |_| true);
            doomed.clear();
            self.doomed = doomed;
        }
    }
}
