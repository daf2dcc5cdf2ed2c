//! Host calls as SYCL and HIP spell them.

use dagscope::analysis::spelling::{Api, spell};
use dagscope::lang::compile;
use dagscope::lesson::lessons;

const PROGRAM: &str = "kernel scale(a: f32, x: read f32, y: no_init f32) { y[i] = a * x[i]; }
let q = queue(gpu0, in_order: true)
let x = buffer(f32, 1024, fill: 1.0)
let p = malloc_device(gpu0, f32, 1024)
let e = q.launch(scale(2.0, x, p))
let a = array(f32, 8)
q.copy(a, p[8..16], after: e).wait()
gpu0.synchronize()
fn finish(s) { s.wait() }
finish(q)";

fn on_line(api: Api, line: u32) -> String {
    let lines = spell(&compile(PROGRAM).unwrap(), api).into_iter().filter(|spelled| spelled.line == line);
    lines.map(|spelled| spelled.text).collect::<Vec<_>>().join("\n")
}

#[test]
fn sycl_has_accessors_and_events() {
    assert_eq!(on_line(Api::Sycl, 2), "sycl::queue q{gpu0, sycl::property::queue::in_order{}};");
    assert_eq!(
        on_line(Api::Sycl, 5),
        "auto e = q.submit([&](sycl::handler &cgh) {
  sycl::accessor x_acc{x, cgh, sycl::read_only};
  cgh.parallel_for(sycl::range{1024}, [=](auto item) { scale(item, 2.0f, x_acc, p); });
});"
    );
    assert_eq!(on_line(Api::Sycl, 7), "q.memcpy(a.data(), p + 8, 8 * sizeof(float), {e}).wait_and_throw();");
    assert!(on_line(Api::Sycl, 8).starts_with("// SYCL has no wait for a whole device"));
}

#[test]
fn hip_has_streams_and_recorded_events() {
    assert!(on_line(Api::Hip, 3).starts_with("// HIP has no buffers"));
    assert_eq!(on_line(Api::Hip, 4), "hipSetDevice(gpu0);\nfloat *p; hipMalloc(&p, 1024 * sizeof(float));");
    assert_eq!(
        on_line(Api::Hip, 7),
        "hipStreamWaitEvent(q, e, 0);
hipMemcpyAsync(a.data(), p + 8, 8 * sizeof(float), hipMemcpyDefault, q);
hipEvent_t t1; hipEventCreate(&t1); hipEventRecord(t1, q);
hipEventSynchronize(t1);"
    );
    assert!(on_line(Api::Hip, 9).contains("hipStreamSynchronize(s);"));
}

#[test]
fn nested_slices_do_not_double_the_text() {
    let text = format!("let p = [0]; {}0{}", "p[".repeat(60), "..1]".repeat(60));
    assert!(spell(&compile(&text).unwrap(), Api::Sycl).iter().all(|spelled| spelled.text.len() < 5000));
}

#[test]
fn every_statement_of_every_lesson_is_spelled_with_balanced_brackets() {
    for (lesson, api) in lessons().iter().flat_map(|lesson| [(lesson, Api::Sycl), (lesson, Api::Hip)]) {
        let program = compile(lesson.text).unwrap();
        let (spelled, lines) = (spell(&program, api), dagscope::lang::Lines::new(lesson.text));
        for statement in &program.statements {
            let line = lines.line(statement.span.start as usize);
            assert!(spelled.iter().any(|each| each.line == line), "{} line {line} in {api}", lesson.name);
        }
        let code: String = spelled.iter().filter_map(|each| each.text.split("//").next()).collect();
        for (open, close) in [('(', ')'), ('{', '}'), ('[', ']')] {
            assert_eq!(code.matches(open).count(), code.matches(close).count(), "{} in {api}", lesson.name);
        }
    }
}
