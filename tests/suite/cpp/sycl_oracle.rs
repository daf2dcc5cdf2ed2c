//! The cases that were recorded from DPC++, written as SYCL. They share one program, in which each has its own lines.

use super::{program, report_with};
use crate::oracle::{Case, Operation, POLICIES, cases};
use crate::running::project_path;
use dagscope::backend::BackendKind;
use dagscope::host::RunOptions;
use dagscope::report::Report;
use std::ops::Range;

/// Adds the case as a function, and gives the lines of its operations.
fn add_function(lines: &mut Vec<String>, number: usize, case: &Case) -> Range<u32> {
    lines.push(format!("void case{number}(const std::vector<device> &devices) {{"));
    lines.extend(case.queues.iter().enumerate().map(|(queue, on)| format!("queue q{queue}{{devices[{on}]}};")));
    lines.extend((0..case.buffers).map(|buffer| format!("buffer<unsigned> b{buffer}{{filled({}), 16}};", buffer + 1)));
    let (first, show) = (lines.len() as u32 + 1, |buffer| format!("show(host_accessor{{b{buffer}, read_only}}); "));
    lines.extend(case.ops.iter().map(|operation| match operation {
        Operation::Kernel { name, queue, args } => {
            let uses: String = args.iter().map(|(buffer, mode)| format!("{{b{buffer}, Mode::{mode}}}, ")).collect();
            format!("event {name} = q{queue}.submit(Work{{{}, {{{uses}}}}});", &name[1..])
        }
        Operation::WaitEvent { kernel } => format!("{kernel}.wait();"),
        Operation::WaitQueue { queue } => format!("q{queue}.wait();"),
        Operation::HostRead { buffer } => show(*buffer),
        Operation::FinalRead => (0..case.buffers).map(show).collect(),
    }));
    lines.push("}".into());
    first..lines.len() as u32
}

/// The part of the report that one case made, with its kernels under the case's names.
fn part_of(whole: &Report, case: &Case, lines: &Range<u32>, printed: Range<usize>) -> Report {
    let mut report = whole.clone();
    report.output = whole.output.iter().take(printed.end).skip(printed.start).cloned().collect();
    let commands = report.commands.as_mut().unwrap();
    commands.retain(|command| lines.contains(&command.line));
    let first = commands.first().unwrap_or_else(|| panic!("{:#?}", whole.findings)).id;
    for command in commands {
        // A horizon ties each case to the one before.
        command.deps.retain(|edge| edge.on >= first);
        if let (Operation::Kernel { name, .. }, "kernel") =
            (&case.ops[(command.line - lines.start) as usize], &*command.kind)
        {
            command.label = name.as_str().into();
        }
    }
    report
}

#[test]
fn every_case_matches_dpcpp() {
    let cases = cases();
    let devices = cases.iter().map(|(_, case)| case.devices).max().unwrap();
    let mut lines: Vec<_> = (0..devices).map(|device| format!("//@ device d{device} {{ memory: 1 GiB }}")).collect();
    let shared = std::fs::read_to_string(project_path("tests/suite/cpp/sycl_oracle.hpp")).unwrap();
    lines.extend(shared.lines().map(String::from));
    let places: Vec<_> = cases.iter().enumerate().map(|(n, (_, case))| add_function(&mut lines, n, case)).collect();
    let calls: String = (0..cases.len()).map(|number| format!("case{number}(devices); ")).collect();
    lines.push(format!("int main() {{ auto devices = device::get_devices(); {calls}}}"));

    let program = program("oracle.cpp", &lines.join("\n"));
    let reports = POLICIES.map(|policy| {
        let options = RunOptions { overrides: vec![format!("cleanup={policy}")], ..RunOptions::default() };
        report_with(&program, BackendKind::Cpu, &options)
    });
    let mut printed = 0..0;
    for ((name, case), lines) in cases.iter().zip(places) {
        printed = printed.end..printed.end + case.printed().len();
        let parts = reports.each_ref().map(|whole| part_of(whole, case, &lines, printed.clone()));
        case.check(name, &parts, &lines.collect::<Vec<_>>());
    }
}
