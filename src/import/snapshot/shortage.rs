//! Where a device's memory is when a request fails, in figures and in words.

use super::books::Books;
use crate::log::{HeldSegment, Shortage, Stack};
use crate::model::Bytes;
use std::cmp::Reverse;

const LISTED_SEGMENTS: usize = 8;
const LISTED_BLOCKS: usize = 4;
/// A message names only the worst of them.
const TOLD_SEGMENTS: usize = 3;

impl Books<'_> {
    pub fn shortage(&self, tensor: usize, device_free: Option<u64>) -> Shortage {
        let (request, asked) = (self.request(tensor), &self.device.tensors[tensor]);
        let awaiting_free = self.pending.iter().map(|address| self.blocks[address].bytes).sum();
        let mut shortage = Shortage {
            device: self.card.device,
            stream: request.pool.stream.unwrap_or_default(),
            stack: asked.stack,
            requested: asked.requested,
            needed: request.segment_bytes,
            reserved: self.card.reserved,
            live: self.card.reserved - self.cache.cached() - awaiting_free,
            awaiting_free,
            device_free,
            ..Shortage::default()
        };
        let mut held = Vec::new();
        for (segment, pieces) in self.cache.segments() {
            let sizes = || pieces.iter().map(|piece| piece.end - piece.start);
            let free: u64 = sizes().sum();
            if (segment.pool.stream, segment.pool.private) != (request.pool.stream, request.pool.private) {
                shortage.other_streams += free;
            } else if free == segment.bytes() {
                shortage.idle += free;
            } else {
                shortage.pinned += free;
            }
            if segment.pool == request.pool {
                shortage.largest_free = sizes().fold(shortage.largest_free, u64::max);
            }
            if (1..segment.bytes()).contains(&free) {
                held.push((free, segment));
            }
        }
        held.sort_by_key(|&(free, _)| Reverse(free));
        for (free, segment) in held.into_iter().take(LISTED_SEGMENTS) {
            let mut blocks: Vec<_> = self.blocks.range(segment.addresses.clone()).map(|(_, held)| held).collect();
            blocks.sort_by_key(|held| Reverse(held.bytes));
            shortage.holds.push(HeldSegment {
                address: segment.addresses.start,
                bytes: segment.bytes(),
                free,
                block_count: blocks.len() as u32,
                blocks: blocks.iter().take(LISTED_BLOCKS).map(|held| held.id).collect(),
            });
        }
        shortage
    }

    /// The message of its finding.
    pub fn explain(&self, shortage: &Shortage, stacks: &[Stack]) -> String {
        let &Shortage { requested, needed, reserved, live, pinned, other_streams, awaiting_free, idle, .. } = shortage;
        let idle = if idle > 0 { format!(", and {} is in unused segments", Bytes(idle)) } else { String::new() };
        let mut message = format!(
            "cuda:{} cannot allocate {} for {}, with {} reserved and {} of that live. Of the rest, {} is pinned in \
            split segments, {} is idle in other streams' pools, {} is waiting to be freed{idle}. The largest free piece \
            that it could use is {}",
            self.device.number,
            Bytes(requested),
            stacks[shortage.stack.index()].name,
            Bytes(reserved),
            Bytes(live),
            Bytes(pinned),
            Bytes(other_streams),
            Bytes(awaiting_free),
            Bytes(shortage.largest_free),
        );
        message += &match shortage.device_free {
            Some(free) if free >= needed => format!(
                "; the driver had {} left, so a limit such as `set_per_process_memory_fraction` refused it.",
                Bytes(free)
            ),
            Some(free) => format!(", and the driver had {} left.", Bytes(free)),
            None => format!(", and {} of the capacity is left.", Bytes(self.card.capacity.saturating_sub(reserved))),
        };
        for hold in shortage.holds.iter().take(TOLD_SEGMENTS) {
            let blocks = self.blocks.range(hold.address..hold.address + hold.bytes).map(|(_, held)| held);
            let Some(largest) = blocks.min_by_key(|held| Reverse(held.bytes)) else { continue };
            let others = match hold.block_count - 1 {
                0 => String::new(),
                1 => " and 1 more block".into(),
                more => format!(" and {more} more blocks"),
            };
            message += &format!(
                " A segment of {} with {} free is held by {} from {}{others}.",
                Bytes(hold.bytes),
                Bytes(hold.free),
                Bytes(largest.bytes),
                stacks[self.device.tensors[largest.tensor].stack.index()].name,
            );
        }
        let advice = if self.cache.options().expandable_segments || reserved - live < requested / 4 {
            " Keep less alive at once: the cache holds little that a setting could win back."
        } else {
            " Replay it with `expandable_segments:True` to see whether that is enough."
        };
        message + advice
    }
}
