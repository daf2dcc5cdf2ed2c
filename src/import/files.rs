//! Chooses the dumps among the files that the user gave, and puts them in order.

use super::{ImportError, MAX_FILE_BYTES, MAX_FILES, MAX_RECORDING_BYTES, MAX_SERIES_BYTES, Problem, printable};
use std::collections::BTreeSet;

/// A file that has not been read yet. Its path is relative, with `/` between folders.
pub struct Candidate<T> {
    pub path: String,
    pub bytes: u64,
    pub handle: T,
}

impl<T> Candidate<T> {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or(".", |(folder, _)| folder)
    }

    /// DPC++ counts its dumps across the process, without padding.
    fn number(&self) -> Option<u64> {
        let rest = self.name().strip_prefix("graph_")?;
        rest.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
    }

    /// Sorts `step2` before `step10`, for files that were renamed.
    fn natural_key(&self) -> Vec<(usize, Vec<u8>)> {
        let runs = self.name().as_bytes().chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec())).collect()
    }
}

/// Whether a file's name says that it holds a graph. macOS leaves a hidden `._` twin beside each file that it copies.
pub fn is_graph_name(name: &str) -> bool {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    matches!(extension.as_deref(), Some("dot" | "gv")) && !name.starts_with("._")
}

/// The series among `files`, which `origin` names as a whole. A lone file is read whatever it is called.
pub fn select<T>(origin: &str, mut files: Vec<Candidate<T>>) -> Result<Vec<Candidate<T>>, ImportError> {
    if files.len() > 1 {
        files.retain(|file| is_graph_name(file.name()));
    }
    // Drawings of other tools may lie in the folder where the program ran.
    if files.iter().any(|file| file.number().is_some()) {
        files.retain(|file| file.number().is_some());
    }
    if let [only] = &files[..] {
        return if only.bytes > MAX_RECORDING_BYTES {
            Err(Problem::RecordingTooLarge.in_file(only.name()))
        } else {
            Ok(files)
        };
    }
    if let Some(file) = files.iter().find(|file| file.bytes > MAX_FILE_BYTES) {
        return Err(Problem::FileTooLarge(file.bytes).in_file(file.name()));
    }
    files.sort_by_cached_key(|file| (file.number(), file.natural_key()));
    match series_problem(&files) {
        Some(problem) => Err(problem.in_file(origin)),
        None => Ok(files),
    }
}

fn series_problem<T>(files: &[Candidate<T>]) -> Option<Problem> {
    let folders: BTreeSet<_> = files.iter().map(Candidate::folder).collect();
    if folders.len() > 1 {
        return Some(Problem::SeveralSeries(folders.into_iter().take(6).map(printable).collect::<Vec<_>>().join(", ")));
    }
    if files.is_empty() {
        return Some(Problem::NoDumps);
    }
    if files.len() > MAX_FILES || files.iter().map(|file| file.bytes).sum::<u64>() > MAX_SERIES_BYTES {
        return Some(Problem::SeriesTooLarge);
    }
    let twins = files.windows(2).find(|pair| pair[0].number().is_some() && pair[0].number() == pair[1].number())?;
    Some(Problem::MixedRuns(printable(twins[0].name()), printable(twins[1].name())))
}
