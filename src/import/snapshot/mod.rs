//! PyTorch's memory snapshots: as they were recorded, or replayed under other settings.

mod books;
mod contents;
mod dictionary;
mod journal;
mod limit;
mod pickle;
mod replay;
mod requests;
mod shortage;
mod stacks;

pub use replay::WhatIf;

use super::Problem;
use crate::caching::Driver;
use crate::log::{Event, Frame, Stack};
use crate::model::{BlockId, Bytes, CacheOptions, DeviceId, Name, Segment};
use books::Books;
use contents::{Action, Contents};
use journal::Journal;
use limit::Limit;
use requests::{Call, Change, Device, Request};

pub struct Snapshot {
    file: Name,
    devices: Vec<Device>,
    limits: Vec<Limit>,
    /// The most that each device had reserved.
    peaks: Vec<u64>,
    streams: Vec<(DeviceId, i64)>,
    frames: Vec<Frame>,
    stacks: Vec<Stack>,
    options: CacheOptions,
    /// Those of all devices, in order of time.
    requests: Vec<Request>,
    notes: Vec<String>,
}

impl Snapshot {
    pub fn read(file: Name, bytes: &[u8]) -> Result<Snapshot, Problem> {
        let Contents { devices, streams, stacks, options } = Contents::read(&pickle::Pickle::read(bytes)?)?;
        if devices.is_empty() {
            return Err(Problem::EmptySnapshot);
        }
        let mut notes = Vec::new();
        if options.is_none() {
            notes.push("This snapshot does not give its allocator's settings, so the defaults are assumed.".into());
        }
        // A platform that lacks expandable segments ignores the setting, so only the segments can tell.
        let expandable_segments = devices.iter().any(|device| {
            let taken = device.entries.iter().filter(|entry| entry.action == Action::Reserved).map(|entry| entry.pool);
            device.segments.iter().map(|segment| segment.pool).chain(taken).any(|pool| pool.expandable)
        });
        let options = CacheOptions { expandable_segments, ..options.unwrap_or_default() };

        let (mut requests, mut limits, mut followed) = (Vec::new(), Vec::new(), Vec::new());
        for (id, contents) in (0..).map(DeviceId).zip(devices) {
            let first = requests.len();
            let device = Device::of(id, contents, &mut requests);
            limits.push(Limit::of(&device, &requests[first..]));
            notes.extend(start_note(&device, requests.len() > first));
            // Sorting must keep each device's own order, whatever its clock did.
            for later in first + 1..requests.len() {
                requests[later].time_us = requests[later].time_us.max(requests[later - 1].time_us);
            }
            followed.push(device);
        }
        requests.sort_by_key(|request| request.time_us);
        let (limits, peaks) = limits.into_iter().unzip();
        let (frames, stacks) = (stacks.frames, stacks.stacks);
        Ok(Snapshot { file, devices: followed, limits, peaks, streams, frames, stacks, options, requests, notes })
    }

    fn device_name(&self, index: usize) -> String {
        format!("cuda:{}", self.devices[index].number)
    }

    /// The log of what was recorded. The allocator chooses nothing here: it only says how large each block was.
    pub fn events(&self) -> Vec<Event> {
        let (mut journal, mut contradictions) = (Journal::new(self, &self.options), 0);
        for device in (0..self.devices.len() as u32).map(DeviceId) {
            let books = &mut journal.books[device.index()];
            contradictions += books.restore(|_, segment| Some(segment.addresses.start), &mut journal.next_block);
            journal.collect(device);
        }
        for (index, request) in self.requests.iter().enumerate() {
            journal.begin(request);
            let books = &mut journal.books[request.device.index()];
            contradictions += request.changes.iter().filter(|change| !books.repeat(change)).count();
            match request.call {
                Call::Allocate(tensor) => {
                    let bytes = books.request(tensor).bytes;
                    match books.cache.take_at(books.device.tensors[tensor].address, bytes) {
                        Some(addresses) => books.hold(tensor, addresses, &mut journal.next_block),
                        None => contradictions += 1,
                    }
                }
                Call::Fail { tensor, device_free } => journal.fail(index, tensor, Some(device_free)),
                Call::Drop(tensor) => books.await_free(tensor),
                Call::Free(tensor) => books.free(tensor),
                Call::EmptyCache => {}
            }
            journal.collect(request.device);
        }
        if contradictions > 0 {
            journal.notes.push(format!("{contradictions} of its events contradict the rest, and are left out."));
        }
        let known = |limit: &Limit| if let Limit::Device(bytes) = *limit { Some(bytes) } else { None };
        journal.finish(&self.limits.iter().map(known).collect::<Vec<_>>(), false, true)
    }
}

fn start_note(device: &Device, has_history: bool) -> Option<String> {
    let (number, reserved) = (device.number, Bytes(device.first_segments.iter().map(Segment::bytes).sum()));
    match has_history {
        _ if device.first_segments.is_empty() => None,
        true => Some(format!(
            "The history of cuda:{number} was begun late or cut short: it starts with {reserved} reserved, which is \
            worked back from the final state. An earlier peak may have been higher."
        )),
        false => Some(format!(
            "There is no history for cuda:{number}, only its final state. To get one, call \
            `torch.cuda.memory._record_memory_history()` before the work."
        )),
    }
}

impl Books<'_> {
    /// Sets up the state in which the history begins, with each segment where `place` puts it. Gives the number of
    /// blocks that do not fit there.
    fn restore(&mut self, place: impl Fn(&mut Self, &Segment) -> Option<u64>, next_block: &mut BlockId) -> usize {
        let device = self.device;
        let mut adopt = |segment: &Segment| {
            let start = place(self, segment)?;
            self.adopt(Segment { addresses: start..start + segment.bytes(), pool: segment.pool }).then_some(start)
        };
        let starts: Vec<_> = device.first_segments.iter().map(&mut adopt).collect();
        // From the top down, so that the next block bounds one whose size is not known.
        let mut placed = Vec::new();
        for block in device.first_blocks.iter().rev() {
            let (address, rounded) = (device.tensors[block.tensor].address, self.request(block.tensor).bytes);
            let moved = device
                .first_segment_at(address)
                .and_then(|index| Some(starts[index]? + (address - device.first_segments[index].addresses.start)));
            let addresses = moved.and_then(|address| self.cache.take_at(address, block.bytes.unwrap_or(rounded)));
            placed.extend(addresses.map(|addresses| (block, addresses)));
        }
        let misfits = device.first_blocks.len() - placed.len();
        for (block, addresses) in placed.into_iter().rev() {
            self.hold(block.tensor, addresses, next_block);
            if block.awaits_free {
                self.await_free(block.tensor);
            }
        }
        misfits
    }

    /// Does what the recorded allocator did. False if that cannot be.
    fn repeat(&mut self, Change { segment, is_taken }: &Change) -> bool {
        if *is_taken {
            return self.adopt(segment.clone());
        }
        self.cache.disown(&segment.addresses).map(|_| self.card.returned(segment.clone())).is_some()
    }
}
