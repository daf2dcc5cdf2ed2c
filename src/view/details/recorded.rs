//! The blocks and devices of a snapshot, and what a trace or a CUDA graph adds to a command.

use super::{Details, Note, Row};
use crate::analysis::recorded::{owners, pool_name};
use crate::analysis::{Sentence, Style, Words, count, say, why_start};
use crate::log::history::State;
use crate::log::{Frame, Recording, Source};
use crate::model::{BlockId, Bytes, CommandId, DeviceId, MemoryId, Place};
use crate::view::Selection;

/// None for a selection that a recording says nothing special about.
pub fn of(state: State, selection: Selection) -> Option<Details> {
    let recording = state.history().recording()?;
    match selection {
        Selection::Command(command) => of_command(state, recording, command),
        _ if recording.source != Source::MemorySnapshot => None,
        Selection::Block(block) => of_block(state, recording, block),
        Selection::Memory(memory) => Some(of_stack(state, recording, memory)),
        Selection::Device(device) => Some(of_device(state, device)),
        _ => None,
    }
}

fn of_command(state: State, recording: &Recording, command: CommandId) -> Option<Details> {
    let (history, mut details) = (state.history(), super::command::of_command(state, command)?);
    let launch = history.recorded_launch(command)?;
    // A recording's graph is never cleaned up, so why a node is kept says nothing.
    details.note = why_start(state, command).map(|body| Note { heading: say!("When it ran"), body, is_fault: false });
    details.paragraphs.clear();
    details.rows.retain(|row| row.name != "Over");
    let name = |name: &str| Sentence::styled(name, Style::Strong);
    let extent = |size: [u32; 3]| size.map(|length| length.to_string()).join(" × ");
    let ends = launch.ends.map(|(from, to)| say!("{} to {}", history.place_label(from), history.place_label(to)));
    let pageable = (launch.is_pageable == Some(true)).then(|| say!(", pageable"));
    let rows = [
        launch.operator.map(|operator| {
            Row::new("Launched by", name(&operator), launch.within.map(|outer| say!("in {}", &*outer)))
        }),
        launch.call.map(|call| Row::new("Call", name(&call), "")),
        launch.shape.map(|(grid, block)| Row::new("Grid", extent(grid), say!("blocks of {}", extent(block)))),
        launch.bytes.map(|bytes| Row::new("Size", Bytes(bytes), say!("{}{}", ends, pageable))),
    ];
    details.rows.splice(..0, rows.into_iter().flatten());
    details.code =
        launch.kernel.and_then(|kernel| Some(("Full name", recording.kernels.get(kernel as usize)?.to_string())));
    Some(details)
}

fn of_stack(state: State, recording: &Recording, memory: MemoryId) -> Details {
    let mut details = Details::new(Words(state.history()).memory(memory), "call stack");
    let own = recording.own_frame(memory);
    let line = |frame @ Frame { file, line, function }: &Frame| {
        let mark = if Some(frame) == own { "▸" } else { " " };
        if *line > 0 { format!("{mark} {file}:{line} {function}") } else { format!("{mark} {function}") }
    };
    let lines: Vec<_> = recording.stack(memory).map(line).collect();
    if lines.is_empty() {
        details.paragraphs.push(say!(
            "The snapshot has no stack for it. The backward pass runs without Python frames, and a block that was made \
            before the recording began has none either."
        ));
    } else {
        details.code = Some(("Stack, the innermost frame first", lines.join("\n")));
    }
    details
}

fn of_block(state: State, recording: &Recording, id: BlockId) -> Option<Details> {
    let (history, words) = (state.history(), Words(state.history()));
    let (block, (taken, freed)) = (history.block(id)?, history.block_steps(id)?);
    let standing = match state.blocks(block.device).find(|live| live.block.id == id) {
        Some(live) if live.awaits_free => "waiting to be freed",
        Some(_) => "live",
        None if state.step() < taken => "not taken yet",
        None => "freed",
    };
    let mut details = of_stack(state, recording, block.memory?);
    details.subtitle = format!("block · {} · {standing}", history.place_label(Place::Device(block.device)));
    details.rows.push(Row::new("Size", Bytes(block.bytes), say!("{} B asked for", block.requested)));
    let origin = if recording.recorded_peaks.is_some() { "in the replay" } else { "as recorded" };
    details.rows.push(Row::new("Address", format!("{:#x}", block.address), origin));
    let then = if standing == "live" { state } else { history.at(taken) };
    if let Some(segment) =
        then.pooled_segments(block.device).into_iter().find(|segment| segment.addresses.contains(&block.address))
    {
        details.rows.push(Row::new("Segment", Bytes(segment.bytes()), pool_name(words, segment.pool)));
    }
    let at = |name, step| Row::new(name, say!("step {}", step), "").selecting(Selection::Event(step));
    details.rows.extend([at("Taken at", taken)].into_iter().chain(freed.map(|step| at("Freed at", step))));
    let held = state
        .shortage(block.device)
        .and_then(|(_, shortage)| shortage.holds.into_iter().find(|hold| hold.blocks.contains(&id)));
    details.note = held.map(|hold| Note {
        heading: say!("It holds a segment"),
        body: say!(
            "{} of its segment of {} is free, and stays reserved while it lives.",
            Bytes(hold.free),
            Bytes(hold.bytes)
        ),
        is_fault: false,
    });
    Some(details)
}

fn of_device(state: State, device: DeviceId) -> Details {
    let words = Words(state.history());
    let mut details = Details::new(words.device(device), format!("{} reserved", Bytes(state.used_bytes(device))));
    details.list(owners(state, device).into_iter().map(|owner| {
        let remark = say!("{} in {}", Bytes(owner.bytes), count(owner.blocks, "block"));
        Row::new("Live", words.memory(owner.memory), remark).selecting(Selection::Block(owner.largest))
    }));
    details
}
