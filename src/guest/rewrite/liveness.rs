//! Finds the locals that a function still needs after certain calls.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use walrus::ir::{Instr, InstrSeqId};
use walrus::{LocalFunction, LocalId};

#[derive(Clone, Default, PartialEq)]
struct Bits(SmallVec<[u64; 2]>);

impl Bits {
    fn set(&mut self, bit: usize, value: bool) {
        if self.0.len() <= bit / 64 {
            self.0.resize(bit / 64 + 1, 0);
        }
        self.0[bit / 64] = self.0[bit / 64] & !(1 << (bit % 64)) | u64::from(value) << (bit % 64);
    }

    fn has(&self, bit: usize) -> bool {
        self.0.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 == 1)
    }

    /// True if that added any.
    fn add(&mut self, other: &Bits) -> bool {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        let mut added = 0;
        for (word, &more) in self.0.iter_mut().zip(&other.0) {
            added |= more & !*word;
            *word |= more;
        }
        added != 0
    }
}

/// What to do on reaching a sequence's start.
enum Then {
    GoOn,
    CloseLoop,
    VisitOtherArm(InstrSeqId),
    Join(Bits),
}

/// The locals that are live after any call for which `is_point` holds, in a fixed order.
pub fn live_after(function: &LocalFunction, is_point: impl Fn(&Instr) -> bool) -> Vec<LocalId> {
    let (mut locals, mut numbers) = (Vec::new(), FxHashMap::default());
    let mut number = |local: LocalId| {
        *numbers.entry(local).or_insert_with(|| {
            locals.push(local);
            locals.len() - 1
        })
    };
    // What is live where a branch to each sequence arrives.
    let mut labels: FxHashMap<InstrSeqId, Bits> = FxHashMap::default();
    let (mut needed, mut is_settled) = (Bits::default(), false);
    let from_end = |sequence, then| (sequence, function.block(sequence).instrs.iter().rev(), then);
    while !std::mem::replace(&mut is_settled, true) {
        let (mut live, mut open) = (Bits::default(), vec![from_end(function.entry_block(), Then::GoOn)]);
        while let Some((_, rest, _)) = open.last_mut() {
            let Some((instruction, _)) = rest.next() else {
                match open.pop() {
                    Some((sequence, _, Then::CloseLoop)) => {
                        is_settled &= !labels.entry(sequence).or_default().add(&live)
                    }
                    Some((_, _, Then::VisitOtherArm(arm))) => {
                        let first = std::mem::replace(&mut live, labels[&arm].clone());
                        open.push(from_end(arm, Then::Join(first)));
                    }
                    Some((_, _, Then::Join(first))) => _ = live.add(&first),
                    _ => {}
                }
                continue;
            };
            match instruction {
                Instr::LocalGet(get) => live.set(number(get.local), true),
                Instr::LocalSet(set) => live.set(number(set.local), false),
                Instr::LocalTee(tee) => live.set(number(tee.local), false),
                Instr::Call(_) | Instr::CallIndirect(_) if is_point(instruction) => _ = needed.add(&live),
                Instr::Return(_) | Instr::Unreachable(_) => live = Bits::default(),
                Instr::Br(branch) => live = labels.get(&branch.block).cloned().unwrap_or_default(),
                Instr::BrIf(branch) => _ = labels.get(&branch.block).map(|there| live.add(there)),
                Instr::BrTable(branch) => {
                    live = Bits::default();
                    for there in branch.blocks.iter().chain([&branch.default]).filter_map(|label| labels.get(label)) {
                        live.add(there);
                    }
                }
                Instr::Block(block) => {
                    labels.insert(block.seq, live.clone());
                    open.push(from_end(block.seq, Then::GoOn));
                }
                Instr::Loop(repeated) => open.push(from_end(repeated.seq, Then::CloseLoop)),
                Instr::IfElse(choice) => {
                    labels.extend([choice.consequent, choice.alternative].map(|arm| (arm, live.clone())));
                    open.push(from_end(choice.consequent, Then::VisitOtherArm(choice.alternative)));
                }
                _ => {}
            }
        }
    }
    locals.into_iter().enumerate().filter(|&(bit, _)| needed.has(bit)).map(|(_, local)| local).collect()
}
