//! Hands out the ids of a run. Each kind counts from 0, and no id is used twice.

use crate::log::GraphId;
use crate::model::{CommandId, EventId, MemoryId, MutexId, QueueId};

#[derive(Default)]
pub struct Ids {
    commands: u32,
    memories: u32,
    queues: u32,
    events: u32,
    mutexes: u32,
    graphs: u32,
}

fn take(count: &mut u32) -> u32 {
    std::mem::replace(count, *count + 1)
}

impl Ids {
    /// The id that the next command will get, which is above all so far.
    pub fn next_command(&self) -> CommandId {
        CommandId(self.commands)
    }

    pub fn next_memory(&self) -> MemoryId {
        MemoryId(self.memories)
    }

    pub fn take_command(&mut self) -> CommandId {
        CommandId(take(&mut self.commands))
    }

    pub fn take_memory(&mut self) -> MemoryId {
        MemoryId(take(&mut self.memories))
    }

    pub fn take_queue(&mut self) -> QueueId {
        QueueId(take(&mut self.queues))
    }

    pub fn take_event(&mut self) -> EventId {
        EventId(take(&mut self.events))
    }

    pub fn take_mutex(&mut self) -> MutexId {
        MutexId(take(&mut self.mutexes))
    }

    pub fn take_graph(&mut self) -> GraphId {
        GraphId(take(&mut self.graphs))
    }
}
