//! Checks a goal against a run. The app and the command line both come here.

use super::code::code_of;
use super::goal::{Aspect, Demand, Figure};
use super::{Goal, RunFigures};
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
    /// `original` is the run of the unedited lesson. A run that stops short meets no goal that its stopping could have
    /// helped with, or crashing early would be a way to save time and memory.
    pub fn grade(&self, run: &RunFigures, original: Option<&RunFigures>) -> Grade {
        let finished = run.summary.as_ref().filter(|summary| summary.finished);
        let has_found = |code: &Code| run.findings.iter().any(|(found, _)| found == code);
        let same = |aspects: &[Aspect]| {
            Grade::unless(match original {
                Some(original) => aspects.iter().find_map(|&aspect| difference(aspect, run, original)),
                None => Some("no run of the unedited lesson to compare with".into()),
            })
        };
        match (&self.demand, finished) {
            (Demand::Without(code), _) if has_found(code) => without(run, |found| found == *code),
            (Demand::Finds(code), _) => Grade::new(has_found(code), ""),
            (Demand::Same(aspects), _) if aspects.iter().all(|aspect| aspect.is_in_the_text()) => same(aspects),
            (_, None) => Grade::new(false, "did not finish"),
            (Demand::Without(_), _) => Grade::unless(None),
            (Demand::NoErrors, _) => without(run, |code| code.severity() == Severity::Error),
            (Demand::NoFindings, _) => without(run, |_| true),
            (Demand::Peak { device, bytes }, Some(summary)) => peak(run, summary, device.as_deref(), *bytes),
            (Demand::AtMost(figure, most), Some(summary)) => at_most(run, summary, *figure, *most),
            (Demand::Prints(line), _) => Grade::unless((!run.output.contains(line)).then(|| "not printed".into())),
            (Demand::Keeps(code), _) => {
                Grade::unless((!run.code.contains(&code_of(code))).then(|| "it is gone".into()))
            }
            (Demand::Uses(calls), _) => Grade::unless(first_call(run, calls).is_none().then(|| "never called".into())),
            (Demand::Avoids(calls), _) => Grade::unless(first_call(run, calls).map(|call| format!("calls {call}"))),
            (Demand::Same(aspects), _) => same(aspects),
        }
    }
}

/// A method can be named without its receiver.
fn first_call<'a>(run: &RunFigures, names: &'a [String]) -> Option<&'a String> {
    let is_named = |call: &str, name: &str| {
        call.strip_suffix(name).is_some_and(|path| path.is_empty() || path.ends_with(['.', ':']))
    };
    names.iter().find(|name| run.calls.iter().any(|call| is_named(call, name)))
}

fn at_most(run: &RunFigures, summary: &RunSummary, figure: Figure, most: u64) -> Grade {
    let timed = |time| (time, format!("{} simulated", Nanoseconds(time)));
    let made = |count| (count, format!("made {count}"));
    let (value, evidence) = match figure {
        Figure::Time => timed(summary.simulated_ns),
        Figure::DeviceTime => timed(run.span_ns.map_or(0, |(first, last)| last - first)),
        Figure::KernelTime => timed(run.kernel_ns),
        Figure::Copies => made(run.copies),
        Figure::Copied => (run.copied_bytes, format!("moved {}", Bytes(run.copied_bytes))),
        Figure::Allocations => made(run.allocations),
        Figure::Waits => made(run.waits),
        Figure::Nodes => (summary.peak_nodes, format!("peak {}", summary.peak_nodes)),
        Figure::Sectors => (run.sectors.ceil() as u64, format!("needs {:.1}", run.sectors)),
        Figure::Conflicts => (run.bank_conflicts, format!("has {}", run.bank_conflicts)),
    };
    Grade::new(value <= most, evidence)
}

fn without(run: &RunFigures, unwanted: impl Fn(Code) -> bool) -> Grade {
    let found = run.findings.iter().find(|(code, _)| unwanted(*code));
    Grade::unless(found.map(|(code, line)| format!("{code} on line {line}")))
}

fn peak(run: &RunFigures, summary: &RunSummary, device: Option<&str>, most: u64) -> Grade {
    let devices = run.devices.iter().zip(&summary.devices);
    let chosen = devices.filter(|(spec, _)| device.is_none_or(|name| *spec.name == *name));
    match chosen.map(|(_, used)| used.peak_bytes).max() {
        Some(peak) => Grade::new(peak <= most, format!("peak {}", Bytes(peak))),
        None => Grade::new(false, "no such device"),
    }
}

fn difference(aspect: Aspect, run: &RunFigures, original: &RunFigures) -> Option<String> {
    let mut labels = original.launches.keys().chain(run.launches.keys());
    match aspect {
        Aspect::Output => {
            let lines = run.output.len().max(original.output.len());
            let line = (0..lines).find(|&line| run.output.get(line) != original.output.get(line))?;
            Some(format!("printed line {} differs", line + 1))
        }
        Aspect::Launches => {
            let cost = |run: &RunFigures, label| run.launches.get(label).map(|tally| (tally.count, tally.simulated_ns));
            let label = labels.find(|&label| cost(run, label) != cost(original, label))?;
            Some(format!("{label} changed in number or cost"))
        }
        Aspect::Work => {
            let threads = |run: &RunFigures, label| run.launches.get(label).map(|tally| tally.work);
            let label = labels.find(|&label| threads(run, label) != threads(original, label))?;
            Some(format!("{label} runs another number of threads"))
        }
        Aspect::Copies => {
            let [ours, theirs] = [run, original].map(|run| (run.transfers.work, run.transfers.simulated_ns));
            (ours != theirs).then(|| "the copies or fills changed in size or cost".into())
        }
        Aspect::Memory => {
            let (&bytes, _) = original.sizes.iter().find(|&(bytes, count)| run.sizes.get(bytes) < Some(count))?;
            Some(format!("an allocation of {} is gone", Bytes(bytes)))
        }
        Aspect::Devices => {
            // Targets may come from the adapter, which is not the learner's doing.
            let declared = |run: &RunFigures| -> Vec<DeviceSpec> {
                run.devices.iter().map(|spec| DeviceSpec { target: Default::default(), ..spec.clone() }).collect()
            };
            (declared(run) != declared(original)).then(|| "a device changed".into())
        }
        Aspect::Program => (run.code != original.code).then(|| "the program was edited".into()),
    }
}
