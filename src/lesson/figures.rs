//! The figures of a run that goals are about, gathered from its events as they come.

use super::code::code_of;
use crate::log::launch::LaunchFigures;
use crate::log::{CommandInfo, CommandKind, CopyReason, Event, MemoryEvent, MemoryKind, RunSummary, WaitKind};
use crate::model::{Code, CommandId, DeviceSpec, Name, Severity};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunFigures {
    /// The main text, without comments or layout.
    pub code: String,
    pub devices: Vec<DeviceSpec>,
    /// None until the run has ended.
    pub summary: Option<RunSummary>,
    pub output: Vec<String>,
    /// Each with its line.
    pub findings: Vec<(Code, u32)>,
    pub copies: u64,
    pub copied_bytes: u64,
    /// The copies and fills that the program asked for. Their `work` is the bytes copied.
    pub transfers: Tally,
    /// By label. Their `work` is their threads.
    pub launches: BTreeMap<Name, Tally>,
    /// How many buffers and allocations there were of each size.
    pub sizes: BTreeMap<u64, u64>,
    /// The allocations that no pool served.
    pub allocations: u64,
    pub waits: u64,
    /// The functions of the runtime that it called.
    pub calls: BTreeSet<Name>,
    /// From the start of the first kernel, copy or fill to the end of the last.
    pub span_ns: Option<(u64, u64)>,
    pub kernel_ns: u64,
    /// The most sectors for each request that any compiled kernel needed.
    pub sectors: f64,
    pub bank_conflicts: u64,
    running: FxHashMap<CommandId, Running>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub count: u64,
    pub work: u64,
    /// Leaves out what the finer cost model timed, as that depends on what else was running.
    pub simulated_ns: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Running {
    kernel: Option<Name>,
    is_tallied: bool,
    /// Set if it took an engine.
    start_ns: Option<u64>,
}

impl RunFigures {
    /// For a run of this main text.
    pub fn of(text: &str) -> RunFigures {
        RunFigures { code: code_of(text), ..RunFigures::default() }
    }

    /// How this run's ending or output differs from the `usual` one's, if it does. `slowed` is the usual run under
    /// another `clock_scale`: a line that differs there only tells the time, which any other order changes.
    pub fn departure_from(&self, usual: &RunFigures, slowed: &RunFigures) -> Option<String> {
        if self.fatal_finding() != usual.fatal_finding() {
            return Some(match self.fatal_finding() {
                Some((code, line)) => format!("the run ends in {} on line {line}", code.to_string().replace('_', " ")),
                None => "the run reaches its end".into(),
            });
        }
        let lines = self.output.len().max(usual.output.len());
        let differs = |run: &RunFigures, line| run.output.get(line) != usual.output.get(line);
        let line = (0..lines).find(|&line| differs(self, line) && !differs(slowed, line))?;
        let quote = |run: &RunFigures| {
            run.output
                .get(line)
                .map_or("nothing".into(), |text| format!("“{}”", text.chars().take(80).collect::<String>()))
        };
        Some(format!("it prints {} in place of {}", quote(self), quote(usual)))
    }

    /// What ended the run early, and its line.
    pub fn fatal_finding(&self) -> Option<(Code, u32)> {
        let is_finished = self.summary.as_ref().is_some_and(|summary| summary.finished);
        self.findings.iter().rev().find(|(code, _)| !is_finished && code.severity() == Severity::Error).copied()
    }

    pub fn observe(&mut self, event: &Event) {
        match event {
            Event::Began { devices, .. } => self.devices.clone_from(devices),
            Event::Ended(summary) => self.summary = Some((**summary).clone()),
            Event::Printed { text, .. } => self.output.push(text.clone()),
            Event::Found(finding) => self.findings.push((finding.code, finding.line.number)),
            Event::Called { function, .. } if !self.calls.contains(function) => _ = self.calls.insert(function.clone()),
            Event::WaitBegan { kind, .. } if kind.is_explicit() || matches!(kind, WaitKind::LaunchBlocking(_)) => {
                self.waits += 1;
            }
            Event::Memory(MemoryEvent::Created(info)) if info.kind != MemoryKind::Array => {
                *self.sizes.entry(info.bytes()).or_default() += 1;
            }
            Event::Memory(MemoryEvent::PagesMoved { bytes, .. }) => self.copied_bytes += bytes,
            Event::Launched(launch) => self.note_figures(&launch.figures),
            Event::Submitted(command) => self.note_submission(command),
            Event::Started { command, time_ns, engine: Some(_), .. } => {
                self.running.entry(*command).or_default().start_ns = Some(*time_ns);
                self.span_ns.get_or_insert((*time_ns, *time_ns));
            }
            Event::Timed { command, .. } => _ = self.running.entry(*command).and_modify(|it| it.is_tallied = false),
            Event::Finished { command, time_ns, .. } => self.note_end(*command, *time_ns),
            _ => {}
        }
    }

    fn tally(&mut self, kernel: Option<Name>) -> &mut Tally {
        match kernel {
            Some(name) => self.launches.entry(name).or_default(),
            None => &mut self.transfers,
        }
    }

    fn note_submission(&mut self, command: &CommandInfo) {
        if let CommandKind::Copy(copy) = &command.kind {
            (self.copies, self.copied_bytes) = (self.copies + 1, self.copied_bytes.saturating_add(copy.bytes));
        }
        let (kernel, work) = match &command.kind {
            CommandKind::Kernel { over, .. } => {
                (command.name.clone(), over.iter().fold(1, |threads: u64, &side| threads.saturating_mul(side.into())))
            }
            CommandKind::Copy(copy) if copy.reason == CopyReason::Requested => (None, copy.bytes),
            CommandKind::Fill { .. } => (None, 0),
            CommandKind::Alloc { .. } => return self.allocations += u64::from(command.queue.is_none()),
            _ => return,
        };
        let tally = self.tally(kernel.clone());
        (tally.count, tally.work) = (tally.count + 1, tally.work.saturating_add(work));
        self.running.insert(command.id, Running { kernel, is_tallied: true, start_ns: None });
    }

    fn note_end(&mut self, command: CommandId, end_ns: u64) {
        let Some(Running { kernel, is_tallied, start_ns: Some(start_ns) }) = self.running.remove(&command) else {
            return;
        };
        let duration = end_ns.saturating_sub(start_ns);
        self.span_ns = self.span_ns.map(|(first, _)| (first, end_ns));
        self.kernel_ns = self.kernel_ns.saturating_add(if kernel.is_some() { duration } else { 0 });
        if is_tallied {
            let total = &mut self.tally(kernel).simulated_ns;
            *total = total.saturating_add(duration);
        }
    }

    fn note_figures(&mut self, figures: &LaunchFigures) {
        for traffic in [figures.global_loads, figures.global_stores].iter().filter(|traffic| traffic.requests > 0) {
            self.sectors = self.sectors.max(traffic.transfers as f64 / traffic.requests as f64);
        }
        for traffic in [figures.shared_loads, figures.shared_stores] {
            self.bank_conflicts += traffic.transfers.saturating_sub(traffic.ideal_transfers);
        }
    }
}
