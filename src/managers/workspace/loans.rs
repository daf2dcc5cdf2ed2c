//! Which bytes of a block are lent out.

use crate::runtime::HoleList;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

/// Clones are the same list. It has no end, so a loan may lie past the block's.
#[derive(Clone)]
pub struct Loans(Rc<RefCell<HoleList>>);

impl Default for Loans {
    fn default() -> Loans {
        Loans(Rc::new(RefCell::new(HoleList::new(u64::MAX))))
    }
}

impl Loans {
    /// Where a loan of `bytes`, which is not 0, would lie.
    pub fn first_fit(&self, bytes: u64) -> Range<u64> {
        let start = self.0.borrow().lowest_hole(bytes).unwrap_or(u64::MAX);
        start..start.saturating_add(bytes)
    }

    pub fn lend(&self, bytes: u64) -> Range<u64> {
        self.0.borrow_mut().take_aligned(bytes, 1).unwrap_or(u64::MAX..u64::MAX)
    }

    pub fn take_back(&self, range: Range<u64>) {
        self.0.borrow_mut().give_back(range);
    }

    pub fn lent(&self) -> u64 {
        u64::MAX - self.0.borrow().free()
    }

    /// The largest loan that a block of this size has room for.
    pub fn room_within(&self, capacity: u64) -> u64 {
        self.0.borrow().holes().map(|hole| hole.end.min(capacity).saturating_sub(hole.start)).max().unwrap_or(0)
    }
}
