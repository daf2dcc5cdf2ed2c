//! Loading a network: partition, place, allocate, and roll back whole if any of that fails.

use super::partition::{Dealer, Group, group, rank, tensor_bytes};
use super::{Loaded, Network, Replica, Stage};
use crate::log::{
    BlockPurpose, Candidate, Cut, Event, LoadId, MemoryKind, NetworkEvent, Object, Part, Partition, Placement,
};
use crate::model::{Bytes, Code, DeviceId, ElementType, MIB, Place, WORD};
use crate::runtime::{Host, Memory, QueueKind, Result, Slice};

/// Larger constants get their values at the first run, so that merely placing a network costs no real memory.
const SEEDED_AT_LOAD: u64 = 4 * MIB;

/// One call of `load`, and what it has taken so far.
struct Loading<'a> {
    id: LoadId,
    network: &'a Network,
    parts: Vec<Part>,
    taken: Vec<Memory>,
}

#[doc(hidden)]
impl Host {
    /// The device with the most free memory, by its own word.
    pub fn roomiest(&self) -> DeviceId {
        let candidates = self.candidates();
        let roomiest = candidates[0].device;
        self.log(|| Event::Network(NetworkEvent::Ranked { candidates, site: self.site() }));
        roomiest
    }

    /// Splits a network if it must, and places it. `saturate` also makes as many replicas as the devices allow.
    pub async fn load_network(&self, network: &Network, saturate: bool) -> Result<()> {
        if network.0.loaded.borrow().is_some() {
            return self.fail(Code::InvalidValue, format!("`{}` is loaded already. Evict it first", network.label()));
        }
        let id = self.state().networks.next;
        self.state().networks.next.0 = id.0.wrapping_add(1);
        let mut loading = Loading { id, network, parts: Vec::new(), taken: Vec::new() };
        match self.provision(&mut loading, saturate) {
            Ok(replicas) => {
                network.0.loaded.replace(Some(Loaded { id, replicas, runs: 0 }));
                self.state().networks.loaded.insert(id, network.clone());
                self.log(|| Event::Network(NetworkEvent::Loaded { load: id }));
                self.spend(0).await;
                Ok(())
            }
            Err(error) => {
                let bytes = loading.taken.iter().map(Memory::bytes).sum();
                self.free_own(&loading.taken).await;
                self.log(|| Event::Network(NetworkEvent::RolledBack { load: id, bytes }));
                Err(error)
            }
        }
    }

    /// Roomiest first.
    fn candidates(&self) -> Vec<Candidate> {
        let state = self.observing();
        let candidate = |device: DeviceId| {
            let report = state.memory_report(device);
            let truly_free = report.total - state.devices[device.index()].ledger.used();
            Candidate { device, free: report.free, truly_free, estimated: report.estimated }
        };
        let mut candidates: Vec<Candidate> = state.device_ids().map(candidate).collect();
        rank(&mut candidates);
        candidates
    }

    fn provision(&self, loading: &mut Loading, saturate: bool) -> Result<Vec<Replica>> {
        let (network, candidates) = (loading.network, self.candidates());
        let (capacity, devices) = (candidates[0].free, candidates.len());
        let (cut, parts) = network.shape().cut(capacity);
        let groups = group(&parts, devices, capacity);
        let replicas = if saturate { (devices / groups.len()).max(1) } else { 1 } as u32;
        let (load, widths, batch, site) = (loading.id, network.0.widths.clone(), network.0.batch, self.site());
        let partition = Partition {
            load,
            network: network.label(),
            widths,
            batch,
            capacity,
            cut,
            parts: parts.clone(),
            replicas,
            site,
        };
        self.log(|| Event::Network(NetworkEvent::Partitioned(Box::new(partition))));
        if let Some(part) = parts.iter().find(|part| cut != Cut::Whole && part.bytes() > capacity) {
            return self.refuse_load(
                network,
                &candidates,
                &format!("layer {} alone", part.layers.start + 1),
                part.bytes(),
            );
        }
        if groups.len() > devices {
            let what = format!("it splits into {} parts for {devices} devices, and the whole", groups.len());
            return self.refuse_load(network, &candidates, &what, parts.iter().map(Part::bytes).sum());
        }
        loading.parts = parts;

        let (mut dealer, mut placed) = (Dealer::new(candidates), Vec::new());
        for (Group { parts, bytes }, replica) in
            groups.iter().flat_map(|group| (0..replicas).map(move |replica| (group, replica)))
        {
            // As in Glow, only the device's own check can refuse a network that is not split.
            let (stood, chosen) = dealer.deal(*bytes, if cut == Cut::Whole { 0 } else { *bytes });
            let placement =
                Placement { load, parts: parts.clone(), replica, bytes: *bytes, candidates: stood.clone(), chosen };
            self.log(|| Event::Network(NetworkEvent::Placed(Box::new(placement))));
            let Some(device) = chosen else { return self.refuse_load(network, &stood, "one part", *bytes) };
            for &part in parts {
                placed.push((replica, part, device, self.allocate_part(loading, part as usize, device)?));
            }
        }
        placed.sort_by_key(|&(replica, part, ..)| (replica, part));
        let mut replicas: Vec<Replica> = (0..replicas).map(|_| Replica::default()).collect();
        for (replica, part, device, [constants, input, output]) in placed {
            let queue = self.queue(device, QueueKind::InOrder);
            self.log(|| Event::Named { object: Object::Queue(queue.id()), name: network.label() });
            let layers = &loading.parts[part as usize].layers;
            let layers = layers.start as usize..layers.end as usize;
            let mut stage = Stage { layers, queue, constants, has_values: false, input, output, handover: None };
            if stage.constants.bytes() <= SEEDED_AT_LOAD {
                self.seed(network, &mut stage)?;
            }
            replicas[replica as usize].stages.push(stage);
        }
        Ok(replicas)
    }

    fn refuse_load<T>(&self, network: &Network, candidates: &[Candidate], what: &str, bytes: u64) -> Result<T> {
        let Candidate { device, free, estimated, .. } = candidates[0];
        let report = self.memory_report(device);
        let message = format!(
            "`{}` cannot be loaded: {what} needs {} ({bytes} bytes). The roomiest device, {}, has {}{} ({free} bytes) free, \
             its largest hole is {}, and {} is cached. Nothing is evicted to make room: `evict` another network, or add a device",
            network.label(),
            Bytes(bytes),
            self.device(device).name,
            if estimated { "an estimated " } else { "" },
            Bytes(free),
            Bytes(report.largest_free.min(free)),
            Bytes(report.cached),
        );
        self.fail(Code::OutOfMemory, message)
    }

    fn allocate_part(&self, loading: &mut Loading, index: usize, device: DeviceId) -> Result<[Memory; 3]> {
        let (network, part) = (loading.network, loading.parts[index].clone());
        let suffix = if loading.parts.len() > 1 { (index + 1).to_string() } else { String::new() };
        let values = |position: u32| network.0.batch * network.0.widths[position as usize];
        let mut take = |what: &str, len: u64, purpose: BlockPurpose| -> Result<Memory> {
            let memory = self.state().allocate(
                self.thread,
                MemoryKind::Device(device),
                ElementType::F32,
                len * WORD,
                purpose,
                None,
            )?;
            self.name_memory(&memory, &format!("{}.{what}{suffix}", network.label()).into());
            loading.taken.push(memory.clone());
            Ok(memory)
        };
        Ok([
            take("w", part.constants / WORD, BlockPurpose::Weights)?,
            take("in", values(part.layers.start), BlockPurpose::Placeholder)?,
            take("out", values(part.layers.end), BlockPurpose::Placeholder)?,
        ])
    }

    pub(super) fn seed(&self, network: &Network, stage: &mut Stage) -> Result<()> {
        if stage.has_values || !self.state().store.borrow().moves_data {
            return Ok(());
        }
        self.state().probe_before_change();
        for (layer, tensors) in stage.layers.clone().zip(stage.tensors(network)) {
            let mut values = network.values(layer);
            for tensor in tensors {
                tensor
                    .view_at(Place::Host)
                    .words()
                    .write_with(self.line(), |_| values.next().map_or(0, f32::to_bits))?;
            }
        }
        stage.has_values = true;
        Ok(())
    }
}

impl Stage {
    /// Each layer's weights and biases.
    pub(super) fn tensors(&self, network: &Network) -> Vec<[Slice; 2]> {
        let (widths, mut offset) = (&network.0.widths, 0);
        let mut next = |len: u64| {
            let start = offset;
            offset += tensor_bytes(len) / WORD;
            self.constants.all().slice(start..start + len).expect("the constants hold every tensor")
        };
        self.layers.clone().map(|layer| [next(widths[layer] * widths[layer + 1]), next(widths[layer + 1])]).collect()
    }
}
