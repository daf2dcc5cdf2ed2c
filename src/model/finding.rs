//! What can be wrong with a program.

use super::Line;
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
    UnlaunchedKernel,
    StrandedCache,
    Compile,
    Unsupported,
    Crash,
    CompilerWarning,
    FailedCall,
    HostRace,
    UnportableCopy,
    IgnoredPragma,
    EmptyWait,
    UncoalescedAccess,
    BankConflict,
    ContendedAtomic,
    TooFewThreads,
    StandInDevice,
    RepeatedTransfer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
    Hint,
}

impl Code {
    pub fn severity(self) -> Severity {
        use Code::*;
        match self {
            Leak | UninitialisedRead | UnrecordedEvent | UnlaunchedKernel => Severity::Warning,
            CompilerWarning | FailedCall | HostRace | UnportableCopy => Severity::Warning,
            NeedlessCopy | NeedlessWait | FalseDependency | PageableCopy | StagedPeerCopy => Severity::Hint,
            StrandedCache => Severity::Hint,
            IgnoredPragma | EmptyWait | RepeatedTransfer => Severity::Hint,
            UncoalescedAccess | BankConflict | ContendedAtomic | TooFewThreads | StandInDevice => Severity::Hint,
            _ => Severity::Error,
        }
    }

    /// Whether `try` can catch a call that fails with this code.
    pub fn is_catchable(self) -> bool {
        !matches!(self, Code::Syntax | Code::Wgsl | Code::Deadlock | Code::Limit | Code::DeviceLost)
    }
}

/// Something wrong, or worth knowing, about a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Finding {
    pub code: Code,
    pub line: Line,
    /// Counts characters from 1, where the place is known that exactly.
    pub column: Option<u32>,
    /// The other access of a race, the rest of a deadlock's cycle, and so on.
    pub related_lines: Vec<Line>,
    /// What happened, and how to fix it.
    pub message: String,
    /// The commands involved. For a race between two, the earlier comes first: the missing edge runs between them.
    pub commands: Vec<super::CommandId>,
}

impl Finding {
    pub fn new(code: Code, line: impl Into<Line>, message: impl Into<String>) -> Self {
        let line = line.into();
        Finding { code, line, column: None, related_lines: Vec::new(), message: message.into(), commands: Vec::new() }
    }

    #[must_use]
    pub fn related(mut self, line: Line) -> Self {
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
