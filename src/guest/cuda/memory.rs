//! Allocating and freeing memory, and finding what a pointer points to.

use super::api::Api;
use super::error::{CallResult, Spelling, Status, require, require_flags};
use crate::guest::Owner;
use crate::log::MemoryKind;
use crate::model::{Code, DeviceId, ElementType, Finding, Line, Place};
use crate::runtime::{Memory, Slice};
use std::rc::Weak;

/// Rows begin at multiples of this, as on an H100.
const PITCH: u64 = 512;
const MAPPED: u32 = 2;
/// HIP's flags about NUMA and coherence.
const HIP_FLAGS: u32 = 7 << 29;
const NO_DEVICE: u32 = -2_i32 as u32;

#[derive(Clone)]
pub struct Allocation {
    pub memory: Memory,
    pub origin: Origin,
    /// Resetting this device frees it.
    device: DeviceId,
}

#[derive(Clone)]
pub enum Origin {
    Plain {
        flags: u32,
    },
    Registered {
        flags: u32,
    },
    Pool(u32),
    /// The pointer lives as long as a node that allocates it.
    Graph(Weak<()>),
}

impl Api<'_> {
    pub fn live_allocation(&self, address: u32) -> Option<Allocation> {
        self.session().allocations.get(&address).cloned()
    }

    /// A pool may give out an address that, for kernels, still belongs to memory whose free has yet to run.
    fn pooled_around(&self, address: u32) -> Option<(u32, Memory)> {
        let session = self.session();
        let (&start, Allocation { memory, origin, .. }) = session.allocations.range(..=address).next_back()?;
        let holds = matches!(origin, Origin::Pool(_)) && u64::from(address - start) < memory.bytes();
        holds.then(|| (start, memory.clone()))
    }

    /// The live memory of the runtime's that holds an address, and its start.
    pub fn memory_around(&self, address: u32) -> Option<(u32, Memory)> {
        self.pooled_around(address).or_else(|| {
            let region = self.call.space().region(address).filter(|region| !region.freed)?;
            Some((region.start, region.memory()?.clone()))
        })
    }

    /// What a graph's template calls work on this memory.
    pub fn label_for(&self, verb: &str, address: u32) -> String {
        let name = self.memory_around(address).and_then(|(_, memory)| memory.name().get().cloned());
        name.map_or_else(|| verb.into(), |name| format!("{verb} {name}"))
    }

    /// `role` is what these bytes are to the call, such as "the source".
    pub fn slice(&self, address: u32, bytes: u64, role: &str) -> CallResult<Slice> {
        if let Some((start, memory)) = self.pooled_around(address)
            && let offset = u64::from(address - start)
            && let Some(slice) = memory.all().byte_slice(offset..offset.saturating_add(bytes))
        {
            return Ok(slice);
        }
        let Some(region) = self.call.space().region(address) else {
            let what = if address == 0 { "is null" } else { "points to no memory" };
            return Status::InvalidValue.because(format!("{role} {what}. Was it allocated?"));
        };
        let label = || self.call.guest().label(&region);
        if region.freed {
            let when = region.freed_on().map_or("has been freed".into(), |line| format!("line {line} freed"));
            let message = format!("{role} is {}, which {when}. Free it after its last use", label());
            let finding = Finding::new(Code::UseAfterFree, self.host.line(), message);
            self.host.warn(Finding { related_lines: region.freed_on().into_iter().collect(), ..finding });
            return Status::InvalidValue.because(format!("{role} has been freed"));
        }
        if let Some(slice) =
            u32::try_from(bytes).ok().map(|bytes| self.call.slice(address, bytes)).transpose()?.flatten()
        {
            return Ok(slice);
        }
        let room = region.end - address;
        let why = format!("{role} needs {bytes} bytes, but {} has only {room} from there on", label());
        // The real runtime does not know the size of pageable memory, and would run past its end.
        if region.memory().is_none() && region.is_on_host() {
            self.warn(Code::OutOfBounds, why.clone());
        }
        Status::InvalidValue.because(why)
    }

    /// A copy in the program's heap, for a result that the runtime owns.
    pub fn lend(&self, bytes: &[u8]) -> CallResult<u32> {
        let owner = Owner::Heap { made: 0, freed_on: Line::NONE };
        let Some(address) = self.call.space().allocate(bytes.len() as u32, 16, false, owner) else {
            return Status::MemoryAllocation.because("the program's 4 GiB of addresses are used up");
        };
        self.call.write_bytes(address, bytes)?;
        Ok(address)
    }

    pub fn element_for(&self, out: u32) -> ElementType {
        self.call.variable(out).map_or(ElementType::U8, |variable| variable.pointee)
    }

    /// Gives the address, which is null if there are no bytes or the call fails.
    pub async fn allocate(&self, out: u32, kind: MemoryKind, bytes: u64, origin: Origin) -> CallResult<u32> {
        self.give(out, 0_u32)?;
        if bytes == 0 {
            return Ok(0);
        }
        self.hand_over(out, self.host.allocate(kind, self.element_for(out), bytes).await?, origin)
    }

    pub fn hand_over(&self, out: u32, memory: Memory, origin: Origin) -> CallResult<u32> {
        self.name_at(out).inspect(|name| self.host.name_memory(&memory, name));
        let address = self.host.address_of(&memory.all(), Place::Host).unwrap_or_default() as u32;
        let device = memory.kind().home().device().unwrap_or(self.device());
        self.session().allocations.insert(address, Allocation { memory, origin, device });
        self.give(out, address).map(|()| address)
    }

    async fn malloc_as(&self, out: u32, kind: MemoryKind, bytes: u64, flags: u32) -> CallResult {
        self.forbid_in_capture()?;
        self.allocate(out, kind, bytes, Origin::Plain { flags }).await.map(drop)
    }

    pub async fn malloc(&self, out: u32, bytes: u64) -> CallResult {
        self.malloc_as(out, MemoryKind::Device(self.device()), bytes, 0).await
    }

    pub async fn malloc_pitched(&self, out: u32, out_pitch: u32, width: u32, rows: u64) -> CallResult {
        let pitch = u64::from(width).next_multiple_of(PITCH);
        self.give(out_pitch, pitch as u32)?;
        self.malloc(out, pitch.saturating_mul(rows).min(1 << 62)).await
    }

    /// The result is a pointer, a pitch, a width and a height.
    pub async fn malloc_3d(&self, out: u32, extent: u32) -> CallResult {
        let [width, height, depth] = self.read::<[u32; 3]>(extent)?;
        self.give(out, [0, 0, width, height])?;
        self.malloc_pitched(out, out + 4, width, u64::from(height) * u64::from(depth)).await
    }

    pub async fn malloc_pinned(&self, out: u32, bytes: u32, flags: u32) -> CallResult {
        require_flags(flags, if self.spelling == Spelling::Hip { HIP_FLAGS | 7 } else { 7 })?;
        self.malloc_as(out, MemoryKind::Pinned, bytes.into(), flags).await
    }

    pub async fn malloc_managed(&self, out: u32, bytes: u32, flags: u32) -> CallResult {
        require(matches!(flags, 1 | 2), "it must be attached either globally or to the host")?;
        self.malloc_as(out, MemoryKind::Shared(self.device()), bytes.into(), flags).await
    }

    /// The allocation that begins at this pointer.
    pub fn freeable(&self, pointer: u32) -> CallResult<Allocation> {
        if let Some(allocation) = self.live_allocation(pointer) {
            return Ok(allocation);
        }
        let Some(region) = self.call.space().region(pointer) else {
            return Status::InvalidValue.because("it points to no memory");
        };
        let (label, line) = (self.call.guest().label(&region), self.host.line());
        Status::InvalidValue.because(match region.freed_on() {
            _ if region.memory().is_none() => format!("{label} is the host's own, and no allocation of the runtime's"),
            _ if region.start != pointer => format!("it points into {label}, and not to its start"),
            None => format!("{label} is a variable, and no allocation"),
            Some(first) => {
                let message =
                    format!("line {line} frees {label}, which line {first} has already freed. Remove one of the two");
                self.host.warn(Finding::new(Code::DoubleFree, line, message).related(first));
                format!("{label} has been freed")
            }
        })
    }

    /// Says which call should have been used.
    pub fn freed_by(&self, Allocation { memory, origin, .. }: &Allocation) -> String {
        let (what, call) = match (origin, memory.kind()) {
            (Origin::Registered { .. }, _) => ("registered", "HostUnregister"),
            (_, MemoryKind::Pinned) => ("pinned", "FreeHost"),
            (_, MemoryKind::Shared(_)) => ("managed", "Free"),
            _ => ("device", "Free"),
        };
        format!("{} is {what} memory. Use `{}{call}`", memory.label(), self.spelling)
    }

    pub async fn free(&self, pointer: u32) -> CallResult {
        self.forbid_in_capture()?;
        if pointer == 0 {
            return Ok(());
        }
        let allocation = self.freeable(pointer)?;
        match (&allocation.origin, allocation.memory.kind()) {
            (_, MemoryKind::Pinned) => return Status::InvalidValue.because(self.freed_by(&allocation)),
            (Origin::Graph(owner), _) if owner.strong_count() > 0 => {
                self.give_up_graph_memory(pointer);
                return Ok(());
            }
            // It is the program's job to have waited for these.
            (Origin::Pool(_) | Origin::Graph(_), _) => {}
            _ => self.wait_for_users(&allocation).await?,
        }
        self.release(pointer).await
    }

    pub async fn free_pinned(&self, pointer: u32) -> CallResult {
        self.forbid_in_capture()?;
        if pointer == 0 {
            return Ok(());
        }
        let allocation = self.freeable(pointer)?;
        if allocation.memory.kind() != MemoryKind::Pinned || matches!(allocation.origin, Origin::Registered { .. }) {
            return Status::InvalidValue.because(self.freed_by(&allocation));
        }
        self.wait_for_users(&allocation).await?;
        self.release(pointer).await
    }

    /// Waits for each device that may be using the memory.
    async fn wait_for_users(&self, allocation: &Allocation) -> CallResult {
        for device in self.devices() {
            let may_use = match allocation.memory.kind() {
                MemoryKind::Device(owner) => device == owner || self.context_of(device).peers.contains(&owner),
                _ => true,
            };
            if may_use {
                self.host.wait_before_free(device).await?;
            }
        }
        Ok(())
    }

    /// None if another thread has freed it first.
    pub fn note_freed(&self, pointer: u32) -> Option<Memory> {
        let Allocation { memory, origin, .. } = self.session().allocations.remove(&pointer)?;
        self.session().advice.remove(&memory.id());
        match origin {
            Origin::Pool(pool) => _ = self.pool(pool).map(|mut pool| pool.give_back(memory.bytes())),
            Origin::Registered { .. } => _ = self.call.unregister(pointer),
            _ => {}
        }
        Some(memory)
    }

    /// Frees at once.
    pub async fn release(&self, pointer: u32) -> CallResult {
        match self.note_freed(pointer) {
            Some(memory) => Ok(self.host.free(&memory.all()).await?),
            None => self.freeable(pointer).map(drop),
        }
    }

    pub async fn free_everything_of(&self, device: DeviceId) -> CallResult {
        let allocations = self.session().allocations.clone();
        for (pointer, _) in allocations.into_iter().filter(|(_, allocation)| allocation.device == device) {
            self.release(pointer).await?;
        }
        Ok(())
    }

    pub fn register(&self, pointer: u32, bytes: u32, flags: u32) -> CallResult {
        require_flags(flags, 0xf)?;
        require(bytes > 0, "the range has no bytes")?;
        let Some(memory) = self.call.register(pointer, bytes, MemoryKind::Pinned)? else {
            let is_pageable = self.call.space().allocation(pointer).is_some_and(|region| region.memory().is_none());
            require(is_pageable, "only the host's own pageable memory can be registered")?;
            self.slice(pointer, bytes.into(), "the range")?;
            return Status::HostMemoryAlreadyRegistered.because("some of the range is registered already");
        };
        let allocation = Allocation { memory, origin: Origin::Registered { flags }, device: self.device() };
        self.session().allocations.insert(pointer, allocation);
        Ok(())
    }

    pub async fn unregister(&self, pointer: u32) -> CallResult {
        let is_registered = |it: &Allocation| matches!(it.origin, Origin::Registered { .. });
        let Some(allocation) = self.live_allocation(pointer).filter(is_registered) else {
            let status = self.memory_around(pointer).map_or(Status::HostMemoryNotRegistered, |_| Status::InvalidValue);
            return status.because("no registered range begins there");
        };
        self.wait_for_users(&allocation).await?;
        self.release(pointer).await
    }

    /// Pinned memory has the same address on a device.
    pub fn give_mapped(&self, out: u32, pointer: u32, flags: u32) -> CallResult {
        require_flags(flags, 0)?;
        let kind = self.memory_around(pointer).map(|(_, memory)| memory.kind());
        require(matches!(kind, Some(MemoryKind::Pinned | MemoryKind::Shared(_))), "the memory is not pinned")?;
        self.give(out, pointer)
    }

    fn flags_of(&self, start: u32) -> u32 {
        match self.live_allocation(start).map(|allocation| allocation.origin) {
            Some(Origin::Plain { flags } | Origin::Registered { flags }) => flags,
            _ => 0,
        }
    }

    pub fn give_pinned_flags(&self, out: u32, pointer: u32) -> CallResult {
        match self.memory_around(pointer) {
            Some((start, memory)) if memory.kind() == MemoryKind::Pinned => {
                self.give(out, self.flags_of(start) | MAPPED)
            }
            _ => Status::InvalidValue.because("the memory is not pinned"),
        }
    }

    pub fn give_memory_report(&self, out_free: u32, out_total: u32) -> CallResult {
        let report = self.host.memory_report(self.device());
        let total = self.total_memory(self.device());
        let taken = report.total - report.free.min(report.total);
        self.give_if_asked(out_free, u64::from(total).saturating_sub(taken) as u32)?;
        self.give_if_asked(out_total, total)
    }

    /// The type, the device, the addresses on the device and on the host, whether it is managed, and its flags.
    pub fn give_pointer_attributes(&self, out: u32, pointer: u32) -> CallResult {
        let Some((start, memory)) = self.memory_around(pointer) else {
            return self.give(out, [0, NO_DEVICE, 0, pointer, 0, 0]);
        };
        let (flags, pinned_by) = (self.flags_of(start), self.live_allocation(start).map_or(0, |it| it.device.0));
        let words = match memory.kind() {
            MemoryKind::Device(device) => [2, device.0, pointer, 0, 0, flags],
            MemoryKind::Shared(device) => [3, device.0, pointer, pointer, 1, flags],
            _ => [1, pinned_by, pointer, pointer, 0, flags],
        };
        self.give(out, words)
    }
}
