//! Most loads repeat another thread's, and so can neither race nor add to what is known. This passes them quickly.

use super::Checker;
use super::arrays::Class;
use super::order::Phase;
use super::shadow::{PAGE_BYTES, Page, READ, WRITE};
use crate::guest::device::prepare::sites::Action;

impl Checker {
    /// Gives the position of the first entry, from `start` on, that needs the whole check.
    // On its own, the loop keeps all that it needs in registers.
    #[inline(never)]
    pub(super) fn pass_repeated_loads(&mut self, trace: &[u64], start: usize) -> usize {
        let (sites, pages, runs_straight) = (&self.hot[..], &self.shadow.pages[..], self.runs_straight);
        let (arrays, phase, mut at, mut latest) = (&self.arrays.list[..], self.order.phase(), start, 0);
        while let Some(&entry) = trace.get(at) {
            let (site, address) = (entry as u32 as usize, (entry >> 32) as u32);
            let Some(hot) = sites.get(site) else { break };
            if !matches!(hot.action, Action::Load) || !hot.holds(address) {
                break;
            }
            let (number, offset, bytes) = ((address / PAGE_BYTES) as usize, address % PAGE_BYTES, hot.bytes.into());
            if let Class::Global = hot.class {
                // Where threads never wait, a byte's first reader races with every later thread that another would.
                let is_all_read = matches!(arrays.get(hot.array as usize), Some(array) if array.unread_bytes == 0);
                if !runs_straight || !(is_all_read || is_only_read(pages.get(number), offset, bytes)) {
                    break;
                }
                latest = entry;
            } else if let Class::Shared = hot.class {
                if !is_covered(pages.get(number), offset, bytes, phase) {
                    break;
                }
                latest = entry;
            }
            at += 1;
        }
        if latest != 0 {
            self.latest_load = ((latest >> 32) as u32, self.origin(latest as u32));
        }
        at
    }
}

#[inline(always)]
fn is_only_read(page: Option<&Option<Box<Page>>>, offset: u32, bytes: u32) -> bool {
    let Some(Some(page)) = page else { return false };
    let read_bytes = (page.used[READ][(offset / 64 % 64) as usize] >> (offset % 64)).trailing_ones();
    read_bytes >= bytes && page.cells[WRITE].is_empty()
}

/// For shared memory. Only whole words are passed quickly.
#[inline(always)]
fn is_covered(page: Option<&Option<Box<Page>>>, offset: u32, bytes: u32, phase: Phase) -> bool {
    let Some(Some(page)) = page else { return false };
    let (word, [reads, writes, updates]) = (offset as usize / 4, &page.cells);
    let last = word + usize::from(bytes == 8);
    let is_whole = page.shift == 2 && offset.is_multiple_of(4) && matches!(bytes, 4 | 8) && updates.is_empty();
    is_whole
        && last < reads.len().min(writes.len())
        && phase.covers_load(writes[word], reads[word])
        && (last == word || phase.covers_load(writes[last], reads[last]))
}
