//! Typed ids. Each kind counts up in order of creation and is never reused within a run.

use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A label chosen by the user: always text, never markup.
pub type Name = Arc<str>;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            /// The id as a position in a list.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A node of the command graph. An allocation is known by the id of its `alloc` command.
    CommandId,
    /// A buffer, host array or piece of explicit memory.
    MemoryId,
    /// A stretch of a device's simulated address space.
    BlockId,
    /// A device, by its position among the declared ones.
    DeviceId,
    /// A queue or stream.
    QueueId,
    /// A host thread. The main thread is 1.
    ThreadId,
    /// A mutex of the program's own.
    MutexId,
    /// One of HIP's reusable events.
    EventId,
}

/// Where data lives or a command runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Place {
    /// Host memory, or a host thread.
    Host,
    /// A device, which is its own context.
    Device(DeviceId),
}

impl Place {
    /// The device, unless this is the host.
    pub fn device(self) -> Option<DeviceId> {
        match self {
            Place::Host => None,
            Place::Device(device) => Some(device),
        }
    }
}
