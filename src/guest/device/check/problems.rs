//! Words what a launch did wrong.

use super::arrays::{NULL_REACH, Stray};
use super::touch::Touch;
use super::{Checker, End};
use crate::guest::device::Fault;
use crate::guest::engine::Trap;
use crate::guest::layout::STATIC_DATA;
use crate::guest::space::{Owner, Region};
use crate::log::MemoryKind;
use crate::log::launch::{LaunchAccess, Mishap, ThreadAccess};
use crate::model::{Advice, Code, Dialect, Finding, KernelWords, Line};

/// Of each kind, for one launch.
const MOST_FINDINGS: usize = 3;

#[derive(Clone, Copy)]
pub struct Actor {
    pub block: u64,
    pub thread: Option<u32>,
    pub site: u32,
    pub access: LaunchAccess,
}

pub struct Race {
    pub array: u32,
    pub address: u32,
    /// The earlier comes first.
    pub actors: [Actor; 2],
}

/// What the program's API calls things.
pub struct Terms {
    pub thread: &'static str,
    pub block: &'static str,
    pub warp: &'static str,
    pub shared: &'static str,
    pub barrier: &'static str,
    pub warp_barrier: &'static str,
    pub atomic: &'static str,
    pub allocator: &'static str,
}

impl Terms {
    pub fn of(dialect: Dialect) -> Terms {
        let KernelWords { thread, block, warp, shared } = dialect.kernel_words();
        let cuda = Terms {
            thread,
            block,
            warp,
            shared,
            barrier: "`__syncthreads()`",
            warp_barrier: "`__syncwarp()`",
            atomic: "an atomic such as `atomicAdd`",
            allocator: "`cudaMalloc` or `cudaMallocManaged`",
        };
        match dialect {
            Dialect::Sycl => Terms {
                barrier: "`group_barrier`",
                warp_barrier: "`group_barrier`",
                atomic: "`atomic_ref` or a reduction",
                allocator: "`malloc_device`, `malloc_shared` or a buffer",
                ..cuda
            },
            Dialect::Hip => Terms { allocator: "`hipMalloc` or `hipMallocManaged`", ..cuda },
            _ => cuda,
        }
    }
}

impl Checker {
    pub fn terms(&self) -> Terms {
        Terms::of(self.setting.dialect)
    }

    pub fn line_of(&self, site: u32) -> Line {
        Some(self.kernel.sites[site as usize].line).filter(|line| line.is_known()).unwrap_or(self.setting.line)
    }

    pub fn name_thread(&self, block: u64, thread: Option<u32>) -> String {
        let (shape, terms) = (&self.setting.shape, self.terms());
        let place = |at, extents| self.setting.dialect.position(at, extents);
        let thread = thread.map(|thread| format!("{} {}", terms.thread, place(shape.thread_at(thread), shape.block)));
        let thread = thread.unwrap_or_else(|| format!("another {}", terms.thread));
        format!("{thread} of {} {}", terms.block, place(shape.block_at(block), shape.grid))
    }

    /// A finding on the launch's line, about these sites of the kernel.
    pub fn finding(&self, code: Code, sites: &[u32], text: &str) -> Finding {
        let mut finding = Finding::new(code, self.setting.line, format!("in kernel `{}`, {text}", self.setting.label));
        finding.related_lines = sites.iter().map(|&site| self.line_of(site)).collect();
        finding.related_lines.dedup();
        finding
    }

    fn about_running_thread(&self, code: Code, site: u32, what: &str) -> Finding {
        let who = self.name_thread(self.order.block.index, Some(self.order.thread));
        self.finding(code, &[site], &format!("on line {}, {who} {what}", self.line_of(site)))
    }

    /// Ends the launch, for something that the running thread does.
    pub(super) fn fault(&mut self, code: Code, site: u32, what: &str) {
        self.findings.push(self.about_running_thread(code, site, what));
        self.end = Some(End::Fault(Fault::IllegalAddress));
    }

    pub fn crash(&mut self, site: u32, what: &str) {
        self.fault(Code::Crash, site, what);
    }

    pub fn check_work(&mut self, site: u32) {
        if self.end.is_none() && self.work - self.work_before > self.setting.most_work {
            let what = format!(
                "is still running at the limit of {} steps with no {} returning. Check the loop's condition, or share \
                 the work among more",
                self.setting.most_work,
                self.terms().thread,
            );
            self.end = Some(End::Limit(Box::new(self.about_running_thread(Code::Limit, site, &what))));
        }
    }

    pub(super) fn report_stack_overflow(&mut self, site: u32) {
        self.crash(site, "overflows its stack. Look for a recursion that never ends, or a very large local array");
    }

    pub(super) fn report_misaligned(&mut self, site: u32, address: u32, alignment: u8) {
        let what = format!(
            "uses address {address:#x} for a type whose addresses must be multiples of {alignment}. Check the cast of the pointer"
        );
        self.crash(site, &what);
        self.end = Some(End::Fault(Fault::MisalignedAddress));
    }

    /// For a trap that no access accounts for.
    pub fn report_trap(&mut self, trap: Trap) {
        match trap {
            // The only `unreachable` that does not report itself guards the locals that a waiting thread saves.
            Trap::StackOverflow | Trap::Unreachable => self.report_stack_overflow(self.caller),
            Trap::BadCall => self.crash(
                self.caller,
                "calls through a pointer that is null, wild or the host's. A kernel can call the virtual functions only \
                 of objects that a kernel made",
            ),
            Trap::DivisionByZero | Trap::DivisionOverflow => self.crash(self.caller, "does a division that overflows"),
            Trap::Stopped | Trap::Other => self.crash(self.caller, "uses a wild pointer"),
        }
    }

    /// "element 3 of `x`", and that offset in bytes.
    fn element(&self, array: u32, address: u32) -> (String, i64) {
        let array = &self.arrays.list[array as usize];
        let offset = i64::from(address) - i64::from(array.range.start);
        (format!("element {} of {}", offset.div_euclid(array.element_bytes.max(1).into()), array.label), offset)
    }

    fn add_mishap(&mut self, code: Code, array: u32, offset: i64, actors: &[Actor]) {
        let shape = &self.setting.shape;
        let describe = |actor: &Actor| {
            let (block, thread) = (shape.block_at(actor.block), shape.thread_at(actor.thread?));
            Some(ThreadAccess { block, thread, line: self.line_of(actor.site), access: actor.access })
        };
        let threads = actors.iter().filter_map(describe).collect();
        self.mishaps.extend(array.try_into().map(|array| Mishap { code, array, offset, threads }));
    }

    pub(super) fn report_stray(&mut self, stray: Stray, actor: Actor, address: u32) {
        let verb = actor.access;
        match stray {
            Stray::OutOfBounds { array } => self.report_out_of_bounds(array, actor, address),
            Stray::Into(region) => self.report_foreign(&region, actor),
            Stray::ReadOnly => self.crash(actor.site, &format!("{verb} a constant")),
            Stray::Wild if address < STATIC_DATA => {
                let how = if address < NULL_REACH { "a null pointer" } else { "a null or wild pointer" };
                let what = format!("{verb} address {address:#x}, through {how}. Check that its allocation succeeded");
                self.crash(actor.site, &what);
            }
            Stray::Wild => self.crash(actor.site, &format!("{verb} address {address:#x}, which no allocation holds")),
        }
    }

    fn report_out_of_bounds(&mut self, index: u32, actor: Actor, address: u32) {
        let ((element, offset), array) = (self.element(index, address), &self.arrays.list[index as usize]);
        let (bytes, size) = (array.range.len(), array.element_bytes.max(1) as usize);
        let length = match bytes % size {
            0 => format!("{} elements", bytes / size),
            _ => format!("{bytes} bytes, in elements of {size}"),
        };
        let advice = match array.range.start == self.kernel.dynamic_shared && self.setting.dialect != Dialect::Sycl {
            true => "Its size is the launch's third parameter, in bytes".into(),
            false if array.is_shared || offset < 0 => "Check the index".into(),
            false => {
                format!("Check the index, the size allocated, and that surplus {}s do nothing", self.terms().thread)
            }
        };
        self.fault(Code::OutOfBounds, actor.site, &format!("{} {element}, which has {length}. {advice}", actor.access));
        self.add_mishap(Code::OutOfBounds, index, offset, &[actor]);
    }

    fn report_foreign(&mut self, region: &Region, Actor { access: verb, site, .. }: Actor) {
        let allocator = self.terms().allocator;
        let (code, what) = match &region.owner {
            Owner::Runtime { memory, .. } if region.freed => {
                let by = region.freed_on().map_or("is freed".into(), |line| format!("line {line} freed"));
                (Code::UseAfterFree, format!("{verb} {}, which {by}. Free it after its last use", memory.label()))
            }
            Owner::Runtime { memory, .. } if matches!(memory.kind(), MemoryKind::Device(_)) => {
                let label = memory.label();
                let advice = Advice::EnablePeer { device: "the kernel's own", owner: "that device" };
                let advice = self.setting.dialect.advise(advice);
                (Code::WrongDevice, format!("{verb} {label}, which is on another device. {advice}, or copy it"))
            }
            Owner::Runtime { memory, .. } if memory.kind() == MemoryKind::Buffer => {
                let label = memory.label();
                (Code::WrongDevice, format!("{verb} a copy of {label} that is not this device's. Use an accessor"))
            }
            owner => {
                let place = match owner {
                    Owner::Stack => "a local variable of the host's",
                    Owner::Static | Owner::DeviceStatic => "a static variable of the host's",
                    _ => "the host's pageable memory",
                };
                (
                    Code::WrongDevice,
                    format!("{verb} {place}, which a device cannot reach. Give it memory from {allocator}"),
                )
            }
        };
        self.fault(code, site, &what);
        let related = self.findings.last_mut().map(|finding| &mut finding.related_lines);
        related.into_iter().for_each(|lines| lines.extend(region.freed_on()));
    }

    #[cold]
    pub(super) fn check_written(&mut self, mut touch: Touch) {
        if !touch.is_shared {
            let array = &self.arrays.list[touch.array as usize];
            let offset = u64::from(touch.address - array.range.start);
            let gap = array.unwritten.get(array.unwritten.partition_point(|gap| gap.end <= offset));
            let Some(gap) = gap.filter(|gap| gap.start < offset + u64::from(touch.bytes)) else { return };
            touch.address += gap.start.saturating_sub(offset) as u32;
        } else if self.order.block.was_set_aside {
            return;
        }
        let actor = self.actor(touch.origin, touch.kind.access());
        self.unwritten_reads.entry(touch.origin).or_insert((touch, actor));
    }

    /// Words the races and the reads of what was never written, which only the whole launch can settle.
    pub fn conclude(&mut self) {
        let is_guess =
            |[one, other]: [Actor; 2]| other.access == LaunchAccess::Atomic && self.guesses.contains(&one.site);
        let mut races: Vec<_> = std::mem::take(&mut self.races).into_values().collect();
        races.retain(|(_, Race { actors: [a, b], .. })| !is_guess([*a, *b]) && !is_guess([*b, *a]));
        races.sort_by_key(|&(position, _)| position);
        let mut reads: Vec<_> = std::mem::take(&mut self.unwritten_reads).into_values().collect();
        reads.sort_by_key(|(touch, _)| touch.origin);
        // The runtime would report the same bytes, with less to say of them.
        let memories = reads.iter().filter_map(|(touch, _)| self.arrays.list[touch.array as usize].memory.as_ref());
        memories.for_each(|memory| memory.assume_initialised());
        reads.retain(|(touch, _)| races.iter().all(|(_, race)| race.array != touch.array));

        let mut reported = Vec::new();
        for (_, race) in races {
            let mut lines = race.actors.map(|actor| self.line_of(actor.site));
            lines.sort();
            if !reported.contains(&lines) && reported.len() < MOST_FINDINGS {
                reported.push(lines);
                self.report_race(&race);
            }
        }
        for (touch, actor) in reads.into_iter().take(MOST_FINDINGS) {
            let ((element, offset), who) =
                (self.element(touch.array, touch.address), self.name_thread(actor.block, actor.thread));
            let advice = match touch.is_shared {
                true => format!("Each {}'s {} begins with anything in it", self.terms().block, self.terms().shared),
                false => "On a real device it may hold anything. Fill it or copy into it first".into(),
            };
            let (line, verb) = (self.line_of(actor.site), actor.access);
            let text = format!("on line {line}, {who} {verb} {element}, which nothing has written. {advice}");
            self.findings.push(self.finding(Code::UninitialisedRead, &[actor.site], &text));
            self.add_mishap(Code::UninitialisedRead, touch.array, offset, &[actor]);
        }
    }

    fn report_race(&mut self, &Race { array, address, actors: [earlier, later] }: &Race) {
        let ((element, offset), terms) = (self.element(array, address), self.terms());
        let Terms { block, thread, atomic, .. } = terms;
        let warp_of = |actor: Actor| actor.thread.map(|thread| thread / self.setting.shape.warp_size);
        let is_one_statement = self.line_of(earlier.site) == self.line_of(later.site);
        let to_update = format!("If both are to update it, use {atomic}");
        let advice = if earlier.block != later.block {
            format!("No barrier orders two {block}s: use {atomic}, give each its own element, or launch two kernels")
        } else if is_one_statement {
            format!("Give each {thread} its own element, use {atomic}, or split the line with {}", terms.barrier)
        } else if warp_of(earlier) == warp_of(later) && self.setting.dialect != Dialect::Sycl {
            let Terms { barrier, warp_barrier, .. } = terms;
            format!("Put {barrier} between the two, or {warp_barrier} if only one warp takes part. {to_update}")
        } else {
            format!("Put {} between the two. {to_update}", terms.barrier)
        };
        let [one, other] =
            [earlier, later].map(|actor| (self.name_thread(actor.block, actor.thread), self.line_of(actor.site)));
        let text = format!(
            "{} {} {element} on line {}, and {} {} it on line {}, in either order. {advice}",
            one.0, earlier.access, one.1, other.0, later.access, other.1
        );
        self.findings.push(self.finding(Code::KernelRace, &[earlier.site, later.site], &text));
        self.add_mishap(Code::KernelRace, array, offset, &[earlier, later]);
    }
}
