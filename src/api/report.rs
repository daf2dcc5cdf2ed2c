//! The report of a run.

use super::{Code, Finding};
use crate::model::Severity;
use crate::report::{self, Command, Device, Forgotten, Graph, Sync};
use serde::Serialize;

/// What a run did. `docs/formats.md` describes each field.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    pub format: u32,
    pub backend: String,
    pub finished: bool,
    pub simulated_ns: u64,
    pub output: Vec<String>,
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

/// A finding as a report lists it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReportedFinding {
    pub code: Code,
    pub severity: Severity,
    pub line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    pub related_lines: Vec<u32>,
    pub message: String,
}

impl From<Finding> for ReportedFinding {
    fn from(Finding { code, line, column, related_lines, message, .. }: Finding) -> Self {
        ReportedFinding { code, severity: code.severity(), line, column, related_lines, message }
    }
}

#[doc(hidden)]
impl From<report::Report> for Report {
    fn from(report: report::Report) -> Self {
        let finding = |report::ReportedFinding { code, severity, line, column, related_lines, message, .. }| {
            Some(ReportedFinding { code: Code::of(code)?, severity, line, column, related_lines, message })
        };
        Report {
            format: report.format,
            backend: report.backend,
            finished: report.finished,
            simulated_ns: report.simulated_ns,
            output: report.output,
            findings: report.findings.into_iter().filter_map(finding).collect(),
            commands: report.commands,
            syncs: report.syncs,
            forgotten: report.forgotten,
            graph: report.graph,
            devices: report.devices,
        }
    }
}
