//! The accesses to one memory that a later one could conflict with.

use super::TouchKind;
use super::marks::Side;
use super::shadow::Shadow;
use crate::model::Line;
use rangemap::RangeSet;
use std::ops::Range;

#[derive(Default)]
pub struct AccessHistory {
    pub(super) reads: Shadow,
    pub(super) writes: Shadow,
    pub(super) atomics: Shadow,
    /// The copies that have read this array at their call, each marked as reading it when it runs, as SYCL's do.
    pub(super) uploads: Shadow,
    /// None once every byte has been written for good.
    pub(super) written: Option<RangeSet<u64>>,
    /// Whether a command has been submitted that discards some of the contents.
    pub(super) expects_discards: bool,
    pub(super) last_discard: Option<(Line, Range<u64>)>,
    pub(super) freed_by: Option<Side>,
}

impl AccessHistory {
    pub fn new(initialised: bool) -> AccessHistory {
        AccessHistory { written: (!initialised).then(RangeSet::new), ..AccessHistory::default() }
    }

    /// The accesses that one of this kind conflicts with, and what those do.
    pub(super) fn rivals(&mut self, kind: TouchKind) -> impl Iterator<Item = (&mut Shadow, &'static str)> {
        let atomics = (kind != TouchKind::Atomic).then_some((&mut self.atomics, "writes"));
        let reads = kind.conflicts_with_reads().then_some((&mut self.reads, "reads"));
        [Some((&mut self.writes, "writes")), atomics, reads].into_iter().flatten()
    }
}
