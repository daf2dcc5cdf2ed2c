//! What a device says of itself: its keys where it has one, and otherwise an H100's figure.

use super::api::Api;
use super::error::{CallResult, Status};
use crate::model::{DeviceId, DeviceSpec};

pub const MOST_THREADS: u32 = 1024;
pub const MOST_IN_BLOCK: [u32; 3] = [1024, 1024, 64];
pub const MOST_IN_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
/// A kernel has to ask for more than this.
pub const USUAL_SHARED_BYTES: u32 = 48 * 1024;
/// What each block takes of its multiprocessor's shared memory beside its own.
pub const RESERVED_SHARED_BYTES: u32 = 1024;

/// The attributes are numbered below this. `attribute_list.inc` names them.
const ATTRIBUTES: u32 = 128;
const BUS_BITS: u64 = 5120;
/// The size of each of the two names that the properties begin with.
const NAME_BYTES: u32 = 256;

/// The most that a kernel can ask for.
pub fn most_shared_bytes(spec: &DeviceSpec) -> u32 {
    spec.kernel.shared_memory.min(228 * 1024).saturating_sub(RESERVED_SHARED_BYTES.into()) as u32
}

fn attribute(spec: &DeviceSpec, device: DeviceId, number: u32) -> u32 {
    let value: u64 = match number {
        1 => MOST_THREADS.into(),
        2..=4 => MOST_IN_BLOCK[number as usize - 2].into(),
        5..=7 => MOST_IN_GRID[number as usize - 5].into(),
        8 => USUAL_SHARED_BYTES.min(most_shared_bytes(spec)).into(),
        // Constant memory, and registers.
        9 | 12 | 82 => 65_536,
        10 => spec.kernel.lanes().into(),
        // The widest pitch.
        11 => u64::MAX,
        13 => spec.kernel.clock_mhz.saturating_mul(1000),
        // Alignments.
        14 | 30 => 512,
        51 => 32,
        16 => spec.kernel.multiprocessors,
        31 => (spec.concurrent_kernels > 1).into(),
        33 => device.0.into(),
        // The memory's clock in kHz, such that the usual formula gives the device's bandwidth.
        36 => spec.bandwidth / (2 * BUS_BITS / 8) / 1000,
        37 => BUS_BITS,
        // The L2 cache.
        38 => 50 << 20,
        39 => spec.kernel.resident_threads,
        40 => spec.copy_engines.into(),
        // The compute capability is 9.0.
        75 => 9,
        81 => spec.kernel.shared_memory,
        87 => (spec.kernel.float_lanes + spec.kernel.double_lanes / 2) / spec.kernel.double_lanes.max(1),
        97 => most_shared_bytes(spec).into(),
        106 => spec.kernel.resident_blocks,
        111 => RESERVED_SHARED_BYTES.into(),
        // What it can do: overlap, mapping, one address space, priorities, managed memory, cooperation, pools.
        15 | 19 | 32 | 41 | 78..=80 | 83 | 89..=91 | 95 | 99 | 115 => 1,
        _ => 0,
    };
    value.min(i32::MAX as u64) as u32
}

impl Api<'_> {
    pub fn device_name(&self, device: DeviceId) -> String {
        format!("{} (simulated)", self.host.device(device).name)
    }

    /// A `size_t` has 32 bits.
    pub fn total_memory(&self, device: DeviceId) -> u32 {
        u32::try_from(self.host.device(device).memory).unwrap_or(u32::MAX)
    }

    pub fn give_attribute(&self, out: u32, number: u32, device: u32) -> CallResult {
        let device = self.device_at(device)?;
        if !(1..ATTRIBUTES).contains(&number) {
            return Status::InvalidValue.because(format!("there is no attribute {number}"));
        }
        self.give(out, attribute(&self.host.device(device), device, number))
    }

    /// Gives the names, the capacity and the identifier, and then every attribute for the header to sort into fields.
    pub fn give_properties(&self, out: u32, device: u32, out_attributes: u32) -> CallResult {
        self.check_out(out)?;
        let device = self.device_at(device)?;
        self.give_text(out, NAME_BYTES, &self.device_name(device))?;
        self.give_text(out.saturating_add(NAME_BYTES), NAME_BYTES, "dagscope")?;
        self.give(out.saturating_add(2 * NAME_BYTES), [self.total_memory(device), device.0 + 1])?;
        let spec = self.host.device(device);
        let attributes: Vec<u32> = (0..ATTRIBUTES).map(|number| attribute(&spec, device, number)).collect();
        self.give_list(out_attributes, &attributes)
    }

    pub fn give_bus_id(&self, out: u32, room: u32, device: u32) -> CallResult {
        self.give_text(out, room, &format!("0000:{:02x}:00.0", self.device_at(device)?.0))
    }
}
