//! The runtime's rules, tested through programs.

mod advice;
mod choices;
mod cleanup;
mod hints;
mod linalg;
mod memory;
mod networks;
mod ordering;
mod policies;
mod races;
mod replay;
mod threads;
mod timing;
mod workspaces;

pub use policies::random_program;

use crate::running::Runner;
use dagscope::backend::BackendKind;
use dagscope::model::Code;
use dagscope::report::{Command, Report};
use oorandom::Rand32;

/// Seeded choices for generated programs.
pub struct Dice(Rand32);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(Rand32::new(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.rand_range(0..bound as u32) as usize
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }
}

fn both_back_ends() -> [Runner; 2] {
    [BackendKind::Cpu, BackendKind::WebGpu].map(Runner::on)
}

fn report(text: &str) -> Report {
    Runner::cpu().report(text, &[])
}

#[track_caller]
fn output(text: &str) -> Vec<String> {
    Runner::cpu().output(text)
}

/// The line and related lines of each finding with this code.
fn found(report: &Report, code: Code) -> Vec<(u32, Vec<u32>)> {
    let findings = report.findings.iter().filter(|finding| finding.code == code);
    findings.map(|finding| (finding.line, finding.related_lines.clone())).collect()
}

fn commands<'a>(report: &'a Report, kind: &'a str) -> impl Iterator<Item = &'a Command> {
    report.commands.iter().flatten().filter(move |command| &*command.kind == kind)
}

#[track_caller]
fn labelled<'a>(report: &'a Report, label: &str) -> &'a Command {
    report.commands.iter().flatten().find(|command| &*command.label == label).expect("a command has the label")
}

/// The numbers in a printed array.
fn numbers(line: &str) -> Vec<f64> {
    serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"))
}
