//! The bundled lessons: each runs alike on both back ends, and each exercise can be solved.

use crate::running::{Runner, dagscope};
use dagscope::backend::BackendKind;
use dagscope::lesson::lessons;
use dagscope::model::Severity;

/// The lessons that show a mistake, with its code.
const MISTAKES: [(&str, &str); 8] = [
    ("host-accessors", "deadlock"),
    ("write-back", "stale_host_access"),
    ("explicit-memory", "race"),
    ("stream-events", "race"),
    ("fragmentation", "out_of_memory"),
    ("estimate", "out_of_memory"),
    ("lock-order", "deadlock"),
    ("schedules", "race"),
];

/// An edit that meets all of a lesson's goals.
const SOLUTIONS: [(&str, &str, &str); 16] = [
    ("access-modes", "y: write f32", "y: no_init f32"),
    ("host-accessors", "e.wait()", "drop(h); e.wait()"),
    ("write-back", "print(\"result\", data[0])", "print(\"result\", host_accessor(y, read)[0])"),
    ("explicit-memory", "queue(gpu0)", "queue(gpu0, in_order: true)"),
    ("shared-memory", "  seen = p[0]\n}", "}\nseen = p[0]"),
    ("default-stream", "stream(gpu0)", "stream(gpu0, non_blocking: true)"),
    ("stream-events", "loader.record(ready)", "loader.record(ready); worker.wait_event(ready)"),
    ("overlap", "send(s, 4..8)", "send(stream(gpu0), 4..8)"),
    ("two-devices", "coherence = single", "coherence = replicas"),
    ("fit-in-memory", "q.launch(next(b[few]", "drop(a); q.launch(next(b[few]"),
    ("cleanup-policies", "cleanup = wait", "cleanup = enqueue"),
    (
        "fragmentation",
        "let keep1 = take(8 MiB)\nlet tmp2 = take(24 MiB)",
        "let tmp2 = take(24 MiB)\nlet keep1 = take(8 MiB)",
    ),
    ("kernel-heap", "heap: 2 KiB", "heap: 8 KiB"),
    ("lock-order", "locking = nested", "locking = ordered"),
    ("schedules", "q.launch(twice(p))", "q.launch(twice(p), after: filled)"),
    ("ranges", "tracking = whole", "tracking = ranges"),
];

/// Floats may differ in their last places, where a GPU fuses a multiply and an add.
fn agree(ours: &[String], theirs: &[String]) -> bool {
    let words = |lines: &[String]| lines.join(" ").split([' ', ',', '[', ']']).map(String::from).collect::<Vec<_>>();
    let close = |(a, b): (&String, &String)| {
        a.parse::<f64>().ok().zip(b.parse::<f64>().ok()).map_or(a == b, |(a, b)| (a - b).abs() < 1e-5)
    };
    words(ours).len() == words(theirs).len() && words(ours).iter().zip(&words(theirs)).all(close)
}

#[test]
fn every_lesson_runs_alike_on_both_back_ends_with_only_its_own_mistake() {
    let mut runners = [BackendKind::Cpu, BackendKind::WebGpu].map(Runner::on);
    assert!(lessons().len() >= 24);
    for lesson in lessons() {
        let reports = runners.each_mut().map(|runner| runner.report(lesson.text, &[]));
        let mistake = MISTAKES.iter().find(|(name, _)| *name == lesson.name).map(|(_, code)| code.to_string());
        for report in &reports {
            let faults = report.findings.iter().filter(|finding| finding.severity != Severity::Hint);
            let mut codes: Vec<String> = faults.map(|finding| finding.code.to_string()).collect();
            codes.dedup();
            assert_eq!(codes, Vec::from_iter(mistake.clone()), "{} on {}", lesson.name, report.backend);
        }
        let [cpu, webgpu] = &reports;
        assert!(agree(&cpu.output, &webgpu.output), "{}: {:?} and {:?}", lesson.name, cpu.output, webgpu.output);
    }
}

#[test]
fn every_exercise_starts_unsolved_and_can_be_solved() {
    let exercises: Vec<_> = lessons().iter().filter(|lesson| lesson.text.contains("//@ goal")).collect();
    assert_eq!(exercises.len(), SOLUTIONS.len());
    for lesson in exercises {
        let (_, old, new) = SOLUTIONS.iter().find(|(name, ..)| *name == lesson.name).expect("a solution");
        let [before, after] = [lesson.text, &lesson.text.replace(old, new)].map(|text| dagscope(&["grade", "-"], text));
        assert_eq!((before.status, after.status), (1, 0), "{}: {after:?}", lesson.name);
    }
}
