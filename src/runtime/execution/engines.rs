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
    /// The priority and the slot of each command that waits.
    line: VecDeque<(i32, u32)>,
}

impl Engines {
    pub fn new(numbers: Range<u32>) -> Engines {
        Engines { never_used: numbers, idle: BinaryHeap::new(), line: VecDeque::new() }
    }

    /// The lowest idle engine. With none, the command joins the line.
    pub fn claim(&mut self, slot: u32, priority: i32) -> Option<u32> {
        if let Some(Reverse(number)) = self.idle.pop() {
            return Some(number);
        }
        if let Some(number) = self.never_used.next() {
            return Some(number);
        }
        self.line.insert(self.line.partition_point(|&(ahead, _)| ahead <= priority), (priority, slot));
        None
    }

    /// The command that takes the engine over, if one is in line.
    pub fn release(&mut self, engine: Engine) -> Option<u32> {
        let (Engine::Compute(_, number) | Engine::Copy(_, number)) = engine;
        let next = self.line.pop_front().map(|(_, slot)| slot);
        if next.is_none() {
            self.idle.push(Reverse(number));
        }
        next
    }
}

/// Something that running commands share, and that serves them in the order in which they started.
#[derive(Default)]
pub struct Bottleneck {
    free_at_ns: u64,
}

impl Bottleneck {
    /// When it has served a command that arrives at `from_ns`, and needs all of it for `busy_ns`.
    pub(super) fn serve(&mut self, from_ns: u64, busy_ns: u64) -> u64 {
        if busy_ns == 0 {
            return from_ns;
        }
        self.free_at_ns = self.free_at_ns.max(from_ns).saturating_add(busy_ns);
        self.free_at_ns
    }
}
