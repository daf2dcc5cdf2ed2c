//! `dagscope import`.

use super::input::{display_name, read, unreadable};
use super::{Failure, Result, Status, print_json, warn};
use crate::import::{self, Candidate, Imported, Importer, MAX_FILE_BYTES, NOT_IN_A_DUMP};
use crate::log::{Event, History, Verdict};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

pub fn import(path: &Path, json: bool, summary: bool) -> Result<Status> {
    let imported = read_dumps(path)?;
    if json {
        print_json(&imported.report(summary))?;
    } else {
        describe(&imported.events().into_iter().collect(), summary)?;
    }
    Ok(Status::Clean)
}

pub fn read_dumps(path: &Path) -> Result<Imported> {
    let mut importer = Importer::default();
    if path.is_dir() {
        let files = list(path, "", 2).map_err(|error| unreadable(path, error))?;
        for file in import::select(&display_name(path), files).map_err(Failure::of)? {
            importer.add(file.name(), &read(&file.handle, MAX_FILE_BYTES)?).map_err(Failure::of)?;
        }
    } else {
        let name = path.file_name().map_or_else(|| display_name(path), |name| display_name(name.as_ref()));
        importer.add(&name, &read(path, MAX_FILE_BYTES)?).map_err(Failure::of)?;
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

/// What each file adds and removes, and then the totals.
fn describe(history: &History, summary: bool) -> io::Result<()> {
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
    writeln!(out, "{NOT_IN_A_DUMP}")?;
    out.flush()
}
