//! The host manager's decisions, each with the figures behind it.

use crate::model::{DeviceId, Name, Site};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Counts the calls of `load` in a run, failed ones included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LoadId(pub u32);

/// A device as the host manager saw it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    pub device: DeviceId,
    /// What it went by, less what the same load had already put there.
    pub free: u64,
    /// What the ledger had free, likewise.
    pub truly_free: u64,
    pub estimated: bool,
}

/// Consecutive layers of a network. Each tensor in its figures is rounded up to 64 bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub layers: Range<u32>,
    /// Weights and biases.
    pub constants: u64,
    pub input: u64,
    pub output: u64,
    /// The values between its layers, which each run allocates and no placement counts.
    pub activations: u64,
}

impl Part {
    /// What a placement counts.
    pub fn bytes(&self) -> u64 {
        self.constants + self.input + self.output
    }
}

/// Which rule gave a network's parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cut {
    /// Its constants and input are below the capacity.
    Whole,
    /// Each part takes layers until the next would not fit.
    ByMemory,
    /// As many parts as memory demands, with their work evened out.
    Balanced,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Partition {
    pub load: LoadId,
    pub network: Name,
    pub widths: Vec<u64>,
    pub batch: u64,
    /// The most that any device has free, which stands for all of them.
    pub capacity: u64,
    pub cut: Cut,
    pub parts: Vec<Part>,
    pub replicas: u32,
    pub site: Site,
}

/// The choice of a device for parts that go together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement {
    pub load: LoadId,
    /// Positions among the partition's parts.
    pub parts: Vec<u32>,
    pub replica: u32,
    pub bytes: u64,
    /// Roomiest first.
    pub candidates: Vec<Candidate>,
    /// None if no device has room.
    pub chosen: Option<DeviceId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum NetworkEvent {
    /// Begins a load, which `Loaded` or `RolledBack` ends.
    Partitioned(Box<Partition>),
    Placed(Box<Placement>),
    Loaded {
        load: LoadId,
    },
    /// The load failed, and the `bytes` that it had taken are free again.
    RolledBack {
        load: LoadId,
        bytes: u64,
    },
    /// `outstanding` is each replica's unfinished runs before this one.
    Dispatched {
        load: LoadId,
        replica: u32,
        outstanding: Vec<u32>,
    },
    Evicted {
        load: LoadId,
    },
    /// `roomiest()` chose the first of these.
    Ranked {
        candidates: Vec<Candidate>,
        site: Site,
    },
}
