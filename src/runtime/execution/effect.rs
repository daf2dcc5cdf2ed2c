//! What a command does, in one step at its simulated end.

use super::GuestEffect;
use crate::backend::{self, Heap, Launch, Span, StorageId, Work};
use crate::kernel::{Module, heap};
use crate::log::MemoryKind;
use crate::model::{CommandId, Line, Place};
use crate::runtime::exchange::Awaited;
use crate::runtime::memory::{KernelHeap, View, WordView};
use crate::runtime::state::State;
use crate::runtime::threads::Start;
use crate::runtime::{Command, Memory, Result, Rows, Slice};
use smallvec::SmallVec;
use std::rc::Rc;

pub enum Effect {
    None,
    Launch(Box<LaunchEffect>),
    /// The one effect that comes at the start, as it sets the length.
    Guest(Box<GuestEffect>),
    Fill(Box<Filling>),
    Copy(Box<Transfer>),
    /// Of pages, which move at its start.
    Prefetch(Box<(Slice, Place)>),
    Task(Start),
    Free(Memory),
    Horizon {
        frees_below: CommandId,
    },
}

pub struct LaunchEffect {
    pub module: Rc<Module>,
    pub over: [u32; 3],
    pub operands: SmallVec<[Operand; 2]>,
    pub heap: Option<Box<KernelHeap>>,
}

pub enum Operand {
    Scalar(u32),
    Read(WordView),
    Written(WordView),
}

#[derive(Clone)]
pub struct Transfer {
    pub to: View,
    pub from: View,
    pub rows: Rows,
    /// 0 unless it goes through the staging buffers.
    pub chunks: u64,
}

pub struct Filling {
    pub view: View,
    pub pattern: SmallVec<[u8; 8]>,
    pub rows: Rows,
}

impl Effect {
    pub fn copy(to: View, from: View) -> Effect {
        Effect::Copy(Box::new(Transfer { rows: Rows::or_whole(None, to.bytes()), to, from, chunks: 0 }))
    }

    pub(super) fn take_guest(&mut self) -> Option<Box<GuestEffect>> {
        match std::mem::replace(self, Effect::None) {
            Effect::Guest(effect) => return Some(effect),
            other => *self = other,
        }
        None
    }

    pub(super) fn chunks(&self) -> u64 {
        if let Effect::Copy(transfer) = self { transfer.chunks } else { 0 }
    }
}

impl State {
    /// Does an effect on data, or else hands it back for [`State::keep_books`].
    pub(super) fn move_data(&mut self, command: &Command, line: Line, effect: Effect) -> Result<Effect> {
        match effect {
            Effect::Launch(launch) => self.run_kernel(command.id(), line, *launch)?,
            Effect::Fill(filling) => {
                let Filling { view, pattern, rows } = *filling;
                rows.ranges(rows.to_pitch).try_for_each(|row| view.part(row).fill(&pattern, line))?;
            }
            // Staging takes simulated time and changes no byte, so the real bytes go straight across.
            Effect::Copy(transfer) => {
                let Transfer { to, from, rows, .. } = *transfer;
                let mut pairs = rows.ranges(rows.to_pitch).zip(rows.ranges(rows.from_pitch));
                pairs.try_for_each(|(written, read)| to.part(written).copy_from(&from.part(read), line))?;
            }
            other => return Ok(other),
        }
        Ok(Effect::None)
    }

    pub(super) fn keep_books(&mut self, command: &Command, effect: Effect) {
        match effect {
            Effect::Free(memory) if memory.kind() == MemoryKind::Buffer => self.note_release(&memory),
            Effect::Free(memory) => {
                self.end_plain_memory(&memory);
                let nodes: Vec<Command> = memory.plain().allocation.iter().chain([command]).cloned().collect();
                self.clean_up_freed(memory.id(), &nodes);
            }
            Effect::Horizon { frees_below } => self.clean_up_behind(command.id(), frees_below),
            _ => {}
        }
    }

    fn run_kernel(
        &mut self,
        command: CommandId,
        line: Line,
        LaunchEffect { module, over, operands, heap }: LaunchEffect,
    ) -> Result<()> {
        if over.contains(&0) {
            return Ok(());
        }
        let unreal = Span { storage: StorageId(0), start: 0, len: 0 };
        let mut arguments = SmallVec::new();
        for operand in &operands {
            arguments.push(match operand {
                Operand::Scalar(bits) => backend::Argument::Scalar(*bits),
                Operand::Read(view) => backend::Argument::Array(view.span(false, line)?.unwrap_or(unreal)),
                Operand::Written(view) => backend::Argument::Array(view.span(true, line)?.unwrap_or(unreal)),
            });
        }
        self.exchange.launches += 1;
        if !self.store.borrow().moves_data {
            return Ok(());
        }
        let mut launch = Launch {
            command,
            line: line.number,
            module,
            over,
            arguments,
            heap: None,
            iteration_limit: self.limits.kernel_iterations,
        };
        if let Some(heap) = &heap {
            launch.heap = heap.view.span(true, line)?.map(|span| Heap { storage: span.storage, pages: heap.pages });
        }
        self.store.borrow_mut().queue(Work::Launch(launch));
        if let Some(KernelHeap { device, view, pages }) = heap.as_deref().filter(|_| self.recorder.recording) {
            let books = heap::bookkeeping(*pages);
            if !books.is_empty() && view.part(books.start.into()..books.end.into()).request(line)? {
                self.exchange.awaited.push(Awaited::Heap { device: *device, pages: *pages });
                self.exchange.request_if_cheap();
            }
        }
        Ok(())
    }
}
