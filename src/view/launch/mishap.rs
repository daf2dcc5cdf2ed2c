//! The very threads and the element of a race or an overrun.

use super::{Rows, Section, TEXT, array_name, array_paint, capitalised, cell};
use crate::analysis::{Sentence, Style, say};
use crate::log::History;
use crate::log::launch::{LaunchRecord, Mishap, ThreadAccess};
use crate::view::draw::{Anchor, Group, Paint, Pen, Svg, Text, Theme, grouped, point, rect_at};
use std::collections::BTreeSet;

const HEIGHT: f64 = 26.0;
const FALL: f64 = 34.0;

/// The element and its neighbours, with the nearest ones that exist. None stands for a gap.
fn neighbourhood(element: i64, length: i64) -> Vec<Option<i64>> {
    let nearest = element.clamp(0, (length - 1).max(0));
    let inside = (nearest - 2..=nearest + 2).filter(|index| (0..length).contains(index));
    let indices: Vec<i64> = inside.chain([element]).collect::<BTreeSet<_>>().into_iter().collect();
    let runs: Vec<Vec<_>> =
        indices.chunk_by(|a, b| a + 1 == *b).map(|run| run.iter().copied().map(Some).collect()).collect();
    runs.join(&None)
}

pub fn section(history: &History, record: &LaunchRecord, mishap: &Mishap, width: f64) -> Option<Section> {
    let array = record.arrays.get(usize::from(mishap.array))?;
    let size = i64::from(array.element_bytes.max(1));
    let (element, length) = (mishap.offset.div_euclid(size), array.bytes.cast_signed() / size);
    let is_inside = (0..length).contains(&element);
    let (dialect, words) = (record.dialect, record.dialect.kernel_words());
    let who = |access: &ThreadAccess| {
        let (thread, block) =
            (dialect.position(access.thread, record.block), dialect.position(access.block, record.grid));
        format!("{} {thread} of {} {block}", words.thread, words.block)
    };

    let (mut svg, rows) = (Svg::new(Theme::Page), Rows::new(dialect, width));
    let threads = rows.add(&mut svg, words.thread, 1.0, HEIGHT);
    let (elements, cells) = (rows.add(&mut svg, "element", threads.y1 + FALL, HEIGHT), neighbourhood(element, length));
    let mut target = elements;
    for (index, &shown) in cells.iter().enumerate() {
        let (rect, paint) = (cell(elements, index, cells.len()), array_paint(history, array));
        let fault = Pen::fill(Paint::ErrorGround).outlined(Paint::Error, 1.8);
        let (class, pen, ink) = match shown {
            None => ("gap", Pen::fill(Paint::Panel), Paint::Muted),
            Some(shown) if shown == element => {
                ("culprit", if is_inside { fault } else { fault.dashed() }, Paint::Error)
            }
            Some(_) => ("element", Pen::fill(paint.tint()), paint),
        };
        target = if shown == Some(element) { rect } else { target };
        svg.group(Group { class: class.into(), ..Group::default() }, |svg| {
            svg.rect(rect, 4.0, pen);
            let text = Text::new(TEXT).bold(shown.map_or("…".into(), |shown| shown.to_string()), ink);
            svg.text(rect.center(), Anchor::Middle, &text.cut(rect.width()));
        });
    }
    for (index, access) in mishap.threads.iter().enumerate() {
        let room = cell(threads, index, mishap.threads.len());
        let alone = format!("{} {}", words.thread, dialect.position(access.thread, record.block));
        let wordings = [who(access), alone].map(|words| Text::new(TEXT).bold(words, Paint::Ink));
        let text = Text::first_to_fit(wordings, room.width() - 6.0);
        let own = (text.width() + 20.0).min(room.width());
        let rect = rect_at((target.center().x - own / 2.0).min(room.x1 - own).max(room.x0), room.y0, own, HEIGHT);
        // Two threads come down side by side.
        let x = target.center().x + 14.0 * (index as f64 - (mishap.threads.len() - 1) as f64 / 2.0);
        let (start, turn) = (x.max(rect.x0 + 8.0).min(rect.x1 - 8.0), rect.y1 + 12.0);
        let bends = [point(start, turn), point(x, turn)].into_iter().filter(|_| start != x);
        let way: Vec<_> = [point(start, rect.y1)].into_iter().chain(bends).chain([point(x, target.y0)]).collect();
        svg.arrow(&way, Pen::line(Paint::Error, 1.8));
        svg.rect(rect, 6.0, Pen::fill(Paint::Chip).outlined(Paint::Outline, 1.0));
        svg.text(rect.center(), Anchor::Middle, &text);
    }

    let acts = mishap
        .threads
        .iter()
        .map(|access| say!("{} {} it on line {}", who(access), access.access.to_string(), access.line));
    let extent =
        (!is_inside).then(|| say!("The array has {} elements, counted from 0.", grouped(length.cast_unsigned())));
    let code = capitalised(&mishap.code.to_string().replace('_', " "));
    Some(Section {
        heading: say!(
            "{} at {}{}",
            Sentence::styled(code, Style::Strong),
            array_name(history, array),
            format!("[{element}]")
        ),
        picture: svg.into_picture(width, elements.y1 + 1.0),
        caption: say!("{}.", Sentence::list(acts)).capitalised().then(extent),
        line: mishap.threads.first().map(|access| access.line),
    })
}
