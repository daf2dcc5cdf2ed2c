//! What a copy or a fill is asked to do.

use super::Slice;
use smallvec::SmallVec;
use std::ops::Range;

/// Without `rows` the two slices are equally long. With them, each reaches from its first row to the end of its last.
#[derive(Clone)]
pub struct CopyRequest {
    pub to: Slice,
    pub from: Slice,
    pub rows: Option<Rows>,
    pub pageable: Pageable,
}

impl CopyRequest {
    pub(crate) fn whole(to: &Slice, from: &Slice) -> CopyRequest {
        CopyRequest { to: to.clone(), from: from.clone(), rows: None, pageable: Pageable::AtTheCall }
    }

    pub(super) fn blocks_the_host(&self) -> bool {
        self.pageable == Pageable::AtTheCall && self.to.is_pageable()
    }
}

/// What a copy does about an end in pageable memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pageable {
    /// CUDA's and HIP's rule: it reads such a source at the call, and returns only once such a destination is written.
    AtTheCall,
    /// SYCL's rule: nothing happens until the copy runs.
    Deferred,
}

#[derive(Clone)]
pub struct FillRequest {
    pub slice: Slice,
    /// Repeated from the start of each row.
    pub pattern: SmallVec<[u8; 8]>,
    /// Their `from_pitch` means nothing here.
    pub rows: Option<Rows>,
}

/// Equal stretches of bytes, evenly spaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    pub width: u64,
    pub count: u64,
    pub to_pitch: u64,
    pub from_pitch: u64,
}

impl Rows {
    /// `rows`, or one row if there are none or they leave no gap.
    pub(crate) fn or_whole(rows: Option<Rows>, bytes: u64) -> Rows {
        match rows {
            Some(Rows { width, count, .. }) if width == 0 || count == 0 => Rows::or_whole(None, 0),
            Some(rows) if rows.to_pitch != rows.width || rows.from_pitch != rows.width => rows,
            Some(Rows { width, count, .. }) => Rows::or_whole(None, width.saturating_mul(count)),
            None => Rows { width: bytes, count: 1, to_pitch: bytes, from_pitch: bytes },
        }
    }

    pub(crate) fn bytes(self) -> u64 {
        self.width * self.count
    }

    /// Whether they keep apart, and inside a slice of this many bytes.
    pub(crate) fn fit(self, pitch: u64, bytes: u64) -> bool {
        let end = (self.count - 1).checked_mul(pitch).and_then(|start| start.checked_add(self.width));
        (self.count == 1 || pitch >= self.width) && end.is_some_and(|end| end <= bytes)
    }

    pub(crate) fn ranges(self, pitch: u64) -> impl Iterator<Item = Range<u64>> {
        (0..self.count).map(move |row| row * pitch..row * pitch + self.width)
    }
}
