//! Brings words back from the GPU. Small reads share one mapping, since each mapping costs a round trip.

use super::batch::Batch;
use super::device::Gpu;
use futures_channel::oneshot;
use std::ops::Range;
use wgpu::{Buffer, BufferUsages};

const CHUNK_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct Readback {
    /// Each with the bytes in use.
    chunks: Vec<(Buffer, u64)>,
    /// Each read's chunk, and its bytes there.
    reads: Vec<(usize, Range<u64>)>,
    spare: Option<Buffer>,
}

impl Readback {
    pub fn len(&self) -> usize {
        self.reads.len()
    }

    pub fn bytes(&self) -> u64 {
        self.chunks.iter().map(|(_, used)| used).sum()
    }

    pub fn buffers(&self) -> usize {
        self.chunks.len() + usize::from(self.spare.is_some())
    }

    pub fn request(&mut self, gpu: &Gpu, batch: &mut Batch, source: &Buffer, words: Range<usize>) {
        let bytes = 4 * words.len() as u64;
        if self.chunks.last().is_none_or(|(chunk, used)| used + bytes > chunk.size()) {
            let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
            let spare = self.spare.take_if(|_| bytes <= CHUNK_BYTES);
            self.chunks.push((spare.unwrap_or_else(|| gpu.buffer(bytes.max(CHUNK_BYTES), usage)), 0));
        }
        let last = self.chunks.len() - 1;
        let (chunk, used) = &mut self.chunks[last];
        batch.encoder(gpu).copy_buffer_to_buffer(source, 4 * words.start as u64, chunk, *used, bytes);
        self.reads.push((last, *used..*used + bytes));
        *used += bytes;
    }

    /// Gives every read that was requested and submitted, or nothing if the GPU cannot.
    pub async fn collect(&mut self, gpu: &Gpu) -> Option<Vec<Vec<u32>>> {
        let map = |(chunk, used): &(Buffer, u64)| {
            let (sender, receiver) = oneshot::channel();
            chunk.map_async(wgpu::MapMode::Read, ..*used, move |result| drop(sender.send(result)));
            receiver
        };
        let mappings: Vec<_> = self.chunks.iter().map(map).collect();
        gpu.drive();
        if gpu.loss.get().is_some() {
            return None;
        }
        for mapping in mappings {
            mapping.await.ok()?.ok()?;
        }
        let views: Vec<_> =
            self.chunks.iter().map(|(chunk, used)| chunk.get_mapped_range(..*used).ok()).collect::<Option<_>>()?;
        let words = |(chunk, bytes): (usize, Range<u64>)| {
            bytemuck::pod_collect_to_vec(&views[chunk][bytes.start as usize..bytes.end as usize])
        };
        let reads = self.reads.drain(..).map(words).collect();
        drop(views);
        for (chunk, _) in self.chunks.drain(..) {
            if self.spare.is_none() && chunk.size() == CHUNK_BYTES {
                chunk.unmap();
                self.spare = Some(chunk);
            } else {
                chunk.destroy();
            }
        }
        Some(reads)
    }

    pub fn clear(&mut self) {
        self.reads.clear();
        self.chunks.drain(..).map(|(chunk, _)| chunk).chain(self.spare.take()).for_each(|chunk| chunk.destroy());
    }
}
