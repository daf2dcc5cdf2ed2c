//! `dagscope run` and `dagscope check`.

use super::arguments::{CheckArguments, RunArguments};
use super::findings::Printer;
use super::program::{Faults, Input};
use super::{Result, Status, print_json};
use crate::analysis::trace::{TraceColor, Tracer};
use crate::backend::{AnyBackend, BackendKind};
use crate::host::RunOptions;
use crate::lesson::Notes;
use crate::log::Event;
use crate::model::Severity;
use crate::report::Builder;
use crate::runnable::Runnable;
use std::io::{self, BufWriter, IsTerminal, Write};

/// Runs a program to its end, handing over its events a slice at a time.
pub async fn drive(
    program: &Runnable,
    options: &RunOptions,
    backend: &mut AnyBackend,
    mut take: impl FnMut(&mut Vec<Event>) -> Result<()>,
) -> Result<()> {
    let mut run = match program.start(options, backend) {
        Ok(run) => run,
        Err(finding) => return take(&mut vec![Event::Found(finding)]),
    };
    let (mut events, mut ended) = (Vec::new(), false);
    while !ended {
        ended = run.advance(backend, &mut events).await;
        take(&mut events)?;
        events.clear();
    }
    Ok(())
}

/// Whether an event makes the command's status 1.
pub fn is_failure(event: &Event) -> bool {
    match event {
        Event::Found(finding) => finding.code.severity() == Severity::Error,
        Event::Exited { status } => *status != 0,
        _ => false,
    }
}

pub async fn run(arguments: &RunArguments) -> Result<Status> {
    let input = Input::read(&arguments.files, &arguments.program)?;
    let printer = Printer::new(&input);
    let mut backend = input.open_backend(arguments.setup.backend).await?;
    let mut report = arguments.json.then(|| input.report(backend.kind(), arguments.summary));
    let program = match input.compile(&backend).await? {
        Ok(program) => program,
        Err(faults) => return conclude_compilation(&input, &faults, report),
    };
    let record = arguments.trace || (arguments.json && !arguments.summary);
    let options = RunOptions { record, steps: arguments.trace, ..arguments.setup.options() };
    let no_color = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let color = TraceColor::choose(arguments.trace_color, no_color, io::stderr().is_terminal());
    let mut tracer = arguments.trace.then(Tracer::default);
    let (mut out, mut errors) = (BufWriter::new(io::stdout()), BufWriter::new(io::stderr()));
    let mut has_failed = false;
    drive(&program, &options, &mut backend, |events| {
        for event in events.iter() {
            if let Some(line) = tracer.as_mut().and_then(|tracer| tracer.line(event)) {
                out.flush()?;
                writeln!(errors, "{}", line.render(color))?;
            }
            has_failed |= is_failure(event);
            match (&mut report, event) {
                (Some(report), _) => report.observe(event),
                (None, Event::Printed { text, .. }) => errors.flush().and_then(|()| writeln!(out, "{text}"))?,
                (None, Event::PrintedError { text, .. }) => out.flush().and_then(|()| writeln!(errors, "{text}"))?,
                (None, Event::Found(finding)) => {
                    out.flush().and_then(|()| errors.flush())?;
                    printer.finding(finding)?;
                }
                _ => {}
            }
        }
        Ok(out.flush().and_then(|()| errors.flush())?)
    })
    .await?;
    report.map(|report| print_json(&report.finish())).transpose()?;
    Ok(Status::faulty_if(has_failed))
}

pub async fn check(arguments: &CheckArguments) -> Result<Status> {
    if let [folder] = &arguments.files[..]
        && folder.is_dir()
    {
        return super::course::check_course(folder).await;
    }
    let input = Input::read(&arguments.files, &arguments.program)?;
    // A mistake in a lesson's comments does not stop a run, but its author wants to know.
    let in_comments = Faults::Spans(Notes::parse(&input.main().text).errors);
    let faults = match input.compile(&input.open_backend(BackendKind::Dry).await?).await? {
        Ok(Runnable::Dag(_)) => in_comments,
        Ok(Runnable::Cpp(compiled, _)) => Faults::Findings([compiled.warnings, in_comments.findings(&input)].concat()),
        Err(faults) => faults,
    };
    conclude_compilation(&input, &faults, arguments.json.then(|| input.report(BackendKind::Dry, false)))
}

/// Tells of the faults in a text, in a report if one is wanted.
pub fn conclude_compilation(input: &Input, faults: &Faults, report: Option<Builder>) -> Result<Status> {
    let events: Vec<_> = faults.findings(input).into_iter().map(|finding| Event::Found(finding.into())).collect();
    match report {
        Some(mut report) => {
            events.iter().for_each(|event| report.observe(event));
            print_json(&report.finish())?;
        }
        None => faults.print(&Printer::new(input))?,
    }
    Ok(Status::faulty_if(events.iter().any(is_failure)))
}
