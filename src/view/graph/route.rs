//! Finds a right-angled way for each edge. It tries the simple shapes first, and keeps the way that is shortest once
//! bends, crossings and running along other edges have been charged for.

use super::frame::{NODE_HEIGHT, ROW};
use crate::view::draw::{Point, Rect, overlap, point};
use smallvec::SmallVec;

const BEND: f64 = 45.0;
const CROSSING: f64 = 70.0;
/// Running along another edge would make the two impossible to tell apart.
const ALONGSIDE: f64 = 700.0;
const THROUGH_NODE: f64 = 100_000.0;
/// How near two parallel edges may come.
const SPACING: f64 = 5.5;
/// The shortest stretch that can hold a bend and an arrowhead.
const STUB: f64 = 15.0;
const NOTICEABLE: f64 = 100.0;
/// How far to the side of its ends an edge may go.
const REACH: f64 = 60.0;
/// The horizontal tracks between two rows, measured from the upper one.
const TRACKS: [f64; 3] = [15.0, 9.0, 21.0];
/// With more edges than this in view, fewer ways are tried for each.
const CROWD: usize = 64;

pub type Route = SmallVec<[Point; 6]>;

/// An edge that needs a way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wire {
    pub from: Rect,
    pub to: Rect,
    /// Wires with the same number are drawn alike, and may share their way out of one node, or into one.
    pub look: u32,
    pub is_faint: bool,
    /// It must be long enough to be noticed, even between neighbours.
    pub stands_out: bool,
}

/// Routes the wires in the order given, so the earlier ones get the better ways.
pub fn route_all(wires: &[Wire], nodes: &[Rect], gutters: &[f64]) -> Vec<Route> {
    let mut routes: Vec<Route> = Vec::with_capacity(wires.len());
    let mut laid: Vec<(Rect, &Wire)> = Vec::new();
    for wire in wires {
        let reach = wire.from.union(wire.to).inflate(REACH + SPACING, ROW - NODE_HEIGHT);
        // In a dense crowd, a faint edge keeps clear only of nodes.
        let rivals = if wire.is_faint && wires.len() > 2 * CROWD { &[] } else { &laid[..] };
        let mut search = Search {
            wire,
            nodes: nodes.iter().filter(|&&node| overlap(node, reach)).map(|&node| wire.clearance(node)).collect(),
            laid: rivals
                .iter()
                .filter(|(segment, _)| overlap(*segment, reach))
                .map(|&(segment, other)| wire.meeting(segment, other))
                .collect(),
            variety: if wires.len() > CROWD { 3 } else { 5 },
            best: (f64::INFINITY, Route::new()),
        };
        search.try_all(gutters);
        laid.extend(search.best.1.windows(2).map(|ends| (Rect::from_points(ends[0], ends[1]), wire)));
        routes.push(search.best.1);
    }
    routes
}

/// A segment of a wire that is already routed, and what the one being routed pays to cross it or run along it.
struct Laid {
    segment: Rect,
    /// None if the two may merge.
    weight: Option<f64>,
}

impl Wire {
    fn clearance(&self, node: Rect) -> Rect {
        if node == self.from || node == self.to { node.inflate(-1.0, -1.0) } else { node.inflate(8.0, 6.0) }
    }

    fn meeting(&self, segment: Rect, other: &Wire) -> Laid {
        let may_merge = self.look == other.look && (self.from == other.from || self.to == other.to);
        Laid { segment, weight: (!may_merge).then_some(if self.is_faint { 0.5 } else { 1.0 }) }
    }
}

struct Search<'a> {
    wire: &'a Wire,
    nodes: Vec<Rect>,
    laid: Vec<Laid>,
    /// How many ports of a node are tried.
    variety: usize,
    best: (f64, Route),
}

/// Where an edge may meet a node's top or bottom, the middle first.
fn ports(node: Rect, count: usize) -> impl Iterator<Item = f64> + Clone {
    let step = (node.width() / 6.0).round();
    [0.0, 1.0, -1.0, 2.0, -2.0].into_iter().take(count).map(move |offset| node.center().x + offset * step)
}

/// Where an edge may meet the side of a node that faces `x`, if `x` is clear of it.
fn side_ports(node: Rect, x: f64, count: usize) -> impl Iterator<Item = Point> + Clone {
    let side = [(node.x0, x <= node.x0 - STUB), (node.x1, x >= node.x1 + STUB)].into_iter().find(|side| side.1);
    let offsets = [0.0, -12.0, 12.0].into_iter().take(count);
    offsets.filter_map(move |offset| Some(point(side?.0, node.center().y + offset)))
}

/// What it costs to meet a node at a port. The middle of a side is best, and leaving sideways saves no length.
fn off_centre(port: Point, node: Rect) -> f64 {
    if port.x == node.x0 || port.x == node.x1 {
        1.1 * (port.y - node.center().y).abs() + (node.width() - node.height()) / 2.0
    } else {
        1.1 * (port.x - node.center().x).abs()
    }
}

impl Search<'_> {
    fn try_all(&mut self, gutters: &[f64]) {
        let Wire { from, to, .. } = *self.wire;
        if from.y1 < to.y0 {
            self.try_straight();
            self.try_one_bend();
            self.try_two_bends();
        } else if from.y0 < to.y1 {
            self.try_same_row();
            // There is always a way under the row.
            return;
        }
        let span = from.union(to).inflate(REACH, 0.0);
        let mut near: Vec<f64> = gutters.iter().copied().filter(|x| (span.x0..=span.x1).contains(x)).collect();
        let detour = |x: &f64| (x - from.center().x).abs() + 1.1 * (x - to.center().x).abs();
        near.sort_by(|a, b| detour(a).total_cmp(&detour(b)));
        near.into_iter().take(4 * self.variety).for_each(|x| self.try_gutter(x));
        if self.best.1.is_empty() {
            self.best.1.extend([point(from.center().x, from.y1), point(to.center().x, to.y0)]);
        }
    }

    fn try_straight(&mut self) {
        let Wire { from, to, .. } = *self.wire;
        let (left, right) = (from.x0.max(to.x0) + 14.0, from.x1.min(to.x1) - 14.0);
        let narrower = if from.width() < to.width() { from } else { to };
        for x in ports(narrower, 5).chain([left, right]).filter(|x| (left..=right).contains(x)) {
            self.offer(&[point(x, from.y1), point(x, to.y0)]);
        }
    }

    fn try_one_bend(&mut self) {
        let Wire { from, to, .. } = *self.wire;
        for x in ports(from, self.variety) {
            side_ports(to, x, self.variety).for_each(|end| self.offer(&[point(x, from.y1), point(x, end.y), end]));
        }
        for x in ports(to, self.variety) {
            side_ports(from, x, self.variety)
                .for_each(|start| self.offer(&[start, point(x, start.y), point(x, to.y0)]));
        }
    }

    fn try_two_bends(&mut self) {
        let Wire { from, to, .. } = *self.wire;
        let gaps = [to.y1 - ROW, from.y1];
        let gaps = &gaps[..if gaps[0] - gaps[1] < 1.0 { 1 } else { 2 }];
        for y in gaps.iter().flat_map(|gap| TRACKS.map(|track| gap + track)) {
            let stubs = |node: Rect, edge: f64| {
                self.cheapest(
                    node,
                    3,
                    ports(node, self.variety).map(|x| Route::from_slice(&[point(x, edge), point(x, y)])),
                )
            };
            let (starts, ends) = (stubs(from, from.y1), stubs(to, to.y0));
            self.join(&starts, &ends);
        }
    }

    /// The `count` best of some ways out of a node. Judging the two ends apart saves trying every pair.
    fn cheapest(&self, node: Rect, count: usize, ways: impl Iterator<Item = Route>) -> Vec<(f64, Route)> {
        let priced = ways.map(|way| (self.price(&way, off_centre(way[0], node)), way));
        let mut priced: Vec<_> = priced.filter(|(cost, _)| *cost < self.best.0).collect();
        priced.sort_by(|a, b| a.0.total_cmp(&b.0));
        priced.truncate(count);
        priced
    }

    /// Offers each way out of the one node, joined by a straight stretch to each way out of the other.
    fn join(&mut self, starts: &[(f64, Route)], ends: &[(f64, Route)]) {
        for ((start_cost, start), (end_cost, end)) in
            starts.iter().flat_map(|start| ends.iter().map(move |end| (start, end)))
        {
            let stretch = [start[start.len() - 1], end[end.len() - 1]];
            let cost = self.price(&stretch, start_cost + end_cost + 2.0 * BEND);
            if cost < self.best.0 && stretch[0].distance(stretch[1]) >= STUB {
                self.best = (cost, start.iter().chain(end.iter().rev()).copied().collect());
            }
        }
    }

    fn try_same_row(&mut self) {
        let Wire { from, to, .. } = *self.wire;
        for (start, end) in side_ports(from, to.center().x, 3).zip(side_ports(to, from.center().x, 3)) {
            if start.distance(end) >= if self.wire.stands_out { NOTICEABLE } else { STUB } {
                self.offer(&[start, point(end.x, start.y)]);
            }
        }
        for y in TRACKS.map(|track| from.y1 + track.max(STUB)) {
            for (start, end) in ports(from, 5).zip(ports(to, 5)) {
                self.offer(&[point(start, from.y1), point(start, y), point(end, y), point(end, to.y1)]);
            }
        }
    }

    /// Every way that leaves for the gutter at `x`, follows it, and turns to its end.
    fn try_gutter(&mut self, x: f64) {
        let Wire { from, to, .. } = *self.wire;
        let least = (x - from.center().x).abs() + (x - to.center().x).abs() - from.width().midpoint(to.width());
        if least + (to.y0 - from.y1).abs() + 2.0 * BEND >= self.best.0 {
            return;
        }
        let count = self.variety.min(3);
        // Each runs from the node to the gutter.
        let links = |node: Rect, edge: f64, gap: f64| {
            let sideways = side_ports(node, x, count).map(move |port| Route::from_slice(&[port, point(x, port.y)]));
            let turns = ports(node, 5).filter(move |port| (port - x).abs() >= STUB).take(count).zip(TRACKS);
            let turning = turns.map(move |(port, track)| {
                Route::from_slice(&[point(port, edge), point(port, gap + track), point(x, gap + track)])
            });
            sideways.chain(turning)
        };
        let starts = self.cheapest(from, 2, links(from, from.y1, from.y1));
        let ends = self.cheapest(to, 2, links(to, to.y0, to.y1 - ROW));
        self.join(&starts, &ends);
    }

    fn offer(&mut self, route: &[Point]) {
        let cost =
            self.price(route, off_centre(route[0], self.wire.from) + off_centre(route[route.len() - 1], self.wire.to));
        if cost < self.best.0 {
            self.best = (cost, route.into());
        }
    }

    /// What a way costs on top of `so_far`. Counting stops once it cannot be the best.
    fn price(&self, way: &[Point], so_far: f64) -> f64 {
        let length: f64 = way.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
        way.windows(2).fold(so_far + length + BEND * (way.len() - 2) as f64, |cost, ends| {
            if cost < self.best.0 {
                cost + self.charge(Rect::from_points(ends[0], ends[1]), self.best.0 - cost)
            } else {
                cost
            }
        })
    }

    /// What a segment costs beyond its length. Counting stops at `enough`.
    fn charge(&self, segment: Rect, enough: f64) -> f64 {
        let mut cost = THROUGH_NODE * self.nodes.iter().filter(|&&node| overlap(node, segment)).count() as f64;
        if cost >= enough {
            return cost;
        }
        let is_vertical = segment.width() == 0.0;
        let near = segment.inflate(SPACING, SPACING);
        let mut is_merged = false;
        for Laid { segment: other, weight } in self.laid.iter().filter(|laid| overlap(laid.segment, near)) {
            if cost >= enough {
                break;
            }
            let is_parallel = (other.width() == 0.0) == is_vertical;
            let coincides = if is_vertical { other.x0 == segment.x0 } else { other.y0 == segment.y0 };
            match weight {
                None if is_parallel && coincides => is_merged = true,
                None if !is_parallel => {}
                _ => cost += weight.unwrap_or(1.0) * if is_parallel { ALONGSIDE } else { CROSSING },
            }
        }
        // A way of its own is a little worse than a shared one, which leaves the picture simpler.
        cost + if is_merged { 0.0 } else { 12.0 }
    }
}
