//! `dagscope export`.

use super::arguments::{ExportArguments, Format};
use super::findings::Printer;
use super::import::read_files;
use super::input::{read, unreadable};
use super::program::Input;
use super::run::{drive, is_failure};
use super::{Failure, Result, Status, warn};
use crate::export::{self, SavedRun, omissions};
use crate::import::{IMPORT_BACKEND, is_graph_name, is_recording};
use crate::log::history::HISTORY_BUDGET;
use crate::log::{History, Step};
use crate::view::graph::Options;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub async fn export(arguments: &ExportArguments) -> Result<Status> {
    if arguments.to == Format::Trace && arguments.step.is_some() {
        return Err(Failure::of("a trace covers the whole run, so it takes no --step"));
    }
    let Some((run, history)) = load(arguments).await? else { return Ok(Status::Faulty) };
    let step = arguments.step.map(|step| checked_step(&history, step)).transpose()?;
    let (bytes, left_out) = match arguments.to {
        Format::Dot => (export::dot(&history, step).into_bytes(), omissions::of_dot(&history, step)),
        Format::Svg => {
            // By the end of a run every node has been deleted, so without a step all of its commands are drawn.
            let options = Options { ghosts: step.is_none(), revives: step.is_none(), ..Options::default() };
            let state = history.at(step.unwrap_or(history.last_step()));
            (export::svg::graph(state, &options).into_bytes(), omissions::of_svg(state, &options))
        }
        Format::Timeline => (export::svg::timeline(history.at(step.unwrap_or(Step::MAX))).into_bytes(), Vec::new()),
        Format::Handout => (export::handout(&history, &run.source).into_bytes(), Vec::new()),
        Format::Trace => {
            (export::chrome_trace(&history).map_err(Failure::of)?.into_bytes(), omissions::of_trace(&history))
        }
        Format::Run => {
            (SavedRun { step: step.unwrap_or(run.step), ..run }.save(&history).map_err(Failure::of)?, Vec::new())
        }
    };
    left_out.iter().try_for_each(|omission| warn(format_args!("the export is not complete: {omission}")))?;
    match arguments.output.as_deref().filter(|path| *path != "-") {
        Some(path) => write(path, &bytes, &arguments.files)?,
        None => io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush())?,
    }
    Ok(Status::faulty_if(
        history.events(history.first_step()..history.last_step()).any(|(_, event)| is_failure(&event)),
    ))
}

/// None if the file is a program that does not compile.
async fn load(arguments: &ExportArguments) -> Result<Option<(SavedRun, History)>> {
    let path = &arguments.files[0];
    if path.is_dir() || is_graph_name(&path.to_string_lossy()) || (path.is_file() && is_recording(&read(path, 4096)?)) {
        let history = read_files(path)?.events().into_iter().collect();
        return Ok(Some((SavedRun { backend: IMPORT_BACKEND.into(), ..SavedRun::default() }, history)));
    }
    if path.is_file() && SavedRun::has_signature(&read(path, 64)?) {
        return SavedRun::open(&read(path, HISTORY_BUDGET)?).map(Some).map_err(|error| unreadable(path, error));
    }
    let input = Input::read(&arguments.files, &arguments.program)?;
    let printer = Printer::new(&input);
    let mut backend = input.open_backend(arguments.setup.backend).await?;
    let program = match input.compile(&backend).await? {
        Ok(program) => program,
        Err(faults) => return faults.print(&printer).map(|()| None),
    };
    let (options, mut history) = (arguments.setup.options(), History::default());
    drive(&program, &options, &mut backend, |events| {
        events.drain(..).for_each(|event| history.push(event));
        Ok(())
    })
    .await?;
    history.findings().iter().try_for_each(|(_, finding)| printer.finding(finding))?;
    let (source, backend) = (input.main().text.clone(), backend.kind().to_string());
    let run = SavedRun { source, cpp: input.cpp.clone(), overrides: options.overrides, backend, step: 0 };
    Ok(Some((run, history)))
}

fn checked_step(history: &History, step: Step) -> Result<Step> {
    let (first, last) = (history.first_step(), history.last_step());
    let outside = || Failure::of(format!("there is no step {step}: this run has steps {first} to {last}"));
    (first..=last).contains(&step).then_some(step).ok_or_else(outside)
}

fn write(path: &Path, bytes: &[u8], inputs: &[PathBuf]) -> Result<()> {
    if path
        .canonicalize()
        .is_ok_and(|path| inputs.iter().flat_map(|input| input.canonicalize()).any(|input| input == path))
    {
        return Err(Failure::of(format!("{} is the input; choose another file for the output", path.display())));
    }
    std::fs::write(path, bytes).map_err(|error| Failure::of(format!("cannot write {}: {error}", path.display())))
}
