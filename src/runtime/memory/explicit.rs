//! Explicit memory: device, pinned and shared allocations, and the three ways to free them.

use super::room::RECENT_FREES;
use super::{Backing, Memory, Plain, Slice};
use crate::log::{BlockPurpose, CommandKind, Event, MemoryEvent, MemoryKind};
use crate::model::{Code, CostKey, DeviceId, Element, ElementType, Finding, Line, Place, ThreadId, WORD};
use crate::runtime::draft::{Dependency, Draft, Pin};
use crate::runtime::execution::Effect;
use crate::runtime::ledger::{BlockRequest, Client};
use crate::runtime::race::Touch;
use crate::runtime::simulation::Simulation;
use crate::runtime::storage::Storage;
use crate::runtime::{Command, Host, Options, Queue, Result, Submission, TouchKind};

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

    /// Memory of any other `purpose` than `Explicit` is a library's own: it is no leak, and needs no initialising.
    pub(crate) async fn malloc(
        &self,
        kind: MemoryKind,
        element: ElementType,
        bytes: u64,
        purpose: BlockPurpose,
    ) -> Result<Memory> {
        let request = cached_request(bytes, purpose, None);
        if let Some(device) = kind.home().device() {
            Box::pin(self.wait_for_room(device, request, None)).await;
        }
        let memory = self.state().allocate(self.thread, kind, element, request, None)?;
        let busy_ns = {
            let spec = &self.state().devices[kind.home().device().unwrap_or_default()].spec;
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
        if self.skips_commands() {
            return self.allocate(kind, element, bytes).await;
        }
        let request = cached_request(bytes, BlockPurpose::Explicit, Some(queue));
        self.wait_for_room(queue.device(), request, Some(queue)).await;
        self.in_queue(queue, None, CostKey::PoolTime, |state| {
            state.allocate(self.thread, kind, element, request, Some(queue))
        })
        .await
    }

    /// For a program that can no longer free anything.
    pub fn excuse_leaks(&self) {
        self.state().unfreed.excuse();
    }

    /// Frees at once, whatever still uses the memory.
    pub async fn free(&self, slice: &Slice) -> Result<()> {
        self.check_can_free(slice)?;
        let memory = slice.memory();
        self.state().check_host_access(self.thread, &Touch::new(&memory.all(), TouchKind::Free));
        self.state().hints.waits.note_free();
        let nodes = self.state().free_now(self.thread, memory);
        // Only what the runtime allocated has nodes.
        if nodes.is_empty() {
            self.spend(0).await;
        } else {
            self.spend_on(memory.kind().home().device().unwrap_or_default(), CostKey::FreeTime).await;
        }
        let state = &mut *self.state();
        state.graph.clean_up_freed(&mut state.log, memory.id(), &nodes);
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
        if self.skips_commands() {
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
        let is_runtimes = memory.plain().allocation.is_some() && !self.state().unfreed.has(memory);
        if is_runtimes || slice.byte_range().start != 0 {
            let message = format!(
                "{} is not the start of an allocation of the program's own, so it cannot be freed",
                slice.describe()
            );
            return self.fail(Code::InvalidValue, message);
        }
        Ok(())
    }
}

/// A request that the cache may serve, from the pool of `queue` if there is one.
pub fn cached_request(bytes: u64, purpose: BlockPurpose, queue: Option<&Queue>) -> BlockRequest {
    let client = Client::Program(queue.filter(|queue| !queue.is_default_stream()).map(Queue::id));
    BlockRequest { bytes, purpose, memory: None, client }
}

fn check_not_freed(memory: &Memory, line: Line) -> Result<()> {
    let Some(first) = memory.plain().freed_on_line else { return Ok(()) };
    let message =
        format!("line {line} frees {}, which line {first} has already freed. Remove one of the two", memory.label());
    Err(Box::new(Finding::new(Code::DoubleFree, line, message).related(first)))
}

impl Simulation {
    pub(crate) fn allocate(
        &mut self,
        thread: ThreadId,
        kind: MemoryKind,
        element: ElementType,
        request: BlockRequest,
        queue: Option<&Queue>,
    ) -> Result<Memory> {
        let (site, BlockRequest { bytes, purpose, .. }) = (self.threads[thread].site, request);
        let info = self.plan_memory(kind, element, bytes, site)?;
        let request = BlockRequest { memory: Some(info.id), ..request };
        self.check_command_limit(site.line)?;
        // Pages take room only once they are on a device.
        let device = kind.home().device().filter(|_| self.paging.page_size(kind).is_none());
        let mut predecessor = None;
        if let Some(device) = device {
            predecessor = queue.and_then(|queue| self.reuse_pending_frees(queue, request));
            if !self.paging.is_empty() && bytes <= self.devices[device].spec.memory {
                self.pager().evict_for(device, request);
            }
            self.ledgers[device].ensure_room(&mut self.log, &[request], site)?;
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
            memory.plain().block = self.ledgers.take_block(&mut self.log, device, request, site)?;
        }
        if purpose == BlockPurpose::Explicit {
            self.unfreed.add(&memory);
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

    fn draft_release(&mut self, memory: &Memory, line: Line) -> Option<Draft> {
        self.unfreed.remove(memory);
        let mut plain = memory.plain();
        plain.freed_on_line = Some(line);
        let allocation = plain.allocation.as_ref()?;
        let kind = CommandKind::Release { memory: memory.id(), allocation: allocation.id() };
        let mut draft = Draft::new(kind, memory.kind().home());
        draft.dependencies.push(Dependency::on_allocation(allocation, memory.id()));
        Some(draft)
    }

    /// Returns the nodes that can go with the memory.
    pub(crate) fn free_now(&mut self, thread: ThreadId, memory: &Memory) -> Vec<Command> {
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
        let is_explicit = self.unfreed.has(memory) || memory.plain().block.is_some();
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
            self.log.note(|| Event::Memory(MemoryEvent::BlockAwaitsFree { block: block.id }));
            self.devices[block.device].note_pending_free(&command);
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
        let writing = self.probe.before_change(&self.log);
        let mut plain = memory.plain();
        if let Some(heir) = plain.heir.take() {
            plain.storage.assign(&heir, heir.kind().home());
        }
        plain.storage = plain.storage.after_free(writing);
        self.ledgers.free_block(&mut self.log, plain.block.take());
        self.pager().end_paging(memory);
        self.hints.uploads.forget(memory.id());
        self.log.note(|| Event::Memory(MemoryEvent::Ended { memory: memory.id() }));
        plain.allocation.iter().for_each(|allocation| self.graph.unpin(allocation));
    }
}
