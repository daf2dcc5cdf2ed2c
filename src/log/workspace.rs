//! Lists of work items, and what a queue lends for them.

use crate::model::{DeviceId, MemoryId, Name, QueueId, Site};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// Counts the workspaces of a run, in the order in which they were asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WorkspaceId(pub u32);

/// A list of work items, and how it was put together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkLayout {
    /// Each slot's bytes, rounded up to 64.
    pub slots: Vec<u64>,
    pub items: Vec<WorkItem>,
    /// The calls of `work`, `merge` and `join` that made it, each followed by its operands.
    pub calls: Vec<WorkCall>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkItem {
    pub name: Name,
    pub bytes: u64,
    /// Items with the same slot share bytes.
    pub slot: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkCall {
    pub operation: WorkOperation,
    /// 0 for the outermost.
    pub depth: u32,
    /// The function that made the call.
    pub routine: Option<Name>,
    pub site: Site,
    /// What its result needed on its own.
    pub bytes: u64,
    /// Its part of the layout's items.
    pub items: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum WorkOperation {
    Work,
    Merge,
    Join,
}

impl WorkLayout {
    /// Every slot starts at a multiple of this.
    pub const ALIGNMENT: u64 = 64;

    pub fn bytes(&self) -> u64 {
        self.slots.iter().sum()
    }

    /// What the items would need if none shared a slot.
    pub fn unmerged_bytes(&self) -> u64 {
        self.items.iter().map(|item| item.bytes.next_multiple_of(Self::ALIGNMENT)).fold(0, u64::saturating_add)
    }

    /// Where a slot starts, in bytes.
    pub fn offset(&self, slot: u32) -> u64 {
        self.slots.iter().take(slot as usize).sum()
    }
}

/// A request for a workspace, and how it was met.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Borrow {
    pub workspace: WorkspaceId,
    pub queue: QueueId,
    pub layout: Arc<WorkLayout>,
    pub lender: Lender,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lender {
    /// From `offset` in a block of `capacity` bytes, which is the program's own if `fixed`.
    Block { memory: MemoryId, offset: u64, capacity: u64, fixed: bool },
    /// Nobody: the list is empty.
    Unneeded,
    /// Nobody: a size query only counts the bytes.
    Query,
    /// Nobody: the fixed block has only `available` bytes in one piece, and the call fails.
    TooSmall { memory: MemoryId, available: u64 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum WorkspaceEvent {
    Borrowed(Box<Borrow>),
    /// `routine` looked up an item by name. `item` is its position in the layout.
    LookedUp {
        workspace: WorkspaceId,
        item: u32,
        routine: Option<Name>,
    },
    Returned {
        workspace: WorkspaceId,
    },
    /// The managed block is too small. Unless `from` is 0, the device is waited for and the old block freed.
    Growing {
        queue: QueueId,
        device: DeviceId,
        from: u64,
        to: u64,
    },
    /// The queue got a fixed block of the program's own.
    Fixed {
        queue: QueueId,
        memory: MemoryId,
        bytes: u64,
    },
    /// A size query ended with this answer.
    Sized {
        bytes: u64,
    },
}
