//! What an imported log says beyond its commands and blocks.

use super::{History, Series, State, SubIndex};
use crate::log::{Event, RecordedEvent, RecordedLaunch, Recording, Shortage, Step};
use crate::model::{CommandId, DeviceId};

#[derive(Debug, Default)]
pub(super) struct Recorded {
    recording: Option<Recording>,
    shortages: Series<DeviceId>,
}

impl SubIndex for Recorded {
    fn push(&mut self, step: Step, event: &Event) {
        match event {
            Event::Recorded(RecordedEvent::Opened(recording)) => self.recording = Some((**recording).clone()),
            Event::Recorded(RecordedEvent::OutOfMemory(shortage)) => self.shortages.push(step, shortage.device),
            _ => {}
        }
    }

    fn forget_before(&mut self, first_step: Step) {
        self.shortages.forget_before(first_step);
    }

    fn bytes(&self) -> usize {
        self.shortages.bytes()
    }
}

impl History {
    /// None unless the log is of a snapshot, a trace or a CUDA graph.
    pub fn recording(&self) -> Option<&Recording> {
        self.recorded.recording.as_ref()
    }

    pub fn recorded_launch(&self, command: CommandId) -> Option<RecordedLaunch> {
        match self.event(Step::from(self.commands.get(command)?.began) - 1)? {
            Event::Recorded(RecordedEvent::Launched(launch)) => Some(*launch),
            _ => None,
        }
    }

    /// Each request of a snapshot that failed, with its step.
    pub fn shortages(&self) -> impl Iterator<Item = (Step, Shortage)> {
        self.recorded.shortages.after(0).filter_map(|(step, _)| Some((step, self.shortage_at(step)?)))
    }

    fn shortage_at(&self, step: Step) -> Option<Shortage> {
        match self.event(step)? {
            Event::Recorded(RecordedEvent::OutOfMemory(shortage)) => Some(*shortage),
            _ => None,
        }
    }
}

impl State<'_> {
    /// A device's latest failed request, for as long as its memory is as it was then.
    pub fn shortage(self, device: DeviceId) -> Option<(Step, Shortage)> {
        let history = self.history();
        let (step, _) = history.recorded.shortages.back_from(self.step()).find(|(_, failed)| **failed == device)?;
        Some((step, history.shortage_at(step).filter(|_| self.memory_changed(device) < step)?))
    }
}
