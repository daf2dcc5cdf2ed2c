//! A device's use of memory over the whole run, stacked by colour.

use super::map::{block_paint, visible_span};
use crate::log::Step;
use crate::log::history::History;
use crate::model::{Bytes, DeviceId};
use crate::view::draw::{Group, Paint, Pen, Rect, Svg, point};
use std::ops::Range;

const COLUMNS: Step = 160;
/// The bytes of any more blocks than this are drawn in grey, like those that are cached.
const COLOURED_BLOCKS: usize = 48;

#[derive(Debug)]
pub struct Chart {
    steps: Range<Step>,
    /// The bytes at the chart's top.
    ceiling: u64,
    /// Each holds from its step until the next one's, and lists its bands from the bottom up.
    stacks: Vec<(Step, Vec<(Paint, u64)>)>,
}

impl Chart {
    /// Each column shows its fullest moment, so that no peak is lost.
    pub fn sample(history: &History, device: DeviceId) -> Chart {
        let steps = history.first_step()..history.last_step().max(history.first_step() + 1);
        let width = (steps.end - steps.start).div_ceil(COLUMNS);
        let mut stacks: Vec<(Step, Vec<_>)> = Vec::new();
        for start in (steps.start..=steps.end).step_by(width as usize) {
            let fullest = history.use_over_time(device).and_then(|used| {
                let changes = used.count_at(start).saturating_sub(1)..used.count_at(start + width - 1);
                used.get(changes.max_by_key(|&index| used.values()[index])?)
            });
            let state = history.at(fullest.map_or(start, |(step, _)| step.max(start)));
            let blocks = state.blocks(device).take(COLOURED_BLOCKS);
            let mut stack: Vec<_> = blocks.map(|live| (block_paint(history, &live), live.block.bytes)).collect();
            let rest = stack.iter().fold(state.used_bytes(device), |rest, (_, bytes)| rest.saturating_sub(*bytes));
            stack.extend((rest > 0).then_some((Paint::Rule, rest)));
            if stacks.last().is_none_or(|(_, last)| *last != stack) {
                stacks.push((start, stack));
            }
        }
        let peak = stacks.iter().map(|(_, stack)| stack.iter().map(|(_, bytes)| bytes).sum()).max().unwrap_or(0);
        Chart { steps, ceiling: visible_span(peak, history.devices()[device.index()].memory), stacks }
    }

    /// What lies after `step` is pale. The marker stands at `used`.
    pub fn draw(&self, svg: &mut Svg, band: Rect, step: Step, used: u64) {
        let title = format!("Use over the whole run, on a scale of {}", Bytes(self.ceiling));
        svg.group(Group { class: "chart".into(), selects: None, title }, |svg| self.plot(svg, band, step, used));
    }

    fn plot(&self, svg: &mut Svg, band: Rect, step: Step, used: u64) {
        let plot = Rect { y0: band.y0 + 5.0, ..band };
        let share = |step: Step| {
            (step.saturating_sub(self.steps.start) as f64 / (self.steps.end - self.steps.start) as f64).min(1.0)
        };
        let x = |step: Step| plot.x0 + plot.width() * share(step);
        let y = |bytes: u64| plot.y1 - plot.height() * (bytes as f64 / self.ceiling as f64).min(1.0);

        let mut paths: Vec<(Paint, String)> = Vec::new();
        for (index, (start, stack)) in self.stacks.iter().enumerate() {
            let width = self.stacks.get(index + 1).map_or(plot.x1, |(end, _)| x(*end)) - x(*start);
            let mut below = 0;
            for &(paint, bytes) in stack {
                let (top, height) = (y(below + bytes), y(below) - y(below + bytes));
                let known = paths.iter().position(|(other, _)| *other == paint).unwrap_or_else(|| {
                    paths.push((paint, String::new()));
                    paths.len() - 1
                });
                paths[known].1 += &format!("M{:.1} {top:.1}h{width:.2}v{height:.1}h-{width:.2}z", x(*start));
                below += bytes;
            }
        }
        paths.iter().for_each(|(paint, moves)| svg.path(plot.origin(), moves, Pen::fill(*paint).faded(0.85)));
        svg.rect(Rect { x0: x(step), ..plot.inflate(0.5, 0.0) }, 0.0, Pen::fill(Paint::Panel).faded(0.8));
        svg.line(&[point(plot.x0, plot.y1), point(plot.x1, plot.y1)], 0.0, Pen::line(Paint::Outline, 1.0));
        svg.line(&[point(x(step), plot.y0), point(x(step), plot.y1)], 0.0, Pen::line(Paint::Ink, 1.4));
        svg.rect(
            Rect::from_center_size(point(x(step), y(used)), (8.0, 8.0)),
            4.0,
            Pen::fill(Paint::Now).outlined(Paint::Ink, 1.3),
        );
    }
}
