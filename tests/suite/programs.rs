//! Classic mistakes and their cures. Each file states its errors, findings and output in `// expect` lines.

use crate::running::{Runner, errors, files_in};
use dagscope::backend::BackendKind;
use dagscope::model::{Code, GIB};
use dagscope::report::{Command, Report};
use std::collections::BTreeSet;

fn expected<'a>(text: &'a str, what: &str) -> Vec<&'a str> {
    text.lines().filter_map(|line| line.strip_prefix("// expect ")?.strip_prefix(what)?.strip_prefix(": ")).collect()
}

fn check_stated(name: &str, text: &str, report: &Report) {
    let found: BTreeSet<_> = errors(report).iter().map(|(code, _)| code.to_string()).collect();
    let stated = expected(text, "errors")[0].split(", ").filter(|code| *code != "none").map(String::from);
    assert_eq!(found, stated.collect(), "{name}: {:#?}", report.findings);
    for code in expected(text, "finding") {
        assert!(has(report, code.parse().unwrap()), "{name} lacks {code}");
    }
    for code in expected(text, "no finding") {
        assert!(!has(report, code.parse().unwrap()), "{name} has {code}");
    }
    let output = expected(text, "output");
    assert!(output.is_empty() || report.output == output, "{name} printed {:?}", report.output);
}

fn has(report: &Report, code: Code) -> bool {
    report.findings.iter().any(|finding| finding.code == code)
}

/// What a program shows beyond its findings and output.
fn shows_its_point(name: &str, report: &Report) -> bool {
    let commands = || report.commands.iter().flatten();
    let routes: BTreeSet<_> = commands().filter_map(|command| Some(command.transfer.as_ref()?.route)).collect();
    let is_upload = |command: &&Command| command.transfer.as_ref().is_some_and(|transfer| &*transfer.to == "gpu0");
    let uploads_of_x = commands().filter(is_upload).filter(|copy| copy.memory.as_deref() == Some("x")).count();
    let labelled = |label: &str| commands().find(|command| *command.label == *label).unwrap();
    match name {
        "cached-block-is-split-fixed.dag" => report.devices[0].peak_bytes == 7 * GIB,
        "explicit-memory-no-events.dag"
        | "freed-while-side-stream-copies.dag"
        | "upload-and-use-on-two-streams.dag" => report.finished,
        "readers-on-two-devices-fixed.dag" if labelled("second").start_ns >= labelled("first").end_ns => false,
        "free-serialises-streams.dag" => report.simulated_ns >= 80_000_000,
        "loop-never-waits.dag" => report.graph.peak_nodes >= 1000,
        "loop-never-waits-fixed.dag" => report.graph.peak_nodes <= 40,
        "peer-copy-through-host.dag" => routes.contains("staged"),
        "peer-copy-through-host-fixed.dag" => routes == ["direct"].into() && !has(report, Code::StagedPeerCopy),
        "readers-on-two-devices.dag" => uploads_of_x == 2,
        "readers-on-two-devices-fixed.dag" => uploads_of_x == 1,
        "write-only-is-uploaded.dag" => commands().filter(is_upload).count() == 1,
        "write-only-is-uploaded-fixed.dag" => {
            commands().filter(is_upload).count() == 0 && !has(report, Code::NeedlessCopy)
        }
        _ => true,
    }
}

fn check_all(kind: BackendKind) {
    let mut runner = Runner::on(kind);
    for (name, text) in files_in("tests/programs") {
        let report = runner.report(&text, &[]);
        check_stated(&name, &text, &report);
        assert!(shows_its_point(&name, &report), "{name}");
    }
}

#[test]
fn every_program_behaves_as_it_states_on_the_cpu() {
    check_all(BackendKind::Cpu);
}

#[test]
fn every_program_behaves_as_it_states_on_webgpu() {
    check_all(BackendKind::WebGpu);
}

#[test]
fn line_endings_tabs_and_a_byte_order_mark_change_nothing() {
    let mut runner = Runner::cpu();
    for (name, text) in files_in("tests/programs") {
        let variants = [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            format!("\u{feff}{text}"),
            text.replace(' ', "\t").replace("//\t", "// "),
            text.trim_end().into(),
        ];
        let mut essence = |text: &str| {
            let report = runner.report(text, &[]);
            (errors(&report), report.simulated_ns, report.graph, report.output.join("\n").replace('\t', " "))
        };
        let original = essence(&text);
        variants.iter().for_each(|variant| assert_eq!(essence(variant), original, "{name}: {variant:?}"));
    }
}
