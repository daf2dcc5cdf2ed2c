//! Choosing a back end at run time.

use super::cpu::Cpu;
use super::dry::Dry;
use super::webgpu::WebGpu;
use super::{Backend, Work, WorkResults};
use crate::model::Target;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, VariantNames};

/// The back ends, spelled as on the command line and in reports.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, EnumIter, VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum BackendKind {
    /// Runs kernels on the host's processor.
    #[default]
    Cpu,
    /// Runs kernels on a WebGPU adapter.
    WebGpu,
    /// Moves no data and runs no kernel.
    Dry,
}

/// Why a back end could not be opened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(pub String);

/// A back end of any kind. One can serve many runs, with [`AnyBackend::reset`] between them.
pub enum AnyBackend {
    /// See [`BackendKind::Cpu`].
    Cpu(Box<Cpu>),
    /// See [`BackendKind::WebGpu`].
    WebGpu(Box<WebGpu>),
    /// See [`BackendKind::Dry`].
    Dry(Dry),
}

impl AnyBackend {
    /// With `measure`, kernels are timed where the adapter has timestamps.
    ///
    /// # Errors
    /// If there is no WebGPU adapter, or it gives no device.
    pub async fn open(kind: BackendKind, measure: bool) -> Result<Self, Unavailable> {
        Ok(match kind {
            BackendKind::Cpu => AnyBackend::Cpu(Box::default()),
            BackendKind::WebGpu => AnyBackend::WebGpu(Box::new(WebGpu::open(measure).await?)),
            BackendKind::Dry => AnyBackend::Dry(Dry::default()),
        })
    }

    /// Which back end this is.
    pub fn kind(&self) -> BackendKind {
        match self {
            AnyBackend::Cpu(_) => BackendKind::Cpu,
            AnyBackend::WebGpu(_) => BackendKind::WebGpu,
            AnyBackend::Dry(_) => BackendKind::Dry,
        }
    }

    /// What the WebGPU adapter calls itself.
    #[allow(dead_code, reason = "tests use it")]
    pub fn adapter_name(&self) -> Option<&str> {
        self.webgpu().map(WebGpu::adapter_name)
    }

    /// Gives `target` the attributes that the adapter reports, except those which the program declared.
    pub fn adopt_target(&self, target: &mut Target) {
        if let Some(webgpu) = self.webgpu() {
            webgpu.adopt_target(target);
        }
    }

    /// Forgets a run, however it ended, and frees all its memory. Compiled pipelines are kept.
    pub fn reset(&mut self) {
        match self {
            AnyBackend::Cpu(cpu) => **cpu = Cpu::default(),
            AnyBackend::WebGpu(webgpu) => webgpu.reset(),
            AnyBackend::Dry(dry) => *dry = Dry::default(),
        }
    }

    /// Whether WebGPU has lost the device. If so, only a newly opened back end can run anything.
    pub fn is_lost(&self) -> bool {
        self.webgpu().is_some_and(WebGpu::is_lost)
    }

    /// GPU buffers made and not yet destroyed: 0 after a reset.
    #[allow(dead_code, reason = "tests use it")]
    pub fn live_gpu_buffers(&self) -> usize {
        self.webgpu().map_or(0, WebGpu::live_buffers)
    }

    fn webgpu(&self) -> Option<&WebGpu> {
        match self {
            AnyBackend::WebGpu(webgpu) => Some(webgpu),
            _ => None,
        }
    }
}

impl Backend for AnyBackend {
    fn submit(&mut self, work: Work) {
        match self {
            AnyBackend::Cpu(cpu) => cpu.submit(work),
            AnyBackend::WebGpu(webgpu) => webgpu.submit(work),
            AnyBackend::Dry(dry) => dry.submit(work),
        }
    }

    async fn settle(&mut self) -> WorkResults {
        match self {
            AnyBackend::Cpu(cpu) => cpu.settle().await,
            AnyBackend::WebGpu(webgpu) => webgpu.settle().await,
            AnyBackend::Dry(dry) => dry.settle().await,
        }
    }

    fn is_saturated(&self) -> bool {
        match self {
            AnyBackend::Cpu(cpu) => cpu.is_saturated(),
            AnyBackend::WebGpu(webgpu) => webgpu.is_saturated(),
            AnyBackend::Dry(dry) => dry.is_saturated(),
        }
    }
}
