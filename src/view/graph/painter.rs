//! Turns lanes, nodes and routed edges into the items of a scene.

use super::edge_cache::EdgeCache;
use super::frame::{NAMES, ROW};
use super::labels::{LABEL_HEIGHT, LabelRoom};
use super::layout::{NodeIndex, Placed};
use super::legend::Sign;
use super::links::Link;
use super::node::{Look, SMALLEST_TEXT};
use super::pills::{Extras, Tie, TieKind};
use super::route::Route;
use super::scene::{Item, Layer, Request, Scene};
use crate::analysis::{Sentence, why_edge, why_relinked};
use crate::log::history::{CleanupPhase, History, LaunchGroup};
use crate::log::{Cause, Step, Waiter};
use crate::view::Selection;
use crate::view::draw::{Anchor, Group, Paint, Pen, Point, Rect, Svg, Text, Theme, point, rect_at};
use std::collections::BTreeMap;

pub struct Painter<'a> {
    pub request: Request<'a>,
    pub placed: Placed<'a>,
    pub theme: Theme,
    pub window: Rect,
    pub room: LabelRoom,
    pub edges: &'a mut EdgeCache,
    pub scene: Scene,
}

impl<'a> Painter<'a> {
    fn history(&self) -> &'a History {
        self.request.state.history()
    }

    pub fn add(&mut self, layer: Layer, key: String, rect: Rect, draw: impl FnOnce(&mut Svg)) {
        let mut svg = Svg::at(self.theme, rect.origin());
        draw(&mut svg);
        self.scene.items.push(Item { key, layer, rect, markup: svg.into_markup() });
    }

    pub fn lanes(&mut self, floor: f64) {
        let (history, window) = (self.history(), self.window);
        for lane in
            self.placed.frame().lanes.iter().filter(|lane| lane.left < window.x1 && window.x0 < lane.left + lane.width)
        {
            let (top, bottom) = ((window.y0 - ROW).max(0.0), floor.min(window.y1 + ROW));
            let rect = rect_at(lane.left, top, lane.width, bottom - top);
            // The panel keeps the names in a band of its own.
            let is_named = top == 0.0 && self.theme == Theme::File;
            let name = if is_named { self.placed.frame().lane_name(history, lane) } else { String::new() };
            let name = Text::new(15.0).bold(name, Paint::Ink).cut(lane.width - 28.0);
            self.add(Layer::Lanes, format!("lane {} {top}", lane.left), rect, |svg| {
                svg.rect(rect, 12.0, Pen::fill(Paint::Lane));
                svg.text(point(rect.x0 + 14.0, NAMES / 2.0 + 4.0), Anchor::Start, &name);
            });
        }
    }

    /// Draws a frame round the nodes of each launch of a captured graph.
    pub fn launches(&mut self, visible: &[NodeIndex]) {
        let (history, placed) = (self.history(), self.placed);
        let mut groups: BTreeMap<Step, (&LaunchGroup, Rect)> = BTreeMap::new();
        for node in visible.iter().map(|&index| &placed.nodes[index]) {
            let Some(launch) = node.members(placed.newest).last().and_then(|&last| history.launch_group(last)) else {
                continue;
            };
            let (_, all) = groups.entry(launch.step).or_insert((launch, node.rect));
            *all = all.union(node.rect);
        }
        for (step, (launch, nodes)) in groups {
            let (frame, selects) = (nodes.inflate(12.0, 8.0), Some(Selection::Event(step)));
            let title = format!("Launch {} of {}. Click for its template.", launch.number, launch.name);
            let group = |class: &str| Group { class: class.into(), selects, title: title.clone() };
            let pen = Pen::fill(Paint::Panel).outlined(Paint::Outline, 1.2).dashed().faded(0.8);
            self.add(Layer::Frames, format!("launch {step}"), frame, |svg| {
                svg.group(group("launch"), |svg| svg.rect(frame, 14.0, pen));
            });
            // It keeps to the left of the edge that comes in at the first node's middle.
            let named = |name: &str| Text::new(SMALLEST_TEXT).bold(format!("{name}#{}", launch.number), Paint::Muted);
            let text = Text::first_to_fit([named(&format!("{} ", launch.name)), named("launch "), named("")], 88.0);
            let label = rect_at(frame.x0 + 4.0, frame.y0 - 9.0, text.width() + 6.0, LABEL_HEIGHT);
            self.room.reserve(label);
            self.add(Layer::Labels, format!("launch name {step}"), label, |svg| {
                svg.group(group("launch-name"), |svg| {
                    svg.rect(label, 4.0, Pen::fill(Paint::Lane));
                    svg.text(label.center(), Anchor::Middle, &text);
                });
            });
        }
    }

    pub fn nodes(&mut self, visible: &[NodeIndex], extras: &Extras) {
        let (Request { state, selection, .. }, history, placed) = (self.request, self.history(), self.placed);
        let (cleanup, now) = (self.request.cleanup(), state.event().and_then(|event| event.command()));
        let named: Vec<_> =
            now.into_iter().chain(selection.into_iter().flat_map(|selection| selection.commands(state))).collect();
        let races = || extras.ties.iter().filter(|tie| tie.is_missing());
        for &index in visible {
            let node = &placed.nodes[index];
            let members = node.members(placed.newest);
            // A folded node shows the command that the step or the selection is about, or else its latest.
            let shown = named.iter().find(|named| members.binary_search(named).is_ok()).or(members.last());
            let Some(info) = shown.and_then(|&shown| history.command(shown)) else { continue };
            let is_in_cycle = state
                .deadlock()
                .unwrap_or_default()
                .iter()
                .any(|link| link.waiter == Waiter::Command(info.id) || link.waiter == Waiter::Accessor(info.id));
            let look = Look {
                kind: self.request.options.kind,
                state,
                info: &info,
                rect: node.rect,
                repeats: members.len(),
                cleanup,
                is_revived: self.request.options.revives,
                is_selected: selection.is_some_and(|selection| selection.covers(state, &info)),
                is_at_fault: is_in_cycle || races().any(|race| race.from == node.rect || race.to == node.rect),
            };
            self.scene.signs.0.extend(look.signs().map(|sign| (sign, node.rect)));
            if now == Some(info.id) {
                // Under the edges, so that it hides no arrowhead.
                self.add(Layer::Trails, format!("halo {}", info.id.0), node.rect, |svg| look.draw_halo(svg));
            }
            self.add(Layer::Nodes, format!("node {}", members[0].0), node.rect, |svg| look.draw(svg));
        }
    }

    /// The route with its far ends brought in, as a browser is slow to draw a line that is miles long.
    fn clipped(&self, route: &Route) -> (Route, Rect) {
        let reach = self.window.inflate(0.0, 2.0 * ROW);
        let route: Route = route.iter().map(|at| point(at.x, at.y.clamp(reach.y0, reach.y1))).collect();
        let rect =
            route.iter().map(|&at| Rect::from_points(at, at)).reduce(|all, rect| all.union(rect)).unwrap_or_default();
        (route, rect)
    }

    pub fn link(&mut self, link: &Link, route: &Route) {
        let (state, history) = (self.request.state, self.history());
        let is_relinking = link.is_relinked()
            && state.cleanup().is_some_and(|cleanup| {
                let is_fresh = |on| state.last_visit(on).is_some_and(|visit| visit.step > cleanup.began);
                cleanup.phase > CleanupPhase::Walk
                    && link.edges.iter().any(|live| live.is_relinked() && is_fresh(live.edge.on))
            });
        let is_faint = link.is_faint && !link.is_selected && !is_relinking;
        let width = if link.is_selected || is_relinking {
            2.4
        } else if is_faint {
            1.4
        } else {
            1.8
        };
        let pen = Pen::line(link.paint(history), width).faded(if is_faint && !link.is_walked { 0.33 } else { 1.0 });
        let pen = if link.is_choice() { pen.dashed() } else { pen };
        let (clipped, rect) = self.clipped(route);
        // An edge that takes another way is another item, so it fades in while its nodes glide.
        let key =
            format!("{} {}{}", link.user.0, link.chief().target.0, clipped.iter().map(spelled).collect::<String>());
        self.scene.signs.0.extend(link.is_choice().then_some((Sign::Choice, rect.inflate(1.0, 1.0))));
        if link.is_walked || is_relinking {
            self.scene.signs.0.push((Sign::Walked, rect.inflate(1.0, 1.0)));
            self.add(Layer::Trails, format!("trail {key}"), rect, |svg| {
                svg.line(&clipped, 14.0, Pen::line(Paint::Walk, 11.0))
            });
        }
        let selects = Some(link.selects());
        let layer = if link.is_faint { Layer::FaintEdges } else { Layer::Edges };
        let (key, svg) = (format!("{layer} {key}"), Svg::at(self.theme, rect.origin()));
        let drawn = (link.clone(), clipped.clone(), pen);
        let markup = self.edges.markup(&key, drawn, || draw_edge(svg, history, link, &clipped, pen));
        self.scene.items.push(Item { key, layer, rect, markup });
        // In a queue's own lane its order goes without saying, as does a captured graph's inside its frame.
        let cause = link.chief().edge.cause;
        let is_plain = cause == Cause::Graph || cause == Cause::QueueOrder && self.request.options.is_program();
        if !is_faint && !is_plain {
            self.label(route, link.labels(history), selects);
        }
    }

    pub fn tie(&mut self, tie: &Tie, route: &Route, is_first: bool) {
        let (clipped, rect) = self.clipped(route);
        let key = format!("tie{}", clipped.iter().map(spelled).collect::<String>());
        if let TieKind::Missing(index) = tie.kind {
            let selects = Some(Selection::Finding(index));
            let title = Sentence::quoting(&self.history().findings()[index].1.message).to_string();
            self.add(Layer::Edges, format!("{key} {index}"), rect, |svg| {
                svg.group(Group { class: "missing-edge".into(), selects, title }, |svg| {
                    svg.line(&clipped, 14.0, Pen::line(Paint::ErrorGround, 11.0));
                    svg.arrow(&clipped, Pen::line(Paint::Error, 2.4).dotted());
                });
            });
            let labels = ["missing edge", "missing"].map(|words| Text::new(13.0).bold(words, Paint::Error));
            return self.label(route, labels.into(), selects);
        }
        self.add(Layer::Trails, key, rect, |svg| {
            if tie.kind == TieKind::WalkRoot {
                svg.line(&clipped, 14.0, Pen::line(Paint::Walk, 11.0));
            }
            svg.line(&clipped, 14.0, Pen::line(Paint::Warning, 1.6).dotted());
        });
        if tie.kind == TieKind::WalkRoot && is_first {
            self.label(route, vec![Text::new(13.0).plain("the walk starts here", Paint::Muted)], None);
        }
    }

    /// Draws the first of `texts` that finds room.
    fn label(&mut self, route: &Route, texts: Vec<Text>, selects: Option<Selection>) {
        let Some((rect, text)) =
            texts.into_iter().find_map(|text| Some((self.room.take(route, text.width() + 4.0)?, text)))
        else {
            return;
        };
        self.add(Layer::Labels, format!("label{}", spelled(&rect.origin())), rect, |svg| {
            svg.group(Group { class: "edge-label".into(), selects, title: String::new() }, |svg| {
                svg.rect(rect.inflate(0.0, -1.0), 4.0, Pen::fill(Paint::Lane).faded(0.9));
                svg.text(rect.center(), Anchor::Middle, &text);
            });
        });
    }
}

fn draw_edge(mut svg: Svg, history: &History, link: &Link, route: &Route, pen: Pen) -> String {
    let title = history.command(link.user).map(|user| match link.chief() {
        live if live.is_relinked() => why_relinked(history, &user, live.target).to_string(),
        live => why_edge(history, &user, &live.edge).to_string(),
    });
    let class = format!("edge {}{}", link.chief().edge.cause, if link.is_relinked() { " relinked" } else { "" });
    svg.group(Group { class, selects: Some(link.selects()), title: title.unwrap_or_default() }, |svg| {
        // Something wide enough to click on.
        svg.line(route, 0.0, Pen::line(Paint::Lane, 12.0).faded(0.0));
        svg.arrow(route, pen);
    });
    svg.into_markup()
}

fn spelled(at: &Point) -> String {
    format!(" {},{}", at.x as i64, at.y as i64)
}
