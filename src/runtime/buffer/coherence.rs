//! Knows where a buffer is current, and inserts the allocations and copies that a command needs.

use super::leaves::{Claim, Role};
use super::places::{Places, real_bytes, whole};
use super::region::Region;
use super::requirement::{Requirement, block_for};
use super::{Allocation, TrackedBuffer};
use crate::log::{Access, CommandKind, CopyInfo, CopyReason, Event, MemoryEvent, Route};
use crate::model::{Coherence, Mode, Place, ThreadId};
use crate::runtime::draft::{Draft, Pin};
use crate::runtime::execution::Effect;
use crate::runtime::simulation::Simulation;
use crate::runtime::storage::Storage;
use crate::runtime::{Command, Memory, Result};
use smallvec::SmallVec;
use std::ops::Range;

impl Simulation {
    /// Gives the buffer's allocation at `place`, and whether anything had to be copied there.
    pub(super) fn make_available(
        &mut self,
        thread: ThreadId,
        need: &Requirement,
        place: Place,
    ) -> Result<(Command, bool)> {
        let buffer = need.buffer;
        {
            let tracked = buffer.tracked();
            if tracked.home == Some(place)
                && (tracked.all_modified || need.writes.is_empty())
                && let Some(allocation) = tracked.allocation(place)
            {
                return Ok((allocation.command.clone(), false));
            }
        }
        let mut stale: SmallVec<[(Range<u64>, Places); 1]> = SmallVec::new();
        for wanted in need.needs.ranges() {
            let tracked = buffer.tracked();
            for (range, &places) in tracked.current.overlapping(wanted).filter(|(_, places)| !places.has(place)) {
                stale.push((range.start.max(wanted.start)..range.end.min(wanted.end), places));
            }
        }
        if stale.iter().any(|(_, places)| places.has(Place::Host)) {
            self.allocation_at(thread, buffer, Place::Host)?;
        }
        let allocation = self.allocation_at(thread, buffer, place)?;
        for (range, places) in &stale {
            let (mut source, mut now_at) = (places.first(), places.with(place));
            // There is no route between devices: each is its own context.
            if source != Place::Host && place != Place::Host {
                self.insert_move(thread, need, place, range, [source, Place::Host])?;
                (source, now_at) = (Place::Host, now_at.with(Place::Host));
            }
            self.insert_move(thread, need, place, range, [source, place])?;
            let keeps_replicas = self.settings.coherence == Coherence::Replicas;
            self.make_current(buffer, range.clone(), if keeps_replicas { now_at } else { Places::only(place) });
        }
        for range in need.writes.ranges() {
            self.make_current(buffer, range.clone(), Places::only(place));
            let tracked = &mut *buffer.tracked();
            tracked.modified.insert(range.clone());
            tracked.all_modified = tracked.modified.get(&0) == Some(&whole(buffer));
        }
        Ok((allocation, !stale.is_empty()))
    }

    pub(super) fn make_current(&mut self, buffer: &Memory, range: Range<u64>, places: Places) {
        let TrackedBuffer { current, home, .. } = &mut *buffer.tracked();
        if current.get_key_value(&range.start).is_none_or(|(known, &at)| at != places || known.end < range.end) {
            let event = || MemoryEvent::Current {
                memory: buffer.id(),
                range: buffer.elements(&real_bytes(buffer, &range)),
                places: places.all(),
            };
            self.log.note(|| Event::Memory(event()));
            current.insert(range, places);
            let is_in_one_place = current.get_key_value(&0) == Some((&whole(buffer), &Places::only(places.first())));
            *home = is_in_one_place.then(|| places.first());
        }
    }

    pub(super) fn allocation_at(&mut self, thread: ThreadId, buffer: &Memory, place: Place) -> Result<Command> {
        if let Some(allocation) = buffer.tracked().allocation(place) {
            return Ok(allocation.command.clone());
        }
        let site = self.threads[thread].site;
        let storage = match place {
            Place::Host => buffer.storage_at(place).expect("a live buffer has host storage"),
            Place::Device(_) => Storage::new(&self.store, buffer.bytes(), 0, site.line)?,
        };
        let command = self.new_command();
        let mut draft = Draft::new(CommandKind::Alloc { memory: buffer.id(), bytes: buffer.bytes() }, place);
        draft.pin = Some(Pin::Allocation);
        let (reads, writes) = (Region::default(), Region::from(whole(buffer)));
        let claim =
            Claim { buffer: buffer.clone(), allocation: command.clone(), place, reads, writes, role: Role::Allocation };
        self.commit_with_claims(thread, &command, &mut draft, &[claim]);
        let mut block = None;
        if let Place::Device(device) = place {
            block = self.ledgers.take_block(&mut self.log, device, block_for(buffer), site)?;
            storage.assign(buffer, place);
        }
        buffer.tracked().allocations.push(Allocation { place, command: command.clone(), storage, block });
        Ok(command)
    }

    fn insert_move(
        &mut self,
        thread: ThreadId,
        need: &Requirement,
        needed_at: Place,
        range: &Range<u64>,
        [from, to]: [Place; 2],
    ) -> Result<()> {
        let buffer = need.buffer;
        let allocation = self.allocation_at(thread, buffer, to)?;
        let moved = real_bytes(buffer, range);
        let (memory, bytes) = (buffer.id(), moved.end - moved.start);
        let reason = CopyReason::Stale { needed_at, mode: need.mode };
        let mut draft = self.costs().draft_copy(CopyInfo { memory, bytes, from, to, route: Route::Direct, reason }, to);
        let view = |place| buffer.storage_at(place).expect("both ends are allocated").view(moved.clone());
        draft.effect = Effect::copy(view(to), view(from));
        draft.accesses.push(Access { memory, range: buffer.elements(&moved), mode: Mode::Read });
        let reads = Region::from(range.clone());
        let is_replica = self.settings.coherence == Coherence::Replicas;
        let writes = if !is_replica && need.writes.overlaps(&reads) { reads.clone() } else { Region::default() };
        let role = if is_replica { Role::Replica { from } } else { Role::Move };
        self.submit_with_claims(
            thread,
            &mut draft,
            &[Claim { buffer: buffer.clone(), allocation, place: to, reads, writes, role }],
        );
        Ok(())
    }
}
