//! A node's shape gives its command's kind.

use crate::log::{CommandInfo, CommandKind, DumpedKind};
use crate::view::draw::{Pen, Rect, Svg, point};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Shape {
    /// Also a fill, which runs where kernels do.
    Kernel,
    Copy,
    Allocation,
    #[strum(to_string = "host-work")]
    HostWork,
    /// What only orders or ends things: barriers, events, horizons and releases.
    Marker,
}

impl Shape {
    pub fn of(info: &CommandInfo) -> Shape {
        match info.kind {
            CommandKind::Kernel { .. } | CommandKind::Fill { .. } | CommandKind::Dumped(DumpedKind::Fill) => {
                Shape::Kernel
            }
            CommandKind::Copy(_) | CommandKind::Prefetch { .. } => Shape::Copy,
            CommandKind::Dumped(kind) if kind.is_transfer() => Shape::Copy,
            CommandKind::Alloc { .. } => Shape::Allocation,
            CommandKind::HostAccess { .. } | CommandKind::HostTask => Shape::HostWork,
            _ => Shape::Marker,
        }
    }

    /// How far text must keep from its sides.
    pub fn padding(self) -> f64 {
        if self == Shape::Kernel { 12.0 } else { 15.0 }
    }

    /// The outline passes through the middle of each of `rect`'s sides, where edges meet it.
    pub fn draw(self, svg: &mut Svg, rect: Rect, pen: Pen) {
        let Rect { x0: left, y0: top, x1: right, y1: bottom } = rect;
        let (height, middle) = (rect.height(), rect.center().y);
        match self {
            Shape::Kernel => svg.rect(rect, height * 0.23, pen),
            Shape::Marker => svg.rect(rect, height / 2.0, pen),
            Shape::Copy => {
                let slant = height * 0.1;
                let corners =
                    [(left + slant, top), (right + slant, top), (right - slant, bottom), (left - slant, bottom)];
                svg.polygon(&corners.map(|(x, y)| point(x, y)), height * 0.08, pen);
            }
            Shape::HostWork => {
                let (inner_left, inner_right) = (left + height * 0.22, right - height * 0.22);
                let upper = [(left, middle), (inner_left, top), (inner_right, top)];
                let corners = [upper, [(right, middle), (inner_right, bottom), (inner_left, bottom)]].concat();
                svg.polygon(&corners.into_iter().map(|(x, y)| point(x, y)).collect::<Vec<_>>(), height * 0.08, pen);
            }
            Shape::Allocation => {
                let (width, lid) = (rect.width(), (height * 0.1).round().max(2.5));
                let arc = |sweep, across: f64| format!("a{} {lid} 0 0 {sweep} {across} 0", width / 2.0);
                let start = point(left, top + lid);
                svg.path(start, &format!("{}v{}{}z", arc(1, width), height - 2.0 * lid, arc(1, -width)), pen);
                if let Some((paint, thickness)) = pen.stroke {
                    svg.path(
                        start,
                        &arc(0, width),
                        Pen { fill: None, ..pen }.outlined(paint, thickness.min(1.0)).faded(0.6),
                    );
                }
            }
        }
    }
}
