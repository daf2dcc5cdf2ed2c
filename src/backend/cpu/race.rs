//! Finds two invocations of one launch that touch a word, one of them storing, with no barrier between them.
//!
//! Workgroups run one after another, and a clock ticks at each barrier. So an earlier touch is ordered before this
//! one exactly if it is the same invocation's, or was made by this workgroup at an earlier tick.

use super::lanes::Lanes;
use super::program::Access;
use super::storage::WORKGROUP_SLOT;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Larger launches are not checked.
pub const MAX_INVOCATIONS: u64 = 1 << 16;
const PAGE_WORDS: u32 = 16;
/// Bounds the check's own memory at about 150 MiB. Words first touched after that go unwatched.
const MAX_PAGES: usize = 1 << 18;
const MAX_DEFERRED: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    Load,
    Store,
}

/// One operation's touches.
pub struct Sweep {
    pub access: Access,
    pub touch: Touch,
    pub slot: usize,
    /// The word of the storage that addresses count from.
    pub origin: u32,
    pub address: Lanes,
    pub active: Lanes,
    pub width: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Visit {
    /// 0 if there has been none.
    tick: u32,
    pub site: u32,
    /// Counts in the order in which invocations run.
    pub invocation: u16,
    is_atomic: bool,
}

/// A store races with some earlier load only if it races with one of these two.
#[derive(Clone, Copy, Default)]
struct Word {
    store: Visit,
    loads: [Visit; 2],
}

#[derive(Clone, Copy)]
pub struct Race {
    pub earlier: (Visit, Touch),
    pub later: (Visit, Touch),
    /// The later access's array, and the word within its storage.
    pub array: u32,
    pub word: u32,
}

#[derive(Default)]
pub struct Races {
    directory: FxHashMap<(usize, u32), usize>,
    pages: Vec<[Word; PAGE_WORDS as usize]>,
    /// Loads of workgroup memory matter only if it is also stored to before the next barrier. Mostly it is not, so
    /// they wait here until then.
    deferred: Vec<Sweep>,
    has_stored_to_workgroup: bool,
    has_given_up: bool,
    tick: u32,
    group_start: u32,
    /// The invocation in lane 0.
    pub first_invocation: usize,
    pub found: Option<Race>,
}

impl Races {
    pub fn begin_launch(&mut self) {
        if self.pages.len() > 1024 {
            *self = Races::default();
        }
        self.directory.clear();
        self.pages.clear();
        (self.tick, self.group_start, self.has_given_up) = (1, 1, false);
    }

    /// Leaves the rest of the launch unchecked.
    pub fn give_up(&mut self) {
        self.has_given_up = true;
    }

    pub fn is_looking(&self) -> bool {
        self.found.is_none() && !self.has_given_up
    }

    pub fn begin_group(&mut self) {
        self.pass_barrier();
        self.group_start = self.tick;
    }

    pub fn pass_barrier(&mut self) {
        self.tick = self.tick.wrapping_add(1);
        self.deferred.clear();
        self.has_stored_to_workgroup = false;
    }

    pub fn forget(&mut self, slot: usize, words: Range<u32>) {
        for page in words.start / PAGE_WORDS..words.end / PAGE_WORDS {
            if let Some(&page) = self.directory.get(&(slot, page)) {
                self.pages[page] = Default::default();
            }
        }
    }

    pub fn note(&mut self, sweep: Sweep) {
        if sweep.slot == WORKGROUP_SLOT {
            self.has_stored_to_workgroup |= sweep.touch == Touch::Store;
            if !self.has_stored_to_workgroup && self.deferred.len() < MAX_DEFERRED {
                return self.deferred.push(sweep);
            }
            std::mem::take(&mut self.deferred).into_iter().for_each(|earlier| self.examine(earlier));
        }
        self.examine(sweep);
    }

    fn examine(&mut self, Sweep { access, touch, slot, origin, address, active, width }: Sweep) {
        if self.found.is_some() {
            return;
        }
        let (tick, is_atomic) = (self.tick, access.is_atomic);
        // Each workgroup has memory of its own, so there earlier groups do not count.
        let other_groups = 1..if slot == WORKGROUP_SLOT { 1 } else { self.group_start };
        let is_unordered = |earlier: &Visit| earlier.tick == tick || other_groups.contains(&earlier.tick);
        let mut recent = (u32::MAX, None);
        for lane in (0..width).filter(|&lane| active.get(lane) != 0) {
            let address = origin + address.get(lane);
            if recent.0 != address / PAGE_WORDS {
                recent = (address / PAGE_WORDS, self.page(slot, address / PAGE_WORDS));
            }
            let Some(page) = recent.1 else { continue };
            let word = &mut self.pages[page][(address % PAGE_WORDS) as usize];
            let visit = Visit { tick, site: access.site, invocation: (self.first_invocation + lane) as u16, is_atomic };
            let races = |earlier: &Visit| {
                is_unordered(earlier) && earlier.invocation != visit.invocation && !(earlier.is_atomic && is_atomic)
            };
            let earlier = match touch {
                _ if races(&word.store) => Some((word.store, Touch::Store)),
                Touch::Store => word.loads.into_iter().find(races).map(|load| (load, Touch::Load)),
                Touch::Load => None,
            };
            if let Some(earlier) = earlier {
                self.found = Some(Race { earlier, later: (visit, touch), array: access.array, word: address });
                return;
            }
            match touch {
                Touch::Store => word.store = visit,
                Touch::Load if !is_unordered(&word.loads[0]) => word.loads[0] = visit,
                Touch::Load if word.loads[0].invocation != visit.invocation => word.loads[1] = visit,
                Touch::Load => {}
            }
        }
    }

    fn page(&mut self, slot: usize, number: u32) -> Option<usize> {
        let known = self.directory.get(&(slot, number)).copied();
        if known.is_some() || self.pages.len() == MAX_PAGES {
            return known;
        }
        self.directory.insert((slot, number), self.pages.len());
        self.pages.push(Default::default());
        Some(self.pages.len() - 1)
    }
}
