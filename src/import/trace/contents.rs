//! A trace as commands and waits, each tied to the call and the operator that made it.

use super::json::{Category, Span};
use crate::import::{MAX_COMMANDS, MAX_DEVICES, MAX_STREAMS, Problem, commands};
use crate::log::RecordedLaunch;
use crate::model::{DeviceId, Name, Place, QueueId, ThreadId};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// A call into CUDA or HIP. Times count from the trace's first event.
#[derive(Clone)]
pub struct Call {
    pub name: Name,
    pub thread: ThreadId,
    pub start_ns: u64,
    pub end_ns: u64,
    /// The innermost and the outermost.
    pub operators: Option<(Name, Name)>,
    pub correlation: Option<i64>,
}

pub struct Command {
    pub category: Category,
    pub name: Name,
    pub device: DeviceId,
    pub queue: QueueId,
    pub submitted_ns: u64,
    pub start_ns: u64,
    pub end_ns: u64,
    /// A position in [`Trace::calls`].
    pub call: Option<usize>,
    pub launch: RecordedLaunch,
}

impl Command {
    pub fn duration_ns(&self) -> u64 {
        self.end_ns - self.start_ns
    }
}

/// What the trace says that a wait was for.
#[derive(Clone, Copy, Default)]
pub struct Awaited {
    pub device: Option<DeviceId>,
    /// The stream that is waited for, or that waits for an event.
    pub stream: Option<QueueId>,
    /// The event's stream, and when the host recorded it there.
    pub event: Option<(QueueId, u64)>,
}

pub struct Trace {
    /// As in `cuda:1`.
    pub devices: Vec<i64>,
    /// Each queue's device and number.
    pub streams: Vec<(DeviceId, i64)>,
    /// In order of submission, so a position is an id.
    pub commands: Vec<Command>,
    /// In order of time.
    pub calls: Vec<Call>,
    /// By the correlation of the call.
    pub awaited: FxHashMap<i64, Awaited>,
}

/// Turns the trace's microseconds into nanoseconds from its start.
#[derive(Clone, Copy)]
struct Clock(f64);

impl Clock {
    /// About four years, so that sums cannot overflow.
    const LONGEST_NS: f64 = (1_u64 << 57) as f64;

    fn times(self, span: &Span) -> (u64, u64) {
        let nanoseconds = |microseconds: f64| (microseconds * 1000.0).round().clamp(0.0, Self::LONGEST_NS) as u64;
        let start = nanoseconds(span.start_us - self.0);
        (start, start + nanoseconds(span.duration_us))
    }
}

fn device_number(span: &Span) -> i64 {
    span.details.device.id().unwrap_or(span.process)
}

fn stream_key(span: &Span) -> (i64, i64) {
    (device_number(span), span.details.stream.id().unwrap_or(span.thread))
}

impl Trace {
    pub fn of(mut spans: Vec<Span>) -> Result<Trace, Problem> {
        spans.sort_by(|a, b| a.start_us.total_cmp(&b.start_us));
        let is_command = |span: &&Span| matches!(span.category, Category::Kernel | Category::Copy | Category::Fill);
        let on_devices: Vec<_> = spans.iter().filter(is_command).collect();
        let streams: BTreeSet<_> = on_devices.iter().map(|span| stream_key(span)).collect();
        let devices: BTreeSet<_> = streams.iter().map(|&(device, _)| device).collect();
        for (count, limit, noun) in [
            (on_devices.len(), MAX_COMMANDS, "commands"),
            (streams.len(), MAX_STREAMS, "streams"),
            (devices.len(), MAX_DEVICES, "devices"),
        ] {
            if count > limit {
                return Err(Problem::TooMany(limit, noun));
            }
        }
        if on_devices.is_empty() {
            return Err(Problem::NoDeviceWork);
        }
        let clock = Clock(spans[0].start_us);
        let (commands, awaited) = Default::default();
        let mut trace = Trace {
            devices: Vec::from_iter(devices),
            streams: Vec::new(),
            commands,
            calls: calls(&spans, clock),
            awaited,
        };
        trace.streams =
            streams.into_iter().filter_map(|(device, number)| Some((trace.device(device)?, number))).collect();

        let numbered = trace.calls.iter().enumerate().filter_map(|(index, call)| Some((call.correlation?, index)));
        let by_correlation: FxHashMap<_, _> = numbered.collect();
        let call_of = |correlation: Option<i64>| by_correlation.get(&correlation?).copied();
        let commands =
            on_devices.iter().filter_map(|span| trace.command(span, call_of(span.details.correlation.id()), clock));
        trace.commands = commands.collect();
        trace.order_commands();
        for span in spans.iter().filter(|span| span.category == Category::Sync) {
            let (details, device) = (&span.details, trace.device(device_number(span)));
            let recorded = call_of(details.recorded_by.id()).map(|call| trace.calls[call].start_ns);
            let stream = |number: Option<i64>| trace.queue(device?, number?);
            // An event may come from another device.
            let anywhere =
                |number| (0..trace.devices.len() as u32).find_map(|device| trace.queue(DeviceId(device), number));
            let source =
                details.wait_on_stream.id().and_then(|number| stream(Some(number)).or_else(|| anywhere(number)));
            let awaited = Awaited { device, stream: stream(details.stream.id()), event: source.zip(recorded) };
            trace.awaited.extend(details.correlation.id().map(|correlation| (correlation, awaited)));
        }
        Ok(trace)
    }

    fn device(&self, number: i64) -> Option<DeviceId> {
        self.devices.binary_search(&number).ok().map(|index| DeviceId(index as u32))
    }

    fn queue(&self, device: DeviceId, number: i64) -> Option<QueueId> {
        self.streams.binary_search(&(device, number)).ok().map(|index| QueueId(index as u32))
    }

    fn command(&self, span: &Span, call: Option<usize>, clock: Clock) -> Option<Command> {
        let ((start_ns, end_ns), (number, stream), details) = (clock.times(span), stream_key(span), &span.details);
        let (device, made_by) = (self.device(number)?, call.map(|call| &self.calls[call]));
        let operators = made_by.and_then(|call| call.operators.clone());
        let peer = |number: Option<i64>| Some(Place::Device(self.device(number?)?));
        let ends = match span.name.split(' ').nth(1).filter(|_| span.category == Category::Copy) {
            Some("PtoP") => peer(details.from_device.id()).zip(peer(details.to_device.id())),
            direction => direction.and_then(|direction| commands::copy_ends(direction, device)),
        };
        let says = |word| span.name.contains(word);
        let launch = RecordedLaunch {
            operator: operators.clone().map(|(innermost, _)| innermost),
            within: operators.filter(|(innermost, outermost)| innermost != outermost).map(|(_, outermost)| outermost),
            call: made_by.map(|call| call.name.clone()),
            kernel: None,
            shape: details.grid.extent().zip(details.block.extent()),
            bytes: details.bytes.id().map(|bytes| bytes as u64),
            ends,
            is_pageable: (says("Pageable") || says("Pinned") || says("Device -> Device")).then(|| says("Pageable")),
        };
        let (category, name, queue) = (span.category, span.name.clone(), self.queue(device, stream)?);
        // The device's clock can be a little ahead of the host's.
        let submitted_ns = made_by.map_or(start_ns, |call| call.start_ns.min(start_ns));
        Some(Command { category, name, device, queue, submitted_ns, start_ns, end_ns, call, launch })
    }

    /// They are in order of their start. Sorting by submission must not change that within a stream.
    fn order_commands(&mut self) {
        let mut latest = vec![u64::MAX; self.streams.len()];
        for command in self.commands.iter_mut().rev() {
            command.submitted_ns = command.submitted_ns.min(latest[command.queue.index()]);
            latest[command.queue.index()] = command.submitted_ns;
        }
        self.commands.sort_by_key(|command| command.submitted_ns);
    }
}

/// The calls among `spans`, in order.
fn calls(spans: &[Span], clock: Clock) -> Vec<Call> {
    let mut threads = FxHashMap::default();
    // For each thread, the operators that have begun and not ended, the outermost first.
    let mut running: FxHashMap<i64, Vec<(&Name, u64)>> = FxHashMap::default();
    let mut by_external = FxHashMap::default();
    let mut on_host: Vec<_> =
        spans.iter().filter(|span| matches!(span.category, Category::Call | Category::Operator)).collect();
    // An operator comes before what it contains, even where both begin in the same microsecond.
    on_host.sort_by_key(|span| (clock.times(span).0, span.category == Category::Call, Reverse(clock.times(span).1)));
    let mut calls = Vec::new();
    for span in on_host {
        let ((start_ns, end_ns), open) = (clock.times(span), running.entry(span.thread).or_default());
        while open.pop_if(|&mut (_, end)| end <= start_ns && end < end_ns).is_some() {}
        if span.category == Category::Operator {
            open.push((&span.name, end_ns));
            by_external.extend(span.details.external.id().map(|id| (id, (&span.name, end_ns))));
            continue;
        }
        // Some versions number a thread differently for its operators and for its calls.
        let linked =
            span.details.external.id().and_then(|id| by_external.get(&id)).filter(|&&(_, end)| end >= start_ns);
        let operators = open.last().zip(open.first()).or(linked.zip(linked));
        let next = ThreadId(threads.len() as u32 + 1);
        calls.push(Call {
            name: span.name.clone(),
            thread: *threads.entry(span.thread).or_insert(next),
            start_ns,
            end_ns,
            operators: operators.map(|(innermost, outermost)| (innermost.0.clone(), outermost.0.clone())),
            correlation: span.details.correlation.id(),
        });
    }
    calls
}
