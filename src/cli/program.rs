//! The program that a command is given, in whichever language, and its compilation.

use super::arguments::ProgramFlags;
use super::findings::Printer;
use super::gather::gather;
use super::input::Source;
use super::{Failure, Result};
use crate::backend::{AnyBackend, BackendKind};
use crate::cpp::node::NodeDriver;
use crate::cpp::{self, Compiled, FileRole, Rejection};
use crate::host;
use crate::lang::Lines;
use crate::model::{Diagnostic, Finding};
use crate::report::Builder;
use crate::runnable::{Runnable, backend_for_cpp, report_for};
use crate::share::Draft;
use indicatif::ProgressBar;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub struct Input {
    /// The main file comes first.
    pub sources: Vec<Source>,
    /// None for `.dag`. Its files are in the same order.
    pub cpp: Option<cpp::Program>,
}

/// What is wrong with a program's text.
pub enum Faults {
    /// These know where they end, too.
    Spans(Vec<Diagnostic>),
    Findings(Vec<Finding>),
}

impl Input {
    pub fn read(paths: &[PathBuf], flags: &ProgramFlags) -> Result<Input> {
        let named = paths.iter().map(|path| Ok((path.as_path(), Source::read(path)?)));
        Input::of(named.collect::<Result<_>>()?, flags)
    }

    /// A text that is in no folder, such as a bundled lesson.
    pub fn of_text(source: Source, flags: &ProgramFlags) -> Result<Input> {
        Input::of(vec![(Path::new("-"), source)], flags)
    }

    fn of(named: Vec<(&Path, Source)>, flags: &ProgramFlags) -> Result<Input> {
        let is_dag = |path: &Path| path.extension().is_some_and(|extension| extension == "dag");
        let is_cpp = |(path, source): &(&Path, Source)| {
            FileRole::of(&source.name) == FileRole::Source || !is_dag(path) && cpp::is_cpp(&source.text)
        };
        if named.iter().any(is_cpp) && !named.iter().any(|(path, _)| is_dag(path)) {
            let (program, sources) = gather(named, &flags.include_folders, flags.for_cpp())?;
            return Ok(Input { sources, cpp: Some(program) });
        }
        if named.len() > 1 {
            return Err(Failure::of("a .dag program is one file; only a C++ program may have several"));
        }
        if flags.for_cpp() != cpp::Flags::default() || !flags.include_folders.is_empty() {
            return Err(Failure::of("-D, -I, --devices and arguments are for C++ programs, and this one is .dag"));
        }
        Ok(Input { sources: named.into_iter().map(|(_, source)| source).collect(), cpp: None })
    }

    /// It reaches no file beside its own.
    pub fn of_draft(draft: &Draft, name: &str) -> Input {
        let (cpp, main) = (draft.cpp(), Source { name: name.into(), text: draft.text.clone() });
        let others = cpp.iter().flat_map(|program| &program.files[1..]);
        let others = others.map(|file| Source { name: file.name.clone(), text: file.text.clone() });
        Input { sources: [main].into_iter().chain(others).collect(), cpp }
    }

    pub fn main(&self) -> &Source {
        &self.sources[0]
    }

    pub async fn open_backend(&self, wanted: BackendKind) -> Result<AnyBackend> {
        let kind = if self.cpp.is_some() { backend_for_cpp(wanted) } else { wanted };
        AnyBackend::open(kind, false).await.map_err(Failure::of)
    }

    pub fn report(&self, backend: BackendKind, summary: bool) -> Builder {
        report_for(self.cpp.as_ref(), backend, summary)
    }

    pub async fn compile(&self, backend: &AnyBackend) -> Result<std::result::Result<Runnable, Faults>> {
        self.compile_with(backend, &mut NodeDriver::default()).await
    }

    pub async fn compile_with(
        &self,
        backend: &AnyBackend,
        compiler: &mut NodeDriver,
    ) -> Result<std::result::Result<Runnable, Faults>> {
        Ok(match &self.cpp {
            None => host::compile(&self.main().text, backend).map(|it| Runnable::Dag(it.into())).map_err(Faults::Spans),
            Some(program) => compile_cpp(program, compiler)
                .await?
                .and_then(|compiled| Runnable::cpp(program, compiled))
                .map_err(Faults::Findings),
        })
    }
}

async fn compile_cpp(
    program: &cpp::Program,
    compiler: &mut NodeDriver,
) -> Result<std::result::Result<Compiled, Vec<Finding>>> {
    // It shows only on a terminal. The first program in each language takes a while, to precompile the headers.
    let spinner = ProgressBar::new_spinner().with_message(format!("Compiling {}", program.language()));
    spinner.enable_steady_tick(Duration::from_millis(100));
    let compiled = cpp::compile(program, compiler).await;
    spinner.finish_and_clear();
    match compiled {
        Ok(compiled) => Ok(Ok(compiled)),
        Err(Rejection::Faulty(findings)) => Ok(Err(findings)),
        Err(Rejection::Unavailable(why)) => Err(Failure::of(why)),
    }
}

impl Faults {
    pub fn findings(&self, input: &Input) -> Vec<Finding> {
        let lines = Lines::new(&input.main().text);
        match self {
            Faults::Spans(faults) => faults.iter().map(|fault| lines.finding(fault)).collect(),
            Faults::Findings(findings) => findings.clone(),
        }
    }

    pub fn print(&self, printer: &Printer) -> Result<()> {
        match self {
            Faults::Spans(faults) => faults.iter().try_for_each(|fault| printer.diagnostic(fault)),
            Faults::Findings(findings) => findings.iter().try_for_each(|finding| printer.finding(finding)),
        }
    }
}
