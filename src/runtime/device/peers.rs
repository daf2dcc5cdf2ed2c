//! Which devices may reach each other's memory. A grant is one way, and is kept in the owner's context.

use crate::log::{Event, Lock};
use crate::model::{Code, DeviceId};
use crate::runtime::{Host, Result};

impl Host {
    /// Lets `device` reach `owner`'s memory, or stops it.
    pub async fn set_peer_access(&self, device: DeviceId, owner: DeviceId, enabled: bool) -> Result<()> {
        let (name, owners) = (self.device(device).name, self.device(owner).name);
        if device == owner {
            return self
                .fail(Code::InvalidValue, format!("{name} cannot be its own peer: it always reaches its own memory"));
        }
        self.acquire_lock(Lock::Context(owner)).await;
        let mut state = self.state();
        let peers = &mut state.devices[owner].peers;
        let changed = if enabled { peers.insert(device) } else { peers.remove(&device) };
        if changed {
            state.log.note(|| Event::PeerAccess { device, peer: owner, enabled });
        }
        state.release_lock(Lock::Context(owner));
        drop(state);
        match (changed, enabled) {
            (true, _) => Ok(()),
            (false, true) => self.fail(Code::InvalidValue, format!("{name} has already enabled access to {owners}")),
            (false, false) => self.fail(Code::InvalidValue, format!("{name} has not enabled access to {owners}")),
        }
    }

    /// Reads each owner's list under its context's lock, and gives the first that `copier` is not on.
    pub(crate) async fn first_unreachable(&self, copier: DeviceId, owners: &[DeviceId]) -> Option<DeviceId> {
        let mut unreachable = None;
        for &owner in owners {
            self.acquire_lock(Lock::Context(owner)).await;
            let state = &mut *self.state();
            let peers = || [owner].into_iter().chain(state.devices[owner].peers.iter().copied()).collect();
            state.log.note(|| Event::PeersRead { thread: self.thread, owner, peers: peers() });
            unreachable = unreachable.or((!state.devices.can_reach(copier, owner)).then_some(owner));
            state.release_lock(Lock::Context(owner));
        }
        unreachable
    }
}
