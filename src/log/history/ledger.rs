//! Each device's blocks, segments and use of memory over the run.

use super::lifetimes::Lifetimes;
use super::{History, NEVER, Position, Series, State, SubIndex};
use crate::log::{Block, Event, MemoryEvent, Step};
use crate::model::{BlockId, CommandId, DeviceId, MemoryId, Place, Segment};
use rangemap::RangeMap;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub struct LiveBlock {
    pub block: Block,
    pub awaits_free: bool,
}

/// Which of a kernel heap's pages are in use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeapUse {
    pub pages: u32,
    pub used: Vec<Range<u32>>,
}

#[derive(Debug)]
struct Taken {
    block: Block,
    in_segment: bool,
    awaits_free: Position,
}

#[derive(Debug, Default)]
struct Device {
    segments: Lifetimes<Segment>,
    /// The position in `segments` of each that is held now, by its start.
    held: BTreeMap<u64, usize>,
    /// What the device has handed out: segments, and the blocks outside them.
    used: Series<u64>,
    /// The blocks that do not await a free.
    live: Series<u64>,
    /// The first step at which `live` was highest, and its value.
    peak_live: (Step, u64),
    highest_address: u64,
    heap: Series<()>,
    refusals: Series<()>,
}

impl Device {
    fn change_use(&mut self, step: Step, change: impl FnOnce(u64) -> u64) {
        self.used.push(step, change(self.used.values().last().copied().unwrap_or(0)));
    }

    fn change_live(&mut self, step: Step, change: impl FnOnce(u64) -> u64) {
        let live = change(self.live.values().last().copied().unwrap_or(0));
        self.live.push(step, live);
        if live > self.peak_live.1 {
            self.peak_live = (step, live);
        }
    }

    /// The held segments that have any of these addresses, the highest first.
    fn overlapping(&self, addresses: &Range<u64>) -> impl Iterator<Item = (usize, &Segment)> {
        let below =
            self.held.range(..addresses.end).rev().map(|(_, &index)| (index, &self.segments.all()[index].value));
        below.take_while(|(_, segment)| segment.addresses.end > addresses.start)
    }

    fn begin_segment(&mut self, position: Position, segment: Segment) {
        if !segment.addresses.is_empty() {
            self.held.insert(segment.addresses.start, self.segments.all().len());
            self.segments.begin(position, segment);
        }
    }

    /// What is left of a segment, as when pages are unmapped, lives on as a new one.
    fn return_addresses(&mut self, step: Step, returned: &Range<u64>) {
        let affected: Vec<_> = self.overlapping(returned).map(|(index, segment)| (index, segment.clone())).collect();
        let mut bytes = 0_u64;
        for (index, Segment { addresses, pool }) in affected {
            self.segments.end(index, step as Position);
            self.held.remove(&addresses.start);
            bytes = bytes
                .saturating_add(addresses.end.min(returned.end).saturating_sub(addresses.start.max(returned.start)));
            for addresses in [addresses.start..returned.start, returned.end..addresses.end] {
                self.begin_segment(step as Position, Segment { addresses, pool });
            }
        }
        self.change_use(step, |used| used.saturating_sub(bytes));
    }
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    /// Block ids count up, so these are sorted by id too.
    blocks: Lifetimes<Taken>,
    devices: FxHashMap<DeviceId, Device>,
    /// Each memory's `Current` events.
    currents: FxHashMap<MemoryId, Series<()>>,
    current_count: usize,
    /// When each of those memories ended.
    endings: Series<MemoryId>,
    /// The copy that each staged chunk belongs to.
    chunks: Series<CommandId>,
}

impl Ledger {
    fn find(&self, block: BlockId) -> Option<usize> {
        self.blocks.all().binary_search_by_key(&block, |life| life.value.block.id).ok()
    }

    pub fn positions(&self) -> impl Iterator<Item = Position> {
        let latest = self.devices.values().flat_map(|device| [&device.heap, &device.refusals]);
        latest
            .chain(self.currents.values())
            .flat_map(Series::positions)
            .chain(self.blocks.all().iter().map(|life| life.began))
    }
}

impl SubIndex for Ledger {
    fn push(&mut self, step: Step, event: &Event) {
        if let Event::Chunk { command, .. } = *event {
            self.chunks.push(step, command);
        }
        let Event::Memory(event) = event else { return };
        let position = step as Position;
        match *event {
            MemoryEvent::BlockTaken(ref block @ Block { device, address, bytes, .. }) => {
                let books = self.devices.entry(device).or_default();
                let in_segment = books.overlapping(&(address..address.saturating_add(1))).next().is_some();
                books.highest_address = books.highest_address.max(address.saturating_add(bytes));
                books.change_use(step, |used| used.saturating_add(if in_segment { 0 } else { bytes }));
                books.change_live(step, |live| live.saturating_add(bytes));
                self.blocks.begin(position, Taken { block: block.clone(), in_segment, awaits_free: NEVER });
            }
            MemoryEvent::BlockAwaitsFree { block } => {
                let Some(taken) = self.find(block).map(|index| self.blocks.value_mut(index)) else { return };
                if taken.awaits_free == NEVER {
                    taken.awaits_free = position;
                    let Block { device, bytes, .. } = taken.block;
                    self.devices.entry(device).or_default().change_live(step, |live| live.saturating_sub(bytes));
                }
            }
            MemoryEvent::BlockFreed { block } => {
                let Some(index) = self.find(block).filter(|&index| self.blocks.end(index, position)) else { return };
                let Taken { block: Block { device, bytes, .. }, in_segment, awaits_free } =
                    self.blocks.all()[index].value;
                let books = self.devices.entry(device).or_default();
                books.change_use(step, |used| used.saturating_sub(if in_segment { 0 } else { bytes }));
                books.change_live(step, |live| live.saturating_sub(if awaits_free == NEVER { bytes } else { 0 }));
            }
            MemoryEvent::SegmentTaken { device, ref addresses, pool } => {
                let (books, segment) =
                    (self.devices.entry(device).or_default(), Segment { addresses: addresses.clone(), pool });
                books.highest_address = books.highest_address.max(addresses.end);
                books.change_use(step, |used| used.saturating_add(segment.bytes()));
                books.begin_segment(position, segment);
            }
            MemoryEvent::SegmentReturned { device, ref addresses } => {
                self.devices.entry(device).or_default().return_addresses(step, addresses);
            }
            MemoryEvent::HeapPages { device, .. } => self.devices.entry(device).or_default().heap.push(step, ()),
            MemoryEvent::Refused { device, .. } => self.devices.entry(device).or_default().refusals.push(step, ()),
            MemoryEvent::PagesMoved { .. } => {}
            MemoryEvent::Current { memory, .. } => {
                self.currents.entry(memory).or_default().push(step, ());
                self.current_count += 1;
            }
            MemoryEvent::Ended { memory } if self.currents.contains_key(&memory) => self.endings.push(step, memory),
            MemoryEvent::Created(_) | MemoryEvent::Ended { .. } | MemoryEvent::OnStack { .. } => {}
        }
    }

    fn forget_before(&mut self, first_step: Step) {
        self.blocks.retain(|life| Step::from(life.ended) > first_step);
        for device in self.devices.values_mut() {
            device.segments.retain(|life| Step::from(life.ended) > first_step);
            let lives = device.segments.all().iter().enumerate().filter(|(_, life)| life.ended == NEVER);
            device.held = lives.map(|(index, life)| (life.value.addresses.start, index)).collect();
            device.used.forget_before(first_step);
            device.live.forget_before(first_step);
            device.heap.forget_before(first_step);
            device.refusals.forget_before(first_step);
        }
        self.chunks.forget_before(first_step);
        self.endings.back_from(first_step).for_each(|(_, memory)| drop(self.currents.remove(memory)));
        self.endings.forget_before(first_step);
        self.currents.values_mut().for_each(|currents| currents.forget_before(first_step));
        self.current_count = self.currents.values().map(|currents| currents.values().len()).sum();
    }

    fn bytes(&self) -> usize {
        let devices: usize = self
            .devices
            .values()
            .map(|device| device.segments.bytes() + device.used.bytes() + device.live.bytes())
            .sum();
        let currents = self.currents.len() * 2 * size_of::<Series<()>>() + self.current_count * size_of::<Position>();
        self.blocks.bytes() + devices + currents + self.endings.bytes() + self.chunks.bytes()
    }
}

impl History {
    /// A block as it was taken, at whichever step that was.
    pub fn block(&self, block: BlockId) -> Option<Block> {
        Some(self.ledger.blocks.all()[self.ledger.find(block)?].value.block.clone())
    }

    /// The steps at which a block is taken and freed.
    pub fn block_steps(&self, block: BlockId) -> Option<(Step, Option<Step>)> {
        let life = &self.ledger.blocks.all()[self.ledger.find(block)?];
        Some((life.began.into(), (life.ended != NEVER).then_some(life.ended.into())))
    }

    /// The end of the highest block or segment that a device has had so far.
    pub fn highest_address(&self, device: DeviceId) -> u64 {
        self.ledger.devices.get(&device).map_or(0, |device| device.highest_address)
    }

    /// The bytes that a device has handed out, cached ones included, with an entry for each change of its blocks.
    pub fn use_over_time(&self, device: DeviceId) -> Option<&Series<u64>> {
        self.ledger.devices.get(&device).map(|device| &device.used)
    }

    /// The bytes of a device's blocks, without those that await a free.
    pub fn live_over_time(&self, device: DeviceId) -> Option<&Series<u64>> {
        self.ledger.devices.get(&device).map(|device| &device.live)
    }

    /// The first step at which that was highest, and what it was.
    pub fn peak_live(&self, device: DeviceId) -> (Step, u64) {
        self.ledger.devices.get(&device).map_or((0, 0), |device| device.peak_live)
    }
}

impl<'a> State<'a> {
    fn device_ledger(self, device: DeviceId) -> Option<&'a Device> {
        self.history().ledger.devices.get(&device)
    }

    /// A device's blocks, oldest first.
    pub fn blocks(self, device: DeviceId) -> impl Iterator<Item = LiveBlock> {
        let position = self.step() as Position;
        let lives = self.history().ledger.blocks.living_at(position, 0).map(|(_, life)| life);
        let own = lives.map(|life| &life.value).filter(move |taken| taken.block.device == device);
        own.map(move |taken| LiveBlock { block: taken.block.clone(), awaits_free: taken.awaits_free <= position })
    }

    /// The latest step at which a device's blocks or heap changed, or it refused something.
    pub fn memory_changed(self, device: DeviceId) -> Step {
        let Some(device) = self.device_ledger(device) else { return 0 };
        let others = [&device.heap, &device.refusals].into_iter().filter_map(|series| Some(series.at(self.step())?.0));
        others.chain(device.used.at(self.step()).map(|(step, _)| step)).max().unwrap_or(0)
    }

    /// The addresses that the caching allocator holds.
    pub fn segments(self, device: DeviceId) -> impl Iterator<Item = Range<u64>> {
        let lives = self.device_ledger(device).into_iter();
        lives
            .flat_map(move |device| device.segments.living_at(self.step() as Position, 0))
            .map(|(_, life)| life.value.addresses.clone())
    }

    /// The same with their pools, oldest first. An expandable pool's pages come last, joined into runs.
    pub fn pooled_segments(self, device: DeviceId) -> Vec<Segment> {
        let lives = self
            .device_ledger(device)
            .into_iter()
            .flat_map(|device| device.segments.living_at(self.step() as Position, 0));
        let mut segments: Vec<_> = lives.map(|(_, life)| life.value.clone()).collect();
        segments.sort_by_key(|segment| segment.pool.expandable.then_some(segment.addresses.start));
        segments.dedup_by(|next, run| {
            let is_joined = run.pool.expandable && run.pool == next.pool && run.addresses.end == next.addresses.start;
            if is_joined {
                run.addresses.end = next.addresses.end;
            }
            is_joined
        });
        segments
    }

    /// The bytes that a device has handed out, cached ones included.
    pub fn used_bytes(self, device: DeviceId) -> u64 {
        self.device_ledger(device).and_then(|device| device.used.at(self.step())).map_or(0, |(_, &used)| used)
    }

    /// The copy that last put a chunk into a staging buffer, and when.
    pub fn latest_staged_copy(self) -> Option<(Step, CommandId)> {
        self.history().ledger.chunks.at(self.step()).map(|(step, &command)| (step, command))
    }

    /// None until a kernel has used the heap.
    pub fn heap(self, device: DeviceId) -> Option<HeapUse> {
        match self.history().event(self.device_ledger(device)?.heap.at(self.step())?.0)? {
            Event::Memory(MemoryEvent::HeapPages { pages, used, .. }) => Some(HeapUse { pages, used }),
            _ => None,
        }
    }

    /// The step of a device's latest refusal, for as long as its blocks are as they were then.
    pub fn refusal(self, device: DeviceId) -> Option<Step> {
        let device = self.device_ledger(device)?;
        let (step, ()) = device.refusals.at(self.step())?;
        (device.used.count_at(step) == device.used.count_at(self.step())).then_some(step)
    }

    /// Where each range of a buffer or of shared memory is current, once the commands so far have run.
    pub fn current_places(self, memory: MemoryId) -> RangeMap<u64, Vec<Place>> {
        let history = self.history();
        let whole = 0..history.memory_info(memory).map_or(0, |info| info.len);
        let mut known = RangeMap::new();
        let latest_first =
            history.ledger.currents.get(&memory).into_iter().flat_map(|series| series.back_from(self.step()));
        for (step, ()) in latest_first {
            let Some(Event::Memory(MemoryEvent::Current { range, places, .. })) = history.event(step) else { continue };
            for gap in known.gaps(&range).collect::<Vec<_>>() {
                known.insert(gap, places.clone());
            }
            if known.gaps(&whole).next().is_none() {
                break;
            }
        }
        known
    }
}
