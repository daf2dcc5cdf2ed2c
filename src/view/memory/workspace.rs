//! The latest workspace: its call tree, with each list's items laid under the slots that they share.

use super::Card;
use crate::analysis::{describe, say};
use crate::log::history::{COLOURS, State};
use crate::log::{WorkLayout, WorkOperation};
use crate::model::Bytes;
use crate::view::Selection;
use crate::view::draw::{Anchor, Group, Paint, Pen, Rect, Sheet, Text, Theme, rect_at};

const MOST_CALLS: usize = 24;
const MOST_SLOTS: usize = 12;

pub fn card(state: State, width: f64, theme: Theme) -> Option<Card> {
    let history = state.history();
    let (step, borrow) = state.borrows().take(64).find(|(_, borrow)| !borrow.layout.slots.is_empty())?;
    let (layout, subject) = (&*borrow.layout, Selection::Event(step));
    let mut sheet = Sheet::new(theme, width);
    let name = Text::new(15.0)
        .bold("Workspace", Paint::Ink)
        .plain(format!(" {}", history.queue_label(borrow.queue)), Paint::Muted);
    sheet.line(0.0, name, &Text::new(13.5).bold(Bytes(layout.bytes()).to_string(), Paint::Ink), Some(subject));

    let band = sheet.band(8.0, 24.0);
    let columns = columns(layout, band);
    for (slot, (column, &bytes)) in columns.iter().zip(&layout.slots).enumerate() {
        sheet.svg.group(
            Group { class: "slot".into(), selects: None, title: format!("slot {slot}: {bytes} B") },
            |svg| {
                svg.rect(*column, 5.0, Pen::fill(slot_paint(slot)));
                let size = Text::new(12.0).bold(Bytes(bytes).to_string(), Paint::Panel);
                svg.text(column.center(), Anchor::Middle, &size.cut(column.width() - 4.0));
            },
        );
    }
    for call in layout.calls.iter().take(MOST_CALLS) {
        let indent = "· ".repeat(call.depth.min(8) as usize);
        let routine = call.routine.as_ref().map(|routine| format!(" in {routine}")).unwrap_or_default();
        let name = Text::new(12.0)
            .mono(indent, Paint::Outline)
            .bold(call.operation.to_string(), Paint::Ink)
            .plain(routine, Paint::Muted);
        let size = Text::new(12.0).plain(Bytes(call.bytes).to_string(), Paint::Muted);
        sheet.line(4.0, name, &size, Some(Selection::Line(call.site.line)));
        let items = layout.items.get(call.items.start as usize..call.items.end as usize).unwrap_or_default();
        if call.operation != WorkOperation::Work || items.is_empty() {
            continue;
        }
        let band = sheet.band(1.0, 19.0);
        for (item, column) in items.iter().filter_map(|item| Some((item, columns.get(item.slot as usize)?))) {
            let (slot, cell) = (item.slot as usize, Rect { y0: band.y0, y1: band.y1, ..*column });
            let share = item.bytes as f64 / layout.slots[slot].max(1) as f64;
            let title = format!("{}: {} B, in slot {slot}", item.name, item.bytes);
            sheet.svg.group(Group { class: "work-item".into(), selects: None, title }, |svg| {
                svg.rect(cell, 4.0, Pen::fill(slot_paint(slot).tint()));
                svg.rect(
                    rect_at(cell.x0, cell.y1 - 2.5, (cell.width() * share).max(2.0), 2.5),
                    1.0,
                    Pen::fill(slot_paint(slot)),
                );
                svg.text(
                    cell.center() + (0.0, -1.0),
                    Anchor::Middle,
                    &Text::new(12.0).bold(&item.name, slot_paint(slot)).cut(cell.width() - 4.0),
                );
            });
        }
    }
    let (apart, saved) = (layout.unmerged_bytes(), layout.unmerged_bytes().saturating_sub(layout.bytes()));
    let saving = match saved {
        0 => say!("No items share bytes."),
        _ => say!(
            "Items in one column share bytes. Apart they would need {}, so merging saves {}.",
            Bytes(apart),
            Bytes(saved)
        ),
    };
    let is_cut = layout.calls.len() > MOST_CALLS || layout.slots.len() > MOST_SLOTS;
    sheet.paragraph(&saving.then(is_cut.then(|| say!("Only the first calls and slots are drawn."))), Paint::Muted);
    Some(Card {
        name: "Workspace".into(),
        summary: describe(history.at(step)).to_string(),
        subject,
        changed: step,
        picture: sheet.finish(Paint::Rule),
    })
}

fn slot_paint(slot: usize) -> Paint {
    Paint::Buffer(slot as u32 % COLOURS + 1)
}

/// Every slot gets room for a name, and the rest of the width goes by size.
fn columns(layout: &WorkLayout, band: Rect) -> Vec<Rect> {
    let slots = &layout.slots[..layout.slots.len().min(MOST_SLOTS)];
    let least = (band.width() / slots.len() as f64).min(56.0);
    let per_byte = (band.width() - least * slots.len() as f64) / slots.iter().sum::<u64>().max(1) as f64;
    let mut left = band.x0;
    let place = |&bytes: &u64| {
        let width = least + bytes as f64 * per_byte;
        left += width;
        rect_at(left - width, band.y0, width - 2.0, band.height())
    };
    slots.iter().map(place).collect()
}
