//! The native command.

mod arguments;
mod class;
mod course;
mod export;
mod findings;
mod gather;
mod grade;
mod import;
mod input;
mod marking;
mod program;
mod run;

use arguments::{Cli, Command};
use clap::Parser;
use std::io::{self, Write};
use std::process::ExitCode;

/// The parsers recurse as deep as the limits on nesting allow, which is past a main thread's stack on some systems.
const STACK_BYTES: usize = 64 << 20;

/// How a command that could be run went.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Clean,
    /// There is a finding of severity `error`, the program's own status is not 0, or a goal is not met.
    Faulty,
}

impl Status {
    fn faulty_if(is_faulty: bool) -> Status {
        if is_faulty { Status::Faulty } else { Status::Clean }
    }
}

/// Why nothing could be run, or its result could not be written.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{0}")]
    Message(String),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl Failure {
    fn of(cause: impl ToString) -> Failure {
        Failure::Message(cause.to_string())
    }
}

type Result<T> = std::result::Result<T, Failure>;

pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    let worker =
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || pollster::block_on(dispatch(command)));
    let outcome = worker
        .map_err(Failure::of)
        .and_then(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
    match outcome {
        Ok(Status::Clean) => ExitCode::SUCCESS,
        Ok(Status::Faulty) => ExitCode::from(1),
        // The reader, such as `head`, has all that it wants.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            writeln!(io::stderr(), "error: {failure}").ok();
            ExitCode::from(2)
        }
    }
}

async fn dispatch(command: Command) -> Result<Status> {
    match command {
        Command::Run(arguments) => run::run(&arguments).await,
        Command::Check(arguments) => run::check(&arguments).await,
        Command::Grade(arguments) => grade::grade(&arguments).await,
        Command::Lessons { name, language } => grade::lessons(name.as_deref(), language.as_deref()),
        Command::Import(arguments) => import::import(&arguments),
        Command::Export(arguments) => export::export(&arguments).await,
        Command::InstallCompiler => {
            let folder = crate::cpp::node::install().map_err(Failure::of)?;
            writeln!(io::stdout(), "The C++ compiler is in {}", folder.display())?;
            Ok(Status::Clean)
        }
    }
}

fn warn(message: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(io::stderr(), "warning: {message}")?)
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, value).map_err(io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}
