//! Fills, which take a compute engine as a kernel does.

use super::{Options, Submission};
use crate::log::CommandKind;
use crate::model::{Code, Finding, Place, ThreadId};
use crate::runtime::buffer::Use;
use crate::runtime::draft::Draft;
use crate::runtime::execution::{Effect, Filling};
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, FillRequest, Host, Queue, Result, Rows, Slice, TouchKind};

impl Host {
    /// Submits a fill of every element with the bits `value`.
    pub async fn fill(&self, queue: &Queue, slice: &Slice, value: u32, options: &Options) -> Result<Command> {
        let request = FillRequest { slice: slice.clone(), pattern: value.to_le_bytes()[..].into(), rows: None };
        self.submit(queue, &Submission::Fill(request), options).await
    }
}

impl Simulation {
    pub(super) fn fill(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        FillRequest { slice, pattern, rows }: &FillRequest,
        options: &Options,
    ) -> Result<Command> {
        let (device, line) = (queue.device(), self.threads[thread].site.line);
        self.devices.check_reach(self.dialect, device, slice, line)?;
        let rows = Rows::or_whole(rows.map(|rows| Rows { from_pitch: rows.to_pitch, ..rows }), slice.bytes());
        if pattern.is_empty() || !rows.fit(rows.to_pitch, slice.bytes()) {
            let message = format!("this fill has no pattern, or its rows do not fit {}", slice.memory().label());
            return Err(Box::new(Finding::new(Code::InvalidValue, line, message)));
        }
        let uses = [Use::written(slice, rows.bytes())];
        let claims = self.require(thread, Place::Device(device), &uses, None)?;
        let mut draft = Draft::new(CommandKind::Fill { memory: slice.memory().id() }, Place::Device(device));
        draft.cost = self.costs().compute_cost(device, rows.bytes(), 0);
        let filling = Filling { view: slice.view_at(draft.place), pattern: pattern.clone(), rows };
        draft.effect = Effect::Fill(Box::new(filling));
        self.declare(&mut draft, &uses[0], rows.ranges(rows.to_pitch), TouchKind::Write, line);
        Ok(self.enqueue(thread, queue, options, &mut draft, &uses, &claims))
    }
}
