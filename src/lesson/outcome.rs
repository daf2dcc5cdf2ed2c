//! The figures of a run that goals are about, gathered from its events as they come.

use crate::log::{CommandKind, Event, RunSummary};
use crate::model::{Code, CommandId, DeviceSpec, Name, Severity};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launches {
    pub count: u64,
    pub simulated_ns: u64,
}

impl Outcome {
    /// How this run's ending or output differs from the `usual` one's, if it does.
    pub fn departure_from(&self, usual: &Outcome) -> Option<String> {
        if self.fatal_finding() != usual.fatal_finding() {
            return Some(match self.fatal_finding() {
                Some((code, line)) => format!("the run ends in {} on line {line}", code.to_string().replace('_', " ")),
                None => "the run reaches its end".into(),
            });
        }
        let lines = self.output.len().max(usual.output.len());
        let line = (0..lines).find(|&line| self.output.get(line) != usual.output.get(line))?;
        let quote = |run: &Outcome| {
            run.output
                .get(line)
                .map_or("nothing".into(), |text| format!("“{}”", text.chars().take(80).collect::<String>()))
        };
        Some(format!("it prints {} in place of {}", quote(self), quote(usual)))
    }

    fn fatal_finding(&self) -> Option<(Code, u32)> {
        let is_finished = self.summary.as_ref().is_some_and(|summary| summary.finished);
        self.findings.iter().rev().find(|(code, _)| !is_finished && code.severity() == Severity::Error).copied()
    }

    pub fn observe(&mut self, event: &Event) {
        match event {
            Event::Began { devices, .. } => self.devices.clone_from(devices),
            Event::Ended(summary) => self.summary = Some((**summary).clone()),
            Event::Printed { text, .. } => self.output.push(text.clone()),
            Event::Found(finding) => self.findings.push((finding.code, finding.line.number)),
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
