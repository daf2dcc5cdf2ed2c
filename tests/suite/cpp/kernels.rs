//! Kernels: what they compute, the mistakes found in them, and their figures. The `.out` and `.tsv` files that are
//! compared with were recorded on an H100 or an H200, with CUDA 13.0.

use super::{check_folder, events, program, report, report_with};
use crate::running::project_path;
use dagscope::backend::BackendKind;
use dagscope::cpp::Program;
use dagscope::host::RunOptions;
use dagscope::log::Event;
use dagscope::log::launch::{LaunchAccess, LaunchRecord, Term, Traffic};
use dagscope::model::{Code, Limits};

fn text_of(name: &str) -> String {
    std::fs::read_to_string(project_path("tests/cpp/launches").join(name)).unwrap()
}

fn rows_of(name: &str) -> Vec<Vec<String>> {
    text_of(name).lines().skip(1).map(|row| row.split('\t').map(String::from).collect()).collect()
}

fn launches(events: Vec<Event>) -> Vec<LaunchRecord> {
    events.into_iter().filter_map(|event| if let Event::Launched(it) = event { Some(*it) } else { None }).collect()
}

fn launches_of(program: &Program) -> Vec<LaunchRecord> {
    launches(events(program, BackendKind::Cpu, &RunOptions::default()))
}

#[test]
fn kernels_print_what_a_real_gpu_does() {
    check_folder("kernels");
}

#[test]
fn each_mistake_in_a_kernel_is_found() {
    check_folder("kernel-faults");
}

#[test]
fn requests_sectors_and_bank_conflicts_equal_nsight_computes() {
    let conflicts = |traffic: Traffic| traffic.transfers - traffic.ideal_transfers;
    let row = |LaunchRecord { kernel, figures, .. }: LaunchRecord| {
        let (loads, stores) = (figures.global_loads, figures.global_stores);
        let [in_loads, in_stores] = [figures.shared_loads, figures.shared_stores].map(conflicts);
        let counts = [loads.requests, loads.transfers, stores.requests, stores.transfers, in_loads, in_stores];
        [kernel.to_string()].into_iter().chain(counts.map(|count| count.to_string())).collect::<Vec<_>>()
    };
    let counted: Vec<_> = launches_of(&program("counters.cu", &text_of("counters.cu"))).into_iter().map(row).collect();
    assert_eq!(counted, rows_of("counters.tsv"));
}

#[test]
fn pairs_of_kernels_compare_as_on_a_real_gpu_and_only_the_slower_gets_its_hint() {
    let events = events(&program("pairs.cu", &text_of("pairs.cu")), BackendKind::Dry, &RunOptions::default());
    let printed = events.iter().filter_map(|event| match event {
        Event::Printed { text, .. } => text.split_once('\t'),
        _ => None,
    });
    let (real, printed): (_, Vec<_>) = (rows_of("pairs.tsv"), printed.collect());
    assert_eq!(printed.len(), real.len());
    let misses = printed.iter().zip(&real).filter(|((_, ours), real)| {
        let (ours, real): (f64, f64) = (ours.rsplit('\t').next().unwrap().parse().unwrap(), real[3].parse().unwrap());
        ours <= 1.05 || !(real / 2.0..=real * 2.0).contains(&ours)
    });
    assert_eq!(misses.collect::<Vec<_>>(), []);

    let hinted = |code: Code| -> Vec<String> {
        let commands = events.iter().filter_map(|event| match event {
            Event::Found(finding) if finding.code == code => finding.commands.first(),
            _ => None,
        });
        let launches = launches(events.clone());
        let position = |command| launches.iter().position(|launch| launch.command == command).unwrap();
        commands.map(|&command| position(command)).map(|at| format!("{} {}", real[at / 2][0], at % 2 + 1)).collect()
    };
    let mended = [
        (
            Code::TooFewThreads,
            &["one-thread", "one-block", "one-large-block", "one-thread-blocks", "one-warp-blocks"][..],
        ),
        (
            Code::UncoalescedAccess,
            &["stride-2", "stride-8", "random-reads", "row-sums", "transpose", "product-swapped", "structs", "stencil"],
        ),
        (Code::ContendedAtomic, &["histogram-256", "histogram-8", "integer-sum", "float-sum"]),
        (Code::BankConflict, &["banks-32", "banks-4"]),
    ];
    for (code, pairs) in mended {
        let hinted = hinted(code);
        for pair in pairs {
            assert!(
                hinted.contains(&format!("{pair} 1")) && !hinted.contains(&format!("{pair} 2")),
                "{pair}: {hinted:?}"
            );
        }
    }
}

const TRANSPOSE: &str = "// A whole row lies between the elements that two neighbours write.
// The last element of `b` is missing.
__global__ void transpose(float *to, const float *from) {
  int x = blockIdx.x * 64 + threadIdx.x, y = blockIdx.y;
  float value = from[y * 256 + x];
  to[x * 256 + y] = value;
}
int main() {
  float *a, *b;
  cudaMalloc(&a, 256 * 256 * 4), cudaMalloc(&b, 256 * 256 * 4 - 4), cudaMemset(a, 0, 256 * 256 * 4);
  for (int rows : {255, 255, 255, 256}) transpose<<<dim3(4, rows), 64>>>(b, a);
  cudaDeviceSynchronize();
}";

#[test]
fn a_launch_records_its_warps_requests_and_the_element_that_was_out_of_bounds() {
    let launches = launches_of(&program("transpose.cu", TRANSPOSE));
    let first = &launches[0];
    assert_eq!((first.figures.threads, first.figures.terms.longest()), (4 * 255 * 64, Term::Memory));
    let [read, write] = &first.warps[1].requests[..] else { panic!("{:?}", first.warps[1]) };
    let name = |array: u16| &*first.arrays[usize::from(array)].name;
    assert_eq!((name(read.array), read.line.number, read.access), ("from", 5, LaunchAccess::Load));
    assert_eq!((read.offsets[..2].to_vec(), read.traffic.transfers), (vec![128, 132], 4));
    assert_eq!((name(write.array), write.line.number, write.traffic.transfers), ("to", 6, 32));
    assert!(launches[2].warps.is_empty() && launches[2].lines == first.lines);
    let [mishap] = &launches[3].mishaps[..] else { panic!("{:?}", launches[3].mishaps) };
    assert_eq!((mishap.offset, mishap.threads[0].block, mishap.threads[0].thread), (262_140, [3, 255, 0], [63, 0, 0]));
}

#[test]
fn dry_blames_no_kernel_for_the_values_that_it_left_out() {
    let text = "#include <cstdio>
        __global__ void count(int *places) { int i = blockIdx.x * 8 + threadIdx.x; places[i] = i + SHIFT; }
        __global__ void scatter(int *places, int *to) { to[places[blockIdx.x * 8 + threadIdx.x] - 1] = 1; }
        int main() {
          int *places, *to;
          cudaMalloc(&places, 32 * BLOCKS), cudaMalloc(&to, 32 * BLOCKS);
          count<<<BLOCKS, 8>>>(places);
          scatter<<<BLOCKS / 2, 8>>>(places, to);
          printf(\"%d\\n\", cudaDeviceSynchronize());
        }";
    let dry = |defines: &str| {
        let program = program("main.cu", &format!("//@ define {defines}\n{text}"));
        let report = report_with(&program, BackendKind::Dry, &RunOptions::default());
        (report.findings.iter().any(|finding| finding.code == Code::OutOfBounds), report.output)
    };
    let (is_blamed, output) = dry("BLOCKS=5000 SHIFT=1");
    assert!(!is_blamed && output[1].ends_with("only for want of values)") && output[2] == "0", "{output:?}");
    assert_eq!(dry("BLOCKS=2 SHIFT=1"), (false, vec!["0".into()]));
    assert_eq!(dry("BLOCKS=2 SHIFT=0"), (true, vec!["700".into()]));
}

#[test]
fn dry_gives_the_same_figures_and_finds_the_last_blocks_mistake() {
    let program = program("transpose.cu", TRANSPOSE);
    let (full, dry) = (report(&program), report_with(&program, BackendKind::Dry, &RunOptions::default()));
    let figures = |report: &dagscope::report::Report| report.commands.iter().flatten().find_map(|it| it.launch.clone());
    assert!(figures(&full).is_some() && figures(&full) == figures(&dry));
    assert!(dry.findings.iter().any(|finding| finding.code == Code::OutOfBounds));
}

#[test]
fn an_endless_loop_meets_the_limit_with_or_without_a_barrier() {
    let text = "__global__ void spin(int *x, int step) {
          for (int i = 0; i < 10; i += step) { x[threadIdx.x] = i; WAIT; }
        }
        int main() { int *x; cudaMalloc(&x, 256); spin<<<1, 64>>>(x, 0); cudaDeviceSynchronize(); }";
    let options =
        RunOptions { limits: Limits { kernel_iterations: 1 << 14, ..Limits::default() }, ..RunOptions::default() };
    for wait in ["__threadfence()", "__syncthreads()"] {
        let report = report_with(&program("spin.cu", &text.replace("WAIT", wait)), BackendKind::Cpu, &options);
        let [finding] = &report.findings[..] else { panic!("{:?}", report.findings) };
        assert_eq!((finding.code, finding.line, report.finished), (Code::Limit, 4, false));
        assert!(matches!(finding.related_lines[..], [1 | 2]), "{finding:?}");
    }
}

#[test]
fn sleeping_and_watching_the_clock_lengthen_a_kernel() {
    let text = "__global__ void sleep() { for (int i = 0; i < 3; i++) __nanosleep(1000000); }
        __global__ void watch() { for (long long start = clock64(); clock64() - start < 1990000000;) {} }
        int main() { sleep<<<2, 32>>>(); watch<<<1, 1>>>(); cudaDeviceSynchronize(); }";
    let times: Vec<_> = launches_of(&program("time.cu", text)).iter().map(|launch| launch.figures.kernel_ns).collect();
    assert!(
        (3_000_000..3_001_000).contains(&times[0]) && (1_000_000_000..1_010_000_000).contains(&times[1]),
        "{times:?}"
    );
}
