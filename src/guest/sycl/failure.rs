//! Which failures become a `sycl::exception`, and which end the run.

use super::structs::c_string;
use crate::guest::Call;
use crate::model::{Code, Finding};
use crate::runtime::Result;
use strum::{Display, FromRepr};

/// `sycl::errc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, FromRepr)]
#[strum(serialize_all = "snake_case")]
#[repr(u32)]
pub enum Errc {
    Runtime = 1,
    Kernel,
    Accessor,
    NdRange,
    Event,
    KernelArgument,
    Build,
    Invalid,
    MemoryAllocation,
    Platform,
    Profiling,
    FeatureNotSupported,
}

#[derive(Debug)]
pub enum Failure {
    Thrown(Errc, String),
    /// Undefined behaviour, which a real implementation would not report either, or one of Dagscope's limits.
    Fatal(Box<Finding>),
}

pub type Attempt<T> = std::result::Result<T, Failure>;

impl From<Box<Finding>> for Failure {
    fn from(finding: Box<Finding>) -> Failure {
        let code = match finding.code {
            Code::OutOfMemory => Errc::MemoryAllocation,
            Code::InvalidValue => Errc::Invalid,
            Code::LaunchFailed => Errc::Runtime,
            _ => return Failure::Fatal(finding),
        };
        Failure::Thrown(code, finding.message)
    }
}

pub fn throw<T>(code: Errc, message: impl Into<String>) -> Attempt<T> {
    Err(Failure::Thrown(code, message.into()))
}

/// Fills in the program's `failure` at `address` if there is something to throw.
pub fn settle<T: Default>(call: &Call, address: u32, attempt: Attempt<T>) -> Result<T> {
    match attempt {
        Ok(value) => Ok(value),
        Err(Failure::Fatal(finding)) => Err(finding),
        Err(Failure::Thrown(code, message)) => {
            call.trace_result(format!("errc::{code}"), true);
            call.write(address, code as u32)?;
            call.write_bytes(address.wrapping_add(4), &c_string::<508>(&message))?;
            Ok(T::default())
        }
    }
}

/// The program may well catch the exception and say nothing, so it is a finding too.
pub async fn note_exception(call: &mut Call, code: u32, message: u32) -> Result<()> {
    let (code, message) = (Errc::from_repr(code).unwrap_or(Errc::Runtime), call.read_string(message)?);
    let message = format!("this throws a `sycl::exception` with `errc::{code}`: {message}");
    call.host().warn(Finding::new(Code::FailedCall, call.line(), message));
    Ok(())
}
