//! Explicit memory: device, pinned and shared allocations, and the three ways to free them.

use super::{Backing, BlockRequest, Client, Memory, Plain, Reservation, Slice, Storage};
use crate::log::{BlockPurpose, CommandKind, Event, MemoryEvent, MemoryKind};
use crate::model::{
    Advice, Bytes, Code, CostKey, DeviceId, Element, ElementType, Finding, Line, Place, ThreadId, WORD,
};
use crate::runtime::command::{Dependency, Draft};
use crate::runtime::execution::Effect;
use crate::runtime::graph::Pin;
use crate::runtime::race::{Touch, TouchKind};
use crate::runtime::state::State;
use crate::runtime::{Command, Host, Options, Queue, Result, Submission};

/// While there is room elsewhere, an allocation in queue order looks only this far back for a block to reuse.
const RECENT_FREES: usize = 64;

impl Host {
    /// Memory on a device, which only kernels and copies can reach.
    pub async fn malloc_device(&self, device: DeviceId, element: Element, len: u64) -> Result<Memory> {
        self.allocate(MemoryKind::Device(device), element.into(), len.saturating_mul(WORD)).await
    }

    /// Pinned host memory, which every device can reach.
    pub async fn malloc_host(&self, element: Element, len: u64) -> Result<Memory> {
        self.allocate(MemoryKind::Pinned, element.into(), len.saturating_mul(WORD)).await
    }

    /// Memory that migrates, whole, to wherever it is touched.
    pub async fn malloc_shared(&self, device: DeviceId, element: Element, len: u64) -> Result<Memory> {
        self.allocate(MemoryKind::Shared(device), element.into(), len.saturating_mul(WORD)).await
    }

    /// Explicit memory of any kind.
    pub async fn allocate(&self, kind: MemoryKind, element: ElementType, bytes: u64) -> Result<Memory> {
        self.malloc(kind, element, bytes, BlockPurpose::Explicit).await
    }

    /// Memory of any other `purpose` than `Explicit` is the runtime's own: it is no leak, and needs no initialising.
    pub(crate) async fn malloc(
        &self,
        kind: MemoryKind,
        element: ElementType,
        bytes: u64,
        purpose: BlockPurpose,
    ) -> Result<Memory> {
        if let Some(device) = kind.home().device() {
            Box::pin(self.wait_for_room(device, block_request(bytes, purpose, None), None)).await;
        }
        let memory = self.state().allocate(self.thread, kind, element, bytes, purpose, None)?;
        let busy_ns = {
            let spec = &self.state().devices[kind.home().device().unwrap_or_default().index()].spec;
            let pinning_ns =
                if kind == MemoryKind::Pinned { spec.time_to_move(bytes, CostKey::PinBandwidth) } else { 0 };
            spec.time(CostKey::MallocTime).saturating_add(pinning_ns)
        };
        self.spend(busy_ns).await;
        Ok(memory)
    }

    /// Device memory that may be used once the queue has come this far.
    pub async fn malloc_async(&self, queue: &Queue, element: Element, len: u64) -> Result<Memory> {
        self.allocate_async(queue, element.into(), len.saturating_mul(WORD)).await
    }

    pub async fn allocate_async(&self, queue: &Queue, element: ElementType, bytes: u64) -> Result<Memory> {
        let kind = MemoryKind::Device(queue.device());
        if self.is_sizing() {
            return self.allocate(kind, element, bytes).await;
        }
        let request = block_request(bytes, BlockPurpose::Explicit, Some(queue));
        self.wait_for_room(queue.device(), request, Some(queue)).await;
        self.in_queue(queue, None, CostKey::PoolTime, |state| {
            state.allocate(self.thread, kind, element, bytes, BlockPurpose::Explicit, Some(queue))
        })
        .await
    }

    /// For a program that can no longer free anything.
    pub fn excuse_leaks(&self) {
        self.state().excuses_leaks = true;
    }

    /// Frees at once, whatever still uses the memory.
    pub async fn free(&self, slice: &Slice) -> Result<()> {
        self.check_can_free(slice)?;
        let memory = slice.memory();
        self.state().check_host_access(self.thread, &Touch::new(&memory.all(), TouchKind::Free));
        self.state().wait_hints.note_free();
        let nodes = self.state().free_now(self.thread, memory);
        // Only what the runtime allocated has nodes.
        if nodes.is_empty() {
            self.spend(0).await;
        } else {
            self.spend_on(memory.kind().home().device().unwrap_or_default(), CostKey::FreeTime).await;
        }
        self.state().clean_up_freed(memory.id(), &nodes);
        Ok(())
    }

    /// Waits for the whole device, then frees.
    pub async fn free_sync(&self, device: DeviceId, slice: &Slice) -> Result<()> {
        self.check_can_free(slice)?;
        self.wait_before_free(device).await?;
        self.free(slice).await
    }

    /// Frees once the queue has come this far.
    pub async fn free_async(&self, queue: &Queue, slice: &Slice, options: &Options) -> Result<Command> {
        self.check_can_free(slice)?;
        if slice.memory().kind() == MemoryKind::Array {
            return self.fail(
                Code::Type,
                format!("{} is a host array, so no queue can free it. Use `free`", slice.memory().label()),
            );
        }
        if self.is_sizing() {
            return self.free(slice).await.map(|()| Command::nothing());
        }
        self.submit(queue, &Submission::Free(slice.clone()), options).await
    }

    fn check_can_free(&self, slice: &Slice) -> Result<()> {
        let memory = slice.memory();
        if memory.kind() == MemoryKind::Buffer {
            return self.fail(
                Code::Type,
                format!("{} is a buffer, which frees itself when it dies. Use `drop`", memory.label()),
            );
        }
        check_not_freed(memory, self.line())?;
        let is_runtimes = memory.plain().allocation.is_some() && !self.state().unfreed.contains_key(&memory.id());
        if is_runtimes || slice.byte_range().start != 0 {
            let message = format!(
                "{} is not the start of an allocation of the program's own, so it cannot be freed",
                slice.describe()
            );
            return self.fail(Code::InvalidValue, message);
        }
        Ok(())
    }

    /// Frees memory that the runtime took for itself, and knows to be idle.
    pub(crate) async fn free_own(&self, memories: &[Memory]) {
        for memory in memories {
            let nodes = self.state().free_now(self.thread, memory);
            self.spend(0).await;
            self.state().clean_up_freed(memory.id(), &nodes);
        }
    }
}

fn block_request(bytes: u64, purpose: BlockPurpose, queue: Option<&Queue>) -> BlockRequest {
    let client = match purpose {
        // The host manager has no cache, so a load that rolls back leaves nothing behind.
        BlockPurpose::Weights | BlockPurpose::Placeholder | BlockPurpose::Activation => Client::Driver,
        _ => Client::Program(queue.filter(|queue| !queue.is_default_stream()).map(Queue::id)),
    };
    BlockRequest { bytes, purpose, memory: None, client }
}

fn check_not_freed(memory: &Memory, line: Line) -> Result<()> {
    let Some(first) = memory.plain().freed_on_line else { return Ok(()) };
    let message =
        format!("line {line} frees {}, which line {first} has already freed. Remove one of the two", memory.label());
    Err(Box::new(Finding::new(Code::DoubleFree, line, message).related(first)))
}

impl State {
    pub(crate) fn allocate(
        &mut self,
        thread: ThreadId,
        kind: MemoryKind,
        element: ElementType,
        bytes: u64,
        purpose: BlockPurpose,
        queue: Option<&Queue>,
    ) -> Result<Memory> {
        let site = self.threads[thread].site;
        let info = self.plan_memory(kind, element, bytes, site)?;
        let request = BlockRequest { memory: Some(info.id), ..block_request(bytes, purpose, queue) };
        self.check_command_limit(site.line)?;
        // Pages take room only once they are on a device.
        let device = kind.home().device().filter(|_| self.page_size(kind).is_none());
        let mut predecessor = None;
        if let Some(device) = device {
            predecessor = queue.and_then(|queue| self.reuse_pending_frees(queue, request));
            if !self.paging.is_empty() && bytes <= self.devices[device.index()].spec.memory {
                self.evict_for(device, request);
            }
            self.ensure_room(device, &[request], site)?;
        }
        let storage = match predecessor {
            Some(_) => Storage::Gone,
            None => self.storage_for(queue, bytes, site.line)?,
        };
        let memory = self.add_memory(info, Backing::Plain(Plain::new(storage)), purpose != BlockPurpose::Explicit);
        if let Some(predecessor) = predecessor {
            memory.plain().storage = predecessor.plain().storage.clone();
            predecessor.plain().heir = Some(memory.clone());
        }
        let mut draft = Draft::new(CommandKind::Alloc { memory: memory.id(), bytes: request.bytes }, kind.home());
        draft.pin = Some(Pin::Allocation);
        if let Some(queue) = queue {
            draft.touches.push(Touch::new(&memory.all(), TouchKind::Allocate));
            self.order_in_queue(queue, &Options::default(), &mut draft);
        }
        memory.plain().allocation = Some(self.submit(thread, draft));
        if let Some(device) = device {
            memory.plain().block = self.take_block(device, request, site)?;
        }
        if purpose == BlockPurpose::Explicit {
            self.unfreed.insert(memory.id(), memory.clone());
        }
        Ok(memory)
    }

    /// A compiled program's queue gets back the pointer of an equal allocation that it has just freed.
    fn storage_for(&self, queue: Option<&Queue>, bytes: u64, line: Line) -> Result<Storage> {
        let reclaimed = queue.and_then(|queue| {
            let own = queue.state();
            let mut equal = own.freed_addresses.iter().filter(|&&(_, size)| size == bytes);
            equal.find_map(|&(address, _)| Storage::reclaimed(&self.store.borrow(), address, bytes))
        });
        reclaimed.map_or_else(|| Storage::new(&self.store, bytes, 0, line), Ok)
    }

    /// Device memory with no address and no node, for a workspace that is only counted.
    pub(crate) fn unreal_memory(&mut self, thread: ThreadId, device: DeviceId, bytes: u64) -> Result<Memory> {
        let info = self.plan_memory(MemoryKind::Device(device), ElementType::U32, bytes, self.threads[thread].site)?;
        let storage = Storage::new(&self.store, bytes, 0, info.site.line)?;
        Ok(self.add_memory(info, Backing::Plain(Plain::new(storage)), true))
    }

    /// Whether there is room for a request, once `queue` has run its own pending frees.
    pub(super) fn will_fit(&self, device: DeviceId, request: BlockRequest, queue: Option<&Queue>) -> bool {
        let fits_after = |freed: &[&Reservation]| self.first_refused(device, &[request], freed).is_none();
        fits_after(&[])
            || queue.is_some_and(|queue| {
                let own = queue.state();
                let pending: Vec<_> = own.pending_frees.iter().map(Memory::plain).collect();
                fits_after(&pending.iter().flat_map(|plain| &plain.block).collect::<Vec<_>>())
            })
    }

    /// An in-order queue runs its pending frees before this allocation, so their addresses can serve it already.
    /// A compiled program gets the very same pointer if the sizes are equal, and then this gives the memory that had it.
    fn reuse_pending_frees(&mut self, queue: &Queue, request: BlockRequest) -> Option<Memory> {
        let mut pending = std::mem::take(&mut queue.state().pending_frees);
        let is_large_enough =
            |memory: &Memory| memory.plain().block.as_ref().is_some_and(|block| block.bytes() >= request.bytes);
        let has_pointers = self.store.borrow().guest.is_some();
        let is_twin = |memory: &Memory| has_pointers && memory.bytes() == request.bytes && is_large_enough(memory);
        let recent = || pending.iter().rev().take(RECENT_FREES);
        let twin_age = recent().position(is_twin);
        let reused = match twin_age.or_else(|| recent().position(is_large_enough)) {
            Some(age) => vec![pending.remove(pending.len() - 1 - age)],
            None if self.first_refused(queue.device(), &[request], &[]).is_some() => std::mem::take(&mut pending),
            None => Vec::new(),
        };
        let reused: Vec<Memory> = reused.into_iter().filter(|memory| memory.plain().block.is_some()).collect();
        let blocks: Vec<Reservation> = reused.iter().filter_map(|memory| memory.plain().block.take()).collect();
        let mut twin = None;
        if self.first_refused(queue.device(), &[request], &blocks.iter().collect::<Vec<_>>()).is_none() {
            blocks.into_iter().for_each(|block| self.free_block(Some(block)));
            twin = twin_age.and(reused.into_iter().next());
        } else {
            reused.iter().zip(blocks).for_each(|(memory, block)| memory.plain().block = Some(block));
            pending.extend(reused);
        }
        queue.state().pending_frees = pending;
        twin
    }

    fn draft_release(&mut self, memory: &Memory, line: Line) -> Option<Draft> {
        self.unfreed.remove(&memory.id());
        let mut plain = memory.plain();
        plain.freed_on_line = Some(line);
        let allocation = plain.allocation.as_ref()?;
        let kind = CommandKind::Release { memory: memory.id(), allocation: allocation.id() };
        let mut draft = Draft::new(kind, memory.kind().home());
        draft.dependencies.push(Dependency::on_allocation(allocation, memory.id()));
        Some(draft)
    }

    /// Returns the nodes that can go with the memory.
    fn free_now(&mut self, thread: ThreadId, memory: &Memory) -> Vec<Command> {
        let release =
            self.draft_release(memory, self.threads[thread].site.line).map(|draft| self.submit(thread, draft));
        self.end_plain_memory(memory);
        memory.plain().allocation.iter().cloned().chain(release).collect()
    }

    pub(crate) fn free_in_order(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        memory: &Memory,
        options: &Options,
    ) -> Result<Command> {
        let line = self.threads[thread].site.line;
        // Another thread may have freed it while this one waited for the queue's lock.
        check_not_freed(memory, line)?;
        self.check_command_limit(line)?;
        let is_explicit = self.unfreed.contains_key(&memory.id()) || memory.plain().block.is_some();
        let Some(mut draft) = is_explicit.then(|| self.draft_release(memory, line)).flatten() else {
            let message = format!("{} is not explicit memory, so no queue can free it", memory.label());
            return Err(Box::new(Finding::new(Code::InvalidValue, line, message)));
        };
        draft.touches.push(Touch::new(&memory.all(), TouchKind::Free));
        draft.effect = Effect::Free(memory.clone());
        if let Some(address) = memory.plain().storage.view(0..0).address() {
            let freed = &mut queue.state().freed_addresses;
            freed.truncate(RECENT_FREES);
            freed.push_front((address, memory.bytes()));
        }
        self.order_in_queue(queue, options, &mut draft);
        let command = self.submit(thread, draft);
        if let Some(block) = &memory.plain().block {
            self.recorder.note(|| Event::Memory(MemoryEvent::BlockAwaitsFree { block: block.id }));
            self.devices[block.device.index()].ledger.note_pending_free(&command);
        }
        if queue.is_in_order() && memory.kind().home() == Place::Device(queue.device()) {
            let pending = &mut queue.state().pending_frees;
            if pending.len() == pending.capacity() {
                pending.retain(|memory| memory.plain().block.is_some());
                pending.reserve(pending.len());
            }
            pending.push(memory.clone());
        }
        Ok(command)
    }

    /// Commands that still use the memory keep its storage; any later use finds zeros.
    pub(crate) fn end_plain_memory(&mut self, memory: &Memory) {
        self.probe_before_change();
        let mut plain = memory.plain();
        if let Some(heir) = plain.heir.take() {
            plain.storage.assign(&heir, heir.kind().home());
        }
        plain.storage = plain.storage.after_free();
        self.free_block(plain.block.take());
        self.end_paging(memory);
        self.transfers.forget(memory.id());
        self.recorder.note(|| Event::Memory(MemoryEvent::Ended { memory: memory.id() }));
        plain.allocation.iter().for_each(|allocation| self.graph.unpin(allocation));
    }

    pub(crate) fn report_leaks(&mut self) {
        for memory in std::mem::take(&mut self.unfreed).into_values().filter(|_| !self.excuses_leaks) {
            self.recorder.find(Code::Leak, memory.line(), None, || {
                let (label, bytes, line) = (memory.label(), Bytes(memory.bytes()), memory.line());
                let advice = self.dialect.advise(Advice::FreeAfterLastUse);
                format!("{label}, {bytes} allocated on line {line}, is never freed. {advice}")
            });
        }
    }
}
