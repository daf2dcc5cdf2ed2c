//! What memory holds and how a command uses it.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

/// The type of memory's elements. Each is one 32-bit word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Element {
    /// A single-precision float.
    F32,
    /// A signed integer.
    I32,
    /// An unsigned integer.
    U32,
}

/// SYCL's access modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Mode {
    /// Only reads.
    Read,
    /// Writes, and keeps the old contents where it does not.
    Write,
    /// Reads and writes.
    ReadWrite,
    /// Writes, and discards the old contents.
    NoInit,
}

impl Mode {
    /// Whether the mode conflicts with readers.
    pub fn writes(self) -> bool {
        self != Mode::Read
    }

    /// Whether the mode promises to look at the old contents.
    pub fn reads(self) -> bool {
        matches!(self, Mode::Read | Mode::ReadWrite)
    }
}
