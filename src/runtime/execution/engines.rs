//! A device's slots for running commands, handed out by priority, and then first come, first served.

use crate::log::Engine;
use crate::model::DeviceId;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineKind {
    Compute,
    Copy,
}

impl EngineKind {
    pub fn engine(self, device: DeviceId, number: u32) -> Engine {
        match self {
            EngineKind::Compute => Engine::Compute(device, number),
            EngineKind::Copy => Engine::Copy(device, number),
        }
    }
}

/// How long a command runs, and what it occupies meanwhile.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub nanoseconds: u64,
    pub engine: Option<(DeviceId, EngineKind)>,
}

pub struct Engines {
    count: u32,
    ever_used: u32,
    idle: BinaryHeap<Reverse<u32>>,
    /// Priorities and jobs.
    line: VecDeque<(i32, u32)>,
}

impl Engines {
    pub fn new(count: u32) -> Engines {
        Engines { count: count.max(1), ever_used: 0, idle: BinaryHeap::new(), line: VecDeque::new() }
    }

    /// The lowest idle engine. With none, the job joins the line.
    pub fn claim(&mut self, job: u32, priority: i32) -> Option<u32> {
        if let Some(Reverse(number)) = self.idle.pop() {
            return Some(number);
        }
        if self.ever_used < self.count {
            self.ever_used += 1;
            return Some(self.ever_used - 1);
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
