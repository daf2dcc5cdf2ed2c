//! Reads the files that the user names.

use super::{Failure, Result};
use crate::import::{NotSource, source_text};
use crate::lang::SOURCE_LIMIT;
use std::io::{self, Read};
use std::path::Path;

/// A program's text, and what messages call it.
pub struct Source {
    pub name: String,
    pub text: String,
}

pub fn display_name(path: &Path) -> String {
    if path == "-" { "<stdin>".into() } else { path.display().to_string() }
}

pub fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Failure {
    Failure::of(format!("cannot read {}: {cause}", display_name(path)))
}

/// At most one byte more than `limit`, so that a caller can tell a file that is over it.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = || {
        let file: Box<dyn Read> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
        let mut bytes = Vec::new();
        file.take(limit + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    read().map_err(|error| unreadable(path, error))
}

impl Source {
    pub fn read(path: &Path) -> Result<Source> {
        let bytes = read(path, SOURCE_LIMIT as u64)?;
        let text = match source_text(&display_name(path), &bytes) {
            // The compiler refuses it by its length alone, and the cut may have split a character.
            Ok(_) | Err(NotSource::Encoding { .. }) if bytes.len() > SOURCE_LIMIT => " ".repeat(bytes.len()),
            text => text.map_err(|error| unreadable(path, error))?,
        };
        Ok(Source { name: display_name(path), text })
    }
}
