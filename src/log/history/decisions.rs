//! Where the workspaces' and the host manager's decisions lie in the log.

use super::{Position, Series, State, SubIndex};
use crate::log::{Borrow, Event, LoadId, NetworkEvent, Partition, Placement, Step, WorkspaceEvent};

#[derive(Debug, Default)]
pub(super) struct Decisions {
    borrows: Series<()>,
    /// Every event of a load, but not its runs.
    loads: Series<LoadId>,
}

impl Decisions {
    pub fn positions(&self) -> impl Iterator<Item = Position> {
        self.borrows.positions().chain(self.loads.positions())
    }
}

impl SubIndex for Decisions {
    fn push(&mut self, step: Step, event: &Event) {
        match event {
            Event::Workspace(WorkspaceEvent::Borrowed(_)) => self.borrows.push(step, ()),
            Event::Network(NetworkEvent::Partitioned(partition)) => self.loads.push(step, partition.load),
            Event::Network(NetworkEvent::Placed(placement)) => self.loads.push(step, placement.load),
            _ => {}
        }
    }

    fn forget_before(&mut self, first_step: Step) {
        self.borrows.forget_before(first_step);
        self.loads.forget_before(first_step);
    }

    fn bytes(&self) -> usize {
        self.borrows.bytes() + self.loads.bytes()
    }
}

impl State<'_> {
    /// The requests for workspaces so far, newest first, each with its step.
    pub fn borrows(self) -> impl Iterator<Item = (Step, Borrow)> {
        let history = self.history();
        history.decisions.borrows.back_from(self.step()).filter_map(move |(step, ())| match history.event(step)? {
            Event::Workspace(WorkspaceEvent::Borrowed(borrow)) => Some((step, *borrow)),
            _ => None,
        })
    }

    /// The latest call of `load`, with the step of its latest decision.
    pub fn latest_load(self) -> Option<(Step, LoadId)> {
        self.history().decisions.loads.at(self.step()).map(|(step, &load)| (step, load))
    }

    fn load_events(self, load: LoadId) -> impl Iterator<Item = Event> {
        let entries = self.history().decisions.loads.back_from(self.step());
        let own = entries.skip_while(move |(_, other)| **other != load).take_while(move |(_, other)| **other == load);
        own.filter_map(move |(step, _)| self.history().event(step))
    }

    pub fn partition(self, load: LoadId) -> Option<Partition> {
        self.load_events(load).find_map(|event| match event {
            Event::Network(NetworkEvent::Partitioned(partition)) => Some(*partition),
            _ => None,
        })
    }

    /// The choices that a load has made so far, in order.
    pub fn placements(self, load: LoadId) -> Vec<Placement> {
        let placed = self.load_events(load).filter_map(|event| match event {
            Event::Network(NetworkEvent::Placed(placement)) => Some(*placement),
            _ => None,
        });
        let mut placements: Vec<_> = placed.collect();
        placements.reverse();
        placements
    }
}
