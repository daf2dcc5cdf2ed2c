//! The pages of a device's kernel heap.

use crate::log::history::HeapUse;
use crate::view::draw::{Group, Paint, Pen, Sheet, Text, grouped, rect_at};

const COLUMNS: u32 = 32;
const MOST_ROWS: u32 = 4;

pub fn draw(sheet: &mut Sheet, heap: &HeapUse) {
    let used: u64 = heap.used.iter().map(|pages| pages.len() as u64).sum();
    let figures = Text::new(12.0)
        .bold(grouped(used), Paint::Ink)
        .plain(format!(" of {} in use", grouped(heap.pages.into())), Paint::Muted);
    sheet.line(6.0, Text::new(12.0).plain("heap pages", Paint::Muted), &figures, None);

    let per_cell = heap.pages.div_ceil(COLUMNS * MOST_ROWS).max(1);
    let mut cells = vec![0; heap.pages.div_ceil(per_cell) as usize];
    for pages in heap.used.iter().filter(|pages| !pages.is_empty() && pages.end <= heap.pages) {
        for cell in pages.start / per_cell..=(pages.end - 1) / per_cell {
            cells[cell as usize] +=
                pages.end.min((cell + 1).saturating_mul(per_cell)) - pages.start.max(cell * per_cell);
        }
    }
    let pitch = sheet.band(0.0, 0.0).width() / f64::from(COLUMNS);
    let grid = sheet.band(3.0, pitch * f64::from((cells.len() as u32).div_ceil(COLUMNS)));
    let title =
        format!("Each square is {} of 64 B, and darker the more is in use", crate::analysis::count(per_cell, "page"));
    sheet.svg.group(Group { class: "heap-pages".into(), selects: None, title }, |svg| {
        for (cell, &used) in (0..).zip(&cells) {
            let corner = grid.origin() + (f64::from(cell % COLUMNS) * pitch, f64::from(cell / COLUMNS) * pitch);
            let darkness = 0.35 + 0.65 * f64::from(used) / f64::from(per_cell);
            let pen = if used == 0 { Pen::fill(Paint::Rule) } else { Pen::fill(Paint::Ink).faded(darkness) };
            svg.rect(rect_at(corner.x, corner.y, pitch - 1.5, pitch - 1.5), 1.5, pen);
        }
    });
}
