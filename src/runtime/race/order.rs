//! A thread's place in the happens-before order.

use super::clock::Chains;
use super::{Epoch, Stamp};
use crate::runtime::observation::Observed;

#[derive(Default)]
pub struct ThreadOrder {
    stamp: Stamp,
    /// The epoch that all its accesses share until it next synchronises.
    open: Option<Epoch>,
    download: Option<UnawaitedDownload>,
}

/// A copy to pageable memory that only CUDA's rule has waited for, though it ran on a SYCL queue.
struct UnawaitedDownload {
    end: Stamp,
    /// What the thread would know had the call returned at once.
    without_it: Stamp,
}

impl ThreadOrder {
    /// The order of a thread that starts after all that `stamp` knows.
    pub fn after(stamp: &Stamp) -> ThreadOrder {
        let mut order = ThreadOrder::default();
        order.end_wait(stamp);
        order
    }

    /// What the thread has done and seen, for another thread that is to follow it.
    pub fn publish(&mut self, _: Observed) -> Stamp {
        self.share().clone()
    }

    /// The same, for a command that it submits or ends.
    pub fn share(&mut self) -> &Stamp {
        self.open = None;
        &self.stamp
    }

    /// The thread has found out that another thread, or a command, has come this far.
    pub fn acquire(&mut self, other: &Stamp, _: Observed) {
        self.end_wait(other);
    }

    /// The same at the end of a wait for commands, which is no observation: the hints judge such waits.
    pub fn end_wait(&mut self, other: &Stamp) {
        self.open = None;
        self.stamp.absorb(other);
        self.download.take_if(|download| {
            download.without_it.absorb(other);
            download.without_it.surely_includes(&download.end)
        });
    }

    pub fn stamp(&self) -> &Stamp {
        &self.stamp
    }

    /// The epoch of an access that the thread makes now.
    pub(super) fn epoch(&mut self, chains: &mut Chains) -> Epoch {
        *self.open.get_or_insert_with(|| chains.advance(&mut self.stamp))
    }

    /// What the thread would know in SYCL, if that is less than it knows here.
    pub(super) fn stamp_in_sycl(&self) -> Option<&Stamp> {
        self.download.as_ref().map(|download| &download.without_it)
    }

    /// What the thread knows in SYCL as it begins to wait for a copy to pageable memory.
    pub fn before_download(&self, _: Observed) -> Stamp {
        self.stamp_in_sycl().unwrap_or(&self.stamp).clone()
    }

    /// The thread has waited for a copy only because its call blocks. `without_it` is what it knew in SYCL before.
    pub fn note_unawaited_download(&mut self, without_it: Stamp, end: Stamp) {
        self.download = Some(UnawaitedDownload { end, without_it });
    }

    /// Forgets the copy once its missing wait has been reported.
    pub(super) fn forgive_download(&mut self) {
        self.download = None;
    }
}
