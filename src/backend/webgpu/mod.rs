//! The back end that runs on a WebGPU adapter, natively or in a browser.

mod batch;
#[cfg(target_arch = "wasm32")]
mod browser_limits;
mod device;
mod dispatch;
mod layout;
mod limits;
mod pipeline;
mod readback;
mod shader;
mod submitter;
mod timing;
mod transfer;

use super::{Backend, Fault, Launch, StorageId, Unavailable, Work, WorkResults};
use crate::kernel::Module;
use crate::model::{Code, Target, TargetKey};
use batch::Batch;
use device::{Gpu, Verdict};
use dispatch::BindGroupKey;
use pipeline::{Pipeline, Pipelines};
use readback::Readback;
use rustc_hash::FxHashMap;
use shader::guard::{FAULT_WORDS, RecordedFault};
use std::rc::Rc;
use timing::Timer;
use wgpu::BufferUsages;

/// Past these, the caller should settle.
const MAX_UNSETTLED_WORK: usize = 1 << 15;
const MAX_UNSETTLED_READ_BYTES: u64 = 64 << 20;

pub struct WebGpu {
    batch: Batch,
    readback: Readback,
    timer: Option<Timer>,
    pipelines: Pipelines,
    bind_groups: FxHashMap<BindGroupKey, wgpu::BindGroup>,
    storages: FxHashMap<StorageId, wgpu::Buffer>,
    /// Where kernels record the first fault.
    faults: wgpu::Buffer,
    fill_kernel: Rc<Module>,
    /// Those since the last settling, each with the number of reads before it.
    launches: Vec<(Launch, Rc<Pipeline>, usize)>,
    doubts: Vec<(Verdict, Doubt, Moment)>,
    unsettled: usize,
    /// The line of the latest work, for faults that have none of their own.
    line: u32,
    /// A fault found while encoding, which the next settling reports unless the GPU has an earlier one.
    refusal: Option<Fault>,
    has_failed: bool,
    gpu: Gpu,
}

/// Something that WebGPU may yet say has failed.
enum Doubt {
    Allocation { words: u32, line: u32 },
    Kernel(Launch),
}

/// The launches and reads submitted before some point, since the last settling.
#[derive(Clone, Copy)]
struct Moment {
    launches: usize,
    reads: usize,
}

impl WebGpu {
    pub async fn open(measure: bool) -> Result<Self, Unavailable> {
        let gpu = Gpu::open(measure).await?;
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Ok(WebGpu {
            batch: Batch::new(&gpu),
            readback: Readback::default(),
            timer: Timer::new(&gpu),
            pipelines: Pipelines::default(),
            bind_groups: FxHashMap::default(),
            storages: FxHashMap::default(),
            faults: gpu.buffer(4 * FAULT_WORDS as u64, usage),
            fill_kernel: transfer::fill_kernel(),
            launches: Vec::new(),
            doubts: Vec::new(),
            unsettled: 0,
            line: 0,
            refusal: None,
            has_failed: false,
            gpu,
        })
    }

    pub fn adapter_name(&self) -> &str {
        &self.gpu.name
    }

    pub fn adopt_target(&self, target: &mut Target) {
        let limits = &self.gpu.limits;
        target.adopt(TargetKey::LocalMemSize, limits.max_compute_workgroup_storage_size.into());
        target.adopt(TargetKey::MaxWorkGroupSize, limits.max_compute_invocations_per_workgroup.into());
    }

    pub fn reset(&mut self) {
        self.batch.discard(&self.gpu);
        self.readback.clear();
        self.storages.drain().for_each(|(_, buffer)| buffer.destroy());
        self.bind_groups.clear();
        self.pipelines.end_run(!self.doubts.iter().any(|(_, doubt, _)| matches!(doubt, Doubt::Kernel(_))));
        self.launches.clear();
        self.doubts.clear();
        self.timer.iter_mut().for_each(|timer| timer.commands.clear());
        (self.unsettled, self.line, self.refusal, self.has_failed) = (0, 0, None, false);
        self.gpu.forget_errors();
        self.gpu.queue.write_buffer(&self.faults, 0, &[0; 4 * FAULT_WORDS]);
    }

    pub fn is_lost(&self) -> bool {
        self.gpu.loss.get().is_some()
    }

    /// Loses the device, as a driver may at any time.
    #[allow(dead_code, reason = "tests use it")]
    pub fn lose_device(&self) {
        self.gpu.device.destroy();
    }

    /// Those that a run has made. The back end's own few are not counted.
    pub fn live_buffers(&self) -> usize {
        self.storages.len() + self.batch.retired() + self.readback.buffers()
    }

    fn perform(&mut self, work: Work) -> Result<(), Fault> {
        match work {
            Work::Create { storage, words, fill, line } => {
                self.line = line;
                self.create(storage, words, fill, line)?;
            }
            Work::Destroy(storage) => {
                self.storages.remove(&storage).into_iter().for_each(|buffer| self.batch.retire(buffer))
            }
            Work::Write { storage, start, words } => self.write(storage, start, &words),
            Work::Fill { span, value } => self.fill(span, value)?,
            Work::Copy { to, from } => self.copy(to, from),
            Work::Launch(launch) => {
                self.line = launch.line;
                let pipeline = self.dispatch(&launch, true)?;
                self.launches.push((launch, pipeline, self.readback.len()));
            }
            Work::Read(span) => {
                self.readback.request(&self.gpu, &mut self.batch, &self.storages[&span.storage], span.words());
            }
        }
        Ok(())
    }

    fn now(&self) -> Moment {
        Moment { launches: self.launches.len(), reads: self.readback.len() }
    }

    /// A failed object spoils the whole submit that uses it, so earlier work is sent on first.
    fn doubt(&mut self, verdict: Verdict, doubt: Doubt) {
        self.batch.submit(&self.gpu);
        self.doubts.push((verdict, doubt, self.now()));
    }

    /// The first doubt that has come true. The doubts stay until they are cleared, so that a reset distrusts them.
    async fn first_error(&mut self) -> Option<(Fault, Moment)> {
        for (verdict, doubt, moment) in &mut self.doubts {
            let Some(error) = verdict.await else { continue };
            let fault = match doubt {
                Doubt::Allocation { words, line } => Fault::no_real_memory("the GPU", *words, *line),
                Doubt::Kernel(launch) => pipeline::explain_refusal(&self.gpu, launch, &error).await,
            };
            return Some((fault, *moment));
        }
        self.doubts.clear();
        None
    }

    /// A failure of the device as a whole, after which nothing that it has computed can be trusted.
    fn breakdown(&self, has_answered: bool) -> Option<Fault> {
        let (code, message) = match (self.gpu.loss.get(), self.gpu.error.get()) {
            (None, None) if has_answered => return None,
            (None, Some((true, _))) => {
                (Code::Limit, "the GPU ran out of real memory; use smaller arrays, or the `cpu` back end".into())
            }
            (None, Some((false, error))) => (Code::Limit, format!("the adapter refused this work: {error}")),
            (reason, _) => {
                let reason =
                    reason.filter(|reason| !reason.is_empty()).map_or(String::new(), |reason| format!(" ({reason})"));
                self.gpu.loss.get_or_init(String::new);
                (Code::DeviceLost, format!("WebGPU lost the device{reason}; run again, or use the `cpu` back end"))
            }
        };
        Some(Fault::on_line(code, self.line, message))
    }

    /// Fills in `results`, and gives the fault that ends the run with the number of reads that came before it.
    async fn collect(&mut self, results: &mut WorkResults) -> Option<(Fault, usize)> {
        let end = self.now();
        if !self.doubts.is_empty() {
            self.batch.submit(&self.gpu);
        }
        let error = self.first_error().await;
        let timer = self.timer.as_mut().filter(|timer| !timer.commands.is_empty() && error.is_none());
        timer.iter().for_each(|timer| timer.request(&self.gpu, &mut self.batch, &mut self.readback));
        self.readback.request(&self.gpu, &mut self.batch, &self.faults, 0..FAULT_WORDS);
        self.batch.submit(&self.gpu);
        let mut reads = self.readback.collect(&self.gpu).await;
        let record = reads.as_mut().and_then(|reads| RecordedFault::read(&reads.pop()?));
        if let (Some(timer), Some(words)) = (timer, reads.as_mut().and_then(|reads| reads.get(end.reads))) {
            results.measured = timer.results(&self.gpu, words);
        }
        let has_answered = reads.is_some();
        results.reads = reads.unwrap_or_default();
        results.reads.truncate(end.reads);

        let sound = error.as_ref().map_or(end, |&(_, moment)| moment);
        if let Some(record) = record.filter(|record| (record.serial as usize) < sound.launches) {
            let (launch, pipeline, reads) = &self.launches[record.serial as usize];
            return Some((pipeline.checks.explain(launch, record), *reads));
        }
        let error = error.map(|(fault, _)| (fault, sound.reads));
        error.or_else(|| Some((self.breakdown(has_answered)?, 0))).or_else(|| Some((self.refusal.take()?, end.reads)))
    }
}

impl Backend for WebGpu {
    fn submit(&mut self, work: Work) {
        if !self.has_failed && self.refusal.is_none() {
            self.refusal = self.perform(work).err();
            self.batch.submit_if_full(&self.gpu);
            self.unsettled += 1;
        }
    }

    async fn settle(&mut self) -> WorkResults {
        let mut results = WorkResults::default();
        let has_news = !self.launches.is_empty() || self.readback.len() > 0 || !self.doubts.is_empty();
        if self.has_failed || !(has_news || self.is_saturated()) {
            return results;
        }
        if let Some((fault, reads)) = self.collect(&mut results).await {
            results.reads.truncate(reads);
            results.faults.push(fault);
            self.has_failed = true;
        }
        self.launches.clear();
        self.unsettled = 0;
        results
    }

    fn is_saturated(&self) -> bool {
        let is_full = self.unsettled >= MAX_UNSETTLED_WORK
            || self.readback.bytes() > MAX_UNSETTLED_READ_BYTES
            || self.timer.as_ref().is_some_and(Timer::is_full);
        !self.has_failed && (is_full || self.refusal.is_some())
    }
}
