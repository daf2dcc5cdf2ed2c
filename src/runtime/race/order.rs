//! A thread's place in the happens-before order.

use super::clock::{Chains, Epoch, Stamp};

#[derive(Default)]
pub struct ThreadOrder {
    stamp: Stamp,
    /// The epoch of its accesses since it last synchronised.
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
    /// What the thread has done and seen, for whatever is to follow it.
    pub fn publish(&mut self) -> Stamp {
        self.share().clone()
    }

    pub fn share(&mut self) -> &Stamp {
        self.open = None;
        &self.stamp
    }

    pub fn acquire(&mut self, other: &Stamp) {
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
    pub fn epoch(&mut self, chains: &mut Chains) -> Epoch {
        *self.open.get_or_insert_with(|| chains.advance(&mut self.stamp))
    }

    /// What the thread would know in SYCL, if that is less than it knows here.
    pub fn stamp_in_sycl(&self) -> Option<&Stamp> {
        self.download.as_ref().map(|download| &download.without_it)
    }

    /// The thread has waited for a copy only because its call blocks. `without_it` is what it knew in SYCL before.
    pub fn note_unawaited_download(&mut self, without_it: Stamp, end: Stamp) {
        self.download = Some(UnawaitedDownload { end, without_it });
    }

    /// One warning is enough for one missing wait.
    pub(super) fn forgive_download(&mut self) {
        self.download = None;
    }
}
