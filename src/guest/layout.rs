//! What lies where in a program's 4 GiB.
//!
//! Dagscope's own words and tables come first, so a null pointer plus any likely index is never the program's memory.
//! Checked code cannot reach them, but nothing that is read from them is trusted either.

pub const PAGE: u32 = 4096;

// Unwinding and rewinding, for host code and kernels alike.
/// One of [`state`].
pub const STATE: u32 = 0x1000;
/// Unwinding pushes frames here, innermost first, and rewinding pops them.
pub const SAVE_TOP: u32 = 0x1004;
/// Saving a frame past this address traps.
pub const SAVE_END: u32 = 0x1008;
/// Which import the code has stopped in.
pub const REQUEST: u32 = 0x100c;
/// What that import is to return: eight bytes.
pub const RESULT: u32 = 0x1010;
/// That import's arguments: eight bytes each, of which a 32-bit one sets only the low four.
pub const ARGUMENTS: u32 = 0x1018;
pub const MOST_ARGUMENTS: usize = 16;

pub mod state {
    pub const RUNNING: u32 = 0;
    pub const UNWINDING: u32 = 1;
    pub const REWINDING: u32 = 2;
    /// Unwinding as far as the nearest handler of C++ exceptions.
    pub const THROWING: u32 = 4;
}

// Host code's own words.
/// Instructions left until the thread must stop for the runtime, which it does once this is negative.
pub const FUEL: u32 = 0x1100;
/// The user's latest call: its line's number among the program's `Places` in the low half, and its column above.
pub const PLACE: u32 = 0x1104;
/// How many calls are under way that cannot be unwound.
pub const PINNED: u32 = 0x1108;
pub const STACK_POINTER: u32 = 0x110c;
pub const STACK_START: u32 = 0x1110;
pub const STACK_BYTES: u32 = 0x1114;
/// The address of the thread's `thread_local` variables.
pub const THREAD_LOCALS: u32 = 0x1118;
/// How many bytes of [`LINE_CHANGES`] are in use.
pub const LINE_CHANGES_USED: u32 = 0x111c;
/// Not 0 if the thread has used an atomic since it last stopped.
pub const USED_ATOMICS: u32 = 0x1120;
/// Which it has read, and which it has written: a byte for each slot.
pub const ATOMICS_READ: u32 = 0x1200;
pub const ATOMICS_WRITTEN: u32 = ATOMICS_READ + ATOMIC_SLOTS;
pub const ATOMIC_SLOTS: u32 = 1024;

/// Pairs of words: a record of touches that another line has since added to, and the record's address.
pub const LINE_CHANGES: u32 = 0x1_0000;
pub const LINE_CHANGES_BYTES: u32 = 0x1_0000;

/// A word for each page: the address of its records of touches, or 0.
pub const TOUCH_PAGES: u32 = 0x10_0000;

/// The frames of the host thread that is being unwound or rewound.
pub const HOST_FRAMES: u32 = 0x50_0000;
pub const HOST_FRAMES_END: u32 = KERNEL_TABLES;

/// Zeroed, and left to kernels.
pub const KERNEL_TABLES: u32 = 0x80_0000;
pub const KERNEL_TABLES_BYTES: u32 = SHADOW - KERNEL_TABLES;

/// A byte for each granule of memory, which says what host code may do there. See [`shadow`].
pub const SHADOW: u32 = 0x100_0000;
pub const GRANULE: u32 = 16;

pub mod shadow {
    /// How many of the granule's first bytes the host may touch.
    pub const COUNT: u8 = 0x1f;
    /// A read needs no closer look.
    pub const READS_PASS: u8 = 0x20;
    /// A write needs no closer look.
    pub const WRITES_PASS: u8 = 0x40;
    /// The runtime wants to hear of touches.
    pub const WATCHED: u8 = 0x80;
}

/// The host module's static data begin here. The device module's follow, and then all that is allocated.
pub const STATIC_DATA: u32 = 0x1100_0000;
/// No allocation goes past this, so that the end of each fits in 32 bits.
pub const END: u32 = 0xffff_0000;
