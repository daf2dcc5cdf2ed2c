//! What a run and a submission are given.

use crate::model::{self, AllocatorKind, CleanupPolicy, Coherence, Locking, Name, Target, Tracking};
use crate::runtime::{self, Command};
use serde::{Deserialize, Serialize};

/// Declares a struct whose fields the runtime's own has too, and converts both ways. `$rest` supplies the other fields.
macro_rules! mirrors {
    ($($core:path, $rest:expr; $(#[$meta:meta])* pub struct $name:ident { $($(#[$doc:meta])* pub $field:ident: $type:ty,)* })*) => {$(
        $(#[$meta])*
        pub struct $name { $($(#[$doc])* pub $field: $type,)* }

        #[doc(hidden)]
        impl From<$core> for $name {
            fn from(core: $core) -> $name {
                $name { $($field: core.$field,)* }
            }
        }

        #[doc(hidden)]
        impl From<$name> for $core {
            #[allow(clippy::needless_update, reason = "the runtime's own may gain fields")]
            fn from(public: $name) -> Self {
                Self { $($field: public.$field,)* ..$rest }
            }
        }
    )*};
}

mirrors! {
    model::Settings, model::Settings::default();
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
    }

    model::Limits, model::Limits::default();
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

    model::DeviceSpec, model::DeviceSpec::named("");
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
    }

    runtime::Options, runtime::Options::default();
    /// What any submission can be given.
    #[derive(Clone, Default)]
    pub struct Options {
        /// Commands that must finish first.
        pub after: Vec<Command>,
        /// Its label in the log.
        pub name: Option<Name>,
        /// Replaces its whole simulated duration, in nanoseconds.
        pub cost: Option<u64>,
        /// Makes it fail when it runs. The next wait that covers it gives `launch_failed`.
        pub fail: bool,
    }
}

impl Default for Settings {
    fn default() -> Self {
        model::Settings::default().into()
    }
}

impl Default for Limits {
    fn default() -> Self {
        model::Limits::default().into()
    }
}

impl DeviceSpec {
    /// A device with every default.
    pub fn named(name: &str) -> Self {
        model::DeviceSpec::named(name).into()
    }
}

/// The machine and the policies of a run.
#[derive(Clone, Debug)]
pub struct Config {
    /// The policies.
    pub settings: Settings,
    /// One to 64 devices. A [`crate::DeviceId`] is a position here.
    pub devices: Vec<DeviceSpec>,
    /// The limits met at run time.
    pub limits: Limits,
    /// If false, no history is kept: only output, findings and totals.
    pub record: bool,
}

impl Default for Config {
    fn default() -> Config {
        let runtime::Config { settings, devices, limits, record, .. } = runtime::Config::default();
        let devices = devices.into_iter().map(Into::into).collect();
        Config { settings: settings.into(), devices, limits: limits.into(), record }
    }
}

#[doc(hidden)]
impl From<Config> for runtime::Config {
    fn from(Config { settings, devices, limits, record }: Config) -> Self {
        let devices = devices.into_iter().map(Into::into).collect();
        runtime::Config { settings: settings.into(), devices, limits: limits.into(), record, ..Self::default() }
    }
}
