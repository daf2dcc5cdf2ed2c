//! A run that the app reopens without running anything.
//!
//! The file is the signature, a version byte, and then in zlib's format a [`SavedRun`] and the log, both as postcard.

use super::ExportError;
use crate::log::history::HISTORY_BUDGET;
use crate::log::{Event, History, Step};
use crate::model::Bytes;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};

const SIGNATURE: &[u8] = b"DAGSCOPE RUN\0";
/// Any change to how the log's events are encoded needs a new one.
const VERSION: u8 = 1;
const FAST_COMPRESSION: u8 = 1;

/// What is saved beside the log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedRun {
    /// The program's text; empty for an import.
    pub source: String,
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
    #[error("this run was saved in format {0}, and this version of Dagscope reads format {VERSION}")]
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
        let mut body = postcard::to_stdvec(self).expect("text and numbers can be encoded");
        history.chunks().for_each(|chunk| body.extend_from_slice(chunk));
        Ok([SIGNATURE, &[VERSION], &miniz_oxide::deflate::compress_to_vec_zlib(&body, FAST_COMPRESSION)].concat())
    }

    pub fn open(bytes: &[u8]) -> Result<(SavedRun, History), OpenError> {
        let packed = match bytes.strip_prefix(SIGNATURE).ok_or(OpenError::NotARun)? {
            [VERSION, packed @ ..] => packed,
            [other, ..] => return Err(OpenError::OtherVersion(*other)),
            [] => return Err(OpenError::Damaged),
        };
        let limit = HISTORY_BUDGET as usize + crate::lang::SOURCE_LIMIT;
        let body = decompress_to_vec_zlib_with_limit(packed, limit).map_err(|error| match error.status {
            TINFLStatus::HasMoreOutput => OpenError::TooLarge,
            _ => OpenError::Damaged,
        })?;
        let (run, log) = postcard::take_from_bytes(&body).map_err(|_| OpenError::Damaged)?;
        let mut history = History::default();
        history.push_chunk(log).map_err(|_| OpenError::Damaged)?;
        if history.first_step() == 0 && !matches!(history.event(1), Some(Event::Began { .. })) {
            return Err(OpenError::Damaged);
        }
        Ok((run, history))
    }
}
