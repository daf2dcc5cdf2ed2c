//! What a log holds beyond a run's own events when it was imported from a snapshot, a trace or a graph dump.

use super::Source;
use crate::model::{BlockId, CommandId, DeviceId, MemoryId, Name, Place, QueueId};
use serde::{Deserialize, Serialize};
use strum::{EnumCount, EnumIter};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RecordedEvent {
    /// Follows `Began`.
    Opened(Box<Recording>),
    /// Comes just before the `Submitted` of its command.
    Launched(Box<RecordedLaunch>),
    /// Its finding follows.
    OutOfMemory(Box<Shortage>),
}

/// What is known of a file as a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    pub source: Source,
    pub file: Name,
    /// What the file leaves out, and what was assumed in its place.
    pub notes: Vec<String>,
    /// Only in the replay of a snapshot: the most that each device had reserved in the recording.
    pub recorded_peaks: Option<Vec<u64>>,
    pub frames: Vec<Frame>,
    /// In a snapshot, a block's memory is the stack that asked for it: a `MemoryId` is a position here.
    pub stacks: Vec<Stack>,
    /// The kernels' full names.
    pub kernels: Vec<Name>,
    /// For each device of a trace.
    pub activity: Vec<Activity>,
    /// Each command on it, with its duration.
    pub critical_path: Vec<(CommandId, u64)>,
    /// The costliest first.
    pub operators: Vec<OperatorTime>,
}

impl Recording {
    /// The innermost frame first.
    pub fn stack(&self, memory: MemoryId) -> impl Iterator<Item = &Frame> {
        let frames = self.stacks.get(memory.index()).into_iter().flat_map(|stack| &stack.frames);
        frames.filter_map(|&frame| self.frames.get(frame as usize))
    }

    /// The frame that names a stack.
    pub fn own_frame(&self, memory: MemoryId) -> Option<&Frame> {
        self.frames.get(self.stacks.get(memory.index())?.own? as usize)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Frame {
    pub file: Name,
    pub line: u32,
    pub function: Name,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stack {
    pub name: Name,
    /// Positions in [`Recording::frames`], like `own`.
    pub frames: Vec<u32>,
    pub own: Option<u32>,
}

/// What a trace or a graph dump says of one command.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedLaunch {
    /// The innermost operator that was running on the host.
    pub operator: Option<Name>,
    /// The outermost, if that is another.
    pub within: Option<Name>,
    /// Such as `cudaLaunchKernel`.
    pub call: Option<Name>,
    /// A position in [`Recording::kernels`].
    pub kernel: Option<u32>,
    /// A kernel's blocks, and the threads of each.
    pub shape: Option<([u32; 3], [u32; 3])>,
    pub bytes: Option<u64>,
    /// Where a copy reads, and where it writes.
    pub ends: Option<(Place, Place)>,
    /// Whether one of those is pageable host memory, if the file says.
    pub is_pageable: Option<bool>,
}

/// The commands of a trace that one operator launched, or one call outside any operator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OperatorTime {
    pub name: Option<Name>,
    pub total_ns: u64,
    pub commands: u32,
    pub first: CommandId,
}

/// Where a device's memory was when a request failed. The five parts add up to `reserved`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shortage {
    pub device: DeviceId,
    pub stream: QueueId,
    pub stack: MemoryId,
    pub requested: u64,
    /// The segment that would have served it.
    pub needed: u64,
    pub reserved: u64,
    pub live: u64,
    /// Freed by the program, and kept until another stream has finished with it.
    pub awaiting_free: u64,
    /// Free, in segments of this stream that also hold a block.
    pub pinned: u64,
    /// Free, in the pools of other streams and of CUDA graphs.
    pub other_streams: u64,
    /// Segments of this stream that hold no block.
    pub idle: u64,
    /// The largest free piece in the request's own pool.
    pub largest_free: u64,
    /// What the driver said was free. None in a replay.
    pub device_free: Option<u64>,
    /// The segments with most free bytes among those that blocks hold, the worst first.
    pub holds: Vec<HeldSegment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldSegment {
    pub address: u64,
    pub bytes: u64,
    pub free: u64,
    pub block_count: u32,
    /// The largest few.
    pub blocks: Vec<BlockId>,
}

/// How a device of a trace spent the time from its first command's start to its last one's end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub busy_ns: u64,
    /// By [`IdleCause`].
    pub idle_ns: [u64; IdleCause::COUNT],
    /// The longest few, the worst first.
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub start_ns: u64,
    pub duration_ns: u64,
    /// What most of it was spent on.
    pub cause: IdleCause,
    /// The command that ended it.
    pub next: CommandId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumCount, EnumIter, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum IdleCause {
    /// The host had not launched the next command yet.
    Host,
    /// Likewise, but it had been waiting for the device until then.
    AfterWait,
    /// The next command's launch had begun.
    Launch,
    /// The next command waited for one on another device.
    OtherDevice,
    /// The trace lacks the call that launched the next command.
    Unknown,
}
