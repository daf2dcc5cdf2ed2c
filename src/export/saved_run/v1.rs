//! Version 1 of the saved run, frozen. It stored each variant as its position, so nothing here may be added or moved.
//!
//! These types exist only to give the positions their names, under which the current types then read them.

use serde::{Deserialize, Serialize};
use std::ops::Range;

macro_rules! schema {
    ($($item:item)*) => { $(#[derive(Deserialize, Serialize)] $item)* };
}

schema! {
    pub struct Header { source: String, overrides: Vec<String>, backend: String, step: u64 }
    pub enum Event {
        Began { settings: Settings, devices: Vec<DeviceSpec> },
        Ended(RunSummary),
        Statement { thread: u32, site: Site, depth: u32, time_ns: u64 },
        DumpOpened(DumpInfo), TearingDown,
        Printed { thread: u32, text: String },
        Found(Finding), Caught(Finding),
        Named { object: Object, name: String },
        Called { thread: u32, function: String, arguments: String },
        Returned { thread: u32, result: String, failed: bool },
        KernelLoaded { thread: u32, kernel: String, device: u32, compiled: bool },
        PeersRead { thread: u32, owner: u32, peers: Vec<u32> },
        PeerAccess { device: u32, peer: u32, enabled: bool },
        QueueCreated { queue: u32, device: u32, number: u32, in_order: bool, stream: bool, non_blocking: bool },
        ThreadStarted { thread: u32, parent: Option<u32>, task: Option<u32>, time_ns: u64 },
        ThreadEnded { thread: u32, time_ns: u64 },
        LockContended { thread: u32, lock: Lock, holder: u32, time_ns: u64 },
        Locked { thread: u32, lock: Lock, time_ns: u64 },
        Unlocked { thread: u32, lock: Lock, time_ns: u64 },
        WaitBegan { thread: u32, kind: WaitKind, site: Site, time_ns: u64 },
        WaitEnded { thread: u32, kind: WaitKind, site: Site, last: Option<u32>, time_ns: u64 },
        Deadlocked { cycle: Vec<WaitLink> },
        Submitted(CommandInfo),
        Enqueued { command: u32 },
        Ready { command: u32, time_ns: u64 },
        Started { command: u32, engine: Option<Engine>, reason: StartReason, time_ns: u64 },
        Chunk { command: u32, index: u64, time_ns: u64 },
        Finished { command: u32, failed: bool, time_ns: u64 },
        Measured { command: u32, nanoseconds: u64 },
        AccessorEnded { command: u32 },
        LeafAdded { command: u32, memory: u32, list: LeafList },
        LeafRemoved { command: u32, memory: u32, list: LeafList, exit: LeafExit },
        CleanupBegan { trigger: CleanupTrigger },
        Visited { command: u32, via: Option<u32>, verdict: Verdict },
        Relinked, Settled, Memory(MemoryEvent), Workspace(WorkspaceEvent), Network(NetworkEvent),
    }
    pub struct Settings {
        cleanup: CleanupPolicy, leaf_limit: u32, tracking: Tracking, coherence: Coherence, allocator: AllocatorKind,
        launch_blocking: bool, locking: Locking, staging_size: u64, schedule: i64,
    }
    pub struct DeviceSpec {
        name: String, memory: u64, reports_memory: bool, heap: u64, bandwidth: u64, link_bandwidth: u64,
        peer_bandwidth: u64, launch_latency: u64, concurrent_kernels: u32, copy_engines: u32,
        target: [(u64, Provenance); 6],
    }
    pub struct RunSummary {
        finished: bool, simulated_ns: u64, commands: u64, peak_nodes: u64, final_nodes: u64,
        devices: Vec<DeviceSummary>,
    }
    pub struct Site { line: u32, library_line: Option<u32> }
    pub struct DumpInfo { file: String, number: u32, files: u32 }
    pub struct Finding {
        code: Code, line: u32, column: Option<u32>, related_lines: Vec<u32>, message: String, commands: Vec<u32>,
    }
    pub enum Object { Memory(u32), Queue(u32), Thread(u32), Mutex(u32), Event(u32) }
    pub enum Lock { Context(u32), Stream(u32), Mutex(u32) }
    pub enum WaitKind {
        Event(u32), Queue(u32), Device(u32), HostAccessor(u32), BufferDeath(u32), PageableCopy(u32), Migration(u32),
        LaunchBlocking(u32), FreeSync(u32), WorkspaceGrowth(u32), ProgramEnd, Join(u32),
    }
    pub struct WaitLink { waiter: Waiter, line: u32 }
    pub struct CommandInfo {
        id: u32, kind: CommandKind, name: Option<String>, site: Site, thread: u32, place: Place, queue: Option<u32>,
        submitted_ns: u64, accesses: Vec<Access>, edges: Vec<Edge>, held: Option<Hold>,
    }
    pub enum Engine { Compute(u32, u32), Copy(u32, u32) }
    pub enum StartReason { Submitted, Dependency(u32), Engine(u32), AccessorEnded(u32), Schedule }
    pub enum LeafList { Read, Write }
    pub enum LeafExit { Replaced(u32), Overflow(u32), Horizon(u32), BufferDied }
    pub enum CleanupTrigger { Wait(WaitKind), Enqueue, Horizon(u32), MemoryEnded(u32), Imported }
    pub enum Verdict { Deleted, KeptAllocation, KeptLeaf, KeptAccessor }
    pub enum MemoryEvent {
        Created(MemoryInfo),
        Current { memory: u32, range: Range<u64>, places: Vec<Place> },
        Ended { memory: u32 },
        BlockTaken(Block),
        BlockAwaitsFree { block: u32 },
        BlockFreed { block: u32 },
        SegmentTaken { device: u32, addresses: Range<u64> },
        SegmentReturned { device: u32, addresses: Range<u64> },
        Refused { device: u32, requested: u64, needed: u64, free: u64, largest_hole: u64, cached: u64, site: Site },
        HeapPages { device: u32, pages: u32, used: Vec<Range<u32>> },
    }
    pub enum WorkspaceEvent {
        Borrowed(Borrow),
        LookedUp { workspace: u32, item: u32, routine: Option<String> },
        Returned { workspace: u32 },
        Growing { queue: u32, device: u32, from: u64, to: u64 },
        Fixed { queue: u32, memory: u32, bytes: u64 },
        Sized { bytes: u64 },
    }
    pub enum NetworkEvent {
        Partitioned(Partition), Placed(Placement),
        Loaded { load: u32 },
        RolledBack { load: u32, bytes: u64 },
        Dispatched { load: u32, replica: u32, outstanding: Vec<u32> },
        Evicted { load: u32 },
        Ranked { candidates: Vec<Candidate>, site: Site },
    }
    pub enum CleanupPolicy { Wait, None, Enqueue, Horizon }
    pub enum Tracking { Whole, Ranges }
    pub enum Coherence { Single, Replicas }
    pub enum AllocatorKind { FirstFit, Caching }
    pub enum Locking { Ordered, Nested }
    pub enum Provenance { Declared, Queried, Assumed }
    pub struct DeviceSummary { peak_bytes: u64, final_bytes: u64 }
    #[serde(rename_all = "snake_case")]
    pub enum Code {
        Syntax, Name, Type, Wgsl, Assertion, OutOfBounds, DoubleFree, WorkspaceTooSmall, LaunchFailed, InvalidValue,
        OutOfMemory, WrongDevice, Busy, Deadlock, Limit, DeviceLost, Race, UseAfterFree, StaleHostAccess, KernelRace,
        Leak, UninitialisedRead, UnrecordedEvent, NeedlessCopy, NeedlessWait, FalseDependency, PageableCopy,
        StagedPeerCopy,
    }
    pub enum Waiter { Thread(u32), Command(u32), Lock(Lock), Accessor(u32) }
    pub enum CommandKind {
        Kernel { over: [u32; 3], workgroup: [u32; 3] },
        Copy(CopyInfo),
        Fill { memory: u32 },
        Alloc { memory: u32, bytes: u64 },
        Release { memory: u32, allocation: u32 },
        HostAccess { memory: u32 },
        HostTask, Barrier,
        Record { event: u32 },
        WaitEvent,
        Prefetch { memory: u32 },
        Horizon, Dumped(DumpedKind),
    }
    pub enum Place { Host, Device(u32) }
    pub struct Access { memory: u32, range: Range<u64>, mode: Mode }
    pub struct Edge { on: u32, cause: Cause, memory: Option<u32>, allocation: Option<u32> }
    pub enum Hold { Accessor(u32), HostTask(u32), Dependency(u32) }
    pub struct MemoryInfo { id: u32, kind: MemoryKind, element: Element, len: u64, site: Site }
    pub struct Block {
        id: u32, device: u32, address: u64, bytes: u64, requested: u64, purpose: BlockPurpose, memory: Option<u32>,
        site: Site,
    }
    pub struct Borrow { workspace: u32, queue: u32, layout: WorkLayout, lender: Lender, site: Site }
    pub struct Partition {
        load: u32, network: String, widths: Vec<u64>, batch: u64, capacity: u64, cut: Cut, parts: Vec<Part>,
        replicas: u32, site: Site,
    }
    pub struct Placement {
        load: u32, parts: Vec<u32>, replica: u32, bytes: u64, candidates: Vec<Candidate>, chosen: Option<u32>,
    }
    pub struct Candidate { device: u32, free: u64, truly_free: u64, estimated: bool }
    pub struct CopyInfo { memory: u32, bytes: u64, from: Place, to: Place, route: Route, reason: CopyReason }
    pub enum DumpedKind { Map, Unmap, Copy, Fill, Release, Empty, Other }
    pub enum Mode { Read, Write, ReadWrite, NoInit }
    pub enum Cause {
        Raw, War, Waw, Allocation, Event, QueueOrder, DefaultStream, Barrier, LeafLimit, Horizon, Migration,
        Lifetime, Dumped(DumpedMode),
    }
    pub enum MemoryKind { Array, Buffer, Device(u32), Pinned, Shared(u32) }
    pub enum Element { F32, I32, U32 }
    pub enum BlockPurpose { Buffer, Explicit, Heap, Workspace, Weights, Placeholder, Activation }
    pub struct WorkLayout { slots: Vec<u64>, items: Vec<WorkItem>, calls: Vec<WorkCall> }
    pub enum Lender {
        Block { memory: u32, offset: u64, capacity: u64, fixed: bool },
        Unneeded, Query,
        TooSmall { memory: u32, available: u64 },
    }
    pub enum Cut { Whole, ByMemory, Balanced }
    pub struct Part { layers: Range<u32>, constants: u64, input: u64, output: u64, activations: u64 }
    pub enum Route { Direct, Peer, StagedPageable { chunks: u64 }, StagedPeer { chunks: u64, unreachable: u32 } }
    pub enum CopyReason { Requested, Stale { needed_at: Place, mode: Mode }, WriteBack, Migration, Prefetch, Dumped }
    pub enum DumpedMode { Read, Write, ReadWrite, DiscardWrite, DiscardReadWrite, Unknown }
    pub struct WorkItem { name: String, bytes: u64, slot: u32 }
    pub struct WorkCall {
        operation: WorkOperation, depth: u32, routine: Option<String>, site: Site, bytes: u64, items: Range<u32>,
    }
    pub enum WorkOperation { Work, Merge, Join }
}
