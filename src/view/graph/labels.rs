//! Finds room for each edge's label. One that has none is left out, as labels must never overlap.

use super::route::{Route, Wire};
use crate::view::draw::{Rect, overlap, point, towards};

pub const LABEL_HEIGHT: f64 = 16.0;

pub struct LabelRoom {
    bounds: Rect,
    taken: Vec<Rect>,
    /// Each edge's segments, and whether it is faint.
    segments: Vec<(Rect, bool)>,
}

impl LabelRoom {
    pub fn new(bounds: Rect, nodes: &[Rect], wires: &[Wire], routes: &[Route]) -> LabelRoom {
        let segments = wires.iter().zip(routes).flat_map(|(wire, route)| {
            route.windows(2).map(|ends| (Rect::from_points(ends[0], ends[1]).inflate(2.0, 2.0), wire.is_faint))
        });
        LabelRoom {
            bounds,
            taken: nodes.iter().map(|node| node.inflate(5.0, 1.0)).collect(),
            segments: segments.collect(),
        }
    }

    pub fn reserve(&mut self, place: Rect) {
        self.taken.push(place);
    }

    /// Takes a place beside `route`, or failing that on it, as near to its head as can be.
    pub fn take(&mut self, route: &Route, width: f64) -> Option<Rect> {
        let reach = route.iter().fold(Rect::from_points(route[0], route[0]), |reach, &at| reach.union_pt(at));
        let reach = reach.inflate(width + 10.0, 2.0 * LABEL_HEIGHT);
        let taken: Vec<_> = self.taken.iter().filter(|&&taken| overlap(taken, reach)).collect();
        let segments: Vec<_> = self.segments.iter().filter(|(segment, _)| overlap(*segment, reach)).collect();
        let cost = |&(place, cost, own): &(Rect, f64, Rect)| {
            let covered = segments.iter().filter(|(segment, _)| overlap(*segment, place) && *segment != own);
            cost + covered.map(|(_, is_faint)| if *is_faint { 25.0 } else { 250.0 }).sum::<f64>()
        };
        let is_free =
            |place: Rect| self.bounds.contains_rect(place) && !taken.iter().any(|&&taken| overlap(taken, place));
        let free = places(route, width).filter(|(place, ..)| is_free(*place)).map(|choice| (cost(&choice), choice.0));
        let (_, place) = free.filter(|(cost, _)| *cost < 500.0).min_by(|a, b| a.0.total_cmp(&b.0))?;
        self.taken.push(place.inflate(3.0, 0.0));
        Some(place)
    }
}

/// Each place with its cost, and the segment that it belongs to.
fn places(route: &Route, width: f64) -> impl Iterator<Item = (Rect, f64, Rect)> {
    route.windows(2).rev().enumerate().flat_map(move |(from_head, ends)| {
        let (tail, head) = (ends[0], ends[1]);
        let (length, is_vertical) = (tail.distance(head), tail.x == head.x);
        let (along, across) = if is_vertical { (LABEL_HEIGHT, width) } else { (width, LABEL_HEIGHT) };
        let (first, last) = (along / 2.0 + 13.0, length - along / 2.0 - 2.0);
        let stops = (0..6).map(move |stop| first + f64::from(stop) * 30.0).filter(move |&stop| stop <= last);
        let stops = stops.chain((length >= along - 12.0).then_some(length / 2.0));
        let own = Rect::from_points(tail, head).inflate(2.0, 2.0);
        stops.flat_map(move |stop| {
            let at = towards(head, tail, stop);
            let beside = across / 2.0 + if is_vertical { 6.0 } else { 3.0 };
            let sides = [(beside, 0.0), (-beside, 4.0), (0.0, 120.0)].into_iter();
            sides.filter(move |(side, _)| *side != 0.0 || length > along + 12.0).map(move |(side, cost)| {
                let centre = if is_vertical { point(at.x + side, at.y) } else { point(at.x, at.y - side) };
                (
                    Rect::from_center_size(centre, (width, LABEL_HEIGHT)),
                    cost + stop.min(300.0) / 10.0 + from_head as f64 * 8.0,
                    own,
                )
            })
        })
    })
}
