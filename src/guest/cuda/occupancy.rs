//! A kernel's attributes, and how many of its blocks a multiprocessor holds. Registers are not counted.

use super::api::Api;
use super::attributes::{MOST_THREADS, RESERVED_SHARED_BYTES, USUAL_SHARED_BYTES, most_shared_bytes};
use super::error::{CallResult, Status, require};
use super::registration::Function;
use crate::model::DeviceId;

const MOST_DYNAMIC_SHARED: u32 = 8;
const CARVEOUT: u32 = 9;
/// Shared memory is handed out in pieces of this size.
const SHARED_GRAIN: u64 = 128;
/// The most with which a multiprocessor's registers never limit its threads.
const REGISTERS: u32 = 32;
const ARCHITECTURE: u32 = 90;

impl Api<'_> {
    pub fn most_dynamic_bytes(&self, function: &Function, device: DeviceId) -> CallResult<u32> {
        let usual = USUAL_SHARED_BYTES.min(most_shared_bytes(&self.host.device(device)));
        Ok(function.most_dynamic_bytes.unwrap_or(usual.saturating_sub(self.describe(function)?.shared_bytes)))
    }

    pub fn give_kernel_attributes(&self, out: u32, kernel: u32) -> CallResult {
        let function = self.function(kernel)?;
        let (fixed, dynamic) =
            (self.describe(&function)?.shared_bytes, self.most_dynamic_bytes(&function, self.device())?);
        self.give(
            out,
            [fixed, 0, 0, MOST_THREADS, REGISTERS, ARCHITECTURE, ARCHITECTURE, 0, dynamic, function.carveout],
        )
    }

    pub fn set_kernel_attribute(&self, kernel: u32, attribute: u32, value: u32) -> CallResult {
        let mut function = self.function(kernel)?;
        let most = most_shared_bytes(&self.host.device(self.device()));
        match attribute {
            MOST_DYNAMIC_SHARED if value.saturating_add(self.describe(&function)?.shared_bytes) > most => {
                return Status::InvalidValue.because(format!("a block has at most {most} bytes of shared memory"));
            }
            MOST_DYNAMIC_SHARED => function.most_dynamic_bytes = Some(value),
            CARVEOUT if (-1..=100).contains(&(value as i32)) => function.carveout = value,
            _ => return Status::InvalidValue.because("that attribute cannot be set to this"),
        }
        self.session().functions.insert(kernel, function);
        Ok(())
    }

    pub fn resident_blocks(
        &self,
        function: &Function,
        device: DeviceId,
        threads: u32,
        dynamic: u32,
    ) -> CallResult<u32> {
        require(threads as i32 > 0, "a block needs a thread")?;
        if threads > MOST_THREADS || dynamic > self.most_dynamic_bytes(function, device)? {
            return Ok(0);
        }
        let keys = self.host.device(device).kernel;
        let shared = u64::from(self.describe(function)?.shared_bytes) + u64::from(dynamic + RESERVED_SHARED_BYTES);
        let by_shared = keys.shared_memory / shared.next_multiple_of(SHARED_GRAIN);
        let by_threads = keys.resident_threads / u64::from(threads.next_multiple_of(keys.lanes()));
        Ok(keys.resident_blocks.min(by_shared).min(by_threads).min(i32::MAX as u64) as u32)
    }

    /// The largest of the block sizes that keep the most threads resident, and the grid that fills the device so.
    pub fn give_best_block(
        &self,
        out_blocks: u32,
        out_threads: u32,
        kernel: u32,
        dynamic: u32,
        most: u32,
    ) -> CallResult {
        let (function, device) = (self.function(kernel)?, self.device());
        let keys = self.host.device(device).kernel;
        let most = if most == 0 { MOST_THREADS } else { most.min(MOST_THREADS) };
        let (mut best_blocks, mut best_threads) = (0, 0);
        for threads in (1..=most.div_ceil(keys.lanes())).rev().map(|warps| most.min(warps * keys.lanes())) {
            let blocks = u64::from(self.resident_blocks(&function, device, threads, dynamic)?);
            if blocks * u64::from(threads) > best_blocks * u64::from(best_threads) {
                (best_blocks, best_threads) = (blocks, threads);
            }
        }
        self.give(out_blocks, best_blocks.saturating_mul(keys.multiprocessors).min(i32::MAX as u64) as u32)?;
        self.give(out_threads, best_threads)
    }
}
