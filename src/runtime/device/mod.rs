//! A simulated device while a run lasts.

mod cost;
mod peers;

use super::execution::{Bottleneck, EngineKind, Engines};
use super::memory::{KernelHeap, Ledger, Reservation};
use super::queue::{QueueList, Scope};
use super::{Command, Host, Queue};
use crate::model::{CostKey, DeviceId, DeviceSpec, Dialect, QueueId, Settings};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

pub struct Device {
    pub spec: DeviceSpec,
    pub ledger: Ledger,
    pub heap: Option<(KernelHeap, Option<Reservation>)>,
    compute: Engines,
    copy: Engines,
    /// An engine for each direction of the link, where both can be in use at once.
    duplex: Option<[Engines; 2]>,
    /// Whether running commands share `throughput` and `link`, and the log has the terms of their times.
    pub has_detailed_costs: bool,
    pub throughput: Bottleneck,
    pub link: Bottleneck,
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
    pub fn new(spec: DeviceSpec, dialect: Dialect, settings: &Settings) -> Device {
        let is_duplex = spec.cost(CostKey::DuplexBandwidth).is_some() && spec.copy_engines >= 2;
        Device {
            ledger: Ledger::new(settings, spec.memory),
            heap: None,
            compute: Engines::new(0..spec.concurrent_kernels.max(1)),
            copy: Engines::new(if is_duplex { 2 } else { 0 }..spec.copy_engines.max(1)),
            duplex: is_duplex.then(|| [Engines::new(0..1), Engines::new(1..2)]),
            has_detailed_costs: dialect != Dialect::Dag || !spec.costs.is_empty(),
            throughput: Bottleneck::default(),
            link: Bottleneck::default(),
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
        match (kind, &mut self.duplex) {
            (EngineKind::Compute, _) => &mut self.compute,
            (EngineKind::Download, Some([_, download])) => download,
            (_, Some([upload, _])) if kind == EngineKind::Upload || self.spec.copy_engines == 2 => upload,
            _ => &mut self.copy,
        }
    }
}

impl Host {
    pub fn device_ids(&self) -> impl Iterator<Item = DeviceId> + use<> {
        self.state().device_ids()
    }

    /// A device's description.
    pub fn device(&self, device: DeviceId) -> DeviceSpec {
        self.state().devices[device.index()].spec.clone()
    }
}
