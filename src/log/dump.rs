//! What a log holds when it was imported from DPC++'s graph dumps.
//!
//! A dump has no sizes, times, lines or states. Those fields are 0 in such a log, no command starts or finishes, and
//! readers must show them as unknown.

use crate::model::Name;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

/// One file of a series.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DumpInfo {
    pub file: Name,
    /// Counts from 1.
    pub number: u32,
    pub files: u32,
}

/// The access mode that DPC++ prints on an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum DumpedMode {
    Read,
    Write,
    ReadWrite,
    DiscardWrite,
    DiscardReadWrite,
    Unknown,
}

/// An imported node that this runtime never makes, or whose operands its file leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[strum(serialize_all = "snake_case")]
pub enum DumpedKind {
    /// Hands storage that the host and a device share to the host.
    Map,
    /// Hands it back to the device.
    Unmap,
    /// A copy that the program asked for.
    Copy,
    Fill,
    Release,
    /// Does nothing but hold back conflicting commands while a host accessor lives.
    Empty,
    Other,
    Alloc,
    Record,
    WaitEvent,
    /// A CUDA graph within another.
    Graph,
}

impl DumpedKind {
    /// Whether it moves data, and so is drawn as a copy.
    pub fn is_transfer(self) -> bool {
        matches!(self, DumpedKind::Map | DumpedKind::Unmap | DumpedKind::Copy)
    }
}
