//! What a run did and why, as typed events. It knows nothing of who reads it.

mod command;
mod dump;
mod event;
mod graph;
pub mod history;
pub mod launch;
mod live_nodes;
mod memory;
mod names;
mod network;
mod recorded;
mod source;
mod timing;
mod workspace;

pub use command::{
    Access, Cause, CommandInfo, CommandKind, CopyInfo, CopyReason, Edge, Engine, Hold, Route, StartReason,
};
pub use dump::{DumpInfo, DumpedKind, DumpedMode};
pub use event::{
    CleanupTrigger, Contender, DeviceSummary, Event, LeafExit, LeafList, Lock, Object, RunSummary, Step, Verdict,
    WaitKind, WaitLink, Waiter,
};
pub use graph::{GraphEvent, GraphId, GraphLaunch, GraphNode, GraphNodeKind, GraphTemplate};
pub use history::{History, State};
pub use live_nodes::LiveNodes;
pub use memory::{Block, BlockPurpose, MemoryEvent, MemoryInfo, MemoryKind};
pub use names::Names;
pub use network::{Candidate, Cut, LoadId, NetworkEvent, Part, Partition, Placement};
pub use recorded::{
    Activity, Frame, Gap, HeldSegment, IdleCause, OperatorTime, RecordedEvent, RecordedLaunch, Recording, Shortage,
    Stack,
};
pub use source::Source;
pub use timing::{PageMove, Term, TimeCause};
pub use workspace::{Borrow, Lender, WorkCall, WorkItem, WorkLayout, WorkOperation, WorkspaceEvent, WorkspaceId};
