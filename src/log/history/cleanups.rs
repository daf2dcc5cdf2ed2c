//! Each cleanup's extent in the log.

use super::{History, NEVER, Position, Series, SubIndex};
use crate::log::{CleanupTrigger, Event, Step, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CleanupPhase {
    /// Nodes are being judged.
    Walk,
    /// Edges have left the deleted nodes.
    Relink,
    /// The deleted nodes have just gone. This lasts one step.
    Settle,
}

/// A cleanup as it stands at some step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cleanup {
    pub trigger: CleanupTrigger,
    pub phase: CleanupPhase,
    /// The step of its `CleanupBegan`. Visit `n`, counted from 1, shows at step `began + n`.
    pub began: Step,
    /// The nodes judged so far.
    pub visited: u32,
    /// The nodes that it judges in all, and how many of them it deletes.
    pub total: u32,
    pub deleted: u32,
    pub relinked: Option<Step>,
    pub settled: Option<Step>,
}

#[derive(Clone, Copy, Debug)]
struct Extent {
    visits: u32,
    deleted: u32,
    settled: Position,
}

#[derive(Debug, Default)]
pub(super) struct Cleanups(Series<Extent>);

impl Cleanups {
    pub fn positions(&self) -> impl Iterator<Item = Position> {
        self.0.first_position().into_iter()
    }
}

impl History {
    /// The last cleanup that began by `step`, as it stands then.
    pub(super) fn latest_cleanup(&self, step: Step) -> Option<Cleanup> {
        let (began, extent) = self.cleanups.0.at(step)?;
        let Event::CleanupBegan { trigger } = self.event(began)? else { return None };
        let last_visit = began + Step::from(extent.visits);
        let settled = (extent.settled != NEVER).then_some(Step::from(extent.settled));
        let phase = if settled.is_some_and(|settled| settled <= step) {
            CleanupPhase::Settle
        } else if step > last_visit {
            CleanupPhase::Relink
        } else {
            CleanupPhase::Walk
        };
        Some(Cleanup {
            trigger,
            phase,
            began,
            visited: (step.min(last_visit) - began) as u32,
            total: extent.visits,
            deleted: extent.deleted,
            relinked: (extent.deleted > 0).then_some(last_visit + 1),
            settled,
        })
    }
}

impl SubIndex for Cleanups {
    fn push(&mut self, step: Step, event: &Event) {
        match (event, self.0.last_mut()) {
            (Event::CleanupBegan { .. }, _) => self.0.push(step, Extent { visits: 0, deleted: 0, settled: NEVER }),
            (Event::Visited { verdict, .. }, Some(extent)) => {
                extent.visits += 1;
                extent.deleted += u32::from(*verdict == Verdict::Deleted);
            }
            (Event::Settled, Some(extent)) => extent.settled = step as Position,
            _ => {}
        }
    }

    fn forget_before(&mut self, first_step: Step) {
        self.0.forget_before(first_step);
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}
