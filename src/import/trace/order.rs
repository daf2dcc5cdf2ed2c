//! What each command of a trace waited for, and what the host did.

use super::contents::{Awaited, Call, Trace};
use crate::log::{Cause, Edge, WaitKind};
use crate::model::{CommandId, DeviceId, QueueId};
use rustc_hash::FxHashMap;

/// A wait of the host.
pub struct Wait<'a> {
    pub call: &'a Call,
    pub kind: WaitKind,
    /// The awaited command that finished last, if the host had to stop for it.
    pub last: Option<CommandId>,
}

pub struct Order<'a> {
    /// For each command.
    pub edges: Vec<Vec<Edge>>,
    /// In order of time.
    pub waits: Vec<Wait<'a>>,
    /// How often a stream waited for an event that the trace does not name.
    pub unnamed_events: usize,
}

struct Lookup<'a> {
    trace: &'a Trace,
    /// For each stream, its commands in order.
    lanes: Vec<Vec<CommandId>>,
    by_end: Vec<CommandId>,
}

impl<'a> Order<'a> {
    pub fn of(trace: &'a Trace) -> Self {
        let mut lanes = vec![Vec::new(); trace.streams.len()];
        let edge = |on, cause| Edge { on, cause, memory: None, allocation: None };
        let (mut edges, mut pageable) = (Vec::new(), FxHashMap::default());
        for (id, command) in (0..).map(CommandId).zip(&trace.commands) {
            let lane: &mut Vec<_> = &mut lanes[command.queue.index()];
            edges.push(Vec::from_iter(lane.last().map(|&before| edge(before, Cause::QueueOrder))));
            lane.push(id);
            pageable.extend(command.call.filter(|_| command.launch.is_pageable == Some(true)).map(|call| (call, id)));
        }
        let mut by_end: Vec<_> = (0..trace.commands.len() as u32).map(CommandId).collect();
        by_end.sort_by_key(|id| trace.commands[id.index()].end_ns);
        let lookup = Lookup { trace, lanes, by_end };

        let mut order = Order { edges, waits: Vec::new(), unnamed_events: 0 };
        for (index, call) in trace.calls.iter().enumerate() {
            let awaited = call.correlation.and_then(|id| trace.awaited.get(&id)).copied().unwrap_or_default();
            if call.name.contains("StreamWaitEvent") {
                let on = awaited.event.and_then(|(stream, recorded_ns)| lookup.tail(stream, recorded_ns));
                let next = awaited.stream.and_then(|stream| lookup.next(stream, call.start_ns));
                if let Some((on, next)) = on.zip(next).filter(|(on, next)| on < next) {
                    let edges = &mut order.edges[next.index()];
                    edges.extend(edges.last().is_none_or(|last| last.on != on).then(|| edge(on, Cause::Event)));
                }
                order.unnamed_events += usize::from(awaited.event.is_none());
            } else if call.name.contains("Synchronize") {
                order.waits.extend(lookup.wait(call, awaited));
            } else if let Some(&copy) =
                pageable.get(&index).filter(|copy| trace.commands[copy.index()].end_ns <= call.end_ns)
            {
                order.waits.push(Wait { call, kind: WaitKind::PageableCopy(copy), last: Some(copy) });
            }
        }
        order
    }
}

impl<'a> Lookup<'a> {
    /// How many of a stream's commands were submitted before a time.
    fn submitted(&self, stream: QueueId, time_ns: u64) -> usize {
        self.lanes[stream.index()].partition_point(|id| self.trace.commands[id.index()].submitted_ns < time_ns)
    }

    fn tail(&self, stream: QueueId, time_ns: u64) -> Option<CommandId> {
        Some(self.lanes[stream.index()][self.submitted(stream, time_ns).checked_sub(1)?])
    }

    fn next(&self, stream: QueueId, time_ns: u64) -> Option<CommandId> {
        self.lanes[stream.index()].get(self.submitted(stream, time_ns)).copied()
    }

    /// None if the trace does not say what it was for, and nothing finished while it lasted.
    fn wait(&self, call: &'a Call, awaited: Awaited) -> Option<Wait<'a>> {
        let command = |id: &CommandId| &self.trace.commands[id.index()];
        let finished = &self.by_end[..self.by_end.partition_point(|id| command(id).end_ns <= call.end_ns)];
        let latest = finished.last().copied().filter(|id| command(id).submitted_ns <= call.start_ns);
        let stopped_for = |id: Option<CommandId>| id.filter(|id| command(id).end_ns > call.start_ns);
        let (kind, last) = match (awaited.event, awaited.stream) {
            (Some((stream, recorded_ns)), _) => {
                self.tail(stream, recorded_ns).map(|id| (WaitKind::Event(id), Some(id)))?
            }
            (None, Some(stream)) => (WaitKind::Queue(stream), self.tail(stream, call.start_ns)),
            _ if call.name.contains("Device") || call.name.contains("Ctx") => {
                let device = awaited.device.or(latest.map(|id| command(&id).device)).unwrap_or(DeviceId(0));
                (WaitKind::Device(device), latest)
            }
            _ => (WaitKind::Event(stopped_for(latest)?), latest),
        };
        Some(Wait { call, kind, last: stopped_for(last) })
    }
}
