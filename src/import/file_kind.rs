//! Says what a file is from its contents, so that one given to the wrong command can be named for what it is.

use crate::export::SavedRun;
use std::borrow::Cow;

/// How much of a file is looked at.
pub(super) const HEAD: usize = 4096;

/// Displays as what the file is and, where there is one, the way to use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[non_exhaustive]
pub enum FileKind {
    #[strum(to_string = "an empty file")]
    Empty,
    #[strum(to_string = "a saved Dagscope run; open it in the app, or give it to `dagscope export`")]
    SavedRun,
    #[strum(to_string = "a {0} picture")]
    Picture(&'static str),
    #[strum(to_string = "a PDF document")]
    Pdf,
    #[strum(to_string = "a word processor's document; save it as plain text")]
    RichText,
    #[strum(to_string = "a {0} archive; unpack it first")]
    Archive(&'static str),
    #[strum(to_string = "a compiled program")]
    Executable,
    #[strum(to_string = "UTF-16 text with no byte-order mark; save it as UTF-8")]
    UnmarkedUtf16,
    #[strum(to_string = "binary data")]
    Binary,
    #[strum(to_string = "HTML or XML")]
    Markup,
    #[strum(to_string = "a Chrome trace; give it to `dagscope import`")]
    ChromeTrace,
    #[strum(to_string = "a pickle; if it is a PyTorch memory snapshot, give it to `dagscope import`")]
    Pickle,
    #[strum(to_string = "a graph dump of CUDA; give it to `dagscope import`")]
    CudaGraph,
    #[strum(to_string = "a report of `dagscope run --json`")]
    Report,
    #[strum(to_string = "JSON")]
    Json,
    #[strum(to_string = "a graph dump of DPC++; give it to `dagscope import`, or drop it on the app as a .dot file")]
    DpcppDump,
    #[strum(to_string = "a Graphviz graph")]
    Graphviz,
    #[strum(to_string = "a Graphviz graph with other text before it")]
    GraphvizAfterText,
    #[strum(to_string = "C++ source; give it to `dagscope run`")]
    CppSource,
    #[strum(to_string = "a Dagscope program; give it to `dagscope run`")]
    Program,
    #[strum(to_string = "plain text")]
    Text,
}

const SIGNATURES: [(&[u8], FileKind); 13] = [
    (b"\x89PNG", FileKind::Picture("PNG")),
    (b"\xFF\xD8\xFF", FileKind::Picture("JPEG")),
    (b"GIF89a", FileKind::Picture("GIF")),
    (b"%PDF", FileKind::Pdf),
    (b"{\\rtf", FileKind::RichText),
    (b"PK\x03\x04", FileKind::Archive("zip")),
    (b"\x1F\x8B", FileKind::Archive("gzip")),
    (b"\xFD7zXZ", FileKind::Archive("tar.xz")),
    (b"7z\xBC\xAF", FileKind::Archive("7z")),
    (b"\x7FELF", FileKind::Executable),
    (b"MZ\x90\0", FileKind::Executable),
    (b"\xCF\xFA\xED\xFE", FileKind::Executable),
    (b"\0asm", FileKind::Executable),
];

impl FileKind {
    pub fn of(bytes: &[u8]) -> FileKind {
        let head = &bytes[..bytes.len().min(HEAD)];
        if SavedRun::has_signature(head) {
            return FileKind::SavedRun;
        }
        match (SIGNATURES.iter().find(|(signature, _)| head.starts_with(signature)), head) {
            (Some(&(_, kind)), _) => kind,
            (None, [0x80, 2..=5, ..]) => FileKind::Pickle,
            (None, [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..]) => FileKind::UnmarkedUtf16,
            (None, _) => FileKind::of_text(decode(head).0.trim_start()),
        }
    }

    fn of_text(head: &str) -> FileKind {
        let starts_graph = |text: &str| text.trim_start_matches("strict ").split([' ', '{']).next() == Some("digraph");
        let has_line = |start: &str| head.lines().any(|line| line.trim_start().starts_with(start));
        match head.chars().next() {
            None => FileKind::Empty,
            _ if head.contains('\0') => FileKind::Binary,
            Some('<') if head.contains("<svg") => FileKind::Picture("vector (SVG)"),
            Some('<') => FileKind::Markup,
            _ if starts_json(head) => FileKind::of_json(head),
            _ if starts_graph(head) && head.contains("subgraph cluster_") && head.contains("\"graph_") => {
                FileKind::CudaGraph
            }
            _ if starts_graph(head) && head.contains("ID = 0") => FileKind::DpcppDump,
            _ if starts_graph(head) => FileKind::Graphviz,
            _ if has_line("#include") => FileKind::CppSource,
            _ if ["kernel ", "device ", "let ", "print(", "//!"].into_iter().any(has_line) => FileKind::Program,
            _ if head.lines().any(starts_graph) => FileKind::GraphvizAfterText,
            _ => FileKind::Text,
        }
    }

    fn of_json(head: &str) -> FileKind {
        // PyTorch lists the devices before the events, and there may be many.
        if head.contains("\"traceEvents\"") || head.contains("\"deviceProperties\"") {
            FileKind::ChromeTrace
        } else if head.contains("\"format\"") && head.contains("\"backend\"") {
            FileKind::Report
        } else {
            FileKind::Json
        }
    }

    /// Whether an importer could say something more useful about it than its kind does.
    pub(super) fn may_be_imported(self) -> bool {
        use FileKind::*;
        matches!(self, Pickle | ChromeTrace | Json | CudaGraph | DpcppDump | Graphviz)
    }

    /// Whether a compiler could say something more useful about it than its kind does.
    fn may_be_source(self) -> bool {
        use FileKind::*;
        matches!(self, Empty | Binary | GraphvizAfterText | CppSource | Program | Text)
    }
}

/// Whether a file that starts with `head` is for the importers, whatever it is called.
pub fn is_recording(head: &[u8]) -> bool {
    head.starts_with(super::gzip::SIGNATURE) || FileKind::of(head).may_be_imported()
}

/// A program may start with a bracket too, but never with a key and a colon after it.
fn starts_json(text: &str) -> bool {
    let object = text.trim_start_matches('[').trim_start().strip_prefix('{');
    let after_key = object.and_then(|object| object.trim_start().strip_prefix('"')?.split_once('"'));
    after_key.is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
}

/// UTF-8, or the UTF-16 that a byte-order mark announces. The flag says whether some bytes were not text.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    (text, is_malformed)
}

/// Why a file cannot be opened as a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NotSource {
    #[error("this is not a program: it looks like {0}")]
    Other(FileKind),
    #[error("this is not a saved Dagscope run: it looks like {0}")]
    NotARun(FileKind),
    #[error("line {line} is not UTF-8 text; save the file as UTF-8")]
    Encoding { line: usize },
}

/// The text of a `.dag` or C++ file called `name`.
pub fn source_text(name: &str, bytes: &[u8]) -> Result<String, NotSource> {
    let kind = FileKind::of(bytes);
    let is_named_as_run = name.rsplit_once('.').is_some_and(|(_, end)| end.eq_ignore_ascii_case(SavedRun::EXTENSION));
    if is_named_as_run && kind != FileKind::SavedRun {
        return Err(NotSource::NotARun(kind));
    }
    if !kind.may_be_source() {
        return Err(NotSource::Other(kind));
    }
    match decode(bytes) {
        (text, false) => Ok(text.into_owned()),
        (_, true) if kind == FileKind::Binary => Err(NotSource::Other(kind)),
        (text, true) => {
            let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            Err(NotSource::Encoding { line: 1 + before.matches('\n').count() })
        }
    }
}
