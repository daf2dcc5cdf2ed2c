//! Allocation in stream order, and the pools that count it.

use super::api::Api;
use super::error::{CallResult, Status, require};
use super::memory::Origin;
use crate::log::MemoryKind;
use crate::model::{DeviceId, MIB};
use crate::runtime::Options;
use std::cell::RefMut;

/// A pool grows by this much at a time, as on an H100.
const CHUNK: u64 = 32 * MIB;
const PINNED: u32 = 1;
const ON_DEVICE: u32 = 1;

// The attributes after the three switches for reuse.
const THRESHOLD: u32 = 4;
const RESERVED: u32 = 5;
const MOST_RESERVED: u32 = 6;
const USED: u32 = 7;
const MOST_USED: u32 = 8;

#[derive(Default)]
pub struct Pool {
    pub device: DeviceId,
    forbids_reuse: [bool; 3],
    /// What it keeps at a wait, even if unused.
    threshold: u64,
    reserved: u64,
    most_reserved: u64,
    used: u64,
    most_used: u64,
}

impl Pool {
    fn take(&mut self, bytes: u64) {
        self.used += bytes;
        self.reserved = self.reserved.max(self.used.next_multiple_of(CHUNK));
        self.most_used = self.most_used.max(self.used);
        self.most_reserved = self.most_reserved.max(self.reserved);
    }

    pub fn give_back(&mut self, bytes: u64) {
        self.used -= bytes;
    }

    pub fn trim(&mut self, kept: u64) {
        self.reserved = self.used.max(kept).min(self.reserved).next_multiple_of(CHUNK);
    }
}

impl Api<'_> {
    pub fn pool(&self, handle: u32) -> CallResult<RefMut<'_, Pool>> {
        RefMut::filter_map(self.session(), |session| session.pools.get_mut(&handle))
            .or_else(|_| Status::InvalidValue.because("the pool was never made, or has been destroyed"))
    }

    fn new_pool(&self, device: DeviceId) -> u32 {
        let mut session = self.session();
        let handle = session.new_handle();
        session.pools.insert(handle, Pool { device, ..Pool::default() });
        handle
    }

    pub fn default_pool(&self, device: DeviceId) -> u32 {
        let existing = self.context_of(device).default_pool;
        let handle = existing.unwrap_or_else(|| self.new_pool(device));
        *self.context_of(device).default_pool.insert(handle)
    }

    pub fn current_pool(&self, device: DeviceId) -> u32 {
        let chosen = self.context_of(device).chosen_pool;
        chosen.filter(|&pool| self.pool(pool).is_ok()).unwrap_or_else(|| self.default_pool(device))
    }

    pub fn choose_pool(&self, device: u32, pool: u32) -> CallResult {
        let device = self.device_at(device)?;
        require(self.pool(pool)?.device == device, "the pool is another device's")?;
        self.context_of(device).chosen_pool = Some(pool);
        Ok(())
    }

    pub fn create_pool(&self, out: u32, properties: u32) -> CallResult {
        let [kind, _, location, device] = self.read::<[u32; 4]>(properties)?;
        require(kind == PINNED && location == ON_DEVICE, "a pool must be of the pinned type, and on a device")?;
        self.give(out, self.new_pool(self.device_at(device)?))
    }

    pub fn destroy_pool(&self, pool: u32) -> CallResult {
        let device = self.pool(pool)?.device;
        require(pool != self.default_pool(device), "a device's default pool cannot be destroyed")?;
        self.session().pools.remove(&pool);
        Ok(())
    }

    /// At a wait, each pool gives up what it does not need.
    pub fn trim_pools(&self) {
        self.session().pools.values_mut().for_each(|pool| pool.trim(pool.threshold));
    }

    pub fn set_pool_attribute(&self, pool: u32, attribute: u32, value: u32) -> CallResult {
        let number = if attribute < THRESHOLD { self.read::<u32>(value)?.into() } else { self.read::<u64>(value)? };
        let pool = &mut *self.pool(pool)?;
        match attribute {
            1..THRESHOLD => pool.forbids_reuse[attribute as usize - 1] = number == 0,
            THRESHOLD => pool.threshold = number,
            MOST_RESERVED if number == 0 => pool.most_reserved = pool.reserved,
            MOST_USED if number == 0 => pool.most_used = pool.used,
            _ => return Status::InvalidValue.because("that attribute cannot be set to this"),
        }
        Ok(())
    }

    pub fn give_pool_attribute(&self, pool: u32, attribute: u32, out: u32) -> CallResult {
        let pool = self.pool(pool)?;
        let bytes = match attribute {
            1..THRESHOLD => return self.give(out, u32::from(!pool.forbids_reuse[attribute as usize - 1])),
            THRESHOLD => pool.threshold,
            RESERVED => pool.reserved,
            MOST_RESERVED => pool.most_reserved,
            USED => pool.used,
            MOST_USED => pool.most_used,
            _ => return Status::InvalidValue.because("there is no such attribute"),
        };
        self.give(out, bytes)
    }

    pub async fn malloc_in_stream(&self, out: u32, bytes: u32, pool: Option<u32>, stream: u32) -> CallResult {
        let queue = self.queue(stream)?;
        let pool = pool.unwrap_or_else(|| self.current_pool(queue.device()));
        let (is_capturing, device) = (self.is_capturing(&queue)?, self.pool(pool)?.device);
        if is_capturing && bytes > 0 {
            let operation = self.allocating_node(out, device, bytes).await?;
            return self.capture(&queue, operation);
        }
        let origin = Origin::Pool(pool);
        if device == queue.device() && bytes > 0 {
            self.give(out, 0_u32)?;
            let memory = self.host.allocate_async(&queue, self.element_for(out), bytes.into()).await?;
            self.hand_over(out, memory, origin)?;
        } else {
            self.allocate(out, MemoryKind::Device(device), bytes.into(), origin).await?;
        }
        self.pool(pool).map(|mut pool| pool.take(bytes.into()))
    }

    pub async fn free_in_stream(&self, pointer: u32, stream: u32) -> CallResult {
        let queue = self.queue(stream)?;
        if pointer == 0 {
            return Ok(());
        }
        if self.is_capturing(&queue)? {
            return self.capture(&queue, self.free_node(pointer)?);
        }
        let allocation = self.freeable(pointer)?;
        match allocation.memory.kind() {
            MemoryKind::Device(_) => {}
            MemoryKind::Shared(_) => return Status::NotSupported.because(self.freed_by(&allocation)),
            _ => return Status::InvalidValue.because(self.freed_by(&allocation)),
        }
        let is_owned = matches!(&allocation.origin, Origin::Graph(owner) if owner.strong_count() > 0);
        if is_owned {
            self.give_up_graph_memory(pointer);
        } else {
            self.note_freed(pointer);
            self.host.free_async(&queue, &allocation.memory.all(), &Options::default()).await?;
        }
        Ok(())
    }
}
