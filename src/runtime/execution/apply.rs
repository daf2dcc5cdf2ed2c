//! Carries out a command's effect, in one step at its simulated end.

use super::{Effect, Filling, KernelHeap, LaunchEffect, Operand, Transfer};
use crate::backend::{self, Heap, Launch, Span, StorageId, Work};
use crate::kernel::heap;
use crate::log::MemoryKind;
use crate::model::{CommandId, Line};
use crate::runtime::exchange::Awaited;
use crate::runtime::simulation::Simulation;
use crate::runtime::storage::Writing;
use crate::runtime::{Command, Result};
use smallvec::SmallVec;

impl Simulation {
    /// Does an effect on data, or else hands it back for [`Simulation::keep_books`].
    pub(super) fn move_data(
        &mut self,
        command: &Command,
        line: Line,
        effect: Effect,
        writing: Writing,
    ) -> Result<Effect> {
        match effect {
            Effect::Launch(launch) => self.run_kernel(command.id(), line, *launch, writing)?,
            Effect::Fill(filling) => {
                let Filling { view, pattern, rows } = *filling;
                rows.ranges(rows.to_pitch).try_for_each(|row| view.part(row).fill(&pattern, line, writing))?;
            }
            // Staging takes simulated time and changes no byte, so the real bytes go straight across.
            Effect::Copy(transfer) => {
                let Transfer { to, from, rows, .. } = *transfer;
                let mut pairs = rows.ranges(rows.to_pitch).zip(rows.ranges(rows.from_pitch));
                pairs.try_for_each(|(written, read)| to.part(written).copy_from(&from.part(read), line, writing))?;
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
                self.graph.clean_up_freed(&mut self.log, memory.id(), &nodes);
            }
            Effect::Horizon { frees_below } => {
                self.horizons.clean_up_behind(&mut self.graph, &mut self.log, command.id(), frees_below)
            }
            _ => {}
        }
    }

    fn run_kernel(
        &mut self,
        command: CommandId,
        line: Line,
        LaunchEffect { module, over, operands, heap }: LaunchEffect,
        writing: Writing,
    ) -> Result<()> {
        if over.contains(&0) {
            return Ok(());
        }
        let unreal = Span { storage: StorageId(0), start: 0, len: 0 };
        let mut arguments = SmallVec::new();
        for operand in &operands {
            arguments.push(match operand {
                Operand::Scalar(bits) => backend::Argument::Scalar(*bits),
                Operand::Read(view) => backend::Argument::Array(view.span(line)?.unwrap_or(unreal)),
                Operand::Written(view) => {
                    backend::Argument::Array(view.span_to_write(line, writing)?.unwrap_or(unreal))
                }
            });
        }
        self.exchange.note_launch();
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
            launch.heap =
                heap.view.span_to_write(line, writing)?.map(|span| Heap { storage: span.storage, pages: heap.pages });
        }
        self.store.borrow_mut().queue(Work::Launch(launch));
        if let Some(KernelHeap { device, view, pages }) = heap.as_deref().filter(|_| self.log.recording) {
            let books = heap::bookkeeping(*pages);
            if !books.is_empty() && view.part(books.start.into()..books.end.into()).request(line)? {
                self.exchange.expect([Awaited::Heap { device: *device, pages: *pages }]);
                self.exchange.request_if_cheap();
            }
        }
        Ok(())
    }
}
