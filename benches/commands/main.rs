//! The runtime's cost per command, through the real `dagscope` command: beside DPC++, and beside itself at ten times
//! the size. Name `peer`, `scaling`, `races` or `memory` to run only that part.

mod icpx;
mod programs;
mod shapes;

use icpx::succeed;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const SMALL: u64 = 100_000;
const LARGE: u64 = 1_000_000;
const REPEATS: usize = 5;

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let parts: [(&str, fn()); 4] = [("peer", beside_dpcpp), ("scaling", scaling), ("races", races), ("memory", memory)];
    for (_, part) in parts.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name)) {
        part();
    }
}

fn start(program: &str, cleanup: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dagscope"));
    command.args(["run", "-", "--backend", "cpu", "--summary", "--set", &format!("cleanup={cleanup}")]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("dagscope starts");
    child.stdin.take().expect("a pipe").write_all(program.as_bytes()).expect("dagscope reads its program");
    child
}

/// The whole process, so compiling the program and tearing it down count too.
fn seconds(program: &str, cleanup: &str) -> f64 {
    let began = Instant::now();
    assert!(start(program, cleanup).wait().expect("dagscope ends").success(), "this failed:\n{program}");
    began.elapsed().as_secs_f64()
}

/// The median of each of two measurements, taken in turn so that both see the same machine.
fn medians(mut measure: impl FnMut() -> [f64; 2]) -> [f64; 2] {
    let samples: Vec<[f64; 2]> = (0..REPEATS).map(|_| measure()).collect();
    [0, 1].map(|side| {
        let mut values: Vec<f64> = samples.iter().map(|sample| sample[side]).collect();
        values.sort_by(f64::total_cmp);
        values[REPEATS / 2]
    })
}

fn build_peer() -> Command {
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dpcpp");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/commands/dpcpp.cpp");
    let flags = ["-fsycl-targets=spir64_x86_64", "-fsycl-range-rounding=disable", "-O2", source, "-o"];
    succeed(icpx::compiler().args(flags).arg(&binary));
    let mut peer = Command::new(binary);
    peer.env("OCL_ICD_VENDORS", icpx::prefix().join("etc/OpenCL/vendors")).env("SYCL_HOST_UNIFIED_MEMORY", "0");
    peer
}

fn beside_dpcpp() {
    let peer = build_peer();
    println!("\n| Pattern | Dagscope, µs a command | DPC++, µs a command | Times faster |\n|---|---|---|---|");
    for (name, program) in programs::BUFFERS {
        let [ours, theirs] = medians(|| {
            let mut run = Command::new(peer.get_program());
            run.envs(peer.get_envs().filter_map(|(key, value)| Some((key, value?)))).args([name, &SMALL.to_string()]);
            let figures: serde_json::Value = serde_json::from_slice(&succeed(&mut run)).expect("the peer prints JSON");
            [seconds(&program(SMALL), "enqueue") * 1e6 / SMALL as f64, figures["total_us"].as_f64().expect("a time")]
        });
        println!("| {name} | {ours:.2} | {theirs:.2} | {:.1} |", theirs / ours);
    }
}

fn growth(program: fn(u64) -> String, cleanup: &str) -> String {
    let [small, large] = medians(|| [SMALL, LARGE].map(|count| seconds(&program(count), cleanup)));
    format!("{:.1} ({large:.2} s)", large / small)
}

fn scaling() {
    let policies = ["wait", "none", "enqueue", "horizon"];
    println!("\n| Time for 1,000,000 over time for 100,000 | {} |\n|---|---|---|---|---|", policies.join(" | "));
    for (name, program) in programs::BUFFERS {
        println!("| {name} | {} |", policies.map(|cleanup| growth(program, cleanup)).join(" | "));
    }
    println!("\n| Shape | Size | Time over that at a tenth of the size |\n|---|---|---|");
    for (name, size, program) in shapes::SHAPES {
        let texts = [size / 10, size].map(|size| format!("{}{}", shapes::PRELUDE, program(size)));
        let [small, large] = medians(|| texts.each_ref().map(|text| seconds(text, "wait")));
        println!("| {name} | {size} | {:.1} ({large:.2} s) |", large / small);
    }
}

fn races() {
    println!("\n| Explicit memory, all checked for races | Time for 1,000,000 over time for 100,000 |\n|---|---|");
    for (name, program) in programs::EXPLICIT {
        println!("| {name} | {} |", growth(program, "enqueue"));
    }
}

fn memory() {
    println!("\n| Launches, each waited for | Peak resident memory |\n|---|---|");
    for count in [LARGE, 10 * LARGE] {
        let (mut child, mut peak_kib) = (start(&programs::waited(count), "wait"), 0.0);
        while child.try_wait().expect("dagscope runs").is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let figure =
                status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
            peak_kib = figure.unwrap_or(peak_kib);
            std::thread::sleep(Duration::from_millis(5));
        }
        println!("| {count} | {:.1} MiB |", peak_kib / 1024.0);
    }
}
