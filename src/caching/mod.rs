//! PyTorch's caching allocator: blocks are cut from segments, and freed blocks stay with their segment.
//!
//! Programs run on it, and memory snapshots are followed and replayed with it.

mod expandable;
mod request;

pub use request::Request;

use crate::model::{CacheOptions, MIB, Pool, Segment};
use expandable::Reach;
use request::GRANULE;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Where segments come from.
pub trait Driver {
    /// The bytes that it can still give.
    fn room(&self) -> u64;
    /// Finds addresses for a segment that is not expandable. [`Driver::taken`] follows.
    fn place(&mut self, bytes: u64) -> Option<u64>;
    fn taken(&mut self, segment: Segment);
    fn returned(&mut self, segment: Segment);
}

/// A stretch of a segment: one block, or all that is free between two.
#[derive(Clone, Debug)]
struct Piece {
    end: u64,
    pool: Pool,
    /// Where its segment starts. All pieces of an expandable pool have 0, so that any two neighbours merge.
    segment: u64,
    free: bool,
}

impl Piece {
    fn shares_segment(&self, other: &Piece) -> bool {
        (self.pool, self.segment) == (other.pool, other.segment)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Cache {
    options: CacheOptions,
    pieces: BTreeMap<u64, Piece>,
    /// Pool, size and address of each free piece: the order in which they are preferred.
    free: BTreeSet<(Pool, u64, u64)>,
    /// Where the free pieces start that a flush would give back, in whole or in part.
    idle: BTreeSet<u64>,
    reaches: FxHashMap<Pool, Reach>,
    cached: u64,
}

impl Cache {
    pub fn new(options: CacheOptions) -> Cache {
        Cache { options, ..Cache::default() }
    }

    pub fn options(&self) -> &CacheOptions {
        &self.options
    }

    /// Bytes of segments that no block occupies.
    pub fn cached(&self) -> u64 {
        self.cached
    }

    pub fn has_idle_segments(&self) -> bool {
        !self.idle.is_empty()
    }

    /// Serves a request from the cache, or else from the driver. If that fails, the caller may flush, and grow.
    pub fn take(&mut self, request: Request, driver: &mut impl Driver) -> Option<Range<u64>> {
        if let Some(start) = self.best_fit(request) {
            return Some(self.cut(start, request.bytes));
        }
        self.grow(request, driver).or_else(|| {
            self.release_oversize(request, driver);
            self.grow(request, driver)
        })
    }

    /// Where the free piece starts that would serve a request.
    pub fn best_fit(&self, Request { pool, bytes, .. }: Request) -> Option<u64> {
        let mut fitting = self.free.range((pool, bytes, 0)..=(pool, u64::MAX, u64::MAX));
        let &(_, mut size, mut start) = fitting.next()?;
        if pool.expandable {
            // A piece that can grow counts as large as it could become, so that it is kept for last.
            for &(_, next_size, next_start) in fitting {
                if self.grown_size(pool, next_start, next_size) >= self.grown_size(pool, start, size) {
                    break;
                }
                (size, start) = (next_size, next_start);
            }
        }
        let is_wasteful = match self.options.max_split_size {
            Some(limit) if bytes < limit => size >= limit,
            Some(_) => size - bytes >= self.options.max_non_split_rounding,
            None => false,
        };
        (!is_wasteful).then_some(start)
    }

    /// Serves a request with more memory from the driver.
    pub fn grow(&mut self, request: Request, driver: &mut impl Driver) -> Option<Range<u64>> {
        // PyTorch holds a whole segment against its limit, even if it would go on to map only part of that.
        if request.segment_bytes > driver.room() {
            return None;
        }
        let start = if request.pool.expandable {
            self.map_pages(request, driver)?
        } else {
            let start = driver.place(request.segment_bytes)?;
            let segment = Segment { addresses: start..start + request.segment_bytes, pool: request.pool };
            self.adopt(&segment);
            driver.taken(segment);
            start
        };
        Some(self.cut(start, request.bytes))
    }

    pub fn give_back(&mut self, start: u64) {
        let piece = self.remove(start);
        self.insert_merged(start, Piece { free: true, ..piece });
    }

    /// Returns every segment, or page, that holds no block. Private pools keep theirs.
    pub fn flush(&mut self, driver: &mut impl Driver) {
        for start in std::mem::take(&mut self.idle) {
            let Piece { end, pool, .. } = self.pieces[&start];
            let addresses = if pool.expandable { self.whole_pages(pool, start..end) } else { start..end };
            self.release(Segment { addresses, pool }, driver);
        }
    }

    /// Returns just enough blocks that `max_split_size` has kept whole: the smallest that covers the request, or else
    /// the largest ones.
    fn release_oversize(&mut self, Request { pool, bytes, .. }: Request, driver: &mut impl Driver) {
        let Some(limit) = self.options.max_split_size.filter(|_| !pool.expandable) else { return };
        let mut wanted = bytes.max(limit);
        let idle_from = |least| {
            let free = self.free.range((pool, least, 0)..=(pool, u64::MAX, u64::MAX));
            free.filter(|(.., start)| self.idle.contains(start)).map(|&(_, size, start)| start..start + size)
        };
        let chosen: Vec<_> = match idle_from(wanted).next() {
            Some(enough) => vec![enough],
            None => {
                let is_needed = |addresses: &Range<u64>| {
                    let still_wanted = wanted.saturating_sub(addresses.end - addresses.start);
                    std::mem::replace(&mut wanted, still_wanted) > 0
                };
                idle_from(limit).rev().take_while(is_needed).collect()
            }
        };
        chosen.into_iter().for_each(|addresses| self.release(Segment { addresses, pool }, driver));
    }

    fn release(&mut self, segment: Segment, driver: &mut impl Driver) {
        if self.disown(&segment.addresses).is_some() {
            driver.returned(segment);
        }
    }

    /// Makes a block of the front of a free piece.
    fn cut(&mut self, start: u64, bytes: u64) -> Range<u64> {
        let piece = self.remove(start);
        let spare = (piece.end - start).saturating_sub(bytes);
        let splits = if piece.pool.small || piece.pool.expandable {
            spare >= GRANULE
        } else {
            spare > MIB && self.options.max_split_size.is_none_or(|limit| bytes < limit)
        };
        let end = if splits { start + bytes } else { piece.end };
        self.insert(start, Piece { end, free: false, ..piece });
        self.insert(end, piece);
        start..end
    }

    /// Whether no segment has any of these addresses.
    pub fn is_vacant(&self, addresses: &Range<u64>) -> bool {
        self.pieces.range(..addresses.end).next_back().is_none_or(|(_, piece)| piece.end <= addresses.start)
    }

    /// Adds a segment at vacant addresses.
    pub fn adopt(&mut self, Segment { addresses, pool }: &Segment) {
        if let Some(reach) = self.reaches.get_mut(pool) {
            reach.unmapped.remove(addresses.clone());
        }
        let segment = if pool.expandable { 0 } else { addresses.start };
        self.insert_merged(addresses.start, Piece { end: addresses.end, pool: *pool, segment, free: true });
    }

    /// Gives up addresses, and says whose they were. None, with nothing changed, unless all of them are free.
    pub fn disown(&mut self, addresses: &Range<u64>) -> Option<Pool> {
        let start = self.free_piece_at(addresses.start)?;
        let piece = Some(self.pieces[&start].clone()).filter(|piece| addresses.end <= piece.end)?;
        if addresses.is_empty() {
            return None;
        }
        if let Some(reach) = self.reaches.get_mut(&piece.pool) {
            reach.unmapped.insert(addresses.clone());
        }
        self.remove(start);
        self.insert(start, Piece { end: addresses.start, ..piece });
        self.insert(addresses.end, piece.clone());
        Some(piece.pool)
    }

    /// Makes a block where a recording says that there was one. None unless that address is free.
    pub fn take_at(&mut self, address: u64, bytes: u64) -> Option<Range<u64>> {
        let start = self.free_piece_at(address)?;
        let piece = self.remove(start);
        self.insert(address, piece.clone());
        self.insert(start, Piece { end: address, ..piece });
        Some(self.cut(address, bytes))
    }

    /// Each segment in order of address, with its free pieces.
    pub fn segments(&self) -> Vec<(Segment, Vec<Range<u64>>)> {
        let pieces: Vec<_> = self.pieces.iter().map(|(&start, piece)| (start, piece)).collect();
        let segments = pieces.chunk_by(|(_, piece), (start, next)| piece.end == *start && piece.shares_segment(next));
        let describe = |pieces: &[(u64, &Piece)]| {
            let segment = Segment { addresses: pieces[0].0..pieces[pieces.len() - 1].1.end, pool: pieces[0].1.pool };
            (segment, pieces.iter().filter(|(_, piece)| piece.free).map(|(start, piece)| *start..piece.end).collect())
        };
        segments.map(describe).collect()
    }

    fn free_piece_at(&self, address: u64) -> Option<u64> {
        let (&start, piece) = self.pieces.range(..=address).next_back()?;
        (piece.free && address < piece.end).then_some(start)
    }

    fn insert_merged(&mut self, mut start: u64, mut piece: Piece) {
        if self.pieces.get(&piece.end).is_some_and(|next| next.free && next.shares_segment(&piece)) {
            piece.end = self.remove(piece.end).end;
        }
        if let Some((&before, other)) = self.pieces.range(..start).next_back()
            && other.free
            && other.end == start
            && other.shares_segment(&piece)
        {
            self.remove(before);
            start = before;
        }
        self.insert(start, piece);
    }

    /// An empty piece is left out. Whatever follows it in its segment must be there already.
    fn insert(&mut self, start: u64, piece: Piece) {
        if start == piece.end {
            return;
        }
        if piece.free {
            self.free.insert((piece.pool, piece.end - start, start));
            self.cached += piece.end - start;
            let is_last = || self.pieces.get(&piece.end).is_none_or(|next| !next.shares_segment(&piece));
            if piece.pool.private == 0 && (piece.pool.expandable || (start == piece.segment && is_last())) {
                self.idle.insert(start);
            }
        }
        self.pieces.insert(start, piece);
    }

    fn remove(&mut self, start: u64) -> Piece {
        let piece = self.pieces.remove(&start).expect("a piece starts here");
        if piece.free {
            self.free.remove(&(piece.pool, piece.end - start, start));
            self.idle.remove(&start);
            self.cached -= piece.end - start;
        }
        piece
    }
}
