//! Looks into memory at one step of a run. The log holds no data, so the data view runs the program again.

use super::Memory;
use super::memory::{PageFetch, View, WordView};
use super::state::State;
use crate::log::{MemoryKind, Step};
use crate::model::{ElementType, Line, MemoryId, Place};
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

    pub(super) fn fetch(&self) -> Vec<PageFetch> {
        match self {
            Captured::Read(_) => Vec::new(),
            Captured::Snapshot(_, view) => view.fetch(Line::NONE).unwrap_or_default(),
        }
    }

    pub(super) fn into_copy(self) -> ProbedCopy {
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

pub struct Probing {
    probe: Probe,
    memory: Option<Memory>,
    captured: Option<Vec<Captured>>,
}

impl Probing {
    pub fn new(probe: Probe) -> Probing {
        Probing { probe, memory: None, captured: None }
    }
}

impl State {
    fn probe_is_due(&self) -> bool {
        self.probing.as_ref().is_some_and(|probing| self.recorder.steps >= probing.probe.step)
    }

    pub(super) fn probe_is_past(&self) -> bool {
        self.probing.as_ref().is_some_and(|probing| self.recorder.steps > probing.probe.step)
    }

    /// Call this before the host writes an element. No event follows, so the change belongs to the latest one.
    #[inline]
    pub(super) fn probe_before_store(&mut self) {
        if self.probe_is_past() {
            self.capture();
        }
    }

    /// Call this just after the memory's creation is logged.
    pub(super) fn offer_to_probe(&mut self, memory: &Memory) {
        let steps = self.recorder.steps;
        if let Some(probing) =
            self.probing.as_mut().filter(|it| it.probe.memory == memory.id() && steps <= it.probe.step)
        {
            probing.memory = Some(memory.clone());
        }
    }

    /// Call this before any data changes: the change belongs to the next event.
    #[inline]
    pub(super) fn probe_before_change(&mut self) {
        if self.probe_is_due() {
            self.capture();
        }
    }

    fn capture(&mut self) {
        let devices = self.device_ids();
        let Some(Probing { probe, memory: Some(memory), captured: captured @ None }) = &mut self.probing else {
            return;
        };
        let places = match memory.kind() {
            MemoryKind::Buffer => [Place::Host].into_iter().chain(devices.map(Place::Device)).collect(),
            MemoryKind::Device(device) => vec![Place::Device(device)],
            _ => vec![memory.plain().residence.0],
        };
        let element = memory.element_type();
        let offset = |index: u64| index.saturating_mul(element.size()).min(memory.bytes());
        let bytes = offset(probe.range.start.min(probe.range.end))..offset(probe.range.end);
        let capture = |place| Captured::of(place, &memory.storage_at(place)?.view(bytes.clone()), element);
        *captured = Some(places.into_iter().filter_map(capture).collect());
    }

    pub(super) fn take_probed_copies(&mut self) -> Vec<Captured> {
        self.capture();
        self.probing.take().and_then(|probing| probing.captured).unwrap_or_default()
    }
}
