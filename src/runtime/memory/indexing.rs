//! Host arrays, and the host's own reads and writes of any memory that it can reach.

use super::{Backing, Memory, Plain, Slice, Storage, WordView};
use crate::log::MemoryKind;
use crate::model::{Advice, Line, ThreadId};
use crate::model::{Bytes, Code, Element, Mode, Place, WORD};
use crate::runtime::exchange::Awaited;
use crate::runtime::race::{Touch, TouchKind};
use crate::runtime::state::State;
use crate::runtime::{Host, Result};

impl Host {
    /// Pageable host memory in which every element has the bits `fill`.
    pub fn array(&self, element: Element, len: u64, fill: u32) -> Result<Memory> {
        let mut state = self.state();
        let site = state.threads[self.thread].site;
        let info = state.plan_memory(MemoryKind::Array, element.into(), len.saturating_mul(WORD), site)?;
        let storage = Storage::new(&state.store, info.bytes(), fill, site.line)?;
        Ok(state.add_memory(info, Backing::Plain(Plain::new(storage)), true))
    }

    /// Pageable host memory with each element's bits computed from its index.
    pub fn array_from(&self, element: Element, len: u64, word: impl FnMut(u64) -> u32) -> Result<Memory> {
        let array = self.array(element, len, 0)?;
        array.all().view_at(Place::Host).words().write_with(self.line(), word)?;
        Ok(array)
    }

    /// Visits the bits of each element in order; None is a value that the `dry` back end does not know.
    pub async fn read_each(&self, slice: &Slice, visit: impl FnMut(Option<u32>)) -> Result<()> {
        let limit = self.state().limits.allocation_bytes;
        if slice.bytes() > limit {
            let message = format!(
                "the host reads {}, but the limit for one touched allocation is {}",
                Bytes(slice.bytes()).apart_from(limit),
                Bytes(limit).apart_from(slice.bytes())
            );
            return self.fail(Code::Limit, message);
        }
        self.reach(slice, TouchKind::Read).await?.read(visit);
        Ok(())
    }

    /// The bits of each element. Bytes that the `dry` back end does not know are None.
    pub async fn read(&self, slice: &Slice) -> Result<Vec<Option<u32>>> {
        let mut words = Vec::new();
        self.read_each(slice, |word| words.push(word)).await?;
        Ok(words)
    }

    /// The bits of one element.
    pub async fn load(&self, slice: &Slice, index: u64) -> Result<Option<u32>> {
        let mut loaded = None;
        self.read_each(&self.element_of(slice, index)?, |word| loaded = word).await?;
        Ok(loaded)
    }

    /// Sets the bits of one element; None, from the `dry` back end, makes it unknown.
    pub async fn store(&self, slice: &Slice, index: u64, word: Option<u32>) -> Result<()> {
        let view = self.reach(&self.element_of(slice, index)?, TouchKind::Write).await?;
        self.state().probe_before_store();
        match word {
            Some(word) => view.write_with(self.line(), |_| word),
            None => view.fill(0, self.line()),
        }
    }

    /// For the `dry` back end: the new array or buffer was filled with a value that is unknown.
    #[doc(hidden)]
    pub fn make_unknown(&self, memory: &Memory) -> Result<()> {
        memory.all().view_at(Place::Host).words().fill(0, self.line())
    }

    fn element_of(&self, slice: &Slice, index: u64) -> Result<Slice> {
        match slice.slice(index..index.saturating_add(1)).filter(|element| !element.is_empty()) {
            Some(element) => Ok(element),
            None => {
                let message =
                    format!("index {index} is outside {}, which has {} elements", slice.describe(), slice.len());
                self.fail(Code::OutOfBounds, message)
            }
        }
    }

    /// Checks the access, and brings its elements to the host.
    async fn reach(&self, slice: &Slice, kind: TouchKind) -> Result<WordView> {
        let memory = slice.memory();
        match (memory.kind(), slice.accessor_mode()) {
            (MemoryKind::Buffer, None) => {
                let message =
                    format!("the host cannot index {}, a buffer. Take a `host_accessor` of it", memory.label());
                return self.fail(Code::Type, message);
            }
            (MemoryKind::Buffer, Some(Mode::Read)) if kind == TouchKind::Write => {
                let message = format!("this accessor of {} only reads. Ask for `read_write`", memory.label());
                return self.fail(Code::Type, message);
            }
            (MemoryKind::Buffer, _) if memory.storage_at(Place::Host).is_none() => {
                return self.fail(Code::InvalidValue, format!("{} has died", memory.label()));
            }
            (MemoryKind::Device(_), _) => {
                let message = format!(
                    "the host cannot index {}, which is device memory. Copy it to the host first",
                    memory.label()
                );
                return self.fail(Code::Type, message);
            }
            (MemoryKind::Shared(_), _) => Box::pin(self.migrate_to_host(slice)).await?,
            _ => {}
        }
        self.state().touch_from_host(self.thread, slice, kind);
        let view = slice.view_at(Place::Host).words();
        let fetches = view.fetch(self.line())?;
        if !fetches.is_empty() {
            self.state().exchange.awaited.extend(fetches.into_iter().map(Awaited::Page));
            self.hear_from_back_end().await;
        }
        Ok(view)
    }
}

impl State {
    pub(crate) fn touch_from_host(&mut self, thread: ThreadId, slice: &Slice, kind: TouchKind) {
        if slice.memory().kind() != MemoryKind::Buffer {
            self.wait_hints.acquit();
            self.check_not_borrowed(slice, kind, self.threads[thread].site.line);
        }
        self.check_host_access(thread, &Touch::new(slice, kind));
    }

    pub(crate) fn check_not_borrowed(&mut self, slice: &Slice, kind: TouchKind, line: Line) {
        let (plain, range) = (slice.memory().plain(), slice.byte_range());
        let mut loans = plain.loans.iter().filter(|loan| loan.range.start < range.end && range.start < loan.range.end);
        let Some(loan) = loans.find(|loan| !self.may_touch_borrowed(loan.buffer, kind)) else { return };
        let buffer = self.buffers.get(&loan.buffer);
        self.recorder.find(Code::StaleHostAccess, line, Some(loan.line), || {
            format!(
                "line {line} touches {}, which {} borrowed on line {}: the array is out of date until the buffer \
                 dies. {}",
                slice.memory().label(),
                buffer.map_or_else(|| "a buffer".into(), Memory::label),
                loan.line,
                self.dialect.advise(Advice::UseHostAccessor),
            )
        });
    }
}
