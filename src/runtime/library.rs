//! What a library above the runtime needs, beyond the calls of a program.
//!
//! A library holds memory of its own, which is never a leak. It can also submit several commands "at once": they take
//! no lock and none of the host's time, and no other thread comes between them.

use super::ledger::{BlockRequest, Client};
use super::memory::{Backing, Plain, cached_request};
use super::storage::Storage;
use super::{Command, CopyRequest, Host, Memory, Options, Queue, Result, Slice, WgslLaunch};
use crate::log::{BlockPurpose, MemoryKind};
use crate::model::{CostKey, DeviceId, ElementType, Place};

impl Host {
    /// Until the matching [`Host::stop_skipping_commands`], this thread's submissions and waits do nothing.
    pub(crate) fn skip_commands(&self) {
        self.state().threads[self.thread].skip_depth += 1;
    }

    pub(crate) fn stop_skipping_commands(&self) {
        self.state().threads[self.thread].skip_depth -= 1;
    }

    pub(crate) fn skips_commands(&self) -> bool {
        self.state().threads[self.thread].skip_depth > 0
    }

    /// False on the `dry` back end.
    pub(crate) fn moves_data(&self) -> bool {
        self.state().store.borrow().moves_data
    }

    /// A device's free bytes, even if it gives programs only an estimate.
    pub(crate) fn truly_free(&self, device: DeviceId) -> u64 {
        self.observe();
        self.state().ledgers[device].free()
    }

    /// Fails unless a kernel on `device` can be given the slice.
    pub(crate) fn check_reach(&self, device: DeviceId, slice: &Slice) -> Result<()> {
        let (line, state) = (self.line(), self.state());
        state.devices.check_reach(state.dialect, device, slice, line)
    }

    /// Fails as [`Host::malloc`] would, unless it will have room once `freed` is freed.
    pub(crate) fn check_room(
        &self,
        device: DeviceId,
        bytes: u64,
        purpose: BlockPurpose,
        freed: Option<&Memory>,
    ) -> Result<()> {
        let (site, state, request) = (self.site(), &mut *self.state(), [cached_request(bytes, purpose, None)]);
        let freed = freed.map(Memory::plain);
        let blocks: Vec<_> = freed.iter().flat_map(|plain| &plain.block).collect();
        match state.ledgers[device].first_refused(&request, &blocks) {
            Some(_) => state.ledgers[device].ensure_room(&mut state.log, &request, site),
            None => Ok(()),
        }
    }

    /// Device memory with no address and no node, which is only counted.
    pub(crate) fn unreal_memory(&self, device: DeviceId, bytes: u64) -> Result<Memory> {
        let (site, mut state) = (self.site(), self.state());
        let info = state.plan_memory(MemoryKind::Device(device), ElementType::U32, bytes, site)?;
        let storage = Storage::new(&state.store, bytes, 0, site.line)?;
        Ok(state.add_memory(info, Backing::Plain(Plain::new(storage)), true))
    }

    /// Floats that pass the caching allocator by. With a queue, they are allocated in its order.
    pub(crate) fn allocate_at_once(
        &self,
        device: DeviceId,
        bytes: u64,
        purpose: BlockPurpose,
        queue: Option<&Queue>,
    ) -> Result<Memory> {
        let request = BlockRequest { bytes, purpose, memory: None, client: Client::Driver };
        self.state().allocate(self.thread, MemoryKind::Device(device), ElementType::F32, request, queue)
    }

    /// Sets each element of device memory to the next word, with no command.
    pub(crate) fn write_at_once(&self, slice: &Slice, mut word: impl FnMut() -> u32) -> Result<()> {
        slice.view_at(Place::Host).words().write_with(self.line(), self.before_change(), |_| word())
    }

    /// A copy that gives no hint about its route, which the program did not choose.
    pub(crate) fn copy_at_once(&self, queue: &Queue, to: &Slice, from: &Slice, options: &Options) -> Result<Command> {
        let mut state = self.state();
        let unreachable = match from.memory().kind() {
            MemoryKind::Device(owner) if !state.devices.can_reach(queue.device(), owner) => Some(owner),
            _ => None,
        };
        Ok(state.copy(self.thread, queue, &CopyRequest::whole(to, from), unreachable, options)?.0)
    }

    pub(crate) fn launch_at_once(&self, queue: &Queue, launch: WgslLaunch, options: &Options) -> Result<Command> {
        self.state().launch(self.thread, queue, launch, options)
    }

    /// Frees in the queue's order.
    pub(crate) fn free_at_once(&self, queue: &Queue, memory: &Memory) -> Result<Command> {
        self.state().free_in_order(self.thread, queue, memory, &Options::default())
    }

    /// Takes the lock and the time of one submission, for all the commands that were submitted at once.
    pub(crate) async fn pay_for_submission(&self, queue: &Queue) -> Result<()> {
        self.in_queue(queue, None, CostKey::SubmitTime, |_| Ok(())).await
    }

    /// Frees memory that the library took for itself, and knows to be idle.
    pub(crate) async fn free_own(&self, memories: &[Memory]) {
        for memory in memories {
            let nodes = self.state().free_now(self.thread, memory);
            self.spend(0).await;
            let state = &mut *self.state();
            state.graph.clean_up_freed(&mut state.log, memory.id(), &nodes);
        }
    }
}
