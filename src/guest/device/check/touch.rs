//! Checks one access against those before it, and notes it for those after. This is where a launch spends its time.

use super::Checker;
use super::order::{self, ATOMIC, Cell, MANY, SITE_SHIFT, VOLATILE};
use super::problems::{Actor, Race};
use super::shadow::{PAGE_BYTES, READ, UPDATE, WRITE};
use crate::log::launch::LaunchAccess;

/// Pairs of sites whose races are kept.
const MOST_RACES: usize = 256;

#[derive(Clone, Copy)]
pub enum Kind {
    Load,
    Store,
    VolatileLoad,
    VolatileStore,
    AtomicBegin,
    AtomicCommit,
}

impl Kind {
    pub fn access(self) -> LaunchAccess {
        match self {
            Kind::Load | Kind::VolatileLoad => LaunchAccess::Load,
            Kind::Store | Kind::VolatileStore => LaunchAccess::Store,
            Kind::AtomicBegin | Kind::AtomicCommit => LaunchAccess::Atomic,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Touch {
    pub kind: Kind,
    pub address: u32,
    pub bytes: u32,
    /// The site, or if that has no line of the user's, the call that led there.
    pub origin: u32,
    pub array: u32,
    pub is_shared: bool,
    /// A store of what was there already.
    pub is_silent: bool,
}

impl Checker {
    /// Of any length.
    pub(super) fn touch_range(&mut self, touch: Touch) {
        let (mut address, end) = (touch.address, touch.address + touch.bytes);
        while address < end {
            let bytes = (64 - address % 64).min(end - address);
            self.touch(Touch { address, bytes, ..touch });
            address += bytes;
        }
    }

    /// Within 64 aligned bytes.
    #[inline(always)]
    pub(super) fn touch(&mut self, touch: Touch) {
        let Touch { kind, address, bytes, is_shared, .. } = touch;
        // The set of bytes that it joins, and the cells that it is noted in.
        let (set, plane, flags) = match kind {
            Kind::Load => (READ, READ, 0),
            Kind::Store => (WRITE, WRITE, 0),
            Kind::VolatileLoad => (READ, READ, ATOMIC),
            Kind::VolatileStore => (WRITE, UPDATE, VOLATILE),
            Kind::AtomicBegin => (UPDATE, READ, ATOMIC),
            Kind::AtomicCommit => (UPDATE, UPDATE, ATOMIC),
        };
        let (shadow, order) = (&mut self.shadow, &self.order);
        let page = match &mut shadow.pages[(address / PAGE_BYTES) as usize] {
            Some(page) => &mut **page,
            absent => &mut **absent.insert(shadow.store.new_page(address)),
        };
        let (offset, mut is_unwritten) = (address % PAGE_BYTES, false);
        if !is_shared {
            let (word, mask) = ((offset / 64) as usize, !0u64 >> (64 - bytes) << (offset % 64));
            let fresh = mask & !(page.used[set][word] | page.used[WRITE][word]);
            if fresh != 0 {
                page.used[set][word] |= fresh;
                self.has_progressed = true;
                let unread = &mut self.arrays.list[touch.array as usize].unread_bytes;
                *unread = if set == READ { unread.wrapping_sub(fresh.count_ones().into()) } else { u64::MAX };
                is_unwritten = set != WRITE && self.arrays.has_unwritten;
            } else if matches!(kind, Kind::Load) && self.runs_straight && page.cells[WRITE].is_empty() {
                // An earlier reader is noted, and it races with every later thread that this one would.
                return;
            }
        }
        if (address | bytes) & 3 != 0 && page.shift != 0 {
            shadow.store.refine(page);
        }
        if page.cells[plane].is_empty() {
            shadow.store.add_cells(page, plane);
        }

        let floor = if is_shared { order.block_start } else { order.launch_start };
        let mine = order.now | (touch.origin as Cell) << SITE_SHIFT | flags;
        let [reads, writes, updates] = &mut page.cells;
        let (mut at, end) = ((offset >> page.shift) as usize, ((offset + bytes) >> page.shift) as usize);
        let mut clash = None;
        while at < end {
            let write = if at < writes.len() { writes[at] } else { 0 };
            let update = if at < updates.len() { updates[at] } else { 0 };
            let read = if at < reads.len() { reads[at] } else { 0 };
            let is_plain = flags == 0;
            if !order.has_seen(write, floor) {
                clash = Some((write, LaunchAccess::Store, at));
            } else if (is_plain || flags & update & VOLATILE != 0) && !order.has_seen(update, floor) {
                clash =
                    Some((update, if update & VOLATILE == 0 { LaunchAccess::Atomic } else { LaunchAccess::Store }, at));
            } else if plane != READ && (is_plain || read & ATOMIC == 0) && !order.has_seen(read, floor) {
                clash = Some((read, LaunchAccess::Load, at));
            }
            // Of two accesses that may share, the one that this thread has not seen is the likelier to race later.
            if plane == READ {
                is_unwritten |= is_shared && (write >> 32) < (floor as Cell) && (update >> 32) < (floor as Cell);
                if at < reads.len() && order.has_seen(read, floor) {
                    reads[at] = mine;
                } else if at < reads.len() && read & MANY == 0 && order.is_neighbours(read) {
                    reads[at] = mine | MANY;
                }
            } else if plane == WRITE {
                if at < writes.len() {
                    writes[at] = mine;
                }
            } else if at < updates.len() && (flags == VOLATILE || order.has_seen(update, floor)) {
                updates[at] = mine;
            }
            at += 1;
        }
        if let Some((earlier, access, at)) = clash {
            let address = address - offset + ((at as u32) << page.shift);
            self.note_race(Touch { address, ..touch }, earlier, access);
        } else if is_unwritten {
            self.check_written(touch);
        }
    }

    #[cold]
    fn note_race(&mut self, touch: Touch, earlier: Cell, access: LaunchAccess) {
        let (block, site, thread) = (self.order.block_of(earlier), order::site_of(earlier), order::thread_of(earlier));
        let later = self.actor(touch.origin, touch.kind.access());
        // Threads may all raise one flag, and those of a block may all store one result: any order gives the same.
        let is_harmless = touch.is_silent
            && access == LaunchAccess::Store
            && (block == later.block || self.kernel.sites[touch.origin as usize].is_simple);
        if is_harmless || self.races.len() >= MOST_RACES {
            return;
        }
        // Of the warps that a read stands for, only the writer's own may be known.
        let thread = (block != later.block || Some(thread) != later.thread).then_some(thread);
        let race =
            Race { array: touch.array, address: touch.address, actors: [Actor { block, thread, site, access }, later] };
        let count = self.races.len();
        self.races.entry((site, later.site)).or_insert((count, race));
    }
}
