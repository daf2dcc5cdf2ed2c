//! A device's card.

use super::chart::Chart;
use super::map::{Map, draw_block, visible_span};
use super::{BlockKind, CARD_GAP, Card, Space, heap};
use crate::analysis::{Sentence, Words, say, why_refused};
use crate::log::history::State;
use crate::log::{Event, MemoryEvent};
use crate::model::{Bytes, DeviceId};
use crate::view::Selection;
use crate::view::draw::{Anchor, Paint, Pen, Point, Rect, Sheet, Text, Theme, point};
use strum::IntoEnumIterator;

pub fn card(
    state: State,
    device: DeviceId,
    chart: &Chart,
    selection: Option<Selection>,
    room: Point,
    theme: Theme,
) -> Card {
    let history = state.history();
    let (spec, space, subject) =
        (&history.devices()[device.index()], Space::at(state, device), Selection::Device(device));
    let mut sheet = Sheet::new(theme, room.x);
    let figures = Text::new(13.0)
        .bold(Bytes(space.used).to_string(), Paint::Ink)
        .plain(format!(" of {}", Bytes(space.capacity)), Paint::Muted);
    sheet.line(0.0, Text::new(14.0).bold(&spec.name, Paint::Ink), &figures, Some(subject));
    if !spec.reports_memory {
        capacity_bar(&mut sheet, space.used, space.capacity, Paint::Ink);
        estimate(&mut sheet, &space);
    }

    let refusal = state.refusal(device).and_then(|step| match history.event(step)? {
        Event::Memory(event @ MemoryEvent::Refused { needed, earlier, .. }) => {
            Some((step, needed.saturating_add(earlier), why_refused(history.at(step), &event)?))
        }
        _ => None,
    });
    let highest = if refusal.is_some() { space.capacity } else { history.highest_address(device) };
    let map = Map { space: &space, span: visible_span(highest, space.capacity), rect: sheet.band(5.0, 34.0) };
    map.draw(&mut sheet.svg, state, selection);
    let wanted = refusal.as_ref().map(|(step, needed, _)| {
        let (place, band) = (space.best_place(*needed), sheet.band(6.0, 20.0));
        map.draw_request(&mut sheet.svg, &place, band, Selection::Event(*step));
        place
    });
    if map.span < space.capacity {
        let caption = Text::new(12.0).plain(format!("the first {}", Bytes(map.span)), Paint::Muted);
        sheet.line(2.0, Text::new(12.0), &caption, None);
    }
    if let Some(((_, _, why), place)) = refusal.zip(wanted) {
        let blocks = Sentence::list_of(space.blocks_in(&place), |live| Words(history).block(&live.block));
        let fits_at_all = place.end <= space.capacity && !blocks.is_empty();
        sheet.paragraph(&why.then(fits_at_all.then(|| say!("In its way: {}.", blocks))), Paint::Error);
    }
    kinds(&mut sheet, &space);
    if let Some(heap) = state.heap(device) {
        heap::draw(&mut sheet, &heap);
    }
    let band = sheet.band(4.0, (room.y - sheet.height() - CARD_GAP).clamp(28.0, 42.0));
    chart.draw(&mut sheet.svg, band, state.step(), space.used);

    let summary = format!(
        "{} of {} used, in {} blocks. The largest hole is {}.",
        Bytes(space.used),
        Bytes(space.capacity),
        space.blocks.len(),
        Bytes(space.largest_hole())
    );
    let picture = sheet.finish(if selection == Some(subject) { Paint::Ink } else { Paint::Rule });
    Card { name: spec.name.to_string(), summary, subject, changed: state.memory_changed(device), picture }
}

pub fn capacity_bar(sheet: &mut Sheet, bytes: u64, capacity: u64, paint: Paint) {
    let band = sheet.band(4.0, 4.0);
    sheet.svg.rect(band, 2.0, Pen::fill(Paint::Rule));
    if bytes > 0 {
        let width = (band.width() * bytes as f64 / capacity.max(1) as f64).clamp(4.0, band.width().max(4.0));
        sheet.svg.rect(Rect { x1: band.x0 + width, ..band }, 2.0, Pen::fill(paint));
    }
}

/// Draws the runtime's estimate of the memory in use, below the true figure.
fn estimate(sheet: &mut Sheet, space: &Space) {
    let figure =
        Text::new(13.5).bold(format!("≈ {}", Bytes(space.estimate())), Paint::Ink).plain(" used", Paint::Muted);
    let line = sheet.line(7.0, Text::new(13.0), &figure, None);
    let word = Text::new(12.0).plain("estimated", Paint::Muted);
    let chip =
        Rect::from_center_size(point(line.x0 + word.width() / 2.0 + 8.0, line.center().y), (word.width() + 16.0, 18.0));
    sheet.svg.rect(chip, 9.0, Pen::line(Paint::Outline, 1.1).dotted());
    sheet.svg.text(chip.center(), Anchor::Middle, &word);
    capacity_bar(sheet, space.estimate(), space.capacity, Paint::Outline);
    if space.estimate() != space.used {
        sheet.paragraph(&space.unseen(), Paint::Muted);
    }
}

/// The bytes of each kind of block, and the largest hole, unless the map says all of that at a glance.
fn kinds(sheet: &mut Sheet, space: &Space) {
    let present: Vec<_> =
        BlockKind::iter().map(|kind| (Some(kind), space.bytes_of(kind))).filter(|&(_, bytes)| bytes > 0).collect();
    let is_plain = present.iter().all(|&(kind, _)| kind == Some(BlockKind::Live));
    if is_plain && space.holes.len() < 2 {
        return;
    }
    let entries =
        present.into_iter().filter(|_| !is_plain).chain([(None, space.largest_hole())]).map(|(kind, bytes)| {
            let name = kind.map_or("largest hole".into(), |kind| kind.to_string());
            (kind, Text::new(12.0).plain(format!("{name} "), Paint::Muted).bold(Bytes(bytes).to_string(), Paint::Ink))
        });
    sheet.key(entries.collect(), |svg, rect, kind| match kind {
        Some(kind) => drop(draw_block(svg, rect, kind, Paint::Muted)),
        None => svg.rect(rect, 2.0, Pen::fill(Paint::Lane).outlined(Paint::Rule, 1.0)),
    });
}
