//! Reads a kernel's trace, and checks every access in it.

pub mod arrays;
mod format;
pub mod heap;
pub mod order;
pub mod problems;
mod repeats;
mod services;
pub mod shadow;
mod touch;

use super::prepare::sites::Action;
use super::profile::{Item, Profile};
use super::tables::{TRACE, TRACE_END};
use super::{Fault, Loaded, Shape};
use crate::guest::engine::LinearMemory;
use crate::log::launch::{LaunchAccess, Mishap};
use crate::model::{Dialect, Finding, Line};
use arrays::{Arrays, Class};
use heap::Heap;
use order::Order;
use problems::{Actor, Race};
use rustc_hash::{FxHashMap, FxHashSet};
pub use services::Clocks;
use shadow::Shadow;
use std::rc::Rc;
use touch::{Kind, Touch};

/// Why a launch ended early.
pub enum End {
    Fault(Fault),
    Limit(Box<Finding>),
}

/// A site, and where its latest access fell, which is nearly always where its next will.
#[derive(Clone, Copy)]
struct Hot {
    start: u32,
    /// An access may begin at this many addresses from `start`.
    span: u32,
    array: u32,
    action: Action,
    class: Class,
    bytes: u8,
    /// Bits that an aligned address has clear.
    misalignment: u8,
    has_line: bool,
}

impl Hot {
    /// Whether an access there is aligned, and falls where the site's latest did.
    #[inline(always)]
    fn holds(&self, address: u32) -> bool {
        address.wrapping_sub(self.start) < self.span && address as u8 & self.misalignment == 0
    }
}

/// What a thread waits in. Its site is 0 if it does not wait.
#[derive(Clone, Copy, Default)]
pub struct Waiting {
    pub site: u32,
    pub origin: u32,
    pub argument: u32,
    pub lanes: u64,
    pub value: u64,
}

/// What a checker is told of its launch.
pub struct Setting {
    pub memory: Rc<dyn LinearMemory>,
    pub kernel: Rc<Loaded>,
    pub shape: Shape,
    pub dialect: Dialect,
    pub line: Line,
    pub label: String,
    /// What a thread may do before it is taken never to end.
    pub most_work: u64,
    pub clock_mhz: u64,
    pub start_ns: u64,
}

pub struct Checker {
    pub setting: Setting,
    kernel: Rc<Loaded>,
    runs_straight: bool,
    hot: Box<[Hot]>,
    trace: Vec<u64>,
    pub arrays: Arrays,
    pub shadow: Shadow,
    pub order: Order,
    pub heap: Heap,
    heap_array: Option<u32>,
    pub profile: Profile,
    pub clocks: Clocks,
    /// The block that the next entry for a block begins.
    pub next_block: u64,
    pub waiting: Box<[Waiting]>,
    /// The latest call on a line of the user's.
    caller: u32,
    /// The thread's latest plain load: its address, and its site.
    latest_load: (u32, u32),
    /// Whether the thread's latest atomic has an address that every lane must share.
    is_uniform: bool,
    /// Whether anything has changed, or been read for the first time, since the scheduler last cleared this.
    pub has_progressed: bool,
    /// Atomic and volatile reads, by which a thread may be waiting for another.
    pub polls: u64,
    /// Rounds of loops, and twice the words of the trace.
    pub work: u64,
    /// What that was when a thread last returned.
    pub work_before: u64,
    /// By the two sites, each with its position among those found.
    races: FxHashMap<(u32, u32), (usize, Race)>,
    /// Loads that only give an atomic operation its first guess.
    guesses: FxHashSet<u32>,
    /// The first at each site.
    unwritten_reads: FxHashMap<u32, (Touch, Actor)>,
    pub printed: String,
    pub findings: Vec<Finding>,
    pub mishaps: Vec<Mishap>,
    pub end: Option<End>,
}

impl Checker {
    pub fn new(setting: Setting, arrays: Arrays, shadow: Shadow, heap: Heap, profile: Profile) -> Checker {
        let (kernel, threads) = (setting.kernel.clone(), setting.shape.threads());
        let hot = kernel.sites.iter().map(|site| Hot {
            start: 0,
            span: 0,
            array: 0,
            action: site.action,
            class: Class::Unwatched,
            bytes: site.bytes,
            misalignment: site.alignment - 1,
            has_line: site.line.is_known(),
        });
        Checker {
            runs_straight: !kernel.can_wait,
            hot: hot.collect(),
            trace: Vec::new(),
            order: Order::new(shadow.period, threads, setting.shape.warp_size),
            heap_array: None,
            clocks: Clocks::default(),
            next_block: 0,
            waiting: vec![Waiting::default(); threads as usize].into(),
            caller: 0,
            latest_load: (0, 0),
            is_uniform: false,
            has_progressed: false,
            polls: 0,
            work: 0,
            work_before: 0,
            races: FxHashMap::default(),
            guesses: FxHashSet::default(),
            unwritten_reads: FxHashMap::default(),
            printed: String::new(),
            findings: Vec::new(),
            mishaps: Vec::new(),
            end: None,
            setting,
            kernel,
            arrays,
            shadow,
            heap,
            profile,
        }
    }

    pub fn begin_block(&mut self) {
        self.clocks.end_block();
        self.order.begin_block(self.next_block);
        self.next_block += 1;
    }

    /// Checks the trace up to `cursor`. What follows a fault is undone.
    pub fn read_trace(&mut self, cursor: u32) {
        let count = (cursor.clamp(TRACE, TRACE_END) - TRACE) as usize / 8;
        let mut buffer = std::mem::take(&mut self.trace);
        // The spare words let the last entry claim any length.
        buffer.resize(buffer.len().max(count + Action::AtomicCommit.words()), 0);
        self.setting.memory.read(TRACE, bytemuck::cast_slice_mut(&mut buffer[..count]));
        self.work += 2 * count as u64;
        let checked = match self.profile.is_sampling {
            true => self.check_entries::<true>(&buffer, count),
            false => self.check_entries::<false>(&buffer, count),
        };
        if checked < count {
            self.undo(&buffer[checked..], count - checked);
        }
        self.trace = buffer;
    }

    /// Gives the position of the entry that faulted, if one did.
    fn check_entries<const SAMPLING: bool>(&mut self, trace: &[u64], count: usize) -> usize {
        let mut at = 0;
        while at < count {
            let (site, argument) = (trace[at] as u32, (trace[at] >> 32) as u32);
            if site as usize >= self.hot.len() {
                self.crash(self.caller, "has written far outside its memory");
                return at;
            }
            let (action, bytes) = (self.hot[site as usize].action, self.hot[site as usize].bytes as u32);
            let differs = |bytes: u32| (trace[at + 1] ^ trace[at + 2]) << (64 - 8 * bytes) != 0;
            let is_sound = match action {
                Action::Load => self.access::<SAMPLING>(Kind::Load, site, argument, bytes, false),
                Action::Store => self.access::<SAMPLING>(Kind::Store, site, argument, bytes, differs(bytes)),
                Action::VolatileLoad => self.access_rarely(Kind::VolatileLoad, site, argument, bytes, false),
                Action::VolatileStore => self.access_rarely(Kind::VolatileStore, site, argument, bytes, differs(bytes)),
                Action::AtomicBegin => {
                    self.access_rarely(Kind::AtomicBegin, site, argument, (trace[at + 1] as u32).clamp(1, 8), false)
                }
                Action::AtomicCommit => {
                    let bytes = (trace[at + 3] as u32).clamp(1, 8);
                    self.access_rarely(Kind::AtomicCommit, site, argument, bytes, differs(bytes))
                }
                _ => {
                    self.follow::<SAMPLING>(action, site, argument, (trace[at + 1], trace[at + 2]));
                    true
                }
            };
            if !is_sound {
                return at;
            }
            at += action.words();
            // A sampled block must note every access.
            if !SAMPLING && matches!(action, Action::Load) {
                at = self.pass_repeated_loads(&trace[..count], at);
            }
        }
        count
    }

    /// An entry that touches no memory.
    #[inline(always)]
    fn follow<const SAMPLING: bool>(&mut self, action: Action, site: u32, argument: u32, (lanes, value): (u64, u64)) {
        match action {
            Action::Thread => {
                let thread = if (argument as usize) < self.waiting.len() { argument } else { 0 };
                self.order.take_turn(thread);
                self.latest_load = (0, 0);
                if self.runs_straight {
                    self.work_before = self.work;
                }
                if SAMPLING {
                    self.profile.take_turn(thread, &self.arrays.list);
                }
            }
            Action::Block => self.begin_block(),
            Action::Stretch if SAMPLING => self.profile.note(Item::stretch(site, self.origin(site))),
            Action::Call => self.caller = site,
            Action::Fence => self.order.fence(argument != 0),
            Action::Wait(_) => {
                self.waiting[self.order.thread as usize] =
                    Waiting { site, origin: self.origin(site), argument, lanes, value };
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn origin(&self, site: u32) -> u32 {
        if self.hot[site as usize].has_line { site } else { self.caller }
    }

    fn actor(&self, site: u32, access: LaunchAccess) -> Actor {
        Actor { block: self.order.block.index, thread: Some(self.order.thread), site, access }
    }

    /// False if it faults.
    #[inline(always)]
    fn access<const SAMPLING: bool>(&mut self, kind: Kind, site: u32, address: u32, bytes: u32, changes: bool) -> bool {
        let mut hot = self.hot[site as usize];
        if !hot.holds(address) {
            if !self.locate(kind, site, address, bytes) {
                return false;
            }
            hot = self.hot[site as usize];
        }
        if matches!(hot.class, Class::Unwatched) {
            return true;
        }
        let (origin, is_shared) = (if hot.has_line { site } else { self.caller }, matches!(hot.class, Class::Shared));
        let is_silent = matches!(kind, Kind::Store | Kind::VolatileStore) && !changes;
        let touch = Touch { kind, address, bytes, origin, array: hot.array, is_shared, is_silent };
        if matches!(kind, Kind::Load) {
            self.latest_load = (address, origin);
        } else {
            self.has_progressed |= changes;
        }
        if address % 64 + bytes > 64 {
            self.touch_range(touch);
        } else {
            self.touch(touch);
        }
        if SAMPLING && !matches!(kind, Kind::AtomicBegin) {
            let (array, access, is_uniform) = (hot.array, kind.access(), self.is_uniform);
            self.profile.note(Item { site, origin, address, array, bytes: bytes as u8, access, is_uniform });
        }
        true
    }

    #[inline(never)]
    fn access_rarely(&mut self, kind: Kind, site: u32, address: u32, bytes: u32, changes: bool) -> bool {
        if let Kind::AtomicBegin | Kind::AtomicCommit = kind {
            // The site's size is known only now, and a function that is not inlined may be given several.
            let hot = &mut self.hot[site as usize];
            if u32::from(hot.bytes) != bytes {
                (hot.bytes, hot.misalignment, hot.span) = (bytes as u8, bytes.next_power_of_two() as u8 - 1, 0);
            }
        }
        if let Kind::AtomicBegin = kind {
            self.is_uniform = self.kernel.sites[site as usize].is_simple;
            if self.latest_load.0 == address {
                self.guesses.insert(self.latest_load.1);
            }
        }
        match kind {
            Kind::AtomicBegin | Kind::VolatileLoad => {
                self.polls += 1;
                self.order.acquire(address);
            }
            _ => self.order.release(address),
        }
        match self.profile.is_sampling {
            true => self.access::<true>(kind, site, address, bytes, changes),
            false => self.access::<false>(kind, site, address, bytes, changes),
        }
    }

    /// Points the site at what holds this address. False if it faults.
    #[cold]
    fn locate(&mut self, kind: Kind, site: u32, address: u32, bytes: u32) -> bool {
        let hot = self.hot[site as usize];
        let previous = (hot.span != 0 && hot.class != Class::Unwatched).then_some(hot.array);
        let Some(found) = self.find(kind, site, address, bytes, previous) else { return false };
        if address as u8 & hot.misalignment != 0 {
            self.report_misaligned(self.origin(site), address, hot.misalignment + 1);
            return false;
        }
        let (start, span) = (found.range.start, found.range.end - found.range.start - bytes + 1);
        self.hot[site as usize] = Hot { start, span, array: found.array, class: found.class, ..hot };
        true
    }

    /// None if it faults.
    fn find(
        &mut self,
        kind: Kind,
        site: u32,
        address: u32,
        bytes: u32,
        previous: Option<u32>,
    ) -> Option<arrays::Found> {
        let actor = self.actor(self.origin(site), kind.access());
        if self.heap.range().contains(&address) {
            return self.find_in_heap(actor, address, bytes);
        }
        let found = self.arrays.locate(address, bytes, actor.access != LaunchAccess::Load, previous);
        found.map_err(|stray| self.report_stray(stray, actor, address)).ok()
    }

    /// Puts back what the stores of these entries replaced, latest first.
    fn undo(&self, trace: &[u64], count: usize) {
        let (mut stores, mut at) = (Vec::new(), 0);
        while let Some(hot) = self.hot.get(trace[at] as u32 as usize).filter(|_| at < count) {
            let bytes = match hot.action {
                Action::Store | Action::VolatileStore => hot.bytes.into(),
                Action::AtomicCommit => (trace[at + 3] as u32).min(8) as usize,
                _ => 0,
            };
            stores.push(((trace[at] >> 32) as u32, trace[at + 1].to_le_bytes(), bytes));
            at += hot.action.words();
        }
        stores.iter().rev().for_each(|(address, old, bytes)| self.setting.memory.write(*address, &old[..*bytes]));
    }
}
