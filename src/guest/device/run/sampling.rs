//! Which blocks run, and which of them are sampled for the launch's figures.

use std::ops::Range;

const MOST_SAMPLES: u64 = 32;
const FEWEST_SAMPLES: u64 = 3;
/// About as many accesses and stretches as this are sampled in all.
const SAMPLED_ITEMS: u64 = 400_000;
/// Its multiples spread evenly, and fall into step with no grid's rows.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

pub struct Sampling {
    blocks: u64,
    next: u64,
    /// Latest first. They are chosen once the first block has shown what one costs.
    samples: Vec<u64>,
    samples_only: bool,
}

impl Sampling {
    pub fn new(blocks: u64, samples_only: bool) -> Sampling {
        Sampling { blocks, next: 0, samples: vec![0], samples_only }
    }

    pub fn is_done(&self) -> bool {
        self.next == self.blocks
    }

    /// Up to `most` blocks, or one that is sampled. `items` is how much has been sampled so far.
    pub fn next(&mut self, most: u32, items: u64) -> Option<(Range<u64>, bool)> {
        if self.is_done() {
            return None;
        }
        if self.next == 1 && self.samples.is_empty() {
            let rest = self.blocks - 1;
            let count = ((SAMPLED_ITEMS / items.max(1)).clamp(FEWEST_SAMPLES, MOST_SAMPLES) - 1).min(rest);
            let choose = |part: u64| {
                let [start, end] =
                    [part, part + 1].map(|part| (u128::from(rest) * u128::from(part) / u128::from(count)) as u64);
                1 + start + (((part + 1) as f64 * GOLDEN_RATIO).fract() * (end - start) as f64) as u64
            };
            self.samples = (0..count).rev().map(choose).collect();
        }
        if self.samples_only {
            // The last block runs too, since it is the likeliest to go out of bounds.
            self.next = self.samples.last().copied().unwrap_or(self.blocks - 1);
        }
        let (start, is_sampled) = (self.next, self.samples.pop_if(|&mut sample| sample == self.next).is_some());
        let end = self.samples.last().copied().unwrap_or(self.blocks).min(start + u64::from(most));
        self.next = if is_sampled { start + 1 } else { end };
        Some((start..self.next, is_sampled))
    }
}
