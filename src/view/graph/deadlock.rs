//! A deadlock's cycle, drawn as a ring under the graph, since threads and locks have no nodes in it.

use crate::log::history::History;
use crate::log::{CommandKind, Lock, WaitLink, Waiter};
use crate::model::Place;
use crate::view::Selection;
use crate::view::draw::{Anchor, Group, Paint, Pen, Rect, Svg, Text, point, rect_at};

const WIDTH: f64 = 400.0;
const BOX: (f64, f64) = (144.0, 52.0);
const PITCH: f64 = 92.0;
const TITLE: f64 = 46.0;
/// A longer ring is shown with a gap.
const LONGEST: usize = 8;

/// The card's place, if it is centred in a picture `width` wide, at `top`.
pub fn card(cycle: &[WaitLink], width: f64, top: f64) -> Rect {
    let rows = cycle.len().min(LONGEST).div_ceil(2) as f64;
    rect_at(((width - WIDTH) / 2.0).max(0.0), top, WIDTH, TITLE + rows * PITCH - 18.0)
}

/// The ring runs clockwise from the top left.
pub fn draw(svg: &mut Svg, history: &History, cycle: &[WaitLink], card: Rect) {
    let shown = cycle.len().min(LONGEST);
    let rows = shown.div_ceil(2);
    let place = |index: usize| {
        let (is_right, row) =
            if (1..=rows).contains(&index) { (true, index - 1) } else { (false, (2 * rows - index) % (2 * rows)) };
        let left = if is_right { card.x1 - 16.0 - BOX.0 } else { card.x0 + 16.0 };
        rect_at(left, card.y0 + TITLE + row as f64 * PITCH, BOX.0, BOX.1)
    };
    svg.group(Group { class: "deadlock".into(), ..Group::default() }, |svg| {
        svg.rect(card, 12.0, Pen::fill(Paint::Panel).outlined(Paint::Error, 1.5));
        let title = Text::new(15.0).bold("Deadlock", Paint::Error).plain("  each waits for the next", Paint::Muted);
        svg.text(card.origin() + (16.0, 23.0), Anchor::Start, &title);
        for (index, link) in cycle.iter().take(shown).enumerate() {
            draw_waiter(svg, history, link, place(index));
            let words = match link.waiter {
                _ if index + 1 == shown && cycle.len() > shown => format!("{} more", cycle.len() - shown),
                Waiter::Lock(_) | Waiter::Accessor(_) => "held by".into(),
                Waiter::Thread(_) | Waiter::Command(_) => "waits for".into(),
            };
            draw_arrow(
                svg,
                place(index),
                place((index + 1) % shown),
                &Text::new(13.0).plain(words, Paint::Error),
                shown == 2,
            );
        }
    });
}

fn draw_waiter(svg: &mut Svg, history: &History, link: &WaitLink, rect: Rect) {
    let line = link.line.is_known().then_some(Selection::Line(link.line));
    let (name, kind, selects) = match link.waiter {
        Waiter::Thread(thread) => (history.thread_label(thread), "thread", line),
        Waiter::Command(command) => (history.label(command), "command", Some(Selection::Command(command))),
        Waiter::Lock(Lock::Context(device)) => {
            (history.place_label(Place::Device(device)).into(), "context lock", line)
        }
        Waiter::Lock(Lock::Stream(queue)) => (history.queue_label(queue), "stream lock", line),
        Waiter::Lock(lock) => (history.lock_label(lock), "mutex", line),
        Waiter::Accessor(command) => match history.command(command).map(|info| info.kind) {
            Some(CommandKind::HostAccess { memory }) => (history.memory_label(memory), "accessor", line),
            _ => (history.label(command), "accessor", line),
        },
    };
    let detail = if link.line.is_known() { format!("{kind} · line {}", link.line) } else { kind.into() };
    svg.group(Group { class: "waiter".into(), selects, title: format!("{name}, {detail}") }, |svg| {
        let is_held = matches!(link.waiter, Waiter::Lock(_) | Waiter::Accessor(_));
        let (radius, fill) = if is_held { (4.0, Paint::Panel) } else { (16.0, Paint::ErrorGround) };
        svg.rect(rect, radius, Pen::fill(fill).outlined(Paint::Error, 1.6));
        let room = rect.width() - 12.0;
        svg.text(
            rect.center() + (0.0, -9.0),
            Anchor::Middle,
            &Text::new(17.0).bold(name, Paint::Ink).squeezed(room, 13.0),
        );
        svg.text(rect.center() + (0.0, 11.0), Anchor::Middle, &Text::new(13.0).plain(detail, Paint::Muted).cut(room));
    });
}

fn draw_arrow(svg: &mut Svg, from: Rect, to: Rect, label: &Text, is_pair: bool) {
    let (start, end, pen) = (from.center(), to.center(), Pen::line(Paint::Error, 2.2));
    let (leaving, arriving) = if start.x < end.x { (from.x1, to.x0) } else { (from.x0, to.x1) };
    if from == to {
        let (upper, lower, turn) = (start.y - 12.0, start.y + 12.0, from.x1 + 36.0);
        svg.arrow(&[point(from.x1, upper), point(turn, upper), point(turn, lower), point(from.x1, lower)], pen);
        svg.text(point(turn + 8.0, start.y), Anchor::Start, label);
    } else if start.y == end.y {
        let side = if start.x < end.x { -1.0 } else { 1.0 };
        let y = start.y + if is_pair { side * 8.0 } else { 0.0 };
        svg.arrow(&[point(leaving, y), point(arriving, y)], pen);
        svg.text(point(leaving.midpoint(arriving), y + side * 13.0), Anchor::Middle, label);
    } else {
        let (leaves_at, arrives_at) = if start.y < end.y { (from.y1, to.y0) } else { (from.y0, to.y1) };
        let tail = if start.x == end.x {
            vec![point(start.x, leaves_at)]
        } else {
            vec![point(leaving, start.y), point(end.x, start.y)]
        };
        svg.arrow(&[&tail[..], &[point(end.x, arrives_at)]].concat(), pen);
        svg.text(point(end.x + 9.0, leaves_at.midpoint(arrives_at)), Anchor::Start, label);
    }
}
