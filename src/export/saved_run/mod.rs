//! A run that the app reopens without running anything.
//!
//! The file is the signature, a version byte, and a zlib stream of JSON lines: a [`SavedRun`], and then each event.
//! Fields and variants go by name, so adding one relabels nothing; a new field needs `#[serde(default)]`. Renaming one,
//! or changing its meaning, needs a new version.

mod v1;

use super::ExportError;
use crate::log::history::HISTORY_BUDGET;
use crate::log::{Event, History, Step};
use crate::model::{Bytes, MIB};
use flate2::Compression;
use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

const SIGNATURE: &[u8] = b"DAGSCOPE RUN\0";
const VERSION: u8 = 2;
/// JSON takes about ten times the room that an event does in a history.
const MOST_JSON_BYTES: u64 = 16 * HISTORY_BUDGET;
const LONGEST_LINE: u64 = 256 * MIB;

/// What is saved beside the log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedRun {
    /// The program's text; empty for an import.
    pub source: String,
    /// All of a C++ program. `source` is the text of its main file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpp: Option<crate::cpp::Program>,
    /// Each as `NAME=VALUE`.
    pub overrides: Vec<String>,
    /// The back end that really ran.
    pub backend: String,
    /// Where the app opens it.
    pub step: Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OpenError {
    #[error("this is not a saved Dagscope run")]
    NotARun,
    #[error("this run was saved in format {0}, and this version of Dagscope reads formats 1 to {VERSION}")]
    OtherVersion(u8),
    #[error("this saved run is damaged or cut off")]
    Damaged,
    #[error("this saved run is over the limit of {} of history", Bytes(HISTORY_BUDGET))]
    TooLarge,
}

impl SavedRun {
    pub const EXTENSION: &str = "dagrun";

    /// Whether a file that starts with these bytes is meant to be one.
    pub fn has_signature(bytes: &[u8]) -> bool {
        bytes.starts_with(SIGNATURE)
    }

    pub fn save(&self, history: &History) -> Result<Vec<u8>, ExportError> {
        if history.first_step() > 0 {
            return Err(ExportError::StartForgotten);
        }
        Ok(self.encode(history).expect("a vector takes any write, and every event is JSON"))
    }

    fn encode(&self, history: &History) -> io::Result<Vec<u8>> {
        let mut out = BufWriter::new(ZlibEncoder::new([SIGNATURE, &[VERSION]].concat(), Compression::fast()));
        serde_json::to_writer(&mut out, self)?;
        for (_, event) in history.events(0..history.last_step()) {
            out.write_all(b"\n")?;
            serde_json::to_writer(&mut out, &event)?;
        }
        out.into_inner()?.finish()
    }

    pub fn open(bytes: &[u8]) -> Result<(SavedRun, History), OpenError> {
        let mut history = History::default();
        let run = match bytes.strip_prefix(SIGNATURE).ok_or(OpenError::NotARun)? {
            [1, packed @ ..] => read_postcard(packed, &mut history)?,
            [VERSION, packed @ ..] => read_json_lines(packed, &mut history)?,
            [other, ..] => return Err(OpenError::OtherVersion(*other)),
            [] => return Err(OpenError::Damaged),
        };
        if !matches!(history.event(1), Some(Event::Began { .. })) {
            return Err(OpenError::Damaged);
        }
        Ok((run, history))
    }
}

fn append(history: &mut History, event: Event) -> Result<(), OpenError> {
    history.push(event);
    if history.first_step() == 0 { Ok(()) } else { Err(OpenError::TooLarge) }
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, OpenError> {
    serde_json::from_slice(json).map_err(|_| OpenError::Damaged)
}

fn read_json_lines(packed: &[u8], history: &mut History) -> Result<SavedRun, OpenError> {
    let mut text = BufReader::new(ZlibDecoder::new(packed)).take(MOST_JSON_BYTES);
    let mut read_line = |line: &mut Vec<u8>| {
        line.clear();
        let length = text.by_ref().take(LONGEST_LINE).read_until(b'\n', line).map_err(|_| OpenError::Damaged)?;
        if text.limit() == 0 || length as u64 == LONGEST_LINE { Err(OpenError::TooLarge) } else { Ok(length) }
    };
    let mut line = Vec::new();
    read_line(&mut line)?;
    let run = parse(&line)?;
    while read_line(&mut line)? > 0 {
        append(history, parse(&line)?)?;
    }
    Ok(run)
}

/// Version 1 holds the header, and then each event after its length, all as postcard.
fn read_postcard(packed: &[u8], history: &mut History) -> Result<SavedRun, OpenError> {
    fn by_name<T: DeserializeOwned>(old: &impl Serialize) -> Result<T, OpenError> {
        parse(&serde_json::to_vec(old).map_err(|_| OpenError::Damaged)?)
    }
    let mut inflated = ZlibDecoder::new(packed).take(HISTORY_BUDGET + crate::lang::SOURCE_LIMIT as u64);
    let mut body = Vec::new();
    inflated.read_to_end(&mut body).map_err(|_| OpenError::Damaged)?;
    if inflated.limit() == 0 {
        return Err(OpenError::TooLarge);
    }
    let (header, mut frames) = postcard::take_from_bytes::<v1::Header>(&body).map_err(|_| OpenError::Damaged)?;
    while !frames.is_empty() {
        let frame;
        (frame, frames) = postcard::take_from_bytes::<&[u8]>(frames).map_err(|_| OpenError::Damaged)?;
        let event: v1::Event = postcard::from_bytes(frame).map_err(|_| OpenError::Damaged)?;
        append(history, by_name(&event)?)?;
    }
    by_name(&header)
}
