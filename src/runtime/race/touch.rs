//! One access to memory, as the checker and the hints see it.

use super::TouchKind;
use crate::log::MemoryKind;
use crate::runtime::{Memory, Slice};
use std::ops::Range;

/// One access by a command or by the host.
#[derive(Clone)]
pub struct Touch {
    pub memory: Memory,
    /// In bytes.
    pub range: Range<u64>,
    pub kind: TouchKind,
}

impl Touch {
    pub fn new(slice: &Slice, kind: TouchKind) -> Touch {
        Touch { memory: slice.memory().clone(), range: slice.byte_range(), kind }
    }

    pub fn writes_to(&self, memory: &Memory, range: &Range<u64>) -> bool {
        let writes = matches!(self.kind, TouchKind::Write | TouchKind::Atomic | TouchKind::Kernel { writes: true, .. });
        writes && self.memory.is(memory) && self.range.start < range.end && range.start < self.range.end
    }

    /// Buffers need no race check, as their order is inferred.
    pub fn can_race(&self) -> bool {
        self.memory.kind() != MemoryKind::Buffer
    }
}
