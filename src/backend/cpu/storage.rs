//! Real memory. A storage that holds one value throughout takes no room until something needs its words.

use crate::backend::{Fault, Span, StorageId};
use rustc_hash::FxHashMap;
use slab::Slab;

/// The slot of the running workgroup's memory.
pub const WORKGROUP_SLOT: usize = 0;

#[derive(Default)]
struct Storage {
    /// Empty while every word is `fill`.
    words: Vec<u32>,
    len: u32,
    fill: u32,
    line: u32,
}

pub struct Storages {
    slots: Slab<Storage>,
    directory: FxHashMap<StorageId, usize>,
}

impl Default for Storages {
    fn default() -> Self {
        Storages { slots: Slab::from_iter([(WORKGROUP_SLOT, Storage::default())]), directory: FxHashMap::default() }
    }
}

impl Storages {
    pub fn create(&mut self, id: StorageId, len: u32, fill: u32, line: u32) {
        self.directory.insert(id, self.slots.insert(Storage { words: Vec::new(), len, fill, line }));
    }

    pub fn destroy(&mut self, id: StorageId) {
        if let Some(slot) = self.directory.remove(&id) {
            self.slots.remove(slot);
        }
    }

    /// Gives the storage real words, and says in which slot they are.
    pub fn realise(&mut self, id: StorageId) -> Result<usize, Fault> {
        let slot = self.directory[&id];
        let storage = &mut self.slots[slot];
        if storage.words.is_empty() {
            storage.words = filled(storage.len, storage.fill, storage.line)?;
        }
        Ok(slot)
    }

    #[inline]
    pub fn words(&mut self, slot: usize) -> &mut Vec<u32> {
        &mut self.slots[slot].words
    }

    pub fn slice(&mut self, span: Span) -> Result<&mut [u32], Fault> {
        let slot = self.realise(span.storage)?;
        Ok(&mut self.words(slot)[span.words()])
    }

    pub fn fill(&mut self, span: Span, value: u32) -> Result<(), Fault> {
        let storage = &mut self.slots[self.directory[&span.storage]];
        if storage.words.is_empty() && (span.len == storage.len || value == storage.fill) {
            storage.fill = value;
        } else {
            self.slice(span)?.fill(value);
        }
        Ok(())
    }

    pub fn copy(&mut self, to: Span, from: Span) -> Result<(), Fault> {
        let source = self.directory[&from.storage];
        if self.slots[source].words.is_empty() {
            return self.fill(to, self.slots[source].fill);
        }
        let target = self.realise(to.storage)?;
        if source == target {
            self.words(target).copy_within(from.words(), to.start as usize);
        } else if let Some((target, source)) = self.slots.get2_mut(target, source) {
            target.words[to.words()].copy_from_slice(&source.words[from.words()]);
        }
        Ok(())
    }

    pub fn read(&self, span: Span) -> Result<Vec<u32>, Fault> {
        let storage = &self.slots[self.directory[&span.storage]];
        if storage.words.is_empty() {
            return filled(span.len, storage.fill, storage.line);
        }
        let mut words = filled(span.len, 0, storage.line)?;
        words.copy_from_slice(&storage.words[span.words()]);
        Ok(words)
    }
}

fn filled(len: u32, fill: u32, line: u32) -> Result<Vec<u32>, Fault> {
    let mut words =
        bytemuck::try_zeroed_vec(len as usize).map_err(|()| Fault::no_real_memory("this computer", len, line))?;
    if fill != 0 {
        words.fill(fill);
    }
    Ok(words)
}
