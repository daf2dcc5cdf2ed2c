//! Cuts a network between layers, and deals its parts out to devices, as Glow's partitioner and provisioner do.

use crate::log::{Candidate, Cut, Part};
use crate::model::{DeviceId, WORD};
use std::cmp::Reverse;
use std::ops::Range;

/// Every tensor is rounded up to 64 bytes.
pub fn tensor_bytes(elements: u64) -> u64 {
    (elements * WORD).next_multiple_of(64)
}

/// Layer `n` takes `widths[n]` values to `widths[n + 1]`.
pub struct Shape<'a> {
    pub widths: &'a [u64],
    pub batch: u64,
}

impl Shape<'_> {
    fn layers(&self) -> usize {
        self.widths.len() - 1
    }

    fn weights(&self, layer: usize) -> u64 {
        self.widths[layer] * self.widths[layer + 1]
    }

    pub fn part(&self, layers: Range<usize>) -> Part {
        let values = |position: usize| tensor_bytes(self.batch * self.widths[position]);
        Part {
            constants: layers
                .clone()
                .map(|layer| tensor_bytes(self.weights(layer)) + tensor_bytes(self.widths[layer + 1]))
                .sum(),
            input: values(layers.start),
            output: values(layers.end),
            activations: (layers.start + 1..layers.end).map(values).sum(),
            layers: layers.start as u32..layers.end as u32,
        }
    }

    /// A part may still exceed `capacity`, if a single layer does.
    pub fn cut(&self, capacity: u64) -> (Cut, Vec<Part>) {
        let whole = self.part(0..self.layers());
        if whole.constants + whole.input < capacity {
            return (Cut::Whole, vec![whole]);
        }
        let fits = |layers: Range<usize>| self.part(layers).bytes() <= capacity;
        let by_memory = self.cut_where(|layers, _| !fits(layers));
        let count = by_memory.len();
        let work = |layers: Range<usize>| layers.map(|layer| u128::from(self.weights(layer))).sum::<u128>();
        let total = work(0..self.layers());
        // A layer joins a part while half of its work still falls within the part's share. The last takes the rest.
        let balanced = self.cut_where(|layers, earlier| {
            let doubled = 2 * work(layers.clone()) - work(layers.end - 1..layers.end);
            !fits(layers) || (earlier + 1 < count && doubled * count as u128 >= 2 * total)
        });
        if balanced.len() == count && balanced != by_memory {
            (Cut::Balanced, balanced)
        } else {
            (Cut::ByMemory, by_memory)
        }
    }

    /// `refuses` gets a part with the next layer added, and the number of parts before it.
    fn cut_where(&self, refuses: impl Fn(Range<usize>, usize) -> bool) -> Vec<Part> {
        let (mut parts, mut start) = (Vec::new(), 0);
        for next in 1..self.layers() {
            if refuses(start..next + 1, parts.len()) {
                parts.push(self.part(start..next));
                start = next;
            }
        }
        parts.push(self.part(start..self.layers()));
        parts
    }
}

/// Parts that go on one device together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Group {
    pub parts: Vec<u32>,
    pub bytes: u64,
}

/// A group for each part, unless they outnumber the devices: then the smallest share. Largest first.
pub fn group(parts: &[Part], devices: usize, capacity: u64) -> Vec<Group> {
    let mut alone: Vec<Group> =
        (0..).zip(parts).map(|(index, part)| Group { parts: vec![index], bytes: part.bytes() }).collect();
    let mut groups: Vec<Group> = Vec::new();
    if parts.len() > devices {
        alone.sort_by_key(|group| group.bytes);
    }
    for next in alone {
        match groups.last_mut() {
            Some(last) if parts.len() > devices && last.bytes + next.bytes <= capacity => {
                last.parts.extend(next.parts);
                last.bytes += next.bytes;
            }
            _ => groups.push(next),
        }
    }
    groups.sort_by_key(|group| Reverse(group.bytes));
    groups
}

pub fn rank(candidates: &mut [Candidate]) {
    candidates.sort_by_key(|candidate| (Reverse(candidate.free), candidate.device));
}

/// Deals groups to devices in turn, ranking them afresh at the end of the list and on a miss.
pub struct Dealer {
    candidates: Vec<Candidate>,
    next: usize,
}

impl Dealer {
    pub fn new(mut candidates: Vec<Candidate>) -> Dealer {
        rank(&mut candidates);
        Dealer { candidates, next: 0 }
    }

    /// The devices as they stood, roomiest first, and the one that takes `bytes`. It must have `checked` of them free.
    pub fn deal(&mut self, bytes: u64, checked: u64) -> (Vec<Candidate>, Option<DeviceId>) {
        if self.candidates.get(self.next).is_none_or(|candidate| candidate.free < checked) {
            rank(&mut self.candidates);
            self.next = 0;
        }
        let mut stood = self.candidates.clone();
        rank(&mut stood);
        let chosen = &mut self.candidates[self.next];
        if chosen.free < checked {
            return (stood, None);
        }
        (chosen.free, chosen.truly_free) = (chosen.free.saturating_sub(bytes), chosen.truly_free.saturating_sub(bytes));
        self.next += 1;
        (stood, Some(chosen.device))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_rounds_each_tensor_up_to_64_bytes() {
        let bytes = |sizes: [u64; 2]| sizes.map(|size| tensor_bytes(size / WORD)).iter().sum::<u64>();
        assert_eq!((bytes([1000, 100]), bytes([400, 40])), (1152, 512));
    }

    #[test]
    fn a_miss_ranks_the_devices_afresh() {
        let candidate = |device, free| Candidate { device: DeviceId(device), free, truly_free: free, estimated: false };
        let mut dealer = Dealer::new(vec![candidate(0, 100), candidate(1, 30)]);
        assert_eq!([50, 40, 31].map(|bytes| dealer.deal(bytes, bytes).1), [Some(DeviceId(0)), Some(DeviceId(0)), None]);
    }

    #[test]
    fn a_split_evens_out_the_work() {
        let shape = Shape { widths: &[64; 5], batch: 1 };
        let (cut, parts) = shape.cut(shape.part(0..3).bytes());
        assert_eq!((cut, parts), (Cut::Balanced, vec![shape.part(0..2), shape.part(2..4)]));
    }
}
