//! Turns other tools' files into a log, so that the usual views step through a real program. Each format has one
//! importer.
//!
//! Nothing is invented: what a file does not hold stays unknown.

mod commands;
mod cuda_graph;
mod dot;
mod dpcpp;
mod file_kind;
mod files;
mod gzip;
mod kernel_name;
mod problem;
mod report;
mod snapshot;
mod trace;

pub use file_kind::{FileKind, NotSource, is_recording, source_text};
pub use files::{Candidate, is_graph_name, select};
pub use problem::{ImportError, Problem};
pub use report::{IMPORT_BACKEND, report};
pub use snapshot::{Snapshot, WhatIf};

use crate::log::{Event, Object, RecordedEvent, Recording};
use crate::model::{DeviceId, DeviceSpec, GIB, MIB, Name, QueueId, Settings, ThreadId};
use rustc_hash::FxHashMap;

/// For a graph dump.
pub const MAX_FILE_BYTES: u64 = 64 * MIB;
/// For a snapshot or a trace.
pub const MAX_RECORDING_BYTES: u64 = 512 * MIB;
pub const MAX_SERIES_BYTES: u64 = 2 * GIB;
pub const MAX_FILES: usize = 100_000;
const MAX_COMMANDS: usize = 2_000_000;
const MAX_EVENTS: usize = 4_000_000;
const MAX_DEVICES: usize = 64;
const MAX_STREAMS: usize = 4096;
/// Characters in a name. A C++ kernel's can run to pages.
const LONGEST_NAME: usize = 1000;

/// The host thread of an import that knows of no others.
const THREAD: ThreadId = ThreadId(1);

/// A file is outside text, and a terminal would obey its control characters.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}

fn name_of(text: &str) -> Name {
    match text.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => (printable(&text[..end]) + "…").into(),
        None => printable(text).into(),
    }
}

/// Keeps each name once, however many events have it.
#[derive(Default)]
struct Names(FxHashMap<Box<str>, Name>);

impl Names {
    fn share(&mut self, text: &str) -> Name {
        match self.0.get(text) {
            Some(name) => name.clone(),
            None => self.0.entry(text.into()).or_insert(name_of(text)).clone(),
        }
    }
}

/// The first events of a log. Each stream has its device, whether it is the default one, and its name.
fn opening(
    settings: Settings,
    devices: Vec<DeviceSpec>,
    recording: Recording,
    streams: impl Iterator<Item = (DeviceId, bool, String)>,
) -> Vec<Event> {
    let mut events = vec![
        Event::Began { settings: Box::new(settings), devices },
        Event::Recorded(RecordedEvent::Opened(Box::new(recording))),
        Event::ThreadStarted { thread: THREAD, parent: None, task: None, time_ns: 0 },
    ];
    for (queue, (device, is_default, name)) in (0..).map(QueueId).zip(streams) {
        let number = if is_default { 0 } else { queue.0 + 1 };
        events.push(Event::QueueCreated { queue, device, number, in_order: true, stream: true, non_blocking: false });
        events.push(Event::Named { object: Object::Queue(queue), name: name.into() });
    }
    events
}

pub enum Imported {
    Dumps(dpcpp::Dumps),
    Snapshot(Snapshot),
    /// A trace or a CUDA graph.
    Log(Vec<Event>),
}

impl Imported {
    pub fn events(&self) -> Vec<Event> {
        match self {
            Imported::Dumps(dumps) => dumps.events(),
            Imported::Snapshot(snapshot) => snapshot.events(),
            Imported::Log(events) => events.clone(),
        }
    }

    pub fn into_events(self) -> Vec<Event> {
        if let Imported::Log(events) = self { events } else { self.events() }
    }

    /// A summary leaves out the lists of commands and files.
    pub fn report(&self, summary: bool) -> serde_json::Value {
        match self {
            Imported::Dumps(dumps) => dumps.report(summary),
            _ => report(&self.events().into_iter().collect(), summary),
        }
    }

    /// What the user must be told of edges that could not be drawn.
    pub fn warning(&self) -> Option<String> {
        if let Imported::Dumps(dumps) = self { dumps.warning() } else { None }
    }
}

/// Takes one file, or the series that [`select`] chose.
#[derive(Default)]
pub struct Importer {
    series: Option<dpcpp::Reader>,
    single: Option<Imported>,
}

impl Importer {
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), ImportError> {
        self.unpack(name, bytes).map_err(|problem| problem.in_file(name))
    }

    fn unpack(&mut self, name: &str, bytes: &[u8]) -> Result<(), Problem> {
        if bytes.len() as u64 > MAX_RECORDING_BYTES {
            return Err(Problem::RecordingTooLarge);
        }
        if !bytes.starts_with(gzip::SIGNATURE) {
            return self.read(name, bytes);
        }
        match FileKind::of(&gzip::head(bytes, file_kind::HEAD)?) {
            kind if kind.may_be_imported() => self.read(name, &gzip::unpack(bytes)?),
            kind => Err(Problem::Unknown(kind)),
        }
    }

    fn read(&mut self, name: &str, bytes: &[u8]) -> Result<(), Problem> {
        let (kind, text) = (FileKind::of(bytes), || file_kind::decode(bytes).0);
        let is_single = matches!(kind, FileKind::Pickle | FileKind::ChromeTrace | FileKind::Json | FileKind::CudaGraph);
        if self.single.is_some() || (is_single && self.series.is_some()) {
            return Err(Problem::NotASeries);
        }
        self.single = Some(match kind {
            FileKind::Pickle => Imported::Snapshot(Snapshot::read(name_of(name), bytes)?),
            FileKind::ChromeTrace | FileKind::Json => Imported::Log(trace::read(name_of(name), &text())?),
            _ if bytes.len() as u64 > MAX_FILE_BYTES => return Err(Problem::FileTooLarge(bytes.len() as u64)),
            FileKind::CudaGraph => Imported::Log(cuda_graph::read(name_of(name), &text())?),
            _ => return self.series.get_or_insert_default().add(name, &text(), kind),
        });
        Ok(())
    }

    pub fn finish(self) -> Imported {
        self.single.unwrap_or_else(|| Imported::Dumps(self.series.unwrap_or_default().finish()))
    }
}
