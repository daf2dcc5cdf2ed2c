//! What a kernel calls out for: printing, the heap, time, bulk copies and giving up.

use super::arrays::Class;
use super::touch::{Kind, Touch};
use super::{Checker, End, format};
use crate::guest::device::Fault;
use crate::guest::device::prepare::sites::{Action, Service};
use crate::guest::device::prepare::support::FUEL;
use crate::guest::device::profile::Item;
use crate::guest::device::symbols::demangle;
use crate::guest::engine::Stop;
use crate::model::{Code, MIB};

/// A real device's buffer holds about as much, and loses the rest too.
const MOST_PRINTED: usize = 8 * MIB as usize;
const LONGEST_TEXT: u32 = 1 << 16;
/// Cycles that a reading of the clock takes at least.
const READING_CYCLES: u64 = 20;

/// The time that threads spend asleep or watching the clock, in cycles.
#[derive(Default)]
pub struct Clocks {
    threads: Vec<u64>,
    pub longest: u64,
    /// The sum, over the blocks, of each one's longest.
    pub total: u64,
}

impl Clocks {
    fn of(&mut self, thread: u32) -> &mut u64 {
        self.threads.resize(self.threads.len().max(thread as usize + 1), 0);
        &mut self.threads[thread as usize]
    }

    pub fn end_block(&mut self) {
        if let Some(longest) = self.threads.drain(..).max() {
            (self.longest, self.total) = (self.longest.max(longest), self.total.saturating_add(longest));
        }
    }
}

impl Checker {
    /// The kernel's one import.
    pub fn serve(&mut self, &[first, second, third, site, cursor, fuel]: &[u32; 6]) -> Result<u32, Stop> {
        self.work += u64::from(FUEL.saturating_sub(fuel)) + 16;
        self.read_trace(cursor);
        let mut result = 0;
        if self.end.is_none()
            && let Some(hot) = self.hot.get(site as usize)
        {
            if let Action::Service(service) = hot.action {
                result = self.provide(service, site, [first, second, third]).unwrap_or(0);
            }
            self.check_work(self.origin(site));
        }
        if self.end.is_some() { Err(Stop) } else { Ok(result) }
    }

    /// None if it faults.
    fn provide(&mut self, service: Service, site: u32, [first, second, third]: [u32; 3]) -> Option<u32> {
        let (origin, memory) = (self.origin(site), self.setting.memory.clone());
        match service {
            Service::Check => {}
            Service::Copy => {
                self.access_range(Kind::Load, site, second, third)?;
                self.access_range(Kind::Store, site, first, third)?;
            }
            Service::Fill => self.access_range(Kind::Store, site, first, third)?,
            Service::Printf => {
                let template = self.text_at(site, first, LONGEST_TEXT)?;
                let (text, used) =
                    format::printf(&template, &*memory, second, |at, most| self.text_at(site, at, most))?;
                self.print(&text);
                return Some(used);
            }
            Service::Puts => {
                let text = self.text_at(site, first, LONGEST_TEXT)?;
                self.print(&[&text[..], b"\n"].concat());
            }
            Service::Putchar => self.print(&[first as u8]),
            Service::Print => {
                self.access_range(Kind::Load, site, first, second)?;
                self.print(&memory.load_all::<u8>(first, second.min(LONGEST_TEXT) as usize));
            }
            Service::Malloc => return Some(self.allocate(first)),
            Service::Free => self.free(origin, first),
            Service::Sleep => {
                let (cycles, clock) = (self.cycles_in(first.into()), self.clocks.of(self.order.thread));
                *clock = clock.saturating_add(cycles);
            }
            Service::Clock => {
                self.access_range(Kind::Store, site, first, 8)?;
                // The steps grow, so that a long wait takes few rounds and overshoots by under 1%.
                let (start, clock) = (self.cycles_in(self.setting.start_ns), self.clocks.of(self.order.thread));
                *clock = clock.saturating_add((*clock / 128).max(READING_CYCLES));
                memory.store(first, start.wrapping_add(*clock));
            }
            Service::Assert => {
                let test = String::from_utf8_lossy(&self.text_at(site, first, LONGEST_TEXT)?).into_owned();
                self.fault(Code::Assertion, origin, &format!("fails the assertion `{test}`"));
                self.end = Some(End::Fault(Fault::Assert));
            }
            Service::Abort => {
                self.crash(origin, "aborts, or comes to code that the compiler took to be out of reach, such as the end of a function that lacks its `return`");
                self.end = Some(End::Fault(Fault::Trap));
            }
            Service::StackOverflow => self.report_stack_overflow(origin),
            Service::HostCall => {
                let callee = demangle(&self.kernel.sites[site as usize].callee);
                let what = format!(
                    "needs `{callee}`, which only the host has. A kernel cannot use files, threads or the host's API"
                );
                self.fault(Code::Unsupported, origin, &what);
                self.end = Some(End::Fault(Fault::Trap));
            }
        }
        Some(0)
    }

    fn cycles_in(&self, nanoseconds: u64) -> u64 {
        nanoseconds.saturating_mul(self.setting.clock_mhz) / 1000
    }

    fn print(&mut self, text: &[u8]) {
        if self.printed.len() < MOST_PRINTED {
            self.printed.push_str(&String::from_utf8_lossy(text));
        }
    }

    fn text_at(&mut self, site: u32, address: u32, most: u32) -> Option<Vec<u8>> {
        let mut text = Vec::new();
        while text.len() < most as usize {
            let piece: [u8; 32] = self.setting.memory.load(address.wrapping_add(text.len() as u32));
            text.extend(piece.iter().take_while(|&&byte| byte != 0));
            if piece.contains(&0) {
                break;
            }
        }
        text.truncate(most as usize);
        self.access_range(Kind::Load, site, address, most.min(text.len() as u32 + 1))?;
        Some(text)
    }

    fn access_range(&mut self, kind: Kind, site: u32, address: u32, bytes: u32) -> Option<()> {
        if bytes == 0 {
            return Some(());
        }
        let found = self.find(kind, site, address, bytes, None)?;
        self.work += u64::from(bytes / 16);
        if found.class == Class::Unwatched {
            return Some(());
        }
        let (origin, array, is_shared) = (self.origin(site), found.array, found.class == Class::Shared);
        self.touch_range(Touch { kind, address, bytes, origin, array, is_shared, is_silent: false });
        if self.profile.is_sampling {
            // A GPU copies in the widest pieces that the alignment allows.
            let (width, access) = (1u8 << (address | bytes | 16).trailing_zeros(), kind.access());
            for address in (address..address + bytes).step_by(width.into()) {
                self.profile.note(Item { site, origin, address, array, bytes: width, access, is_uniform: false });
            }
        }
        Some(())
    }
}
