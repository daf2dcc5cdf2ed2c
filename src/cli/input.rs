//! Reads the files that the user names.

use super::{Failure, Result};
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
        let mut bytes = read(path, SOURCE_LIMIT as u64)?;
        if bytes.len() > SOURCE_LIMIT {
            // The compiler refuses it by its length alone, and the cut may have split a character.
            bytes.fill(b' ');
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|&byte| byte == b'\n').count();
            unreadable(path, format!("line {line} is not UTF-8 text; save the file as UTF-8"))
        })?;
        Ok(Source { name: display_name(path), text })
    }
}
