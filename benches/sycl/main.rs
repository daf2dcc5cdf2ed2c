//! From an edit of a SYCL program to its first step, with the compiler warm, beside `icpx -fsycl` on the same file.

#[path = "../commands/icpx.rs"]
mod icpx;

use dagscope::backend::{AnyBackend, BackendKind};
use dagscope::cpp::node::{NodeDriver, install};
use dagscope::cpp::{self, Flags, Program, SourceFile};
use dagscope::host::RunOptions;
use dagscope::log::Event;
use dagscope::runnable::Runnable;
use std::path::Path;
use std::time::{Instant, SystemTime};

const PROGRAMS: [&str; 4] = ["buffers", "usm-events", "tiled-2d", "groups-atomics"];
const REPEATS: usize = 5;

/// The edit is one that no cache has seen, and that changes the compiled program.
fn edited(text: &str) -> String {
    let unique = SystemTime::UNIX_EPOCH.elapsed().expect("it is after 1970").as_nanos() as u64;
    text.replacen("int main() {", &format!("int main() {{ volatile auto edit = {unique}ULL;"), 1)
}

async fn reach_first_step(text: &str, driver: &mut NodeDriver) {
    let program = Program::new(vec![SourceFile::new("main.cpp", text)], Flags::default());
    let compiled = cpp::compile(&program, driver).await.expect("it compiles");
    let mut backend = AnyBackend::open(BackendKind::Cpu, false).await.expect("the CPU needs no adapter");
    let runnable = Runnable::cpp(&program, compiled).expect("its set-up is valid");
    let mut run = runnable.start(&RunOptions::default(), &mut backend).expect("it starts");
    let mut events = Vec::new();
    loop {
        let ended = run.advance(&mut backend, &mut events).await;
        if events.iter().any(|event| matches!(event, Event::Statement { .. })) {
            return;
        }
        assert!(!ended, "it has no step");
    }
}

fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

fn main() {
    install().expect("the compiler installs");
    let (mut driver, folder) = (NodeDriver::default(), tempfile::tempdir().expect("a temporary folder"));
    println!("| Program | Dagscope, s to the first step | `icpx -fsycl`, s to compile | Ratio |\n|---|---|---|---|");
    for name in PROGRAMS {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cpp/sycl/{name}.cpp"));
        let (original, source) = (std::fs::read_to_string(path).expect("the program"), folder.path().join("main.cpp"));
        let mut measure = || {
            let text = edited(&original);
            std::fs::write(&source, &text).expect("the folder can be written");
            let mut peer = icpx::compiler();
            peer.arg("-w").arg(&source).arg("-o").arg(folder.path().join("main"));
            [
                seconds(|| pollster::block_on(reach_first_step(&text, &mut driver))),
                seconds(|| drop(icpx::succeed(&mut peer))),
            ]
        };
        // The first round warms both compilers.
        let samples: Vec<[f64; 2]> = (0..=REPEATS).map(|_| measure()).collect();
        let [ours, theirs] = [0, 1].map(|side| {
            let mut values: Vec<f64> = samples[1..].iter().map(|sample| sample[side]).collect();
            values.sort_by(f64::total_cmp);
            values[REPEATS / 2]
        });
        println!("| {name} | {ours:.2} | {theirs:.2} | {:.2} |", ours / theirs);
    }
}
