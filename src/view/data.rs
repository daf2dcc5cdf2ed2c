//! The contents of memory at a step, as a table, a plot or a heat map.

use super::draw::{Anchor, Paint, Pen, Picture, Rect, Svg, Text, Theme, point};
use crate::log::MemoryKind;
use crate::log::history::{CommandState, State};
use crate::model::{ElementType, MemoryId, Place};
use std::ops::Range;

const SHADES: usize = 24;
/// A larger heat map is sampled down to this many cells each way.
const HEAT_CELLS: usize = 96;
/// How many of the newest commands are searched for one that has yet to write.
const PENDING_REACH: usize = 2000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Table,
    Plot,
    HeatMap,
}

impl Form {
    pub const TABLE_PAGE: u64 = 16;
    const PICTURE_PAGE: u64 = 1 << 18;

    /// The page that holds element `position` of `length`. A heat map's pages hold whole rows of `columns`.
    pub fn page(self, position: u64, columns: u64, length: u64) -> Range<u64> {
        let size = match self {
            Form::Table => Form::TABLE_PAGE,
            Form::Plot => Form::PICTURE_PAGE,
            Form::HeatMap => Form::PICTURE_PAGE - Form::PICTURE_PAGE % columns.clamp(1, Form::PICTURE_PAGE),
        };
        let start = position.min(length.saturating_sub(1)) / size * size;
        start..length.min(start + size)
    }
}

/// Whether a place's copy can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Freshness {
    Current,
    #[strum(to_string = "never written")]
    Unwritten,
    /// A command that has not finished will write it.
    #[strum(to_string = "being written")]
    Pending,
    #[strum(to_string = "partly stale")]
    PartlyStale,
    Stale,
}

/// Where a copy that the runtime keeps for `place` truly is at this step, and whether it can be trusted. None if there
/// is no such copy yet, or any more.
pub fn standing(state: State, memory: MemoryId, place: Place, range: &Range<u64>) -> Option<(Place, Freshness)> {
    let history = state.history();
    let kind = history.memory_info(memory).filter(|_| !state.has_ended(memory))?.kind;
    let is_allocated = || {
        let allocations = state.live_commands().filter(|node| node.is_allocation && node.place == place);
        allocations.filter_map(|node| history.command(node.id)).any(|info| info.memories().any(|own| own == memory))
    };
    let known = state.current_places(memory);
    let place = match kind {
        MemoryKind::Buffer => {
            Some(place).filter(|_| is_allocated() || known.iter().any(|(_, all)| all.contains(&place)))?
        }
        // Shared memory has only one copy, which moves between places.
        MemoryKind::Shared(_) => {
            known.get(&range.start).and_then(|places| places.first().copied()).unwrap_or(Place::Host)
        }
        _ => place,
    };
    Some((place, freshness(state, memory, place, range)))
}

/// The runtime calls a copy stale as soon as a command that will outdate it, or move it away, is submitted.
pub fn freshness(state: State, memory: MemoryId, place: Place, range: &Range<u64>) -> Freshness {
    let known = state.current_places(memory);
    let verdicts: Vec<bool> =
        known.overlapping(range).map(|(_, places)| places.is_empty() || places.contains(&place)).collect();
    let is_unfinished = |id| !matches!(state.command_state(id), Some(CommandState::Finished | CommandState::Failed));
    let unfinished = state.submitted_commands().rev().take(PENDING_REACH).filter(|outline| is_unfinished(outline.id));
    let will_write = unfinished.filter_map(|outline| state.history().command(outline.id)).any(|info| {
        let is_here = verdicts.is_empty() || info.place == place;
        let is_copied = matches!(&info.kind, crate::log::CommandKind::Copy(copy) if copy.memory == memory);
        let overlaps = |other: &Range<u64>| other.start < range.end && range.start < other.end;
        is_here
            && (is_copied
                || info
                    .accesses
                    .iter()
                    .any(|access| access.memory == memory && access.mode.writes() && overlaps(&access.range)))
    });
    match (verdicts.contains(&true), verdicts.contains(&false)) {
        (false, true) => Freshness::Stale,
        (true, true) => Freshness::PartlyStale,
        _ if will_write => Freshness::Pending,
        _ if !verdicts.is_empty() && known.overlapping(range).all(|(_, places)| places.is_empty()) => {
            Freshness::Unwritten
        }
        _ => Freshness::Current,
    }
}

/// A page of one copy. None is a value that the `dry` back end does not know.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    pub element: ElementType,
    pub first: u64,
    /// Each element's bits.
    pub words: &'a [Option<u64>],
}

impl Values<'_> {
    pub fn texts(self) -> impl Iterator<Item = String> {
        self.words.iter().map(move |word| word.map_or("?".into(), |word| self.element.spell(word)))
    }

    /// None unless it is known and finite.
    fn number(self, index: usize) -> Option<f64> {
        let number = self.element.number((*self.words.get(index)?)?);
        number.is_finite().then_some(number)
    }

    fn bounds(self, indices: Range<usize>) -> Option<(f64, f64)> {
        let numbers = indices.filter_map(|index| self.number(index)).map(|number| (number, number));
        numbers.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// The lowest and highest value, in words.
    pub fn summary(self) -> String {
        match self.bounds(0..self.words.len()) {
            Some((low, high)) if low == high => format!("all {}", brief(low)),
            Some((low, high)) => format!("from {} to {}", brief(low), brief(high)),
            None => "no value is a known, finite number".into(),
        }
    }

    /// Likewise, saying which elements it speaks of unless they are all `length`.
    pub fn summary_within(self, length: u64) -> String {
        match self.words.len() as u64 {
            count if count == length => self.summary(),
            count => format!("[{}..{}]: {}", self.first, self.first + count, self.summary()),
        }
    }

    /// Where there are more values than pixels, each pixel shows its lowest and its highest.
    pub fn plot(self, paint: Paint, width: f64, height: f64) -> Picture {
        let mut svg = Svg::new(Theme::Page);
        let (count, (low, high)) = (self.words.len(), self.bounds(0..self.words.len()).unwrap_or_default());
        let caption = |words: String| Text::new(12.0).plain(words, Paint::Muted);
        let (top, bottom) = (caption(brief(high)), caption(brief(low)));
        let plot = Rect { x0: top.width().max(bottom.width()) + 10.0, y0: 8.0, x1: width - 4.0, y1: height - 22.0 };
        svg.rect(plot.inflate(3.0, 4.0), 6.0, Pen::fill(Paint::Lane));
        svg.text(point(plot.x0 - 8.0, plot.y0), Anchor::End, &top);
        svg.text(point(plot.x0 - 8.0, plot.y1), Anchor::End, &bottom);
        svg.text(point(plot.x0, height - 8.0), Anchor::Start, &caption(self.first.to_string()));
        svg.text(
            point(plot.x1, height - 8.0),
            Anchor::End,
            &caption((self.first + count.max(1) as u64 - 1).to_string()),
        );
        let y = |number: f64| {
            if high > low { plot.y1 - plot.height() * (number - low) / (high - low) } else { plot.center().y }
        };
        let columns = count.min(plot.width().max(1.0) as usize);
        let points = (0..columns).filter_map(|column| {
            let (low, high) = self.bounds(column * count / columns..(column + 1) * count / columns)?;
            let x = plot.x0 + plot.width() * column as f64 / (columns - 1).max(1) as f64;
            Some([point(x, y(low)), point(x, y(high))])
        });
        svg.line(&points.flatten().collect::<Vec<_>>(), 0.0, Pen::line(paint, 2.0));
        svg.into_picture(width, height)
    }

    /// Row by row, `columns` to a row. The higher a value, the stronger its colour.
    pub fn heat_map(self, columns: usize, paint: Paint, width: f64, height: f64) -> Picture {
        let mut svg = Svg::new(Theme::Page);
        let columns = columns.clamp(1, self.words.len().max(1));
        let rows = self.words.len().div_ceil(columns).max(1);
        let (across, down) = (columns.min(HEAT_CELLS), rows.min(HEAT_CELLS));
        let scale = (width / columns as f64).min(height / rows as f64);
        let size = point((columns as f64 * scale).max(24.0), (rows as f64 * scale).max(24.0));
        let cell = point(size.x / across as f64, size.y / down as f64);
        let (low, high) = self.bounds(0..self.words.len()).unwrap_or_default();
        let mut shades = vec![String::new(); SHADES];
        for (row, column) in (0..down).flat_map(|row| (0..across).map(move |column| (row, column))) {
            let Some(number) = self.number(row * rows / down * columns + column * columns / across) else { continue };
            let share = if high > low { (number - low) / (high - low) } else { 0.0 };
            let (x, y) = (column as f64 * cell.x, row as f64 * cell.y);
            shades[(share * (SHADES - 1) as f64).round() as usize] +=
                &format!("M{x:.2} {y:.2}h{0:.2}v{1:.2}h-{0:.2}z", cell.x, cell.y);
        }
        for (shade, moves) in shades.iter().enumerate().filter(|(_, moves)| !moves.is_empty()) {
            svg.path(point(0.0, 0.0), moves, Pen::fill(paint).faded(0.07 + 0.93 * shade as f64 / (SHADES - 1) as f64));
        }
        svg.into_picture(size.x, size.y)
    }
}

/// The width of the squarest grid that `length` elements fill, or nearly fill.
pub fn square_width(length: u64) -> u64 {
    let side = length.isqrt().max(1);
    (side..=2 * side).take(4096).find(|&width| length.is_multiple_of(width)).unwrap_or(side)
}

/// To four significant digits or so.
fn brief(number: f64) -> String {
    match number.abs() {
        size if size == 0.0 || (0.01..1e7).contains(&size) => format!("{}", (number * 1e4).round() / 1e4),
        _ => format!("{number:.2e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_values_are_spelled_and_left_out_of_the_range() {
        let words = [Some(1.5_f32.to_bits()), Some(f32::NAN.to_bits()), None, Some((-2.0_f32).to_bits())];
        let words = words.map(|word| word.map(u64::from));
        let values = Values { element: ElementType::F32, first: 0, words: &words };
        assert_eq!(values.texts().collect::<Vec<_>>(), ["1.5", "NaN", "?", "-2.0"]);
        assert_eq!(values.summary(), "from -2 to 1.5");
        assert_eq!(values.summary_within(9), "[0..4]: from -2 to 1.5");
        for values in [values, Values { words: &[], ..values }] {
            let pictures = [values.plot(Paint::Ink, 200.0, 80.0), values.heat_map(0, Paint::Ink, 200.0, 80.0)];
            assert!(pictures.iter().all(|picture| !picture.markup.contains("NaN")));
        }
    }

    #[test]
    fn a_heat_map_starts_as_square_as_it_can() {
        assert_eq!([0, 1, 64, 24, 2048, 97].map(square_width), [1, 1, 8, 4, 64, 9]);
    }
}
