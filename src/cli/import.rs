//! `dagscope import`.

use super::input::{display_name, read, unreadable};
use super::{Failure, Result, Status, print_json, warn};
use crate::import::{self, Candidate, Imported, Importer, MAX_RECORDING_BYTES, Problem, WhatIf};
use crate::lang::parse_quantity;
use crate::log::{Event, History, Recording, Verdict};
use crate::model::Severity;
use crate::view::overview::overview;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct ImportArguments {
    /// A file, plain or gzipped (- for standard input), or a folder that holds a series of DPC++ dumps
    path: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Leave out the lists of commands and files
    #[arg(long)]
    summary: bool,
    /// Replay a snapshot's requests under these settings, written as for PYTORCH_CUDA_ALLOC_CONF
    #[arg(long, value_name = "TEXT")]
    allocator_conf: Option<String>,
    /// Replay a snapshot's requests with this much memory on each device, such as 24GiB
    #[arg(long, value_name = "SIZE", value_parser = parse_quantity)]
    capacity: Option<u64>,
}

pub fn import(arguments: &ImportArguments) -> Result<Status> {
    let what_if = WhatIf { allocator_conf: arguments.allocator_conf.clone(), capacity: arguments.capacity };
    let history: History = match read_files(&arguments.path)? {
        Imported::Snapshot(snapshot) if what_if != WhatIf::default() => {
            snapshot.replay(&what_if).map_err(|why| Failure::of(format!("it cannot be replayed: {why}")))?
        }
        _ if what_if != WhatIf::default() => {
            return Err(Failure::of(
                "--allocator-conf and --capacity replay a PyTorch memory snapshot, and this is none",
            ));
        }
        dumps @ Imported::Dumps(_) if arguments.json => {
            return print_json(&dumps.report(arguments.summary)).map(|()| Status::Clean);
        }
        imported => imported.into_events(),
    }
    .into_iter()
    .collect();
    match history.recording() {
        Some(_) if arguments.json => print_json(&import::report(&history, arguments.summary))?,
        Some(recording) => describe_recording(&history, recording, arguments.summary)?,
        None => describe_dumps(&history, arguments.summary)?,
    }
    Ok(Status::faulty_if(history.findings().iter().any(|(_, finding)| finding.code.severity() == Severity::Error)))
}

pub fn read_files(path: &Path) -> Result<Imported> {
    let mut importer = Importer::default();
    if path.is_dir() {
        let files = list(path, "", 2).map_err(|error| unreadable(path, error))?;
        for file in import::select(&display_name(path), files).map_err(Failure::of)? {
            importer.add(file.name(), &read(&file.handle, MAX_RECORDING_BYTES)?).map_err(Failure::of)?;
        }
    } else {
        let name = path.file_name().map_or_else(|| display_name(path), |name| display_name(name.as_ref()));
        if path.metadata().is_ok_and(|file| file.len() > MAX_RECORDING_BYTES) {
            return Err(Failure::of(Problem::RecordingTooLarge.in_file(&name)));
        }
        importer.add(&name, &read(path, MAX_RECORDING_BYTES)?).map_err(Failure::of)?;
    }
    let imported = importer.finish();
    imported.warning().map(warn).transpose()?;
    Ok(imported)
}

/// A folder's graphs, or if it has none, those up to `depth` folders further down.
fn list(folder: &Path, prefix: &str, depth: u32) -> io::Result<Vec<Candidate<PathBuf>>> {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for entry in folder.read_dir()? {
        let entry = entry?;
        let (name, handle) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        if entry.file_type()?.is_dir() {
            folders.push((format!("{prefix}{name}/"), handle));
        } else if import::is_graph_name(&name) && handle.is_file() {
            files.push(Candidate { path: format!("{prefix}{name}"), bytes: handle.metadata()?.len(), handle });
        }
    }
    if files.is_empty() && depth > 0 {
        files.extend(folders.iter().flat_map(|(prefix, folder)| list(folder, prefix, depth - 1)).flatten());
    }
    Ok(files)
}

/// The overview that the app shows, and then the findings.
fn describe_recording(history: &History, recording: &Recording, summary: bool) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout());
    writeln!(out, "{} is a {}.", recording.file, recording.source)?;
    for section in overview(history) {
        writeln!(out, "\n{}", section.heading)?;
        if !section.text.is_empty() {
            writeln!(out, "{}", section.text)?;
        }
        section.shares.iter().try_for_each(|share| writeln!(out, "{:>12}  {}", share.figure, share.label))?;
    }
    // A graph has nothing to tell but its nodes.
    let commands = history.commands().filter(|_| !summary && !recording.source.knows_times());
    for info in commands.filter_map(|outline| history.command(outline.id)) {
        let awaited: Vec<_> = info.edges.iter().map(|edge| format!("#{}", edge.on.0)).collect();
        let after = if awaited.is_empty() { "" } else { ", after " };
        writeln!(out, "  #{} {}{after}{}", info.id.0, history.label_of(&info), awaited.join(", "))?;
    }
    writeln!(out)?;
    recording.notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;
    writeln!(out, "{}", recording.source.lacks())?;
    out.flush()?;
    let tell = |(_, finding): &(_, crate::model::Finding)| {
        writeln!(io::stderr(), "\n{}[{}]: {}", finding.code.severity(), finding.code, finding.message)
    };
    history.findings().iter().try_for_each(tell)
}

/// What each file adds and removes, and then the totals.
fn describe_dumps(history: &History, summary: bool) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout());
    let mut file = None;
    for (_, event) in history.events(0..history.last_step()).filter(|_| !summary) {
        let (sign, command) = match event {
            Event::DumpOpened(dump) => {
                file = Some(dump.file);
                continue;
            }
            Event::Submitted(info) => ('+', history.command(info.id)),
            Event::Visited { command, verdict: Verdict::Deleted, .. } => ('-', history.command(command)),
            _ => continue,
        };
        let Some(info) = command else { continue };
        file.take().map(|file| writeln!(out, "{file}")).transpose()?;
        writeln!(out, "  {sign} #{} {} on {}", info.id.0, history.label_of(&info), history.place_label(info.place))?;
    }
    if let Some(run) = history.summary() {
        let (commands, peak, last) = (run.commands, run.peak_nodes, run.final_nodes);
        writeln!(out, "{commands} commands; at most {peak} live nodes, and {last} in the last dump.")?;
    }
    writeln!(out, "{}", history.source().lacks())?;
    out.flush()
}
