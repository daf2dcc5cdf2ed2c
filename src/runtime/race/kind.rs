//! What an access does to the bytes that it touches.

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
