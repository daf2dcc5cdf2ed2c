//! Checks a goal against a run. The app and the command line both come here.

use super::goal::{Aspect, Demand};
use super::{Goal, Outcome};
use crate::log::RunSummary;
use crate::model::{Bytes, Code, DeviceSpec, Nanoseconds, Severity};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Grade {
    pub met: bool,
    /// What the run did, in a few words. Empty when `met` says it all.
    pub evidence: String,
}

impl Grade {
    fn new(met: bool, evidence: impl Into<String>) -> Self {
        Grade { met, evidence: evidence.into() }
    }

    fn unless(fault: Option<String>) -> Self {
        Grade::new(fault.is_none(), fault.unwrap_or_default())
    }
}

impl Goal {
    /// `original` is the run of the unedited lesson. A run that stops short meets no goal, or crashing early would
    /// be a way to save time and memory.
    pub fn grade(&self, run: &Outcome, original: Option<&Outcome>) -> Grade {
        let finished = run.summary.as_ref().filter(|summary| summary.finished);
        match (&self.demand, finished) {
            (Demand::Without(code), _) if run.findings.iter().any(|(found, _)| found == code) => {
                without(run, |found| found == *code)
            }
            (_, None) => Grade::new(false, "did not finish"),
            (Demand::Without(_), _) => Grade::unless(None),
            (Demand::NoErrors, _) => without(run, |code| code.severity() == Severity::Error),
            (Demand::NoFindings, _) => without(run, |_| true),
            (Demand::Peak { device, bytes }, Some(summary)) => peak(run, summary, device.as_deref(), *bytes),
            (Demand::Time(most), Some(RunSummary { simulated_ns, .. })) => {
                Grade::new(simulated_ns <= most, format!("{} simulated", Nanoseconds(*simulated_ns)))
            }
            (Demand::Copies(most), _) => Grade::new(run.copies <= *most, format!("made {}", run.copies)),
            (Demand::Nodes(most), Some(RunSummary { peak_nodes, .. })) => {
                Grade::new(peak_nodes <= most, format!("peak {peak_nodes}"))
            }
            (Demand::Prints(line), _) => Grade::unless((!run.output.contains(line)).then(|| "not printed".into())),
            (Demand::Same(aspect), _) => Grade::unless(match original {
                Some(original) => difference(*aspect, run, original),
                None => Some("no run of the unedited lesson to compare with".into()),
            }),
        }
    }
}

fn without(run: &Outcome, unwanted: impl Fn(Code) -> bool) -> Grade {
    let found = run.findings.iter().find(|(code, _)| unwanted(*code));
    Grade::unless(found.map(|(code, line)| format!("{code} on line {line}")))
}

fn peak(run: &Outcome, summary: &RunSummary, device: Option<&str>, most: u64) -> Grade {
    let devices = run.devices.iter().zip(&summary.devices);
    let chosen = devices.filter(|(spec, _)| device.is_none_or(|name| *spec.name == *name));
    match chosen.map(|(_, used)| used.peak_bytes).max() {
        Some(peak) => Grade::new(peak <= most, format!("peak {}", Bytes(peak))),
        None => Grade::new(false, "no such device"),
    }
}

fn difference(aspect: Aspect, run: &Outcome, original: &Outcome) -> Option<String> {
    match aspect {
        Aspect::Output => {
            let lines = run.output.len().max(original.output.len());
            let line = (0..lines).find(|&line| run.output.get(line) != original.output.get(line))?;
            Some(format!("printed line {} differs", line + 1))
        }
        Aspect::Launches => {
            let mut labels = original.launches.keys().chain(run.launches.keys());
            let label = labels.find(|&label| run.launches.get(label) != original.launches.get(label))?;
            Some(format!("{label} changed in number or cost"))
        }
        Aspect::Devices => {
            // Targets may come from the adapter, which is not the learner's doing.
            let declared = |run: &Outcome| -> Vec<DeviceSpec> {
                run.devices.iter().map(|spec| DeviceSpec { target: Default::default(), ..spec.clone() }).collect()
            };
            (declared(run) != declared(original)).then(|| "a device changed".into())
        }
    }
}
