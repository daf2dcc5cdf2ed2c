//! Places in a program's source.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::cmp::Ordering;
use std::fmt;
use std::num::NonZeroU32;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

/// The place in the program that caused something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    /// The innermost line of the user's own text.
    pub line: Line,
    /// The line of the `linalg` library, while one of its routines runs.
    pub library_line: Option<u32>,
    /// The user's line that called the function which holds `line`, where the language says.
    pub caller: Option<Line>,
}

impl From<Line> for Site {
    fn from(line: Line) -> Site {
        Site { line, ..Site::default() }
    }
}

/// A line of one of the program's files. It displays as `12`, or as `12 of util.h` outside the main file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line {
    /// None for the main file.
    pub file: Option<FileName>,
    /// Counts from 1.
    pub number: u32,
}

impl Line {
    /// For what has no source.
    pub const NONE: Line = Line { file: None, number: 0 };

    pub fn of(file: FileName, number: u32) -> Line {
        Line { file: Some(file), number }
    }

    pub fn is_known(self) -> bool {
        self.number > 0
    }

    /// Its number, if it is a line of the main file.
    pub fn in_main_file(self) -> Option<u32> {
        (self.is_known() && self.file.is_none()).then_some(self.number)
    }
}

impl From<u32> for Line {
    /// A line of the main file.
    fn from(number: u32) -> Line {
        Line { file: None, number }
    }
}

impl PartialEq<u32> for Line {
    fn eq(&self, number: &u32) -> bool {
        *self == Line::from(*number)
    }
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.file {
            None => write!(out, "{}", self.number),
            Some(file) => write!(out, "{} of {}", self.number, file.text()),
        }
    }
}

/// How a line is spelled in JSON.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Spelling {
    Main(u32),
    Other(u32, FileName),
}

impl Serialize for Line {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() {
            self.file.map_or(Spelling::Main(self.number), |file| Spelling::Other(self.number, file)).serialize(out)
        } else {
            (self.file, self.number).serialize(out)
        }
    }
}

impl<'de> Deserialize<'de> for Line {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Line, D::Error> {
        if !input.is_human_readable() {
            return Deserialize::deserialize(input).map(|(file, number)| Line { file, number });
        }
        Ok(match Spelling::deserialize(input)? {
            Spelling::Main(number) => number.into(),
            Spelling::Other(number, file) => Line::of(file, number),
        })
    }
}

/// A file's name, interned so that every command and access can carry one for four bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileName(NonZeroU32);

#[derive(Default)]
struct FileNames {
    texts: Vec<Arc<str>>,
    known: FxHashMap<Arc<str>, FileName>,
}

fn file_names() -> MutexGuard<'static, FileNames> {
    static NAMES: LazyLock<Mutex<FileNames>> = LazyLock::new(Mutex::default);
    NAMES.lock().unwrap_or_else(PoisonError::into_inner)
}

impl FileName {
    pub fn new(text: &str) -> FileName {
        let mut names = file_names();
        if let Some(&name) = names.known.get(text) {
            return name;
        }
        let (name, text) = (FileName(NonZeroU32::MIN.saturating_add(names.texts.len() as u32)), Arc::from(text));
        names.texts.push(Arc::clone(&text));
        names.known.insert(text, name);
        name
    }

    pub fn text(self) -> Arc<str> {
        file_names().texts[self.index() as usize].clone()
    }

    /// A number that stands for it within this process alone.
    pub fn index(self) -> u32 {
        self.0.get() - 1
    }

    pub fn from_index(index: u32) -> Option<FileName> {
        ((index as usize) < file_names().texts.len()).then(|| FileName(NonZeroU32::MIN.saturating_add(index)))
    }
}

/// By text, so that no order depends on what else this process has run.
impl Ord for FileName {
    fn cmp(&self, other: &FileName) -> Ordering {
        if self == other { Ordering::Equal } else { self.text().cmp(&other.text()) }
    }
}

impl PartialOrd for FileName {
    fn partial_cmp(&self, other: &FileName) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for FileName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.text().fmt(out)
    }
}

impl Serialize for FileName {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&self.text())
    }
}

impl<'de> Deserialize<'de> for FileName {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<FileName, D::Error> {
        String::deserialize(input).map(|text| FileName::new(&text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_number_in_two_files_is_two_lines_in_every_encoding() {
        let lines = [Line::from(7), Line::of(FileName::new("util.h"), 7)];
        assert_ne!(lines[0], lines[1]);
        assert_eq!(lines.map(|line| line.to_string()), ["7", "7 of util.h"]);
        let json = serde_json::to_string(&lines).unwrap();
        assert_eq!(json, r#"[7,[7,"util.h"]]"#);
        assert_eq!(serde_json::from_str::<[Line; 2]>(&json).unwrap(), lines);
        assert_eq!(postcard::from_bytes::<[Line; 2]>(&postcard::to_stdvec(&lines).unwrap()).unwrap(), lines);
    }
}
