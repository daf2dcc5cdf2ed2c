//! A simulated device while a run lasts.

mod cost;
mod peers;

use super::execution::{EngineKind, Engines};
use super::memory::{KernelHeap, Ledger, Reservation};
use super::queue::{QueueList, Scope};
use super::{Command, Host, Queue};
use crate::model::{AllocatorKind, DeviceId, DeviceSpec, QueueId};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

pub struct Device {
    pub spec: DeviceSpec,
    pub ledger: Ledger,
    pub heap: Option<(KernelHeap, Option<Reservation>)>,
    compute: Engines,
    copy: Engines,
    /// The other devices that may reach this one's memory.
    peers: BTreeSet<DeviceId>,
    /// The modules that have run here.
    pub loaded: FxHashSet<u64>,
    pub queues: QueueList,
    /// The commands of all its queues.
    pub scope: Scope,
    pub default_stream: Option<Queue>,
    /// What the default stream's waits cover: its own commands and those of blocking streams.
    pub blocking_scope: Scope,
    /// The last command of each blocking stream that the default stream is not yet ordered after.
    pub blocking_tails: BTreeMap<QueueId, Command>,
}

impl Device {
    pub fn new(spec: DeviceSpec, allocator: AllocatorKind) -> Device {
        Device {
            ledger: Ledger::new(allocator, spec.memory),
            heap: None,
            compute: Engines::new(spec.concurrent_kernels),
            copy: Engines::new(spec.copy_engines),
            peers: BTreeSet::new(),
            loaded: FxHashSet::default(),
            queues: QueueList::default(),
            scope: Scope::default(),
            default_stream: None,
            blocking_scope: Scope::default(),
            blocking_tails: BTreeMap::new(),
            spec,
        }
    }

    pub fn engines(&mut self, kind: EngineKind) -> &mut Engines {
        match kind {
            EngineKind::Compute => &mut self.compute,
            EngineKind::Copy => &mut self.copy,
        }
    }
}

impl Host {
    /// A device's description.
    pub fn device(&self, device: DeviceId) -> DeviceSpec {
        self.state().devices[device.index()].spec.clone()
    }
}
