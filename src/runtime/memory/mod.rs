//! Memory of every kind: its handles, its simulated addresses and its real bytes.

mod allocator;
mod explicit;
mod first_fit;
mod guest;
mod handle;
mod heap;
mod indexing;
mod ledger;
mod paging;
mod shared;
mod storage;
mod stream_pools;
mod words;

pub(crate) use allocator::Client;
pub use first_fit::HoleList;
pub(crate) use handle::{Backing, Loan, Plain};
pub use handle::{Memory, Slice};
pub(crate) use heap::KernelHeap;
pub use ledger::MemoryReport;
pub(crate) use ledger::{BlockRequest, Ledger, Reservation};
pub(crate) use paging::Paging;
pub(crate) use shared::last_migration;
pub(crate) use storage::{Storage, Store, View};
pub(crate) use words::{PageFetch, WordStorage, WordView};
