//! Writes a snapshot's log: one statement for each request, so that a replay keeps step with its recording.

use super::Snapshot;
use super::books::Books;
use super::requests::{Call, Request};
use crate::import::{THREAD, opening};
use crate::log::{DeviceSummary, Event, Object, RecordedEvent, Recording, RunSummary, Source};
use crate::model::{
    AllocatorKind, BlockId, CacheOptions, Code, DeviceId, DeviceSpec, Finding, Line, MemoryId, Settings, Site,
};
use std::cmp::Reverse;

/// Explaining a failure reads all blocks, so a history with more failures has only these and its last explained.
const EXPLAINED_FAILURES: usize = 100;

pub struct Journal<'a> {
    snapshot: &'a Snapshot,
    pub books: Vec<Books<'a>>,
    pub next_block: BlockId,
    pub notes: Vec<String>,
    events: Vec<Event>,
    failures: usize,
    last_failure: Option<usize>,
}

impl Snapshot {
    /// Colours are dealt in the order of naming, so the stacks with the largest blocks go first, and differ.
    fn naming(&self) -> impl Iterator<Item = Event> {
        let mut largest: Vec<_> = (0..self.stacks.len() as u32).map(|stack| (Reverse(0), MemoryId(stack))).collect();
        for tensor in self.devices.iter().flat_map(|device| &device.tensors) {
            let (size, _) = &mut largest[tensor.stack.index()];
            *size = Reverse(tensor.requested).min(*size);
        }
        largest.sort_unstable();
        let named = |(_, stack): (_, MemoryId)| Event::Named {
            object: Object::Memory(stack),
            name: self.stacks[stack.index()].name.clone(),
        };
        largest.into_iter().map(named)
    }
}

impl<'a> Journal<'a> {
    pub fn new(snapshot: &'a Snapshot, options: &CacheOptions) -> Self {
        let devices = (0..).map(DeviceId).zip(&snapshot.devices);
        Journal {
            snapshot,
            books: devices.map(|(id, device)| Books::new(id, device, options.clone())).collect(),
            next_block: BlockId(0),
            notes: snapshot.notes.clone(),
            events: Vec::new(),
            failures: 0,
            last_failure: snapshot.requests.iter().rposition(|request| matches!(request.call, Call::Fail { .. })),
        }
    }

    pub fn begin(&mut self, request: &Request) {
        let first_us = self.snapshot.requests[0].time_us;
        let time_ns = u64::try_from(request.time_us.saturating_sub(first_us)).unwrap_or(0).saturating_mul(1000);
        self.events.push(Event::Statement { thread: THREAD, site: Site::default(), depth: 0, time_ns });
    }

    /// Logs what has happened on a device.
    pub fn collect(&mut self, device: DeviceId) {
        self.events.append(&mut self.books[device.index()].card.events);
    }

    /// Explains why the request at `index` failed.
    pub fn fail(&mut self, index: usize, tensor: usize, device_free: Option<u64>) {
        let Request { device, call, .. } = self.snapshot.requests[index];
        self.collect(device);
        self.failures += 1;
        if self.failures < EXPLAINED_FAILURES || Some(index) == self.last_failure || call == Call::Allocate(tensor) {
            let books = &self.books[device.index()];
            let shortage = books.shortage(tensor, device_free);
            let finding = Finding::new(Code::OutOfMemory, Line::NONE, books.explain(&shortage, &self.snapshot.stacks));
            self.events.push(Event::Recorded(RecordedEvent::OutOfMemory(Box::new(shortage))));
            self.events.push(Event::Found(Box::new(finding)));
        }
    }

    /// `capacities` has one for each device, where it is known.
    pub fn finish(mut self, capacities: &[Option<u64>], is_replay: bool, finished: bool) -> Vec<Event> {
        let snapshot = self.snapshot;
        if self.failures > EXPLAINED_FAILURES {
            self.notes
                .push(format!("{} requests failed; only the first ones and the last are explained.", self.failures));
        }
        let cache = self.books.first().map(|books| books.cache.options().clone()).unwrap_or_default();
        let settings = Settings { allocator: AllocatorKind::Caching, cache, ..Settings::default() };
        let spec = |(index, capacity): (usize, &Option<u64>)| DeviceSpec {
            memory: capacity.unwrap_or(0),
            ..DeviceSpec::named(&snapshot.device_name(index))
        };
        let recording = Recording {
            source: Source::MemorySnapshot,
            file: snapshot.file.clone(),
            notes: self.notes,
            recorded_peaks: is_replay.then(|| snapshot.peaks.clone()),
            frames: snapshot.frames.clone(),
            stacks: snapshot.stacks.clone(),
            ..Recording::default()
        };
        let name = |handle: i64| if handle == 0 { "default stream".into() } else { format!("stream {handle:#x}") };
        let streams = snapshot.streams.iter().map(|&(device, handle)| (device, handle == 0, name(handle)));
        let mut head = opening(settings, capacities.iter().enumerate().map(spec).collect(), recording, streams);
        head.extend(snapshot.naming());
        let used = |books: &Books| DeviceSummary { peak_bytes: books.card.peak, final_bytes: books.card.reserved };
        let summary = RunSummary {
            finished,
            simulated_ns: self.events.iter().rev().find_map(Event::time_ns).unwrap_or(0),
            commands: 0,
            peak_nodes: 0,
            final_nodes: 0,
            devices: self.books.iter().map(used).collect(),
        };
        self.events.splice(..0, head);
        self.events.push(Event::Ended(Box::new(summary)));
        self.events
    }
}
