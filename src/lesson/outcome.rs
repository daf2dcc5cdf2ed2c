//! The figures of a run that goals are about, gathered from its events as they come.

use crate::log::{CommandKind, Event, RunSummary};
use crate::model::{Code, CommandId, DeviceSpec, Name};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub devices: Vec<DeviceSpec>,
    /// None until the run has ended.
    pub summary: Option<RunSummary>,
    pub output: Vec<String>,
    /// Each with its line.
    pub findings: Vec<(Code, u32)>,
    pub copies: u64,
    /// By label.
    pub launches: BTreeMap<Name, Launches>,
    /// The label and start of each unfinished kernel.
    running: FxHashMap<CommandId, (Name, u64)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Launches {
    pub count: u64,
    pub simulated_ns: u64,
}

impl Outcome {
    pub fn observe(&mut self, event: &Event) {
        match event {
            Event::Began { devices, .. } => self.devices.clone_from(devices),
            Event::Ended(summary) => self.summary = Some((**summary).clone()),
            Event::Printed { text, .. } => self.output.push(text.clone()),
            Event::Found(finding) => self.findings.push((finding.code, finding.line)),
            Event::Submitted(command) => match (&command.kind, &command.name) {
                (CommandKind::Copy(_), _) => self.copies += 1,
                (CommandKind::Kernel { .. }, Some(name)) => {
                    self.launches.entry(name.clone()).or_default().count += 1;
                    self.running.insert(command.id, (name.clone(), 0));
                }
                _ => {}
            },
            Event::Started { command, time_ns, .. } => {
                self.running.entry(*command).and_modify(|(_, start)| *start = *time_ns);
            }
            Event::Finished { command, time_ns, .. } => {
                if let Some((name, start)) = self.running.remove(command) {
                    let total = &mut self.launches.entry(name).or_default().simulated_ns;
                    *total = total.saturating_add(time_ns.saturating_sub(start));
                }
            }
            _ => {}
        }
    }
}
