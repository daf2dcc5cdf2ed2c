//! A program's files, and the flags that go with them.

use super::language::is_dag;
use super::scan::{code, words};
use super::{FileRole, Include, Language, includes, is_cpp};
use crate::lang::SOURCE_LIMIT;
use crate::model::{Bytes, Code, Finding};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;

/// Files in one program.
pub const FILE_LIMIT: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    /// A path within the program's folder, with `/` between its parts.
    pub name: String,
    pub text: String,
}

/// What the command line says. It wins over the program's own `//@` comments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flags {
    /// Each as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Folders of the program that `#include` searches first.
    pub include_folders: Vec<String>,
    pub devices: Option<usize>,
    pub arguments: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    /// Never empty. The first is the main file, whose comments hold the lesson and the set-up.
    pub files: Vec<SourceFile>,
    pub flags: Flags,
}

impl SourceFile {
    /// The text is kept as an editor holds it: no byte-order mark, and every line ended by LF.
    pub fn new(name: impl Into<String>, text: &str) -> SourceFile {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        SourceFile { name: name.into(), text }
    }

    /// Text that has no file, named as its language would have it.
    pub fn unnamed(text: &str) -> SourceFile {
        let file = SourceFile::new("", text);
        let extension = Language::of([&file].into_iter()).map_or("cpp", Language::extension);
        SourceFile { name: format!("main.{extension}"), ..file }
    }

    /// Whether a file may be called this.
    pub fn is_name(name: &str) -> bool {
        !name.is_empty() && normal_path(name).is_some_and(|path| path == name) && !name.contains(char::is_control)
    }

    /// Whether it is a source that has a function called `main`.
    pub fn has_main(&self) -> bool {
        let code = code(&self.text);
        let is_main =
            |(at, word): (usize, &str)| word == "main" && code[at + word.len()..].trim_start().starts_with('(');
        FileRole::of(&self.name) == FileRole::Source && words(&code).any(is_main)
    }

    pub(super) fn folder(&self) -> &str {
        self.name.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
}

impl Program {
    /// Moves the file that has `main` to the front, or else the first source. There must be a file.
    pub fn new(mut files: Vec<SourceFile>, flags: Flags) -> Program {
        let first_source = || files.iter().position(|file| FileRole::of(&file.name) == FileRole::Source);
        let main = files.iter().position(SourceFile::has_main).or_else(first_source).unwrap_or(0);
        files[..=main].rotate_right(1);
        Program { files, flags }
    }

    /// The app's program, unless it is `.dag`. Its main file has no name if it was typed or pasted.
    pub fn in_editor(name: Option<&str>, text: &str, others: &[SourceFile]) -> Option<Program> {
        let name = name.filter(|name| !name.ends_with(".dag"));
        // A text may be pasted over a file in another language.
        let is_named_so = name.is_some_and(|name| FileRole::of(name) != FileRole::Other) && !is_dag(text);
        (is_named_so || !others.is_empty() || is_cpp(text)).then(|| {
            let main = name.map_or_else(|| SourceFile::unnamed(text), |name| SourceFile::new(name, text));
            Program { files: [&[main], others].concat(), flags: Flags::default() }
        })
    }

    /// A hash of its files.
    pub fn key(&self) -> String {
        format!("{:.32x}", Sha256::digest(serde_json::to_vec(&self.files).expect("files are plain data")))
    }

    pub fn main(&self) -> &SourceFile {
        &self.files[0]
    }

    /// Plain C++ counts as CUDA, whose calls it may yet make.
    pub fn language(&self) -> Language {
        Language::of(self.files.iter()).unwrap_or(Language::Cuda)
    }

    pub(super) fn check_limits(&self) -> Result<(), Finding> {
        let over = |limit| Err(Finding::new(Code::Limit, 0, format!("the program is over the limit of {limit}")));
        match self.files.iter().find(|file| !SourceFile::is_name(&file.name)) {
            _ if self.files.len() > FILE_LIMIT => over(format!("{FILE_LIMIT} files")),
            _ if self.files.iter().map(|file| file.text.len()).sum::<usize>() > SOURCE_LIMIT => {
                over(format!("{} of text", Bytes(SOURCE_LIMIT as u64)))
            }
            Some(file) => Err(Finding::new(Code::Compile, 0, format!("`{}` cannot be a file's name", file.name))),
            None => Ok(()),
        }
    }

    /// Every folder that holds one of the files.
    pub(super) fn folders(&self) -> Vec<&str> {
        let mut folders: Vec<_> = self.files.iter().map(SourceFile::folder).collect();
        folders.sort_unstable();
        folders.dedup();
        folders
    }

    /// The position of the program's own file that an `#include` in `from` names.
    fn resolve(&self, from: &SourceFile, include: &Include, folders: &[&str]) -> Option<usize> {
        // Most name a library's header, and need no search.
        let base_name = include.path.rsplit('/').next()?;
        self.files.iter().find(|file| file.name.ends_with(base_name))?;
        let beside = include.is_quoted.then(|| from.folder());
        let named = self.flags.include_folders.iter().map(String::as_str);
        let within = |folder| normal_path(&format!("{folder}/{}", include.path));
        let names = beside.into_iter().chain(named).chain(folders.iter().copied()).filter_map(within);
        names
            .chain([without_climb(&include.path)])
            .find_map(|name| self.files.iter().position(|file| file.name == name))
    }

    /// Empty folders from which each `#include "../NAME"` finds `NAME`, for a header that was added from outside.
    pub(super) fn landings(&self) -> BTreeSet<String> {
        let paths = self.files.iter().flat_map(|file| includes(&file.text)).map(|include| include.path);
        let climbs = paths.map(|path| path.split('/').take(16).take_while(|&part| part == "..").count());
        climbs.filter(|&climb| climb > 0).map(|climb| vec![".below"; climb].join("/")).collect()
    }

    /// Each file that is compiled, followed by the program's files that it includes, however indirectly.
    pub fn units(&self) -> Vec<Vec<&SourceFile>> {
        let folders = self.folders();
        let included_by = |file: &SourceFile| -> Vec<usize> {
            includes(&file.text).iter().filter_map(|include| self.resolve(file, include, &folders)).collect()
        };
        let edges: Vec<Vec<usize>> = self.files.iter().map(included_by).collect();
        let is_included = |index| (0..edges.len()).any(|other| other != index && edges[other].contains(&index));
        let is_unit = |&index: &usize| {
            index == 0 || FileRole::of(&self.files[index].name) == FileRole::Source && !is_included(index)
        };
        let reach = |unit| {
            let (mut reached, mut done): (Vec<usize>, _) = (vec![unit], 0);
            while let Some(&file) = reached.get(done) {
                for &next in &edges[file] {
                    if !reached.contains(&next) {
                        reached.push(next);
                    }
                }
                done += 1;
            }
            reached.into_iter().map(|index| &self.files[index]).collect()
        };
        (0..self.files.len()).filter(is_unit).map(reach).collect()
    }
}

pub(super) fn without_climb(path: &str) -> String {
    path.trim_start_matches("./").trim_start_matches("../").into()
}

/// The path without `.`, `..` or a leading slash. None if it climbs out of where it starts.
pub(super) fn normal_path(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn main_comes_first_and_an_included_source_is_not_compiled_again() {
        let files = [
            ("lib/util.cu", "#include \"../include/util.h\""),
            ("include/util.h", "#include \"util.h\""),
            ("kernel.cu", ""),
            ("app.cu", "#include \"kernel.cu\"\n#include <util.h>\nint main () {}"),
        ];
        let program = Program::new(files.map(|(name, text)| SourceFile::new(name, text)).into(), Flags::default());
        let names = |unit: &Vec<&SourceFile>| unit.iter().map(|file| file.name.as_str()).collect::<Vec<_>>().join(" ");
        let units: Vec<_> = program.units().iter().map(names).collect();
        assert_eq!(units, ["app.cu kernel.cu include/util.h", "lib/util.cu include/util.h"]);
    }
}
