//! What a command does, in one step at its simulated end.

use crate::backend::{self, Heap, Launch, Span, StorageId, Work};
use crate::kernel::{Module, heap};
use crate::model::{CommandId, WORD};
use crate::runtime::exchange::Awaited;
use crate::runtime::memory::{KernelHeap, Storage, View};
use crate::runtime::state::State;
use crate::runtime::threads::Start;
use crate::runtime::{Command, Memory, Result};
use smallvec::SmallVec;
use std::rc::Rc;

pub enum Effect {
    None,
    Launch(Box<LaunchEffect>),
    Fill(Box<View>, u32),
    Copy(Box<Transfer>),
    Task(Start),
    Free(Memory),
    Horizon { frees_below: CommandId },
}

pub struct LaunchEffect {
    pub module: Rc<Module>,
    pub over: [u32; 3],
    pub operands: SmallVec<[Operand; 2]>,
    pub heap: Option<Box<KernelHeap>>,
}

pub enum Operand {
    Scalar(u32),
    Read(View),
    Written(View),
}

pub struct Transfer {
    pub to: View,
    pub from: View,
    /// 0 unless it goes through the staging buffers.
    pub chunks: u64,
}

impl Effect {
    pub fn copy(to: View, from: View, chunks: u64) -> Effect {
        Effect::Copy(Box::new(Transfer { to, from, chunks }))
    }

    pub(super) fn chunks(&self) -> u64 {
        if let Effect::Copy(transfer) = self { transfer.chunks } else { 0 }
    }
}

impl State {
    /// Does an effect on data, or else hands it back for [`State::keep_books`].
    pub(super) fn move_data(&mut self, command: &Command, line: u32, effect: Effect) -> Result<Effect> {
        match effect {
            Effect::Launch(launch) => self.run_kernel(command.id(), line, *launch)?,
            Effect::Fill(view, value) => view.fill(value, line)?,
            Effect::Copy(transfer) if transfer.chunks > 0 && self.store.borrow().moves_data => {
                self.stage(&transfer, line)?
            }
            Effect::Copy(transfer) => transfer.to.copy_from(&transfer.from, line)?,
            other => return Ok(other),
        }
        Ok(Effect::None)
    }

    pub(super) fn keep_books(&mut self, command: &Command, effect: Effect) {
        match effect {
            Effect::Free(memory) => {
                self.end_plain_memory(&memory);
                let nodes: Vec<Command> = memory.plain().allocation.iter().chain([command]).cloned().collect();
                self.clean_up_freed(memory.id(), &nodes);
            }
            Effect::Horizon { frees_below } => self.clean_up_behind(command.id(), frees_below),
            _ => {}
        }
    }

    fn stage(&mut self, Transfer { to, from, chunks }: &Transfer, line: u32) -> Result<()> {
        let chunk = (self.settings.staging_size / WORD).min(to.len());
        let staging = [(); 2].map(|()| Storage::new(&self.store, chunk, 0).view(0..chunk));
        for index in 0..*chunks {
            // Like `memmove`, an overlapping copy starts at the end that it would otherwise overwrite unread.
            let index = if to.is_later_part_of(from) { chunks - 1 - index } else { index };
            let part = index * chunk..to.len().min((index + 1) * chunk);
            let buffer = staging[index as usize % 2].part(0..part.end - part.start);
            buffer.copy_from(&from.part(part.clone()), line)?;
            to.part(part).copy_from(&buffer, line)?;
        }
        Ok(())
    }

    fn run_kernel(
        &mut self,
        command: CommandId,
        line: u32,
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
            line,
            module,
            over,
            arguments,
            heap: None,
            iteration_limit: self.limits.kernel_iterations,
        };
        if let Some(heap) = &heap {
            launch.heap = heap.view.span(true, line)?.map(|span| Heap { storage: span.storage, pages: heap.pages });
        }
        self.store.borrow_mut().work.push(Work::Launch(launch));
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
