//! Draws the part of the graph that is in view.

use super::camera::Camera;
use super::edge_cache::EdgeCache;
use super::frame::{self, FILE_WIDTH, Frame, HEADER, NAMES, ROW};
use super::labels::LabelRoom;
use super::layout::{Layout, NodeIndex, Placed};
use super::legend::Signs;
use super::links::{Link, Linker};
use super::painter::Painter;
use super::pills::{Extras, Tie, is_race};
use super::route::{Route, Wire, route_all};
use super::{Options, Overview, deadlock, template};
use crate::log::history::{Anchor, Cleanup, History, State};
use crate::log::{Event, GraphEvent, GraphTemplate, Step};
use crate::model::CommandId;
use crate::view::draw::{Paint, Rect, Theme, point};
use crate::view::{Selection, current_command};
use std::collections::BTreeSet;

/// From the bottom up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "kebab-case")]
pub enum Layer {
    Lanes,
    Frames,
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
    pub signs: Signs,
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
    /// The scale at which the whole run suits the panel.
    pub scale: f64,
    /// What the current step has changed, which the camera follows.
    pub focus: Option<Rect>,
    /// Where the selected things are.
    pub selected: Option<Rect>,
    pub lanes: Vec<LaneHead>,
    /// Whether some node stands for several commands.
    pub has_repeats: bool,
}

impl Extent {
    /// All that lies below the lanes' names.
    pub fn scrolled(&self) -> Rect {
        Rect { x0: 0.0, y0: NAMES, x1: self.width, y1: self.height }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LaneHead {
    pub name: String,
    pub left: f64,
    pub width: f64,
    pub selects: Option<Selection>,
}

/// Keeps what is slow to work out from one step to the next. It serves one run.
#[derive(Default)]
pub struct GraphView {
    planned_for: Option<(Options, bool, Step)>,
    scale: f64,
    /// The step since which nodes have only been added to `layout`.
    growing_since: Step,
    layout: Layout,
    routed: (Vec<Wire>, Vec<Rect>, Vec<Route>),
    edges: EdgeCache,
}

impl<'a> Request<'a> {
    /// Ghosts are turned on if cleanup has deleted one of the selected race's nodes, or if the run ends with no node.
    fn options(&self) -> Options {
        let (state, history) = (self.state, self.state.history());
        let finding = match self.selection {
            Some(Selection::Finding(index)) => history.findings().get(index),
            _ => None,
        };
        let is_gone = |&command: &CommandId| state.command_state(command).is_some() && !state.is_live(command);
        let lacks_end = finding.is_some_and(|(_, race)| is_race(race) && race.commands.iter().any(is_gone));
        let is_over = || history.locate(Anchor::LastStatement).is_some_and(|last| state.step() >= last);
        let needs_ghosts = !self.options.is_program() && (lacks_end || state.live_count() == 0 && is_over());
        Options { ghosts: self.options.ghosts || needs_ghosts, ..self.options }
    }

    /// The template of the selected launch, or else one that has been made and not launched yet.
    fn template(&self) -> Option<&'a GraphTemplate> {
        let history = self.state.history();
        match self.selection {
            Some(Selection::Event(step))
                if let Some(Event::Graph(GraphEvent::Launched(launch))) = history.event(step) =>
            {
                history.template(launch.graph)
            }
            _ => self.state.unlaunched_template(),
        }
    }

    /// The cleanup that the picture shows.
    pub(super) fn cleanup(&self) -> Option<Cleanup> {
        self.state.cleanup().filter(|_| !self.options.is_program())
    }
}

/// The lanes for a whole run, and the scale at which they fill the panel.
fn plan(history: &History, options: Options) -> (Frame, f64) {
    let panel = options.panel.map(|(width, height)| point(width.into(), height.into()));
    let (samples, room) = (frame::samples(history, options), panel.map_or(FILE_WIDTH, Camera::room));
    let mut frame = Frame::plan(history, options, &samples, room);
    let rows = samples.into_iter().map(|sample| {
        let mut layout = Layout::new(frame.clone(), history, options);
        sample.into_iter().for_each(|outline| layout.add(history, outline));
        layout.up_to(Some(layout.next)).rows()
    });
    let usual = point(frame.width(), Frame::height(rows.max().unwrap_or(0).max(2)));
    let scale = panel.map_or(1.0, |panel| Camera::fitting_scale(usual, panel));
    frame.spread(room / scale);
    (frame, scale)
}

impl GraphView {
    fn update(&mut self, request: Request) {
        let (state, history, options) = (request.state, request.state.history(), request.options());
        // While a run is recorded, its lanes are planned anew only each time that the log has doubled.
        let length =
            if history.summary().is_some() { history.last_step() } else { history.last_step().next_power_of_two() };
        let planned_for = Some((options, options.folds(history), length));
        let has_lost_nodes =
            std::mem::replace(&mut self.growing_since, options.growing_since(state)) != self.growing_since;
        if std::mem::replace(&mut self.planned_for, planned_for) != planned_for {
            let (frame, scale) = plan(history, options);
            (self.layout, self.scale) = (Layout::new(frame, history, options), scale);
        } else if has_lost_nodes {
            self.layout = Layout::new(self.layout.frame.clone(), history, options);
        }
        options.members(state, self.layout.next).for_each(|outline| self.layout.add(history, outline));
    }

    /// Those of `commands` that have a node, each node once, with where it stands.
    pub fn places(&mut self, request: Request, commands: &[CommandId]) -> Vec<(CommandId, Rect)> {
        self.update(request);
        let (placed, mut seen) = (placed(&self.layout, request.state), BTreeSet::new());
        let node = |&command: &CommandId| Some((command, placed.node_of(request.state.history(), command)?));
        // A deadlock is drawn apart from the nodes, and comes before them.
        let nodes = commands
            .iter()
            .filter(|_| request.state.deadlock().is_none())
            .filter_map(node)
            .filter(|&(_, index)| seen.insert(index));
        nodes.map(|(command, index)| (command, placed.nodes[index].rect)).collect()
    }

    pub fn extent(&mut self, request: Request) -> Extent {
        self.update(request);
        let (state, history) = (request.state, request.state.history());
        let placed = placed(&self.layout, state);
        let extras = Extras::new(request, placed);
        let rect_of = |command| placed.node_of(history, command).map(|index| placed.nodes[index].rect);
        let card = card(request, placed, &extras);
        let missing = extras.ties.iter().find(|tie| tie.is_missing());
        let changed = current_command(state).and_then(rect_of).or(placed.nodes.last().map(|node| node.rect));
        let selected = request.selection.map(|selection| selection.commands(state)).unwrap_or_default();
        let selected = selected.into_iter().filter_map(rect_of).reduce(|all, rect| all.union(rect));
        let selects_card = matches!(request.selection, Some(Selection::Finding(_) | Selection::Event(_)));
        let head = |lane: &frame::Lane| LaneHead {
            name: placed.frame().lane_name(history, lane),
            left: lane.left,
            width: lane.width,
            selects: lane.place.device().map(Selection::Device),
        };
        Extent {
            width: placed.frame().width().max(card.map_or(0.0, |card| card.x1)),
            height: card.map_or(drawn_height(placed, &extras), |card| card.y1 + 14.0),
            scale: self.scale,
            focus: card
                .or(extras.pills.last().map(|pill| pill.rect).filter(|_| request.options.is_program()))
                .or(changed),
            selected: card.or(missing.map(|tie| tie.from.union(tie.to))).filter(|_| selects_card).or(selected),
            lanes: placed.frame().lanes.iter().map(head).collect(),
            has_repeats: placed.has_repeats(),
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
        let (visible, cleanup) = (placed.within(window), request.cleanup());
        let extras = Extras::new(request, placed);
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

        let room = Rect { x0: 0.0, y0: window.y0.max(NAMES), x1: placed.frame().width(), y1: window.y1.min(floor) };
        let room = LabelRoom::new(room, obstacles, wires, routes);
        self.edges.begin_scene(state.history(), theme);
        let mut painter =
            Painter { request, placed, theme, window, room, edges: &mut self.edges, scene: Scene::default() };
        painter.lanes(floor);
        painter.launches(&visible);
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
        match (card(request, placed, &extras), state.deadlock(), request.template()) {
            (Some(card), Some(cycle), _) => {
                painter.add(Layer::Nodes, "deadlock".into(), card, |svg| {
                    deadlock::draw(svg, state.history(), cycle, card)
                });
            }
            (Some(card), _, Some(shown)) => {
                painter.add(Layer::Nodes, "template".into(), card, |svg| template::draw(svg, shown, card));
            }
            _ => {}
        }
        painter.scene.items.sort_by_key(|item| item.layer);
        painter.scene
    }
}

fn placed<'a>(layout: &'a Layout, state: State) -> Placed<'a> {
    layout.up_to(state.submitted_commands().next_back().map(|outline| outline.id))
}

fn drawn_height(placed: Placed, extras: &Extras) -> f64 {
    let pill_rows = extras.pills.iter().map(|pill| Frame::row_at(pill.rect.y0) + 1);
    // A missing edge between nodes of the last row runs under them.
    let underpass = if extras.ties.iter().any(Tie::is_missing) { ROW / 3.0 } else { 0.0 };
    Frame::height(pill_rows.fold(placed.rows().max(1), u32::max)) + underpass
}

/// The place of the card under the nodes: a deadlock's ring, or else a template.
fn card(request: Request, placed: Placed, extras: &Extras) -> Option<Rect> {
    let (width, top) = (placed.frame().width(), drawn_height(placed, extras) + 4.0);
    match request.state.deadlock() {
        Some(cycle) => Some(deadlock::card(cycle, width, top)),
        None => Some(template::card(request.template()?, width, if placed.rows() == 0 { HEADER } else { top })),
    }
}
