//! Ways to run a program in a test: in this process, or through the command.

use dagscope::backend::{AnyBackend, BackendKind};
use dagscope::host::{self, RunOptions};
use dagscope::log::Event;
use dagscope::model::{Code, Severity};
use dagscope::report::{Builder, Report};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A back end that serves many runs.
pub struct Runner(AnyBackend);

impl Runner {
    pub fn on(kind: BackendKind) -> Runner {
        Runner(pollster::block_on(AnyBackend::open(kind, false)).expect("the back end opens"))
    }

    pub fn cpu() -> Runner {
        Runner::on(BackendKind::Cpu)
    }

    /// A program that does not compile has only its findings.
    pub fn events(&mut self, text: &str, options: &RunOptions) -> Vec<Event> {
        let recorded = pollster::block_on(host::record(text, options, &mut self.0));
        recorded.unwrap_or_else(|findings| findings.into_iter().map(|finding| Event::Found(finding.into())).collect())
    }

    pub fn report_with(&mut self, text: &str, options: &RunOptions) -> Report {
        let mut builder = Builder::new(self.0.kind(), false);
        self.events(text, options).iter().for_each(|event| builder.observe(event));
        builder.finish()
    }

    pub fn report(&mut self, text: &str, overrides: &[&str]) -> Report {
        let overrides = overrides.iter().map(ToString::to_string).collect();
        self.report_with(text, &RunOptions { overrides, ..RunOptions::default() })
    }

    /// What a program prints, which must have no error.
    #[track_caller]
    pub fn output(&mut self, text: &str) -> Vec<String> {
        let report = self.report(text, &[]);
        assert!(report.finished && !report.has_errors(), "{text}\n{:#?}", report.findings);
        report.output
    }
}

/// Each finding of severity `error`, with its line.
pub fn errors(report: &Report) -> Vec<(Code, u32)> {
    let errors = report.findings.iter().filter(|finding| finding.severity == Severity::Error);
    errors.map(|finding| (finding.code, finding.line)).collect()
}

pub fn project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The name and text of each file in a folder of the project, in order of name.
pub fn files_in(folder: &str) -> Vec<(String, String)> {
    let paths = project_path(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let read =
        |path: PathBuf| (path.file_name().unwrap().to_str().unwrap().into(), std::fs::read_to_string(path).unwrap());
    let mut files: Vec<(String, String)> = paths.map(read).collect();
    assert!(!files.is_empty(), "{folder} is empty");
    files.sort();
    files
}

#[derive(Debug)]
pub struct Finished {
    pub status: i32,
    pub out: String,
    pub errors: String,
}

impl Finished {
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// Runs a command in the project's folder, with `input` as its standard input.
pub fn execute(command: &mut Command, input: impl AsRef<[u8]>) -> Finished {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.current_dir(project_path("")).spawn().expect("the command is installed");
    // A command that refuses its arguments never reads.
    child.stdin.take().unwrap().write_all(input.as_ref()).ok();
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Finished {
        status: output.status.code().expect("no signal ends it"),
        out: text(&output.stdout),
        errors: text(&output.stderr),
    }
}

pub fn dagscope(arguments: &[&str], input: impl AsRef<[u8]>) -> Finished {
    execute(Command::new(env!("CARGO_BIN_EXE_dagscope")).args(arguments), input)
}
