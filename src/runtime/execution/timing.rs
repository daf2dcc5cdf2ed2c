//! How long a starting command takes, once page faults and the commands beside it are counted.

use super::{Basis, Effect, EngineKind};
use crate::log::{Event, PageMove, Term, TimeCause};
use crate::model::{CostKey, Place};
use crate::runtime::race::Touch;
use crate::runtime::simulation::Simulation;

/// What a compiled kernel turned out to need.
#[derive(Clone, Copy)]
pub struct KernelTime {
    pub nanoseconds: u64,
    /// The part for which it needs the whole device.
    pub throughput_ns: u64,
}

impl Simulation {
    /// The command's duration. It moves the pages that the command needs.
    #[inline]
    pub(super) fn time_command(&mut self, slot: u32, touches: &[Touch], kernel: Option<KernelTime>) -> u64 {
        let cost = self.execution[slot].cost;
        let is_detailed = cost.engine.is_some_and(|(device, _)| self.devices[device].has_detailed_costs);
        if is_detailed || !self.paging.is_empty() {
            self.time_in_detail(slot, touches, kernel)
        } else {
            cost.nanoseconds
        }
    }

    fn time_in_detail(&mut self, slot: u32, touches: &[Touch], kernel: Option<KernelTime>) -> u64 {
        let entry = &self.execution[slot];
        let (command, cost) = (entry.command.id(), entry.cost);
        let Some((device, kind)) = cost.engine else { return cost.nanoseconds };
        let paging = match &entry.effect {
            Effect::Prefetch(prefetch) => {
                let (slice, to) = (**prefetch).clone();
                self.pager().move_pages(slice.memory(), [slice.byte_range()], to, PageMove::Prefetch)
            }
            _ if kind == EngineKind::Compute => self.pager().fault_pages_in(touches, Place::Device(device)),
            _ => Vec::new(),
        };
        // The program gave its own `cost:`.
        let Some(Basis { latency, rate, bytes }) = cost.basis else { return cost.nanoseconds };

        let runner = &mut self.devices[device];
        let latency_ns = runner.spec.time(latency);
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
                (&mut runner.throughput, kernel.map_or(moving_ns, |kernel| kernel.throughput_ns), CostKey::Bandwidth)
            }
            _ => {
                let crossing = terms.iter().map(|term| match term.cause {
                    TimeCause::Moving { bytes, .. } if kind != EngineKind::Copy => bytes,
                    _ => 0,
                });
                let busy_ns = runner.spec.time_to_move(crossing.sum(), CostKey::DuplexBandwidth);
                (&mut runner.link, busy_ns, CostKey::DuplexBandwidth)
            }
        };
        let served_ns = shared.serve(self.clock.now().saturating_add(latency_ns), busy_ns.min(alone_ns - latency_ns))
            - self.clock.now();
        terms.push(Term { cause: TimeCause::Sharing(key), nanoseconds: served_ns.saturating_sub(alone_ns) });
        terms.retain(|term| term.nanoseconds > 0);
        self.log.note(|| Event::Timed { command, terms });
        alone_ns.max(served_ns)
    }
}
