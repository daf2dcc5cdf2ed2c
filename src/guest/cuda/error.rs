//! Error codes, and the ways in which a call can end badly.

use crate::model::{Code, Finding};
use strum::Display;

/// The headers' own list, so that a finding and the program agree on each name.
const LIST: &str = include_str!("../../../assets/cpp/include/dagscope/cuda/error_list.inc");

/// It is displayed as its calls' prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Spelling {
    Cuda,
    Hip,
}

/// The errors that calls give here, by CUDA's names. HIP's numbers are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Success = 0,
    InvalidValue = 1,
    MemoryAllocation = 2,
    InvalidConfiguration = 9,
    InvalidPitchValue = 12,
    InvalidSymbol = 13,
    InvalidMemcpyDirection = 21,
    InvalidDeviceFunction = 98,
    InvalidDevice = 101,
    UnsupportedLimit = 215,
    PeerAccessUnsupported = 217,
    InvalidResourceHandle = 400,
    IllegalState = 401,
    NotReady = 600,
    IllegalAddress = 700,
    PeerAccessAlreadyEnabled = 704,
    PeerAccessNotEnabled = 705,
    Assert = 710,
    HostMemoryAlreadyRegistered = 712,
    HostMemoryNotRegistered = 713,
    MisalignedAddress = 716,
    LaunchFailure = 719,
    CooperativeLaunchTooLarge = 720,
    NotPermitted = 800,
    NotSupported = 801,
    StreamCaptureUnsupported = 900,
    StreamCaptureInvalidated = 901,
    StreamCaptureMerge = 902,
    StreamCaptureUnmatched = 903,
    StreamCaptureUnjoined = 904,
    StreamCaptureIsolation = 905,
    StreamCaptureImplicit = 906,
    CapturedEvent = 907,
    StreamCaptureWrongThread = 908,
    GraphExecUpdateFailure = 910,
}

impl Status {
    pub fn name(self, spelling: Spelling) -> &'static str {
        let start = format!("DAGSCOPE_ERROR({}, ", self as u32);
        let mut names = LIST.lines().filter_map(|line| line.strip_prefix(&start)).flat_map(|rest| rest.split(", "));
        names.nth(spelling as usize).unwrap_or_default()
    }

    /// Fails the call. `why` continues a sentence, and may go on to advise.
    pub fn because<T>(self, why: impl Into<String>) -> CallResult<T> {
        Err(Failure::Refused(self, why.into()))
    }
}

pub enum Failure {
    /// It becomes the thread's last error.
    Refused(Status, String),
    /// What a call answers without having failed: "not ready", or the last error.
    Answer(Status),
    /// A wait covered a kernel that faulted.
    Faulted(Box<Finding>),
    /// It ends the run.
    Fatal(Box<Finding>),
}

pub type CallResult<T = ()> = Result<T, Failure>;

impl From<Box<Finding>> for Failure {
    fn from(finding: Box<Finding>) -> Failure {
        match finding.code {
            Code::LaunchFailed => Failure::Faulted(finding),
            Code::OutOfMemory => Failure::Refused(Status::MemoryAllocation, finding.message),
            Code::InvalidValue => Failure::Refused(Status::InvalidValue, finding.message),
            _ => Failure::Fatal(finding),
        }
    }
}

/// Fails the call with "invalid argument", unless `holds`.
pub fn require(holds: bool, why: &str) -> CallResult {
    if holds { Ok(()) } else { Status::InvalidValue.because(why) }
}

pub fn require_flags(flags: u32, known: u32) -> CallResult {
    if flags & !known == 0 {
        Ok(())
    } else {
        Status::InvalidValue.because(format!("it has no flag {:#x}", flags & !known))
    }
}
