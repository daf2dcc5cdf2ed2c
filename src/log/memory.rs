//! Memory objects, and the ledger of each device's addresses.

use crate::model::{BlockId, DeviceId, ElementType, MemoryId, Place, Site};
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemoryInfo {
    pub id: MemoryId,
    pub kind: MemoryKind,
    pub element: ElementType,
    /// In elements.
    pub len: u64,
    pub site: Site,
}

impl MemoryInfo {
    pub fn bytes(&self) -> u64 {
        self.len.saturating_mul(self.element.size())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MemoryKind {
    /// Pageable host memory. It has no node in the graph.
    Array,
    Buffer,
    Device(DeviceId),
    Pinned,
    /// Migrating memory, charged to this device wherever it is.
    Shared(DeviceId),
}

impl MemoryKind {
    /// The place whose capacity it takes. A buffer also takes that of each device that uses it.
    pub fn home(self) -> Place {
        match self {
            MemoryKind::Device(device) | MemoryKind::Shared(device) => Place::Device(device),
            _ => Place::Host,
        }
    }

    /// What such memory is called while it has no name.
    pub fn noun(self) -> &'static str {
        match self {
            MemoryKind::Array => "array",
            MemoryKind::Buffer => "buffer",
            _ => "memory",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub id: BlockId,
    pub device: DeviceId,
    pub address: u64,
    /// What it occupies, after the allocator's rounding.
    pub bytes: u64,
    pub requested: u64,
    pub purpose: BlockPurpose,
    /// None for the heap.
    pub memory: Option<MemoryId>,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BlockPurpose {
    Buffer,
    Explicit,
    Heap,
    Workspace,
    /// A network's weights or biases.
    Weights,
    /// A network part's input or output.
    Placeholder,
    /// A value between two layers of one network part.
    Activation,
}

impl BlockPurpose {
    /// What the estimate of used memory charges for a request: it is blind to whatever the runtime takes for itself.
    pub fn estimated_bytes(self, requested: u64) -> u64 {
        match self {
            BlockPurpose::Heap | BlockPurpose::Workspace | BlockPurpose::Activation => 0,
            _ => requested.div_ceil(64).saturating_mul(64),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MemoryEvent {
    Created(MemoryInfo),
    /// From the commands submitted so far, this range of a buffer or of shared memory is current in these places only.
    Current {
        memory: MemoryId,
        range: Range<u64>,
        places: Vec<Place>,
    },
    /// Pages of shared memory move, now. `Current` events follow.
    PagesMoved {
        memory: MemoryId,
        to: Place,
        pages: u64,
        bytes: u64,
        cause: super::PageMove,
    },
    /// A buffer died, a local array went out of scope, or other memory was freed.
    Ended {
        memory: MemoryId,
    },
    BlockTaken(Block),
    /// `free_async` was submitted and has not run yet.
    BlockAwaitsFree {
        block: BlockId,
    },
    BlockFreed {
        block: BlockId,
    },
    /// The caching allocator took addresses from the device. Whatever of them no block occupies is cached.
    SegmentTaken {
        device: DeviceId,
        addresses: Range<u64>,
        #[serde(default)]
        pool: crate::model::Pool,
    },
    /// In an expandable pool, these may be any of its pages.
    SegmentReturned {
        device: DeviceId,
        addresses: Range<u64>,
    },
    /// `needed` is the hole that would have served `requested`. A `try` may yet catch the error.
    Refused {
        device: DeviceId,
        requested: u64,
        needed: u64,
        free: u64,
        largest_hole: u64,
        cached: u64,
        /// What the same call needs before this request.
        #[serde(default)]
        earlier: u64,
        site: Site,
    },
    /// The 64-byte pages of a device's kernel heap that are in use, as the back end reports them.
    HeapPages {
        device: DeviceId,
        pages: u32,
        used: Vec<Range<u32>>,
    },
    /// The array that was just created is a local variable of a compiled program, so nothing frees it.
    OnStack {
        memory: MemoryId,
    },
}
