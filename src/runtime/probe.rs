//! Looks into memory at one step of a run. The log holds no data, so the data view runs the program again.

use super::Memory;
use super::memory::View;
use super::state::State;
use crate::log::{MemoryKind, Step};
use crate::model::{MemoryId, Place};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The elements to look at, and when.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probe {
    pub step: Step,
    pub memory: MemoryId,
    pub range: Range<u64>,
}

/// The bits that one place holds. None is a value that the `dry` back end does not know.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProbedCopy {
    pub place: Place,
    pub words: Vec<Option<u32>>,
}

impl ProbedCopy {
    pub(super) fn of(place: Place, view: &View) -> ProbedCopy {
        let mut words = Vec::new();
        view.read(|word| words.push(word));
        ProbedCopy { place, words }
    }
}

pub struct Probing {
    probe: Probe,
    memory: Option<Memory>,
    captured: Option<Vec<(Place, View)>>,
}

impl Probing {
    pub fn new(probe: Probe) -> Probing {
        Probing { probe, memory: None, captured: None }
    }
}

impl State {
    pub(super) fn probe_is_due(&self) -> bool {
        self.probing.as_ref().is_some_and(|probing| self.recorder.steps >= probing.probe.step)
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
        let end = probe.range.end.min(memory.len());
        let snapshot =
            |place| Some((place, memory.storage_at(place)?.view(probe.range.start.min(end)..end).snapshot(0).ok()?));
        *captured = Some(places.into_iter().filter_map(snapshot).collect());
    }

    pub(super) fn take_probed_copies(&mut self) -> Vec<(Place, View)> {
        self.capture();
        self.probing.take().and_then(|probing| probing.captured).unwrap_or_default()
    }
}
