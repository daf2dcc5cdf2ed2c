//! Most loads repeat another thread's, and so can neither race nor add to what is known. This passes them quickly.

use super::Checker;
use super::arrays::Class;
use super::shadow::{PAGE_BYTES, Page, READ, UPDATE, WRITE};
use crate::guest::device::prepare::sites::Action;

impl Checker {
    /// Gives the position of the first entry, from `start` on, that needs the whole check.
    // On its own, the loop keeps all that it needs in registers.
    #[inline(never)]
    pub(super) fn pass_repeated_loads(&mut self, trace: &[u64], start: usize) -> usize {
        let (sites, pages, runs_straight) = (&self.hot[..], &self.shadow.pages[..], self.runs_straight);
        let (phase, mut at, mut latest) = (self.order.phase(), start, 0);
        while at < trace.len() {
            let (site, address) = (trace[at] as u32 as usize, (trace[at] >> 32) as u32);
            let Some(hot) = sites.get(site) else { break };
            if !matches!(hot.action, Action::Load) || !hot.holds(address) {
                break;
            }
            if !matches!(hot.class, Class::Unwatched) {
                let Some(Some(page)) = pages.get((address / PAGE_BYTES) as usize) else { break };
                let (offset, bytes) = (address % PAGE_BYTES, u32::from(hot.bytes));
                let is_repeat = match hot.class {
                    Class::Shared => {
                        let covers = |word: usize| match (page.cells[WRITE].get(word), page.cells[READ].get(word)) {
                            (Some(&write), Some(&read)) => phase.covers_load(write, read),
                            _ => false,
                        };
                        let word = offset as usize / 4;
                        (page.shift == 2 && offset % 4 == 0 && page.cells[UPDATE].is_empty() && covers(word))
                            && (bytes == 4 || (bytes == 8 && covers(word + 1)))
                    }
                    _ => runs_straight && is_only_read(page, offset, bytes),
                };
                if !is_repeat {
                    break;
                }
                latest = trace[at];
            }
            at += 1;
        }
        if latest != 0 {
            self.latest_load = ((latest >> 32) as u32, self.origin(latest as u32));
        }
        at
    }
}

/// Where threads never wait, the first reader of a byte races with every later thread that another reader would.
#[inline(always)]
fn is_only_read(page: &Page, offset: u32, bytes: u32) -> bool {
    let read_bytes = (page.used[READ][(offset / 64 % 64) as usize] >> (offset % 64)).trailing_ones();
    read_bytes >= bytes && page.cells[WRITE].is_empty()
}
