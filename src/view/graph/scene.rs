//! Draws the part of the graph that is in view.

use super::frame::{self, Frame, HEADER, ROW};
use super::labels::LabelRoom;
use super::layout::{Layout, NodeIndex, Placed};
use super::links::{Link, Linker};
use super::node::Look;
use super::pills::{Extras, Tie, TieKind, is_race};
use super::route::{Route, Wire, route_all};
use super::{Options, Overview, deadlock};
use crate::analysis::{why_edge, why_relinked};
use crate::log::history::{CleanupPhase, History, State};
use crate::log::{Step, Waiter};
use crate::model::{CommandId, Place};
use crate::view::draw::{Anchor, Group, Paint, Pen, Point, Rect, Svg, Text, Theme, point};
use crate::view::{Selection, current_command};

/// From the bottom up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "kebab-case")]
pub enum Layer {
    Lanes,
    Trails,
    FaintEdges,
    Edges,
    Nodes,
    Labels,
}

/// A piece of the picture. One with the same key at the next step is the same thing, so it can glide.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub key: String,
    pub layer: Layer,
    /// The room that it takes. The markup's origin is this rectangle's corner.
    pub rect: Rect,
    pub markup: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub items: Vec<Item>,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub state: State<'a>,
    pub options: Options,
    pub selection: Option<Selection>,
    /// The program's text, or nothing.
    pub source: &'a str,
}

/// The whole picture in outline, which is what a camera needs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extent {
    pub width: f64,
    pub height: f64,
    /// The height that the picture reaches at other steps, as far as was looked ahead.
    pub usual_height: f64,
    /// Where the action is.
    pub focus: Option<Rect>,
    /// Where the selected things are.
    pub selected: Option<Rect>,
    /// Each lane's name and left side.
    pub lanes: Vec<(String, f64)>,
}

/// Keeps what is dear to work out from one step to the next. It serves one run.
#[derive(Default)]
pub struct GraphView {
    planned_for: Option<(Options, bool, Step)>,
    usual_rows: u32,
    epoch: Step,
    layout: Layout,
    routed: (Vec<Wire>, Vec<Rect>, Vec<Route>),
}

impl Request<'_> {
    /// A selected race is shown among ghosts if cleanup has taken one of its ends.
    fn options(&self) -> Options {
        let Some(Selection::Finding(index)) = self.selection else { return self.options };
        let race = self.state.history().findings().get(index).filter(|(_, finding)| is_race(finding));
        let is_gone =
            |&command: &CommandId| self.state.command_state(command).is_some() && !self.state.is_live(command);
        Options {
            ghosts: self.options.ghosts || race.is_some_and(|(_, race)| race.commands.iter().any(is_gone)),
            ..self.options
        }
    }
}

impl GraphView {
    fn update(&mut self, request: Request) {
        let (state, history, options) = (request.state, request.state.history(), request.options());
        // While a run is recorded, its lanes are planned anew only each time that the log has doubled.
        let length =
            if history.summary().is_some() { history.last_step() } else { history.last_step().next_power_of_two() };
        let folds = options.folds(history);
        let before = self.planned_for.replace((options, folds, length));
        let mut is_stale = std::mem::replace(&mut self.epoch, options.epoch(state)) != self.epoch;
        let mut frame = self.layout.frame.clone();
        if before != self.planned_for {
            let samples = frame::samples(history, options);
            frame = Frame::plan(history, options, &samples);
            let rows = samples.into_iter().map(|sample| {
                let mut layout = Layout::new(frame.clone(), folds);
                sample.into_iter().for_each(|outline| layout.add(history, outline));
                layout.up_to(Some(layout.next)).rows()
            });
            self.usual_rows = rows.max().unwrap_or(0);
            frame.spread(self.usual_rows);
            is_stale |=
                frame != self.layout.frame || before.is_none_or(|before| (before.0, before.1) != (options, folds));
        }
        if is_stale {
            self.layout = Layout::new(frame, folds);
        }
        options.members(state, self.layout.next).for_each(|outline| self.layout.add(history, outline));
    }

    pub fn extent(&mut self, request: Request) -> Extent {
        self.update(request);
        let (state, history) = (request.state, request.state.history());
        let placed = placed(&self.layout, state);
        let extras = Extras::new(state, placed, request.source, request.selection);
        let rect_of = |command| placed.node_of(history, command).map(|index| placed.nodes[index].rect);
        let ring = deadlock_card(state, placed, &extras);
        let missing = extras.ties.iter().find(|tie| tie.is_missing());
        let changed = current_command(state).and_then(rect_of).or(placed.nodes.last().map(|node| node.rect));
        let selected = request.selection.map(|selection| selection.commands(state)).unwrap_or_default();
        let selected = selected.into_iter().filter_map(rect_of).reduce(Rect::union);
        let is_finding = matches!(request.selection, Some(Selection::Finding(_)));
        Extent {
            width: placed.frame().width().max(ring.map_or(0.0, |ring| ring.right)),
            height: ring.map_or(drawn_height(placed, &extras), |ring| ring.bottom + 14.0),
            usual_height: Frame::height(self.usual_rows.max(2)),
            focus: ring.or(changed),
            selected: ring.or(missing.map(|tie| tie.from.union(tie.to))).filter(|_| is_finding).or(selected),
            lanes: placed
                .frame()
                .lanes
                .iter()
                .map(|lane| (history.place_label(lane.place).into(), lane.left))
                .collect(),
        }
    }

    pub fn overview(&mut self, request: Request) -> Overview {
        self.update(request);
        Overview::new(placed(&self.layout, request.state))
    }

    /// Whatever lies within `window`. The lanes reach down to `floor`.
    pub fn scene(&mut self, request: Request, window: Rect, floor: f64, theme: Theme) -> Scene {
        self.update(request);
        let Request { state, selection, .. } = request;
        let placed = placed(&self.layout, state);
        let (visible, cleanup) = (placed.within(window), state.cleanup());
        let extras = Extras::new(state, placed, request.source, selection);
        let links = Linker { state, placed, options: request.options(), cleanup, selection }.links(&visible);

        let rect = |index: NodeIndex| placed.nodes[index].rect;
        let obstacles: Vec<_> =
            visible.iter().map(|&index| rect(index)).chain(extras.pills.iter().map(|pill| pill.rect)).collect();
        let wire = |link: &Link| {
            let colour = if let Paint::Buffer(colour) = link.paint(state.history()) { colour } else { 0 };
            let look = colour * 4 + u32::from(link.is_faint) * 2 + u32::from(link.is_choice());
            Wire { from: rect(link.from), to: rect(link.to), look, is_faint: link.is_faint, stands_out: false }
        };
        let tie_wire = |tie: &Tie| {
            let stands_out = tie.is_missing();
            Wire { from: tie.from, to: tie.to, look: u32::MAX - u32::from(stands_out), is_faint: false, stands_out }
        };
        // A missing edge is the point of its picture, so it has the first choice of way.
        let (missing, awaited): (Vec<&Tie>, Vec<&Tie>) = extras.ties.iter().partition(|tie| tie.is_missing());
        let wires = missing.iter().copied().map(tie_wire).chain(links.iter().map(wire));
        let wires: Vec<_> = wires.chain(awaited.iter().copied().map(tie_wire)).collect();
        if self.routed.0 != wires || self.routed.1 != obstacles {
            let routes = route_all(&wires, &obstacles, &placed.frame().gutters());
            self.routed = (wires, obstacles, routes);
        }
        let (wires, obstacles, routes) = &self.routed;
        let (missing_routes, rest) = routes.split_at(missing.len());
        let (link_routes, awaited_routes) = rest.split_at(links.len());

        let room = Rect {
            left: 0.0,
            top: window.top.max(HEADER),
            right: placed.frame().width(),
            bottom: window.bottom.min(floor),
        };
        let room = LabelRoom::new(room, obstacles, wires, routes);
        let mut painter = Painter { request, placed, theme, window, room, items: Vec::new() };
        painter.lanes(floor);
        painter.nodes(&visible, &extras);
        missing.iter().zip(missing_routes).for_each(|(tie, route)| painter.tie(tie, route, true));
        (0..)
            .zip(awaited.iter().zip(awaited_routes))
            .for_each(|(index, (tie, route))| painter.tie(tie, route, index == 0));
        // The selected edges have the first choice of room for their labels.
        let mut routed: Vec<_> = links.iter().zip(link_routes).collect();
        routed.sort_by_key(|(link, _)| !link.is_selected);
        routed.into_iter().for_each(|(link, route)| painter.link(link, route));
        for pill in &extras.pills {
            painter.add(Layer::Nodes, pill.key.clone(), pill.rect, |svg| pill.draw(svg));
        }
        if let Some((cycle, card)) = state.deadlock().zip(deadlock_card(state, placed, &extras)) {
            painter.add(Layer::Nodes, "deadlock".into(), card, |svg| deadlock::draw(svg, state.history(), cycle, card));
        }
        painter.items.sort_by_key(|item| item.layer);
        Scene { items: painter.items }
    }
}

fn placed<'a>(layout: &'a Layout, state: State) -> Placed<'a> {
    layout.up_to(state.submitted_commands().next_back().map(|outline| outline.id))
}

fn drawn_height(placed: Placed, extras: &Extras) -> f64 {
    let pill_rows = extras.pills.iter().map(|pill| Frame::row_at(pill.rect.top) + 1);
    // A missing edge between nodes of the last row runs under them.
    let underpass = if extras.ties.iter().any(Tie::is_missing) { ROW / 3.0 } else { 0.0 };
    Frame::height(pill_rows.fold(placed.rows().max(1), u32::max)) + underpass
}

fn deadlock_card(state: State, placed: Placed, extras: &Extras) -> Option<Rect> {
    Some(deadlock::card(state.deadlock()?, placed.frame().width(), drawn_height(placed, extras) + 4.0))
}

struct Painter<'a> {
    request: Request<'a>,
    placed: Placed<'a>,
    theme: Theme,
    window: Rect,
    room: LabelRoom,
    items: Vec<Item>,
}

impl<'a> Painter<'a> {
    fn history(&self) -> &'a History {
        self.request.state.history()
    }

    fn add(&mut self, layer: Layer, key: String, rect: Rect, draw: impl FnOnce(&mut Svg)) {
        let mut svg = Svg::at(self.theme, rect.corner());
        draw(&mut svg);
        self.items.push(Item { key, layer, rect, markup: svg.into_markup() });
    }

    fn lanes(&mut self, floor: f64) {
        let (history, window) = (self.history(), self.window);
        for lane in self
            .placed
            .frame()
            .lanes
            .iter()
            .filter(|lane| lane.left < window.right && window.left < lane.left + lane.width)
        {
            let (top, bottom) = ((window.top - ROW).max(0.0), floor.min(window.bottom + ROW));
            let rect = Rect::new(lane.left, top, lane.width, bottom - top);
            self.add(Layer::Lanes, format!("lane {:?} {top}", lane.place), rect, |svg| {
                svg.rect(rect, 12.0, Pen::fill(Paint::Lane));
                if top == 0.0 {
                    draw_lane_name(svg, history, lane.place, rect);
                }
            });
        }
    }

    fn nodes(&mut self, visible: &[NodeIndex], extras: &Extras) {
        let (Request { state, selection, .. }, history, placed) = (self.request, self.history(), self.placed);
        let (cleanup, now) = (state.cleanup(), state.event().and_then(|event| event.command()));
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
                state,
                info: &info,
                rect: node.rect,
                repeats: members.len(),
                cleanup,
                is_revived: self.request.options.revives,
                is_selected: selection.is_some_and(|selection| selection.covers(state, &info)),
                is_at_fault: is_in_cycle || races().any(|race| race.from == node.rect || race.to == node.rect),
            };
            if now == Some(info.id) {
                // Under the edges, so that it hides no arrowhead.
                self.add(Layer::Trails, format!("halo {}", info.id.0), node.rect, |svg| look.draw_halo(svg));
            }
            self.add(Layer::Nodes, format!("node {}", members[0].0), node.rect, |svg| look.draw(svg));
        }
    }

    /// The route with its far ends brought in, as a browser is slow to draw a line that is miles long.
    fn clipped(&self, route: &Route) -> (Route, Rect) {
        let reach = self.window.grown(0.0, 2.0 * ROW);
        let route: Route = route.iter().map(|at| point(at.x, at.y.clamp(reach.top, reach.bottom))).collect();
        let rect = route.iter().map(|&at| Rect::between(at, at)).reduce(Rect::union).unwrap_or_default();
        (route, rect)
    }

    fn link(&mut self, link: &Link, route: &Route) {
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
        if link.is_walked || is_relinking {
            self.add(Layer::Trails, format!("trail {key}"), rect, |svg| {
                svg.line(&clipped, 14.0, Pen::line(Paint::Trail, 11.0))
            });
        }
        let selects = Some(Selection::Edge { command: link.user, index: link.chief().index });
        let title = history.command(link.user).map(|user| match link.chief() {
            live if live.is_relinked() => why_relinked(history, &user, live.target).to_string(),
            live => why_edge(history, &user, &live.edge).to_string(),
        });
        let class = format!("edge {}{}", link.chief().edge.cause, if link.is_relinked() { " relinked" } else { "" });
        let layer = if link.is_faint { Layer::FaintEdges } else { Layer::Edges };
        self.add(layer, format!("{layer} {key}"), rect, |svg| {
            svg.group(Group { class, selects, title: title.unwrap_or_default() }, |svg| {
                // Something wide enough to click on.
                svg.line(&clipped, 0.0, Pen::line(Paint::Lane, 12.0).faded(0.0));
                svg.arrow(&clipped, pen);
            });
        });
        if !is_faint {
            self.label(route, link.labels(history), selects);
        }
    }

    fn tie(&mut self, tie: &Tie, route: &Route, is_first: bool) {
        let (clipped, rect) = self.clipped(route);
        let key = format!("tie{}", clipped.iter().map(spelled).collect::<String>());
        if let TieKind::Missing(index) = tie.kind {
            let selects = Some(Selection::Finding(index));
            let title = self.history().findings()[index].1.message.clone();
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
                svg.line(&clipped, 14.0, Pen::line(Paint::Trail, 11.0));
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
        self.add(Layer::Labels, format!("label{}", spelled(&rect.corner())), rect, |svg| {
            svg.group(Group { class: "edge-label".into(), selects, title: String::new() }, |svg| {
                svg.rect(rect.grown(0.0, -1.0), 4.0, Pen::fill(Paint::Lane).faded(0.9));
                svg.text(rect.centre(), Anchor::Middle, &text);
            });
        });
    }
}

fn spelled(at: &Point) -> String {
    format!(" {},{}", at.x as i64, at.y as i64)
}

fn draw_lane_name(svg: &mut Svg, history: &History, place: Place, lane: Rect) {
    let name = Text::new(15.0).bold(history.place_label(place), Paint::Ink).cut(lane.width() - 28.0);
    let queues = history.queues().filter(|&(_, device)| Some(device) == place.device());
    let named = queues.filter_map(|(queue, _)| history.name(crate::log::Object::Queue(queue))).take(8);
    let queues = Text::new(12.0).mono(named.map(|name| &**name).collect::<Vec<_>>().join(" "), Paint::Muted);
    let queues = queues.cut(lane.width() - 40.0 - name.width());
    let selects = place.device().map(Selection::Device);
    svg.group(Group { class: "lane-name".into(), selects, title: String::new() }, |svg| {
        svg.text(point(lane.left + 14.0, 19.0), Anchor::Start, &name);
        svg.text(point(lane.right - 14.0, 20.0), Anchor::End, &queues);
    });
}
