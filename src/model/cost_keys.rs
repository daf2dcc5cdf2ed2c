//! The device keys that set how long the host's calls, copies and page moves take.

use super::{Bytes, DeviceSpec, Nanoseconds};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumMessage, EnumString, VariantNames};

/// Host time for a submission, unless a key says otherwise.
pub const SUBMISSION_NS: u64 = 1000;

/// Each variant's comment is what the inspector says of it.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    EnumIter,
    EnumMessage,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CostKey {
    /// The host's time to submit a kernel, copy or fill.
    SubmitTime,
    /// The host's time to record an event, or to make a queue wait for one.
    MarkerTime,
    /// The host's time to get going again after a wait.
    WaitTime,
    /// The host's time to allocate device memory.
    MallocTime,
    /// The host's time to free device memory.
    FreeTime,
    /// The host's time to allocate or free in queue order, from a pool.
    PoolTime,
    /// How fast the host pins the memory that it allocates.
    PinBandwidth,
    /// The host's time to launch a whole graph.
    GraphLaunchTime,
    /// The least time that a kernel or fill takes on the device.
    LaunchLatency,
    /// The same for a node of a launched graph.
    GraphLatency,
    /// The least time that a copy takes.
    CopyLatency,
    /// How fast the device reads and writes its own memory.
    Bandwidth,
    /// How fast a copy to or from pinned host memory goes.
    LinkBandwidth,
    /// How fast a copy to or from pageable host memory goes.
    PageableBandwidth,
    /// How fast both directions of the link go together.
    DuplexBandwidth,
    /// How fast a direct copy between devices goes.
    PeerBandwidth,
    /// How much shared (managed) memory moves at once.
    PageSize,
    /// What a kernel loses on each page that is not on its device.
    FaultTime,
    /// What the host loses on each page that is on a device.
    HostFaultTime,
    /// The host's time to take in each page that is prefetched to it.
    HostPrefetchTime,
}

impl CostKey {
    pub fn meaning(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }

    pub fn is_rate(self) -> bool {
        use CostKey::*;
        matches!(self, PinBandwidth | Bandwidth | LinkBandwidth | PageableBandwidth | DuplexBandwidth | PeerBandwidth)
    }

    /// The least value that it can be given.
    pub fn least(self) -> u64 {
        if self == CostKey::PageSize { 4096 } else { self.is_rate().into() }
    }

    /// A value of this key, with its unit.
    pub fn spell(self, value: u64) -> String {
        match self {
            CostKey::PageSize => Bytes(value).to_string(),
            _ if self.is_rate() => format!("{} GB/s", (value as f64 / 1e7).round() / 100.0),
            _ => Nanoseconds(value).to_string(),
        }
    }
}

impl DeviceSpec {
    /// A key's value. None means that its term is left out of the model.
    pub fn cost(&self, key: CostKey) -> Option<u64> {
        let given = || self.costs.get(&key).copied();
        match key {
            CostKey::LaunchLatency => Some(self.launch_latency),
            CostKey::Bandwidth => Some(self.bandwidth),
            CostKey::LinkBandwidth => Some(self.link_bandwidth),
            CostKey::PeerBandwidth => Some(self.peer_bandwidth),
            CostKey::SubmitTime | CostKey::MarkerTime | CostKey::PoolTime | CostKey::GraphLaunchTime => {
                given().or(Some(SUBMISSION_NS))
            }
            CostKey::GraphLatency | CostKey::CopyLatency => given().or(Some(self.launch_latency)),
            _ => given(),
        }
    }

    pub fn set_cost(&mut self, key: CostKey, value: u64) {
        match key {
            CostKey::LaunchLatency => self.launch_latency = value,
            CostKey::Bandwidth => self.bandwidth = value,
            CostKey::LinkBandwidth => self.link_bandwidth = value,
            CostKey::PeerBandwidth => self.peer_bandwidth = value,
            _ => _ = self.costs.insert(key, value),
        }
    }

    /// The nanoseconds of a key that is a time.
    pub fn time(&self, key: CostKey) -> u64 {
        self.cost(key).unwrap_or(0)
    }

    /// The nanoseconds that these bytes take at a key that is a rate.
    pub fn time_to_move(&self, bytes: u64, key: CostKey) -> u64 {
        let Some(rate) = self.cost(key).map(|rate| rate.max(1)) else { return 0 };
        match bytes.checked_mul(1_000_000_000) {
            Some(scaled) => scaled / rate,
            None => u64::try_from(u128::from(bytes) * 1_000_000_000 / u128::from(rate)).unwrap_or(u64::MAX),
        }
    }
}
