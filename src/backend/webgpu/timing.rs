//! Measures kernels with the adapter's timestamps.

use super::batch::Batch;
use super::device::Gpu;
use super::readback::Readback;
use crate::model::CommandId;
use wgpu::BufferUsages;

/// WebGPU's largest query set.
const QUERIES: u32 = 4096;

pub struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// The launches timed since the last results.
    pub commands: Vec<CommandId>,
}

impl Timer {
    pub fn new(gpu: &Gpu) -> Option<Timer> {
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: QUERIES };
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Timer {
            queries: gpu.device.create_query_set(&descriptor),
            resolved: gpu.buffer(8 * u64::from(QUERIES), BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            commands: Vec::new(),
        })
    }

    pub fn is_full(&self) -> bool {
        2 * self.commands.len() as u32 == QUERIES
    }

    pub fn time(&mut self, command: CommandId) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let start = (!self.is_full()).then_some(2 * self.commands.len() as u32)?;
        self.commands.push(command);
        Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(start),
            end_of_pass_write_index: Some(start + 1),
        })
    }

    /// Adds one read, which is for [`Timer::results`].
    pub fn request(&self, gpu: &Gpu, batch: &mut Batch, readback: &mut Readback) {
        let count = 2 * self.commands.len();
        batch.encoder(gpu).resolve_query_set(&self.queries, 0..count as u32, &self.resolved, 0);
        readback.request(gpu, batch, &self.resolved, 0..2 * count);
    }

    /// Browsers coarsen timestamps, so a short kernel may seem to take no time, or less. Those are left out.
    pub fn results(&mut self, gpu: &Gpu, words: &[u32]) -> Vec<(CommandId, u64)> {
        let period = f64::from(gpu.queue.get_timestamp_period());
        let stamps: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(words);
        let timed = self.commands.drain(..).zip(stamps).filter(|(_, [start, end])| start < end);
        timed.map(|(command, [start, end])| (command, ((end - start) as f64 * period) as u64)).collect()
    }
}
