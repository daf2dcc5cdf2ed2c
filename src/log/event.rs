//! The events of a run, in the order of simulated time.

use super::{CommandInfo, Engine, MemoryEvent, StartReason};
use crate::model::{
    CommandId, DeviceId, DeviceSpec, EventId, Finding, Line, MemoryId, MutexId, Name, QueueId, Settings, Site, ThreadId,
};
use serde::{Deserialize, Serialize};

/// A position in the log: step `n` is the state after its first `n` events.
pub type Step = u64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// Always first. The targets are resolved.
    Began {
        settings: Box<Settings>,
        devices: Vec<DeviceSpec>,
    },
    /// Always last, unless the run was stopped from outside.
    Ended(Box<RunSummary>),

    /// A thread is about to run a statement, `depth` calls down. What follows, up to the next one, is its effect.
    Statement {
        thread: ThreadId,
        site: Site,
        depth: u32,
        time_ns: u64,
    },
    /// In an imported log, each `Statement` is followed by this, and then by what the file changes.
    DumpOpened(Box<super::DumpInfo>),
    /// What a snapshot, a trace or a CUDA graph holds that a run does not.
    Recorded(super::RecordedEvent),
    /// The main thread is past its last statement: threads are joined, variables destroyed and queues drained.
    TearingDown,
    Printed {
        thread: ThreadId,
        text: String,
    },
    /// A line on standard error.
    PrintedError {
        thread: ThreadId,
        text: String,
    },
    /// A compiled program's `main` returned this, or passed it to `exit`.
    Exited {
        status: i32,
    },
    Found(Box<Finding>),
    /// A `try` caught this error, so it is no finding.
    Caught(Box<Finding>),
    /// An object got its label. It comes soon after the object's creation, and at most once.
    Named {
        object: Object,
        name: Name,
    },

    /// A call into the runtime, for the API trace.
    Called {
        thread: ThreadId,
        function: Name,
        arguments: String,
    },
    /// The end of the thread's innermost call: its result, or its error's code if `failed`.
    Returned {
        thread: ThreadId,
        result: String,
        failed: bool,
    },
    /// A kernel is about to run on a device for the first time. `compiled` is false if an equal target had it cached.
    KernelLoaded {
        thread: ThreadId,
        kernel: Name,
        device: DeviceId,
        compiled: bool,
    },
    /// The devices that may reach `owner`'s memory, as a copy read them to choose its route.
    PeersRead {
        thread: ThreadId,
        owner: DeviceId,
        peers: Vec<DeviceId>,
    },
    PeerAccess {
        device: DeviceId,
        peer: DeviceId,
        enabled: bool,
    },
    /// `number` counts a device's queues; its default stream is 0.
    QueueCreated {
        queue: QueueId,
        device: DeviceId,
        number: u32,
        in_order: bool,
        stream: bool,
        non_blocking: bool,
    },

    /// `task` is the host task that the thread runs, if any. The main thread has no parent.
    ThreadStarted {
        thread: ThreadId,
        parent: Option<ThreadId>,
        task: Option<CommandId>,
        time_ns: u64,
    },
    ThreadEnded {
        thread: ThreadId,
        time_ns: u64,
    },
    /// The lock is held, so the thread stops until its `Locked`.
    LockContended {
        thread: ThreadId,
        lock: Lock,
        holder: ThreadId,
        time_ns: u64,
    },
    Locked {
        thread: ThreadId,
        lock: Lock,
        time_ns: u64,
    },
    Unlocked {
        thread: ThreadId,
        lock: Lock,
        time_ns: u64,
    },
    WaitBegan {
        thread: ThreadId,
        kind: WaitKind,
        site: Site,
        time_ns: u64,
    },
    /// Comes after the wait's cleanup. `last` is the awaited command that finished last, if the thread had to stop.
    WaitEnded {
        thread: ThreadId,
        kind: WaitKind,
        site: Site,
        last: Option<CommandId>,
        time_ns: u64,
    },
    /// Each link waits for the next, and the last for the first. The `deadlock` finding follows.
    Deadlocked {
        cycle: Vec<WaitLink>,
    },

    /// Under `choices`, several things could go next. `number` counts such points, and `chosen` is a position.
    Chose {
        number: u32,
        offered: Vec<Contender>,
        chosen: u32,
    },

    Submitted(Box<CommandInfo>),
    /// A compiled kernel has run. It comes at the command's start.
    Launched(Box<super::launch::LaunchRecord>),
    /// A command that was held back no longer is.
    Enqueued {
        command: CommandId,
    },
    /// Its dependencies have finished, but it must wait for an engine or for the schedule.
    Ready {
        command: CommandId,
        time_ns: u64,
    },
    /// Allocations, barriers and host work take no engine.
    Started {
        command: CommandId,
        engine: Option<Engine>,
        reason: StartReason,
        time_ns: u64,
    },
    /// What its duration is made of. Only a device with a preset or with the finer cost keys logs this.
    Timed {
        command: CommandId,
        terms: Vec<super::Term>,
    },
    /// Chunk `index` of a staged copy enters staging buffer `index % 2`, while the one before leaves the other.
    /// A long copy logs its first chunks and its last.
    Chunk {
        command: CommandId,
        index: u64,
        time_ns: u64,
    },
    Finished {
        command: CommandId,
        failed: bool,
        time_ns: u64,
    },
    /// Real time on the adapter. It is the only event that differs between runs of one program.
    Measured {
        command: CommandId,
        nanoseconds: u64,
    },
    /// The host accessor that this `host_access` command made has died.
    AccessorEnded {
        command: CommandId,
    },

    LeafAdded {
        command: CommandId,
        memory: MemoryId,
        list: LeafList,
    },
    LeafRemoved {
        command: CommandId,
        memory: MemoryId,
        list: LeafList,
        exit: LeafExit,
    },

    /// Every deletion is a sequence: this, a `Visited` per node, `Relinked` if any was deleted, and `Settled`.
    CleanupBegan {
        trigger: CleanupTrigger,
    },
    /// `via` is the node whose edge led here; a walk's roots have none.
    Visited {
        command: CommandId,
        via: Option<CommandId>,
        verdict: Verdict,
    },
    /// Edges to the deleted nodes now follow the rule given on [`super::Edge`].
    Relinked,
    /// The deleted nodes are gone.
    Settled,

    Memory(MemoryEvent),
    Workspace(super::WorkspaceEvent),
    Network(super::NetworkEvent),
    Graph(super::GraphEvent),

    /// The program names a stretch of its own time, with NVTX or ROCTX. `range` counts them from 1.
    RangeBegan {
        thread: ThreadId,
        range: u32,
        name: Name,
        time_ns: u64,
    },
    /// A range that never ends lasts as long as the run. A mark is a range that ends at once.
    RangeEnded {
        range: u32,
        time_ns: u64,
    },
}

impl Event {
    /// The command that it happens to.
    pub fn command(&self) -> Option<CommandId> {
        match *self {
            Event::Submitted(ref info) => Some(info.id),
            Event::Launched(ref record) => Some(record.command),
            Event::Enqueued { command }
            | Event::Ready { command, .. }
            | Event::Started { command, .. }
            | Event::Timed { command, .. }
            | Event::Chunk { command, .. }
            | Event::Finished { command, .. }
            | Event::Measured { command, .. }
            | Event::AccessorEnded { command }
            | Event::LeafAdded { command, .. }
            | Event::LeafRemoved { command, .. }
            | Event::Visited { command, .. } => Some(command),
            _ => None,
        }
    }

    /// The simulated time at which it happened, if it says.
    pub fn time_ns(&self) -> Option<u64> {
        match self {
            Event::Statement { time_ns, .. }
            | Event::ThreadStarted { time_ns, .. }
            | Event::ThreadEnded { time_ns, .. }
            | Event::LockContended { time_ns, .. }
            | Event::Locked { time_ns, .. }
            | Event::Unlocked { time_ns, .. }
            | Event::WaitBegan { time_ns, .. }
            | Event::WaitEnded { time_ns, .. }
            | Event::Ready { time_ns, .. }
            | Event::Started { time_ns, .. }
            | Event::Chunk { time_ns, .. }
            | Event::RangeBegan { time_ns, .. }
            | Event::RangeEnded { time_ns, .. }
            | Event::Finished { time_ns, .. } => Some(*time_ns),
            Event::Submitted(info) => Some(info.submitted_ns),
            Event::Ended(summary) => Some(summary.simulated_ns),
            _ => None,
        }
    }
}

/// A command that is ready, or a thread that could go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Contender {
    Command(CommandId),
    Thread(ThreadId),
}

/// Something that takes its label from a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Object {
    Memory(MemoryId),
    Queue(QueueId),
    Thread(ThreadId),
    Mutex(MutexId),
    Event(EventId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Lock {
    Context(DeviceId),
    Stream(QueueId),
    Mutex(MutexId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WaitKind {
    Event(CommandId),
    Queue(QueueId),
    Device(DeviceId),
    HostAccessor(CommandId),
    // The program does not spell out the waits below.
    BufferDeath(MemoryId),
    PageableCopy(CommandId),
    Migration(CommandId),
    LaunchBlocking(QueueId),
    FreeSync(DeviceId),
    WorkspaceGrowth(DeviceId),
    ProgramEnd,
    /// For a thread, not a device: it cleans nothing up.
    Join(ThreadId),
    /// A call such as `cudaMemcpy` returns only once its command has finished.
    BlockingCall(CommandId),
    /// A copy from pageable memory is too large to stage at once. The host is held up, but learns nothing.
    Staging(CommandId),
    /// A full caching allocator waits for the frees in queue order, and tries again. It orders nothing.
    PendingFrees(DeviceId),
}

impl WaitKind {
    /// Whether the program asked for this wait, which gives it an entry in the report's `syncs`.
    pub fn is_explicit(self) -> bool {
        matches!(self, WaitKind::Event(_) | WaitKind::Queue(_) | WaitKind::Device(_) | WaitKind::HostAccessor(_))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaitLink {
    pub waiter: Waiter,
    pub line: Line,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Waiter {
    Thread(ThreadId),
    Command(CommandId),
    Lock(Lock),
    /// The live accessor of this `host_access` command.
    Accessor(CommandId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LeafList {
    Read,
    Write,
}

/// Why a command stopped being a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LeafExit {
    /// By this later writer or copy.
    Replaced(CommandId),
    /// The list was full when this command arrived.
    Overflow(CommandId),
    /// This horizon stands in for it.
    Horizon(CommandId),
    BufferDied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CleanupTrigger {
    /// The only kind that is a walk; the others list just what they delete.
    Wait(WaitKind),
    Enqueue,
    /// This horizon has run.
    Horizon(CommandId),
    /// A buffer died, or explicit memory was freed.
    MemoryEnded(MemoryId),
    /// An imported series of dumps no longer has these nodes.
    Imported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Deleted,
    KeptAllocation,
    /// The leaf events say of which buffers.
    KeptLeaf,
    /// Its host accessor still lives.
    KeptAccessor,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunSummary {
    /// Whether the program reached its end.
    pub finished: bool,
    pub simulated_ns: u64,
    pub commands: u64,
    pub peak_nodes: u64,
    pub final_nodes: u64,
    pub devices: Vec<DeviceSummary>,
}

/// Both figures include cached blocks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeviceSummary {
    pub peak_bytes: u64,
    pub final_bytes: u64,
}
