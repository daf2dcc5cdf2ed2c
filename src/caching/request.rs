//! How a request is rounded, and what it needs if no cached block serves it.

use super::Cache;
use crate::model::{MIB, Pool, QueueId};

pub(super) const GRANULE: u64 = 512;
pub(super) const SMALL_SEGMENT: u64 = 2 * MIB;

/// A request as the allocator sees it.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub pool: Pool,
    /// After rounding.
    pub bytes: u64,
    /// What a miss asks of the device.
    pub segment_bytes: u64,
}

impl Request {
    #[must_use]
    pub fn in_private_pool(self, private: u32) -> Request {
        Request { pool: Pool { private, ..self.pool }, ..self }
    }
}

impl Cache {
    pub fn request(&self, asked: u64, stream: Option<QueueId>) -> Request {
        let round_up = |bytes: u64, unit: u64| bytes.div_ceil(unit).saturating_mul(unit);
        let bytes = match u64::from(self.options.divisions(asked)) {
            divisions @ 2.. if asked > GRANULE * divisions => round_up(asked, (1 << asked.ilog2()) / divisions),
            _ => round_up(asked.max(1), GRANULE),
        };
        let segment_bytes = match bytes {
            _ if bytes <= MIB => SMALL_SEGMENT,
            _ if bytes < 10 * MIB => self.options.large_segment_size,
            _ => round_up(bytes, 2 * MIB),
        };
        let pool = Pool { stream, private: 0, small: bytes <= MIB, expandable: self.options.expandable_segments };
        Request { pool, bytes, segment_bytes }
    }
}
