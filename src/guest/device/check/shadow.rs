//! What a launch has done to each byte. It lies outside the program's memory, which therefore cannot spoil it.

use super::order::Cell;
use std::ops::Range;

// The kinds of use. Each has a set of bytes, and a cell for the access that a later one is likeliest to race with.
pub const READ: usize = 0;
pub const WRITE: usize = 1;
pub const UPDATE: usize = 2;

pub const PAGE_BYTES: u32 = 1 << PAGE_BITS;
const PAGE_BITS: u32 = 12;
const WORD_CELLS: usize = PAGE_BYTES as usize / 4;
/// Bounds the cells at 512 MiB. Pages that are first touched after that are not watched for races.
const MOST_CELLS: usize = 1 << 26;
/// Cells that are kept for the next launch, to which their periods make them empty.
const SPARE_CELLS: usize = 1 << 23;

#[derive(Clone)]
pub struct Page {
    /// A bit for each byte.
    pub used: [[u64; 64]; 3],
    /// Empty until the first use of its kind.
    pub cells: [Box<[Cell]>; 3],
    /// A cell stands for `1 << shift` bytes: four, until something smaller is touched.
    pub shift: u32,
}

pub struct Shadow {
    pub pages: Box<[Option<Box<Page>>]>,
    pub store: Store,
    /// Past that of every cell.
    pub period: u32,
}

#[derive(Default)]
pub struct Store {
    touched: Vec<u32>,
    spare: Vec<Box<[Cell]>>,
    cells: usize,
}

impl Store {
    #[cold]
    pub fn new_page(&mut self, address: u32) -> Box<Page> {
        self.touched.push(address >> PAGE_BITS);
        Box::new(Page { used: [[0; 64]; 3], cells: Default::default(), shift: 2 })
    }

    #[cold]
    pub fn add_cells(&mut self, page: &mut Page, kind: usize) {
        let count = (PAGE_BYTES >> page.shift) as usize;
        if self.cells < MOST_CELLS {
            self.cells += count;
            page.cells[kind] = self.spare.pop_if(|_| count == WORD_CELLS).unwrap_or_else(|| vec![0; count].into());
        }
    }

    /// Gives each byte a cell of its own.
    #[cold]
    pub fn refine(&mut self, page: &mut Page) {
        page.shift = 0;
        for cells in &mut page.cells {
            self.cells += 3 * cells.len();
            *cells =
                if self.cells < MOST_CELLS { cells.iter().flat_map(|&cell| [cell; 4]).collect() } else { [].into() };
        }
    }
}

impl Default for Shadow {
    fn default() -> Shadow {
        Shadow { pages: vec![None; 1 << (32 - PAGE_BITS)].into(), store: Store::default(), period: 1 }
    }
}

impl Shadow {
    /// For memory that has a new owner.
    pub fn forget(&mut self, range: Range<u32>) {
        for number in range.start >> PAGE_BITS..range.end.div_ceil(PAGE_BYTES) {
            let Some(page) = &mut self.pages[number as usize] else { continue };
            let [start, end] =
                [range.start, range.end].map(|at| at.saturating_sub(number << PAGE_BITS).min(PAGE_BYTES));
            let cells = (start >> page.shift) as usize..end.div_ceil(1 << page.shift) as usize;
            page.cells.iter_mut().filter_map(|all| all.get_mut(cells.clone())).for_each(|cells| cells.fill(0));
        }
    }

    /// The bytes of a region that were used in one way, as offsets into it, in order and apart.
    pub fn used_in(&mut self, region: Range<u32>, kind: usize) -> Vec<Range<u64>> {
        let touched = &mut self.store.touched;
        if !touched.is_sorted() {
            touched.sort_unstable();
        }
        let first = touched.partition_point(|&number| number < region.start >> PAGE_BITS);
        let mut ranges: Vec<Range<u64>> = Vec::new();
        for &number in touched[first..].iter().take_while(|&&number| number << PAGE_BITS < region.end) {
            let Some(page) = &self.pages[number as usize] else { continue };
            let mut add = |start: u32, bytes: u32| {
                let [start, end] = [start, start + bytes].map(|at| (number << PAGE_BITS) + at);
                let [start, end] = [start, end].map(|at| u64::from(at.clamp(region.start, region.end) - region.start));
                match ranges.last_mut() {
                    _ if start == end => {}
                    Some(last) if last.end == start => last.end = end,
                    _ => ranges.push(start..end),
                }
            };
            if page.used[kind] == [!0; 64] {
                add(0, PAGE_BYTES);
            } else if page.used[kind] != [0; 64] {
                for (word, mut bits) in (0..).zip(page.used[kind]) {
                    while bits != 0 {
                        let start = bits.trailing_zeros();
                        add(word * 64 + start, (bits >> start).trailing_ones());
                        bits &= bits.wrapping_add(1 << start);
                    }
                }
            }
        }
        ranges
    }

    /// Readies it for the next launch, which may begin at this period.
    pub fn reset(&mut self, period: u32) {
        for number in self.store.touched.drain(..) {
            let Some(page) = self.pages[number as usize].take() else { continue };
            for cells in page.cells {
                if cells.len() == WORD_CELLS && self.store.spare.len() * WORD_CELLS < SPARE_CELLS {
                    self.store.spare.push(cells);
                }
            }
        }
        (self.store.cells, self.period) = (0, period);
        if period > u32::MAX / 2 {
            (self.store.spare, self.period) = (Vec::new(), 1);
        }
    }
}
