//! Generated buffer programs, and what Intel's DPC++ 2024.2.1 really did with each.

use crate::running::{Runner, errors, files_in};
use dagscope::backend::BackendKind;
use dagscope::report::{Command, Report};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

pub const POLICIES: [&str; 4] = ["none", "enqueue", "wait", "horizon"];

#[derive(Deserialize)]
pub struct Case {
    pub devices: usize,
    /// Each queue's device.
    pub queues: Vec<usize>,
    pub buffers: usize,
    pub ops: Vec<Operation>,
    r#final: Vec<Vec<u32>>,
    host_reads: Vec<HostRead>,
    /// Which kernel waits for which, transitively reduced.
    order: Vec<(String, String)>,
    allocations: Vec<(usize, String)>,
    /// A buffer, from where, to where, and how often.
    copies: Vec<(usize, String, String, usize)>,
    alive: Option<Vec<Survivors>>,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Operation {
    Kernel { name: String, queue: usize, args: Vec<(usize, String)> },
    WaitEvent { kernel: String },
    WaitQueue { queue: usize },
    HostRead { buffer: usize },
    FinalRead,
}

#[derive(Deserialize)]
struct HostRead {
    values: Vec<u32>,
}

#[derive(Deserialize)]
struct Survivors {
    op: usize,
    kernels: BTreeSet<String>,
}

fn kernel(name: &str, arguments: &[(usize, String)]) -> String {
    let modes = || arguments.iter().map(|(_, mode)| mode.as_str()).enumerate();
    let parameters: Vec<_> = modes().map(|(p, mode)| format!("a{p}: {mode} u32")).collect();
    let inputs: String =
        modes().filter(|(_, mode)| mode.starts_with("read")).map(|(p, _)| format!(" + a{p}[i]")).collect();
    let stores = modes().map(|(p, mode)| match mode {
        "read" => String::new(),
        "read_write" => format!("a{p}[i] = a{p}[i] * 17u + s + {p}u; "),
        _ => format!("a{p}[i] = s * 31u + {p}u; "),
    });
    format!(
        "kernel {name}({}) {{ let s = {}u + i{inputs}; {}}}",
        parameters.join(", "),
        &name[1..],
        stores.collect::<String>()
    )
}

impl Case {
    /// The text, and the line of each operation.
    fn program(&self) -> (String, Vec<u32>) {
        let mut lines: Vec<_> =
            (0..self.devices).map(|device| format!("device d{device} {{ memory: 1 GiB }}")).collect();
        lines.extend(self.queues.iter().enumerate().map(|(queue, device)| format!("let q{queue} = queue(d{device})")));
        lines.extend((0..self.buffers).map(|buffer| format!("let b{buffer} = buffer(u32, 16, fill: {})", buffer + 1)));
        let read = |buffer| format!("{{ let h = host_accessor(b{buffer}, read); print(h[0..16]) }} ");
        let first_line = lines.len() as u32 + 1;
        lines.extend(self.ops.iter().map(|operation| match operation {
            Operation::Kernel { name, queue, args } => {
                let buffers = args.iter().map(|(buffer, _)| format!("b{buffer}")).collect::<Vec<_>>().join(", ");
                format!("{}; let e_{name} = q{queue}.launch({name}({buffers}), over: 16)", kernel(name, args))
            }
            Operation::WaitEvent { kernel } => format!("e_{kernel}.wait()"),
            Operation::WaitQueue { queue } => format!("q{queue}.wait()"),
            Operation::HostRead { buffer } => read(*buffer),
            Operation::FinalRead => (0..self.buffers).map(read).collect(),
        }));
        (lines.join("\n"), (first_line..).take(self.ops.len()).collect())
    }

    pub fn printed(&self) -> Vec<String> {
        self.host_reads
            .iter()
            .map(|read| &read.values)
            .chain(&self.r#final)
            .map(|values| format!("{values:?}"))
            .collect()
    }

    fn order(&self) -> BTreeSet<(String, String)> {
        let mut pairs = self.order.clone();
        pairs.sort_by_key(|(_, later)| later[1..].parse::<u32>().unwrap());
        let mut closure = BTreeSet::new();
        for (earlier, later) in pairs {
            let before: Vec<_> =
                closure.iter().filter(|(_, to)| *to == earlier).map(|(from, _)| String::clone(from)).collect();
            closure.extend(before.into_iter().chain([earlier]).map(|from| (from, later.clone())));
        }
        closure
    }
}

fn of_kind<'a>(report: &'a Report, kind: &'a str) -> impl Iterator<Item = &'a Command> {
    report.commands.iter().flatten().filter(move |command| *command.kind == *kind)
}

fn reported_order(report: &Report) -> BTreeSet<(String, String)> {
    let kernels: BTreeMap<_, _> =
        of_kind(report, "kernel").map(|kernel| (kernel.id, kernel.label.to_string())).collect();
    let mut before = BTreeMap::<u32, BTreeSet<u32>>::new();
    for command in report.commands.iter().flatten() {
        let earlier = command.deps.iter().flat_map(|edge| before[&edge.on].iter().copied().chain([edge.on])).collect();
        before.insert(command.id, earlier);
    }
    let pairs = kernels.iter().flat_map(|(id, later)| before[id].iter().map(move |earlier| (earlier, later)));
    pairs.filter_map(|(earlier, later)| Some((kernels.get(earlier)?.clone(), later.clone()))).collect()
}

impl Case {
    /// `reports` are of one run under each of [`POLICIES`], and `lines` are those of the operations.
    pub fn check(&self, name: &str, reports: &[Report; 4], lines: &[u32]) {
        for report in reports {
            assert_eq!((errors(report), &report.output), (vec![], &self.printed()), "{name}");
        }
        let [whole, eager, ..] = reports;
        assert_eq!(reported_order(whole), self.order(), "{name}");

        let memory = |command: &Command| command.memory.as_deref().unwrap()[1..].parse::<usize>().unwrap();
        let mut copies = BTreeMap::new();
        for copy in of_kind(whole, "copy") {
            let transfer = copy.transfer.as_ref().unwrap();
            *copies.entry((memory(copy), transfer.from.to_string(), transfer.to.to_string())).or_default() += 1;
        }
        let recorded = self.copies.iter().cloned().map(|(buffer, from, to, count)| ((buffer, from, to), count));
        assert_eq!(copies, recorded.collect(), "{name}");

        let on_devices = of_kind(whole, "alloc").filter(|alloc| &*alloc.device != "host");
        let mut allocations: Vec<_> = on_devices.map(|alloc| (memory(alloc), alloc.device.to_string())).collect();
        allocations.sort();
        assert_eq!(allocations, self.allocations, "{name}");

        for survivors in self.alive.iter().flatten() {
            let sync = eager.syncs.iter().flatten().rfind(|sync| sync.line == lines[survivors.op]).unwrap();
            let live = of_kind(eager, "kernel").filter(|kernel| sync.live.as_ref().unwrap().contains(&kernel.id));
            assert_eq!(
                live.map(|kernel| kernel.label.to_string()).collect::<BTreeSet<_>>(),
                survivors.kernels,
                "{name}"
            );
        }
    }
}

pub fn cases() -> Vec<(String, Case)> {
    let files = files_in("tests/oracle");
    assert_eq!(files.len(), 60);
    files.into_iter().map(|(name, text)| (name, serde_json::from_str(&text).unwrap())).collect()
}

fn check_all(kind: BackendKind) {
    let mut runner = Runner::on(kind);
    for (name, case) in cases() {
        let (text, lines) = case.program();
        case.check(&name, &POLICIES.map(|policy| runner.report(&text, &[&format!("cleanup={policy}")])), &lines);
    }
}

#[test]
fn every_case_matches_dpcpp_on_the_cpu() {
    check_all(BackendKind::Cpu);
}

#[test]
fn every_case_matches_dpcpp_on_webgpu() {
    check_all(BackendKind::WebGpu);
}
