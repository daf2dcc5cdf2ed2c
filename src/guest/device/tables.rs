//! Where a running kernel and its scheduler leave things for each other. Nothing that is read from here is trusted.

use crate::guest::layout::{KERNEL_TABLES, KERNEL_TABLES_BYTES};
use std::ops::Range;

pub const MOST_THREADS: u32 = 1024;

// Each is x, y and z, and then the position in the whole, or the product of the sizes.
pub const THREAD_INDEX: u32 = KERNEL_TABLES;
pub const BLOCK_INDEX: u32 = THREAD_INDEX + 16;
pub const BLOCK_SIZE: u32 = BLOCK_INDEX + 16;
pub const GRID_SIZE: u32 = BLOCK_SIZE + 16;
pub const WARP_SIZE: u32 = GRID_SIZE + 16;

pub const ARGUMENTS: u32 = KERNEL_TABLES + 0x1000;
pub const MOST_ARGUMENT_BYTES: u32 = 0x1_0000;
pub const BLOCK_SCRATCH: Range<u32> = ARGUMENTS + MOST_ARGUMENT_BYTES..ARGUMENTS + MOST_ARGUMENT_BYTES + 0x8000;

/// What the kernel's own code may touch.
pub const OPEN: Range<u32> = KERNEL_TABLES..BLOCK_SCRATCH.end;

/// A [`ThreadContext`] for each thread of a block.
pub const THREADS: u32 = KERNEL_TABLES + 0x2_0000;
/// The [`Turn`]s to take in each block.
pub const TURNS: u32 = KERNEL_TABLES + 0x3_0000;
/// The indices of the blocks to run.
pub const BLOCKS: u32 = KERNEL_TABLES + 0x4_0000;
pub const MOST_BLOCKS: u32 = 1024;

/// What the kernel has done since the checker last looked. See [`super::prepare::sites`].
pub const TRACE: u32 = KERNEL_TABLES + 0x10_0000;
/// Small enough to stay in the processor's cache.
pub const TRACE_FULL: u32 = TRACE + 0x8000;
/// Code without loops or calls never looks whether the trace is full, so there is room to spare.
pub const TRACE_END: u32 = KERNEL_TABLES + KERNEL_TABLES_BYTES;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct ThreadContext {
    pub index: [u32; 4],
    /// Saved locals grow up from here.
    pub floor: u32,
    /// The stack grows down from `top` to `middle`.
    pub middle: u32,
    pub top: u32,
    pub stack_pointer: u32,
    pub save_top: u32,
    pub padding: u32,
}

/// One thread's run, until it returns or waits.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Turn {
    pub thread: u32,
    /// `RUNNING` at its start, and `REWINDING` after that.
    pub state: u32,
    /// What the call that it waited in gives.
    pub result: u64,
}
