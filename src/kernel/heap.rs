//! The layout of the storage behind `malloc` in kernels. All zeros is an empty heap.
//!
//! The heap's own bytes come first. After them lies the ledger that `heap.wgsl` keeps: two counters, a bit for each
//! page, and a word for each page that holds the length of the block which starts there.

use std::ops::Range;

pub const PAGE_BYTES: u64 = 64;
const PAGE_WORDS: u32 = 16;
const COUNTERS: u32 = 2;

/// Words of storage for a heap of `pages` pages, bookkeeping included.
pub fn storage_words(pages: u32) -> u64 {
    u64::from(pages) * u64::from(PAGE_WORDS + 1) + u64::from(COUNTERS + pages.div_ceil(u32::BITS))
}

/// The words of that storage which kernels see as `heap`.
pub fn data(pages: u32) -> Range<u32> {
    0..pages * PAGE_WORDS
}

/// The words of that storage which `malloc` and `free` keep for themselves.
pub fn ledger(pages: u32) -> Range<u32> {
    data(pages).end..bookkeeping(pages).end + pages
}

/// The words of that storage which say what is in use.
pub fn bookkeeping(pages: u32) -> Range<u32> {
    let start = data(pages).end + COUNTERS;
    start..start + pages.div_ceil(u32::BITS)
}

/// The pages in use, given the [`bookkeeping`] words.
pub fn used_pages(pages: u32, bookkeeping: &[u32]) -> Vec<Range<u32>> {
    let mut runs: Vec<Range<u32>> = Vec::new();
    for (first_page, &word) in (0..pages).step_by(u32::BITS as usize).zip(bookkeeping) {
        let mut bit = word.trailing_zeros();
        while bit < u32::BITS {
            let end = bit + (word >> bit).trailing_ones();
            match runs.last_mut() {
                Some(run) if run.end == first_page + bit => run.end = first_page + end,
                _ => runs.push(first_page + bit..first_page + end),
            }
            bit = end + word.checked_shr(end).unwrap_or(0).trailing_zeros();
        }
    }
    runs
}
