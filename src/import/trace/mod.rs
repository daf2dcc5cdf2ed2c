//! The Chrome traces of PyTorch's profiler.

mod contents;
mod idle;
mod json;
mod order;

use super::commands::{self, Kernels};
use super::{FileKind, Problem, THREAD, opening};
use crate::analysis::CriticalPath;
use crate::log::{
    CommandInfo, CommandKind, DumpedKind, Engine, Event, OperatorTime, RecordedEvent, Recording, Source, StartReason,
};
use crate::model::{CommandId, DeviceSpec, Name, Place, Settings, Site, ThreadId};
use contents::{Command, Trace};
use idle::Idleness;
use json::Category;
use order::{Order, Wait};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

/// The order of what happens in one nanosecond.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Moment {
    Finish(usize),
    EndWait(usize),
    Submit(usize),
    Start(usize),
    BeginWait(usize),
    Hint(usize),
}

pub fn read(file: Name, text: &str) -> Result<Vec<Event>, Problem> {
    let trace = Trace::of(json::spans(text)?.ok_or(Problem::Unknown(FileKind::Json))?)?;
    let order = Order::of(&trace);
    let idleness = Idleness::of(&trace, &order);
    let hints = idleness.hints(&trace, &order);

    // What takes no time still ends after it begins, so its end is put off to the nanosecond's second half.
    let mut moments = Vec::new();
    for (index, &Command { submitted_ns, start_ns, end_ns, .. }) in trace.commands.iter().enumerate() {
        moments.extend([(submitted_ns, false, Moment::Submit(index)), (start_ns, false, Moment::Start(index))]);
        moments.push((end_ns, end_ns == start_ns, Moment::Finish(index)));
    }
    for (index, Wait { call, .. }) in order.waits.iter().enumerate() {
        moments.push((call.start_ns, false, Moment::BeginWait(index)));
        moments.push((call.end_ns, call.end_ns == call.start_ns, Moment::EndWait(index)));
    }
    moments.extend(hints.iter().enumerate().map(|(index, &(time_ns, _))| (time_ns, true, Moment::Hint(index))));
    moments.sort_unstable();

    let threads = FxHashSet::from_iter([THREAD]);
    let mut writer = Writer { trace: &trace, order: &order, events: Vec::new(), kernels: Kernels::default(), threads };
    for &(time_ns, _, moment) in &moments {
        match moment {
            Moment::Submit(index) => writer.submit(index),
            Moment::Start(index) => writer.start(index),
            Moment::Finish(index) => {
                writer.events.push(Event::Finished { command: CommandId(index as u32), failed: false, time_ns });
            }
            Moment::BeginWait(index) => {
                let Wait { call, kind, .. } = order.waits[index];
                writer.statement(call.thread, time_ns);
                writer.events.push(Event::WaitBegan { thread: call.thread, kind, site: Site::default(), time_ns });
            }
            Moment::EndWait(index) => {
                let Wait { call, kind, last } = order.waits[index];
                writer.events.push(Event::WaitEnded {
                    thread: call.thread,
                    kind,
                    site: Site::default(),
                    last,
                    time_ns,
                });
            }
            Moment::Hint(index) => writer.events.push(Event::Found(Box::new(hints[index].1.clone()))),
        }
    }
    let recording =
        Recording { source: Source::ProfilerTrace, file, activity: idleness.activity, ..Recording::default() };
    Ok(writer.finish(recording, moments.last().map_or(0, |&(time_ns, ..)| time_ns)))
}

fn operators(trace: &Trace) -> Vec<OperatorTime> {
    let mut totals = FxHashMap::default();
    for (first, command) in (0..).map(CommandId).zip(&trace.commands) {
        let name = command.launch.operator.as_ref().or(command.launch.call.as_ref());
        let total =
            totals.entry(name).or_insert_with(|| OperatorTime { name: name.cloned(), total_ns: 0, commands: 0, first });
        (total.total_ns, total.commands) = (total.total_ns.saturating_add(command.duration_ns()), total.commands + 1);
    }
    let mut totals: Vec<_> = totals.into_values().collect();
    totals.sort_unstable_by_key(|total| (Reverse(total.total_ns), total.first));
    totals
}

struct Writer<'a> {
    trace: &'a Trace,
    order: &'a Order<'a>,
    events: Vec<Event>,
    kernels: Kernels,
    /// Those that have started.
    threads: FxHashSet<ThreadId>,
}

impl Writer<'_> {
    fn statement(&mut self, thread: ThreadId, time_ns: u64) {
        if self.threads.insert(thread) {
            self.events.push(Event::ThreadStarted { thread, parent: Some(THREAD), task: None, time_ns });
        }
        self.events.push(Event::Statement { thread, site: Site::default(), depth: 0, time_ns });
    }

    fn submit(&mut self, index: usize) {
        let command = &self.trace.commands[index];
        let (thread, mut launch) =
            (command.call.map_or(THREAD, |call| self.trace.calls[call].thread), command.launch.clone());
        let (kind, name) = match command.category {
            Category::Copy => (CommandKind::Dumped(DumpedKind::Copy), commands::copy_name(&launch)),
            Category::Fill => (CommandKind::Dumped(DumpedKind::Fill), commands::sized("fill", &launch)),
            _ => self.kernels.describe(&command.name, &mut launch),
        };
        self.statement(thread, command.submitted_ns);
        self.events.push(Event::Recorded(RecordedEvent::Launched(Box::new(launch))));
        self.events.push(Event::Submitted(Box::new(CommandInfo {
            thread,
            queue: Some(command.queue),
            submitted_ns: command.submitted_ns,
            ..commands::info(index, kind, name, Place::Device(command.device), self.order.edges[index].clone())
        })));
    }

    fn start(&mut self, index: usize) {
        let (commands, edges) = (&self.trace.commands, &self.order.edges[index]);
        let &Command { device, submitted_ns, start_ns, .. } = &commands[index];
        let last = edges.iter().map(|edge| edge.on).max_by_key(|on| commands[on.index()].end_ns);
        let reason = last.filter(|on| commands[on.index()].end_ns > submitted_ns);
        self.events.push(Event::Started {
            command: CommandId(index as u32),
            // A trace does not say which engine it was, and a copy engine would get a row on the timeline.
            engine: Some(Engine::Compute(device, 0)),
            reason: reason.map_or(StartReason::Submitted, StartReason::Dependency),
            time_ns: start_ns,
        });
    }

    fn finish(mut self, mut recording: Recording, time_ns: u64) -> Vec<Event> {
        let (trace, mut path) = (self.trace, CriticalPath::default());
        self.events.iter().for_each(|event| path.observe(event));
        recording.critical_path =
            path.commands().into_iter().map(|id| (id, trace.commands[id.index()].duration_ns())).collect();
        (recording.operators, recording.kernels) = (operators(trace), self.kernels.full_names);
        if self.order.unnamed_events > 0 {
            recording.notes.push(format!(
                "The trace does not name the event in {} of its waits between streams, so their edges are missing.",
                self.order.unnamed_events
            ));
        }
        if trace.awaited.is_empty() && !self.order.waits.is_empty() {
            recording.notes.push(
                "The trace does not say what its waits were for, so each is taken to be for the command that finished \
                last while it lasted. The profiler's `enable_cuda_sync_events` records more."
                    .into(),
            );
        }
        let device = |number: &i64| DeviceSpec { memory: 0, ..DeviceSpec::named(&format!("cuda:{number}")) };
        let streams = trace.streams.iter().map(|&(device, number)| (device, false, format!("stream {number}")));
        let head = opening(Settings::default(), trace.devices.iter().map(device).collect(), recording, streams);
        self.events.splice(..0, head);
        let mut threads = Vec::from_iter(self.threads);
        threads.sort_unstable();
        self.events.extend(threads.into_iter().rev().map(|thread| Event::ThreadEnded { thread, time_ns }));
        let end_ns = trace.commands.iter().map(|command| command.end_ns).max().unwrap_or(0);
        self.events.push(commands::ending(trace.commands.len(), trace.devices.len(), end_ns));
        self.events
    }
}
