//! A device's heap, from which kernels allocate.

use super::Checker;
use super::arrays::{Array, Class, Found};
use super::problems::Actor;
use crate::model::Code;
use rangemap::RangeSet;
use std::collections::BTreeMap;
use std::ops::Range;

const ALIGNMENT: u32 = 16;

struct Block {
    bytes: u32,
    is_freed: bool,
}

/// Freed blocks are used again as late as can be, so that a stale pointer is noticed.
#[derive(Default)]
pub struct Heap {
    range: Range<u32>,
    free: RangeSet<u32>,
    /// Where the search for room begins.
    next: u32,
    blocks: BTreeMap<u32, Block>,
}

impl Heap {
    pub fn new(range: Range<u32>) -> Heap {
        let free = Some(range.clone()).filter(|range| !range.is_empty()).into_iter().collect();
        Heap { next: range.start, range, free, blocks: BTreeMap::new() }
    }

    pub fn range(&self) -> &Range<u32> {
        &self.range
    }

    /// A gap follows each block.
    fn footprint(bytes: u32) -> Option<u32> {
        bytes.checked_next_multiple_of(ALIGNMENT)?.checked_add(ALIGNMENT)
    }

    fn allocate(&mut self, bytes: u32) -> Option<u32> {
        let (room, rest) = (Heap::footprint(bytes)?, self.next..u32::MAX);
        let later = self.free.overlapping(&rest).map(|gap| gap.start.max(self.next)..gap.end);
        let start = later.chain(self.free.iter().cloned()).find(|gap| gap.end - gap.start >= room)?.start;
        self.next = start + room;
        self.free.remove(start..self.next);
        let stale: Vec<_> = self.blocks.range(start..self.next).map(|(&start, _)| start).collect();
        stale.iter().for_each(|start| _ = self.blocks.remove(start));
        self.blocks.insert(start, Block { bytes, is_freed: false });
        Some(start)
    }
}

impl Checker {
    /// Null if there is no room.
    pub(super) fn allocate(&mut self, bytes: u32) -> u32 {
        let address = self.heap.allocate(bytes);
        address.inspect(|&start| self.shadow.forget(start..start + bytes)).unwrap_or(0)
    }

    pub(super) fn free(&mut self, origin: u32, address: u32) {
        match self.heap.blocks.get_mut(&address) {
            _ if address == 0 => {}
            Some(Block { is_freed: true, .. }) => {
                self.fault(
                    Code::DoubleFree,
                    origin,
                    "frees a block that is already freed. Let one thread free it, once",
                );
            }
            Some(block) => {
                block.is_freed = true;
                self.heap.free.insert(address..address + Heap::footprint(block.bytes).unwrap_or(ALIGNMENT));
                self.hot.iter_mut().filter(|hot| hot.start == address).for_each(|hot| hot.span = 0);
            }
            None => self.fault(
                Code::InvalidValue,
                origin,
                "frees a pointer that no kernel on this device allocated. The host must free what the host allocated",
            ),
        }
    }

    /// None if it faults.
    pub(super) fn find_in_heap(&mut self, actor: Actor, address: u32, bytes: u32) -> Option<Found> {
        let (start, size, is_freed) = match self.heap.blocks.range(..=address).next_back() {
            Some((&start, block)) => (start, block.bytes, block.is_freed),
            None => (self.heap.range.start, 0, false),
        };
        let (verb, offset) = (actor.access, address - start);
        if is_freed && offset < size {
            self.fault(Code::UseAfterFree, actor.site, &format!("{verb} a block of the heap that a kernel has freed"));
            return None;
        }
        if u64::from(offset) + u64::from(bytes) > size.into() {
            let what =
                format!("{verb} byte {offset} of a block of the heap that has {size}. Check the index and the size");
            self.fault(Code::OutOfBounds, actor.site, &what);
            return None;
        }
        let heap =
            || Array { element_bytes: 1, ..Array::new(self.heap.range.clone(), "heap".into(), "the heap".into()) };
        let array = *self.heap_array.get_or_insert_with(|| self.arrays.add(heap()));
        Some(Found { range: start..start + size, class: Class::Global, array })
    }
}
