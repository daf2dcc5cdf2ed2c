//! A 512 x 512 matrix product in CUDA with every check on, beside the same loops under Valgrind's memcheck.
//! It needs `cc`, `valgrind` and Dagscope's compiler.

use std::process::{Command, Stdio};
use std::time::Instant;

const SIZE: &str = "512";
const REPEATS: usize = 5;
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/products");

/// The whole process's seconds, and what it printed.
fn run(command: &mut Command) -> (f64, Vec<u8>) {
    let began = Instant::now();
    let output = command.stderr(Stdio::null()).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed");
    (began.elapsed().as_secs_f64(), output.stdout)
}

fn dagscope(is_tiled: bool) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dagscope"));
    command.args(["run", &format!("{FOLDER}/product.cu"), "--backend", "cpu", "--summary"]);
    command.args(["-D", &format!("N={SIZE}"), "-D", &format!("TILED={}", u8::from(is_tiled))]);
    command
}

fn main() {
    let loops = concat!(env!("CARGO_TARGET_TMPDIR"), "/loops");
    run(Command::new("cc").args(["-O2", "-fno-tree-vectorize", &format!("{FOLDER}/loops.c"), "-o", loops]));
    let mut memcheck = Command::new("valgrind");
    memcheck.args(["--tool=memcheck", loops, SIZE]);
    let mut sides = [("memcheck", memcheck), ("plain", dagscope(false)), ("tiled", dagscope(true))];

    // This first run also fills the compiler's cache.
    let printed = sides.each_mut().map(|(_, command)| run(command).1);
    assert!(printed.iter().all(|total| *total == printed[0]), "the products differ");
    let rounds: Vec<_> = (0..REPEATS).map(|_| sides.each_mut().map(|(_, command)| run(command).0)).collect();
    let median = |side: usize| {
        let mut times: Vec<f64> = rounds.iter().map(|round| round[side]).collect();
        times.sort_by(f64::total_cmp);
        times[REPEATS / 2]
    };
    for (side, (name, _)) in sides.iter().enumerate() {
        println!("{name:<9}{:>6.2} s{:>6.2} of memcheck's time", median(side), median(side) / median(0));
    }
}
