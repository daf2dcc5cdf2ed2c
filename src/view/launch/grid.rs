//! A launch's blocks, and the warps of one of them.

use super::{Launch, Rows, Section, TEXT, cell, unfolded, volume};
use crate::analysis::{Sentence, Style, say};
use crate::log::launch::WarpSample;
use crate::model::Dialect;
use crate::view::draw::{Anchor, Group, Paint, Pen, Rect, Svg, Text, Theme, grouped};

const HEIGHT: f64 = 22.0;
/// The width of a cell that still holds its number.
const NARROWEST: f64 = 58.0;

/// Such as `16 × 4,096`.
fn shape(dialect: Dialect, extents: [u32; 3]) -> String {
    dialect.along_axes(extents, extents).iter().map(|&extent| grouped(extent.into())).collect::<Vec<_>>().join(" × ")
}

fn counted(dialect: Dialect, extents: [u32; 3], noun: &str) -> Sentence {
    Sentence::styled(
        format!("{} {noun}{}", shape(dialect, extents), if volume(extents) == 1 { "" } else { "s" }),
        Style::Strong,
    )
}

/// The numbers below `count` to draw in `room` cells: the first, the chosen and the last. None stands for a gap.
fn shown(count: u64, chosen: Option<u64>, room: u64) -> Vec<Option<u64>> {
    if count <= room {
        return (0..count).map(Some).collect();
    }
    let far = chosen.filter(|&chosen| chosen >= room - 2 && chosen < count - 1);
    let first = (0..room - if far.is_some() { 4 } else { 2 }).map(Some);
    let numbers: Vec<_> = first.chain(far.map(Some)).chain([Some(count - 1)]).collect();
    let with_gap =
        |pair: &[Option<u64>]| [pair[0]].into_iter().chain((pair[0].map(|at| at + 1) != pair[1]).then_some(None));
    numbers.windows(2).flat_map(with_gap).chain([Some(count - 1)]).collect()
}

fn draw_cells(svg: &mut Svg, row: Rect, count: u64, chosen: Option<u64>, name: impl Fn(u64) -> String) {
    let widest = Text::new(TEXT).bold(name(count.saturating_sub(1)), Paint::Ink).width() + 12.0;
    let cells = shown(count, chosen, ((row.width() / widest.max(NARROWEST)) as u64).max(5));
    for (index, &number) in cells.iter().enumerate() {
        let rect = cell(row, index, cells.len());
        let Some(number) = number else {
            svg.text(rect.center(), Anchor::Middle, &Text::new(TEXT).plain("…", Paint::Muted));
            continue;
        };
        let is_chosen = Some(number) == chosen;
        let (fill, ink) = if is_chosen { (Paint::Ink, Paint::Panel) } else { (Paint::Chip, Paint::Muted) };
        svg.group(Group { class: if is_chosen { "chosen" } else { "" }.into(), ..Group::default() }, |svg| {
            svg.rect(rect, 5.0, Pen::fill(fill));
            svg.text(rect.center(), Anchor::Middle, &Text::new(TEXT).plain(name(number), ink).cut(rect.width()));
        });
    }
}

pub fn section(launch: &Launch, sample: Option<&WarpSample>, width: f64) -> Section {
    let (mut svg, grid, block) = (Svg::new(Theme::Page), launch.grid, launch.block);
    let number =
        |[x, y, z]: [u32; 3]| u64::from(x) + u64::from(grid[0]) * (u64::from(y) + u64::from(grid[1]) * u64::from(z));
    let dialect = launch.dialect();
    let (words, rows) = (dialect.kernel_words(), Rows::new(dialect, width));
    let group = if launch.record.is_some() { words.block } else { "group" };
    let blocks = rows.add(&mut svg, group, 0.0, HEIGHT);
    draw_cells(&mut svg, blocks, volume(grid), sample.map(|warp| number(warp.block)), |at| {
        dialect.position(unfolded(at, grid), grid)
    });
    let heading = say!("{} of {}", counted(dialect, grid, group), counted(dialect, block, words.thread));
    let Some(size) = launch.record.as_ref().map(|record| u64::from(record.warp_size.max(1))) else {
        let caption = say!("What each thread touches is recorded only for a C++ kernel that has run.");
        return Section { heading, picture: svg.into_picture(width, HEIGHT), caption, line: None };
    };
    let warps = rows.add(&mut svg, words.warp, HEIGHT + 4.0, HEIGHT);
    let threads = |warp: u64| format!("{}–{}", warp * size, ((warp + 1) * size).min(volume(block)).saturating_sub(1));
    draw_cells(&mut svg, warps, volume(block).div_ceil(size), sample.map(|warp| warp.warp.into()), threads);
    Section { heading, picture: svg.into_picture(width, warps.y1), caption: Sentence::default(), line: None }
}

#[cfg(test)]
mod tests {
    use super::shown;

    #[test]
    fn a_long_row_keeps_its_first_its_chosen_and_its_last() {
        assert_eq!(shown(3, None, 6), [Some(0), Some(1), Some(2)]);
        assert_eq!(shown(100, Some(1), 5), [Some(0), Some(1), Some(2), None, Some(99)]);
        assert_eq!(shown(100, Some(50), 6), [Some(0), Some(1), None, Some(50), None, Some(99)]);
    }
}
