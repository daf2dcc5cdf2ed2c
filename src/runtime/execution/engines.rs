//! A device's slots for running commands, handed out by priority, and then first come, first served.

use crate::log::Engine;
use crate::model::{CostKey, DeviceId};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineKind {
    Compute,
    Upload,
    Download,
    /// Within a device, or between two.
    Copy,
}

impl EngineKind {
    pub fn engine(self, device: DeviceId, number: u32) -> Engine {
        match self {
            EngineKind::Compute => Engine::Compute(device, number),
            _ => Engine::Copy(device, number),
        }
    }
}

/// How long a command runs, and what it occupies meanwhile.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub nanoseconds: u64,
    pub engine: Option<(DeviceId, EngineKind)>,
    /// None if the program gave the duration itself.
    pub basis: Option<Basis>,
}

/// The keys that a duration was worked out from.
#[derive(Clone, Copy, Debug)]
pub struct Basis {
    pub latency: CostKey,
    pub rate: CostKey,
    pub bytes: u64,
}

pub struct Engines {
    never_used: Range<u32>,
    idle: BinaryHeap<Reverse<u32>>,
    /// Priorities and jobs.
    line: VecDeque<(i32, u32)>,
}

impl Engines {
    pub fn new(numbers: Range<u32>) -> Engines {
        Engines { never_used: numbers, idle: BinaryHeap::new(), line: VecDeque::new() }
    }

    /// The lowest idle engine. With none, the job joins the line.
    pub fn claim(&mut self, job: u32, priority: i32) -> Option<u32> {
        if let Some(Reverse(number)) = self.idle.pop() {
            return Some(number);
        }
        if let Some(number) = self.never_used.next() {
            return Some(number);
        }
        self.line.insert(self.line.partition_point(|&(ahead, _)| ahead <= priority), (priority, job));
        None
    }

    /// The job that takes the engine over, if one is in line.
    pub fn release(&mut self, engine: Engine) -> Option<u32> {
        let (Engine::Compute(_, number) | Engine::Copy(_, number)) = engine;
        let next = self.line.pop_front().map(|(_, job)| job);
        if next.is_none() {
            self.idle.push(Reverse(number));
        }
        next
    }
}
