//! Host code: its library, its mistakes, its steps and its limits.

use super::{check_folder, compile, events, program, report_with};
use dagscope::backend::{AnyBackend, BackendKind};
use dagscope::host::RunOptions;
use dagscope::log::{Event, MemoryEvent, Object};
use dagscope::model::{Code, ElementType, Limits, Severity};
use dagscope::runnable::Runnable;

#[test]
fn the_standard_library_works() {
    check_folder("host");
}

#[test]
fn each_mistake_is_found_on_its_line() {
    check_folder("host-faults");
}

fn log_of(text: &str) -> Vec<Event> {
    events(&program("main.cu", text), BackendKind::Cpu, &RunOptions::default())
}

const STEPS: &str = r#"#include <cstdio>
void wait() {
  cudaDeviceSynchronize();
}
int main() {
  int sum = 0;
  for (int i = 0; i < 100; i++) sum += i;
  for (int i = 0; i < 2; i++) wait();
  printf("%d", sum);
  puts(" in all"), puts("on one line");
  for (int i = 0; i < 2; i++) printf("%d\n", i);
}"#;

#[test]
fn a_step_is_a_statement_that_calls_the_runtime_or_ends_a_line() {
    let log = log_of(STEPS);
    let word = |event: &Event| match event {
        Event::Statement { site, depth, .. } => {
            Some(format!("line {} at depth {depth} from {}", site.line, site.caller.unwrap_or_default()))
        }
        Event::Called { function, .. } => Some(function.to_string()),
        Event::Printed { text, .. } => Some(text.clone()),
        _ => None,
    };
    let calling = ["line 8 at depth 0 from 0"];
    let waiting = ["line 3 at depth 1 from 8", "cudaDeviceSynchronize"];
    let printing = ["line 10 at depth 0 from 0", "4950 in all", "on one line"];
    let counting = ["line 11 at depth 0 from 0", "0", "line 11 at depth 0 from 0", "1"];
    assert_eq!(
        Vec::from_iter(log.iter().filter_map(word)),
        [&calling[..], &waiting, &waiting, &printing, &counting].concat()
    );
    assert!(log == log_of(STEPS), "a second run has another log");
}

#[test]
fn pageable_memory_has_its_variables_name_and_type() {
    let log = log_of(
        "#include <cstdlib>
        #include <initializer_list>
        short table[8];
        int main() {
          float *a = (float *)malloc(16), *b = (float *)malloc(32);
          double local[4] = {};
          long long *device;
          cudaMalloc(&device, 64);
          for (void *from : {(void *)b, (void *)a, (void *)(local + 1), (void *)table, (void *)(b + 2)})
            cudaMemcpy(device, from, 16, cudaMemcpyHostToDevice);
        }",
    );
    let name_of = |id| {
        log.iter().find_map(|event| match event {
            Event::Named { object, name } if *object == Object::Memory(id) => Some(&**name),
            _ => None,
        })
    };
    let describe = |event: &Event| match event {
        Event::Memory(MemoryEvent::Created(info)) => Some((name_of(info.id)?, info.element, info.len)),
        _ => None,
    };
    use ElementType::*;
    let expected = [("device", I64, 8), ("b", F32, 8), ("a", F32, 4), ("local", F64, 4), ("table", I16, 8)];
    assert_eq!(Vec::from_iter(log.iter().filter_map(describe)), expected);
}

const ENDLESS: &str = r#"#include <cstdlib>

long long slow(int n) { return n < 2 ? n : slow(n - 1) + slow(n - 2); }
int main(int, char **argv) {
  int values[2] = {};
  if (KIND == 0) for (;;) {}
  if (KIND == 1) return slow(100);
  if (KIND == 2) for (;;) free(malloc(8));
  if (KIND == 3) qsort(values, 2, 4, [](const void *, const void *) -> int { for (;;) {} });
  if (KIND == 4) for (;;) cudaDeviceSynchronize();
}"#;

fn endless(kind: u32) -> dagscope::cpp::Program {
    program("main.cu", &format!("{}\n//@ args {kind}", ENDLESS.replace("KIND", "atoi(argv[1])")))
}

#[test]
fn endless_code_meets_the_limit_on_its_line() {
    let options = RunOptions { limits: Limits { statements: 300_000, ..Limits::default() }, ..RunOptions::default() };
    for (kind, line) in [(0, 6), (1, 3), (2, 8), (3, 9), (4, 10)] {
        let findings = report_with(&endless(kind), BackendKind::Cpu, &options).findings;
        let limits = findings.iter().filter(|finding| finding.code == Code::Limit);
        assert_eq!(Vec::from_iter(limits.map(|finding| finding.line)), [line], "{findings:?}");
    }
}

#[test]
fn endless_code_can_be_paused() {
    let mut backend = pollster::block_on(AnyBackend::open(BackendKind::Cpu, false)).unwrap();
    for program in [0, 1, 2, 4].map(endless) {
        let runnable = Runnable::cpp(&program, compile(&program).unwrap()).unwrap();
        let mut run = runnable.start(&RunOptions::default(), &mut backend).unwrap();
        assert!((0..3).all(|_| !pollster::block_on(run.advance(&mut backend, &mut Vec::new()))));
    }
}

#[test]
fn a_dry_run_marks_its_output_and_fails_no_assertion() {
    let text = r#"#include <cassert>
        #include <cstdio>
        __global__ void fill(int *x) { x[blockIdx.x] = 1; }
        int main() {
          int *x, sum = 0;
          cudaMallocManaged(&x, 4 * 5000);
          puts("before");
          fill<<<5000, 1>>>(x);
          cudaDeviceSynchronize();
          for (int i = 0; i < 5000; i++) sum += x[i];
          puts("after");
          assert(sum == 5000);
        }"#;
    let report = report_with(&program("main.cu", text), BackendKind::Dry, &RunOptions::default());
    let [before, mark, after] = &report.output[..] else { panic!("{:?}", report.output) };
    assert!(before == "before" && mark.starts_with("(dry run:") && after == "after", "{:?}", report.output);
    assert!(report.findings.iter().all(|finding| finding.severity != Severity::Error), "{:?}", report.findings);
    assert!(report.error_output[0].contains("assert(sum == 5000)"), "{:?}", report.error_output);
}
