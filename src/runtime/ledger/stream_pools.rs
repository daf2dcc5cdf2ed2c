//! Notices when a caching allocator's memory is stranded in the pools of streams that have gone out of use.

use crate::model::{Code, Line, QueueId};
use crate::runtime::event_writer::EventWriter;
use rustc_hash::{FxHashMap, FxHashSet};

/// One idle pool may simply be waiting for its stream's next turn.
const FEWEST_STRANDED: usize = 2;

#[derive(Default)]
pub struct StreamPools {
    live_blocks: FxHashMap<QueueId, u64>,
    /// The streams whose segments are all cached.
    idle: FxHashSet<QueueId>,
}

impl StreamPools {
    /// Gives a hint if this is a new stream's first block, and several other pools lie idle.
    pub fn take(&mut self, log: &mut EventWriter, stream: QueueId, device: &str, line: Line) {
        let is_new = !self.idle.remove(&stream) && !self.live_blocks.contains_key(&stream);
        *self.live_blocks.entry(stream).or_default() += 1;
        let idle = self.idle.len();
        if is_new && idle >= FEWEST_STRANDED {
            log.find(Code::StrandedCache, line, None, || {
                format!(
                    "this new stream takes more of {device}'s memory, while the blocks that {idle} other streams have \
                     freed lie idle in the cache. Each stream has a pool of its own, which no other can use. Make the \
                     streams once, and reuse them"
                )
            });
        }
    }

    pub fn give_back(&mut self, stream: QueueId) {
        match self.live_blocks.get_mut(&stream) {
            Some(blocks @ 2..) => *blocks -= 1,
            _ => {
                self.live_blocks.remove(&stream);
                self.idle.insert(stream);
            }
        }
    }

    pub fn flush(&mut self) {
        self.idle = FxHashSet::default();
    }
}
