//! Looks into memory at one step of a run. The log holds no data, so the data view runs the program again.

use super::{PageFetch, View, WordView, Writing};
use crate::log::{MemoryKind, Step};
use crate::model::{DeviceId, ElementType, Line, MemoryId, Place};
use crate::runtime::Memory;
use crate::runtime::event_writer::EventWriter;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The elements to look at, and when.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probe {
    pub step: Step,
    pub memory: MemoryId,
    pub range: Range<u64>,
}

/// The bits of each element that one place holds. None is a value that the `dry` back end does not know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProbedCopy {
    pub place: Place,
    pub words: Vec<Option<u64>>,
}

/// One place's copy at the probe's step.
pub enum Captured {
    Read(ProbedCopy),
    /// Its words may still have to come from the back end.
    Snapshot(Place, WordView),
}

impl Captured {
    fn of(place: Place, view: &View, element: ElementType) -> Option<Captured> {
        let Some(bytes) = view.guest_bytes() else {
            return Some(Captured::Snapshot(place, view.snapshot(Line::NONE).ok()?.as_words()?));
        };
        let bits = |element: &[u8]| Some(element.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
        Some(Captured::Read(ProbedCopy { place, words: bytes.chunks(element.size() as usize).map(bits).collect() }))
    }

    pub fn fetch(&self) -> Vec<PageFetch> {
        match self {
            Captured::Read(_) => Vec::new(),
            Captured::Snapshot(_, view) => view.fetch(Line::NONE).unwrap_or_default(),
        }
    }

    pub fn into_copy(self) -> ProbedCopy {
        match self {
            Captured::Read(copy) => copy,
            Captured::Snapshot(place, view) => {
                let mut words = Vec::new();
                view.read(|word| words.push(word.map(u64::from)));
                ProbedCopy { place, words }
            }
        }
    }
}

struct Probing {
    probe: Probe,
    devices: Vec<DeviceId>,
    memory: Option<Memory>,
    captured: Option<Vec<Captured>>,
}

/// Captures memory just before the first change that comes after the probe's step. Most runs have no probe.
#[derive(Default)]
pub struct DataProbe(Option<Probing>);

impl DataProbe {
    pub fn aim(&mut self, probe: Probe, devices: impl Iterator<Item = DeviceId>) {
        self.0 = Some(Probing { probe, devices: devices.collect(), memory: None, captured: None });
    }

    pub fn is_past(&self, log: &EventWriter) -> bool {
        self.0.as_ref().is_some_and(|probing| log.steps() > probing.probe.step)
    }

    /// Is shown each memory just after its creation is logged.
    pub fn offer(&mut self, log: &EventWriter, memory: &Memory) {
        if let Some(probing) =
            self.0.as_mut().filter(|it| it.probe.memory == memory.id() && log.steps() <= it.probe.step)
        {
            probing.memory = Some(memory.clone());
        }
    }

    /// For a change that belongs to the next event.
    #[inline]
    pub fn before_change(&mut self, log: &EventWriter) -> Writing {
        if self.0.as_ref().is_some_and(|probing| log.steps() >= probing.probe.step) {
            self.capture();
        }
        Writing(())
    }

    /// For the host's write of an element. No event follows, so the change belongs to the latest one.
    #[inline]
    pub fn before_store(&mut self, log: &EventWriter) -> Writing {
        if self.is_past(log) {
            self.capture();
        }
        Writing(())
    }

    fn capture(&mut self) {
        let Some(Probing { probe, devices, memory: Some(memory), captured: captured @ None }) = &mut self.0 else {
            return;
        };
        let places = match memory.kind() {
            MemoryKind::Buffer => [Place::Host].into_iter().chain(devices.iter().copied().map(Place::Device)).collect(),
            MemoryKind::Device(device) => vec![Place::Device(device)],
            _ => vec![memory.plain().residence.0],
        };
        let element = memory.element_type();
        let offset = |index: u64| index.saturating_mul(element.size()).min(memory.bytes());
        let bytes = offset(probe.range.start.min(probe.range.end))..offset(probe.range.end);
        let capture = |place| Captured::of(place, &memory.storage_at(place)?.view(bytes.clone()), element);
        *captured = Some(places.into_iter().filter_map(capture).collect());
    }

    pub fn take_copies(&mut self) -> Vec<Captured> {
        self.capture();
        self.0.take().and_then(|probing| probing.captured).unwrap_or_default()
    }
}
