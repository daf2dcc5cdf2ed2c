//! CUDA, HIP and SYCL programs. A new test is a file in a folder of `tests/cpp`, or a folder of files that has one `main`.
//!
//! ```text
//! // expect errors: race, crash        the exact set of error codes, or `none`; every program states it
//! // expect finding: leak              a code that must be present
//! // expect no finding: leak           a code that must be absent
//! // expect output: 1.0                the printed lines, in order, unless a `.out` file beside it holds them
//! // expect error output: oops         the lines on standard error, in order
//! // expect exit status: 3             otherwise it is 0, if there is no error
//! // expect message: was freed         some finding's message holds these words
//! // expect report: r["finished"]      a Python expression over the JSON report
//! ```
//!
//! `ONLY=words cargo test cpp::` runs only the programs whose paths hold those words.

mod command;
mod compiler;
mod cuda;
mod cuda_fuzzing;
mod experiments;
mod host;
mod host_fuzzing;
mod kernel_fuzzing;
mod kernels;
mod sycl;
mod sycl_oracle;

use crate::running::{execute, project_path};
use dagscope::backend::{AnyBackend, BackendKind};
use dagscope::cpp::node::{NodeDriver, install};
use dagscope::cpp::{self, Compiled, FileRole, Flags, Program, Rejection, SourceFile};
use dagscope::host::RunOptions;
use dagscope::log::Event;
use dagscope::model::{Finding, Severity};
use dagscope::report::Report;
use dagscope::runnable::{Runnable, report_for};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, Once};

pub fn need_compiler() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| drop(install().unwrap()));
}

pub fn program(name: &str, text: &str) -> Program {
    Program::new(vec![SourceFile::new(name, text)], Flags::default())
}

/// Compilers stay warm between tests, one for each test that runs at once.
pub fn compile(program: &Program) -> Result<Compiled, Vec<Finding>> {
    static IDLE: Mutex<Vec<NodeDriver>> = Mutex::new(Vec::new());
    need_compiler();
    let mut driver = IDLE.lock().unwrap().pop().unwrap_or_default();
    let compiled = pollster::block_on(cpp::compile(program, &mut driver));
    IDLE.lock().unwrap().push(driver);
    compiled.map_err(|rejection| match rejection {
        Rejection::Faulty(findings) => findings,
        Rejection::Unavailable(why) => panic!("{why}"),
    })
}

/// A program that does not compile has only its findings.
pub fn events(program: &Program, kind: BackendKind, options: &RunOptions) -> Vec<Event> {
    let mut backend = pollster::block_on(AnyBackend::open(kind, false)).unwrap();
    let runnable = compile(program).and_then(|compiled| Runnable::cpp(program, compiled));
    let mut events = Vec::new();
    match runnable.and_then(|runnable| runnable.start(options, &mut backend).map_err(|finding| vec![*finding])) {
        Ok(mut run) => while !pollster::block_on(run.advance(&mut backend, &mut events)) {},
        Err(findings) => events.extend(findings.into_iter().map(|finding| Event::Found(finding.into()))),
    }
    events
}

pub fn report_with(program: &Program, kind: BackendKind, options: &RunOptions) -> Report {
    let mut builder = report_for(Some(program), kind, false);
    events(program, kind, options).iter().for_each(|event| builder.observe(event));
    builder.finish()
}

pub fn report(program: &Program) -> Report {
    report_with(program, BackendKind::Cpu, &RunOptions::default())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn read_files(path: &Path, name: &str) -> Vec<SourceFile> {
    if path.is_file() {
        return vec![SourceFile::new(name, &std::fs::read_to_string(path).unwrap())];
    }
    let within = |inner: &PathBuf| read_files(inner, format!("{name}/{}", file_name(inner)).trim_start_matches('/'));
    entries(path).iter().flat_map(within).collect()
}

fn file_name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

/// Renames a CUDA program's calls. The include replaces the first line, a comment, so that lines keep their numbers.
fn as_hip(program: &Program) -> Program {
    let rename = |(position, file): (usize, &SourceFile)| {
        let name = file.name.strip_suffix(".cu").map_or(file.name.clone(), |stem| format!("{stem}.hip"));
        let rest = file.text.split_once('\n').unwrap().1;
        let text = if position == 0 { &format!("#include <cuda_runtime.h>\n{rest}") } else { &file.text };
        SourceFile { name, text: cpp::as_hip(text) }
    };
    let files = program.files.iter().enumerate().map(rename).collect();
    Program::new(files, Flags::default())
}

fn holds(expression: &str, report: &Report) -> bool {
    let script = "import json, sys; print(bool(eval(sys.argv[1], {'r': json.load(sys.stdin)})))";
    let run = execute(Command::new("python3").args(["-c", script, expression]), serde_json::to_vec(report).unwrap());
    run.out.trim() == "True"
}

/// How a report differs from what `text` states, and from the output that was `recorded` on the real runtime.
fn differences(text: &str, recorded: Option<&str>, report: &Report) -> Vec<String> {
    let stated: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("// expect ")?.split_once(':')).collect();
    let all = |kind: &str| -> Vec<&str> {
        stated.iter().filter(|it| it.0 == kind).map(|(_, value)| value.strip_prefix(' ').unwrap_or(value)).collect()
    };
    let errors = report.findings.iter().filter(|finding| finding.severity == Severity::Error);
    let errors: BTreeSet<_> = errors.map(|finding| finding.code.to_string()).collect();
    let has = |code: &str| report.findings.iter().any(|finding| finding.code == code.parse().unwrap());
    let is_met = |kind: &str, value: &str| match kind {
        "errors" => errors.iter().eq(BTreeSet::from_iter(value.split(", ").filter(|code| *code != "none"))),
        "finding" => has(value),
        "no finding" => !has(value),
        "exit status" => report.exit_status == value.parse().ok(),
        "message" => report.findings.iter().any(|finding| finding.message.contains(value)),
        "report" => holds(value, report),
        _ => matches!(kind, "output" | "error output"),
    };
    let unmet = stated.iter().filter(|(kind, value)| !is_met(kind, value.trim()));
    let mut wrong: Vec<_> = unmet.map(|(kind, value)| format!("not met: expect {kind}:{value}")).collect();
    let output = recorded.map_or_else(|| all("output"), |recorded| recorded.lines().collect());
    for (printed, wanted) in [(&report.output, output), (&report.error_output, all("error output"))] {
        if !wanted.is_empty() && *printed != wanted {
            wrong.push(format!("printed {printed:#?}, not {wanted:#?}"));
        }
    }
    if all("errors").is_empty() {
        wrong.push("it does not state its errors".into());
    }
    if errors.is_empty() && all("exit status").is_empty() && report.exit_status != Some(0) {
        wrong.push(format!("exit status {:?}, after {:?}", report.exit_status, report.error_output));
    }
    wrong
}

/// Runs every program in a folder of `tests/cpp`, after `change`, and fails with all that is wrong.
fn check_each(folder: &str, change: fn(&Program) -> Program) {
    let is_program = |path: &PathBuf| path.is_dir() || FileRole::of(file_name(path)) == FileRole::Source;
    let paths: Vec<_> = entries(&project_path("tests/cpp").join(folder)).into_iter().filter(is_program).collect();
    assert!(!paths.is_empty(), "tests/cpp/{folder} has no programs");
    let (only, mut faults) = (std::env::var("ONLY").unwrap_or_default(), String::new());
    for path in paths.iter().filter(|path| format!("{folder}/{}", file_name(path)).contains(&only)) {
        let files = read_files(path, if path.is_dir() { "" } else { file_name(path) });
        let program = Program::new(files, Flags::default());
        let report = report(&change(&program));
        let recorded = std::fs::read_to_string(path.with_extension("out")).ok();
        let wrong = differences(&program.main().text, recorded.as_deref(), &report);
        if !wrong.is_empty() {
            let found = report.findings.iter().map(|it| format!("\n  line {}, {}: {}", it.line, it.code, it.message));
            faults += &format!("\n{folder}/{}: {}{}\n", file_name(path), wrong.join("\n"), String::from_iter(found));
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

pub fn check_folder(folder: &str) {
    check_each(folder, Program::clone);
}

/// The folder's programs are CUDA that means the same in HIP.
pub fn check_folder_as_hip(folder: &str) {
    check_each(folder, as_hip);
}
