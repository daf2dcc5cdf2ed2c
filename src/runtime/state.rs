//! Everything that the threads of one run share.

use super::buffer::{AccessorAudit, LeafChange};
use super::cleanup::Horizons;
use super::device::Device;
use super::exchange::Exchange;
use super::execution::Execution;
use super::graph::Graph;
use super::hints::WaitHints;
use super::memory::{Memory, Paging, Store};
use super::network::Networks;
use super::probe::Probing;
use super::race::Chains;
use super::recorder::EventWriter;
use super::threads::{Locks, Threads};
use super::transfers::Transfers;
use super::workspace::Workspaces;
use super::{Config, Result};
use crate::log::{DeviceSummary, Event, GraphId, RunSummary};
use crate::model::{
    BlockId, Code, CommandId, DeviceId, Dialect, EventId, Finding, Limits, Line, MemoryId, QueueId, Settings,
};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

pub struct State {
    pub settings: Settings,
    pub limits: Limits,
    pub dialect: Dialect,
    /// Simulated nanoseconds.
    pub now: u64,
    pub recorder: EventWriter,
    pub threads: Threads,
    pub locks: Locks,
    pub execution: Execution,
    pub graph: Graph,
    pub horizons: Horizons,
    pub chains: Chains,
    pub devices: Vec<Device>,
    pub store: Rc<RefCell<Store>>,
    pub exchange: Exchange,
    pub probing: Option<Probing>,
    /// The buffers that are alive.
    pub buffers: BTreeMap<MemoryId, Memory>,
    /// Explicit memory that the program has yet to free.
    pub unfreed: BTreeMap<MemoryId, Memory>,
    pub excuses_leaks: bool,
    /// Empty between submissions, and kept only to spare each an allocation.
    pub leaf_changes: Vec<LeafChange>,
    pub accessor_audit: AccessorAudit,
    pub transfers: Transfers,
    pub paging: Paging,
    pub wait_hints: WaitHints,
    pub workspaces: Workspaces,
    pub networks: Networks,
    /// The error that ends the run.
    pub fatal: Option<Box<Finding>>,
    pub next_command: CommandId,
    pub next_memory: MemoryId,
    pub next_block: BlockId,
    pub next_queue: QueueId,
    pub next_event: EventId,
    pub next_graph: GraphId,
    /// While a node of a launched graph is submitted: what it follows, in place of its queue's order.
    pub graph_edges: Option<Vec<super::Command>>,
}

impl State {
    pub fn new(config: Config, moves_data: bool) -> State {
        let Config { settings, devices, limits, record, dialect } = config;
        let mut recorder = EventWriter::new(record, limits.findings);
        recorder.push(Event::Began { settings: Box::new(settings.clone()), devices: devices.clone() });
        State {
            now: 0,
            recorder,
            threads: Threads::default(),
            locks: Locks::default(),
            execution: Execution::new(if settings.choices.is_some() { 0 } else { settings.schedule }),
            graph: Graph::new(settings.cleanup),
            horizons: Horizons::default(),
            chains: Chains::default(),
            devices: devices.into_iter().map(|spec| Device::new(spec, dialect, &settings)).collect(),
            store: Store::shared(moves_data, &limits),
            exchange: Exchange::default(),
            probing: None,
            buffers: BTreeMap::new(),
            unfreed: BTreeMap::new(),
            excuses_leaks: false,
            leaf_changes: Vec::new(),
            accessor_audit: AccessorAudit::default(),
            transfers: Transfers::default(),
            paging: Paging::default(),
            wait_hints: WaitHints::default(),
            workspaces: Workspaces::default(),
            networks: Networks::default(),
            fatal: None,
            next_command: CommandId(0),
            next_memory: MemoryId(0),
            next_block: BlockId(0),
            next_queue: QueueId(0),
            next_event: EventId(0),
            next_graph: GraphId(0),
            graph_edges: None,
            settings,
            limits,
            dialect,
        }
    }

    pub fn device_ids(&self) -> impl Iterator<Item = DeviceId> + use<> {
        (0..self.devices.len() as u32).map(DeviceId)
    }

    /// Ends the run with this error, unless an earlier one has ended it.
    pub fn abort(&mut self, error: Box<Finding>) {
        self.fatal.get_or_insert(error);
    }

    pub fn check_command_limit(&self, line: Line) -> Result<()> {
        let limit = self.limits.live_commands;
        let message = if self.graph.len().max(self.execution.unfinished()) as u64 >= limit {
            format!("the limit is {limit} live commands. Wait now and then, so that finished ones can be cleaned up")
        } else if self.next_command.0 >= 4_000_000_000 {
            "the limit is 4000000000 commands in one run".into()
        } else {
            return Ok(());
        };
        Err(Box::new(Finding::new(Code::Limit, line, message)))
    }

    pub fn summary(&self) -> RunSummary {
        let describe =
            |device: &Device| DeviceSummary { peak_bytes: device.ledger.peak, final_bytes: device.ledger.used() };
        RunSummary {
            finished: self.fatal.is_none(),
            simulated_ns: self.now,
            commands: self.next_command.0.into(),
            peak_nodes: self.graph.peak as u64,
            final_nodes: self.graph.len() as u64,
            devices: self.devices.iter().map(describe).collect(),
        }
    }
}
