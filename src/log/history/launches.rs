//! Where to find what happened inside each launch of a compiled kernel.

use super::{History, Position, SubIndex};
use crate::log::launch::LaunchRecord;
use crate::log::{Event, Step};
use crate::model::{CommandId, Line, Name};
use rustc_hash::FxHashMap;

#[derive(Debug, Default)]
pub(super) struct Launches {
    /// Each command's own record, and the record that holds its warps.
    records: FxHashMap<CommandId, (Position, Position)>,
    /// For each kernel and line, the latest record that has warps.
    sampled: FxHashMap<(Name, Line), Position>,
}

impl SubIndex for Launches {
    fn push(&mut self, step: Step, event: &Event) {
        let (Event::Launched(record), position) = (event, step as Position) else { return };
        let sampled = self.sampled.entry((record.kernel.clone(), record.line)).or_insert(position);
        if !record.warps.is_empty() {
            *sampled = position;
        }
        self.records.insert(record.command, (position, *sampled));
    }

    fn forget_before(&mut self, first_step: Step) {
        self.records.retain(|_, (own, _)| Step::from(*own) > first_step);
    }

    fn bytes(&self) -> usize {
        const ENTRY: usize = 24;
        (self.records.len() + 2 * self.sampled.len()) * ENTRY
    }
}

impl History {
    /// What happened inside a command, at whichever step it ran. A repeat has the warps of the launch that it repeats.
    pub fn launch_record(&self, command: CommandId) -> Option<LaunchRecord> {
        let read = |position: Position| match self.event(position.into())? {
            Event::Launched(record) => Some(*record),
            _ => None,
        };
        let &(own, sampled) = self.launches.records.get(&command)?;
        let mut record = read(own)?;
        if let Some(earlier) = (sampled != own).then(|| read(sampled)).flatten() {
            // Warps refer to arrays by position, which holds only while both launches have the same ones.
            let is_alike =
                earlier.arrays.iter().map(|array| &array.name).eq(record.arrays.iter().map(|array| &array.name));
            record.warps = if is_alike { earlier.warps } else { Vec::new() };
        }
        Some(record)
    }
}
