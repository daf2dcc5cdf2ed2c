//! The runtime's reasons for all that it did in a stretch of the run, which is what **Why?** opens.

use super::telling::CANDIDATES;
use super::{Sentence, count, describe, say, why_copy, why_edge, why_held, why_route};
use crate::log::history::State;
use crate::log::{Cause, Event, MemoryEvent, StartReason, Step, Verdict};

const MOST_REASONS: usize = 12;

/// One sentence for each decision on the way from step `since` to `state`, in order.
pub fn account(state: State, since: Step) -> Vec<Sentence> {
    let (history, step) = (state.history(), state.step());
    let since = since.clamp(step.saturating_sub(CANDIDATES), step.saturating_sub(1));
    let mut all = history.events(since..step).flat_map(|(step, event)| reasons(history.at(step), event));
    let mut reasons: Vec<_> = all.by_ref().take(MOST_REASONS).map(Sentence::capitalised).collect();
    if let more @ 1.. = all.count() {
        reasons.push(say!("Step by event for {}.", count(more, "further reason")));
    }
    reasons
}

fn reasons(state: State, event: Event) -> Vec<Sentence> {
    let history = state.history();
    match event {
        Event::Submitted(info) => {
            let copy = why_copy(history, &info).map(|why| why.then(why_route(history, &info)));
            let edges = info.edges.iter().filter(|edge| edge.cause != Cause::Allocation).take(MOST_REASONS);
            let edges = edges.map(|edge| why_edge(history, &info, edge));
            copy.into_iter().chain(edges).chain(why_held(history, &info)).collect()
        }
        Event::Found(finding) | Event::Caught(finding) => vec![Sentence::quoting(&finding.message)],
        Event::WaitBegan { kind, .. } if !kind.is_explicit() => vec![describe(state)],
        Event::Visited { verdict: Verdict::KeptAllocation, .. } => Vec::new(),
        Event::Started { reason: StartReason::Engine(_) | StartReason::Schedule, .. }
        | Event::Memory(MemoryEvent::BlockTaken(_) | MemoryEvent::BlockFreed { .. } | MemoryEvent::Refused { .. })
        | Event::Memory(MemoryEvent::SegmentTaken { .. } | MemoryEvent::SegmentReturned { .. })
        | Event::Visited { .. }
        | Event::LockContended { .. }
        | Event::Workspace(_)
        | Event::Network(_) => vec![describe(state)],
        _ => Vec::new(),
    }
}
