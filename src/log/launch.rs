//! What happened inside a launch of a compiled kernel. Counts come from sampled blocks, scaled to the whole grid.

use crate::model::{CommandId, Dialect, Line, MemoryId, Name};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter};

/// Device memory moves in sectors of this many bytes.
pub const SECTOR_BYTES: u32 = 32;
/// Shared memory has this many banks, and each of its words lies in the next one.
pub const BANKS: u32 = 32;
pub const BANK_BYTES: u32 = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaunchRecord {
    pub command: CommandId,
    pub kernel: Name,
    /// The launch's own line.
    pub line: Line,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub warp_size: u32,
    pub figures: LaunchFigures,
    /// In order of line. The busiest are kept.
    pub lines: Vec<LineFigures>,
    /// Likewise.
    pub work: Vec<LineWork>,
    /// What `lines`, `warps` and `mishaps` refer to by position.
    pub arrays: Vec<LaunchArray>,
    /// Empty when the launch repeats one that has them: take those of the latest with the same kernel and line.
    pub warps: Vec<WarpSample>,
    pub mishaps: Vec<Mishap>,
    /// Whose words describe it.
    #[serde(default)]
    pub dialect: Dialect,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LaunchFigures {
    pub threads: u64,
    pub blocks: u64,
    pub sampled_blocks: u64,
    /// Static and dynamic, for each block.
    pub shared_bytes: u32,
    /// The share of the device's resident threads that the launch fills.
    pub occupancy_percent: u32,
    /// The share of a warp's lanes that take part in its operations. Divergence and partial warps lower it.
    pub active_lanes_percent: u32,
    pub global_loads: Traffic,
    pub global_stores: Traffic,
    pub global_atomics: Traffic,
    pub shared_loads: Traffic,
    pub shared_stores: Traffic,
    pub shared_atomics: Traffic,
    /// Operations of whole warps.
    pub operations: u64,
    /// The longest queue of atomic operations on one place in device memory.
    pub atomic_turns: u64,
    /// Without the launch's latency and its page faults.
    pub kernel_ns: u64,
    pub terms: Terms,
}

/// Requests, each of which is one warp's load, store or atomic operation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traffic {
    pub requests: u64,
    /// Sectors of device memory, or passes over the banks of shared memory.
    pub transfers: u64,
    /// The transfers that the same lanes would need side by side. In shared memory, the rest are bank conflicts.
    pub ideal_transfers: u64,
    /// A byte that several lanes want counts once.
    pub bytes_used: u64,
}

/// How long the kernel would take if only one thing held it back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub memory_ns: u64,
    pub passes_ns: u64,
    pub arithmetic_ns: u64,
    pub atomics_ns: u64,
    pub latency_ns: u64,
    pub blocks_ns: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
pub enum Term {
    #[strum(to_string = "Memory traffic")]
    Memory,
    /// A multiprocessor serves one pass over the banks, or one line of 128 bytes, in a cycle.
    #[strum(to_string = "Loads, stores and bank conflicts")]
    Passes,
    #[strum(to_string = "Arithmetic")]
    Arithmetic,
    #[strum(to_string = "Contended atomics")]
    Atomics,
    /// What the threads wait for, with too few others to fill the time.
    #[strum(to_string = "Waiting")]
    Latency,
    #[strum(to_string = "Starting blocks")]
    Blocks,
}

impl Term {
    pub fn in_words(self, dialect: Dialect) -> String {
        self.to_string().replace("block", dialect.kernel_words().block)
    }
}

impl Terms {
    pub fn each(&self) -> [(Term, u64); 6] {
        [
            (Term::Memory, self.memory_ns),
            (Term::Passes, self.passes_ns),
            (Term::Arithmetic, self.arithmetic_ns),
            (Term::Atomics, self.atomics_ns),
            (Term::Latency, self.latency_ns),
            (Term::Blocks, self.blocks_ns),
        ]
    }

    /// What sets the time.
    pub fn longest(&self) -> Term {
        self.each().into_iter().rev().max_by_key(|&(_, time)| time).map_or(Term::Memory, |(term, _)| term)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum LaunchAccess {
    #[strum(to_string = "reads")]
    Load,
    #[strum(to_string = "writes")]
    Store,
    #[strum(to_string = "atomically updates")]
    Atomic,
}

/// What one line of the kernel does to one array in one way.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineFigures {
    pub line: Line,
    pub array: u16,
    pub access: LaunchAccess,
    pub traffic: Traffic,
}

/// The arithmetic of one line of the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineWork {
    pub line: Line,
    /// Operations of whole warps.
    pub operations: u64,
    pub active_lanes_percent: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaunchArray {
    /// The kernel's own name for it, such as a parameter's, or else the host's.
    pub name: Name,
    /// None for shared memory, and for what a kernel allocated.
    pub memory: Option<MemoryId>,
    /// Whether it is a block's shared memory.
    pub is_shared: bool,
    pub element_bytes: u32,
    pub bytes: u64,
    /// Where its first byte lies within 128 aligned bytes. Add it to an offset to find the sector or the bank.
    pub skew: u32,
}

/// The first requests of one warp, in the order in which it made them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WarpSample {
    pub block: [u32; 3],
    /// Lane `l` is thread `warp * warp_size + l` of the block, counting x fastest.
    pub warp: u32,
    pub requests: Vec<WarpRequest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WarpRequest {
    pub line: Line,
    pub array: u16,
    pub access: LaunchAccess,
    /// What each lane asks for.
    pub bytes: u32,
    /// A bit for each lane that takes part.
    pub lanes: u64,
    /// Each such lane's byte offset into the array, lowest lane first.
    pub offsets: Vec<u32>,
    pub traffic: Traffic,
}

/// The place of a `kernel_race`, an `out_of_bounds` or another finding about an element.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mishap {
    pub code: crate::model::Code,
    pub array: u16,
    /// In bytes. Out of bounds, it is negative or past the end.
    pub offset: i64,
    /// One, or a race's two.
    pub threads: Vec<ThreadAccess>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThreadAccess {
    pub block: [u32; 3],
    pub thread: [u32; 3],
    pub line: Line,
    pub access: LaunchAccess,
}
