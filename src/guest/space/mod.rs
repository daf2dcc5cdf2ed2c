//! Who owns each address, and so what host code may touch.

mod allocator;
mod touches;

pub(super) use touches::Touch;

use super::engine::LinearMemory;
use super::layout::{GRANULE, PAGE, SHADOW, STATIC_DATA, shadow};
use crate::log::MemoryKind;
use crate::model::{Line, Place};
use crate::runtime::{AddressSpace, Memory};
use allocator::Allocator;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use touches::Touches;

#[derive(Clone)]
pub struct Region {
    pub start: u32,
    pub end: u32,
    pub owner: Owner,
    /// A freed region is remembered until its addresses are needed.
    pub freed: bool,
}

#[derive(Clone)]
pub enum Owner {
    Static,
    /// The static data of the device's module.
    DeviceStatic,
    Stack,
    /// `made` is the `layout::PLACE` of the call that allocated it.
    Heap {
        made: u32,
        freed_on: Line,
    },
    /// Dagscope's own, or the runtime's.
    Private,
    /// For a buffer, `place` says which copy this is.
    Runtime {
        memory: Memory,
        place: Place,
    },
}

impl Region {
    pub fn holds(&self, address: u32, bytes: u32) -> bool {
        self.start <= address && address <= self.end && bytes <= self.end - address
    }

    /// Whether host code may touch it, while it lives.
    pub fn is_on_host(&self) -> bool {
        match &self.owner {
            Owner::Static | Owner::Stack | Owner::Heap { .. } => true,
            Owner::DeviceStatic | Owner::Private => false,
            Owner::Runtime { memory, place } => *place == Place::Host || matches!(memory.kind(), MemoryKind::Shared(_)),
        }
    }

    pub fn memory(&self) -> Option<&Memory> {
        if let Owner::Runtime { memory, .. } = &self.owner { Some(memory) } else { None }
    }

    /// The line that freed it, where that is known.
    pub fn freed_on(&self) -> Option<Line> {
        match &self.owner {
            Owner::Heap { freed_on, .. } => freed_on.is_known().then_some(*freed_on),
            Owner::Runtime { memory, .. } if memory.kind() != MemoryKind::Buffer => memory.plain().freed_on_line,
            _ => None,
        }
    }
}

/// Regions that do not overlap, by their starts.
#[derive(Default)]
struct Regions(BTreeMap<u32, Region>);

impl Regions {
    /// One of no bytes holds its own start.
    fn at(&self, address: u32) -> Option<&Region> {
        let (_, region) = self.0.range(..=address).next_back()?;
        (address < region.end || address == region.start).then_some(region)
    }

    fn overlapping(&self, range: Range<u32>) -> impl Iterator<Item = &Region> {
        let first = self.at(range.start).map_or(range.start, |region| region.start);
        self.0.range(first..range.end.max(first)).map(|(_, region)| region)
    }
}

pub struct Space {
    memory: Rc<dyn LinearMemory>,
    allocator: RefCell<Allocator>,
    regions: RefCell<Regions>,
    /// Parts of other regions that the program has pinned, and the device's variables.
    registered: RefCell<Regions>,
    /// Parts of other regions that the runtime knows as pageable arrays.
    arrays: RefCell<Regions>,
    touches: RefCell<Touches>,
}

impl Space {
    /// None if the machine has no room for the static data.
    pub(super) fn new(memory: Rc<dyn LinearMemory>, host_end: u32, device_end: u32) -> Option<Space> {
        let (host_end, device_end) = (host_end.max(STATIC_DATA), device_end.max(host_end).max(STATIC_DATA));
        let allocator = RefCell::new(Allocator::new(device_end.checked_add(PAGE)?)?);
        let (regions, registered, arrays, touches) = Default::default();
        let space = Space { memory, allocator, regions, registered, arrays, touches };
        space.touches.borrow_mut().add_records(space.reserve_private(Touches::CHUNK_BYTES)?);
        space.add(host_end..device_end, Owner::DeviceStatic);
        space.add(STATIC_DATA..host_end, Owner::Static);
        Some(space)
    }

    /// What holds this address. Pinning a range makes it a region of its own.
    pub fn region(&self, address: u32) -> Option<Region> {
        self.registered.borrow().at(address).cloned().or_else(|| self.allocation(address))
    }

    /// The same, whatever parts of it have been pinned.
    pub fn allocation(&self, address: u32) -> Option<Region> {
        self.regions.borrow().at(address).cloned()
    }

    /// The region that an address has just missed.
    pub fn neighbour(&self, address: u32) -> Option<Region> {
        let regions = &self.regions.borrow().0;
        let before =
            regions.range(..=address).next_back().map(|(_, region)| (address.saturating_sub(region.end), region));
        let after = regions.range(address..).next().map(|(start, region)| (start - address, region));
        let (distance, region) = before.into_iter().chain(after).min_by_key(|&(distance, _)| distance)?;
        (distance < 2 * PAGE).then(|| region.clone())
    }

    /// Zeroed pages that host code cannot touch.
    pub fn reserve_private(&self, bytes: u32) -> Option<u32> {
        self.allocate(bytes, PAGE, true, Owner::Private)
    }

    /// Ends what was reserved at this address.
    pub fn release_at(&self, address: u32) {
        let mut regions = self.regions.borrow_mut();
        let Some(region) = regions.0.get_mut(&address).filter(|region| !region.freed) else { return };
        region.freed = true;
        if region.is_on_host() {
            self.memory.fill(shadow_of(address), (region.end - address).div_ceil(GRANULE), 0);
        }
        let is_remembered = matches!(region.owner, Owner::Heap { .. } | Owner::Runtime { .. });
        self.allocator.borrow_mut().release(address, region.end - address, is_remembered);
        if !is_remembered {
            regions.0.remove(&address);
        }
    }

    /// None if there is no room.
    pub(super) fn allocate(&self, bytes: u32, alignment: u32, zeroed: bool, owner: Owner) -> Option<u32> {
        let mut forgotten = Vec::new();
        let block = self.allocator.borrow_mut().allocate(bytes, alignment, &mut forgotten);
        // Dropping a region may drop a memory, which may come back here.
        let forgotten: Vec<_> = forgotten.iter().map(|start| self.regions.borrow_mut().0.remove(start)).collect();
        drop(forgotten);
        let block = block?;
        if !self.memory.grow_to(block.start + bytes + GRANULE) {
            self.allocator.borrow_mut().release(block.start, bytes, false);
            return None;
        }
        if zeroed {
            self.memory.fill(block.start, block.used_bytes, 0);
        }
        self.add(block.start..block.start + bytes, owner);
        Some(block.start)
    }

    fn add(&self, Range { start, end }: Range<u32>, owner: Owner) {
        let region = Region { start, end, owner, freed: false };
        if region.is_on_host() {
            let is_watched = region.memory().is_some_and(|memory| memory.kind() != MemoryKind::Buffer);
            let (whole, part) = if is_watched { (shadow::WATCHED, shadow::WATCHED) } else { (PASSES, 0) };
            self.memory.fill(shadow_of(start), (end - start) / GRANULE, whole | GRANULE as u8);
            if end % GRANULE != 0 {
                self.memory.store(shadow_of(end), part | (end % GRANULE) as u8);
            }
        }
        self.regions.borrow_mut().0.insert(start, region);
    }

    pub(super) fn free_heap(&self, address: u32, line: Line) {
        if let Some(Region { owner: Owner::Heap { freed_on, .. }, .. }) = self.regions.borrow_mut().0.get_mut(&address)
        {
            *freed_on = line;
        }
        self.release_at(address);
    }

    pub(super) fn region_count(&self) -> usize {
        self.regions.borrow().0.len()
    }

    /// Lets go of every memory, each of which holds on to this.
    pub(super) fn clear(&self) {
        drop([&self.regions, &self.registered, &self.arrays].map(RefCell::take));
    }
}

/// What the runtime has adopted.
impl Space {
    fn adopted(&self, kind: MemoryKind) -> &RefCell<Regions> {
        if kind == MemoryKind::Array { &self.arrays } else { &self.registered }
    }

    pub(super) fn adopt(&self, Range { start, end }: Range<u32>, memory: Memory) {
        let kind = memory.kind();
        let region = Region { start, end, owner: Owner::Runtime { memory, place: kind.home() }, freed: false };
        if region.is_on_host() {
            let watch = |old: u8| shadow::WATCHED | if old == 0 { GRANULE as u8 } else { old & shadow::COUNT };
            self.change_shadow(start / GRANULE..end.div_ceil(GRANULE), watch);
        }
        self.adopted(kind).borrow_mut().0.insert(start, region);
    }

    /// Its granules stay watched, since another adoption may share them, and a touch of nothing is ignored.
    pub(super) fn disown(&self, region: &Region) {
        let Some(memory) = region.memory() else { return };
        self.adopted(memory.kind()).borrow_mut().0.remove(&region.start);
    }

    pub(super) fn arrays_in(&self, range: Range<u32>) -> Vec<Region> {
        self.arrays.borrow().overlapping(range).cloned().collect()
    }

    pub(super) fn registered_in(&self, range: Range<u32>) -> Vec<Region> {
        self.registered.borrow().overlapping(range).cloned().collect()
    }

    /// Every memory of the runtime's that has bytes in the range, buffers apart.
    pub(super) fn watched_in(&self, range: Range<u32>) -> Vec<Region> {
        let is_watched = |region: &&Region| region.memory().is_some_and(|memory| memory.kind() != MemoryKind::Buffer);
        let layers = [&self.regions, &self.registered, &self.arrays].map(RefCell::borrow);
        layers.iter().flat_map(|layer| layer.overlapping(range.clone())).filter(is_watched).cloned().collect()
    }

    fn change_shadow(&self, granules: Range<u32>, change: impl Fn(u8) -> u8) {
        let mut bytes: Vec<u8> = self.memory.load_all(SHADOW + granules.start, granules.len());
        match bytes.split_first() {
            Some((&first, rest)) if *rest == bytes[..rest.len()] => bytes.fill(change(first)),
            _ => bytes.iter_mut().for_each(|byte| *byte = change(*byte)),
        }
        self.memory.write(SHADOW + granules.start, &bytes);
    }
}

const PASSES: u8 = shadow::READS_PASS | shadow::WRITES_PASS;

fn shadow_of(address: u32) -> u32 {
    SHADOW + address / GRANULE
}

/// The runtime passes only addresses and sizes that lie inside what it was given, so they fit in 32 bits.
impl AddressSpace for Space {
    fn reserve(&self, bytes: u64) -> Option<u64> {
        self.reserve_private(bytes.try_into().ok()?).map(u64::from)
    }

    fn reclaim(&self, address: u64, bytes: u64) -> bool {
        let (start, bytes) = (address as u32, bytes as u32);
        let Some(old) = self.allocation(start).filter(|region| region.freed && region.memory().is_some()) else {
            return false;
        };
        let is_reclaimed = self.allocator.borrow_mut().reclaim(start, bytes);
        if is_reclaimed {
            self.add(old.start..old.end, Owner::Private);
        }
        is_reclaimed
    }

    fn assign(&self, address: u64, memory: &Memory, place: Place) {
        if let Some(Region { start, end, .. }) = self.allocation(address as u32) {
            self.add(start..end, Owner::Runtime { memory: memory.clone(), place });
        }
    }

    fn release(&self, address: u64) {
        self.release_at(address as u32);
    }

    fn read(&self, address: u64, into: &mut [u8]) {
        self.memory.read(address as u32, into);
    }

    fn copy(&self, to: u64, from: u64, bytes: u64) {
        self.memory.copy(to as u32, from as u32, bytes as u32);
    }

    fn fill(&self, address: u64, bytes: u64, pattern: &[u8]) {
        let (address, bytes) = (address as u32, bytes as u32);
        if pattern.iter().all(|&byte| byte == pattern[0]) {
            return self.memory.fill(address, bytes, pattern[0]);
        }
        let mut done = bytes.min(pattern.len() as u32);
        self.memory.write(address, &pattern[..done as usize]);
        while done < bytes {
            let more = done.min(bytes - done);
            self.memory.copy(address + done, address, more);
            done += more;
        }
    }
}
