//! Kernel speed, beside peers in the same run.
//!
//! `cargo bench --bench kernels -- gpu` compares the WebGPU back end with bare wgpu and PyTorch.
//! `cargo bench --bench kernels -- cpu` compares the CPU back end with the same WGSL on the adapter, meant to be lavapipe.

mod bare;

use dagscope::backend::{AnyBackend, BackendKind};
use dagscope::host::{self, RunOptions};
use dagscope::log::Event;
use std::process::Command;
use std::time::Instant;

const AXPY: &str = include_str!("axpy.dag");
const GEMM: &str = include_str!("gemm.dag");
const TRIALS: usize = 5;

/// The same as the `dagscope` command's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let open = |kind| pollster::block_on(AnyBackend::open(kind, false)).expect("the back end opens");
    let mut webgpu = open(BackendKind::WebGpu);
    println!("adapter: {}", webgpu.adapter_name().unwrap_or_default());
    if std::env::args().any(|argument| argument == "gpu") {
        on_gpu(&mut webgpu);
    } else {
        on_cpu(&mut open(BackendKind::Cpu));
    }
}

fn on_gpu(webgpu: &mut AnyBackend) {
    let (n, bare, torch) = (1 << 26, bare::Gpu::open(), Torch::measure());
    let bandwidth = |seconds: f64| 12.0 * n as f64 / seconds / 1e9;
    for element in ["f32", "vec4<f32>"] {
        let ours = bandwidth(each(2000, |rounds| axpy(webgpu, element, n, rounds)));
        let peer = bandwidth(each(2000, |rounds| bare.axpy(element, n, rounds)));
        let torch = torch.map(|torch| ("PyTorch", bandwidth(torch.axpy)));
        report(&format!("axpy on 2^26 floats as {element}"), "GB/s", ours, [Some(("bare wgpu", peer)), torch]);
    }
    let ours = 1e6 * each(10_000, |rounds| axpy(webgpu, "f32", 64, rounds));
    let peer = 1e6 * each(10_000, |rounds| bare.axpy("f32", 64, rounds));
    let peers = [Some(("bare wgpu", peer)), torch.map(|torch| ("PyTorch", 1e6 * torch.tiny))];
    report("10,000 tiny launches and one wait", "us each", ours, peers);
    let speed = |seconds: f64| 2.0 * 4096_f64.powi(3) / seconds / 1e12;
    let ours = speed(each(50, |rounds| gemm(webgpu, 4096, rounds)));
    report("gemm at 4096", "TFLOP/s", ours, [torch.map(|torch| ("PyTorch", speed(torch.gemm)))]);
}

fn on_cpu(cpu: &mut AnyBackend) {
    let (n, bare) = (1 << 22, bare::Gpu::open());
    let rate = |seconds: f64| n as f64 / seconds / 1e6;
    let ours = rate(each(40, |rounds| axpy(cpu, "f32", n, rounds)));
    let peer = rate(each(4, |rounds| bare.axpy("f32", n, rounds)));
    report("axpy on 2^22 floats", "million elements/s", ours, [Some(("bare wgpu", peer))]);
    let speed = |seconds: f64| 2.0 * 512_f64.powi(3) / seconds / 1e9;
    let ours = speed(each(3, |rounds| gemm(cpu, 512, rounds)));
    let peer = speed(each(3, |rounds| bare.gemm(512, rounds)));
    report("gemm at 512", "GFLOP/s", ours, [Some(("bare wgpu", peer))]);
}

fn report<const N: usize>(what: &str, unit: &str, ours: f64, peers: [Option<(&str, f64)>; N]) {
    print!("{what}: {ours:.2} {unit}");
    peers.into_iter().flatten().for_each(|(name, peer)| print!("; {name} {peer:.2} (ratio {:.3})", ours / peer));
    println!();
}

/// Seconds for one round: the median of what `rounds` more of them add to a run, which leaves out the setting up.
fn each(rounds: u32, mut run: impl FnMut(u32)) -> f64 {
    let mut time = |rounds| {
        let start = Instant::now();
        run(rounds);
        start.elapsed().as_secs_f64()
    };
    time(1);
    let mut trials = [(); TRIALS].map(|()| time(1 + rounds) - time(1));
    trials.sort_by(f64::total_cmp);
    trials[TRIALS / 2] / f64::from(rounds)
}

fn axpy(backend: &mut AnyBackend, element: &str, n: u64, rounds: u32) {
    let text = AXPY.replace("read f32", &format!("read {element}")).replace("write f32", &format!("write {element}"));
    run(backend, &format!("let n = {n}\nlet rounds = {rounds}\n{text}"));
}

fn gemm(backend: &mut AnyBackend, n: u64, rounds: u32) {
    run(backend, &format!("let n = {n}\nlet rounds = {rounds}\n{GEMM}"));
}

/// Each program checks its own result, and prints only if it is right.
fn run(backend: &mut AnyBackend, text: &str) {
    let options = RunOptions { record: false, ..RunOptions::default() };
    let events = pollster::block_on(host::record(text, &options, backend)).expect("the program compiles");
    assert!(events.iter().any(|event| matches!(event, Event::Printed { .. })), "{events:?}");
}

/// Seconds for one of each.
#[derive(Clone, Copy, serde::Deserialize)]
struct Torch {
    axpy: f64,
    tiny: f64,
    gemm: f64,
}

impl Torch {
    fn measure() -> Option<Torch> {
        let output = Command::new("python3").args(["-c", include_str!("torch_peer.py")]).output().ok();
        let torch = output.and_then(|output| serde_json::from_slice(&output.stdout).ok());
        if torch.is_none() {
            println!("python3 has no PyTorch with CUDA, so that peer is left out");
        }
        torch
    }
}
