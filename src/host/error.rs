//! Why a statement failed.

use crate::lang::{Mismatch, with_help};
use crate::model::{Code, Finding};

pub type Result<T> = std::result::Result<T, Error>;

/// The machine fills in the line, unless the runtime already has.
#[derive(Debug)]
pub struct Error {
    pub finding: Box<Finding>,
    /// Whether `try` may catch it.
    pub catchable: bool,
}

impl Error {
    #[cold]
    pub fn new(code: Code, message: impl Into<String>) -> Error {
        Box::new(Finding::new(code, 0, message)).into()
    }

    /// Catching this would let a `dry` run go on down a path that a real one does not take.
    #[cold]
    pub fn unknown(what: &str) -> Error {
        let message = format!(
            "{what} depends on what a command wrote, which the `dry` back end does not know; run on `cpu` or `webgpu`"
        );
        Error { catchable: false, ..Error::new(Code::InvalidValue, message) }
    }
}

impl From<Box<Finding>> for Error {
    fn from(finding: Box<Finding>) -> Error {
        Error { catchable: finding.code.is_catchable(), finding }
    }
}

impl From<Box<Mismatch>> for Error {
    fn from(mismatch: Box<Mismatch>) -> Error {
        Error::new(mismatch.code, with_help(&mismatch.message, mismatch.help.as_deref()))
    }
}

#[cold]
pub fn fail<T>(code: Code, message: impl Into<String>) -> Result<T> {
    Err(Error::new(code, message))
}
