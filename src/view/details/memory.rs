//! A piece of memory, or one of its blocks on a device.

use super::command::label;
use super::{Details, Row};
use crate::analysis::{Sentence, Words, describe, say};
use crate::log::MemoryKind;
use crate::log::history::State;
use crate::model::{BlockId, Bytes, DeviceId, MemoryId, Place};
use crate::view::Selection;
use crate::view::memory::BlockKind;

/// How many of the newest nodes are searched for a buffer's leaves.
const LEAF_REACH: usize = 1000;

pub fn of_memory(state: State, memory: MemoryId) -> Option<Details> {
    let (history, words) = (state.history(), Words(state.history()));
    let info = history.memory_info(memory)?;
    let kind = match info.kind {
        MemoryKind::Array => "pageable array",
        MemoryKind::Buffer => "buffer",
        MemoryKind::Device(_) => "device memory",
        MemoryKind::Pinned => "pinned memory",
        MemoryKind::Shared(_) => "shared memory",
    };
    let size = format!("{kind} · {} × {} · {}", info.len, info.element, Bytes(info.bytes()));
    let mut details =
        Details::new(words.memory(memory), if history.source().knows_sizes() { size } else { kind.into() });
    details.rows.extend(Row::line("Made at", info.site.line));
    if state.has_ended(memory) {
        details.paragraphs.push(say!("It is gone by this step."));
        return Some(details);
    }
    details.list(state.current_places(memory).iter().map(|(range, places)| {
        let slice = if *range == (0..info.len) { String::new() } else { format!("[{}..{}], ", range.start, range.end) };
        let places = Sentence::list(places.iter().map(|&place| words.place(place)));
        Row::new("Current on", if places.is_empty() { "nowhere".into() } else { places }, slice + "once all has run")
    }));
    let blocks = (0..history.devices().len() as u32).flat_map(|device| state.blocks(DeviceId(device)));
    details.list(blocks.filter(|live| live.block.memory == Some(memory)).map(|live| {
        let place = format!("{} at {:#x}", Bytes(live.block.bytes), live.block.address);
        Row::new("Block on", words.device(live.block.device), place).selecting(Selection::Block(live.block.id))
    }));
    details.list(state.live_commands().rev().take(LEAF_REACH).filter_map(|node| {
        let leaf = state.leaves(node.id).into_iter().find(|leaf| leaf.memory == memory && leaf.exit.is_none())?;
        let list = if leaf.list == crate::log::LeafList::Read { "read list" } else { "write list" };
        Some(Row::new("Leaf", label(history, node.id), list).selecting(Selection::Command(node.id)))
    }));
    Some(details)
}

pub fn of_block(state: State, id: BlockId) -> Option<Details> {
    let (history, words) = (state.history(), Words(state.history()));
    let (block, (taken, _)) = (history.block(id)?, history.block_steps(id)?);
    let standing = match state.blocks(block.device).find(|live| live.block.id == id) {
        Some(live) => BlockKind::of(&live).to_string(),
        None if state.step() < taken => "not taken yet".into(),
        None => "freed".into(),
    };
    let subtitle = format!("block · {} · {standing}", history.place_label(Place::Device(block.device)));
    let mut details = Details::new(words.block(&block).capitalised(), subtitle);
    details.paragraphs.push(describe(history.at(taken)));
    details.rows.extend(Row::line("Made at", block.site.line));
    details.rows.extend(
        block.memory.map(|memory| Row::new("Holds", words.memory(memory), "").selecting(Selection::Memory(memory))),
    );
    details.rows.push(Row::new("Size", Bytes(block.bytes), say!("{} B asked for", block.requested)));
    details.rows.push(Row::new("Address", format!("{:#x}", block.address), "simulated"));
    Some(details)
}
