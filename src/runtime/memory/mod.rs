//! Memory of every kind: its handles, its simulated addresses and its real bytes.

mod allocator;
mod caching;
mod explicit;
mod first_fit;
mod handle;
mod heap;
mod indexing;
mod ledger;
mod shared;
mod storage;

pub(crate) use allocator::Client;
pub(crate) use handle::{Backing, Loan, Plain};
pub use handle::{Memory, Slice};
pub(crate) use heap::KernelHeap;
pub use ledger::MemoryReport;
pub(crate) use ledger::{BlockRequest, Ledger, Reservation};
pub(crate) use shared::last_migration;
pub(crate) use storage::{PageFetch, Storage, Store, View};
