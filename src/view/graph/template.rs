//! A captured graph's template, drawn as a card under the commands, since nothing in it has been submitted.

use super::node::SMALLEST_TEXT;
use super::shape::Shape;
use crate::analysis::count;
use crate::log::{GraphNodeKind, GraphTemplate};
use crate::view::Selection;
use crate::view::draw::{Anchor, Group, Paint, Pen, Point, Rect, Svg, Text, point, rect_at};

const NODE: Point = point(132.0, 32.0);
const PITCH: Point = point(148.0, 56.0);
const TITLE: f64 = 44.0;
const NARROWEST: f64 = 340.0;
/// Of a larger template, only the first nodes are drawn.
const MOST_NODES: usize = 24;

/// Each node's middle, from the middle of the card's top. A node stands one row below the lowest that it follows.
fn centres(template: &GraphTemplate) -> Vec<Point> {
    let mut rows: Vec<usize> = Vec::new();
    for node in template.nodes.iter().take(MOST_NODES) {
        rows.push(node.after.iter().filter_map(|&earlier| rows.get(earlier as usize)).max().map_or(0, |row| row + 1));
    }
    let centre = |(index, &row): (usize, &usize)| {
        let abreast = |rows: &[usize]| rows.iter().filter(|&&other| other == row).count() as f64;
        let across = abreast(&rows[..index]) - (abreast(&rows) - 1.0) / 2.0;
        point(across * PITCH.x, TITLE + row as f64 * PITCH.y + NODE.y / 2.0)
    };
    rows.iter().enumerate().map(centre).collect()
}

/// The card's place, if it is centred in a picture `width` wide, at `top`.
pub fn card(template: &GraphTemplate, width: f64, top: f64) -> Rect {
    let reach =
        centres(template).into_iter().fold(point(0.0, TITLE), |reach, at| point(reach.x.max(at.x), reach.y.max(at.y)));
    let own = (2.0 * reach.x + NODE.x + 32.0).max(NARROWEST);
    rect_at(((width - own) / 2.0).max(0.0), top, own, reach.y + NODE.y)
}

pub fn draw(svg: &mut Svg, template: &GraphTemplate, card: Rect) {
    let place = |at: Point| Rect::from_center_size(point(card.center().x + at.x, card.y0 + at.y), (NODE.x, NODE.y));
    let places: Vec<_> = centres(template).into_iter().map(place).collect();
    svg.group(Group { class: "template".into(), ..Group::default() }, |svg| {
        svg.rect(card, 12.0, Pen::fill(Paint::Panel).outlined(Paint::Outline, 1.3).dashed());
        let part =
            if places.len() < template.nodes.len() { format!(", {} drawn", places.len()) } else { String::new() };
        let size = format!("  a template of {}{part}", count(template.nodes.len(), "node"));
        let title = Text::new(14.0).bold(&template.name, Paint::Ink).plain(size, Paint::Muted);
        svg.text(card.origin() + (16.0, 22.0), Anchor::Start, &title.cut(card.width() - 28.0));
        for (node, to) in template.nodes.iter().zip(&places) {
            for from in node.after.iter().filter_map(|&earlier| places.get(earlier as usize)) {
                let (start, end) = (point(from.center().x, from.y1), point(to.center().x, to.y0));
                let turn = to.y0 - 15.0;
                let bends = [point(start.x, turn), point(end.x, turn)].into_iter().filter(|_| start.x != end.x);
                svg.arrow(
                    &[start].into_iter().chain(bends).chain([end]).collect::<Vec<_>>(),
                    Pen::line(Paint::Muted, 1.5),
                );
            }
        }
        for (node, &rect) in template.nodes.iter().zip(&places) {
            let shape = match node.kind {
                GraphNodeKind::Kernel | GraphNodeKind::Fill => Shape::Kernel,
                GraphNodeKind::Copy => Shape::Copy,
                GraphNodeKind::HostTask => Shape::HostWork,
                _ => Shape::Marker,
            };
            let selects = node.line.is_known().then_some(Selection::Line(node.line));
            svg.group(Group { class: "template-node".into(), selects, title: node.label.to_string() }, |svg| {
                shape.draw(svg, rect, Pen::fill(Paint::Lane).outlined(Paint::Outline, 1.3));
                let label = Text::new(15.0).bold(&node.label, Paint::Ink).squeezed(NODE.x - 18.0, SMALLEST_TEXT);
                svg.text(rect.center(), Anchor::Middle, &label);
            });
        }
    });
}
