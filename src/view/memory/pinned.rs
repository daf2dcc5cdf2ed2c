//! The card for the host's pinned memory.

use super::map::draw_block;
use super::{BlockKind, Card};
use crate::analysis::count;
use crate::log::history::State;
use crate::model::Bytes;
use crate::view::Selection;
use crate::view::draw::{Anchor, Group, Paint, Rect, Sheet, Text, Theme};

/// Any more pieces than this count towards the total, and are not drawn.
const MOST_DRAWN: usize = 24;

/// None until the run has pinned any.
pub fn card(state: State, width: f64, theme: Theme) -> Option<Card> {
    let (history, (changed, newest)) = (state.history(), state.pinned_memory().next()?);
    let live = state.pinned_memory().filter(|&(_, memory)| !state.has_ended(memory));
    let pieces: Vec<_> = live.filter_map(|(_, memory)| Some((memory, history.memory_info(memory)?.bytes()))).collect();
    let sum = |pieces: &[(_, u64)]| pieces.iter().fold(0, |sum, (_, bytes)| bytes.saturating_add(sum));
    let (drawn, total) = (&pieces[..pieces.len().min(MOST_DRAWN)], Bytes(sum(&pieces)));

    let mut sheet = Sheet::new(theme, width);
    let figure = Text::new(13.0).bold(total.to_string(), Paint::Ink);
    sheet.line(0.0, Text::new(14.0).bold("host, pinned", Paint::Ink), &figure, None);
    let band = sheet.band(5.0, if drawn.is_empty() { 0.0 } else { 34.0 });
    let mut left = band.x0;
    for &(memory, bytes) in drawn.iter().rev() {
        let share = band.width() * bytes as f64 / sum(drawn).max(1) as f64;
        let (rect, name) = (Rect { x0: left, x1: left + (share - 1.5).max(1.0), ..band }, history.memory_label(memory));
        let (selects, title) = (Some(Selection::Memory(memory)), format!("{name}: {}", Bytes(bytes)));
        sheet.svg.group(Group { class: "pinned".into(), selects, title }, |svg| {
            let ink = draw_block(svg, rect, BlockKind::Live, Paint::of(history, memory));
            let name = Text::new(13.0).bold(name, ink);
            let sized = name.clone().plain(format!(" {}", Bytes(bytes)), ink);
            svg.text(rect.center(), Anchor::Middle, &Text::first_to_fit([sized, name], rect.width() - 6.0));
        });
        left += share;
    }
    let summary = format!("{total} of the host's memory is pinned, in {}.", count(pieces.len(), "piece"));
    let subject = Selection::Memory(newest);
    Some(Card { name: "Pinned on the host".into(), summary, subject, changed, picture: sheet.finish(Paint::Rule) })
}
