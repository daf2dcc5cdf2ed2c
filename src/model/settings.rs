//! The policies that a run can choose, and the limits that it must keep.

use super::{CacheOptions, GIB, KIB};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($body:tt)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($body)* }
    )*};
}

choices! {
    /// When command nodes are deleted.
    CleanupPolicy {
        /// A host wait walks back from what it waited for.
        #[default]
        Wait,
        /// Only when a node's memory dies.
        None,
        /// As soon as a node is enqueued and no leaf.
        Enqueue,
        /// In bulk, by age.
        Horizon,
    }
    /// Whether disjoint slices of a buffer conflict.
    Tracking {
        /// Any use of a buffer counts as a use of all of it.
        #[default]
        Whole,
        /// Only overlapping slices conflict, and only they are copied.
        Ranges,
    }
    /// How many copies of a buffer can be current.
    Coherence {
        /// One, which a read moves too.
        #[default]
        Single,
        /// Any number, until the next write.
        Replicas,
    }
    /// How a device's addresses are handed out.
    AllocatorKind {
        /// The lowest hole that fits.
        #[default]
        FirstFit,
        /// PyTorch's pools of cached segments.
        Caching,
    }
    /// The order in which a copy takes its locks.
    Locking {
        /// Contexts first, released before the stream is locked.
        #[default]
        Ordered,
        /// Contexts while the stream is locked, which can deadlock.
        Nested,
    }
}

/// The policies of one run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// When command nodes are deleted.
    pub cleanup: CleanupPolicy,
    /// Entries per leaf list per buffer; at least 1.
    pub leaf_limit: u32,
    /// Whether disjoint slices of a buffer conflict.
    pub tracking: Tracking,
    /// How many copies of a buffer can be current.
    pub coherence: Coherence,
    /// How device addresses are handed out.
    pub allocator: AllocatorKind,
    /// Whether each submission waits for its whole queue.
    pub launch_blocking: bool,
    /// The order in which a copy takes its locks.
    pub locking: Locking,
    /// Bytes in each of the two staging buffers; a positive multiple of 4.
    pub staging_size: u64,
    /// 0 for the cost model's order; anything else seeds another legal one.
    pub schedule: i64,
    /// Replaces `schedule`: which contender goes next, at each point where there are several.
    #[serde(default)]
    pub choices: Option<Vec<u32>>,
    /// Multiplies the times that the program reads, and nothing else.
    #[serde(default = "unscaled")]
    pub clock_scale: u32,
    /// The options of the caching allocator.
    #[serde(default)]
    pub cache: CacheOptions,
}

fn unscaled() -> u32 {
    1
}

impl Settings {
    pub fn has_expandable_segments(&self) -> bool {
        self.allocator == AllocatorKind::Caching && self.cache.expandable_segments
    }
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            cleanup: CleanupPolicy::default(),
            leaf_limit: 8,
            tracking: Tracking::default(),
            coherence: Coherence::default(),
            allocator: AllocatorKind::default(),
            launch_blocking: false,
            locking: Locking::default(),
            staging_size: 64 * KIB,
            schedule: 0,
            choices: None,
            clock_scale: unscaled(),
            cache: CacheOptions::default(),
        }
    }
}

/// The limits met at run time, which command-line flags can raise.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// Host statements in one run.
    pub statements: u64,
    /// Nested host calls.
    pub call_depth: u64,
    /// Host threads alive at once.
    pub threads: u64,
    /// Commands in the graph, or unfinished, at once.
    pub live_commands: u64,
    /// Real bytes behind one allocation that something touches.
    pub allocation_bytes: u64,
    /// Real bytes behind all touched allocations, lists and strings.
    pub data_bytes: u64,
    /// Loop iterations in one invocation of a kernel.
    pub kernel_iterations: u32,
    /// Distinct findings.
    pub findings: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            statements: 1_000_000_000,
            call_depth: 10_000,
            threads: 1024,
            live_commands: 2_000_000,
            allocation_bytes: GIB,
            data_bytes: 2 * GIB,
            kernel_iterations: 1 << 24,
            findings: 1000,
        }
    }
}
