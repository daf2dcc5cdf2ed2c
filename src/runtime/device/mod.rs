//! The simulated devices of a run: their engines, queues and peers. Their memory is counted in `ledger`.

mod cost;
mod peers;

pub use cost::Costs;

use super::execution::{Bottleneck, EngineKind, Engines, KernelHeap};
use super::ledger::{BlockRequest, Client, Reservation};
use super::queue::{QueueList, Scope};
use super::{Command, Queue, Result, Slice};
use crate::log::{BlockPurpose, MemoryKind};
use crate::model::{Advice, Code, CostKey, DeviceId, DeviceSpec, Dialect, Finding, Line, QueueId};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};

pub struct Device {
    pub spec: DeviceSpec,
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
    /// The frees in queue order that have yet to run, and some that have.
    pub pending_frees: Vec<Command>,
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
    fn new(spec: DeviceSpec, dialect: Dialect) -> Device {
        let is_duplex = spec.cost(CostKey::DuplexBandwidth).is_some() && spec.copy_engines >= 2;
        Device {
            pending_frees: Vec::new(),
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

    pub fn note_pending_free(&mut self, free: &Command) {
        if self.pending_frees.len() == self.pending_frees.capacity() {
            self.pending_frees.retain(|free| !free.is_finished());
            self.pending_frees.reserve(self.pending_frees.len());
        }
        self.pending_frees.push(free.clone());
    }

    /// The block that the heap still needs, if this is its first use.
    pub fn heap_request(&self) -> Option<BlockRequest> {
        let request =
            BlockRequest { bytes: self.spec.heap, purpose: BlockPurpose::Heap, memory: None, client: Client::Driver };
        self.heap.is_none().then_some(request)
    }
}

pub struct Devices(Vec<Device>);

impl Devices {
    pub fn new(specs: Vec<DeviceSpec>, dialect: Dialect) -> Devices {
        Devices(specs.into_iter().map(|spec| Device::new(spec, dialect)).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = DeviceId> + use<> {
        (0..self.0.len() as u32).map(DeviceId)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Device> {
        self.0.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Device> {
        self.0.iter_mut()
    }

    pub fn can_reach(&self, device: DeviceId, owner: DeviceId) -> bool {
        device == owner || self[owner].peers.contains(&device)
    }

    /// Whether a kernel or fill on `device` can be given the slice.
    pub fn check_reach(&self, dialect: Dialect, device: DeviceId, slice: &Slice, line: Line) -> Result<()> {
        slice.check_not_accessor(line)?;
        let name = |device: DeviceId| &self[device].spec.name;
        let problem = match slice.memory().kind() {
            MemoryKind::Array => {
                format!("pageable host memory. {}", dialect.advise(Advice::MakeReachable))
            }
            MemoryKind::Device(owner) if !self.can_reach(device, owner) => {
                let advice = dialect.advise(Advice::EnablePeer { device: name(device), owner: name(owner) });
                format!("memory of {}. {advice}, or copy it across", name(owner))
            }
            _ => return Ok(()),
        };
        let message = format!("{} cannot reach {}, which is {problem}", name(device), slice.memory().label());
        Err(Box::new(Finding::new(Code::WrongDevice, line, message)))
    }
}

impl Index<DeviceId> for Devices {
    type Output = Device;

    fn index(&self, device: DeviceId) -> &Device {
        &self.0[device.index()]
    }
}

impl IndexMut<DeviceId> for Devices {
    fn index_mut(&mut self, device: DeviceId) -> &mut Device {
        &mut self.0[device.index()]
    }
}
