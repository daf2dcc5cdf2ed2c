//! The host's own reads and writes of any memory that it can reach.

use super::Slice;
use crate::log::MemoryKind;
use crate::model::{Bytes, Code, Mode, Place, ThreadId};
use crate::runtime::exchange::Awaited;
use crate::runtime::race::{HostSide, Touch};
use crate::runtime::simulation::Simulation;
use crate::runtime::storage::WordView;
use crate::runtime::{Command, Host, Result, TouchKind};

impl Host {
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
        let writing = {
            let state = &mut *self.state();
            state.probe.before_store(&state.log)
        };
        match word {
            Some(word) => view.write_with(self.line(), writing, |_| word),
            None => view.fill(0, self.line(), writing),
        }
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
            self.state().exchange.expect(fetches.into_iter().map(Awaited::Page));
            self.hear_from_back_end().await;
        }
        Ok(view)
    }
}

impl Simulation {
    pub(crate) fn touch_from_host(&mut self, thread: ThreadId, slice: &Slice, kind: TouchKind) {
        if slice.memory().kind() != MemoryKind::Buffer {
            self.hints.observe();
            self.buffers.check_not_borrowed(&mut self.log, slice, kind, self.threads[thread].site.line);
        }
        self.check_host_access(thread, &Touch::new(slice, kind));
    }

    pub(crate) fn check_host_access(&mut self, thread: ThreadId, touch: &Touch) {
        if !touch.memory.needs_check() {
            return;
        }
        let (next_command, is_alone) = (self.ids.next_command(), self.threads.alive() == 1 && self.execution.is_idle());
        let entry = &mut self.threads[thread];
        let submitted_before = entry.task.as_ref().map_or(next_command, Command::id);
        let side = HostSide { thread, line: entry.site.line, order: &mut entry.order, next_command, is_alone };
        self.races.check_host_access(&mut self.log, side, touch, |gap| {
            self.execution.may_yet_write(&touch.memory, gap, submitted_before)
        });
    }
}
