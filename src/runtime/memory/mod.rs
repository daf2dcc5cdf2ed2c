//! Memory of every kind: its handles, and the calls that make, use and free it.

mod creation;
mod explicit;
mod guest;
mod handle;
mod heap;
mod indexing;
mod paging;
mod room;
mod shared;
mod unfreed;

pub(crate) use explicit::cached_request;
pub(crate) use handle::{Backing, Loan, Plain};
pub use handle::{Memory, Slice};
pub(crate) use paging::{Pager, Paging};
pub(crate) use shared::last_migration;
pub(crate) use unfreed::Unfreed;
