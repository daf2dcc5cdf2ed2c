//! The explicit memory that the program has yet to free, which at its end has leaked.

use super::Memory;
use crate::model::{Advice, Bytes, Code, Dialect, MemoryId};
use crate::runtime::event_writer::EventWriter;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Unfreed {
    memories: BTreeMap<MemoryId, Memory>,
    is_excused: bool,
}

impl Unfreed {
    pub fn add(&mut self, memory: &Memory) {
        self.memories.insert(memory.id(), memory.clone());
    }

    pub fn remove(&mut self, memory: &Memory) {
        self.memories.remove(&memory.id());
    }

    pub fn has(&self, memory: &Memory) -> bool {
        self.memories.contains_key(&memory.id())
    }

    pub fn excuse(&mut self) {
        self.is_excused = true;
    }

    pub fn report_leaks(&mut self, log: &mut EventWriter, dialect: Dialect) {
        for memory in std::mem::take(&mut self.memories).into_values().filter(|_| !self.is_excused) {
            log.find(Code::Leak, memory.line(), None, || {
                let (label, bytes, line) = (memory.label(), Bytes(memory.bytes()), memory.line());
                let advice = dialect.advise(Advice::FreeAfterLastUse);
                format!("{label}, {bytes} allocated on line {line}, is never freed. {advice}")
            });
        }
    }
}
