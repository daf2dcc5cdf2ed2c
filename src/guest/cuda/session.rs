//! What the API remembers between a program's calls.

use super::capture::Capture;
use super::error::Status;
use super::events::Event;
use super::executables::Exec;
use super::graphs::Graph;
use super::launches::Configuration;
use super::managed::Advice;
use super::memory::Allocation;
use super::pools::Pool;
use super::registration::{Function, Symbol};
use super::streams::Stream;
use crate::model::{DeviceId, Line, MemoryId, ThreadId};
use crate::runtime::Queue;
use crate::runtime::capture::NodeIndex;
use std::collections::{BTreeMap, BTreeSet};

/// Objects by the number that the program holds as a pointer.
pub type Handles<T> = BTreeMap<u32, T>;

/// Below it lie null and the handles of the default streams.
const FIRST_HANDLE: u32 = 0x100;

#[derive(Default)]
pub struct Session {
    handles_given: u32,
    pub threads: BTreeMap<ThreadId, Thread>,
    pub contexts: BTreeMap<DeviceId, Context>,
    /// Whether stream 0 is each thread's own default stream.
    pub per_thread_default: bool,
    pub streams: Handles<Stream>,
    pub events: Handles<Event>,
    pub pools: Handles<Pool>,
    pub graphs: Handles<Graph>,
    /// Each node's graph, and its place there.
    pub nodes: Handles<(u32, NodeIndex)>,
    pub execs: Handles<Exec>,
    /// By the handle of the graph that each is making.
    pub captures: Handles<Capture>,
    /// The live ones, by address.
    pub allocations: BTreeMap<u32, Allocation>,
    /// Memory that the program has freed, and that a graph may still allocate again.
    pub freed_by_graphs: BTreeSet<u32>,
    pub advice: BTreeMap<MemoryId, Advice>,
    /// Kernels and device variables, by the address that stands for them in host code.
    pub functions: BTreeMap<u32, Function>,
    pub symbols: BTreeMap<u32, Symbol>,
    pub ranges_begun: u32,
    pub open_ranges: BTreeSet<u32>,
}

#[derive(Default)]
pub struct Thread {
    pub device: DeviceId,
    pub last_error: Status,
    pub capture_mode: u32,
    pub default_streams: BTreeMap<DeviceId, Queue>,
    /// Those of the `<<<>>>` whose arguments are being worked out.
    pub configurations: Vec<Configuration>,
    /// Whether the next launch is a `<<<>>>`.
    pub in_chevrons: bool,
    pub runs_host_function: bool,
    pub ranges: Vec<u32>,
}

/// What a reset of the device forgets.
#[derive(Default)]
pub struct Context {
    /// A kernel's fault, and the line of its launch.
    pub fault: Option<(Status, Line)>,
    pub flags: u32,
    pub limits: BTreeMap<u32, u32>,
    pub cache_preference: u32,
    pub peers: BTreeSet<DeviceId>,
    pub default_pool: Option<u32>,
    pub chosen_pool: Option<u32>,
    pub knows_managed_variables: bool,
}

impl Session {
    /// No handle comes twice, so one that was destroyed is always noticed.
    pub fn new_handle(&mut self) -> u32 {
        self.handles_given += 1;
        FIRST_HANDLE + self.handles_given
    }
}
