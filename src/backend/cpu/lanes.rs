//! A register's words, one for each lane of a batch.
//!
//! Most values in a kernel are the same in every lane, or count up evenly as `i` does. Those are kept as two numbers,
//! so that loop counters and addresses cost nothing per lane. The rest are rows, which copies share.

use super::arithmetic::{BLEND, Binary, Law, Operand, Ternary, Unary};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub enum Lanes {
    /// Lane `n` holds `start + n * step`, wrapping.
    Line {
        start: u32,
        step: u32,
    },
    Row(Rc<Vec<u32>>),
}

pub const NO_LANES: Lanes = Lanes::same(0);
pub const ALL_LANES: Lanes = Lanes::same(u32::MAX);

impl Lanes {
    pub const fn same(word: u32) -> Lanes {
        Lanes::Line { start: word, step: 0 }
    }

    /// The word that every lane holds, if that is known.
    #[inline]
    pub fn uniform(&self) -> Option<u32> {
        match *self {
            Lanes::Line { start, step: 0 } => Some(start),
            _ => None,
        }
    }

    #[inline]
    pub fn get(&self, lane: usize) -> u32 {
        match self {
            Lanes::Line { start, step } => start.wrapping_add(step.wrapping_mul(lane as u32)),
            Lanes::Row(row) => row[lane],
        }
    }

    /// The first and last words of a line that stays within `0..=i32::MAX`, and so never wraps.
    #[inline]
    pub fn ends(&self, width: usize) -> Option<[u32; 2]> {
        let Lanes::Line { start, step } = *self else { return None };
        let last = i64::from(start) + i64::from(step.cast_signed()) * (width as i64 - 1);
        (start.cast_signed() >= 0 && (0..=i64::from(i32::MAX)).contains(&last)).then_some([start, last as u32])
    }

    /// Every lane's word, written to `scratch` if need be.
    #[inline]
    pub fn words<'a>(&'a self, width: usize, scratch: &'a mut Vec<u32>) -> &'a [u32] {
        match *self {
            Lanes::Row(ref row) => row,
            Lanes::Line { .. } => {
                scratch.resize(width, 0);
                self.write_to(scratch);
                scratch
            }
        }
    }

    pub fn write_to(&self, out: &mut [u32]) {
        match *self {
            Lanes::Row(ref row) => out.copy_from_slice(row),
            Lanes::Line { start, step: 0 } => out.fill(start),
            Lanes::Line { mut start, step } => {
                for word in out {
                    *word = start;
                    start = start.wrapping_add(step);
                }
            }
        }
    }

    #[inline]
    fn operand<'a>(&'a self, width: usize, scratch: &'a mut Vec<u32>) -> Operand<'a> {
        self.uniform().map_or_else(|| Operand::Many(self.words(width, scratch)), Operand::One)
    }
}

/// Makes rows as wide as the batch, reusing the most recently freed, which are still in the processor's cache.
#[derive(Default)]
pub struct Rows {
    pub width: usize,
    spare: Vec<Rc<Vec<u32>>>,
}

impl Rows {
    /// `fill` must write every word.
    #[inline]
    pub fn make(&mut self, fill: impl FnOnce(&mut [u32])) -> Lanes {
        let mut row = self.spare.pop().unwrap_or_default();
        let words = Rc::make_mut(&mut row);
        words.resize(self.width, 0);
        fill(words);
        if let [only] = words[..] {
            self.spare.push(row);
            return Lanes::same(only);
        }
        Lanes::Row(row)
    }

    #[inline]
    pub fn set(&mut self, register: &mut Lanes, value: Lanes) {
        self.free(std::mem::replace(register, value));
    }

    #[inline]
    pub fn free(&mut self, value: Lanes) {
        if let Lanes::Row(row) = value
            && Rc::strong_count(&row) == 1
        {
            self.spare.push(row);
        }
    }

    pub fn set_lane(&mut self, register: &mut Lanes, lane: usize, word: u32) {
        if !matches!(register, Lanes::Row(row) if Rc::strong_count(row) == 1) {
            *register = self.make(|out| register.write_to(out));
        }
        match register {
            Lanes::Row(row) => Rc::make_mut(row)[lane] = word,
            only_lane => *only_lane = Lanes::same(word),
        }
    }
}

/// Applies arithmetic to all lanes.
#[derive(Default)]
pub struct Calculator {
    pub rows: Rows,
    pub scratch: [Vec<u32>; 3],
}

impl Calculator {
    #[inline]
    pub fn unary(&mut self, operation: &Unary, a: &Lanes) -> Lanes {
        if let Some(a) = a.uniform() {
            return Lanes::same((operation.one)(a));
        }
        let a = a.words(self.rows.width, &mut self.scratch[0]);
        self.rows.make(|out| (operation.many)(out, a))
    }

    #[inline]
    pub fn binary(&mut self, operation: &Binary, a: &Lanes, b: &Lanes) -> Lanes {
        match (a.uniform(), b.uniform()) {
            (Some(a), Some(b)) => Lanes::same((operation.one)(a, b)),
            _ => self.of_lines(operation, a, b).unwrap_or_else(|| self.of_rows(operation, a, b)),
        }
    }

    fn of_lines(&self, operation: &Binary, a: &Lanes, b: &Lanes) -> Option<Lanes> {
        let (&Lanes::Line { start: a_start, step: a_step }, &Lanes::Line { start: b_start, step: b_step }) = (a, b)
        else {
            return None;
        };
        let one = operation.one;
        let step = match operation.law {
            Law::Sum => one(a_step, b_step),
            Law::Product if b_step == 0 => one(a_step, b_start),
            Law::Product if a_step == 0 => one(a_start, b_step),
            // Two lines cross at most once.
            Law::Order if one(a_start, b_start) == one(a.ends(self.rows.width)?[1], b.ends(self.rows.width)?[1]) => 0,
            _ => return None,
        };
        Some(Lanes::Line { start: one(a_start, b_start), step })
    }

    fn of_rows(&mut self, operation: &Binary, a: &Lanes, b: &Lanes) -> Lanes {
        let [first, second, _] = &mut self.scratch;
        let (a, b) = (a.operand(self.rows.width, first), b.operand(self.rows.width, second));
        self.rows.make(|out| (operation.many)(out, a, b))
    }

    pub fn ternary(&mut self, operation: &Ternary, [a, b, c]: [&Lanes; 3]) -> Lanes {
        if let (Some(a), Some(b), Some(c)) = (a.uniform(), b.uniform(), c.uniform()) {
            return Lanes::same((operation.one)(a, b, c));
        }
        let (width, [first, second, third]) = (self.rows.width, &mut self.scratch);
        let inputs = [a.words(width, first), b.words(width, second), c.words(width, third)];
        self.rows.make(|out| (operation.many)(out, inputs))
    }

    #[inline]
    pub fn select(&mut self, mask: &Lanes, ones: &Lanes, zeros: &Lanes) -> Lanes {
        match mask.uniform() {
            Some(u32::MAX) => ones.clone(),
            Some(0) => zeros.clone(),
            _ => self.ternary(&BLEND, [mask, ones, zeros]),
        }
    }

    /// Combines two masks. The result is uniform if it has all lanes or none.
    pub fn mask(&mut self, operation: &Binary, a: &Lanes, b: &Lanes) -> Lanes {
        let mask = self.binary(operation, a, b);
        let Lanes::Row(row) = &mask else { return mask };
        let first = row[0];
        if row.iter().fold(0, |differences, word| differences | (word ^ first)) != 0 {
            return mask;
        }
        self.rows.free(mask);
        Lanes::same(first)
    }
}
