//! A kernel's loads, stores and atomics. The active lanes' addresses have been checked by the time they get here.

use super::lanes::{Calculator, Lanes};
use super::program::Access;
use super::race::{Races, Sweep, Touch};
use super::storage::Storages;

/// Where one of a program's arrays lies during a launch.
#[derive(Clone, Copy)]
pub struct Binding {
    pub slot: usize,
    pub start: u32,
    pub len: u32,
    /// Whether invocations could race on it.
    pub may_race: bool,
}

pub struct Memory<'a> {
    pub storages: &'a mut Storages,
    pub bindings: &'a [Binding],
    pub heap: Option<Binding>,
    pub races: &'a mut Races,
}

impl Memory<'_> {
    pub fn load(&mut self, access: Access, address: &Lanes, active: &Lanes, calculator: &mut Calculator) -> Lanes {
        let width = calculator.rows.width;
        let words = &*self.touch(access, Touch::Load, address, active, width);
        match *address {
            Lanes::Line { start, step: 0 } => Lanes::same(words[start as usize]),
            Lanes::Line { start, step: 1 }
                if let Some(run) = words.get(start as usize..).and_then(|rest| rest.get(..width)) =>
            {
                calculator.rows.make(|out| out.copy_from_slice(run))
            }
            _ => {
                let addresses = address.words(width, &mut calculator.scratch[0]);
                calculator.rows.make(|out| gather(out, words, addresses))
            }
        }
    }

    pub fn store(
        &mut self,
        access: Access,
        address: &Lanes,
        value: &Lanes,
        active: &Lanes,
        calculator: &mut Calculator,
    ) {
        let width = calculator.rows.width;
        let words = self.touch(access, Touch::Store, address, active, width);
        match (address, active.uniform()) {
            (&Lanes::Line { start, step: 0 }, Some(_)) => words[start as usize] = value.get(width - 1),
            (&Lanes::Line { start, step: 1 }, Some(_)) => value.write_to(&mut words[start as usize..][..width]),
            _ => {
                let [first, second, third] = &mut calculator.scratch;
                let lanes = address.words(width, first).iter().zip(value.words(width, second));
                for ((&address, &value), _) in lanes.zip(active.words(width, third)).filter(|(_, active)| **active != 0)
                {
                    words[address as usize] = value;
                }
            }
        }
    }

    /// Replaces each lane's word in turn by `new(old, lane)`, and gives the old words.
    pub fn update(
        &mut self,
        access: Access,
        address: &Lanes,
        active: &Lanes,
        calculator: &mut Calculator,
        new: impl Fn(u32, usize) -> u32,
    ) -> Lanes {
        let words = self.touch(access, Touch::Store, address, active, calculator.rows.width);
        calculator.rows.make(|out| {
            out.fill(0);
            for (lane, old) in out.iter_mut().enumerate().filter(|&(lane, _)| active.get(lane) != 0) {
                let word = &mut words[address.get(lane) as usize];
                *old = std::mem::replace(word, new(*word, lane));
            }
        })
    }

    /// Whoever gets these words of the heap next does not race with their last owner.
    pub fn recycle(&mut self, start: u32, words: u32) {
        if let Some(heap) = self.heap.filter(|heap| heap.may_race) {
            self.races.forget(heap.slot, start..start + words);
        }
    }

    /// Notes the access for the race check, and gives the words that its addresses count from.
    #[inline]
    fn touch(&mut self, access: Access, touch: Touch, address: &Lanes, active: &Lanes, width: usize) -> &mut [u32] {
        let Binding { slot, start, len, may_race } = self.bindings[access.array as usize];
        if may_race && self.races.is_looking() {
            let (origin, address, active) = (start + access.offset, address.clone(), active.clone());
            self.races.note(Sweep { access, touch, slot, origin, address, active, width });
        }
        &mut self.storages.words(slot)[(start + access.offset) as usize..(start + len) as usize]
    }
}

/// Inactive lanes may hold any address.
fn gather(out: &mut [u32], words: &[u32], addresses: &[u32]) {
    let Some(last) = words.len().checked_sub(1) else { return out.fill(0) };
    out.iter_mut().zip(addresses).for_each(|(out, &address)| *out = words[last.min(address as usize)]);
}
