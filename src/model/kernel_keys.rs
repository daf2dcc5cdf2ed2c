//! The device keys that set how long a compiled kernel takes.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, VariantNames};

macro_rules! kernel_keys {
    ($($key:ident $field:ident = $default:literal, $meaning:literal;)*) => {
        /// A value for each [`KernelKey`], at least 1. The defaults were measured on an H100.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct KernelKeys {
            $(#[doc = $meaning] pub $field: u64,)*
        }

        #[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, EnumIter, VariantNames)]
        #[strum(serialize_all = "snake_case")]
        pub enum KernelKey {
            $($key,)*
        }

        impl Default for KernelKeys {
            fn default() -> Self {
                KernelKeys { $($field: $default,)* }
            }
        }

        impl KernelKeys {
            pub fn get(&self, key: KernelKey) -> u64 {
                match key {
                    $(KernelKey::$key => self.$field,)*
                }
            }

            pub fn set(&mut self, key: KernelKey, value: u64) {
                match key {
                    $(KernelKey::$key => self.$field = value,)*
                }
            }
        }

        impl KernelKey {
            pub fn meaning(self) -> &'static str {
                match self {
                    $(KernelKey::$key => $meaning,)*
                }
            }
        }
    };
}

kernel_keys! {
    WarpSize warp_size = 32, "Threads that run in step: a power of two, up to 64.";
    Multiprocessors multiprocessors = 132, "Multiprocessors, each of which runs whole blocks.";
    ResidentThreads resident_threads = 2048, "Threads that a multiprocessor holds at once.";
    ResidentBlocks resident_blocks = 32, "Blocks that a multiprocessor holds at once.";
    SharedMemory shared_memory = 233_472, "Bytes of shared memory in a multiprocessor.";
    ClockMhz clock_mhz = 1990, "Millions of cycles in a second.";
    FloatLanes float_lanes = 102, "Operations on floats or integers that a multiprocessor does in a cycle.";
    DoubleLanes double_lanes = 57, "Operations on doubles that a multiprocessor does in a cycle.";
    MemoryCycles memory_cycles = 687, "Cycles that a warp waits for a load from device memory.";
    AtomicRate atomic_rate = 569_000_000, "Atomic operations on one float in a second.";
    IntegerAtomicRate integer_atomic_rate = 1_350_000_000, "Atomic operations on one integer in a second.";
    BlockRate block_rate = 1_656_000_000, "Blocks that the device starts in a second.";
}

impl KernelKeys {
    /// The warp size, brought to the nearest that the shuffles and masks can work with.
    pub fn lanes(&self) -> u32 {
        (self.warp_size.clamp(1, 64) as u32).next_power_of_two()
    }
}
