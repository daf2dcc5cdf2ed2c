//! What can be wrong with a program.

use crate::model::{self, CommandId, Severity};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use strum::{Display, EnumString, VariantNames};

/// The kinds of finding, spelled as in reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    Syntax,
    Name,
    Type,
    Wgsl,
    Assertion,
    OutOfBounds,
    DoubleFree,
    WorkspaceTooSmall,
    LaunchFailed,
    InvalidValue,
    OutOfMemory,
    WrongDevice,
    Busy,
    Deadlock,
    Limit,
    DeviceLost,
    Race,
    UseAfterFree,
    StaleHostAccess,
    KernelRace,
    Leak,
    UninitialisedRead,
    UnrecordedEvent,
    NeedlessCopy,
    NeedlessWait,
    FalseDependency,
    PageableCopy,
    StagedPeerCopy,
}

impl Code {
    /// How serious a finding with this code is.
    pub fn severity(self) -> Severity {
        self.inward().severity()
    }

    /// Whether `try` can catch a call that fails with this code.
    pub fn is_catchable(self) -> bool {
        self.inward().is_catchable()
    }

    fn inward(self) -> model::Code {
        self.to_string().parse().expect("the runtime has every public code")
    }

    /// None for a warning or hint that this list lacks. The errors that it lacks arise only in C++.
    pub(super) fn of(code: model::Code) -> Option<Code> {
        code.to_string().parse().ok().or((code.severity() == Severity::Error).then_some(Code::InvalidValue))
    }
}

/// Something wrong, or worth knowing, about a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Finding {
    pub code: Code,
    /// Counts from 1; 0 when there is no source.
    pub line: u32,
    /// Counts characters from 1, where the place is known that exactly.
    pub column: Option<u32>,
    /// The other access of a race, the rest of a deadlock's cycle, and so on.
    pub related_lines: Vec<u32>,
    /// What happened, and how to fix it.
    pub message: String,
    /// The commands involved. For a race between two, the earlier comes first: the missing edge runs between them.
    pub commands: Vec<CommandId>,
}

impl Finding {
    pub fn new(code: Code, line: u32, message: impl Into<String>) -> Self {
        Finding { code, line, column: None, related_lines: Vec::new(), message: message.into(), commands: Vec::new() }
    }

    #[must_use]
    pub fn related(mut self, line: u32) -> Self {
        self.related_lines.push(line);
        self
    }
}

/// A fault in the text itself, found before the run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Diagnostic {
    pub code: Code,
    /// Byte offsets into the program's text.
    pub span: Range<usize>,
    pub message: String,
    /// A suggestion for mending it.
    pub help: Option<String>,
}

impl Diagnostic {
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

#[doc(hidden)]
impl From<model::Diagnostic> for Diagnostic {
    fn from(model::Diagnostic { code, span, message, help }: model::Diagnostic) -> Self {
        Diagnostic { code: Code::of(code).unwrap_or(Code::InvalidValue), span, message, help }
    }
}

pub(super) fn outward<T>(result: crate::runtime::Result<T>) -> super::Result<T> {
    result.map_err(|error| {
        let model::Finding { code, line, column, related_lines, message, commands, .. } = *error;
        let code = Code::of(code).unwrap_or(Code::InvalidValue);
        let related_lines = related_lines.iter().map(|line| line.number).collect();
        Box::new(Finding { code, line: line.number, column, related_lines, message, commands })
    })
}

#[expect(clippy::boxed_local, reason = "it maps the error of one kind of result to the other's")]
pub(super) fn inward(error: Box<Finding>) -> Box<model::Finding> {
    let Finding { code, line, column, related_lines, message, commands } = *error;
    let related_lines = related_lines.into_iter().map(Into::into).collect();
    Box::new(model::Finding { column, related_lines, commands, ..model::Finding::new(code.inward(), line, message) })
}
