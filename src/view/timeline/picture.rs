//! Draws the part of a timeline that is in view.

use super::rows::{Activity, Bar, RowKey, Timeline};
use crate::analysis::describe;
use crate::log::Event;
use crate::log::history::State;
use crate::model::{CommandId, Nanoseconds};
use crate::view::Selection;
use crate::view::draw::{Anchor, Group, Paint, Pen, Picture, Rect, Svg, Text, Theme, point, rect_at};

const NAMES: f64 = 140.0;
const AXIS: f64 = 20.0;
const TRACK: f64 = 26.0;
const RIGHT_MARGIN: f64 = 12.0;
/// Bars narrower than this are not told apart.
const GRAIN: f64 = 3.0;
const MOST_ROWS: usize = 96;
/// The time that is shown on each side of the devices' work, as a share of its length.
const WORK_MARGIN: f64 = 0.06;

/// The part of the run that is in view, in shares of its length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zoom {
    start: f64,
    length: f64,
}

impl Default for Zoom {
    fn default() -> Self {
        Zoom { start: 0.0, length: 1.0 }
    }
}

impl Zoom {
    /// What is `x` pixels into a picture `width` wide stays there.
    #[must_use]
    pub fn zoomed(self, factor: f64, x: f64, width: f64) -> Zoom {
        let (about, length) =
            (((x - NAMES) / plot_width(width)).clamp(0.0, 1.0), (self.length / factor).clamp(1e-9, 1.0));
        Zoom { start: self.start + about * (self.length - length), length }.panned(0.0, width)
    }

    #[must_use]
    pub fn panned(self, pixels: f64, width: f64) -> Zoom {
        Zoom { start: (self.start + self.length * pixels / plot_width(width)).clamp(0.0, 1.0 - self.length), ..self }
    }
}

fn plot_width(width: f64) -> f64 {
    (width - NAMES - RIGHT_MARGIN).max(1.0)
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TimelinePicture {
    pub axis: Picture,
    pub rows: Picture,
    /// The rows and the critical path, in words.
    pub summary: String,
}

struct Painter<'a> {
    timeline: &'a Timeline,
    state: State<'a>,
    selection: Option<Selection>,
    plot: Rect,
    start_ns: f64,
    pixels_per_ns: f64,
}

impl Timeline {
    /// The zoom that shows the devices' work without the host's set-up. None if the work takes most of the run anyway.
    pub fn devices_work(&self) -> Option<Zoom> {
        let busy = self.devices_busy_ns()?;
        let [start, end] = [busy.start, busy.end].map(|time_ns| time_ns as f64 / self.end_ns.max(1) as f64);
        let margin = WORK_MARGIN * (end - start);
        let zoom = Zoom { start: start - margin, length: end - start + 2.0 * margin };
        (start < end && zoom.length < 0.5).then(|| zoom.panned(0.0, 0.0))
    }

    /// `zoom`, moved if need be so that it shows the time of `state`.
    pub fn showing(&self, zoom: Zoom, state: State) -> Zoom {
        let now = state.time_ns() as f64 / self.end_ns.max(1) as f64;
        let is_in_view = (zoom.start..=zoom.start + zoom.length).contains(&now);
        if is_in_view { zoom } else { Zoom { start: now - zoom.length / 2.0, ..zoom }.panned(0.0, 0.0) }
    }

    pub fn picture(
        &self,
        state: State,
        selection: Option<Selection>,
        zoom: Zoom,
        width: f64,
        theme: Theme,
    ) -> TimelinePicture {
        let (history, length) = (state.history(), self.end_ns.max(1) as f64);
        let rows: Vec<_> = self.rows.iter().filter(|(_, tracks)| !tracks.is_empty()).take(MOST_ROWS).collect();
        let height = rows.iter().map(|(_, tracks)| tracks.len() as f64 * TRACK).sum();
        let plot = rect_at(NAMES, 0.0, plot_width(width), height);
        let (start_ns, pixels_per_ns) = (zoom.start * length, plot.width() / (zoom.length * length));
        let painter = Painter { timeline: self, state, selection, plot, start_ns, pixels_per_ns };

        let (mut axis, mut svg) = (Svg::new(theme), Svg::new(theme));
        let mut top = 0.0;
        for (number, (key, tracks)) in rows.iter().enumerate() {
            let band = rect_at(0.0, top, width, tracks.len() as f64 * TRACK);
            svg.group(Group { class: "timeline-row".into(), ..Group::default() }, |svg| {
                svg.rect(band, 4.0, Pen::fill(if number % 2 == 0 { Paint::Lane } else { Paint::Panel }));
                let (name, label) = (Text::new(13.0), key.label(history));
                let name = if matches!(key, RowKey::Thread(_) | RowKey::Queue(_)) {
                    name.bold(label, Paint::Ink)
                } else {
                    name.plain(label, Paint::Muted)
                };
                svg.text(point(8.0, top + TRACK / 2.0), Anchor::Start, &name.cut(NAMES - 14.0));
                (0..)
                    .zip(*tracks)
                    .for_each(|(number, track)| painter.track(svg, track, top + f64::from(number) * TRACK));
            });
            top = band.y1;
        }
        painter.axis(&mut axis, &mut svg);

        let names: Vec<_> = rows.iter().map(|(key, _)| key.label(history)).collect();
        let takes_time = |&&command: &&CommandId| history.at(history.last_step()).times(command).engine.is_some();
        let path: Vec<_> =
            self.critical.iter().take(200).filter(takes_time).take(20).map(|&command| history.label(command)).collect();
        let host = (self.host_ns > 0 && (path.is_empty() || self.host_ns >= self.end_ns / 10))
            .then(|| format!("{} of the host's own work", Nanoseconds(self.host_ns)));
        let path: Vec<_> = path.into_iter().chain(host).collect();
        let path = if path.is_empty() { String::new() } else { format!(" Critical path: {}.", path.join(", ")) };
        let summary = format!(
            "{} of {} time. Rows: {}.{path}",
            Nanoseconds(self.end_ns),
            history.source().provenance(),
            names.join(", ")
        );
        TimelinePicture { axis: axis.into_picture(width, AXIS), rows: svg.into_picture(width, height), summary }
    }
}

impl Painter<'_> {
    fn x(&self, time_ns: u64) -> f64 {
        self.plot.x0 + (time_ns.min(self.timeline.end_ns) as f64 - self.start_ns) * self.pixels_per_ns
    }

    /// The scale, and the cursor, after which all is pale.
    fn axis(&self, axis: &mut Svg, rows: &mut Svg) {
        let muted = |words: String| Text::new(13.0).plain(words, Paint::Muted);
        axis.text(
            point(8.0, AXIS / 2.0),
            Anchor::Start,
            &muted(format!("{} time", self.state.history().source().provenance())),
        );
        // A narrow picture sets its ticks closer, as one tick alone gives no scale.
        let least = ((self.plot.width() / 4.0).clamp(60.0, 110.0) / self.pixels_per_ns).max(1.0);
        let decade = 10_f64.powf(least.log10().floor());
        let pitch = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|factor| factor * decade)
            .find(|&pitch| pitch >= least)
            .unwrap_or(10.0 * decade) as u64;
        let first = (self.start_ns as u64).next_multiple_of(pitch);
        // Far into a run, neighbouring ticks would round to the same words.
        let is_fine = first / pitch > 100;
        let ticks = (0..)
            .map(|tick| first + tick * pitch)
            .take_while(|&time| time <= self.timeline.end_ns && self.x(time) < self.plot.x1 - 50.0);
        for time in ticks {
            let words = if is_fine && time > first {
                format!("+{}", Nanoseconds(time - first))
            } else {
                Nanoseconds(time).to_string()
            };
            axis.line(&[point(self.x(time), 5.0), point(self.x(time), AXIS)], 0.0, Pen::line(Paint::Rule, 1.0));
            axis.text(point(self.x(time) + 5.0, AXIS / 2.0), Anchor::Start, &muted(words));
        }
        let now = self.x(self.state.time_ns());
        let future = Rect { x0: now.clamp(self.plot.x0, self.plot.x1), ..self.plot.inflate(2.0, 0.0) };
        rows.group(Group { class: "veil".into(), ..Group::default() }, |svg| {
            svg.rect(future, 0.0, Pen::fill(Paint::Panel).faded(0.55));
            if now == future.x0 {
                svg.line(&[point(now, 0.0), point(now, self.plot.y1)], 0.0, Pen::line(Paint::Ink, 1.5));
                axis.rect(
                    Rect::from_center_size(point(now, AXIS - 5.0), (8.0, 8.0)),
                    4.0,
                    Pen::fill(Paint::Now).outlined(Paint::Ink, 1.3),
                );
            }
        });
    }

    fn track(&self, svg: &mut Svg, bars: &[Bar], top: f64) {
        let mut rest = &bars[bars.partition_point(|bar| self.x(bar.end_ns) < self.plot.x0)..];
        // Bars too narrow to tell apart are joined into stretches.
        let mut stretch: Option<(Rect, &Bar)> = None;
        while let Some((bar, after)) = rest.split_first().filter(|(bar, _)| self.x(bar.start_ns) <= self.plot.x1) {
            let left = self.x(bar.start_ns).max(self.plot.x0);
            let right = self.x(bar.end_ns).min(self.plot.x1);
            let is_critical = self.is_critical(bar);
            let crowd = after.partition_point(|next| self.x(next.end_ns) < left + GRAIN);
            let right = after[..crowd].last().map_or(right, |last| self.x(last.end_ns).min(self.plot.x1));
            let rect = Rect { x0: left, y0: top + 2.5, x1: (right - 0.8).max(left + 1.5), y1: top + TRACK - 2.5 };
            match &mut stretch {
                Some((joined, first))
                    if crowd > 0 && left <= joined.x1 + GRAIN && self.is_critical(first) == is_critical =>
                {
                    joined.x1 = rect.x1
                }
                _ => {
                    stretch.take().into_iter().for_each(|(joined, first)| self.stretch(svg, joined, first));
                    if crowd > 0 { stretch = Some((rect, bar)) } else { self.bar(svg, rect, bar) }
                }
            }
            rest = &after[crowd..];
        }
        stretch.into_iter().for_each(|(joined, first)| self.stretch(svg, joined, first));
    }

    fn is_critical(&self, bar: &Bar) -> bool {
        matches!(bar.activity, Activity::Command(command) if self.timeline.critical.binary_search(&command).is_ok())
    }

    fn stretch(&self, svg: &mut Svg, rect: Rect, first: &Bar) {
        let title = "Several bars: zoom in to tell them apart".into();
        let (class, pen) = match first.activity {
            _ if self.is_critical(first) => ("bars critical", Pen::fill(Paint::Muted)),
            Activity::Command(_) => ("bars", Pen::fill(Paint::Chip).outlined(Paint::Outline, 1.0)),
            _ => ("bars", Pen::fill(Paint::Outline).faded(0.7)),
        };
        let rect = if matches!(first.activity, Activity::Command(_)) { rect } else { rect.inflate(0.0, -6.0) };
        let selects = Some(Selection::Event(first.step.into()));
        svg.group(Group { class: class.into(), selects, title }, |svg| svg.rect(rect, 1.0, pen));
    }

    fn bar(&self, svg: &mut Svg, mut rect: Rect, bar: &Bar) {
        let (history, step) = (self.state.history(), bar.step.into());
        let duration = Nanoseconds(bar.end_ns.min(self.timeline.end_ns) - bar.start_ns);
        let (mut selects, mut title) =
            (Selection::Event(step), format!("{} It lasts {duration}.", describe(history.at(step))));
        let mut is_selected = self.selection == Some(selects);
        let plain = |words: &str, paint| vec![Text::new(13.0).plain(words, paint)];
        let (class, pen, texts) = match bar.activity {
            Activity::Running => {
                rect = rect.inflate(0.0, -6.0);
                ("running", Pen::fill(Paint::Ink), Vec::new())
            }
            Activity::Waiting => (
                "waiting",
                Pen::fill(Paint::Panel).outlined(Paint::Outline, 1.2).dotted(),
                plain("waits", Paint::Muted),
            ),
            Activity::Blocked => {
                ("blocked", Pen::fill(Paint::ErrorGround).outlined(Paint::Error, 1.0), plain("blocked", Paint::Error))
            }
            Activity::HeldBy(thread) => {
                ("held", Pen::fill(Paint::Muted), plain(&history.thread_label(thread), Paint::Panel))
            }
            Activity::Range(_) => {
                let Some(Event::RangeBegan { name, .. }) = history.event(step) else { return };
                let name = Text::new(13.0).bold(name, Paint::Ink);
                let texts = vec![name.clone().plain(format!(" {duration}"), Paint::Ink), name.cut(rect.width() - 8.0)];
                ("range", Pen::fill(Paint::Walk), texts)
            }
            Activity::Command(command) => {
                let Some(info) = history.command(command) else { return };
                let written = info.accesses.iter().find(|access| access.mode.writes()).map(|access| access.memory);
                let paint =
                    written.or(info.memories().next()).map_or(Paint::Muted, |memory| Paint::of(history, memory));
                let (pen, ink) = if self.is_critical(bar) {
                    (Pen::fill(paint), Paint::Panel)
                } else {
                    (Pen::fill(paint.tint()).outlined(paint, 1.0), paint)
                };
                let measured = history.measured_ns(command).map(|time| format!(", {} measured", Nanoseconds(time)));
                let label = history.label_of(&info);
                let name = label.to_string();
                let times = format!("{duration} {}{}", history.source().provenance(), measured.unwrap_or_default());
                (selects, title) = (Selection::Command(command), format!("{name}: {times}"));
                is_selected = self.selection.is_some_and(|selection| selection.covers(self.state, &info));
                let name = Text::new(13.0).bold(name, ink);
                // Where `copy x` does not fit, `x` says more than `co…` would.
                let memory = label.memory.map(|(_, memory)| Text::new(13.0).bold(memory, ink));
                let short = Text::first_to_fit([name.clone()].into_iter().chain(memory), rect.width() - 8.0);
                let texts = vec![name.plain(format!(" {times}"), ink), short];
                (if self.is_critical(bar) { "command critical" } else { "command" }, pen, texts)
            }
        };
        svg.group(Group { class: format!("bar {class}"), selects: Some(selects), title }, |svg| {
            svg.rect(rect, 4.0, pen);
            if let Some(text) = texts.iter().find(|text| text.width() + 8.0 <= rect.width()) {
                svg.text(point(rect.x0 + 5.0, rect.center().y), Anchor::Start, text);
            }
            if is_selected {
                svg.rect(rect.inflate(1.5, 1.5), 5.0, Pen::line(Paint::Ink, 2.0));
            }
        });
    }
}
