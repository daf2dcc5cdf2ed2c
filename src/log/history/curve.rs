//! The number of live nodes over the whole log, thinned for drawing.

use super::History;
use crate::log::{Event, Step, WaitKind};
use crate::model::Line;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Curve {
    /// A staircase: each count holds from its step until the next point's.
    pub points: Vec<(Step, u32)>,
    pub peak: u32,
    pub syncs: Vec<SyncPoint>,
}

/// The end of a wait for a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SyncPoint {
    pub step: Step,
    pub kind: WaitKind,
    pub line: Line,
}

impl History {
    /// The curve for a chart `columns` wide. Each column keeps its highest count, its last, and its first sync point.
    pub fn live_curve(&self, columns: u32) -> Curve {
        let (first, last) = (self.first_step(), self.last_step());
        let width = (last - first).div_ceil(columns.max(1).into()).max(1);
        let counts = &self.commands.live_counts;
        let mut curve = Curve { points: vec![(first, self.at(first).live_count())], ..Curve::default() };
        for start in (first..last).step_by(width as usize) {
            let end = start + width;
            let changes = counts.count_at(start)..counts.count_at(end);
            let highest = changes.clone().max_by_key(|&index| counts.values()[index]);
            let latest = changes.last().filter(|&index| Some(index) != highest);
            let kept = highest.into_iter().chain(latest).filter_map(|index| counts.get(index));
            curve.points.extend(kept.map(|(step, &count)| (step, count)));
            let sync = self.threads.syncs.after(start).next().filter(|&(step, ())| step <= end);
            curve.syncs.extend(sync.and_then(|(step, ())| self.sync_point(step)));
        }
        curve.peak = curve.points.iter().map(|&(_, count)| count).max().unwrap_or(0);
        curve
    }

    fn sync_point(&self, step: Step) -> Option<SyncPoint> {
        match self.event(step)? {
            Event::WaitEnded { kind, site, .. } => Some(SyncPoint { step, kind, line: site.line }),
            _ => None,
        }
    }
}
