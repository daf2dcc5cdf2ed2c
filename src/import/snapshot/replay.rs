//! Gives a snapshot's requests to the caching allocator, under other settings or another capacity.

use super::Snapshot;
use super::books::Books;
use super::journal::Journal;
use super::requests::{Call, Request};
use crate::log::Event;
use crate::model::{BlockId, CacheOptions, DeviceId, Segment};
use serde::{Deserialize, Serialize};

const SAME_REQUESTS: &str = "A replay assumes the same requests in the same order. A library that sizes its workspace \
    by the free memory would ask for something else, and the driver's choice of addresses can break a tie between two \
    free blocks another way.";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WhatIf {
    /// In the syntax of `PYTORCH_CUDA_ALLOC_CONF`. It replaces all the recorded settings; None keeps them.
    pub allocator_conf: Option<String>,
    /// For each device. None for what the snapshot shows of it.
    pub capacity: Option<u64>,
}

impl WhatIf {
    /// What is most often worth trying first.
    pub const USUAL_CURE: &str = "expandable_segments:True";
}

impl Snapshot {
    /// The log of what would have happened. The error says what is wrong with the settings.
    pub fn replay(&self, what_if: &WhatIf) -> Result<Vec<Event>, String> {
        let (options, ignored) = match &what_if.allocator_conf {
            Some(text) => CacheOptions::parse(text)?,
            None => (self.options.clone(), Vec::new()),
        };
        let is_as_recorded = options == self.options;
        let capacities: Vec<_> = self.limits.iter().map(|limit| what_if.capacity.or(limit.capacity())).collect();
        let mut journal = Journal::new(self, &options);
        journal.notes.extend(ignored.iter().map(|key| format!("`{key}` is not modelled, and changes nothing here.")));
        for (index, capacity) in capacities.iter().enumerate() {
            let name = self.device_name(index);
            journal.notes.extend(what_if.capacity.is_none().then(|| self.limits[index].assumption(&name)));
            journal.start(index, capacity.unwrap_or(u64::MAX), is_as_recorded, &name)?;
        }

        // A request that failed in the recording has no free there, so it is held until the program next allocates.
        let mut rescued = vec![None; self.devices.len()];
        let stop = self.requests.iter().enumerate().position(|(index, request)| {
            let (device, mut goes_on) = (request.device.index(), true);
            journal.begin(request);
            let books = &mut journal.books[device];
            match request.call {
                Call::Allocate(tensor) | Call::Fail { tensor, .. } => {
                    rescued[device].take().into_iter().for_each(|tensor| books.free(tensor));
                    books.prepare(request, is_as_recorded);
                    let has_failed_before = request.call != Call::Allocate(tensor);
                    if books.serve(tensor, &mut journal.next_block) {
                        rescued[device] = has_failed_before.then_some(tensor);
                    } else {
                        journal.fail(index, tensor, None);
                        goes_on = has_failed_before;
                    }
                }
                Call::Drop(tensor) => books.await_free(tensor),
                Call::Free(tensor) => books.free(tensor),
                Call::EmptyCache => books.flush(),
            }
            journal.collect(request.device);
            !goes_on
        });
        journal.notes.extend(self.caveats(stop));
        Ok(journal.finish(&capacities, true, stop.is_none()))
    }

    /// What a replay that stopped at this request, or at none, cannot know.
    fn caveats(&self, stop: Option<usize>) -> impl Iterator<Item = String> {
        let has = |wanted: fn(&Call) -> bool| self.requests.iter().any(|request| wanted(&request.call));
        let stopped = stop.map(|index| {
            let (number, all) = (index + 1, self.requests.len());
            format!("The replay stops at request {number} of {all}, which fails here and did not in the recording.")
        });
        let caveats = [
            has(|call| matches!(call, Call::Fail { .. })).then_some(
                "The recorded program ran out of memory, so the snapshot lacks what it would have asked for next. \
                Getting past that request does not show that the rest would fit.",
            ),
            has(|call| matches!(call, Call::Drop(_))).then_some(
                "A block that waits for another stream is freed when it was in the recording. That depends on timing, \
                so the real peak can differ from run to run.",
            ),
            Some(SAME_REQUESTS),
        ];
        stopped.into_iter().chain(caveats.into_iter().flatten().map(String::from))
    }
}

impl Journal<'_> {
    /// Sets up one device as it is before the first request.
    fn start(&mut self, index: usize, capacity: u64, is_as_recorded: bool, name: &str) -> Result<(), String> {
        let books = &mut self.books[index];
        let device = books.device;
        books.card.capacity = capacity;
        if is_as_recorded && device.first_segments.iter().map(Segment::bytes).sum::<u64>() <= capacity {
            books.restore(Books::place_as_recorded, &mut self.next_block);
        } else if !device.first_segments.is_empty() {
            for block in &device.first_blocks {
                if !books.serve(block.tensor, &mut self.next_block) {
                    return Err(format!(
                        "the blocks that {name} holds when the history begins do not fit in that capacity"
                    ));
                }
                if block.awaits_free {
                    books.await_free(block.tensor);
                }
            }
            self.notes.push(format!(
                "The replay cannot know how the requests before the history would have left the cache of {name}. It \
                starts with the blocks that were live then, placed afresh, so the real peak may well be higher."
            ));
        }
        self.collect(DeviceId(index as u32));
        Ok(())
    }
}

impl Books<'_> {
    /// An expandable pool must be in a range of the allocator's own, so that it can grow.
    fn place_as_recorded(&mut self, segment: &Segment) -> Option<u64> {
        if !segment.pool.expandable {
            return Some(segment.addresses.start);
        }
        let (range, recorded) = (self.cache.range_of(segment.pool)?, self.device.range_starts[&segment.pool]);
        (segment.addresses.end - recorded <= range.end - range.start)
            .then(|| range.start + (segment.addresses.start - recorded))
    }

    /// Takes from the recording what the allocator cannot work out.
    fn prepare(&mut self, request: &Request, is_as_recorded: bool) {
        // With no limit to run into, a flush that the recording made in passing would be lost.
        if self.card.capacity == u64::MAX && request.changes.iter().any(|change| !change.is_taken) {
            self.flush();
        }
        let recorded = request.changes.last().filter(|change| change.is_taken && is_as_recorded);
        self.card.preferred = recorded.map(|change| change.segment.addresses.clone());
    }

    /// False if there is no room, even after a flush.
    fn serve(&mut self, tensor: usize, next_block: &mut BlockId) -> bool {
        let (request, preferred) = (self.request(tensor), self.card.preferred.take());
        self.card.preferred = preferred.clone().filter(|addresses| self.cache.is_vacant(addresses));
        let taken = self.cache.take(request, &mut self.card).or_else(|| {
            self.flush();
            self.card.preferred = preferred.filter(|addresses| self.cache.is_vacant(addresses));
            self.cache.grow(request, &mut self.card)
        });
        taken.map(|addresses| self.hold(tensor, addresses, next_block)).is_some()
    }
}
