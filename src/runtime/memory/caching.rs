//! PyTorch's caching allocator: blocks are cut from segments, and freed blocks stay with their segment.

use crate::model::{MIB, QueueId};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

const GRANULE: u64 = 512;
const LARGEST_SMALL_REQUEST: u64 = MIB;

/// Blocks are never shared between small and large requests, or between streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Pool {
    small: bool,
    stream: Option<QueueId>,
}

/// A request as the allocator sees it.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pool: Pool,
    bytes: u64,
}

impl Request {
    pub fn new(bytes: u64, stream: Option<QueueId>) -> Request {
        let bytes = bytes.div_ceil(GRANULE).saturating_mul(GRANULE);
        Request { pool: Pool { small: bytes <= LARGEST_SMALL_REQUEST, stream }, bytes }
    }

    /// What a miss asks of the device.
    pub fn segment_bytes(self) -> u64 {
        match self.bytes {
            _ if self.pool.small => 2 * MIB,
            bytes if bytes < 10 * MIB => 20 * MIB,
            bytes => bytes.div_ceil(2 * MIB).saturating_mul(2 * MIB),
        }
    }
}

#[derive(Clone, Debug)]
struct Piece {
    end: u64,
    segment: Range<u64>,
    pool: Pool,
    free: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Cache {
    pieces: BTreeMap<u64, Piece>,
    /// Pool, size and address of each free piece: the order in which they are preferred.
    free: BTreeSet<(Pool, u64, u64)>,
    /// The addresses of the free pieces that are whole segments.
    idle: BTreeSet<u64>,
    cached: u64,
}

impl Cache {
    /// Bytes of segments that no block occupies.
    pub fn cached(&self) -> u64 {
        self.cached
    }

    /// The size and address of the smallest free piece that serves a request.
    pub fn best_fit(&self, Request { pool, bytes }: Request) -> Option<(u64, u64)> {
        self.free
            .range((pool, bytes, 0)..)
            .next()
            .filter(|found| found.0 == pool)
            .map(|&(_, size, start)| (size, start))
    }

    pub fn take(&mut self, request @ Request { pool, bytes }: Request) -> Option<Range<u64>> {
        let (size, start) = self.best_fit(request)?;
        let mut piece = self.remove(start);
        let splits = if pool.small { size - bytes >= GRANULE } else { size - bytes > LARGEST_SMALL_REQUEST };
        if splits {
            self.insert(start + bytes, piece.clone());
            piece.end = start + bytes;
        }
        let addresses = start..piece.end;
        self.insert(start, Piece { free: false, ..piece });
        Some(addresses)
    }

    pub fn add_segment(&mut self, request: Request, segment: Range<u64>) {
        self.insert(segment.start, Piece { end: segment.end, segment, pool: request.pool, free: true });
    }

    pub fn give_back(&mut self, mut start: u64) {
        let mut piece = Piece { free: true, ..self.remove(start) };
        let segment = piece.segment.clone();
        let merges = |other: &Piece| other.free && other.segment == segment;
        if self.pieces.get(&piece.end).is_some_and(merges) {
            piece.end = self.remove(piece.end).end;
        }
        if let Some((&before, _)) = self.pieces.range(..start).next_back().filter(|(_, other)| merges(other)) {
            self.remove(before);
            start = before;
        }
        self.insert(start, piece);
    }

    pub fn has_idle_segments(&self) -> bool {
        !self.idle.is_empty()
    }

    /// Gives up the segments that hold no block.
    pub fn flush(&mut self) -> Vec<Range<u64>> {
        std::mem::take(&mut self.idle).into_iter().map(|start| self.remove(start).segment).collect()
    }

    fn insert(&mut self, start: u64, piece: Piece) {
        if piece.free {
            self.free.insert((piece.pool, piece.end - start, start));
            self.cached += piece.end - start;
            self.idle.extend((piece.segment == (start..piece.end)).then_some(start));
        }
        self.pieces.insert(start, piece);
    }

    fn remove(&mut self, start: u64) -> Piece {
        let piece = self.pieces.remove(&start).expect("a piece starts here");
        if piece.free {
            self.free.remove(&(piece.pool, piece.end - start, start));
            self.cached -= piece.end - start;
            self.idle.remove(&start);
        }
        piece
    }
}
