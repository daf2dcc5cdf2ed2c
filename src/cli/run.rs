//! `dagscope run` and `dagscope check`.

use super::arguments::{RunArguments, Setup};
use super::findings::Printer;
use super::input::Source;
use super::{Failure, Result, Status, print_json};
use crate::analysis::trace::{TraceColor, Tracer};
use crate::backend::{AnyBackend, BackendKind};
use crate::host::{self, Run, RunOptions};
use crate::lang::{self, Program};
use crate::lesson::Notes;
use crate::log::Event;
use crate::model::{Diagnostic, Severity};
use crate::report::Builder;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

pub async fn open_backend(setup: &Setup) -> Result<AnyBackend> {
    AnyBackend::open(setup.backend, false).await.map_err(Failure::of)
}

/// Runs a program to its end, handing over its events a slice at a time.
pub async fn drive(
    program: &Program,
    options: &RunOptions,
    backend: &mut AnyBackend,
    mut take: impl FnMut(&mut Vec<Event>) -> Result<()>,
) -> Result<()> {
    let mut run = Run::start(program, options, backend).map_err(Failure::of)?;
    let (mut events, mut ended) = (Vec::new(), false);
    while !ended {
        ended = run.advance(backend, &mut events).await;
        take(&mut events)?;
        events.clear();
    }
    Ok(())
}

pub async fn run(arguments: &RunArguments) -> Result<Status> {
    let source = Source::read(&arguments.file)?;
    let printer = Printer::new(&source);
    let mut backend = open_backend(&arguments.setup).await?;
    let mut report = arguments.json.then(|| Builder::new(backend.kind(), arguments.summary));
    let program = match host::compile(&source.text, &backend) {
        Ok(program) => program,
        Err(faults) => return conclude_compilation(&printer, &faults, report),
    };
    let record = arguments.trace || (arguments.json && !arguments.summary);
    let options = RunOptions { record, steps: arguments.trace, ..arguments.setup.options() };
    let no_color = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let color = TraceColor::choose(arguments.trace_color, no_color, io::stderr().is_terminal());
    let mut tracer = arguments.trace.then(Tracer::default);
    let (mut out, mut trace) = (BufWriter::new(io::stdout()), BufWriter::new(io::stderr()));
    let mut has_errors = false;
    drive(&program, &options, &mut backend, |events| {
        for event in events.iter() {
            if let Some(line) = tracer.as_mut().and_then(|tracer| tracer.line(event)) {
                out.flush()?;
                writeln!(trace, "{}", line.render(color))?;
            }
            has_errors |= matches!(event, Event::Found(finding) if finding.code.severity() == Severity::Error);
            match (&mut report, event) {
                (Some(report), _) => report.observe(event),
                (None, Event::Printed { text, .. }) => trace.flush().and_then(|()| writeln!(out, "{text}"))?,
                (None, Event::Found(finding)) => {
                    out.flush().and_then(|()| trace.flush())?;
                    printer.finding(finding)?;
                }
                _ => {}
            }
        }
        Ok(out.flush().and_then(|()| trace.flush())?)
    })
    .await?;
    report.map(|report| print_json(&report.finish())).transpose()?;
    Ok(Status::faulty_if(has_errors))
}

pub fn check(file: &Path, json: bool) -> Result<Status> {
    let source = Source::read(file)?;
    // A mistake in a lesson's comments does not stop a run, but its author wants to know.
    let faults = lang::compile(&source.text).map_or_else(|faults| faults, |_| Notes::parse(&source.text).errors);
    conclude_compilation(&Printer::new(&source), &faults, json.then(|| Builder::new(BackendKind::Dry, false)))
}

/// Tells of the faults in a text, in a report if one is wanted.
pub fn conclude_compilation(printer: &Printer, faults: &[Diagnostic], report: Option<Builder>) -> Result<Status> {
    match report {
        Some(mut report) => {
            faults.iter().for_each(|fault| report.observe(&Event::Found(Box::new(printer.lines.finding(fault)))));
            print_json(&report.finish())?;
        }
        None => faults.iter().try_for_each(|fault| printer.diagnostic(fault))?,
    }
    Ok(Status::faulty_if(!faults.is_empty()))
}
