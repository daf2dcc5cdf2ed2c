//! A device's address map: its blocks, its holes, and a request that fitted in none.

use super::space::{BlockKind, Space, addresses};
use crate::log::history::{History, LiveBlock, State};
use crate::model::Bytes;
use crate::view::Selection;
use crate::view::draw::{Anchor, Group, Paint, Pen, Rect, Svg, Text, rect_at};
use std::ops::Range;

/// No block is drawn narrower than this.
const SLIVER: f64 = 2.0;

pub struct Map<'a> {
    pub space: &'a Space,
    /// It shows the addresses below this.
    pub span: u64,
    pub rect: Rect,
}

/// All of `capacity`, unless so little is ever used that nothing could be seen.
pub fn visible_span(most_used: u64, capacity: u64) -> u64 {
    let is_sparse = (1..capacity / 4).contains(&most_used);
    if is_sparse { most_used.saturating_add(most_used / 8).next_power_of_two() } else { capacity.max(1) }
}

pub fn block_paint(history: &History, live: &LiveBlock) -> Paint {
    live.block.memory.map_or(Paint::Muted, |memory| Paint::of(history, memory))
}

/// Draws a block so that its kind shows without its colour. Gives the colour for text on it.
pub fn draw_block(svg: &mut Svg, rect: Rect, kind: BlockKind, paint: Paint) -> Paint {
    let radius = (rect.height() / 5.0).min(rect.width() / 4.0);
    let pale = |paint: Paint| Pen::fill(paint.tint()).outlined(paint, 1.3);
    let inner = rect.inflate(-0.6, -0.6);
    match kind {
        BlockKind::Live => svg.rect(rect, radius, Pen::fill(paint)),
        BlockKind::Heap => svg.rect(rect, 0.0, Pen::fill(Paint::Ink)),
        BlockKind::Workspace => svg.rect(inner, radius, pale(paint)),
        BlockKind::AwaitingFree => svg.rect(inner, radius, pale(paint).dotted()),
        BlockKind::Weights => {
            svg.rect(rect, radius, Pen::fill(paint));
            svg.rect(rect_at(rect.x0, rect.y1 - 3.5, rect.width(), 1.0), 0.0, Pen::fill(Paint::Panel));
        }
        BlockKind::Cached => {
            svg.rect(inner, radius, Pen::fill(Paint::Panel).outlined(Paint::Outline, 1.0));
            svg.hatch(rect.inflate(-1.0, -1.0), Paint::Outline);
        }
    }
    if matches!(kind, BlockKind::Workspace | BlockKind::AwaitingFree) { paint } else { Paint::Panel }
}

impl Map<'_> {
    fn place(&self, range: &Range<u64>) -> Rect {
        let x = |address: u64| self.rect.x0 + self.rect.width() * address.min(self.span) as f64 / self.span as f64;
        let left = x(range.start).min(self.rect.x1 - SLIVER);
        Rect { x0: left, x1: (x(range.end) - 1.5).max(left + SLIVER), ..self.rect }
    }

    pub fn draw(&self, svg: &mut Svg, state: State, selection: Option<Selection>) {
        svg.rect(self.rect, 6.0, Pen::fill(Paint::Lane));
        for hole in &self.space.holes {
            let size = Bytes(hole.end - hole.start);
            let texts = [format!("{size} free"), size.to_string(), "free".into()];
            // Where the map shows only part of a hole, its size would mislead.
            let texts = texts.into_iter().skip(if hole.end > self.span { 2 } else { 0 });
            label(svg, self.place(hole), texts.map(|words| Text::new(12.5).plain(words, Paint::Muted)));
        }
        // Where several begin within one pixel, only the first is drawn.
        let mut reached = f64::NEG_INFINITY;
        for rect in self.space.segments.iter().map(|segment| self.place(segment)) {
            if rect.x1 >= reached + 1.0 {
                draw_block(svg, rect, BlockKind::Cached, Paint::Outline);
                reached = rect.x1;
            }
        }
        let (history, mut reached) = (state.history(), f64::NEG_INFINITY);
        let chosen = selection.and_then(|selection| selection.memory(state));
        for live in &self.space.blocks {
            let rect = self.place(&addresses(live));
            let is_selected = match selection {
                Some(Selection::Block(block)) => block == live.block.id,
                Some(Selection::Line(line)) => line == live.block.site.line,
                _ => chosen.is_some() && chosen == live.block.memory,
            };
            if rect.x1 >= reached + 1.0 {
                draw_labelled(svg, history, live, rect, is_selected);
                reached = rect.x1;
            }
        }
    }

    /// Draws a refused request in `band`, under the place where it has least in its way, and marks what that is.
    pub fn draw_request(&self, svg: &mut Svg, place: &Range<u64>, band: Rect, selects: Selection) {
        let rect = Rect { y0: band.y0, y1: band.y1, ..self.place(place) };
        svg.group(Group { class: "refused".into(), selects: Some(selects), title: String::new() }, |svg| {
            svg.rect(rect, 5.0, Pen::fill(Paint::ErrorGround).outlined(Paint::Error, 1.4).dashed());
            let size = Bytes(place.end - place.start);
            let texts = [format!("{size} does not fit"), size.to_string()];
            label(svg, rect, texts.map(|words| Text::new(12.0).bold(words, Paint::Error)));
        });
        let mut reached = f64::NEG_INFINITY;
        for rect in self.space.blocks_in(place).map(|live| self.place(&addresses(live))) {
            if rect.x1 >= reached + SLIVER {
                let group = Group { class: "in-the-way".into(), ..Group::default() };
                svg.group(group, |svg| svg.rect(rect.inflate(1.5, 2.0), 7.0, Pen::line(Paint::Error, 2.0)));
                reached = rect.x1;
            }
        }
    }
}

fn draw_labelled(svg: &mut Svg, history: &History, live: &LiveBlock, rect: Rect, is_selected: bool) {
    let (block, kind) = (&live.block, BlockKind::of(live));
    let name = block.memory.map_or_else(|| "heap".into(), |memory| history.memory_label(memory));
    let title =
        format!("{name}: {} at {:#x}, {kind}, from line {}", Bytes(block.bytes), block.address, block.site.line);
    let class =
        format!("block {}{}", kind.to_string().replace(' ', "-"), if is_selected { " is-selected" } else { "" });
    svg.group(Group { class, selects: Some(Selection::Block(block.id)), title }, |svg| {
        let ink = draw_block(svg, rect, kind, block_paint(history, live));
        let name = Text::new(14.0).bold(name, ink);
        let size = Text::new(12.0).plain(Bytes(block.bytes).to_string(), ink);
        let sized = name.clone().plain(format!(" {}", Bytes(block.bytes)), ink);
        let (name, fits) = (name.squeezed(rect.width() - 5.0, 12.0), |text: &Text| text.width() + 8.0 <= rect.width());
        if !fits(&sized) && fits(&size) {
            svg.text(rect.center() + (0.0, -7.5), Anchor::Middle, &name);
            svg.text(rect.center() + (0.0, 6.5), Anchor::Middle, &size);
        } else {
            label(svg, rect, [sized].into_iter().filter(fits).chain([name]));
        }
        if is_selected {
            svg.rect(rect.inflate(1.5, 2.0), 7.0, Pen::line(Paint::Ink, 2.0));
        }
    });
}

/// Draws the first of `texts` that fits.
fn label(svg: &mut Svg, rect: Rect, texts: impl IntoIterator<Item = Text>) {
    if let Some(text) = texts.into_iter().find(|text| text.width() + 5.0 <= rect.width()) {
        svg.text(rect.center(), Anchor::Middle, &text);
    }
}
