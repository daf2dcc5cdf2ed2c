//! The run's simulated timeline as Chrome trace JSON, which Perfetto opens.
//!
//! The host and each device are a process. Commands are `X` events, on as many tracks as keep them apart.
//!
//! An arrow's end names only a track and a time, and Perfetto binds it to the slice that is open there. So each end
//! lies in the middle of its slice, and a slice too short to have a middle touches no other on its track.

use super::ExportError;
use crate::log::{CommandInfo, CommandKind, Event, History, MemoryEvent, Verdict};
use crate::model::{BlockId, CommandId, DeviceId, Line, Place, ThreadId};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// Tracks of commands are numbered from here, clear of the host's threads.
const FIRST_TRACK: u32 = 1 << 30;

/// Commands that never started are left out, and those that never finished end with the run.
pub fn chrome_trace(history: &History) -> Result<String, ExportError> {
    if !history.source().knows_times() {
        return Err(ExportError::NoTimes(history.source()));
    }
    let mut trace = Trace::new(history);
    for (_, event) in history.events(history.first_step()..history.last_step()) {
        trace.observe(&event);
    }
    Ok(trace.finish())
}

fn process(place: Place) -> u32 {
    place.device().map_or(1, |device| device.0 + 2)
}

fn microseconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1000.0
}

#[derive(Clone, Copy)]
struct Slot {
    place: Place,
    group: &'static str,
    track: u32,
    start_ns: u64,
    end_ns: u64,
}

impl Slot {
    fn middle_ns(self) -> u64 {
        self.start_ns.midpoint(self.end_ns)
    }

    /// The first time at which a slice with a middle may follow it on its track.
    fn clear_ns(self) -> u64 {
        self.end_ns.saturating_add((self.middle_ns() == self.start_ns).into())
    }
}

/// The tracks for one kind of work in one place.
#[derive(Default)]
struct Group {
    tracks: u32,
    idle: BTreeSet<u32>,
    /// The tracks that are not yet idle, by the time at which they become so.
    clearing: BTreeSet<(u64, u32)>,
    /// Those that became idle at `cleared_ns`, which a slice with no middle must not take until later.
    just_cleared: BTreeSet<u32>,
    cleared_ns: u64,
}

impl Group {
    fn take_idle(&mut self, start_ns: u64, has_middle: bool) -> Option<u32> {
        if std::mem::replace(&mut self.cleared_ns, start_ns) < start_ns {
            self.idle.extend(std::mem::take(&mut self.just_cleared));
        }
        for (clear_ns, track) in self.clearing.extract_if(..=(start_ns, u32::MAX), |_| true) {
            if clear_ns < start_ns { &mut self.idle } else { &mut self.just_cleared }.insert(track);
        }
        let touching = self.just_cleared.first().filter(|_| has_middle);
        let track = *self.idle.first().into_iter().chain(touching).min()?;
        self.idle.remove(&track);
        self.just_cleared.remove(&track);
        Some(track)
    }
}

#[derive(Clone, Copy, Default)]
struct Usage {
    live: u64,
    segments: u64,
}

struct Trace<'a> {
    history: &'a History,
    out: String,
    time_ns: u64,
    groups: FxHashMap<(Place, &'static str), Group>,
    tracks: u32,
    slots: FxHashMap<CommandId, Slot>,
    running: BTreeSet<CommandId>,
    waiting: BTreeSet<ThreadId>,
    flows: u64,
    blocks: FxHashMap<BlockId, (DeviceId, u64)>,
    usage: FxHashMap<DeviceId, Usage>,
    live_nodes: u64,
}

impl<'a> Trace<'a> {
    fn new(history: &'a History) -> Self {
        let (groups, slots, running, waiting, blocks, usage) = Default::default();
        let (out, live_nodes) = (String::new(), history.at(history.first_step()).live_count().into());
        let (time_ns, tracks, flows) = (0, 0, 0);
        let mut trace =
            Trace { history, out, time_ns, groups, tracks, slots, running, waiting, flows, blocks, usage, live_nodes };
        let devices = (0..history.devices().len() as u32).map(|device| Place::Device(DeviceId(device)));
        for place in [Place::Host].into_iter().chain(devices) {
            let name = history.place_label(place);
            trace.emit(&json!({"ph": "M", "name": "process_name", "pid": process(place), "args": {"name": name}}));
        }
        trace
    }

    fn emit(&mut self, event: &Value) {
        self.out += if self.out.is_empty() { "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n" } else { ",\n" };
        self.out += &event.to_string();
    }

    fn finish(mut self) -> String {
        self.running.clone().into_iter().for_each(|command| self.end(command));
        self.waiting.clone().into_iter().for_each(|thread| self.wait(thread, "E", Line::NONE));
        self.out + "\n]}\n"
    }

    fn observe(&mut self, event: &Event) {
        self.time_ns = self.time_ns.max(event.time_ns().unwrap_or(0));
        match *event {
            Event::ThreadStarted { thread, .. } => {
                self.name_track(Place::Host, thread.0, &self.history.thread_label(thread));
            }
            Event::WaitBegan { thread, site, .. } if self.waiting.insert(thread) => self.wait(thread, "B", site.line),
            Event::WaitEnded { thread, site, .. } if self.waiting.remove(&thread) => self.wait(thread, "E", site.line),
            Event::Started { command, time_ns, .. } => self.start(command, time_ns),
            Event::Finished { command, .. } => self.end(command),
            Event::Submitted(_) => self.count_nodes(1),
            Event::Visited { verdict: Verdict::Deleted, .. } => self.count_nodes(-1),
            Event::Memory(ref event) => self.count_memory(event),
            _ => {}
        }
    }

    fn name_track(&mut self, place: Place, track: u32, name: &str) {
        self.emit(
            &json!({"ph": "M", "name": "thread_name", "pid": process(place), "tid": track, "args": {"name": name}}),
        );
    }

    fn wait(&mut self, thread: ThreadId, phase: &str, line: Line) {
        self.emit(&json!({
            "ph": phase, "name": "wait", "cat": "wait", "ts": microseconds(self.time_ns),
            "pid": process(Place::Host), "tid": thread.0, "args": {"line": line.number},
        }));
    }

    fn start(&mut self, command: CommandId, start_ns: u64) {
        let Some(CommandInfo { kind, place, .. }) = self.history.command(command) else { return };
        let group = match kind {
            CommandKind::Kernel { .. } | CommandKind::Fill { .. } => "compute",
            CommandKind::Copy(_) => "copy",
            CommandKind::HostTask => "host task",
            _ => "runtime",
        };
        let end = self.history.at(self.history.last_step());
        let end_ns = end.times(command).end_ns.unwrap_or(end.time_ns()).max(start_ns);
        let tracks = self.groups.entry((place, group)).or_default();
        let track = match tracks.take_idle(start_ns, start_ns.midpoint(end_ns) > start_ns) {
            Some(track) => track,
            None => {
                tracks.tracks += 1;
                self.tracks += 1;
                let (track, name) = (FIRST_TRACK + self.tracks, format!("{group} {}", tracks.tracks));
                self.name_track(place, track, &name);
                track
            }
        };
        self.slots.insert(command, Slot { place, group, track, start_ns, end_ns });
        self.running.insert(command);
    }

    fn end(&mut self, command: CommandId) {
        let (Some(&slot), Some(info)) = (self.slots.get(&command), self.history.command(command)) else { return };
        self.running.remove(&command);
        self.groups.entry((slot.place, slot.group)).or_default().clearing.insert((slot.clear_ns(), slot.track));
        let mut details = json!({"id": command.0, "line": info.site.line.number});
        if let CommandKind::Copy(copy) = &info.kind {
            details["bytes"] = copy.bytes.into();
        }
        if let Some(measured) = self.history.measured_ns(command) {
            details["measured_ns"] = measured.into();
        }
        self.emit(&json!({
            "ph": "X", "name": self.history.label_of(&info).to_string(), "cat": info.kind.to_string(),
            "ts": microseconds(slot.start_ns), "dur": microseconds(slot.end_ns - slot.start_ns),
            "pid": process(slot.place), "tid": slot.track, "args": details,
        }));
        let mut seen = FxHashSet::default();
        for edge in info.edges.iter().filter(|edge| seen.insert(edge.on)) {
            let Some(&earlier) = self.slots.get(&edge.on) else { continue };
            self.flows += 1;
            for (phase, end) in [("s", earlier), ("f", slot)] {
                self.emit(&json!({
                    "ph": phase, "bp": "e", "id": self.flows, "name": edge.cause.to_string(), "cat": "dependency",
                    "ts": microseconds(end.middle_ns()), "pid": process(end.place), "tid": end.track,
                }));
            }
        }
    }

    fn count(&mut self, place: Place, name: &str, values: &Value) {
        self.emit(
            &json!({"ph": "C", "name": name, "ts": microseconds(self.time_ns), "pid": process(place), "args": values}),
        );
    }

    fn count_nodes(&mut self, change: i64) {
        self.live_nodes = self.live_nodes.saturating_add_signed(change);
        self.count(Place::Host, "live nodes", &json!({"nodes": self.live_nodes}));
    }

    fn count_memory(&mut self, event: &MemoryEvent) {
        let (device, live, segments) = match *event {
            MemoryEvent::BlockTaken(ref block) => {
                self.blocks.insert(block.id, (block.device, block.bytes));
                (block.device, block.bytes as i64, 0)
            }
            MemoryEvent::BlockFreed { block } if let Some((device, bytes)) = self.blocks.remove(&block) => {
                (device, -(bytes as i64), 0)
            }
            MemoryEvent::SegmentTaken { device, ref addresses, .. } => {
                (device, 0, (addresses.end - addresses.start) as i64)
            }
            MemoryEvent::SegmentReturned { device, ref addresses } => {
                (device, 0, -((addresses.end - addresses.start) as i64))
            }
            _ => return,
        };
        let usage = self.usage.entry(device).or_default();
        usage.live = usage.live.saturating_add_signed(live);
        usage.segments = usage.segments.saturating_add_signed(segments);
        let values = json!({"live bytes": usage.live, "cached bytes": usage.segments.saturating_sub(usage.live)});
        let place = Place::Device(device);
        self.count(place, &format!("{} memory", self.history.place_label(place)), &values);
    }
}
