//! The bundled lessons: each runs alike on both back ends.

use crate::running::Runner;
use dagscope::backend::BackendKind;
use dagscope::lesson::lessons;
use dagscope::model::Severity;

/// The lessons that show a mistake, with its code.
const MISTAKES: [(&str, &str); 10] = [
    ("host-accessors", "deadlock"),
    ("write-back", "stale_host_access"),
    ("explicit-memory", "race"),
    ("stream-events", "race"),
    ("fragmentation", "out_of_memory"),
    ("estimate", "out_of_memory"),
    ("lock-order", "deadlock"),
    ("schedules", "race"),
    ("be-the-scheduler", "race"),
    ("read-too-early", "race"),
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
