//! Launches of compiled kernels, of which only the buffers are known beforehand.

use super::Options;
use crate::log::CommandKind;
use crate::model::{Place, ThreadId};
use crate::runtime::buffer::Use;
use crate::runtime::draft::Draft;
use crate::runtime::execution::{Effect, GuestEffect};
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, GuestLaunch, Queue, Result};

impl Simulation {
    pub(super) fn launch_guest(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        launch: &GuestLaunch,
        options: &Options,
    ) -> Result<Command> {
        let (device, line) = (queue.device(), self.threads[thread].site.line);
        let place = Place::Device(device);
        let mut uses = Vec::new();
        for (slice, mode) in &launch.buffers {
            self.devices.check_reach(self.dialect, device, slice, line)?;
            // What the kernel does is not known yet. These values let every hint be noted, and its run then confirms
            // them or not.
            self.hints.accessors.expect(slice.memory().id(), line);
            uses.push(Use { slice, mode: *mode, stores: false, overwrites: true });
        }
        let claims = self.require(thread, place, &uses, None)?;
        let over = [0, 1, 2].map(|axis| launch.grid[axis].saturating_mul(launch.block[axis]));
        let mut draft = Draft::new(CommandKind::Kernel { over, workgroup: launch.block }, place);
        draft.name = Some(launch.name.clone());
        draft.cost = self.costs().compute_cost(device, 0, 0);
        draft.accesses.extend(uses.iter().map(|it| it.slice.access(it.mode)));
        let buffers = uses.iter().map(|it| (it.slice.clone(), it.slice.view_at(place))).collect();
        let (name, kernel) = (launch.name.clone(), launch.kernel.clone());
        draft.effect = Effect::Guest(Box::new(GuestEffect { name, kernel, device, buffers }));
        Ok(self.enqueue(thread, queue, options, &mut draft, &uses, &claims))
    }
}
