//! Where a back end finds a launch's inputs in a module's IR.
//!
//! A module has one entry point, [`ENTRY_POINT`]. Its arguments are always `global_invocation_id`,
//! `local_invocation_id` and `workgroup_id`, in that order, and it uses no other built-in value. Unless the kernel
//! declares its workgroup, the entry point itself returns early outside the launch's size.
//!
//! Nothing in the IR checks an index or bounds a loop: that is each back end's job. Pointers into storage are never
//! passed to functions, so each access is a chain of `Access` and `AccessIndex` on one of the globals below.

use naga::{Function, GlobalVariable, Handle};

pub const ENTRY_POINT: &str = "main";

#[derive(Clone, Debug)]
pub struct Interface {
    /// A uniform struct of tightly packed words: the launch's size as a `vec3u`, then each scalar parameter in order.
    pub launch: Handle<GlobalVariable>,
    /// For each parameter that is an array, a storage `array<T>` that stands for exactly the slice passed.
    pub arrays: Vec<Option<Handle<GlobalVariable>>>,
    /// Present if the kernel uses the heap.
    pub heap: Option<HeapInterface>,
}

/// The heap is two more arrays, which are disjoint slices of the heap's storage.
#[derive(Clone, Copy, Debug)]
pub struct HeapInterface {
    /// An `array<u32>` over [`super::heap::data`].
    pub data: Handle<GlobalVariable>,
    /// An `array<atomic<u32>>` over [`super::heap::ledger`].
    pub ledger: Handle<GlobalVariable>,
    /// `fn(twice: bool, address: u32)`, with an empty body that a back end replaces. `free` calls it for an address
    /// that was freed already (`twice`) or that `malloc` never gave.
    pub bad_free: Handle<Function>,
    /// `fn(start: u32, words: u32)`, with an empty body. `free` calls it for the words of `data` that it gives back,
    /// whose next owner does not race with the last.
    pub recycle: Handle<Function>,
}
