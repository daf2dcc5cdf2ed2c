//! The graph, the timeline and the memory cards as on screen, each as an SVG file that needs nothing else.

use crate::analysis::describe;
use crate::log::Step;
use crate::log::history::State;
use crate::view::draw::{Anchor, Paint, Svg, Text, Theme, point, rect_at};
use crate::view::graph::{GraphView, Options, Request};
use crate::view::memory::MemoryView;
use crate::view::timeline::{Timeline, TimelinePicture, Zoom};

const MARGIN: f64 = 16.0;
/// Of a taller graph, only the part around the step's action is drawn.
const TALLEST: f64 = 40_000.0;
const CARD_WIDTH: f64 = 420.0;
const TIMELINE_WIDTH: f64 = 1100.0;
const CARDS_ABREAST: usize = 3;

fn request<'a>(state: State<'a>, options: &Options) -> Request<'a> {
    Request { state, options: Options { panel: None, ..*options }, selection: None, source: "" }
}

pub(super) fn is_cropped(state: State, options: &Options) -> bool {
    GraphView::default().extent(request(state, options)).height > TALLEST
}

pub fn graph(state: State, options: &Options) -> String {
    let (mut view, request) = (GraphView::default(), request(state, options));
    let extent = view.extent(request);
    let height = extent.height.min(TALLEST);
    let top = (extent.focus.map_or(0.0, |focus| focus.y1) - height / 2.0).clamp(0.0, extent.height - height);
    let mut svg = Svg::at(Theme::File, point(-MARGIN, top - MARGIN));
    let window = rect_at(0.0, top, extent.width, height);
    let scene = view.scene(request, window, top + height, Theme::File);
    for item in &scene.items {
        svg.place(item.rect.origin(), &item.markup);
    }
    let mut pen = point(0.0, top + height + 12.0);
    for sign in scene.signs.within(window) {
        let (text, sign) = (Text::new(13.0).plain(sign.meaning(), Paint::Muted), sign.picture(Theme::File));
        if pen.x + sign.width + 6.0 + text.width() > extent.width {
            pen = point(0.0, pen.y + 24.0);
        }
        svg.place(pen, &sign.markup);
        svg.text(pen + (sign.width + 6.0, sign.height / 2.0), Anchor::Start, &text);
        pen.x += sign.width + text.width() + 22.0;
    }
    if height < extent.height {
        pen = point(0.0, pen.y + 24.0);
        svg.text(
            pen + (0.0, 10.0),
            Anchor::Start,
            &Text::new(13.0).bold("Only part of this graph is drawn.", Paint::Ink),
        );
    }
    let title = format!("Command graph at step {}. {}", state.step(), describe(state));
    svg.into_picture(extent.width + 2.0 * MARGIN, pen.y - top + 20.0 + 2.0 * MARGIN).document(&title)
}

pub fn timeline(state: State) -> String {
    let mut timeline = Timeline::default();
    timeline.catch_up(state.history(), Step::MAX);
    let TimelinePicture { axis, rows, summary } =
        timeline.picture(state, None, Zoom::default(), TIMELINE_WIDTH, Theme::File);
    let (mut svg, bottom) = (Svg::new(Theme::File), MARGIN + axis.height + rows.height + MARGIN);
    svg.place(point(MARGIN, MARGIN), &axis.markup);
    svg.place(point(MARGIN, MARGIN + axis.height), &rows.markup);
    let caption = format!("Times are {}.", state.history().source().provenance());
    svg.text(point(MARGIN, bottom), Anchor::Start, &Text::new(13.0).plain(caption, Paint::Muted));
    svg.into_picture(TIMELINE_WIDTH + 2.0 * MARGIN, bottom + MARGIN).document(&format!("Timeline. {summary}"))
}

pub fn memory(state: State) -> String {
    let cards = MemoryView::default().cards(state, None, point(CARD_WIDTH, f64::INFINITY), Theme::File);
    let (mut svg, mut top) = (Svg::new(Theme::File), MARGIN);
    for row in cards.chunks(CARDS_ABREAST) {
        (0..).zip(row).for_each(|(column, card)| {
            svg.place(point(MARGIN + f64::from(column) * (CARD_WIDTH + MARGIN), top), &card.picture.markup)
        });
        top += row.iter().map(|card| card.picture.height).fold(0.0, f64::max) + MARGIN;
    }
    let caption = match state.history().source() {
        source if source.knows_lines() => "Capacities and addresses are simulated.".into(),
        source if source.knows_sizes() => format!("From a {source}."),
        source => format!("A {source} holds no sizes."),
    };
    svg.text(point(MARGIN, top), Anchor::Start, &Text::new(12.0).plain(caption, Paint::Muted));
    let width = cards.len().clamp(1, CARDS_ABREAST) as f64 * (CARD_WIDTH + MARGIN) + MARGIN;
    svg.into_picture(width, top + MARGIN).document(&format!("Device memory at step {}", state.step()))
}
