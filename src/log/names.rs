//! What a log has called its devices and objects so far.

use super::{Event, MemoryEvent, MemoryKind, Object};
use crate::model::{MemoryId, Name, Place, ThreadId};
use rustc_hash::FxHashMap;

#[derive(Debug)]
pub struct Names {
    host: Name,
    unknown_device: Name,
    devices: Vec<Name>,
    given: FxHashMap<Object, Name>,
    kinds: FxHashMap<MemoryId, MemoryKind>,
}

impl Default for Names {
    fn default() -> Self {
        let (devices, given, kinds) = Default::default();
        Names { host: "host".into(), unknown_device: "unknown device".into(), devices, given, kinds }
    }
}

impl Names {
    pub fn observe(&mut self, event: &Event) {
        match event {
            Event::Began { devices, .. } => self.devices = devices.iter().map(|device| device.name.clone()).collect(),
            Event::Named { object, name } => drop(self.given.insert(*object, name.clone())),
            Event::Memory(MemoryEvent::Created(info)) => drop(self.kinds.insert(info.id, info.kind)),
            _ => {}
        }
    }

    /// `host`, or the device's name.
    pub fn place(&self, place: Place) -> &Name {
        place.device().map_or(&self.host, |device| self.devices.get(device.index()).unwrap_or(&self.unknown_device))
    }

    /// The name that the program gave an object.
    pub fn given(&self, object: Object) -> Option<&Name> {
        self.given.get(&object)
    }

    /// An object's name, or else its kind and number.
    pub fn label(&self, object: Object) -> Name {
        let (noun, number) = match object {
            _ if let Some(name) = self.given(object) => return name.clone(),
            Object::Thread(ThreadId(1)) => return "main".into(),
            Object::Memory(memory) => (self.kinds.get(&memory).map_or("memory", |kind| kind.noun()), memory.0),
            Object::Queue(queue) => ("queue", queue.0),
            Object::Thread(thread) => ("thread", thread.0),
            Object::Mutex(mutex) => ("mutex", mutex.0),
            Object::Event(event) => ("event", event.0),
        };
        format!("{noun} {number}").into()
    }

    /// The entries that it holds, which is at most two for each object.
    pub fn entries(&self) -> usize {
        self.given.len() + self.kinds.len()
    }

    pub fn retain(&mut self, is_wanted: impl Fn(Object) -> bool) {
        self.given.retain(|&object, _| is_wanted(object));
        self.kinds.retain(|&memory, _| is_wanted(Object::Memory(memory)));
    }
}
