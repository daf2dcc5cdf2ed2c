//! The parts of one run, which its threads share.
//!
//! No part knows of the simulation or of `Host`: each takes what it needs as arguments. The methods of `Simulation` are
//! the steps that involve several parts, such as a submission.

use super::buffer::Buffers;
use super::cleanup::Horizons;
use super::clock::Clock;
use super::device::{Costs, Devices};
use super::event_writer::EventWriter;
use super::exchange::Exchange;
use super::execution::Execution;
use super::graph::Graph;
use super::hints::Hints;
use super::ids::Ids;
use super::ledger::Ledgers;
use super::memory::{Pager, Paging, Unfreed};
use super::race::RaceChecker;
use super::storage::{DataProbe, Store};
use super::threads::{Locks, Threads};
use super::{Command, Config, Result};
use crate::backend::WorkResults;
use crate::log::{DeviceSummary, Event, RunSummary};
use crate::model::{Code, Dialect, Finding, Limits, Line, Settings};
use std::cell::RefCell;
use std::rc::Rc;

/// One statement can log many events, so fuel alone would not bound their memory.
const MOST_UNSENT_EVENTS: usize = 1 << 16;

pub struct Simulation {
    pub settings: Settings,
    pub limits: Limits,
    pub dialect: Dialect,
    pub clock: Clock,
    pub ids: Ids,
    pub log: EventWriter,
    pub threads: Threads,
    pub locks: Locks,
    pub execution: Execution,
    pub graph: Graph,
    pub horizons: Horizons,
    pub races: RaceChecker,
    pub hints: Hints,
    pub devices: Devices,
    pub ledgers: Ledgers,
    pub paging: Paging,
    pub buffers: Buffers,
    pub unfreed: Unfreed,
    pub store: Rc<RefCell<Store>>,
    pub probe: DataProbe,
    pub exchange: Exchange,
    /// While a node of a launched graph is submitted: what it follows, in place of its queue's order.
    pub graph_edges: Option<Vec<Command>>,
    /// The error that ends the run.
    fatal: Option<Box<Finding>>,
}

impl Simulation {
    pub fn new(config: Config, moves_data: bool) -> Simulation {
        let Config { settings, devices, limits, record, dialect } = config;
        let mut log = EventWriter::new(record, limits.findings);
        log.push(Event::Began { settings: Box::new(settings.clone()), devices: devices.clone() });
        Simulation {
            clock: Clock::new(settings.clock_scale),
            ids: Ids::default(),
            log,
            threads: Threads::default(),
            locks: Locks::default(),
            execution: Execution::new(if settings.choices.is_some() { 0 } else { settings.schedule }),
            graph: Graph::new(settings.cleanup),
            horizons: Horizons::new(settings.cleanup),
            races: RaceChecker::new(dialect),
            hints: Hints::new(dialect),
            ledgers: Ledgers::new(&devices, &settings),
            paging: Paging::new(&devices, dialect),
            devices: Devices::new(devices, dialect),
            buffers: Buffers::new(dialect),
            unfreed: Unfreed::default(),
            store: Store::shared(moves_data, &limits),
            probe: DataProbe::default(),
            exchange: Exchange::default(),
            graph_edges: None,
            fatal: None,
            settings,
            limits,
            dialect,
        }
    }

    pub fn costs(&self) -> Costs<'_> {
        Costs { devices: &self.devices, is_in_graph: self.graph_edges.is_some() }
    }

    pub fn pager(&mut self) -> Pager<'_> {
        Pager { paging: &mut self.paging, ledgers: &mut self.ledgers, log: &mut self.log, devices: &self.devices }
    }

    /// Ends the run with this error, unless an earlier one has ended it.
    pub fn abort(&mut self, error: Box<Finding>) {
        self.fatal.get_or_insert(error);
    }

    pub fn is_aborted(&self) -> bool {
        self.fatal.is_some()
    }

    pub fn check_finding_limit(&mut self) {
        if let Some(error) = self.log.overflow() {
            self.abort(error);
        }
    }

    pub fn check_command_limit(&self, line: Line) -> Result<()> {
        let limit = self.limits.live_commands;
        let message = if self.graph.len().max(self.execution.len()) as u64 >= limit {
            format!("the limit is {limit} live commands. Wait now and then, so that finished ones can be cleaned up")
        } else if self.ids.next_command().0 >= 4_000_000_000 {
            "the limit is 4000000000 commands in one run".into()
        } else {
            return Ok(());
        };
        Err(Box::new(Finding::new(Code::Limit, line, message)))
    }

    /// Whether control must go back to the driver before anything else happens.
    #[inline]
    pub fn must_pause(&self) -> bool {
        self.exchange.is_out_of_fuel()
            || self.exchange.wants_results()
            || self.fatal.is_some()
            || !self.execution.handed_out.is_empty()
            || self.log.events.len() > MOST_UNSENT_EVENTS
            || self.store.borrow().is_backed_up()
    }

    pub fn receive_results(&mut self, results: WorkResults) {
        // A kernel's fault wins, since the kernel ran before whatever the host may have failed on since.
        self.fatal = self.exchange.receive(&mut self.log, results).or(self.fatal.take());
    }

    pub fn log_end(&mut self) {
        if let Some(error) = self.fatal.clone() {
            self.log.push(Event::Found(error));
        }
        self.exchange.log_measurements(&mut self.log);
        let describe = |device| DeviceSummary {
            peak_bytes: self.ledgers[device].peak(),
            final_bytes: self.ledgers[device].used(),
        };
        let summary = RunSummary {
            finished: self.fatal.is_none(),
            simulated_ns: self.clock.now(),
            commands: self.ids.next_command().0.into(),
            peak_nodes: self.graph.peak as u64,
            final_nodes: self.graph.len() as u64,
            devices: self.devices.ids().map(describe).collect(),
        };
        self.log.push(Event::Ended(Box::new(summary)));
    }
}
