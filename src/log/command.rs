//! A command as it was submitted, with the reason for each of its edges.

use crate::model::{CommandId, DeviceId, MemoryId, Mode, Name, Place, QueueId, Site, ThreadId};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use strum::Display;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandInfo {
    pub id: CommandId,
    pub kind: CommandKind,
    /// The kernel's or task's name, or the `name:` argument. Without one, readers label the command from its kind
    /// and memory, whose name may only arrive later.
    pub name: Option<Name>,
    pub site: Site,
    pub thread: ThreadId,
    /// Its lane. A copy that the runtime inserts belongs to its destination.
    pub place: Place,
    /// None for what the runtime inserts.
    pub queue: Option<QueueId>,
    pub submitted_ns: u64,
    pub accesses: Vec<Access>,
    pub edges: Vec<Edge>,
    /// Why it could not be enqueued at once; `Event::Enqueued` follows when it can.
    pub held: Option<Hold>,
}

impl CommandInfo {
    /// The memory that it uses, makes or frees. One may come twice.
    pub fn memories(&self) -> impl Iterator<Item = MemoryId> {
        let own = match self.kind {
            CommandKind::Copy(CopyInfo { memory, .. })
            | CommandKind::Fill { memory }
            | CommandKind::Alloc { memory, .. }
            | CommandKind::Release { memory, .. }
            | CommandKind::HostAccess { memory }
            | CommandKind::Prefetch { memory } => Some(memory),
            _ => None,
        };
        own.into_iter().chain(self.accesses.iter().map(|access| access.memory))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Display)]
#[strum(serialize_all = "snake_case")]
pub enum CommandKind {
    Kernel {
        over: [u32; 3],
        workgroup: [u32; 3],
    },
    Copy(CopyInfo),
    Fill {
        memory: MemoryId,
    },
    Alloc {
        memory: MemoryId,
        bytes: u64,
    },
    Release {
        memory: MemoryId,
        allocation: CommandId,
    },
    HostAccess {
        memory: MemoryId,
    },
    HostTask,
    Barrier,
    /// `s.record(e)`.
    Record {
        event: crate::model::EventId,
    },
    /// `s.wait_event(e)`.
    WaitEvent,
    /// A prefetch of pages, or one that found its memory in place. One that moves a memory whole is a copy.
    Prefetch {
        memory: MemoryId,
    },
    Horizon,
    /// Only in an imported log, where such a command always has a name.
    #[strum(to_string = "{0}")]
    Dumped(super::DumpedKind),
}

impl CommandKind {
    /// The label of a command with no name: these words, and then the name of this object.
    pub fn wording(&self) -> (String, Option<super::Object>) {
        let of = |text: &str, memory| (text.into(), Some(super::Object::Memory(memory)));
        match *self {
            CommandKind::Copy(ref copy) => match copy.reason {
                CopyReason::WriteBack => of("write back", copy.memory),
                CopyReason::Migration => of("migrate", copy.memory),
                CopyReason::Prefetch => of("prefetch", copy.memory),
                _ => of("copy", copy.memory),
            },
            CommandKind::Fill { memory } => of("fill", memory),
            CommandKind::Alloc { memory, .. } => of("alloc", memory),
            CommandKind::Release { memory, .. } => of("release", memory),
            CommandKind::HostAccess { memory } => of("access", memory),
            CommandKind::Prefetch { memory } => of("prefetch", memory),
            CommandKind::Record { event } => ("record".into(), Some(super::Object::Event(event))),
            _ => (self.to_string().replace('_', " "), None),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CopyInfo {
    /// The buffer that moves, or an explicit copy's destination.
    pub memory: MemoryId,
    pub bytes: u64,
    pub from: Place,
    pub to: Place,
    pub route: Route,
    pub reason: CopyReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Route {
    /// Within one place, or between a device and host memory that the runtime owns or has pinned.
    Direct,
    /// Straight between devices, as the copying queue's device can reach both.
    Peer,
    /// Through the staging buffers, as one end is pageable.
    StagedPageable { chunks: u64 },
    /// Through the staging buffers, as the copying queue's device cannot reach `unreachable`.
    StagedPeer { chunks: u64, unreachable: DeviceId },
}

impl Route {
    /// None unless it is staged.
    pub fn chunks(self) -> Option<u64> {
        match self {
            Route::StagedPageable { chunks } | Route::StagedPeer { chunks, .. } => Some(chunks),
            Route::Direct | Route::Peer => None,
        }
    }

    pub fn is_staged(self) -> bool {
        matches!(self, Route::StagedPageable { .. } | Route::StagedPeer { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CopyReason {
    /// `q.copy`.
    Requested,
    /// A command at `needed_at` uses the buffer in `mode`, and the copy there was stale.
    Stale {
        needed_at: Place,
        mode: Mode,
    },
    /// A modified buffer died.
    WriteBack,
    /// Shared memory was touched where it was not.
    Migration,
    Prefetch,
    /// DPC++ inserted it, and its dump does not say why.
    Dumped,
}

/// A slice that a command uses, in elements.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Access {
    pub memory: MemoryId,
    pub range: Range<u64>,
    pub mode: Mode,
}

/// A dependency of a command on an earlier one.
///
/// The log holds no re-links, because they follow from one rule: once `on` is deleted the edge points at
/// `allocation`, and it goes altogether when it names no allocation or that allocation is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    /// May be deleted already, as events outlive their nodes.
    pub on: CommandId,
    pub cause: Cause,
    pub memory: Option<MemoryId>,
    pub allocation: Option<CommandId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    Raw,
    War,
    Waw,
    Allocation,
    Event,
    QueueOrder,
    DefaultStream,
    Barrier,
    LeafLimit,
    Horizon,
    Migration,
    /// A release waits for its buffer's leaves.
    Lifetime,
    /// An imported edge: a dump gives only the mode in which the later command uses the buffer.
    #[strum(to_string = "{0}")]
    Dumped(super::DumpedMode),
    /// An edge of a launched graph.
    Graph,
}

impl Cause {
    /// Whether the edge is this runtime's choice, not something that the program requires.
    pub fn is_choice(self) -> bool {
        matches!(self, Cause::LeafLimit | Cause::Horizon | Cause::Migration)
    }
}

/// What keeps a command from being enqueued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hold {
    /// The live host accessor that this `host_access` command made.
    Accessor(CommandId),
    HostTask(CommandId),
    /// A dependency that is itself held back.
    Dependency(CommandId),
}

/// One of a device's slots for running commands, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Engine {
    Compute(DeviceId, u32),
    Copy(DeviceId, u32),
}

/// The last thing that a command was waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StartReason {
    Submitted,
    Dependency(CommandId),
    /// Every engine was busy until this command finished.
    Engine(CommandId),
    /// The host accessor of this `host_access` command died.
    AccessorEnded(CommandId),
    /// A non-zero `schedule` delayed it, or `choices` did.
    Schedule,
}
