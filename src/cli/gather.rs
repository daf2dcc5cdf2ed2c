//! Finds the files of a C++ program: those that are named, and the headers that they include.
//!
//! A program may be a stranger's, so `#include` reaches only into the named files' folders and those given with `-I`.

use super::input::{Source, unreadable};
use super::{Failure, Result};
use crate::cpp::{self, FILE_LIMIT, Flags, Include, Program, SourceFile};
use crate::lang::SOURCE_LIMIT;
use std::path::{Component, Path, PathBuf};

struct Found {
    /// Absolute, and without `..`.
    path: PathBuf,
    source: Source,
}

struct Search {
    /// From `-I`.
    given: Vec<PathBuf>,
    /// Of the named files.
    own: Vec<PathBuf>,
    /// Both of those, with every symbolic link followed.
    reach: Vec<PathBuf>,
}

/// The program, and for each of its files the same text under the name that messages use.
pub fn gather(named: Vec<(&Path, Source)>, folders: &[PathBuf], flags: Flags) -> Result<(Program, Vec<Source>)> {
    let mut found = Vec::<Found>::new();
    let mut own = Vec::new();
    for (path, source) in named {
        let is_piped = path == "-";
        let path = absolute(&if is_piped { SourceFile::unnamed(&source.text).name.into() } else { path.to_owned() })?;
        own.extend(path.parent().filter(|_| !is_piped).map(Path::to_owned));
        if found.iter().all(|file| file.path != path) {
            found.push(Found { path, source });
        }
    }
    let given = folders.iter().map(|folder| absolute(folder)).collect::<Result<Vec<_>>>()?;
    let real = |folder: &PathBuf| folder.canonicalize().map_err(|error| unreadable(folder, error));
    let search = Search { reach: given.iter().chain(&own).map(real).collect::<Result<_>>()?, given, own };
    let used_folders = search.add_headers(&mut found)?;

    let folders = found.iter().filter_map(|file| file.path.parent()).chain(used_folders.iter().map(PathBuf::as_path));
    let root = folders.reduce(common_folder).unwrap_or(Path::new("")).to_owned();
    let name = |path: &Path| {
        let parts = path.strip_prefix(&root).unwrap_or(path).iter().map(|part| part.to_string_lossy());
        parts.collect::<Vec<_>>().join("/")
    };
    let include_folders =
        search.given.iter().filter(|folder| used_folders.contains(folder)).map(|it| name(it)).collect();
    let files = found.iter().map(|file| SourceFile::new(name(&file.path), &file.source.text)).collect();
    let program = Program::new(files, Flags { include_folders, ..flags });
    let shown = |file: &SourceFile| {
        let shown = found.iter().find(|found| name(&found.path) == file.name).map(|found| &found.source.name);
        Source { name: shown.unwrap_or(&file.name).clone(), text: file.text.clone() }
    };
    let sources = program.files.iter().map(shown).collect();
    Ok((program, sources))
}

impl Search {
    /// Gives the folders from which a header was found. It stops just past the limits, which the compiler then reports.
    fn add_headers(&self, found: &mut Vec<Found>) -> Result<Vec<PathBuf>> {
        let (mut used_folders, mut done, mut bytes) = (Vec::new(), 0, 0);
        while let Some(file) = found.get(done) {
            let from = file.path.clone();
            for include in cpp::includes(&file.source.text) {
                let Some((folder, path)) = self.resolve(&from, &include) else { continue };
                used_folders.push(folder.to_owned());
                if found.len() <= FILE_LIMIT && bytes <= SOURCE_LIMIT && found.iter().all(|file| file.path != path) {
                    let here = std::env::current_dir().unwrap_or_default();
                    let source = Source::read(path.strip_prefix(here).unwrap_or(&path))?;
                    bytes += source.text.len();
                    found.push(Found { path, source });
                }
            }
            done += 1;
        }
        Ok(used_folders)
    }

    fn resolve<'a>(&'a self, from: &'a Path, include: &Include) -> Option<(&'a Path, PathBuf)> {
        let beside = from.parent().filter(|_| include.is_quoted);
        // With brackets and no extension it is the standard library's, though a built program may have the same name.
        let own = self.own.iter().filter(|_| include.is_quoted || include.path.contains('.'));
        beside.into_iter().chain(self.given.iter().chain(own).map(PathBuf::as_path)).find_map(|folder| {
            let path = absolute(&folder.join(&include.path)).ok()?;
            let real = path.canonicalize().ok()?;
            (real.is_file() && self.reach.iter().any(|folder| real.starts_with(folder))).then_some((folder, path))
        })
    }
}

fn absolute(path: &Path) -> Result<PathBuf> {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(path).map_err(Failure::of)?.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    Ok(plain)
}

fn common_folder<'a>(first: &'a Path, second: &'a Path) -> &'a Path {
    first.ancestors().find(|folder| second.starts_with(folder)).unwrap_or(Path::new(""))
}
