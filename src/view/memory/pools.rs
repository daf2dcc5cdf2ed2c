//! A device's card where its addresses are too far apart to draw, as in a snapshot or with expandable segments: each
//! pool's segments, laid end to end.

use super::map::{block_paint, draw_block};
use super::{BlockKind, CARD_GAP, Card};
use crate::analysis::recorded::{pool_name, shortage_sentence};
use crate::analysis::{Words, count, describe, say};
use crate::log::Step;
use crate::log::history::{History, LiveBlock, Series, State};
use crate::model::{Bytes, DeviceId, Pool, Segment};
use crate::view::Selection;
use crate::view::draw::{Anchor, Group, Paint, Pen, Point, Rect, Sheet, Svg, Text, Theme, point};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

const MOST_POOLS: usize = 12;
const LINE: f64 = 26.0;
const CHART_COLUMNS: Step = 240;
/// A small pool has a scale of its own, on which a segment of 2 MiB is at most this wide.
const SMALL_SEGMENT_WIDTH: f64 = 48.0;

/// The most that was reserved, and that was live, in each column of a chart of the whole log.
#[derive(Debug)]
pub struct Levels {
    steps: Range<Step>,
    reserved: Vec<u64>,
    live: Vec<u64>,
}

impl Levels {
    pub fn sample(history: &History, device: DeviceId) -> Levels {
        let steps = history.first_step()..history.last_step() + 1;
        let edge = |column: Step| steps.start + (steps.end - steps.start) * column / CHART_COLUMNS;
        let highest = |series: Option<&Series<u64>>| -> Vec<u64> {
            let within = |column| {
                let series = series?;
                let changes = series.count_at(edge(column)).saturating_sub(1)
                    ..series.count_at(edge(column + 1).saturating_sub(1).max(edge(column)));
                series.values()[changes].iter().copied().max()
            };
            (0..CHART_COLUMNS).map(|column| within(column).unwrap_or(0)).collect()
        };
        let (reserved, live) = (highest(history.use_over_time(device)), highest(history.live_over_time(device)));
        Levels { steps, reserved, live }
    }

    fn peak(&self) -> u64 {
        self.reserved.iter().copied().max().unwrap_or(0).max(1)
    }

    /// What lies after `step` is pale.
    fn draw(&self, svg: &mut Svg, plot: Rect, step: Step, ceiling: u64) {
        let width = plot.width() / CHART_COLUMNS as f64;
        for (levels, pen) in
            [(&self.reserved, Pen::fill(Paint::Outline).faded(0.4)), (&self.live, Pen::fill(Paint::Muted))]
        {
            let y = |bytes: u64| plot.y1 - plot.height() * (bytes as f64 / ceiling as f64).min(1.0);
            let stairs = levels
                .iter()
                .zip(1..)
                .map(|(&bytes, column)| format!("V{:.1}H{:.1}", y(bytes), plot.x0 + width * f64::from(column)));
            svg.path(point(plot.x0, plot.y1), &format!("{}V{:.1}z", stairs.collect::<String>(), plot.y1), pen);
        }
        let share = step.saturating_sub(self.steps.start) as f64 / (self.steps.end - self.steps.start) as f64;
        let now = plot.x0 + plot.width() * share.min(1.0);
        svg.rect(Rect { x0: now, ..plot.inflate(0.5, 0.5) }, 0.0, Pen::fill(Paint::Panel).faded(0.6));
        svg.line(&[point(now, plot.y0), point(now, plot.y1)], 0.0, Pen::line(Paint::Ink, 1.4));
    }
}

pub fn card(
    state: State,
    device: DeviceId,
    levels: &Levels,
    selection: Option<Selection>,
    room: Point,
    theme: Theme,
) -> Card {
    let (history, words, subject) = (state.history(), Words(state.history()), Selection::Device(device));
    let spec = &history.devices()[device.index()];
    let mut blocks: Vec<_> = state.blocks(device).collect();
    blocks.sort_unstable_by_key(|live| live.block.address);
    let sum = |awaits| {
        blocks
            .iter()
            .filter(|live| live.awaits_free == awaits)
            .fold(0, |sum, live| live.block.bytes.saturating_add(sum))
    };
    let (reserved, live, awaiting) = (state.used_bytes(device), sum(false), sum(true));
    let cached = reserved.saturating_sub(live).saturating_sub(awaiting);

    let mut sheet = Sheet::new(theme, room.x);
    let capacity = if spec.memory > 0 { format!(" of {}", Bytes(spec.memory)) } else { String::new() };
    let figures = Text::new(13.0)
        .bold(Bytes(reserved).to_string(), Paint::Ink)
        .plain(format!("{capacity} reserved"), Paint::Muted);
    sheet.line(0.0, Text::new(14.0).bold(&spec.name, Paint::Ink), &figures, Some(subject));
    // A replay is drawn on the scale of its recording, so that the two can be told apart at a glance.
    let recorded =
        history.recording().and_then(|recording| recording.recorded_peaks.as_ref()?.get(device.index()).copied());
    let ceiling = levels.peak().max(recorded.unwrap_or(0));
    let (band, title) =
        (sheet.band(4.0, 40.0), format!("Reserved and live over the whole run, on a scale of {}", Bytes(ceiling)));
    sheet.svg.group(Group { class: "chart".into(), selects: None, title }, |svg| {
        levels.draw(svg, band, state.step(), ceiling)
    });
    let kinds = [(BlockKind::Live, live), (BlockKind::AwaitingFree, awaiting), (BlockKind::Cached, cached)];
    let entry = |(kind, bytes)| {
        (kind, Text::new(13.0).plain(format!("{kind} "), Paint::Muted).bold(Bytes(bytes).to_string(), Paint::Ink))
    };
    let entries = kinds.into_iter().filter(|&(kind, bytes)| bytes > 0 || kind != BlockKind::AwaitingFree).map(entry);
    sheet.key(entries.collect(), |svg, rect, kind| _ = draw_block(svg, rect, kind, Paint::Muted));
    let shortage = state.shortage(device).map(|(_, shortage)| shortage);
    if let Some(shortage) = &shortage {
        sheet.paragraph(&shortage_sentence(words, shortage), Paint::Error);
    } else if let Some(step) = state.refusal(device) {
        sheet.paragraph(&describe(history.at(step)), Paint::Error);
    }

    let mut pools = BTreeMap::<Pool, Vec<Segment>>::new();
    state.pooled_segments(device).into_iter().for_each(|segment| pools.entry(segment.pool).or_default().push(segment));
    let total = |segments: &[Segment]| segments.iter().map(Segment::bytes).fold(0, u64::saturating_add);
    let mut pools = Vec::from_iter(pools);
    pools.sort_by_key(|(_, segments)| Reverse(total(segments)));
    let unlisted = pools.split_off(pools.len().min(MOST_POOLS));
    pools.sort_by_key(|&(pool, _)| pool);
    // The scale must not change from step to step, so it leaves room for a few pools, however many there are.
    let lines = ((room.y - CARD_GAP - 290.0) / LINE).floor().clamp(2.0, 10.0);
    let width = sheet.band(0.0, 0.0).width();
    let marked: Vec<_> =
        shortage.iter().flat_map(|shortage| shortage.holds.iter().take(3).flat_map(|hold| &hold.blocks)).collect();
    for (pool, segments) in &pools {
        let (bytes, noun) = (total(segments), if pool.expandable { "mapped range" } else { "segment" });
        let figure =
            Text::new(13.0).plain(format!("{} in {}", Bytes(bytes), count(segments.len(), noun)), Paint::Muted);
        sheet.line(7.0, Text::new(13.0).plain(pool_name(words, *pool), Paint::Ink), &figure, None);
        let scale = match pool.small {
            true => (width / bytes.max(1) as f64).min(SMALL_SEGMENT_WIDTH / f64::from(2 << 20)),
            false => width * lines / ceiling as f64,
        };
        let rows = (bytes as f64 * scale / width - 1e-9).ceil().clamp(1.0, lines);
        let strip = Strip { band: sheet.band(3.0, rows * LINE - 3.0), scale };
        let (mut offset, mut reached) = (0, [f64::NEG_INFINITY; 2]);
        for segment in segments {
            strip.segment(&mut sheet.svg, offset..offset + segment.bytes(), &mut reached[0]);
            let first = blocks.partition_point(|live| live.block.address < segment.addresses.start);
            for live in blocks[first..].iter().take_while(|live| live.block.address < segment.addresses.end) {
                let outline = match selection {
                    Some(Selection::Block(block)) if block == live.block.id => Some(Paint::Ink),
                    _ => marked.contains(&&live.block.id).then_some(Paint::Error),
                };
                let start = offset + (live.block.address - segment.addresses.start);
                strip.block(&mut sheet.svg, history, live, start, outline, &mut reached[1]);
            }
            offset += segment.bytes();
        }
    }
    if !unlisted.is_empty() {
        let bytes = unlisted.iter().map(|(_, segments)| total(segments)).fold(0, u64::saturating_add);
        sheet.paragraph(&say!("{} more is in {}.", Bytes(bytes), count(unlisted.len(), "smaller pool")), Paint::Muted);
    }

    let summary =
        format!("{} reserved, of which {} is live in {}.", Bytes(reserved), Bytes(live), count(blocks.len(), "block"));
    let picture = sheet.finish(if selection == Some(subject) { Paint::Ink } else { Paint::Rule });
    Card { name: spec.name.to_string(), summary, subject, changed: state.memory_changed(device), picture }
}

/// One long row of bytes, wrapped over the lines of `band`.
struct Strip {
    band: Rect,
    /// Pixels for each byte.
    scale: f64,
}

impl Strip {
    /// A rectangle on each line that the bytes reach. None if they end within a pixel of what was drawn last.
    fn place(&self, bytes: Range<u64>, reached: &mut f64, is_needed: bool) -> Vec<Rect> {
        let (start, end, width) = (bytes.start as f64 * self.scale, bytes.end as f64 * self.scale, self.band.width());
        if end < *reached + 1.5 && !is_needed {
            return Vec::new();
        }
        *reached = end.max(start + 1.5);
        let lines = (start / width) as u32..((end / width - 1e-9).ceil() as u32).max((start / width) as u32 + 1);
        let on_line = |line| {
            let (first, top) = (f64::from(line) * width, self.band.y0 + f64::from(line) * LINE);
            let left = self.band.x0 + (start - first).max(0.0);
            let right = (self.band.x0 + (end - first).min(width) - 1.0).max(left + 1.5);
            Rect { x0: left, y0: top, x1: right, y1: top + LINE - 3.0 }
        };
        lines.map(on_line).take_while(|rect| rect.y0 < self.band.y1).collect()
    }

    fn segment(&self, svg: &mut Svg, bytes: Range<u64>, reached: &mut f64) {
        let title = format!("A segment of {}", Bytes(bytes.end - bytes.start));
        let rects = self.place(bytes, reached, false);
        if !rects.is_empty() {
            svg.group(Group { class: "segment".into(), selects: None, title }, |svg| {
                rects.into_iter().for_each(|rect| _ = draw_block(svg, rect, BlockKind::Cached, Paint::Outline));
            });
        }
    }

    fn block(
        &self,
        svg: &mut Svg,
        history: &History,
        live: &LiveBlock,
        start: u64,
        outline: Option<Paint>,
        reached: &mut f64,
    ) {
        let (block, kind) = (&live.block, BlockKind::of(live));
        let rects = self.place(start..start.saturating_add(block.bytes), reached, outline.is_some());
        let Some(widest) = rects.iter().copied().max_by(|a, b| a.width().total_cmp(&b.width())) else { return };
        let (name, size) = (Words(history).block(block).to_string(), Bytes(block.bytes));
        let class = format!("block {}", kind.to_string().replace(' ', "-"));
        let group =
            Group { class, selects: Some(Selection::Block(block.id)), title: format!("{name}: {size}, {kind}") };
        svg.group(group, |svg| {
            let mut ink = Paint::Panel;
            for rect in rects {
                ink = draw_block(svg, rect.inflate(0.0, -2.5), kind, block_paint(history, live));
                outline.into_iter().for_each(|paint| svg.rect(rect.inflate(1.0, 0.0), 4.0, Pen::line(paint, 2.0)));
            }
            let text = |words: &str| Text::new(12.0).bold(words, ink);
            let place = name.split(' ').next().filter(|place| place.contains(':')).unwrap_or(&name);
            let texts = [text(&name).plain(format!(" {size}"), ink), text(&name), text(place), text(&size.to_string())];
            if let Some(text) = texts.into_iter().find(|text| text.width() + 8.0 <= widest.width()) {
                svg.text(widest.center(), Anchor::Middle, &text);
            }
        });
    }
}
