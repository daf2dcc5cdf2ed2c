//! Choosing, limiting, pairing, waiting for and resetting devices.

use super::api::Api;
use super::error::{CallResult, Spelling, Status, require, require_flags};
use super::session::Context;
use crate::model::DeviceId;

pub const FOUR_BYTE_BANKS: u32 = 1;
/// The flag that lets kernels reach pinned memory, which is always on.
const MAP_HOST: u32 = 8;
pub const HEAP_LIMIT: u32 = 2;

impl Api<'_> {
    pub fn devices(&self) -> impl Iterator<Item = DeviceId> + use<> {
        self.host.device_ids()
    }

    pub fn device_at(&self, number: u32) -> CallResult<DeviceId> {
        match self.devices().count() as u32 {
            count if number < count => Ok(DeviceId(number)),
            count => Status::InvalidDevice.because(format!(
                "there is no device {}, as devices count from 0 and this run has {count}. A line such as \
                 `//@ device gpu1 {{ like: h100 }}` declares each one",
                number as i32
            )),
        }
    }

    pub fn set_device(&self, number: u32) -> CallResult {
        self.thread().device = self.device_at(number)?;
        Ok(())
    }

    pub fn give_version(&self, out: u32) -> CallResult {
        self.give(out, if self.spelling == Spelling::Cuda { 13_000_u32 } else { 70_000_000 })
    }

    pub async fn synchronize_device(&self) -> CallResult {
        let device = self.device();
        self.forbid_device_wait_in_capture(device)?;
        self.host.synchronize(device).await?;
        self.trim_pools();
        Ok(())
    }

    pub async fn reset_device(&self) -> CallResult {
        let device = self.device();
        self.wait_whatever_happens(device).await?;
        self.free_everything_of(device).await?;
        let peers = std::mem::take(&mut self.context().peers);
        for peer in peers {
            self.host.set_peer_access(device, peer, false).await?;
        }
        self.kernels().reset(&self.host, device)?;
        let session = &mut *self.session();
        session.streams.retain(|_, stream| stream.queue.device() != device);
        session.events.retain(|_, event| event.device != device);
        session.pools.retain(|_, pool| pool.device != device);
        session.captures.retain(|_, capture| capture.origin.device() != device);
        session.contexts.insert(device, Context::default());
        Ok(())
    }

    pub fn set_device_flags(&self, flags: u32) -> CallResult {
        require_flags(flags, 0x1f)?;
        self.context().flags = flags;
        Ok(())
    }

    pub fn give_device_flags(&self, out: u32) -> CallResult {
        let flags = self.context().flags;
        self.give(out, flags | MAP_HOST)
    }

    pub fn set_cache_preference(&self, preference: u32) -> CallResult {
        require_flags(preference, 3)?;
        self.context().cache_preference = preference;
        Ok(())
    }

    pub fn give_cache_preference(&self, out: u32) -> CallResult {
        let preference = self.context().cache_preference;
        self.give(out, preference)
    }

    /// Only the heap's limit changes what happens. The others are an H100's.
    pub fn limit(&self, limit: u32) -> CallResult<u32> {
        let default = match limit {
            0 => 1024,
            1 => 8_650_752,
            HEAP_LIMIT => u32::try_from(self.host.heap_size(self.device())).unwrap_or(u32::MAX),
            4 => 2048,
            5 => 64,
            6 => 9_830_400,
            _ if limit == 3 || self.spelling == Spelling::Hip => {
                return Status::UnsupportedLimit.because(format!("the device has no limit {limit}"));
            }
            _ => return Status::InvalidValue.because(format!("there is no limit {limit}")),
        };
        Ok(self.context().limits.get(&limit).copied().unwrap_or(default))
    }

    pub fn set_limit(&self, limit: u32, bytes: u32) -> CallResult {
        self.limit(limit)?;
        let is_fixed = limit == HEAP_LIMIT && self.kernels().has_heap(self.device());
        require(!is_fixed, "a kernel has already used the heap. Set its size before the first that calls `malloc`")?;
        self.context().limits.insert(limit, bytes);
        Ok(())
    }

    pub fn give_can_access(&self, out: u32, device: u32, peer: u32) -> CallResult {
        self.give(out, u32::from(self.device_at(device)? != self.device_at(peer)?))
    }

    pub fn give_peer_attribute(&self, out: u32, attribute: u32, device: u32, peer: u32) -> CallResult {
        if self.device_at(device)? == self.device_at(peer)? {
            return Status::InvalidDevice.because("the two devices are the same");
        }
        require((1..=3).contains(&attribute), "there is no such attribute")?;
        // Every link has the best rank, which is 0, and supports access and atomics.
        self.give(out, u32::from(attribute != 1))
    }

    pub async fn set_peer_access(&self, peer: u32, flags: u32, enabled: bool) -> CallResult {
        require_flags(flags, 0)?;
        let (device, peer) = (self.device(), self.device_at(peer)?);
        if device == peer && enabled {
            let status =
                if self.spelling == Spelling::Cuda { Status::PeerAccessUnsupported } else { Status::InvalidDevice };
            return status.because("the current device cannot be its own peer");
        }
        let changed = if enabled { self.context().peers.insert(peer) } else { self.context().peers.remove(&peer) };
        match (changed, enabled) {
            (true, _) => Ok(self.host.set_peer_access(device, peer, enabled).await?),
            (false, true) => Status::PeerAccessAlreadyEnabled.because("the current device can reach that one already"),
            (false, false) => Status::PeerAccessNotEnabled.because("the current device has not enabled that one"),
        }
    }
}
