//! Gathers what host code has done to watched memory.
//!
//! Each page that it touches gets a word for each granule's reads and another for its writes: a bit for each byte in
//! the low half, and the line in the high half. A byte that was written first does not count as read. Once a granule
//! is full its shadow lets further accesses pass, so only the first touch of each byte costs anything.

use super::{PASSES, Space};
use crate::guest::layout::{GRANULE, LINE_CHANGES, LINE_CHANGES_BYTES, LINE_CHANGES_USED, PAGE, TOUCH_PAGES, shadow};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Range;

const GRANULES: usize = (PAGE / GRANULE) as usize;
/// For one page: its reads, then its writes.
const RECORDS_BYTES: u32 = 2 * 4 * GRANULES as u32;
const MOST_OPEN_PAGES: usize = 1 << 16;
const MOST_WITH_EXACT_LINES: usize = 4096;
const BYTES_MASK: u32 = 0xffff;

pub struct Touch {
    pub range: Range<u32>,
    pub writes: bool,
    /// The line's number among the program's `Places`.
    pub line: u32,
}

#[derive(Default)]
pub struct Touches {
    /// The address of each touched page's records.
    open: BTreeMap<u32, u32>,
    spare: Vec<u32>,
    gathered: Vec<Touch>,
}

impl Touches {
    pub const CHUNK_BYTES: u32 = 512 * RECORDS_BYTES;

    pub fn add_records(&mut self, chunk: u32) {
        self.spare.extend((chunk..chunk + Touches::CHUNK_BYTES).step_by(RECORDS_BYTES as usize).rev());
    }
}

/// Joins touches that follow on from one another.
#[derive(Default)]
struct Runs {
    touches: Vec<Touch>,
}

impl Runs {
    fn add(&mut self, range: Range<u32>, writes: bool, line: u32) {
        // A loop that sets each member of many structs on a line of its own would otherwise make millions.
        let is_long = self.touches.len() >= MOST_WITH_EXACT_LINES;
        match self.touches.last_mut() {
            Some(last) if last.range.end == range.start && (last.line == line || is_long) => last.range.end = range.end,
            _ => self.touches.push(Touch { range, writes, line }),
        }
    }

    fn add_record(&mut self, granule: u32, record: u32, writes: bool) {
        let mut bits = record & BYTES_MASK;
        while bits != 0 {
            let first = bits.trailing_zeros();
            let end = first + (bits >> first).trailing_ones();
            self.add(granule + first..granule + end, writes, record >> 16);
            bits = bits >> end << end;
        }
    }
}

impl Space {
    /// Gives a page its records.
    pub(in crate::guest) fn open_page(&self, address: u32) -> u32 {
        let page = address.min(crate::guest::layout::END - 1) / PAGE;
        if self.touches.borrow().spare.is_empty() {
            let may_grow = self.touches.borrow().open.len() < MOST_OPEN_PAGES;
            match may_grow.then(|| self.reserve_private(Touches::CHUNK_BYTES)).flatten() {
                Some(chunk) => self.touches.borrow_mut().add_records(chunk),
                None => self.gather(),
            }
        }
        let Touches { open, spare, .. } = &mut *self.touches.borrow_mut();
        let records = *open.entry(page).or_insert_with(|| spare.pop().expect("gathering makes all records spare"));
        self.memory.store(TOUCH_PAGES + 4 * page, records);
        records
    }

    /// For an access that Dagscope makes on the program's behalf.
    pub(in crate::guest) fn note_touch(&self, touch: Touch) {
        if !touch.range.is_empty() && !self.watched_in(touch.range.clone()).is_empty() {
            self.gather();
            self.touches.borrow_mut().gathered.push(touch);
        }
    }

    /// All since the last time. A read of a byte comes before a write only if it happened first.
    pub(in crate::guest) fn take_touches(&self) -> Vec<Touch> {
        self.gather();
        std::mem::take(&mut self.touches.borrow_mut().gathered)
    }

    fn gather(&self) {
        let Touches { open, spare, gathered } = &mut *self.touches.borrow_mut();
        if open.is_empty() {
            return;
        }
        let changes = self.take_line_changes();
        let mut runs = [Runs::default(), Runs::default()];
        for (page, records) in std::mem::take(open) {
            let words: Vec<u32> = self.memory.load_all(records, 2 * GRANULES);
            for ((half, words), runs) in words.chunks(GRANULES).enumerate().zip(&mut runs) {
                let (writes, first) = (half == 1, records + (half * 4 * GRANULES) as u32);
                let earlier = changes.get(&first);
                if earlier.is_none()
                    && words[1..] == words[..GRANULES - 1]
                    && [0, BYTES_MASK].contains(&(words[0] & BYTES_MASK))
                {
                    if words[0] != 0 {
                        runs.add(page * PAGE..(page + 1) * PAGE, writes, words[0] >> 16);
                    }
                    continue;
                }
                for (position, &record) in (0..).zip(words).filter(|&(_, &record)| record != 0) {
                    let earlier = earlier.and_then(|earlier| earlier.get(&position)).map_or(&[][..], Vec::as_slice);
                    earlier.iter().chain([&record]).fold(0, |seen, &record| {
                        runs.add_record(page * PAGE + position * GRANULE, record & !seen, writes);
                        record & BYTES_MASK
                    });
                }
            }
            self.memory.fill(records, RECORDS_BYTES, 0);
            self.memory.store(TOUCH_PAGES + 4 * page, 0u32);
            let granules = page * GRANULES as u32..(page + 1) * GRANULES as u32;
            self.change_shadow(granules, |old| if old & shadow::WATCHED == 0 { old } else { old & !PASSES });
            spare.push(records);
        }
        gathered.extend(runs.into_iter().flat_map(|runs| runs.touches));
    }

    /// What records held before another line added to them, by the half of a page's records and the position in it.
    fn take_line_changes(&self) -> FxHashMap<u32, FxHashMap<u32, Vec<u32>>> {
        let count = self.memory.load::<u32>(LINE_CHANGES_USED).min(LINE_CHANGES_BYTES) / 8;
        self.memory.store(LINE_CHANGES_USED, 0u32);
        let (mut changes, half) = (FxHashMap::<_, FxHashMap<_, Vec<_>>>::default(), RECORDS_BYTES / 2);
        for [record, address] in self.memory.load_all::<[u32; 2]>(LINE_CHANGES, count as usize) {
            changes.entry(address - address % half).or_default().entry(address % half / 4).or_default().push(record);
        }
        changes
    }
}
