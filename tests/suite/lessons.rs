//! The bundled lessons: each runs alike on both back ends.

use crate::running::Runner;
use dagscope::backend::BackendKind;
use dagscope::cpp::Language;
use dagscope::host::RunOptions;
use dagscope::lesson::{Lesson, Notes, Quiz, lessons};
use dagscope::log::Event;
use dagscope::model::Severity;
use dagscope::share::Draft;
use std::sync::OnceLock;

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

pub fn in_dag() -> impl Iterator<Item = &'static Lesson> {
    lessons().iter().filter(|lesson| lesson.versions.iter().any(|version| version.language.is_none()))
}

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
    assert!(in_dag().count() >= 38);
    for lesson in in_dag() {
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

/// The errors and warnings that each C++ lesson is about, in CUDA and HIP and then in SYCL.
const MISTAKES_IN_CPP: [(&str, [&str; 2]); 7] = [
    ("threads-and-blocks", ["out_of_bounds", "out_of_bounds"]),
    ("explicit-memory", ["", "race"]),
    ("deferred-errors", ["crash", ""]),
    ("stream-events", ["race", "race"]),
    ("block-memory", ["kernel_race", "kernel_race"]),
    ("host-accessors", ["", "deadlock"]),
    ("write-back", ["", "stale_host_access"]),
];

/// A lesson in C++, and its log.
pub struct CppRun {
    /// Such as `overlap in CUDA`.
    pub name: String,
    lesson: &'static Lesson,
    notes: Notes,
    pub events: Vec<Event>,
}

/// Each is compiled once, however many tests read it.
pub fn runs_in(language: Language) -> &'static [CppRun] {
    static RUNS: [OnceLock<Vec<CppRun>>; 3] = [const { OnceLock::new() }; 3];
    let run = |lesson: &'static Lesson| {
        let text = &lesson.versions.iter().find(|version| version.language == Some(language))?.text;
        let events = crate::cpp::events(&Draft::of(text).cpp().unwrap(), BackendKind::Cpu, &RunOptions::default());
        Some(CppRun { name: format!("{} in {language}", lesson.name), lesson, notes: Notes::parse(text), events })
    };
    RUNS[language as usize].get_or_init(|| lessons().iter().filter_map(run).collect())
}

fn check_versions(language: Language) {
    let mut wrong = Vec::new();
    for CppRun { lesson, notes, events, .. } in runs_in(language) {
        let (mut quiz, mut errors, mut faults, mut unspoken) =
            (Quiz::new(notes), Vec::new(), 0, notes.narration.clone());
        for event in events {
            quiz.observe(event);
            match event {
                Event::Statement { site, .. } => _ = unspoken.remove(&site.line.number),
                Event::Found(finding) if finding.code.severity() != Severity::Hint => {
                    errors.extend((finding.code.severity() == Severity::Error).then(|| finding.code.to_string()));
                    faults += 1;
                }
                _ => {}
            }
        }
        errors.dedup();
        let mistake = MISTAKES_IN_CPP.iter().find(|(name, _)| *name == lesson.name);
        let mistake = mistake.map_or("", |(_, codes)| codes[usize::from(language == Language::Sycl)]);
        let is_sound = notes.errors.is_empty() && unspoken.is_empty() && quiz.unreached().next().is_none();
        // The lesson on errors makes a call fail, which is only a warning.
        let may_warn = !mistake.is_empty() || lesson.name == "deferred-errors";
        if errors.concat() != mistake || (faults > 0 && !may_warn) || !is_sound {
            wrong.push(format!("{}: {errors:?}, {faults} faults, {unspoken:?}, {:?}", lesson.name, notes.errors));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn every_lesson_in_cuda_has_only_its_own_mistake_and_speaks_at_real_steps() {
    check_versions(Language::Cuda);
}

#[test]
fn so_does_every_lesson_in_hip() {
    check_versions(Language::Hip);
}

#[test]
fn so_does_every_lesson_in_sycl() {
    check_versions(Language::Sycl);
}
