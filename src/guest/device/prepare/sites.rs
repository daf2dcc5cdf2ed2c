//! The places in a kernel that write to its trace.
//!
//! A call to the checker for each access would cost most of the speed, so the kernel notes each in a trace, which is
//! checked some thousands at a time. An entry is eight bytes: a site's number, and then an address or an argument.
//! Some are followed by more words. Stores note what they replace, so all that follows a fault can be undone.

use crate::model::Line;

/// A shadow cell has this many bits for a site.
pub const SITE_BITS: u32 = 18;
/// The scheduler's own sites.
pub const THREAD_SITE: u32 = 0;
pub const BLOCK_SITE: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// The thread of this number takes its turn.
    Thread,
    /// The block at this position of the batch begins.
    Block,
    /// Code without branches begins. Only sampled blocks note it.
    Stretch,
    /// The user's line calls a function, whose own sites may have no line.
    Call,
    Load,
    VolatileLoad,
    /// Then the old value and the new.
    Store,
    VolatileStore,
    /// Then the size.
    AtomicBegin,
    /// Then the old value, the new, and the size.
    AtomicCommit,
    Fence,
    /// Then the lanes and the value.
    Wait(Wait),
    /// Not in the trace: the kernel calls out for it.
    Service(Service),
}

impl Action {
    /// The length of its entry.
    pub const fn words(self) -> usize {
        match self {
            Action::AtomicBegin => 2,
            Action::Store | Action::VolatileStore | Action::Wait(_) => 3,
            Action::AtomicCommit => 4,
            _ => 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Barrier,
    GridBarrier,
    Shuffle,
    Ballot,
    Match,
    Reduce,
    /// Before a volatile access, which the lanes of a warp make in step.
    Converge,
    /// The thread may be waiting for another.
    Yield,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    /// The trace is full, or a loop has gone round many times.
    Check,
    Copy,
    Fill,
    Printf,
    Puts,
    Putchar,
    Print,
    Malloc,
    Free,
    Sleep,
    Clock,
    Assert,
    Abort,
    StackOverflow,
    /// A function that only the host has.
    HostCall,
}

/// Operations of one thread. Floats and integers share the multiprocessor's lanes.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Operations {
    pub floats: u32,
    pub doubles: u32,
}

#[derive(Clone)]
pub struct Site {
    pub action: Action,
    pub line: Line,
    /// Lanes that have parted meet again if the one whose next site comes first in this order goes first.
    pub order: u64,
    pub bytes: u8,
    /// The parts of one access to a vector share this. It is 0 in an unrolled loop, whose rounds would too.
    pub column: u32,
    /// What the compiler took the address to be a multiple of.
    pub alignment: u8,
    /// A store of a constant, an atomic on an address that is not worked out anew, or a commit of an integer sum.
    pub is_simple: bool,
    /// A stretch's arithmetic, line by line.
    pub work: Vec<(Line, Operations)>,
    /// The function that a `HostCall` names.
    pub callee: String,
}

impl Site {
    pub fn new(action: Action, line: Line, order: u64) -> Site {
        let (work, callee) = Default::default();
        Site { action, line, order, bytes: 0, column: 0, alignment: 1, is_simple: false, work, callee }
    }
}
