//! The vocabulary that every layer shares. It depends on no other layer.

mod access;
mod advice;
mod cache;
mod cost_keys;
mod device;
mod finding;
mod ids;
mod kernel_keys;
mod kernel_words;
mod settings;
mod site;
mod suggest;
mod units;

pub use access::{Element, ElementType, Mode};
pub use advice::{Advice, Dialect};
pub use cache::{CacheOptions, Pool, Segment};
pub use cost_keys::{CostKey, SUBMISSION_NS};
pub use device::{DEVICE_LIMIT, DeviceSpec, Provenance, Target, TargetKey, dlti};
pub use finding::{Code, Diagnostic, Finding, Severity};
pub use ids::{BlockId, CommandId, DeviceId, EventId, MemoryId, MutexId, Name, Place, QueueId, ThreadId};
pub use kernel_keys::{KernelKey, KernelKeys};
pub use kernel_words::KernelWords;
pub use settings::{AllocatorKind, CleanupPolicy, Coherence, Limits, Locking, Settings, Tracking};
pub use site::{FileName, Line, Site};
pub use suggest::{choose_from, did_you_mean, nearest};
pub use units::{Bytes, GIB, KIB, MIB, Nanoseconds, WORD};
