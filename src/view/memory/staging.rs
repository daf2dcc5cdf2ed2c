//! The two staging buffers: while a chunk enters one, the chunk before leaves the other.

use super::Card;
use super::device::capacity_bar;
use crate::log::CommandKind;
use crate::log::history::State;
use crate::model::{Bytes, Place};
use crate::view::Selection;
use crate::view::draw::{Anchor, Group, Paint, Pen, Rect, Sheet, Text, Theme, point, rect_at};

const END_WIDTH: f64 = 58.0;

/// It shows the latest copy to have used them, unless that was one chunk and is over.
pub fn card(state: State, width: f64, theme: Theme) -> Option<Card> {
    let history = state.history();
    let (changed, command) = state.latest_staged_copy()?;
    let info = history.command(command)?;
    let CommandKind::Copy(copy) = &info.kind else { return None };
    let (chunks, paint, subject) = (copy.route.chunks()?, Paint::of(history, copy.memory), Selection::Command(info.id));
    let entering =
        state.staging(info.id).filter(|_| state.times(info.id).end_ns.is_none()).map(|staging| staging.chunk);

    if entering.is_none() && chunks < 2 {
        return None;
    }

    let mut sheet = Sheet::new(theme, width);
    let size = Text::new(13.0).plain(format!("2 × {}", Bytes(history.settings().staging_size)), Paint::Muted);
    sheet.line(0.0, Text::new(15.0).bold("Staging buffers", Paint::Ink), &size, Some(subject));
    let band = sheet.band(8.0, 62.0);
    let end = |left| rect_at(left, band.y0, END_WIDTH, band.height());
    let (source, destination) = (end(band.x0), end(band.x1 - END_WIDTH));
    for (rect, place) in [(source, copy.from), (destination, copy.to)] {
        let name = if place == Place::Host { "pageable" } else { history.place_label(place) };
        sheet.svg.rect(rect, 6.0, Pen::fill(Paint::Lane));
        sheet.svg.text(rect.center(), Anchor::Middle, &Text::new(12.0).plain(name, Paint::Ink).cut(END_WIDTH - 4.0));
    }
    for (buffer, name) in [(0, "A"), (1, "B")] {
        let y = band.y0 + 14.0 + 34.0 * buffer as f64;
        let rect =
            Rect::from_center_size(point(band.center().x, y), ((destination.x0 - source.x1 - 32.0).min(130.0), 28.0));
        let filling = entering.filter(|chunk| chunk % 2 == buffer);
        let draining = entering.and_then(|chunk| chunk.checked_sub(1)).filter(|chunk| chunk % 2 == buffer);
        let (class, pen, ink) = match (filling, draining) {
            (Some(_), _) => ("filling", Pen::fill(paint), Paint::Panel),
            (_, Some(_)) => ("draining", Pen::fill(paint.tint()).outlined(paint, 1.3), paint),
            _ => ("idle", Pen::line(Paint::Outline, 1.2).dotted(), Paint::Muted),
        };
        let contents = filling.or(draining).map_or(String::new(), |chunk| format!(" #{}", chunk + 1));
        sheet.svg.group(Group { class: format!("staging {class}"), ..Group::default() }, |svg| {
            svg.rect(rect, 6.0, pen);
            let text = Text::new(13.0).bold(name, ink).plain(contents, ink);
            svg.text(rect.center(), Anchor::Middle, &text.squeezed(rect.width() - 6.0, 12.0));
            for (is_busy, from, to) in
                [(filling.is_some(), source.x1, rect.x0), (draining.is_some(), rect.x1, destination.x0)]
            {
                let pen = if is_busy { Pen::line(paint, 2.2) } else { Pen::line(Paint::Rule, 1.2) };
                svg.arrow(&[point(from + 2.0, y), point(to - 1.0, y)], pen);
            }
        });
    }
    let summary = entering
        .map_or(format!("{chunks} of {chunks} chunks moved"), |chunk| format!("chunk {} of {chunks}", chunk + 1));
    let label = Text::new(12.0).bold(history.label_of(&info).to_string(), paint);
    sheet.line(6.0, label, &Text::new(12.0).plain(&summary, Paint::Muted), Some(subject));
    capacity_bar(&mut sheet, entering.unwrap_or(chunks), chunks, paint);
    Some(Card { name: "Staging buffers".into(), summary, subject, changed, picture: sheet.finish(Paint::Rule) })
}
