//! The report of a run, as `--json` prints it. It is a function of the log.

mod builder;

pub use builder::Builder;

use crate::model::{Code, Name, Severity};
use serde::Serialize;
use std::collections::BTreeMap;

/// The version of the report's layout.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    pub format: u32,
    pub backend: String,
    pub finished: bool,
    pub simulated_ns: u64,
    pub output: Vec<String>,
    /// The lines on standard error.
    pub error_output: Vec<String>,
    /// None unless a compiled program got as far as giving one.
    pub exit_status: Option<i32>,
    pub findings: Vec<ReportedFinding>,
    /// None in a summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commands: Option<Vec<Command>>,
    /// None in a summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub syncs: Option<Vec<Sync>>,
    /// Present if the history passed its limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forgotten: Option<Forgotten>,
    pub graph: Graph,
    pub devices: Vec<Device>,
}

impl Report {
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReportedFinding {
    pub code: Code,
    pub severity: Severity,
    pub line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    pub related_lines: Vec<u32>,
    /// The file of each related line, where lines have one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related_files: Vec<Name>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Command {
    pub id: u32,
    pub kind: Name,
    pub label: Name,
    pub line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library_line: Option<u32>,
    pub device: Name,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_ns: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_ns: Option<u64>,
    pub deps: Vec<Dependency>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    #[serde(flatten)]
    pub transfer: Option<Box<Transfer>>,
    /// What a compiled kernel did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub launch: Option<Box<crate::log::launch::LaunchFigures>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Dependency {
    pub on: u32,
    #[serde(serialize_with = "as_text")]
    pub cause: crate::log::Cause,
}

fn as_text<S: serde::Serializer>(value: &impl std::fmt::Display, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(value)
}

/// What only a copy has.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Transfer {
    pub from: Name,
    pub to: Name,
    pub route: &'static str,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sync {
    pub line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Name>,
    pub live_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live: Option<Vec<u32>>,
}

/// How many of the oldest entries are left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Forgotten {
    pub commands: u64,
    pub syncs: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Graph {
    pub commands: u64,
    pub peak_nodes: u64,
    pub final_nodes: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Device {
    pub name: Name,
    pub capacity: u64,
    pub peak_bytes: u64,
    pub final_bytes: u64,
    pub target: BTreeMap<String, u64>,
    /// Whether each attribute of `target` was `declared`, `queried` or `assumed`.
    pub target_origin: BTreeMap<String, String>,
}
