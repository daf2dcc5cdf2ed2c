//! A simulated device: its capacity, cost model and target description.

use super::{CostKey, GIB, KernelKeys, MIB, Name};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use strum::{Display, EnumCount, EnumIter, EnumString, IntoEnumIterator, VariantNames};

/// Devices in one run.
pub const DEVICE_LIMIT: usize = 64;

/// One simulated device. Rates and counts are at least 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeviceSpec {
    /// What the program calls it.
    pub name: Name,
    /// Capacity in bytes.
    pub memory: u64,
    /// If false, the runtime estimates its free memory.
    pub reports_memory: bool,
    /// Bytes of heap for `malloc` in kernels.
    pub heap: u64,
    /// Bytes per simulated second within the device.
    pub bandwidth: u64,
    /// Bytes per simulated second to and from the host.
    pub link_bandwidth: u64,
    /// Bytes per simulated second to and from a peer.
    pub peer_bandwidth: u64,
    /// Simulated nanoseconds that any kernel, fill or copy takes at least.
    pub launch_latency: u64,
    /// Kernels that can run at once.
    pub concurrent_kernels: u32,
    /// Copies that can run at once.
    pub copy_engines: u32,
    /// What kernels are specialised for.
    pub target: Target,
    /// What sets the time of a compiled kernel.
    #[serde(default)]
    pub kernel: KernelKeys,
    /// The preset that its keys came from.
    #[serde(default)]
    pub like: Option<Name>,
    /// The cost keys that have no field above, where they are given.
    #[serde(default)]
    pub costs: BTreeMap<CostKey, u64>,
}

impl DeviceSpec {
    /// A device with every default.
    pub fn named(name: &str) -> Self {
        DeviceSpec {
            name: name.into(),
            memory: GIB,
            reports_memory: true,
            heap: 4 * MIB,
            bandwidth: 500_000_000_000,
            link_bandwidth: 16_000_000_000,
            peer_bandwidth: 50_000_000_000,
            launch_latency: 5_000,
            concurrent_kernels: 4,
            copy_engines: 2,
            target: Target::default(),
            kernel: KernelKeys::default(),
            like: None,
            costs: BTreeMap::new(),
        }
    }
}

/// The six attributes of a target, after MLIR's DLTI.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, EnumIter, EnumCount, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum TargetKey {
    NumExecUnits,
    NumExecUnitsPerSlice,
    NumThreadsPerEu,
    LocalMemSize,
    MaxVectorOpWidth,
    MaxWorkGroupSize,
}

/// Where an attribute's value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Provenance {
    Declared,
    Queried,
    Assumed,
}

/// A value for each [`TargetKey`], and where it came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target([(u64, Provenance); TargetKey::COUNT]);

impl Default for Target {
    /// WebGPU's default limits, and DLTI's defaults for the keys that WebGPU lacks.
    fn default() -> Self {
        Target([448, 8, 8, 16_384, 512, 256].map(|value| (value, Provenance::Assumed)))
    }
}

impl Target {
    pub fn get(&self, key: TargetKey) -> u64 {
        self.0[key as usize].0
    }

    pub fn provenance(&self, key: TargetKey) -> Provenance {
        self.0[key as usize].1
    }

    /// The values alone, which are all that a kernel depends on.
    pub fn values(&self) -> [u64; TargetKey::COUNT] {
        self.0.map(|(value, _)| value)
    }

    pub fn declare(&mut self, key: TargetKey, value: u64) {
        self.0[key as usize] = (value, Provenance::Declared);
    }

    /// Takes the adapter's value, unless the program declared its own.
    pub fn adopt(&mut self, key: TargetKey, value: u64) {
        if self.provenance(key) != Provenance::Declared {
            self.0[key as usize] = (value, Provenance::Queried);
        }
    }
}

/// Every device's target, as an MLIR module that holds nothing else.
pub fn dlti(devices: &[DeviceSpec]) -> String {
    let describe = |device: &DeviceSpec| {
        let pairs: Vec<_> =
            TargetKey::iter().map(|key| format!("\"{key}\" = {} : i64", device.target.get(key))).collect();
        format!("\"{}\" = #dlti.target_device_spec<{}>", device.name, pairs.join(", "))
    };
    let devices: Vec<_> = devices.iter().map(describe).collect();
    format!("module attributes {{dlti.target_system_spec = #dlti.target_system_spec<{}>}} {{ }}", devices.join(", "))
}
