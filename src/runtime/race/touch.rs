//! One access to memory, as the checker and the hints see it.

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TouchKind {
    /// Reads every byte.
    Read,
    Write,
    /// Reads and writes, and races with anything but another atomic.
    Atomic,
    /// A kernel's declared mode, and whether its body loads any element.
    Kernel {
        writes: bool,
        loads: bool,
    },
    /// An allocation in queue order, which every use must follow.
    Allocate,
    Free,
    /// Leaves a buffer's bytes unwritten, as `no_init` does if nothing is stored.
    Discard,
    /// A copy from a pageable array that has been read at the call, though a SYCL queue would read it only now.
    Upload,
}

impl TouchKind {
    pub(super) fn conflicts_with_reads(self) -> bool {
        !matches!(self, TouchKind::Read | TouchKind::Kernel { writes: false, .. } | TouchKind::Upload)
    }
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
