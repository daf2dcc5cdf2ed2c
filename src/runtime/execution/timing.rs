//! How long a starting command takes, once page faults and the commands beside it are counted.

use super::{Basis, Effect, EngineKind};
use crate::log::{Event, PageMove, Term, TimeCause};
use crate::model::{CostKey, Place};
use crate::runtime::race::Touch;
use crate::runtime::state::State;

/// What a compiled kernel turned out to need.
#[derive(Clone, Copy)]
pub struct KernelTime {
    pub nanoseconds: u64,
    /// The part for which it needs the whole device.
    pub throughput_ns: u64,
}

/// Something that running commands share, and that serves them in the order in which they started.
#[derive(Default)]
pub struct Bottleneck {
    free_at_ns: u64,
}

impl Bottleneck {
    /// When it has served a command that arrives at `from_ns`, and needs all of it for `busy_ns`.
    fn serve(&mut self, from_ns: u64, busy_ns: u64) -> u64 {
        if busy_ns == 0 {
            return from_ns;
        }
        self.free_at_ns = self.free_at_ns.max(from_ns).saturating_add(busy_ns);
        self.free_at_ns
    }
}

impl State {
    /// The job's duration. It moves the pages that the job needs.
    #[inline]
    pub(super) fn time_job(&mut self, slot: u32, touches: &[Touch], kernel: Option<KernelTime>) -> u64 {
        let cost = self.execution.job(slot).cost;
        let is_detailed = cost.engine.is_some_and(|(device, _)| self.devices[device.index()].has_detailed_costs);
        if is_detailed || !self.paging.is_empty() {
            self.time_in_detail(slot, touches, kernel)
        } else {
            cost.nanoseconds
        }
    }

    fn time_in_detail(&mut self, slot: u32, touches: &[Touch], kernel: Option<KernelTime>) -> u64 {
        let job = self.execution.job(slot);
        let (command, cost) = (job.command.id(), job.cost);
        let Some((device, kind)) = cost.engine else { return cost.nanoseconds };
        let paging = match &job.effect {
            Effect::Prefetch(prefetch) => {
                let (slice, to) = (**prefetch).clone();
                self.move_pages(slice.memory(), [slice.byte_range()], to, PageMove::Prefetch)
            }
            _ if kind == EngineKind::Compute => self.fault_pages_in(touches, Place::Device(device)),
            _ => Vec::new(),
        };
        // The program gave its own `cost:`.
        let Some(Basis { latency, rate, bytes }) = cost.basis else { return cost.nanoseconds };

        let entry = &mut self.devices[device.index()];
        let latency_ns = entry.spec.time(latency);
        let moving_ns = cost.nanoseconds.saturating_sub(latency_ns);
        let mut terms = vec![
            Term { cause: TimeCause::Fixed(latency), nanoseconds: latency_ns },
            Term { cause: TimeCause::Moving { key: rate, bytes }, nanoseconds: moving_ns },
        ];
        terms.extend(kernel.map(|kernel| Term { cause: TimeCause::Kernel, nanoseconds: kernel.nanoseconds }));
        terms.extend(paging);
        let alone_ns = Term::total(&terms);

        let (shared, busy_ns, key) = match kind {
            EngineKind::Compute => {
                (&mut entry.throughput, kernel.map_or(moving_ns, |kernel| kernel.throughput_ns), CostKey::Bandwidth)
            }
            _ => {
                let crossing = terms.iter().map(|term| match term.cause {
                    TimeCause::Moving { bytes, .. } if kind != EngineKind::Copy => bytes,
                    _ => 0,
                });
                let busy_ns = entry.spec.time_to_move(crossing.sum(), CostKey::DuplexBandwidth);
                (&mut entry.link, busy_ns, CostKey::DuplexBandwidth)
            }
        };
        let served_ns =
            shared.serve(self.now.saturating_add(latency_ns), busy_ns.min(alone_ns - latency_ns)) - self.now;
        terms.push(Term { cause: TimeCause::Sharing(key), nanoseconds: served_ns.saturating_sub(alone_ns) });
        terms.retain(|term| term.nanoseconds > 0);
        self.recorder.note(|| Event::Timed { command, terms });
        alone_ns.max(served_ns)
    }
}
