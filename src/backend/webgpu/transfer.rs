//! Makes, fills and copies storages.

use super::batch::MAX_STAGED_WORDS;
use super::{Doubt, WebGpu};
use crate::backend::{Argument, Fault, Launch, Span, StorageId};
use crate::kernel::{Kernel, Module};
use crate::model::{Bytes, Code, CommandId, Target, TargetKey};
use smallvec::smallvec;
use std::rc::Rc;
use wgpu::{BufferUsages, ErrorFilter};

const FILL: &str = "kernel fill(value: u32, words: no_init u32) { words[i] = value; }";
/// Half of what every adapter can bind, which leaves room for alignment.
const FILL_WORDS: u32 = 1 << 24;
/// Asking after each allocation costs a browser a round trip, and small ones hardly fail.
const DOUBTED_WORDS: u32 = 1 << 16;

/// WebGPU can only clear to zero.
pub fn fill_kernel() -> Rc<Module> {
    let mut target = Target::default();
    // The most that an adapter in compatibility mode has to allow.
    target.declare(TargetKey::MaxWorkGroupSize, 128);
    Kernel::parse_alone(FILL).and_then(|kernel| kernel.module(&target)).expect("the fill kernel is valid")
}

fn bytes(words: u32) -> u64 {
    4 * u64::from(words)
}

impl WebGpu {
    pub(super) fn create(&mut self, storage: StorageId, words: u32, fill: u32, line: u32) -> Result<(), Fault> {
        let (size, allowed) = (bytes(words), self.gpu.limits.max_buffer_size);
        if size > allowed {
            let message = format!(
                "an allocation of {} is past this adapter's limit of {}; use smaller arrays, or the `cpu` back end",
                Bytes(size),
                Bytes(allowed)
            );
            return Err(Fault::on_line(Code::Limit, line, message));
        }
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffer = if words < DOUBTED_WORDS {
            self.gpu.buffer(size, usage)
        } else {
            let (buffer, verdict) = self.gpu.catching(ErrorFilter::OutOfMemory, || self.gpu.buffer(size, usage));
            self.doubt(verdict, Doubt::Allocation { words, line });
            buffer
        };
        self.storages.insert(storage, buffer);
        if fill == 0 { Ok(()) } else { self.fill(Span { storage, start: 0, len: words }, fill) }
    }

    pub(super) fn write(&mut self, storage: StorageId, start: u32, words: &[u32]) {
        let buffer = &self.storages[&storage];
        if words.len() > MAX_STAGED_WORDS {
            self.batch.submit(&self.gpu);
            self.gpu.queue.write_buffer(buffer, bytes(start), bytemuck::cast_slice(words));
            // Only a submit makes wgpu send the write on and free its own copy.
            self.batch.encoder(&self.gpu);
            return;
        }
        let (offset, inputs) = (self.batch.stage(&self.gpu, words.iter().copied()), self.batch.inputs.clone());
        let size = bytes(words.len() as u32);
        self.batch.encoder(&self.gpu).copy_buffer_to_buffer(&inputs, offset.into(), buffer, bytes(start), size);
    }

    pub(super) fn fill(&mut self, span: Span, value: u32) -> Result<(), Fault> {
        if value == 0 {
            let buffer = &self.storages[&span.storage];
            self.batch.encoder(&self.gpu).clear_buffer(buffer, bytes(span.start), Some(bytes(span.len)));
            return Ok(());
        }
        for done in (0..span.len).step_by(FILL_WORDS as usize) {
            let part = Span { start: span.start + done, len: FILL_WORDS.min(span.len - done), ..span };
            let launch = Launch {
                command: CommandId::default(),
                line: 0,
                module: self.fill_kernel.clone(),
                over: [part.len, 1, 1],
                arguments: smallvec![Argument::Scalar(value), Argument::Array(part)],
                heap: None,
                iteration_limit: 0,
            };
            self.dispatch(&launch, false)?;
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, to: Span, from: Span) {
        let (target, source, size) = (&self.storages[&to.storage], &self.storages[&from.storage], bytes(to.len));
        let encoder = self.batch.encoder(&self.gpu);
        if to.storage != from.storage {
            return encoder.copy_buffer_to_buffer(source, bytes(from.start), target, bytes(to.start), size);
        }
        // WebGPU refuses a copy within one buffer.
        let between = self.gpu.buffer(size, BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
        encoder.copy_buffer_to_buffer(source, bytes(from.start), &between, 0, size);
        encoder.copy_buffer_to_buffer(&between, 0, target, bytes(to.start), size);
        self.batch.retire(between);
    }
}
