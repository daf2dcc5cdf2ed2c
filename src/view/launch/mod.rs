//! The inside of a kernel's launch: its grid, what one warp's accesses cost, what went wrong, and what set its time.

mod access;
mod figures;
mod grid;
mod mishap;

use super::Selection;
use super::draw::{Anchor, Paint, Picture, Rect, Svg, Text, point, rect_at};
use crate::analysis::{Sentence, Style};
use crate::log::launch::{LaunchArray, LaunchRecord, WarpRequest, WarpSample};
use crate::log::{CommandKind, History, State};
use crate::model::{CommandId, Dialect, Line};

/// How many of the newest commands are searched for a launch.
const REACH: usize = 1000;
const TEXT: f64 = 13.0;

/// A picture, with words above and below it.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub heading: Sentence,
    pub picture: Picture,
    pub caption: Sentence,
    /// The line of the kernel that it is about, if it is about one.
    pub line: Option<Line>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub command: CommandId,
    pub name: String,
    grid: [u32; 3],
    block: [u32; 3],
    /// None for a WGSL kernel, whose threads nobody watches, and for a launch that never ran.
    record: Option<LaunchRecord>,
}

impl Launch {
    /// The launch that the selection names, or else the newest.
    pub fn shown(state: State, selection: Option<Selection>) -> Option<CommandId> {
        let selected = selection.map(|selection| selection.commands(state)).unwrap_or_default();
        let newest = state.submitted_commands().rev().take(REACH).map(|outline| outline.id);
        let is_kernel = |&command: &CommandId| {
            state.history().command(command).is_some_and(|info| matches!(info.kind, CommandKind::Kernel { .. }))
        };
        selected.into_iter().chain(newest).find(is_kernel)
    }

    pub fn of(history: &History, command: CommandId) -> Option<Launch> {
        let CommandKind::Kernel { over, workgroup } = history.command(command)?.kind else { return None };
        let record = history.launch_record(command);
        let groups = [0, 1, 2].map(|axis| over[axis].div_ceil(workgroup[axis].max(1)));
        let (grid, block) = record.as_ref().map_or((groups, workgroup), |record| (record.grid, record.block));
        Some(Launch { command, name: history.label(command), grid, block, record })
    }

    pub fn dialect(&self) -> Dialect {
        self.record.as_ref().map(|record| record.dialect).unwrap_or_default()
    }

    fn warps(&self) -> &[WarpSample] {
        self.record.as_ref().map_or(&[], |record| &record.warps)
    }

    /// What each sampled warp is called, such as `block (0, 1) · warp 3`.
    pub fn warp_names(&self) -> Vec<String> {
        let (dialect, words) = (self.dialect(), self.dialect().kernel_words());
        let name = |warp: &WarpSample| {
            format!("{} {} · {} {}", words.block, dialect.position(warp.block, self.grid), words.warp, warp.warp)
        };
        self.warps().iter().map(name).collect()
    }

    /// A warp's requests, grouped by line, array and kind of access. A group has several if its line ran again.
    fn repeats(&self, warp: usize) -> Vec<Vec<&WarpRequest>> {
        let key = |request: &WarpRequest| (request.line, request.array, request.access);
        let mut groups: Vec<Vec<&WarpRequest>> = Vec::new();
        for request in self.warps().get(warp).into_iter().flat_map(|warp| &warp.requests) {
            match groups.iter_mut().find(|group| key(group[0]) == key(request)) {
                Some(group) => group.push(request),
                None => groups.push(vec![request]),
            }
        }
        groups
    }

    /// The most times that one of a warp's accesses is on record.
    pub fn turns(&self, warp: usize) -> usize {
        self.repeats(warp).iter().map(Vec::len).max().unwrap_or(0)
    }

    /// `warp` is a position in [`Launch::warp_names`]. Mishaps are kept back until the launch has started.
    pub fn sections(&self, state: State, warp: usize, turn: usize, width: f64) -> Vec<Section> {
        let (history, sample) = (state.history(), self.warps().get(warp));
        let grid = grid::section(self, sample, width);
        let Some(record) = &self.record else { return vec![grid] };
        let mishaps = record.mishaps.iter().filter(|_| state.times(self.command).start_ns.is_some());
        let mishaps = mishaps.filter_map(|mishap| mishap::section(history, record, mishap, width));
        let requests = self.repeats(warp).into_iter().map(|group| group[turn.min(group.len() - 1)]);
        let accesses = requests.filter_map(|request| access::section(history, record, sample?, request, width));
        mishaps.chain([grid]).chain(accesses).collect()
    }

    /// Cards for its figures and for what sets its time. Only a compiled kernel has them.
    pub fn cards(&self, width: f64) -> Vec<(Picture, String)> {
        self.record.iter().flat_map(|record| figures::cards(record, width)).collect()
    }
}

fn volume(extents: [u32; 3]) -> u64 {
    extents.into_iter().fold(1, |all, extent| all.saturating_mul(extent.into()))
}

/// The position of the one that comes `number`th, counting along x first.
fn unfolded(number: u64, extents: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = extents.map(|extent| u64::from(extent.max(1)));
    [number % x, number / x % y, number / (x * y)].map(|along| along as u32)
}

fn array_paint(history: &History, array: &LaunchArray) -> Paint {
    array.memory.map_or(Paint::Ink, |memory| Paint::of(history, memory))
}

fn array_name(history: &History, array: &LaunchArray) -> Sentence {
    let style =
        array.memory.map_or(Style::Code, |memory| Style::Memory { memory, colour: history.memory_colour(memory) });
    Sentence::styled(&*array.name, style)
}

/// The width of a picture, and the part of it on the left that holds the names of its rows.
#[derive(Clone, Copy)]
struct Rows {
    names: f64,
    width: f64,
}

impl Rows {
    fn new(dialect: Dialect, width: f64) -> Rows {
        Rows { names: if dialect == Dialect::Sycl { 88.0 } else { 64.0 }, width }
    }

    /// Names a row after the things in it, and gives the room that is left for them.
    fn add(self, svg: &mut Svg, thing: &str, top: f64, height: f64) -> Rect {
        let name = Text::new(TEXT).plain(format!("{thing}s"), Paint::Muted);
        svg.text(point(0.0, top + height / 2.0), Anchor::Start, &name);
        rect_at(self.names, top, (self.width - self.names - 1.0).max(1.0), height)
    }
}

/// With a capital, for the start of a label.
fn capitalised(words: &str) -> String {
    Sentence::from(words.to_owned()).capitalised().to_string()
}

/// One of `count` equal parts of a row.
fn cell(row: Rect, index: usize, count: usize) -> Rect {
    let pitch = row.width() / count.max(1) as f64;
    rect_at(row.x0 + index as f64 * pitch, row.y0, pitch - (pitch / 8.0).min(2.5), row.height())
}
