//! Loading a network: partition, place, allocate, and roll back whole if any of that fails.

use super::partition::{Dealer, Group, group, rank, tensor_bytes};
use super::{Loaded, Network, Networks, PipelineStage, Replica};
use crate::log::{BlockPurpose, Candidate, Cut, Event, LoadId, NetworkEvent, Object, Part, Partition, Placement};
use crate::model::{Bytes, Code, DeviceId, MIB, WORD};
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

impl Networks {
    /// The device with the most free memory, by its own word.
    pub fn roomiest(host: &Host) -> DeviceId {
        let candidates = candidates(host);
        let roomiest = candidates[0].device;
        host.log(|| Event::Network(NetworkEvent::Ranked { candidates, site: host.site() }));
        roomiest
    }

    /// Splits a network if it must, and places it. `saturate` also makes as many replicas as the devices allow.
    pub async fn load(&self, host: &Host, network: &Network, saturate: bool) -> Result<()> {
        if network.0.loaded.borrow().is_some() {
            return host.fail(Code::InvalidValue, format!("`{}` is loaded already. Evict it first", network.label()));
        }
        let id = self.next.replace(LoadId(self.next.get().0.wrapping_add(1)));
        let mut loading = Loading { id, network, parts: Vec::new(), taken: Vec::new() };
        match provision(host, &mut loading, saturate) {
            Ok(replicas) => {
                network.0.loaded.replace(Some(Loaded { id, replicas, runs: 0 }));
                self.loaded.borrow_mut().insert(id, network.clone());
                host.log(|| Event::Network(NetworkEvent::Loaded { load: id }));
                host.spend(0).await;
                Ok(())
            }
            Err(error) => {
                let bytes = loading.taken.iter().map(Memory::bytes).sum();
                host.free_own(&loading.taken).await;
                host.log(|| Event::Network(NetworkEvent::RolledBack { load: id, bytes }));
                Err(error)
            }
        }
    }
}

impl PipelineStage {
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

    /// Gives its constants their values, unless they have them.
    pub(super) fn seed(&mut self, host: &Host, network: &Network) -> Result<()> {
        if self.has_values || !host.moves_data() {
            return Ok(());
        }

        for (layer, tensors) in self.layers.clone().zip(self.tensors(network)) {
            let mut values = network.values(layer);
            for tensor in tensors {
                host.write_at_once(&tensor, || values.next().map_or(0, f32::to_bits))?;
            }
        }
        self.has_values = true;
        Ok(())
    }
}

/// Roomiest first.
fn candidates(host: &Host) -> Vec<Candidate> {
    let candidate = |device: DeviceId| {
        let report = host.memory_report(device);
        Candidate { device, free: report.free, truly_free: host.truly_free(device), estimated: report.estimated }
    };
    let mut candidates: Vec<Candidate> = host.device_ids().map(candidate).collect();
    rank(&mut candidates);
    candidates
}

fn provision(host: &Host, loading: &mut Loading, saturate: bool) -> Result<Vec<Replica>> {
    let (network, candidates) = (loading.network, candidates(host));
    let (capacity, devices) = (candidates[0].free, candidates.len());
    let (cut, parts) = network.shape().cut(capacity);
    let groups = group(&parts, devices, capacity);
    let replicas = if saturate { (devices / groups.len()).max(1) } else { 1 } as u32;
    let (load, widths, batch, site) = (loading.id, network.0.widths.clone(), network.0.batch, host.site());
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
    host.log(|| Event::Network(NetworkEvent::Partitioned(Box::new(partition))));
    if let Some(part) = parts.iter().find(|part| cut != Cut::Whole && part.bytes() > capacity) {
        return refuse_load(
            host,
            network,
            &candidates,
            &format!("layer {} alone", part.layers.start + 1),
            part.bytes(),
        );
    }
    if groups.len() > devices {
        let what = format!("it splits into {} parts for {devices} devices, and the whole", groups.len());
        return refuse_load(host, network, &candidates, &what, parts.iter().map(Part::bytes).sum());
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
        host.log(|| Event::Network(NetworkEvent::Placed(Box::new(placement))));
        let Some(device) = chosen else { return refuse_load(host, network, &stood, "one part", *bytes) };
        for &part in parts {
            placed.push((replica, part, device, allocate_part(host, loading, part as usize, device)?));
        }
    }
    placed.sort_by_key(|&(replica, part, ..)| (replica, part));
    let mut replicas: Vec<Replica> = (0..replicas).map(|_| Replica::default()).collect();
    for (replica, part, device, [constants, input, output]) in placed {
        let queue = host.queue(device, QueueKind::InOrder);
        host.log(|| Event::Named { object: Object::Queue(queue.id()), name: network.label() });
        let layers = &loading.parts[part as usize].layers;
        let layers = layers.start as usize..layers.end as usize;
        let mut stage = PipelineStage { layers, queue, constants, has_values: false, input, output, handover: None };
        if stage.constants.bytes() <= SEEDED_AT_LOAD {
            stage.seed(host, network)?;
        }
        replicas[replica as usize].stages.push(stage);
    }
    Ok(replicas)
}

fn refuse_load<T>(host: &Host, network: &Network, candidates: &[Candidate], what: &str, bytes: u64) -> Result<T> {
    let Candidate { device, free, estimated, .. } = candidates[0];
    let report = host.memory_report(device);
    let message = format!(
        "`{}` cannot be loaded: {what} needs {} ({bytes} bytes). The roomiest device, {}, has {}{} ({free} bytes) free, \
         its largest hole is {}, and {} is cached. Nothing is evicted to make room: `evict` another network, or add a device",
        network.label(),
        Bytes(bytes),
        host.device(device).name,
        if estimated { "an estimated " } else { "" },
        Bytes(free),
        Bytes(report.largest_free.min(free)),
        Bytes(report.cached),
    );
    host.fail(Code::OutOfMemory, message)
}

fn allocate_part(host: &Host, loading: &mut Loading, index: usize, device: DeviceId) -> Result<[Memory; 3]> {
    let (network, part) = (loading.network, loading.parts[index].clone());
    let suffix = if loading.parts.len() > 1 { (index + 1).to_string() } else { String::new() };
    let values = |position: u32| network.0.batch * network.0.widths[position as usize];
    let mut take = |what: &str, len: u64, purpose: BlockPurpose| -> Result<Memory> {
        let memory = host.allocate_at_once(device, len * WORD, purpose, None)?;
        host.name_memory(&memory, &format!("{}.{what}{suffix}", network.label()).into());
        loading.taken.push(memory.clone());
        Ok(memory)
    };
    Ok([
        take("w", part.constants / WORD, BlockPurpose::Weights)?,
        take("in", values(part.layers.start), BlockPurpose::Placeholder)?,
        take("out", values(part.layers.end), BlockPurpose::Placeholder)?,
    ])
}
