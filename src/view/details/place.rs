//! A device, or a line of the program.

use super::command::label;
use super::{Details, Row};
use crate::analysis::{Sentence, Style, Words, count, say};
use crate::lang::preset_origin;
use crate::log::history::State;
use crate::model::{Bytes, CostKey, DeviceId, KernelKey, Line, TargetKey, dlti};
use crate::view::Selection;
use crate::view::memory::{BlockKind, Space};
use strum::IntoEnumIterator;

pub fn of_device(state: State, device: DeviceId) -> Option<Details> {
    let (history, words) = (state.history(), Words(state.history()));
    let spec = history.devices().get(device.index())?;
    if !history.source().knows_sizes() {
        return Some(Details::new(words.device(device), format!("a device of the {}", history.source())));
    }
    let space = Space::at(state, device);
    let mut details = Details::new(words.device(device), format!("simulated device · {}", Bytes(spec.memory)));
    details.rows.push(Row::new(
        "Used",
        Bytes(space.used),
        say!("{} free", Bytes(space.capacity.saturating_sub(space.used))),
    ));
    details.rows.push(Row::new(
        "Largest hole",
        Bytes(space.largest_hole()),
        say!("of {}", count(space.holes.len(), "hole")),
    ));
    if !spec.reports_memory {
        details.rows.push(Row::new("Estimate", Bytes(space.estimate()), "used"));
        details
            .paragraphs
            .push(say!("It cannot report its memory, so the runtime counts what was asked for.").then(space.unseen()));
    }
    details.list(space.blocks.iter().map(|live| {
        let remark = say!("{}, {}", Bytes(live.block.bytes), BlockKind::of(live).to_string());
        Row::new("Block", words.block(&live.block), remark).selecting(Selection::Block(live.block.id))
    }));
    details.rows.extend(spec.like.as_ref().map(|preset| Row::new("like", &**preset, preset_origin(preset))));
    details.rows.extend(
        CostKey::iter().filter_map(|key| Some(Row::new(key.to_string(), key.spell(spec.cost(key)?), key.meaning()))),
    );
    let kernel_keys = KernelKey::iter().filter(|_| spec.like.is_some());
    details.rows.extend(kernel_keys.map(|key| Row::new(key.to_string(), spec.kernel.get(key), key.meaning())));
    details.rows.extend(TargetKey::iter().map(|key| {
        let value = Sentence::styled(spec.target.get(key).to_string(), Style::Strong);
        Row::new(key.to_string(), value, spec.target.provenance(key).to_string())
    }));
    details.code = Some(("All targets, in MLIR", dlti(history.devices())));
    Some(details)
}

pub fn of_line(state: State, line: Line) -> Details {
    let history = state.history();
    let made = || state.submitted_commands().rev().filter(|outline| outline.line == line);
    let mut details = Details::new(say!("Line {}", line), format!("{} so far", count(made().count(), "command")));
    let findings = state.findings().iter().enumerate().filter(|(_, (_, finding))| finding.line == line);
    details.list(findings.map(|(index, (_, finding))| {
        Row::new("Finding", finding.code.to_string(), finding.code.severity().to_string())
            .selecting(Selection::Finding(index))
    }));
    details.list(made().map(|outline| {
        let standing = state.command_state(outline.id).filter(|_| state.is_live(outline.id));
        let remark = say!(
            "{}, {}",
            history.place_label(outline.place),
            standing.map_or("deleted".into(), |state| state.to_string())
        );
        Row::new("Made", label(history, outline.id), remark).selecting(Selection::Command(outline.id))
    }));
    details
}
