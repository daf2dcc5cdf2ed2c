//! Draws one node: its fill gives its state, its second line says how it stands, and badges name its leaves.

use super::legend::Sign;
use super::shape::Shape;
use super::{GraphKind, progress};
use crate::log::history::{Cleanup, CleanupPhase, CommandState, History, State};
use crate::log::{CleanupTrigger, CommandInfo, CommandKind, Object, Verdict};
use crate::model::{Bytes, MemoryId};
use crate::view::Selection;
use crate::view::draw::{Anchor, Group, Icon, Paint, Pen, Point, Rect, Svg, Text, grouped, point, rect_at};

/// No text in the picture is smaller.
pub const SMALLEST_TEXT: f64 = 13.0;
const BADGE_HEIGHT: f64 = 18.0;

/// How a node stands at one step.
pub struct Look<'a> {
    pub kind: GraphKind,
    pub state: State<'a>,
    pub info: &'a CommandInfo,
    pub rect: Rect,
    /// The commands folded into it, itself included.
    pub repeats: usize,
    pub cleanup: Option<Cleanup>,
    /// It is drawn as if cleanup had not deleted it.
    pub is_revived: bool,
    pub is_selected: bool,
    /// It is part of a deadlock or a race.
    pub is_at_fault: bool,
}

/// The width that a node needs for its title, with padding and a short badge or a longer second line.
pub fn title_width(history: &History, info: &CommandInfo, kind: GraphKind) -> f64 {
    let width = title(history, info, kind).width();
    if kind == GraphKind::Program { (width + 34.0).max(176.0) } else { (width + 62.0).max(164.0) }
}

fn title(history: &History, info: &CommandInfo, kind: GraphKind) -> Text {
    if let Some(title) = progress::copy_title(history, info).filter(|_| kind == GraphKind::Program) {
        return title;
    }
    let label = history.label_of(info);
    let text = Text::new(17.0).bold(label.text, Paint::Ink);
    match label.memory {
        Some((memory, name)) => text.bold(format!(" {name}"), Paint::of(history, memory)),
        None => text,
    }
}

impl Look<'_> {
    /// What the cleanup in progress has said of it. A ghost stays deleted.
    fn verdict(&self) -> Option<Verdict> {
        if !self.state.is_live(self.info.id) {
            return (!self.is_revived && self.kind == GraphKind::Runtime).then_some(Verdict::Deleted);
        }
        let cleanup = self.cleanup?;
        self.state.last_visit(self.info.id).filter(|visit| visit.step > cleanup.began).map(|visit| visit.verdict)
    }

    /// Marks the node that the step's event happens to.
    pub fn draw_halo(&self, svg: &mut Svg) {
        Shape::of(self.info).draw(svg, self.rect, Pen::line(Paint::Walk, 13.0));
    }

    fn leaves(&self) -> Vec<MemoryId> {
        let has_none = self.kind == GraphKind::Program || self.verdict() == Some(Verdict::Deleted);
        if has_none { Vec::new() } else { self.state.leaf_of(self.info.id) }
    }

    /// What the legend must explain of it.
    pub fn signs(&self) -> impl Iterator<Item = Sign> + use<> {
        let leaf = (!self.leaves().is_empty()).then_some(Sign::Leaf);
        [Sign::Node(Shape::of(self.info))].into_iter().chain(leaf)
    }

    pub fn draw(&self, svg: &mut Svg) {
        let (history, shape, verdict) = (self.state.history(), Shape::of(self.info), self.verdict());
        let command_state = self.state.command_state(self.info.id).unwrap_or(CommandState::Unknown);
        let leaves = self.leaves();
        let judged = verdict.map_or("", |verdict| if verdict == Verdict::Deleted { " deleted" } else { " kept" });
        let selected = if self.is_selected { " is-selected" } else { "" };
        let group = Group {
            class: format!("node {shape} {}{judged}{selected}", command_state.to_string().replace(' ', "-")),
            selects: Some(Selection::Command(self.info.id)),
            title: format!("{} on {}", history.label_of(self.info), history.place_label(self.info.place)),
        };
        svg.group(group, |svg| {
            let pen = self.pen(command_state, verdict);
            if self.repeats > 1 {
                let behind = rect_at(self.rect.x0 + 3.0, self.rect.y0 + 4.0, self.rect.width(), self.rect.height());
                shape.draw(svg, behind, pen.faded(0.55));
            }
            if self.is_selected {
                shape.draw(svg, self.rect, Pen::line(Paint::Ink, 10.0).faded(0.18));
            }
            shape.draw(svg, self.rect, pen);
            match self.info.kind {
                CommandKind::Alloc { memory, bytes } => {
                    self.draw_allocation(svg, memory, bytes, verdict, !leaves.is_empty())
                }
                _ if self.kind == GraphKind::Program => {
                    let room = self.rect.width() - 2.0 * shape.padding() - Icon::WIDTH - 1.0;
                    let status = progress::status(self.state, self.info, self.repeats, room);
                    self.draw_command(svg, shape, status, &leaves)
                }
                _ => self.draw_command(svg, shape, self.status(command_state, verdict, &leaves), &leaves),
            }
        });
    }

    fn pen(&self, state: CommandState, verdict: Option<Verdict>) -> Pen {
        let pen = match (&self.info.kind, state) {
            _ if verdict == Some(Verdict::Deleted) => Pen::fill(Paint::Lane).outlined(Paint::Outline, 1.5).dotted(),
            (&CommandKind::Alloc { memory, .. }, _) => {
                let paint = Paint::of(self.state.history(), memory);
                Pen::fill(paint.tint()).outlined(paint, 1.4)
            }
            (_, CommandState::Held) => Pen::fill(Paint::Chip).outlined(Paint::Warning, 1.6).dashed(),
            (_, CommandState::Waiting) => Pen::fill(Paint::Chip).outlined(Paint::Outline, 1.3),
            (_, CommandState::Ready) => Pen::fill(Paint::Chip).outlined(Paint::Ink, 1.3),
            (_, CommandState::Running) => Pen::fill(Paint::Trail).outlined(Paint::Ink, 1.8),
            (_, CommandState::Failed) => Pen::fill(Paint::ErrorGround).outlined(Paint::Error, 1.8),
            _ if self.awaits_walk(state, verdict) => Pen::fill(Paint::Panel).outlined(Paint::Outline, 1.3),
            (_, CommandState::Finished | CommandState::Unknown) => Pen::fill(Paint::Panel).outlined(Paint::Ink, 1.4),
        };
        match pen.stroke {
            _ if self.is_at_fault => pen.outlined(Paint::Error, 2.4),
            Some((paint, _)) if self.is_selected => {
                pen.outlined(if paint == Paint::Outline { Paint::Ink } else { paint }, 2.6)
            }
            _ => pen,
        }
    }

    fn awaits_walk(&self, state: CommandState, verdict: Option<Verdict>) -> bool {
        let is_walking = |cleanup: Cleanup| {
            matches!(cleanup.trigger, CleanupTrigger::Wait(_)) && cleanup.phase == CleanupPhase::Walk
        };
        state == CommandState::Finished && verdict.is_none() && self.cleanup.is_some_and(is_walking)
    }

    fn status(
        &self,
        state: CommandState,
        verdict: Option<Verdict>,
        leaves: &[MemoryId],
    ) -> (Option<Icon>, Paint, Text) {
        let history = self.state.history();
        let mut text = Text::new(SMALLEST_TEXT);
        if self.repeats > 1 {
            text = text.bold(format!("×{} ", grouped(self.repeats as u64)), Paint::Ink);
        }
        let (icon, paint, words) = match (verdict, state) {
            (Some(Verdict::Deleted), _) => {
                return (Some(Icon::Cross), Paint::Muted, text.bold("deleted", Paint::Muted));
            }
            (Some(Verdict::KeptAccessor), _) => {
                return (Some(Icon::Check), Paint::Ink, text.bold("kept: accessor", Paint::Ink));
            }
            (Some(_), _) => {
                let text =
                    leaves.iter().enumerate().fold(text.bold("kept: leaf", Paint::Ink), |text, (index, &memory)| {
                        let text = text.bold(if index == 0 { " of " } else { ", " }, Paint::Ink);
                        text.bold(history.memory_label(memory), Paint::of(history, memory))
                    });
                return (Some(Icon::Check), Paint::Ink, text);
            }
            _ if self.awaits_walk(state, verdict) => (None, Paint::Muted, "not reached yet".into()),
            (_, CommandState::Unknown) => (None, Paint::Muted, self.info.kind.to_string().replace('_', " ")),
            (_, CommandState::Held) => (Some(Icon::Pause), Paint::Warning, state.to_string()),
            (_, CommandState::Waiting) => (Some(Icon::Clock), Paint::Muted, state.to_string()),
            (_, CommandState::Ready) => (Some(Icon::Ready), Paint::Ink, state.to_string()),
            (_, CommandState::Running) => {
                (Some(Icon::Play), Paint::Ink, self.chunk().unwrap_or_else(|| state.to_string()))
            }
            (_, CommandState::Failed) => (Some(Icon::Cross), Paint::Error, state.to_string()),
            _ if self.holds_accessor() => (Some(Icon::Pause), Paint::Warning, "accessor lives".into()),
            (_, CommandState::Finished) => (None, Paint::Muted, state.to_string()),
        };
        let text = text.plain(words, paint);
        let with_queue =
            self.queue_name().map(|queue| text.clone().plain(" · ", Paint::Muted).mono(queue, Paint::Muted));
        (
            icon,
            paint,
            with_queue.filter(|text| leaves.is_empty() && text.width() < self.rect.width() - 44.0).unwrap_or(text),
        )
    }

    /// Its queue's name, where the lane has several.
    fn queue_name(&self) -> Option<String> {
        let history = self.state.history();
        let is_named = |queue| history.name(Object::Queue(queue)).is_some();
        let mut named = history
            .queues()
            .take(64)
            .filter(|&(queue, device)| Some(device) == self.info.place.device() && is_named(queue));
        named.nth(1).and(self.info.queue.filter(|&queue| is_named(queue))).map(|queue| history.queue_label(queue))
    }

    fn holds_accessor(&self) -> bool {
        matches!(self.info.kind, CommandKind::HostAccess { .. }) && !self.state.accessor_ended(self.info.id)
    }

    fn chunk(&self) -> Option<String> {
        let CommandKind::Copy(copy) = &self.info.kind else { return None };
        let chunks = copy.route.chunks()?;
        Some(format!("chunk {} of {chunks}", self.state.staging(self.info.id)?.chunk + 1))
    }

    fn draw_command(&self, svg: &mut Svg, shape: Shape, status: (Option<Icon>, Paint, Text), leaves: &[MemoryId]) {
        let (history, (icon, icon_paint, status)) = (self.state.history(), status);
        let inner = self.rect.inflate(-shape.padding(), 0.0);
        let (upper, lower) = (inner.y0 + 15.5, inner.y0 + 35.0);
        let status_left = inner.x0 + icon.map_or(0.0, |_| Icon::WIDTH + 5.0);
        let status = status.cut(inner.x1 + 4.0 - status_left);
        let mut title = title(history, self.info, self.kind);

        // Each badge takes the first line that has room for it. With none, the rest share one that only counts them.
        let mut ends = [inner.x1 + 4.0; 2];
        let starts = [inner.x0 + title.width() * 15.0 / 17.0, status_left + status.width()];
        for (index, &memory) in leaves.iter().enumerate().rev() {
            let name = Text::new(SMALLEST_TEXT).bold(history.memory_label(memory), Paint::Panel).cut(64.0);
            let reserve = |line: usize| if index > 0 && ends[1 - line] - starts[1 - line] < 40.0 { 38.0 } else { 0.0 };
            let line = (0..2).find(|&line| ends[line] - starts[line] >= badge_width(&name) + 4.0 + reserve(line));
            let Some(line) = line else {
                let count = Text::new(SMALLEST_TEXT)
                    .bold(if index > 0 { (index + 1).to_string() } else { String::new() }, Paint::Panel);
                let line = usize::from(ends[1] - starts[1] >= badge_width(&count) + 4.0);
                let paint = if index > 0 { Paint::Muted } else { Paint::of(history, memory) };
                ends[line] = draw_badge(svg, point(ends[line], [upper, lower][line]), &count, paint);
                break;
            };
            ends[line] = draw_badge(svg, point(ends[line], [upper, lower][line]), &name, Paint::of(history, memory));
        }

        title = title.squeezed(ends[0] - 1.0 - inner.x0, SMALLEST_TEXT);
        if self.verdict() == Some(Verdict::Deleted) {
            title = title.subdued(Paint::Muted);
            svg.line(
                &[point(inner.x0, upper + 1.0), point(inner.x0 + title.width(), upper + 1.0)],
                0.0,
                Pen::line(Paint::Muted, 1.1),
            );
        }
        svg.text(point(inner.x0, upper), Anchor::Start, &title);
        if let Some(icon) = icon {
            icon.draw(svg, point(inner.x0 + Icon::WIDTH / 2.0, lower), icon_paint);
        }
        svg.text(point(status_left, lower), Anchor::Start, &status);
    }

    fn draw_allocation(&self, svg: &mut Svg, memory: MemoryId, bytes: u64, verdict: Option<Verdict>, is_leaf: bool) {
        let (history, room) = (self.state.history(), self.rect.width() - 8.0);
        let paint = if verdict == Some(Verdict::Deleted) { Paint::Muted } else { Paint::of(history, memory) };
        let bold = |words: &str, paint| Text::new(SMALLEST_TEXT).bold(words, paint);
        let size = if history.source().knows_sizes() { Bytes(bytes).to_string() } else { String::new() };
        let detail = match verdict {
            Some(Verdict::Deleted) => bold("deleted", Paint::Muted),
            Some(_) => Text::first_to_fit(
                ["kept: allocation", "kept: alloc", "kept"].map(|words| bold(words, Paint::Ink)),
                room,
            ),
            None if self.repeats > 1 => bold(&format!("×{}", grouped(self.repeats as u64)), Paint::Ink),
            None => Text::new(SMALLEST_TEXT).plain(size, Paint::Muted),
        };
        let badge = if is_leaf { Icon::WIDTH + 5.0 } else { 0.0 };
        let name = Text::new(17.0).bold(history.memory_label(memory), paint).squeezed(room - badge, SMALLEST_TEXT);
        let centre = self.rect.center();
        let middle = centre + (-badge / 2.0, if detail.is_empty() { 3.0 } else { -5.0 });
        svg.text(middle, Anchor::Middle, &name);
        if is_leaf {
            Icon::Leaf.draw(svg, middle + (name.width() / 2.0 + 5.0 + Icon::WIDTH / 2.0, 1.0), paint);
        }
        svg.text(centre + (0.0, 13.0), Anchor::Middle, &detail.cut(room + 2.0));
    }
}

fn badge_width(name: &Text) -> f64 {
    Icon::WIDTH + 12.0 + if name.is_empty() { 0.0 } else { name.width() + 4.0 }
}

/// Draws a leaf badge that ends at `end`, and gives where the next may end.
pub fn draw_badge(svg: &mut Svg, end: Point, name: &Text, paint: Paint) -> f64 {
    let rect = rect_at(end.x - badge_width(name), end.y - BADGE_HEIGHT / 2.0, badge_width(name), BADGE_HEIGHT);
    svg.group(Group { class: "leaf".into(), ..Group::default() }, |svg| {
        svg.rect(rect, BADGE_HEIGHT, Pen::fill(paint));
        Icon::Leaf.draw(svg, point(rect.x0 + 6.0 + Icon::WIDTH / 2.0, end.y), Paint::Panel);
        svg.text(point(rect.x0 + Icon::WIDTH + 9.0, end.y - 0.5), Anchor::Start, name);
    });
    rect.x0 - 3.0
}
