//! One request of a warp: a line from each thread to the sector, or the bank, that holds what it wants.

use super::{Rows, Section, TEXT, array_name, array_paint, capitalised, cell, unfolded};
use crate::analysis::{Sentence, Style, count, say};
use crate::log::History;
use crate::log::launch::{BANK_BYTES, BANKS, LaunchArray, LaunchRecord, SECTOR_BYTES, WarpRequest, WarpSample};
use crate::model::{Bytes, KernelWords};
use crate::view::draw::{Anchor, Group, Paint, Pen, Rect, Svg, Text, Theme, point};
use std::collections::{BTreeMap, BTreeSet};

const THREAD_HEIGHT: f64 = 18.0;
const FALL: f64 = 46.0;
const UNIT_HEIGHT: f64 = 26.0;

/// A thread that takes part, and the byte at which its access begins, counted from an aligned address.
struct Lane {
    number: usize,
    start: u64,
}

struct Request<'a> {
    lanes: Vec<Lane>,
    bytes: u64,
    array: &'a LaunchArray,
    paint: Paint,
    words: KernelWords,
}

impl Request<'_> {
    fn element(&self, lane: &Lane) -> u64 {
        (lane.start - u64::from(self.array.skew)) / u64::from(self.array.element_bytes.max(1))
    }

    /// The bytes that are wanted of each unit of this size.
    fn wanted(&self, unit: u32) -> BTreeMap<u64, BTreeSet<u64>> {
        let mut units: BTreeMap<u64, BTreeSet<u64>> = BTreeMap::new();
        for byte in self.lanes.iter().flat_map(|lane| lane.start..lane.start + self.bytes) {
            units.entry(byte / u64::from(unit)).or_default().insert(byte % u64::from(unit));
        }
        units
    }
}

pub fn section(
    history: &History,
    record: &LaunchRecord,
    warp: &WarpSample,
    asked: &WarpRequest,
    width: f64,
) -> Option<Section> {
    let (array, size) = (record.arrays.get(usize::from(asked.array))?, record.warp_size.clamp(1, u64::BITS) as usize);
    let numbers = (0..size).filter(|number| asked.lanes >> number & 1 == 1);
    let lane = |(number, &offset): (usize, &u32)| Lane { number, start: u64::from(offset) + u64::from(array.skew) };
    let (lanes, paint) = (numbers.zip(&asked.offsets).map(lane).collect(), array_paint(history, array));
    let (dialect, words) = (record.dialect, record.dialect.kernel_words());
    let request = Request { lanes, bytes: asked.bytes.max(1).into(), array, paint, words };

    let (mut svg, rows) = (Svg::new(Theme::Page), Rows::new(dialect, width));
    let threads = rows.add(&mut svg, words.thread, 1.0, THREAD_HEIGHT);
    let units = rows.add(&mut svg, if array.is_shared { "bank" } else { "sector" }, threads.y1 + FALL, UNIT_HEIGHT);
    let (ends, cost) =
        if array.is_shared { banks(&mut svg, units, &request, asked) } else { sectors(&mut svg, units, &request) };
    let thread = |number: usize| {
        dialect.position(unfolded(u64::from(warp.warp) * size as u64 + number as u64, record.block), record.block)
    };
    for number in (0..size).filter(|&number| request.lanes.iter().all(|lane| lane.number != number)) {
        svg.rect(cell(threads, number, size), 4.0, Pen::line(Paint::Outline, 1.0).dotted());
    }
    let noun = capitalised(words.thread);
    for (lane, end) in request.lanes.iter().zip(ends) {
        let rect = cell(threads, lane.number, size);
        let title =
            format!("{noun} {} {} {}[{}]", thread(lane.number), asked.access, array.name, request.element(lane));
        svg.group(Group { class: "thread".into(), selects: None, title }, |svg| {
            svg.line(&[point(rect.center().x, rect.y1), point(end, units.y0)], 0.0, Pen::line(paint, 1.0).faded(0.55));
            svg.rect(rect, 4.0, Pen::fill(Paint::Chip).outlined(Paint::Outline, 1.0));
        });
    }

    let touch = |lane: &Lane| format!("{} {}: [{}]", words.thread, thread(lane.number), request.element(lane));
    let [first, last] = [request.lanes.first()?, request.lanes.last()?].map(touch);
    let ends = if request.lanes.len() > 1 { format!(" · {first} … {last}") } else { format!(" · {first}") };
    let verb = Sentence::styled(format!("Line {} {}", asked.line, asked.access), Style::Strong);
    let idle = (request.lanes.len() < size)
        .then(|| say!("{} of the {}'s {} take part.", request.lanes.len(), words.warp, count(size, words.thread)));
    Some(Section {
        heading: say!("{} {}{}", verb, array_name(history, array), ends),
        picture: svg.into_picture(width, units.y1 + 1.0),
        caption: cost.then(idle),
        line: Some(asked.line),
    })
}

/// Draws each sector that is touched, with its wanted bytes filled. Gives where each lane's line ends, and the cost.
fn sectors(svg: &mut Svg, row: Rect, request: &Request) -> (Vec<f64>, Sentence) {
    let (wanted, size) = (request.wanted(SECTOR_BYTES), u64::from(SECTOR_BYTES));
    let numbers: Vec<u64> = wanted.keys().copied().collect();
    // One sector alone is no wider than it would be beside three more.
    let place = |index| cell(row, index, numbers.len().max(4));
    for (index, bytes) in wanted.values().enumerate() {
        let (rect, bytes) = (place(index), bytes.iter().copied().collect::<Vec<_>>());
        let x = |byte: u64| rect.x0 + rect.width() * byte as f64 / size as f64;
        svg.group(
            Group {
                class: "sector".into(),
                selects: None,
                title: format!("{} of its {size} bytes are used", bytes.len()),
            },
            |svg| {
                svg.rect(rect, 3.0, Pen::fill(Paint::Panel).outlined(Paint::Outline, 1.0));
                for run in bytes.chunk_by(|a, b| a + 1 == *b) {
                    let (left, right) = (x(run[0]), x(run[run.len() - 1] + 1));
                    svg.rect(
                        Rect { x0: left, x1: right.max(left + 1.5), ..rect.inflate(0.0, 0.5) },
                        2.0,
                        Pen::fill(request.paint),
                    );
                }
            },
        );
    }
    let end = |lane: &Lane| {
        let rect = place(numbers.partition_point(|&number| number < lane.start / size));
        let middle = (lane.start % size) as f64 + request.bytes as f64 / 2.0;
        rect.x0 + rect.width() * (middle / size as f64).min(1.0)
    };
    let gaps: BTreeSet<u64> = numbers.windows(2).map(|pair| (pair[1] - pair[0]) * size).collect();
    let spacing = match gaps.first() {
        Some(&gap) if gaps.len() == 1 && gap > size => say!(", {} apart", Bytes(gap)),
        _ => say!(" of {} bytes", size),
    };
    let (used, moved) = (wanted.values().map(BTreeSet::len).sum::<usize>() as u64, numbers.len() as u64 * size);
    let share = match used {
        _ if used == moved => say!("Every byte is used."),
        1.. if moved % used == 0 => say!("One byte in {} is used.", moved / used),
        _ => say!("{}% of the bytes are used.", 100 * used / moved.max(1)),
    };
    let sectors = Sentence::styled(count(numbers.len(), "sector").to_string(), Style::Strong);
    (request.lanes.iter().map(end).collect(), say!("{}{}.", sectors, spacing).then(share))
}

/// Likewise for the banks of shared memory, each with the number of different words that are wanted of it.
fn banks(svg: &mut Svg, row: Rect, request: &Request, asked: &WarpRequest) -> (Vec<f64>, Sentence) {
    let bank = |word: u64| (word % u64::from(BANKS)) as usize;
    let mut words = [0_u32; BANKS as usize];
    request.wanted(BANK_BYTES).into_keys().for_each(|word| words[bank(word)] += 1);
    let (passes, fewest) = (asked.traffic.transfers, asked.traffic.ideal_transfers);
    for (index, &wanted) in words.iter().enumerate() {
        let (rect, is_conflict) = (cell(row, index, words.len()), passes > fewest && u64::from(wanted) > fewest);
        let fill = if is_conflict { Paint::Error } else { request.paint };
        let pen = if wanted == 0 { Pen::fill(Paint::Panel).outlined(Paint::Outline, 1.0) } else { Pen::fill(fill) };
        let class = if is_conflict { "bank conflict" } else { "bank" }.into();
        svg.group(Group { class, selects: None, title: format!("Bank {index}: {}", count(wanted, "word")) }, |svg| {
            svg.rect(rect, 3.0, pen);
            let number =
                Text::new(TEXT).plain(if wanted > 1 { wanted.to_string() } else { String::new() }, Paint::Panel);
            if number.width() <= rect.width() + 1.0 {
                svg.text(rect.center(), Anchor::Middle, &number);
            }
        });
    }
    let end = |lane: &Lane| cell(row, bank(lane.start / u64::from(BANK_BYTES)), words.len()).center().x;
    let taken = Sentence::styled(format!("{passes} {}", if passes == 1 { "pass" } else { "passes" }), Style::Strong);
    let cost = match words.iter().max() {
        Some(&most) if passes > fewest && u64::from(most) > fewest => {
            say!("{} where {} would do: {} different words are wanted of one bank.", taken, fewest, most)
        }
        _ if passes > fewest => {
            say!("{} where {} would do, as the {}s must take turns.", taken, fewest, request.words.thread)
        }
        _ => say!("{} over the banks, with no conflict.", taken),
    };
    (request.lanes.iter().map(end).collect(), cost)
}
