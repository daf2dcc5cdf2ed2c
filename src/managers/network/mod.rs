//! The host manager, after Glow: it splits dense networks, places and replicates them, runs them and evicts them.

mod infer;
mod load;
mod partition;

use crate::kernel::Kernel;
use crate::log::{Event, LoadId, NetworkEvent};
use crate::model::{Code, DeviceId, Name};
use crate::runtime::{Command, Host, Memory, Queue, Result};
use oorandom::Rand32;
use partition::Shape;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::rc::Rc;

const MOST_LAYERS: usize = 1024;
/// With this many layers of this many elements, every sum of sizes still fits in 63 bits.
const MOST_ELEMENTS: u64 = 1 << 48;

/// A dense network with seeded weights and biases, and a ReLU between each layer and the next.
#[derive(Clone)]
pub struct Network(Rc<Inner>);

struct Inner {
    widths: Vec<u64>,
    batch: u64,
    seed: u64,
    name: OnceCell<Name>,
    loaded: RefCell<Option<Loaded>>,
}

struct Loaded {
    id: LoadId,
    replicas: Vec<Replica>,
    runs: u64,
}

#[derive(Default)]
struct Replica {
    /// In the order of the layers.
    stages: Vec<PipelineStage>,
    /// The last command of each run, oldest first. Some may have finished.
    outstanding: VecDeque<Command>,
    last_run: u64,
}

/// One part of a network on its device.
struct PipelineStage {
    layers: Range<usize>,
    queue: Queue,
    /// Each layer's weights and then its biases, each padded to 64 bytes.
    constants: Memory,
    has_values: bool,
    input: Memory,
    output: Memory,
    /// The copy that last took `output` onwards, which the next run must not overtake.
    handover: Option<Command>,
}

#[derive(Default)]
pub struct Networks {
    loaded: RefCell<BTreeMap<LoadId, Network>>,
    next: Cell<LoadId>,
    dense: OnceCell<Kernel>,
}

impl Network {
    /// A network that takes `batch` rows of `widths[0]` values through each width in turn.
    pub fn new(host: &Host, widths: Vec<u64>, batch: u64, seed: u64) -> Result<Network> {
        if widths.len() < 2 || widths.contains(&0) || batch == 0 {
            return host.fail(
                Code::InvalidValue,
                "a network needs two widths or more, and its widths and batch must be at least 1",
            );
        }
        let too_large = |pair: &[u64]| {
            pair[0].max(batch).saturating_mul(pair[1]).max(pair[0].saturating_mul(batch)) > MOST_ELEMENTS
        };
        if widths.len() > MOST_LAYERS + 1 || widths.windows(2).any(too_large) {
            return host.fail(
                Code::Limit,
                format!("the limit for a network is {MOST_LAYERS} layers, and 2^48 elements in a tensor"),
            );
        }
        Ok(Network(Rc::new(Inner { widths, batch, seed, name: OnceCell::new(), loaded: RefCell::new(None) })))
    }

    /// Labels it in the log, unless it has a label.
    pub fn name(&self, name: &Name) {
        self.0.name.get_or_init(|| name.clone());
    }

    /// The devices that hold it, each once, in the order of its replicas and layers.
    pub fn devices(&self) -> Vec<DeviceId> {
        let (loaded, mut devices) = (self.0.loaded.borrow(), Vec::new());
        for stage in loaded.iter().flat_map(|loaded| &loaded.replicas).flat_map(|replica| &replica.stages) {
            if !devices.contains(&stage.queue.device()) {
                devices.push(stage.queue.device());
            }
        }
        devices
    }

    /// A layer's weights, a row for each input, and then its biases.
    pub fn values(&self, layer: usize) -> impl Iterator<Item = f32> + use<> {
        let (inputs, outputs) = (self.0.widths[layer], self.0.widths[layer + 1]);
        let mut random = Rand32::new_inc(self.0.seed, layer as u64);
        // He's scaling keeps values of a similar size from layer to layer.
        let weight = (6.0 / inputs as f32).sqrt();
        (0..(inputs + 1) * outputs)
            .map(move |index| (2.0 * random.rand_float() - 1.0) * if index < inputs * outputs { weight } else { 0.1 })
    }

    fn label(&self) -> Name {
        self.0.name.get().cloned().unwrap_or_else(|| "network".into())
    }

    fn shape(&self) -> Shape<'_> {
        Shape { widths: &self.0.widths, batch: self.0.batch }
    }
}

impl Networks {
    /// Frees every part and replica. A network that is not loaded needs nothing.
    pub async fn evict(&self, host: &Host, network: &Network) -> Result<()> {
        let running = |replica: &Replica| replica.outstanding.iter().filter(|run| !run.is_finished()).count();
        let runs: usize = network.0.loaded.borrow().iter().flat_map(|loaded| &loaded.replicas).map(running).sum();
        if runs > 0 {
            let message = format!(
                "`{}` has {runs} unfinished runs, so it cannot be evicted. Wait for their events first",
                network.label()
            );
            return host.fail(Code::Busy, message);
        }
        let Some(Loaded { id, replicas, .. }) = network.0.loaded.take() else { return Ok(()) };
        // Whether its runs have finished depends on the waits before.
        host.observe();
        self.loaded.borrow_mut().remove(&id);
        let stages = replicas.into_iter().flat_map(|replica| replica.stages);
        host.free_own(&stages.flat_map(|stage| [stage.constants, stage.input, stage.output]).collect::<Vec<_>>()).await;
        host.log(|| Event::Network(NetworkEvent::Evicted { load: id }));
        Ok(())
    }

    pub(super) async fn evict_all(&self, host: &Host) -> Result<()> {
        let loaded = self.loaded.take();
        for network in loaded.values() {
            self.evict(host, network).await?;
        }
        Ok(())
    }
}
