//! Decides which events are traced, and under which thread and call.

use super::Category;
use crate::log::{CommandKind, Event, MemoryEvent};
use crate::model::{Name, ThreadId};
use rustc_hash::FxHashMap;

/// What a line needs beside its event.
#[derive(Clone, Copy, Debug)]
pub struct Head {
    pub thread: ThreadId,
    /// The thread's call that the line belongs to or follows, counted from 1.
    pub call: u32,
    pub category: Category,
    /// The call's function, as a position among those seen.
    function: u16,
}

#[derive(Default)]
struct Calls {
    made: u32,
    /// Each unfinished call's number and function.
    open: Vec<(u32, u16)>,
}

#[derive(Default)]
pub struct Numbering {
    threads: FxHashMap<ThreadId, Calls>,
    functions: Vec<Name>,
    function_positions: FxHashMap<Name, u16>,
    /// The thread that ran last. An allocator's events name no thread, so they are put down to this one.
    running: ThreadId,
}

impl Numbering {
    pub fn observe(&mut self, event: &Event) -> Option<Head> {
        if let Event::Statement { thread, .. } = *event {
            self.running = thread;
        }
        let (thread, category) = self.classify(event)?;
        self.running = thread;
        if let Event::Called { function, .. } = event {
            let function = self.position_of(function);
            let calls = self.threads.entry(thread).or_default();
            calls.made = calls.made.wrapping_add(1);
            calls.open.push((calls.made, function));
        }
        let calls = self.threads.entry(thread).or_default();
        let innermost =
            if matches!(event, Event::Returned { .. }) { calls.open.pop() } else { calls.open.last().copied() };
        let (call, function) = innermost.unwrap_or((calls.made, u16::MAX));
        if matches!(event, Event::ThreadEnded { .. }) {
            self.threads.remove(&thread);
        }
        Some(Head { thread, call, category, function })
    }

    pub fn function(&self, head: Head) -> &str {
        self.functions.get(usize::from(head.function)).map_or("", |name| name)
    }

    fn position_of(&mut self, function: &Name) -> u16 {
        *self.function_positions.entry(function.clone()).or_insert_with(|| {
            self.functions.push(function.clone());
            u16::try_from(self.functions.len() - 1).unwrap_or(u16::MAX)
        })
    }

    fn classify(&self, event: &Event) -> Option<(ThreadId, Category)> {
        Some(match *event {
            Event::Called { thread, .. } | Event::Returned { thread, .. } => (thread, Category::Api),
            Event::KernelLoaded { thread, .. } => (thread, Category::Kernel),
            Event::Submitted(ref info) if matches!(info.kind, CommandKind::Kernel { .. }) => {
                (info.thread, Category::Kernel)
            }
            Event::PeersRead { thread, .. } => (thread, Category::Copy),
            Event::Submitted(ref info) if matches!(info.kind, CommandKind::Copy(_)) => (info.thread, Category::Copy),
            Event::LockContended { thread, .. } | Event::Locked { thread, .. } | Event::Unlocked { thread, .. } => {
                (thread, Category::Lock)
            }
            Event::ThreadStarted { thread, parent, task, .. } if parent.is_some() || task.is_some() => {
                (thread, Category::Sync)
            }
            Event::WaitBegan { thread, .. } | Event::WaitEnded { thread, .. } | Event::ThreadEnded { thread, .. } => {
                (thread, Category::Sync)
            }
            Event::Memory(MemoryEvent::BlockTaken(_) | MemoryEvent::Refused { .. }) => (self.running, Category::Mem),
            _ => return None,
        })
    }
}
