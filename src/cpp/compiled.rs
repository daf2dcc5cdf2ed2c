//! A program that is ready to run.

use super::program::normal_path;
use super::{Language, SourceFile};
use crate::model::Finding;
use serde::{Deserialize, Serialize};

/// Where the compiler finds the user's files, and so how their paths begin in its messages and debug information.
pub(super) const PROGRAM_FOLDER: &str = "program/";

/// Linked wasm32-wasip1 modules with debug information. Both import one memory, and their static data do not overlap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compiled {
    pub language: Language,
    /// The main file comes first.
    pub sources: Vec<SourceFile>,
    pub host: Vec<u8>,
    /// None for SYCL, whose kernels are in the host's module, and for a program that has no device code.
    pub device: Option<Vec<u8>>,
    /// The compiler's warnings and hints.
    pub warnings: Vec<Finding>,
}

impl Compiled {
    /// The position in `sources` of the file that debug information calls `path`. None for a header of the standard
    /// library's or of Dagscope's.
    pub fn source_at(&self, path: &str) -> Option<usize> {
        source_at(&self.sources, path)
    }
}

pub(super) fn source_at(sources: &[SourceFile], path: &str) -> Option<usize> {
    let path = normal_path(path)?;
    let name = path.strip_prefix(PROGRAM_FOLDER)?;
    sources.iter().position(|file| file.name == name)
}
