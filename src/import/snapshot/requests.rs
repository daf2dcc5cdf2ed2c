//! Turns one device's history into what the program asked for, and finds the state in which the history begins.
//!
//! A snapshot holds the state at its end. A history that was begun late or cut short does not start from nothing, so
//! it is undone from there.

use super::contents::{Action, DeviceContents, Entry};
use super::stacks::UNRECORDED;
use crate::model::{DeviceId, MemoryId, Pool, Segment};
use rangemap::RangeMap;
use rustc_hash::FxHashMap;

/// One allocation of the program's, or one that failed.
#[derive(Clone, Debug)]
pub struct Tensor {
    /// Where the recording has it.
    pub address: u64,
    pub requested: u64,
    /// Only its stream and its private pool count.
    pub pool: Pool,
    pub stack: MemoryId,
}

/// A block that is in use when the history begins.
pub struct Earlier {
    pub tensor: usize,
    /// Known only if it lasts to the end.
    pub bytes: Option<u64>,
    pub awaits_free: bool,
}

/// Each but the last names a tensor by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    Allocate(usize),
    Fail {
        tensor: usize,
        device_free: u64,
    },
    /// It is freed, but another stream may still be using it.
    Drop(usize),
    Free(usize),
    EmptyCache,
}

pub struct Change {
    pub segment: Segment,
    pub is_taken: bool,
}

/// One step of the program.
pub struct Request {
    pub device: DeviceId,
    pub call: Call,
    /// What the recorded allocator took from the driver and gave back, before it answered.
    pub changes: Vec<Change>,
    pub time_us: i64,
}

pub struct Device {
    pub number: i64,
    pub first_segments: Vec<Segment>,
    pub first_blocks: Vec<Earlier>,
    pub tensors: Vec<Tensor>,
    /// The lowest address that each expandable pool is seen to have.
    pub range_starts: FxHashMap<Pool, u64>,
}

impl Device {
    /// Appends its requests to `requests`.
    pub fn of(id: DeviceId, mut contents: DeviceContents, requests: &mut Vec<Request>) -> Device {
        let first_segments = undo(&contents.segments, &mut contents.entries);
        let taken = contents.entries.iter().filter(|entry| entry.action == Action::Reserved);
        let starts = first_segments.iter().map(|segment| (segment.pool, segment.addresses.start));
        let mut range_starts = FxHashMap::default();
        for (pool, start) in starts.chain(taken.map(|entry| (entry.pool, entry.address))) {
            let lowest = range_starts.entry(pool).or_insert(start);
            *lowest = start.min(*lowest);
        }
        let (first_blocks, tensors) = Default::default();
        let mut device = Device { number: contents.number, first_segments, first_blocks, tensors, range_starts };
        let live = device.follow(id, &contents.entries, requests);
        for block in contents.blocks.iter().filter(|block| !live.contains_key(&block.address)) {
            let pool = device.pool_at(block.address);
            let tensor =
                device.add(Tensor { address: block.address, requested: block.requested, pool, stack: block.stack });
            device.first_blocks.push(Earlier { tensor, bytes: Some(block.bytes), awaits_free: block.awaits_free });
        }
        device.first_blocks.sort_by_key(|block| device.tensors[block.tensor].address);
        device
    }

    /// The segment of the first state that has an address.
    pub fn first_segment_at(&self, address: u64) -> Option<usize> {
        let index = self.first_segments.partition_point(|segment| segment.addresses.end <= address);
        self.first_segments.get(index).filter(|segment| segment.addresses.contains(&address)).map(|_| index)
    }

    fn pool_at(&self, address: u64) -> Pool {
        self.first_segment_at(address).map_or_else(Pool::default, |index| self.first_segments[index].pool)
    }

    fn add(&mut self, tensor: Tensor) -> usize {
        self.tensors.push(tensor);
        self.tensors.len() - 1
    }

    /// Gives the tensors that the history leaves in use, by address.
    fn follow(&mut self, device: DeviceId, entries: &[Entry], requests: &mut Vec<Request>) -> FxHashMap<u64, usize> {
        let (mut live, mut changes) = (FxHashMap::default(), Vec::new());
        for (index, entry @ &Entry { action, address, bytes, pool, stack, time_us }) in entries.iter().enumerate() {
            let next = entries.get(index + 1);
            let tensor = Tensor { address, requested: bytes, pool, stack };
            let call = match action {
                Action::Reserved | Action::Released => {
                    let segment = Segment { addresses: address..address + bytes, pool };
                    changes.push(Change { segment, is_taken: action == Action::Reserved });
                    if action == Action::Reserved || next.is_some_and(|next| is_same_call(entry, next)) {
                        continue;
                    }
                    Call::EmptyCache
                }
                Action::Allocated => Call::Allocate(*live.entry(address).insert_entry(self.add(tensor)).get()),
                Action::OutOfMemory => Call::Fail { tensor: self.add(tensor), device_free: address },
                Action::FreeRequested | Action::FreeCompleted => {
                    let tensor = *live.entry(address).or_insert_with(|| {
                        let tensor = self.add(Tensor { pool: self.pool_at(address), stack: UNRECORDED, ..tensor });
                        let awaits_free = action == Action::FreeCompleted;
                        self.first_blocks.push(Earlier { tensor, bytes: None, awaits_free });
                        tensor
                    });
                    if action == Action::FreeCompleted {
                        live.remove(&address);
                        Call::Free(tensor)
                    } else if next.is_some_and(|next| (next.action, next.address) == (Action::FreeCompleted, address)) {
                        continue;
                    } else {
                        Call::Drop(tensor)
                    }
                }
            };
            requests.push(Request { device, call, changes: std::mem::take(&mut changes), time_us });
        }
        // A history may end between a segment and its block.
        let time_us = entries.last().map_or(0, |entry| entry.time_us);
        requests.extend((!changes.is_empty()).then_some(Request { device, call: Call::EmptyCache, changes, time_us }));
        live
    }
}

/// PyTorch logs a release alike whether the program called `empty_cache` or the allocator ran short. In the second case
/// it has the stack of the request that follows.
fn is_same_call(release: &Entry, next: &Entry) -> bool {
    match next.action {
        Action::Released => true,
        Action::Reserved | Action::OutOfMemory => release.stack == next.stack,
        _ => false,
    }
}

/// The segments before the first entry, in order. On the way, entries learn which private pool they are in.
fn undo(last: &[Segment], entries: &mut [Entry]) -> Vec<Segment> {
    // Neighbours with equal values merge, which only the pages of an expandable pool may.
    let identity = |pool: Pool, start: u64| (pool, if pool.expandable { 0 } else { start });
    let mut held = RangeMap::new();
    for Segment { addresses, pool } in last {
        held.insert(addresses.clone(), identity(*pool, addresses.start));
    }
    for entry in entries.iter_mut().rev().filter(|entry| entry.bytes > 0) {
        let addresses = entry.address..entry.address + entry.bytes;
        match entry.action {
            Action::Released => held.insert(addresses, identity(entry.pool, entry.address)),
            Action::Reserved => {
                entry.pool = held.get(&entry.address).map_or(entry.pool, |&(pool, _)| pool);
                held.remove(addresses);
            }
            Action::Allocated => {
                entry.pool.private = held.get(&entry.address).map_or(entry.pool.private, |(pool, _)| pool.private);
            }
            _ => {}
        }
    }
    held.into_iter().map(|(addresses, (pool, _))| Segment { addresses, pool }).collect()
}
