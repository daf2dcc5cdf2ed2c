//! Turns the graph dumps of Intel's DPC++ into a log, so that the usual views step through a real program.
//!
//! Nothing is invented: what a dump does not hold stays unknown.

mod dot;
mod dump;
mod events;
mod file_kind;
mod files;
mod kernel_name;
mod label;
mod report;
mod series;

pub use events::Imported;
pub use file_kind::{FileKind, NotSource, source_text};
pub use files::{Candidate, is_graph_name, select};
pub use report::IMPORT_BACKEND;

use crate::model::{Bytes, GIB, MIB};

pub const MAX_FILE_BYTES: u64 = 64 * MIB;
pub const MAX_SERIES_BYTES: u64 = 2 * GIB;
pub const MAX_FILES: usize = 100_000;
const MAX_COMMANDS: usize = 2_000_000;
const MAX_DEVICES: usize = 64;

/// What every reader of an import is told.
pub const NOT_IN_A_DUMP: &str = "A dump holds no sizes, times, source lines or waits, and does not say which commands \
    have finished. It leaves out event and in-order queue edges and commands that use only USM, and it prints all \
    devices and contexts of one type under one name.";

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct ImportError {
    pub file: String,
    pub problem: Problem,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("this is not a DPC++ graph dump: it looks like {0}")]
    NotADump(FileKind),
    #[error("this is not a DPC++ graph dump: it looks like a Graphviz graph {0}")]
    OtherGraph(&'static str),
    #[error("line {line}: {cause}")]
    Damaged { line: usize, cause: String },
    #[error("the dump is cut off at line {line}, as when its program dies while writing it; leave this file out")]
    CutOff { line: usize },
    #[error("node {0} waits for itself through a cycle, which no command graph has")]
    Cycle(String),
    #[error("there are no .dot files here; DPC++ writes them when SYCL_PRINT_EXECUTION_GRAPH=always is set")]
    NoDumps,
    #[error("there are dumps in several folders ({0}); import one of them")]
    SeveralSeries(String),
    #[error("{0} and {1} have the same number, so two runs are mixed; delete the dumps and run the program again")]
    MixedRuns(String, String),
    #[error("this file has {}, and the limit for one dump is {}", Bytes(*.0), Bytes(MAX_FILE_BYTES))]
    FileTooLarge(u64),
    #[error(
        "a series may have at most {MAX_FILES} files, {}, {MAX_COMMANDS} commands and {MAX_DEVICES} devices",
        Bytes(MAX_SERIES_BYTES)
    )]
    SeriesTooLarge,
    #[error("it cannot be read: {0}")]
    Unreadable(String),
}

impl Problem {
    pub fn in_file(self, file: &str) -> ImportError {
        ImportError { file: printable(file), problem: self }
    }
}

/// A file is outside text, and a terminal would obey its control characters.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}

/// Takes the files that [`select`] chose, one at a time, so that only one is in memory.
#[derive(Default)]
pub struct Importer {
    series: series::Series,
    devices: Vec<crate::model::Name>,
}

impl Importer {
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), ImportError> {
        self.read(name, bytes).map_err(|problem| problem.in_file(name))
    }

    fn read(&mut self, name: &str, bytes: &[u8]) -> Result<(), Problem> {
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(Problem::FileTooLarge(bytes.len() as u64));
        }
        let (text, _) = file_kind::decode(bytes);
        let dump = dump::Dump::parse(&text, FileKind::of(bytes))?;
        for device in dump.nodes.iter().filter_map(|node| node.label.device) {
            if self.devices.len() <= MAX_DEVICES && !self.devices.iter().any(|known| **known == *device) {
                self.devices.push(device.into());
            }
        }
        if self.devices.len() > MAX_DEVICES || self.series.commands.len() + dump.nodes.len() > MAX_COMMANDS {
            return Err(Problem::SeriesTooLarge);
        }
        self.series.push(printable(name).into(), &dump);
        Ok(())
    }

    pub fn finish(self) -> Imported {
        Imported::new(self.series, self.devices)
    }
}
