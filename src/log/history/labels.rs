//! What things are called, and each memory's colour. Names look ahead, so a label never changes with the step.

use super::{History, State, SubIndex};
use crate::log::{CommandInfo, Event, Lock, MemoryEvent, MemoryInfo, MemoryKind, Names, Object, Step};
use crate::model::{CommandId, DeviceId, MemoryId, Name, Place, QueueId, ThreadId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::fmt;

/// The number of colours in the palette for memory.
pub const COLOURS: u32 = 8;

/// A command's label in two parts, so that the memory's name can take its colour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandLabel {
    /// Such as `scale` or `copy`.
    pub text: String,
    /// The memory whose name follows the text, and that name.
    pub memory: Option<(MemoryId, String)>,
}

impl fmt::Display for CommandLabel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.memory {
            Some((_, name)) => write!(out, "{} {name}", self.text),
            None => out.write_str(&self.text),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Labels {
    names: Names,
    /// Each with the step at which it ended, or the last possible one.
    memories: FxHashMap<MemoryId, (MemoryInfo, Step)>,
    /// By name, so that a buffer made anew in each turn of a loop keeps its colour.
    colours: FxHashMap<Name, u32>,
    /// Each queue's device and its number there.
    queues: BTreeMap<QueueId, (DeviceId, u32)>,
    /// The queues that have each name. A loop may give many the same one.
    namesakes: FxHashMap<Name, Vec<QueueId>>,
    /// Each piece of pinned memory, with the step at which it was made.
    pinned: Vec<(Step, MemoryId)>,
    on_stack: FxHashSet<MemoryId>,
}

impl SubIndex for Labels {
    fn push(&mut self, step: Step, event: &Event) {
        self.names.observe(event);
        match event {
            Event::Named { object, name } => {
                if matches!(object, Object::Memory(_)) {
                    let next = self.colours.len() as u32 % COLOURS + 1;
                    self.colours.entry(name.clone()).or_insert(next);
                }
                if let Object::Queue(queue) = object {
                    let namesakes = self.namesakes.entry(name.clone()).or_default();
                    namesakes.insert(namesakes.partition_point(|other| other < queue), *queue);
                }
            }
            Event::QueueCreated { queue, device, number, .. } => drop(self.queues.insert(*queue, (*device, *number))),
            Event::Memory(MemoryEvent::Created(info)) => {
                self.pinned.extend((info.kind == MemoryKind::Pinned).then_some((step, info.id)));
                self.memories.insert(info.id, (info.clone(), Step::MAX));
            }
            Event::Memory(MemoryEvent::OnStack { memory }) => drop(self.on_stack.insert(*memory)),
            Event::Memory(MemoryEvent::Ended { memory }) => {
                self.memories.entry(*memory).and_modify(|(_, ended)| *ended = step);
            }
            _ => {}
        }
    }

    fn forget_before(&mut self, first_step: Step) {
        self.memories.retain(|_, (_, ended)| *ended > first_step);
        self.on_stack.retain(|memory| self.memories.contains_key(memory));
        self.pinned.retain(|(_, memory)| self.memories.contains_key(memory));
        self.names.retain(|object| !matches!(object, Object::Memory(memory) if !self.memories.contains_key(&memory)));
    }

    fn bytes(&self) -> usize {
        const ENTRY: usize = 80;
        (self.names.entries() + self.memories.len() + self.colours.len() + self.queues.len()) * ENTRY
    }
}

impl<'a> State<'a> {
    /// The pinned memory made so far, freed or not, newest first, each with the step at which it was made.
    pub fn pinned_memory(self) -> impl Iterator<Item = (Step, MemoryId)> + 'a {
        let pinned = &self.history().labels.pinned;
        pinned[..pinned.partition_point(|&(made, _)| made <= self.step())].iter().rev().copied()
    }

    pub fn has_ended(self, memory: MemoryId) -> bool {
        self.history().labels.memories.get(&memory).is_none_or(|&(_, ended)| ended <= self.step())
    }
}

impl History {
    /// The name that the program gave an object.
    pub fn name(&self, object: Object) -> Option<&Name> {
        self.labels.names.given(object)
    }

    /// Whether it is a local variable of a compiled program.
    pub fn is_on_stack(&self, memory: MemoryId) -> bool {
        self.labels.on_stack.contains(&memory)
    }

    pub fn memory_info(&self, memory: MemoryId) -> Option<&MemoryInfo> {
        self.labels.memories.get(&memory).map(|(info, _)| info)
    }

    /// From 1 to [`COLOURS`].
    pub fn memory_colour(&self, memory: MemoryId) -> u32 {
        self.name(Object::Memory(memory)).and_then(|name| self.colour_of_name(name)).unwrap_or(memory.0 % COLOURS + 1)
    }

    /// The colour of all memory with this name, if any has it.
    pub fn colour_of_name(&self, name: &str) -> Option<u32> {
        self.labels.colours.get(name).copied()
    }

    /// The names of memory, in order, each with its colour.
    pub fn named_colours(&self) -> Vec<(Name, u32)> {
        let mut colours: Vec<_> = self.labels.colours.iter().map(|(name, &colour)| (name.clone(), colour)).collect();
        colours.sort_unstable();
        colours
    }

    /// An object's name, or else its kind and number.
    pub fn object_label(&self, object: Object) -> String {
        let unnamed_queue = match object {
            Object::Queue(queue) if self.name(object).is_none() => self.labels.queues.get(&queue),
            _ => None,
        };
        match unnamed_queue {
            Some(&(device, 0)) => format!("{}.default_stream", self.place_label(Place::Device(device))),
            Some(&(device, number)) => format!("queue {}.{number}", device.0),
            None => self.labels.names.label(object).to_string(),
        }
    }

    pub fn memory_label(&self, memory: MemoryId) -> String {
        self.object_label(Object::Memory(memory))
    }

    pub fn queue_label(&self, queue: QueueId) -> String {
        let label = self.object_label(Object::Queue(queue));
        match self.labels.namesakes.get(label.as_str()).filter(|namesakes| namesakes.len() > 1) {
            Some(namesakes) => format!("{label} #{}", namesakes.partition_point(|&other| other < queue) + 1),
            None => label,
        }
    }

    pub fn thread_label(&self, thread: ThreadId) -> String {
        self.object_label(Object::Thread(thread))
    }

    /// `host`, or the device's name.
    pub fn place_label(&self, place: Place) -> &str {
        self.labels.names.place(place)
    }

    pub fn lock_label(&self, lock: Lock) -> String {
        match lock {
            Lock::Context(device) => format!("context lock of {}", self.place_label(Place::Device(device))),
            Lock::Stream(queue) => format!("stream lock of {}", self.queue_label(queue)),
            Lock::Mutex(mutex) => self.object_label(Object::Mutex(mutex)),
        }
    }

    /// Every queue so far, with its device.
    pub fn queues(&self) -> impl Iterator<Item = (QueueId, DeviceId)> {
        self.labels.queues.iter().map(|(&queue, &(device, _))| (queue, device))
    }

    /// What a command is called everywhere, such as `scale` or `copy x`.
    pub fn label(&self, command: CommandId) -> String {
        self.command(command).map_or_else(|| format!("command {}", command.0), |info| self.label_of(&info).to_string())
    }

    pub fn label_of(&self, info: &CommandInfo) -> CommandLabel {
        match (&info.name, info.kind.wording()) {
            (Some(name), _) => CommandLabel { text: name.to_string(), memory: None },
            (None, (text, Some(Object::Memory(memory)))) => {
                CommandLabel { text, memory: Some((memory, self.memory_label(memory))) }
            }
            (None, (text, Some(object))) => {
                CommandLabel { text: format!("{text} {}", self.object_label(object)), memory: None }
            }
            (None, (text, None)) => CommandLabel { text, memory: None },
        }
    }
}
