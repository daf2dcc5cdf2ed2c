//! The order that the host's atomics give its threads: one that uses an atomic comes after those that have written it.
//!
//! Atomics are told apart by a hash of their addresses, and every memory order counts as the strongest. That may hide
//! a race, but never invents one.

use super::engine::LinearMemory;
use super::layout::{ATOMIC_SLOTS, ATOMICS_READ, ATOMICS_WRITTEN, USED_ATOMICS};
use crate::runtime::{Host, Rendezvous};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// An address's slot is the top bits of its product with this.
pub const SLOT_MULTIPLIER: u32 = 0x9e37_79b1;
pub const SLOT_SHIFT: u32 = 32 - ATOMIC_SLOTS.ilog2();

#[derive(Default)]
pub struct Atomics(RefCell<FxHashMap<usize, Rendezvous>>);

/// The slots that a thread has used since it last stopped.
#[derive(Default)]
pub struct Uses {
    read: Vec<usize>,
    written: Vec<usize>,
}

/// For the support library, which is compiled without atomic instructions.
pub fn note_use(memory: &dyn LinearMemory, address: u32, writes: bool) {
    let slot = address.wrapping_mul(SLOT_MULTIPLIER) >> SLOT_SHIFT;
    memory.write(slot + if writes { ATOMICS_WRITTEN } else { ATOMICS_READ }, &[1]);
    memory.write(USED_ATOMICS, &[1]);
}

impl Uses {
    pub fn take(memory: &(dyn LinearMemory + 'static)) -> Uses {
        if memory.load::<u32>(USED_ATOMICS) == 0 {
            return Uses::default();
        }
        memory.store(USED_ATOMICS, 0u32);
        let [read, written] = [ATOMICS_READ, ATOMICS_WRITTEN].map(|table| {
            let marks: Vec<u8> = memory.load_all(table, ATOMIC_SLOTS as usize);
            memory.fill(table, ATOMIC_SLOTS, 0);
            (0..marks.len()).filter(|&slot| marks[slot] != 0).collect()
        });
        Uses { read, written }
    }
}

impl Atomics {
    pub fn acquire(&self, host: &Host, uses: &Uses) {
        let slots = self.0.borrow();
        uses.read.iter().chain(&uses.written).filter_map(|slot| slots.get(slot)).for_each(|slot| host.follow(slot));
    }

    pub fn release(&self, host: &Host, uses: &Uses) {
        uses.written.iter().for_each(|&slot| host.meet_at(self.0.borrow_mut().entry(slot).or_default()));
    }
}
