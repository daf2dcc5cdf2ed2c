//! Collects commands, so that many share one submit.
//!
//! A queue write overtakes commands that are not yet submitted. So each dispatch's inputs and each small upload get
//! a place of their own in one buffer, which is written just before the submit.

use super::device::Gpu;
use super::submitter::Submitter;
use wgpu::{Buffer, BufferUsages, CommandEncoder, ComputePass};

const INPUT_WORDS: usize = 1 << 16;
/// The most words that [`Batch::stage`] takes.
pub const MAX_STAGED_WORDS: usize = INPUT_WORDS / 8;
/// Submitting now and then lets the GPU work while more is encoded.
const MAX_COMMANDS: usize = 512;
const MAX_RETIRED_BYTES: u64 = 64 << 20;

pub struct Batch {
    pub inputs: Buffer,
    staged: Vec<u32>,
    pass: Option<ComputePass<'static>>,
    encoder: Option<CommandEncoder>,
    commands: usize,
    /// Destroying these before the submit would spoil it.
    retired: Vec<Buffer>,
    /// Those of the submitter's batches count too.
    retired_bytes: u64,
    submitter: Submitter,
}

impl Batch {
    pub fn new(gpu: &Gpu) -> Batch {
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let inputs = gpu.buffer(4 * INPUT_WORDS as u64, usage);
        Batch {
            inputs,
            staged: Vec::new(),
            pass: None,
            encoder: None,
            commands: 0,
            retired: Vec::new(),
            retired_bytes: 0,
            submitter: Submitter::default(),
        }
    }

    /// Puts words in `inputs` for the next command, and gives their offset in bytes.
    pub fn stage(&mut self, gpu: &Gpu, words: impl Iterator<Item = u32>) -> u32 {
        let start = self.staged.len().next_multiple_of(gpu.limits.min_uniform_buffer_offset_alignment as usize / 4);
        self.staged.resize(start, 0);
        self.staged.extend(words);
        4 * start as u32
    }

    pub fn encoder(&mut self, gpu: &Gpu) -> &mut CommandEncoder {
        self.pass = None;
        self.commands += 1;
        self.encoder.get_or_insert_with(|| gpu.device.create_command_encoder(&Default::default()))
    }

    /// Consecutive dispatches share a pass, unless they are timed.
    pub fn pass(&mut self, gpu: &Gpu, timing: Option<wgpu::ComputePassTimestampWrites>) -> &mut ComputePass<'static> {
        let pass = self.pass.take().filter(|_| timing.is_none()).unwrap_or_else(|| {
            let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes: timing };
            self.encoder(gpu).begin_compute_pass(&descriptor).forget_lifetime()
        });
        self.commands += 1;
        self.pass.insert(pass)
    }

    pub fn end_pass(&mut self) {
        self.pass = None;
    }

    pub fn retire(&mut self, buffer: Buffer) {
        if self.encoder.is_none() && self.submitter.is_idle() {
            return buffer.destroy();
        }
        self.retired_bytes += buffer.size();
        self.retired.push(buffer);
    }

    pub fn retired(&self) -> usize {
        self.retired.len()
    }

    /// Call between pieces of work, so that each has room to stage its words.
    pub fn submit_if_full(&mut self, gpu: &Gpu) {
        let lacks_room = self.staged.len() + 2 * MAX_STAGED_WORDS > INPUT_WORDS;
        if self.retired_bytes > MAX_RETIRED_BYTES {
            self.submit(gpu);
        } else if lacks_room || self.commands >= MAX_COMMANDS {
            let submit = self.close(gpu);
            self.submitter.start(submit);
        }
    }

    /// When this returns, every command so far is in the queue.
    pub fn submit(&mut self, gpu: &Gpu) {
        self.submitter.wait();
        self.retired_bytes = 0;
        self.close(gpu)();
    }

    /// Drops the commands that are not yet submitted.
    pub fn discard(&mut self, gpu: &Gpu) {
        self.pass = None;
        self.encoder = None;
        self.submit(gpu);
    }

    /// Starts a new batch, and gives what submits the old one.
    fn close(&mut self, gpu: &Gpu) -> impl FnOnce() + use<> {
        self.pass = None;
        let (queue, inputs, encoder) = (gpu.queue.clone(), self.inputs.clone(), self.encoder.take());
        let (staged, retired) = (std::mem::take(&mut self.staged), std::mem::take(&mut self.retired));
        self.commands = 0;
        move || {
            if let Some(encoder) = encoder {
                if !staged.is_empty() {
                    queue.write_buffer(&inputs, 0, bytemuck::cast_slice(&staged));
                }
                queue.submit([encoder.finish()]);
            }
            retired.iter().for_each(Buffer::destroy);
        }
    }
}
