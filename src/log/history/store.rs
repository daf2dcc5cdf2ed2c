//! The events themselves, kept encoded: a frame is an event's postcard bytes, after their length.

use super::Position;
use crate::log::{Event, Step};
use std::collections::VecDeque;
use std::ops::Range;

const PAGE_EVENTS: Step = 4096;
/// Finding an event skips over fewer frames than this.
const GROUP_EVENTS: Step = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the recorded events are damaged")]
pub struct BadChunk;

/// Encodes events for [`super::History::push_chunk`].
#[derive(Debug, Default)]
pub struct ChunkWriter {
    chunk: Vec<u8>,
    scratch: Vec<u8>,
}

impl ChunkWriter {
    pub fn push(&mut self, event: &Event) {
        write_frame(event, &mut self.scratch, &mut self.chunk);
    }

    /// The size of the chunk so far.
    pub fn bytes(&self) -> usize {
        self.chunk.len()
    }

    /// Hands over the chunk and starts another.
    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.chunk)
    }
}

fn write_frame(event: &Event, scratch: &mut Vec<u8>, out: &mut Vec<u8>) {
    scratch.clear();
    postcard::to_io(event, &mut *scratch).expect("every event can be encoded");
    postcard::to_io(&scratch.len(), &mut *out).expect("a vector takes any write");
    out.extend_from_slice(scratch);
}

/// The first event of `bytes`, its frame, and what follows.
pub(super) fn read_frame(bytes: &[u8]) -> Result<(Event, &[u8], &[u8]), BadChunk> {
    let (body, rest) = postcard::take_from_bytes::<&[u8]>(bytes).map_err(|_| BadChunk)?;
    let event = postcard::from_bytes(body).map_err(|_| BadChunk)?;
    Ok((event, &bytes[..bytes.len() - rest.len()], rest))
}

fn bodies(mut frames: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (body, rest) = postcard::take_from_bytes::<&[u8]>(frames).ok()?;
        frames = rest;
        Some(body)
    })
}

fn decode(body: &[u8]) -> Event {
    postcard::from_bytes(body).expect("the store holds only events that it has encoded or decoded")
}

#[derive(Debug, Default)]
struct Page {
    frames: Vec<u8>,
    group_offsets: Vec<u32>,
    /// Simulated time before each group's first event.
    group_times: Vec<u64>,
}

impl Page {
    fn bytes(&self) -> usize {
        self.frames.len() + size_of_val(&self.group_offsets[..]) + size_of_val(&self.group_times[..])
    }
}

/// Events from before the first step that later steps still refer to, such as a live command's submission.
#[derive(Debug, Default)]
struct Survivors {
    bodies: Vec<u8>,
    /// Each event's position, and where its bytes end.
    ends: Vec<(Position, u32)>,
}

impl Survivors {
    fn body(&self, step: Step) -> Option<&[u8]> {
        let index = self.ends.binary_search_by_key(&step, |&(position, _)| position.into()).ok()?;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before].1);
        Some(&self.bodies[start as usize..self.ends[index].1 as usize])
    }
}

#[derive(Debug, Default)]
pub(super) struct Store {
    pages: VecDeque<Page>,
    survivors: Survivors,
    first_step: Step,
    last_step: Step,
    time_ns: u64,
    complete_page_bytes: usize,
    scratch: Vec<u8>,
}

impl Store {
    pub fn push(&mut self, event: &Event) {
        let mut scratch = std::mem::take(&mut self.scratch);
        self.append(event, |frames| write_frame(event, &mut scratch, frames));
        self.scratch = scratch;
    }

    pub fn push_frame(&mut self, frame: &[u8], event: &Event) {
        self.append(event, |frames| frames.extend_from_slice(frame));
    }

    fn append(&mut self, event: &Event, write: impl FnOnce(&mut Vec<u8>)) {
        if self.page_is_complete() {
            self.pages.push_back(Page::default());
        }
        let page = self.pages.back_mut().expect("a page is open");
        if self.last_step.is_multiple_of(GROUP_EVENTS) {
            page.group_offsets.push(page.frames.len() as u32);
            page.group_times.push(self.time_ns);
        }
        write(&mut page.frames);
        self.time_ns = self.time_ns.max(event.time_ns().unwrap_or(0));
        self.last_step += 1;
        if self.last_step.is_multiple_of(PAGE_EVENTS) {
            page.frames.shrink_to_fit();
            self.complete_page_bytes += page.bytes();
        }
    }

    pub fn page_is_complete(&self) -> bool {
        self.last_step.is_multiple_of(PAGE_EVENTS)
    }

    pub fn first_step(&self) -> Step {
        self.first_step
    }

    pub fn last_step(&self) -> Step {
        self.last_step
    }

    pub fn bytes(&self) -> usize {
        self.complete_page_bytes + self.survivors.bodies.len() + size_of_val(&self.survivors.ends[..])
    }

    pub fn chunks(&self) -> impl Iterator<Item = &[u8]> {
        self.pages.iter().map(|page| &page.frames[..])
    }

    /// The page and the group of the event that follows `step`.
    fn locate(&self, step: Step) -> (usize, usize) {
        (((step - self.first_step) / PAGE_EVENTS) as usize, (step % PAGE_EVENTS / GROUP_EVENTS) as usize)
    }

    /// The encoded events that follow `step`, which must be in the store.
    fn bodies_after(&self, step: Step) -> impl Iterator<Item = &[u8]> {
        let (first_page, group) = self.locate(step);
        let pages = self.pages.range(first_page..).enumerate();
        let frames = pages.map(move |(index, page)| match index {
            0 => page.group_offsets.get(group).map_or(&[][..], |&offset| &page.frames[offset as usize..]),
            _ => &page.frames[..],
        });
        frames.flat_map(bodies).skip((step % GROUP_EVENTS) as usize)
    }

    fn body(&self, step: Step) -> Option<&[u8]> {
        if step <= self.first_step {
            self.survivors.body(step)
        } else if step <= self.last_step {
            self.bodies_after(step - 1).next()
        } else {
            None
        }
    }

    pub fn event(&self, step: Step) -> Option<Event> {
        self.body(step).map(decode)
    }

    pub fn events(&self, steps: Range<Step>) -> impl Iterator<Item = (Step, Event)> + '_ {
        let start = steps.start.clamp(self.first_step, self.last_step);
        (start + 1..=steps.end).zip(self.bodies_after(start).map(decode))
    }

    pub fn time_ns(&self, step: Step) -> u64 {
        if step >= self.last_step {
            return self.time_ns;
        }
        let (page, group) = self.locate(step);
        let times = self.events(step - step % GROUP_EVENTS..step).filter_map(|(_, event)| event.time_ns());
        times.fold(self.pages[page].group_times[group], u64::max)
    }

    /// Where to cut so that a quarter goes, which makes cutting rare. The newest page always stays.
    pub fn next_cut(&self) -> Option<Step> {
        (self.pages.len() > 1).then(|| self.first_step + self.pages.len().div_ceil(4) as Step * PAGE_EVENTS)
    }

    /// Drops the events up to `first_step`, except those at the `needed` positions.
    pub fn forget_before(&mut self, first_step: Step, needed: impl Iterator<Item = Position>) {
        let mut needed: Vec<Position> = needed.filter(|&position| Step::from(position) <= first_step).collect();
        needed.sort_unstable();
        needed.dedup();
        let mut survivors = Survivors::default();
        for position in needed {
            if let Some(body) = self.body(position.into()) {
                survivors.bodies.extend_from_slice(body);
                survivors.ends.push((position, survivors.bodies.len() as u32));
            }
        }
        let (first_page, _) = self.locate(first_step);
        self.complete_page_bytes -= self.pages.drain(..first_page).map(|page| page.bytes()).sum::<usize>();
        (self.survivors, self.first_step) = (survivors, first_step);
    }
}
