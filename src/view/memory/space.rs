//! A device's address space at one step.

use crate::analysis::{Sentence, say};
use crate::log::BlockPurpose;
use crate::log::history::{LiveBlock, State};
use crate::model::{Bytes, DeviceId};
use std::ops::Range;
use strum::{Display, EnumIter};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum BlockKind {
    Live,
    #[strum(to_string = "awaiting a free")]
    AwaitingFree,
    Heap,
    Workspace,
    Weights,
    /// The part of a segment that no block occupies.
    Cached,
}

impl BlockKind {
    pub fn of(live: &LiveBlock) -> BlockKind {
        match live.block.purpose {
            _ if live.awaits_free => BlockKind::AwaitingFree,
            BlockPurpose::Heap => BlockKind::Heap,
            BlockPurpose::Workspace => BlockKind::Workspace,
            BlockPurpose::Weights => BlockKind::Weights,
            _ => BlockKind::Live,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Space {
    pub capacity: u64,
    /// Cached bytes included.
    pub used: u64,
    /// By address, like all that follow.
    pub blocks: Vec<LiveBlock>,
    pub segments: Vec<Range<u64>>,
    /// What the device could still hand out.
    pub holes: Vec<Range<u64>>,
}

pub fn addresses(live: &LiveBlock) -> Range<u64> {
    live.block.address..live.block.address.saturating_add(live.block.bytes)
}

impl Space {
    pub fn at(state: State, device: DeviceId) -> Space {
        let capacity = state.history().devices().get(device.index()).map_or(0, |spec| spec.memory);
        let (mut blocks, mut segments): (Vec<_>, Vec<_>) =
            (state.blocks(device).collect(), state.segments(device).collect());
        blocks.sort_unstable_by_key(|live| live.block.address);
        segments.sort_unstable_by_key(|segment| segment.start);
        let mut taken: Vec<_> = segments.iter().cloned().chain(blocks.iter().map(addresses)).collect();
        // Expandable segments have addresses of their own, above these.
        taken.retain(|range| range.start < capacity);
        taken.sort_by_key(|range| range.start);
        let (mut holes, mut reached) = (Vec::new(), 0);
        for range in taken.into_iter().chain(std::iter::once(capacity..capacity)) {
            holes.extend((range.start > reached).then_some(reached..range.start));
            reached = reached.max(range.end);
        }
        Space { capacity, used: state.used_bytes(device), blocks, segments, holes }
    }

    pub fn largest_hole(&self) -> u64 {
        self.holes
            .iter()
            .map(|hole| hole.end - hole.start)
            .max()
            .unwrap_or(0)
            .min(self.capacity.saturating_sub(self.used))
    }

    fn sum(&self, bytes: impl Fn(&LiveBlock) -> u64) -> u64 {
        self.blocks.iter().map(bytes).fold(0, u64::saturating_add)
    }

    pub fn bytes_of(&self, kind: BlockKind) -> u64 {
        match kind {
            BlockKind::Cached => self.used.saturating_sub(self.sum(|live| live.block.bytes)),
            _ => self.sum(|live| if BlockKind::of(live) == kind { live.block.bytes } else { 0 }),
        }
    }

    /// What a runtime that cannot ask the device would think is in use.
    pub fn estimate(&self) -> u64 {
        self.sum(|live| live.block.purpose.estimated_bytes(live.block.requested))
    }

    /// What makes up the difference between the estimate and the truth.
    pub fn unseen(&self) -> Sentence {
        let of = |purpose| self.sum(|live| if live.block.purpose == purpose { live.block.bytes } else { 0 });
        let blind = [
            (of(BlockPurpose::Activation), "activations"),
            (of(BlockPurpose::Workspace), "workspaces"),
            (of(BlockPurpose::Heap), "heap"),
            (self.bytes_of(BlockKind::Cached), "cached blocks"),
        ];
        let padding = blind
            .iter()
            .fold(self.used.saturating_sub(self.estimate()), |rest, (bytes, _)| rest.saturating_sub(*bytes));
        let parts = blind.into_iter().chain([(padding, "padding")]).filter(|&(bytes, _)| bytes > 0);
        let parts: Vec<_> = parts.map(|(bytes, what)| format!("{} of {what}", Bytes(bytes))).collect();
        if parts.is_empty() {
            say!("The <estimate> is exact just now.")
        } else {
            say!("The <estimate> misses {}.", parts.join(", "))
        }
    }

    /// Where `needed` bytes would overlap the fewest bytes in use. They may not fit in the device at all.
    pub fn best_place(&self, needed: u64) -> Range<u64> {
        let last_start = self.capacity.saturating_sub(needed);
        let mut free_before = vec![0];
        self.holes
            .iter()
            .for_each(|hole| free_before.push(free_before[free_before.len() - 1] + (hole.end - hole.start)));
        let free_below = |address: u64| {
            let passed = self.holes.partition_point(|hole| hole.end <= address);
            free_before[passed] + self.holes.get(passed).map_or(0, |hole| address.saturating_sub(hole.start))
        };
        let starts = self.holes.iter().flat_map(|hole| [hole.start, hole.end.saturating_sub(needed)]);
        let free_from = |&start: &u64| free_below(start.saturating_add(needed)) - free_below(start);
        let start = starts.map(|start| start.min(last_start)).rev().max_by_key(free_from).unwrap_or(0);
        start..start.saturating_add(needed)
    }

    /// The blocks that keep `range` from being free: those in it, and those that pin a segment which reaches into it.
    pub fn blocks_in(&self, range: &Range<u64>) -> impl Iterator<Item = &LiveBlock> {
        let overlap = |a: &Range<u64>, b: &Range<u64>| a.start < b.end && b.start < a.end;
        let segments = self.segments.iter().filter(|segment| overlap(segment, range));
        let reach =
            segments.fold(range.clone(), |reach, segment| reach.start.min(segment.start)..reach.end.max(segment.end));
        self.blocks.iter().filter(move |live| overlap(&addresses(live), &reach))
    }
}
