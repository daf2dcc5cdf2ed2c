//! The cases that were recorded from DPC++, written as SYCL. They share one program, in which each has its own lines.

use super::{program, report_with};
use crate::oracle::{Case, Operation, POLICIES, cases};
use dagscope::backend::BackendKind;
use dagscope::host::RunOptions;
use dagscope::report::Report;
use std::ops::Range;

/// A kernel's number is a capture rather than part of its type, so that the cases need few instantiations.
const PRELUDE: &str = r#"#include <sycl/sycl.hpp>
using namespace sycl;
using Buffer = buffer<unsigned>;
template <access_mode Mode, bool Discards = false> struct Use {
  Buffer &target;
  auto in(handler &h) const {
    return accessor<unsigned, 1, Mode>(target, h, Discards ? property_list{no_init} : property_list{});
  }
};
using use_read = Use<access_mode::read>;
using use_write = Use<access_mode::write>;
using use_read_write = Use<access_mode::read_write>;
using use_no_init = Use<access_mode::write, true>;
template <access_mode Mode> unsigned input(accessor<unsigned, 1, Mode> a, id<1> i) {
  return Mode == access_mode::write ? 0 : a[i];
}
template <access_mode Mode> void output(accessor<unsigned, 1, Mode> a, id<1> i, unsigned sum, unsigned place) {
  if constexpr (Mode == access_mode::read_write) a[i] = a[i] * 17 + sum + place;
  if constexpr (Mode == access_mode::write) a[i] = sum * 31 + place;
}
template <class... Accessors> struct Launch {
  Launch(handler &h, unsigned number, Accessors... a) {
    h.parallel_for(16, [=](id<1> i) {
      unsigned sum = ((number + i[0]) + ... + input(a, i)), place = 0;
      (output(a, i, sum, place++), ...);
    });
  }
};
template <class... Uses> auto work(unsigned number, Uses... uses) {
  return [=](handler &h) { Launch{h, number, uses.in(h)...}; };
}
[[gnu::noinline]] void show(const host_accessor<unsigned, 1, access_mode::read> &values) {
  for (int i = 0; i < 16; i++) printf("%s%u%s", i ? ", " : "[", values[i], i < 15 ? "" : "]\n");
}
[[gnu::noinline]] const unsigned *filled(unsigned value) {
  unsigned *values = new unsigned[16];
  return std::fill_n(values, 16, value) - 16;
}"#;

/// Adds the case as a function, and gives the lines of its operations.
fn add_function(lines: &mut Vec<String>, number: usize, case: &Case) -> Range<u32> {
    lines.push(format!("[[gnu::noinline]] void case{number}(const std::vector<device> &devices) {{"));
    lines.extend(case.queues.iter().enumerate().map(|(queue, on)| format!("queue q{queue}{{devices[{on}]}};")));
    lines.extend((0..case.buffers).map(|buffer| format!("Buffer b{buffer}{{filled({}), 16}};", buffer + 1)));
    let (first, show) = (lines.len() as u32 + 1, |buffer| format!("show(host_accessor{{b{buffer}, read_only}}); "));
    lines.extend(case.ops.iter().map(|operation| match operation {
        Operation::Kernel { name, queue, args } => {
            let uses: String = args.iter().map(|(buffer, mode)| format!(", use_{mode}{{b{buffer}}}")).collect();
            format!("event {name} = q{queue}.submit(work({}{uses}));", &name[1..])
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
    lines.extend(PRELUDE.lines().map(String::from));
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
