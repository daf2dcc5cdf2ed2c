//! The layout of the storage behind `malloc` in kernels. All zeros is an empty heap.

use std::ops::Range;

pub const PAGE_BYTES: u64 = 64;

/// Words of storage for a heap of `pages` pages, bookkeeping included.
pub fn storage_words(pages: u32) -> u64 {
    todo!("{pages}")
}

/// The words of that storage which say what is in use.
pub fn bookkeeping(pages: u32) -> Range<u32> {
    todo!("{pages}")
}

/// The pages in use, given the [`bookkeeping`] words.
pub fn used_pages(pages: u32, bookkeeping: &[u32]) -> Vec<Range<u32>> {
    todo!("{pages} {bookkeeping:?}")
}
