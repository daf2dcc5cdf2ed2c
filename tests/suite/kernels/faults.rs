//! A kernel's mistakes give the same fault on both back ends, and nothing is read after one.

use super::{LAUNCH_LINE, Trial, both, open, perform, span};
use dagscope::backend::{AnyBackend, BackendKind, StorageId, Work};
use dagscope::model::{Code, Target, TargetKey};

#[test]
fn an_index_outside_a_slice_names_the_array_the_index_and_the_line() {
    let cases = [
        ("y[i] = x[i + 1u];", "index 10 of `x`, whose length is 10"),
        ("y[i32(i) - 3] = 1u;", "index -3 of `y`, whose length is 10"),
        ("y[i] = x[12];", "index 12 of `x`, whose length is 10"),
        ("y[i] = pairs[i].y;", "index 5 of `pairs`, whose length is 5"),
        ("y[i] = pairs[0][i];", "index 2 of `pairs`, whose length is 2"),
        ("y[i] = from[i];", "index 0 of `from`, whose length is 0"),
        ("var v: array<u32, 4>; v[i] = 1u; y[i] = v[0];", "index 4 of `v`, whose length is 4"),
        ("tile[i] = 1u;", "index 8 of `tile`, whose length is 8"),
        ("var k = i; while x[k] == 1u { k += 10u; }", "index 10 of `x`, whose length is 10"),
    ];
    let mut backends = both();
    for (body, expected) in cases {
        let text = format!(
            "kernel k(x: read u32, y: write u32, pairs: read vec2u, from: read u32, tile: local u32[8]) {{\n\n{body}\n}}"
        );
        let trial = Trial::new(&text, [10, 1, 1]).storage(vec![1; 100]);
        let fault = trial.slice(0, 3, 10).slice(0, 20, 10).slice(0, 41, 10).slice(0, 60, 0).fault(&mut backends);
        assert_eq!((fault.code, fault.line, &fault.related_lines[..]), (Code::OutOfBounds, LAUNCH_LINE, &[3][..]));
        assert!(fault.message.contains(expected), "{body}: {}", fault.message);
    }
}

#[test]
fn the_loop_budget_is_exact_and_belongs_to_each_invocation() {
    let bodies = [
        "{ for (var k = 0u; k < 40u; k++) { y[i] += 1u; }\n for (var k = 0u; k < 60u; k++) { y[i] += 2u; } }",
        "{ if i % 2u == 0u { y[i] = spin(100u); } else { y[i] = spin(30u) + spin(i); } }",
        "workgroup(8) { for (var k = 0u; k < 10u; k++) { workgroupBarrier(); y[i] += spin(9u); } }",
    ];
    let mut backends = both();
    for body in bodies {
        let text = format!(
            "wgsl {{ fn spin(n: u32) -> u32 {{ var k = 0u; while k < n {{ k++; }} return k; }} }}\nkernel k(y: write u32) {body}"
        );
        let trial = Trial::new(&text, [64, 1, 1]).array(vec![0; 64]).iteration_limit(100);
        let [cpu, webgpu] = backends.each_mut().map(|backend| trial.results(backend));
        assert_eq!(cpu, webgpu);
        let fault = trial.iteration_limit(99).fault(&mut backends);
        assert!(fault.code == Code::Limit && fault.message.contains("99 loop iterations"), "{}", fault.message);
    }
}

#[test]
fn an_endless_loop_ends_with_limit_however_large_the_launch() {
    let bodies = ["{ loop { y[i] += 1u; } }", "workgroup(64) { while y[0] == 0u { workgroupBarrier(); } }"];
    for backend in &mut both() {
        for (body, mode) in bodies.into_iter().zip(["write", "read"]) {
            let trial = Trial::new(&format!("kernel k(y: {mode} u32) {body}"), [1 << 20, 1, 1]).array(vec![0; 1 << 20]);
            let outcome = trial.iteration_limit(50_000).run(backend);
            assert_eq!(outcome.faults.iter().map(|fault| fault.code).collect::<Vec<_>>(), [Code::Limit]);
        }
    }
}

/// Some software drivers stop looping after 65,535 iterations.
#[test]
fn a_long_loop_is_right_or_reported() {
    let text = "kernel k(n: u32, y: write u32) { for (var k = 0u; k < n; k++) { y[0] = y[0] * 3u + k; } }";
    let trial = Trial::new(text, [1, 1, 1]).scalar(100_000).array(vec![0]);
    let expected = (0..100_000).fold(0_u32, |sum, k| sum.wrapping_mul(3).wrapping_add(k));
    let [cpu, webgpu] = both().map(|mut backend| trial.run(&mut backend));
    assert_eq!(cpu.reads, [[expected]]);
    assert!(webgpu.reads == [[expected]] || webgpu.faults[0].message.contains("adapter's own limit"), "{webgpu:?}");
}

/// The CPU finishes one lane of such a batch on its own.
#[test]
fn lanes_that_loop_very_long_each_run_exactly_once() {
    let text = "kernel k(y: read_write u32) {
        var sum = i;
        for (var k = 0u; k < 600000u * (i % 3u); k++) { sum = sum * 3u + k; }
        y[i] += sum;
    }";
    let sum = |i: u32| (0..600_000 * (i % 3)).fold(i, |sum, k| sum.wrapping_mul(3).wrapping_add(k));
    for over in [2, 5] {
        let results = Trial::new(text, [over, 1, 1]).array(vec![0; over as usize]).results(&mut open(BackendKind::Cpu));
        assert_eq!(results[0], (0..over).map(sum).collect::<Vec<_>>());
    }
}

#[test]
fn a_fault_in_a_library_kernel_names_no_line_of_the_library() {
    let text = "use linalg\nlet a = buffer(f32, 200 * 200, fill: 1.0)\ngemm(queue(gpu0), 200, 200, 200, a, a, a)";
    let report = crate::running::Runner::cpu().report(text, &[]);
    let race = report.findings.iter().find(|finding| finding.code == Code::KernelRace).unwrap();
    assert!(race.line == 3 && race.related_lines.is_empty() && !race.message.contains("line"), "{race:?}");
}

#[test]
fn the_first_failing_launch_is_blamed_and_earlier_reads_survive() {
    let trial = Trial::new("kernel k(y: write u32) { y[i] += 1u; }", [4, 1, 1]).slice(0, 0, 4);
    let launch =
        |line, over| Work::Launch(dagscope::backend::Launch { line, over: [over, 1, 1], ..trial.launch.clone() });
    for backend in &mut both() {
        let read = || Work::Read(span(0, 0, 4));
        let create = Work::Create { storage: StorageId(0), words: 4, fill: 5, line: 1 };
        let outcome = perform(backend, [create, launch(2, 4), read(), launch(3, 6), read(), launch(4, 5), read()]);
        assert_eq!(outcome.reads, [[6; 4]]);
        assert_eq!(outcome.faults.iter().map(|fault| fault.line).collect::<Vec<_>>(), [3]);
        assert_eq!(trial.clone().storage(vec![0; 4]).results(backend), [[1; 4]], "a reset forgets the fault");
    }
}

#[test]
fn a_barrier_that_some_invocations_miss_is_an_error_in_the_text() {
    let text = "kernel k(y: write u32) workgroup(8) {\n  if i > 2u { return; }\n  workgroupBarrier();\n  y[i] = 1u;\n}";
    let fault = Trial::new(text, [8, 1, 1]).array(vec![0; 8]).run(&mut open(BackendKind::Cpu)).faults.remove(0);
    assert_eq!((fault.code, fault.line, fault.column), (Code::Wgsl, 3, Some(3)));
}

#[test]
fn the_adapters_limits_are_named() {
    let mut webgpu = open(BackendKind::WebGpu);
    let mut target = Target::default();
    target.declare(TargetKey::MaxWorkGroupSize, 8192);
    target.declare(TargetKey::LocalMemSize, 1 << 20);
    let cases = [
        ("kernel k(y: write u32) workgroup(8192) { y[0] = 1u; }", [8192, 1, 1], "8192 invocations"),
        ("kernel k(y: write u32, t: local u32[200000]) { y[0] = t[i]; }", [1, 1, 1], "800000 bytes"),
        ("kernel k(y: write u32) workgroup(1) { y[0] = 1u; }", [1 << 20, 1 << 20, 1], "workgroups"),
    ];
    for (text, over, expected) in cases {
        let module = super::try_modules(text, &target).unwrap().remove(0);
        let fault = Trial::of(module, over).array(vec![0]).run(&mut webgpu).faults.remove(0);
        assert!(fault.code == Code::Limit && fault.message.contains(expected), "{}", fault.message);
    }
}

#[test]
fn a_lost_device_is_reported() {
    let mut backend = open(BackendKind::WebGpu);
    let trial = Trial::new("kernel k(y: write u32) { y[i] = 1u; }", [4, 1, 1]).array(vec![0; 4]);
    trial.results(&mut backend);
    let AnyBackend::WebGpu(webgpu) = &backend else { unreachable!() };
    webgpu.lose_device();
    let outcome = perform(&mut backend, [Work::Launch(trial.launch), Work::Read(span(0, 0, 4))]);
    assert_eq!((outcome.faults[0].code, outcome.faults[0].line), (Code::DeviceLost, LAUNCH_LINE));
    assert!(outcome.reads.is_empty() && backend.is_lost());
}
