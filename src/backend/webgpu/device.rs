//! Opens a WebGPU device, and hears of its errors.

use crate::backend::Unavailable;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};

/// The error, if any, that some calls gave. A browser tells only later.
pub type Verdict = Pin<Box<dyn Future<Output = Option<wgpu::Error>>>>;

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    pub name: String,
    /// Why the device was lost.
    pub loss: Arc<OnceLock<String>>,
    /// The first error outside any scope since [`Gpu::forget_errors`].
    pub error: Arc<OnceLock<(bool, String)>>,
}

impl Gpu {
    pub async fn open(wants_timestamps: bool) -> Result<Gpu, Unavailable> {
        // Debugging aids would slow every call, and load the driver's validation layers where they are installed.
        let flags = wgpu::InstanceFlags::empty();
        let descriptor = wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
        let instance = wgpu::Instance::new(descriptor.with_env());
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let adapter = instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() });
        let adapter = adapter.await.map_err(|_| Unavailable("no WebGPU adapter was found".into()))?;

        let wanted = if wants_timestamps { wgpu::Features::TIMESTAMP_QUERY } else { wgpu::Features::empty() };
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let refused = |error| Unavailable(format!("the WebGPU adapter gave no device: {error}"));
        #[cfg(target_arch = "wasm32")]
        let _trimming = super::browser_limits::KnownLimitsOnly::begin();
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(refused)?;

        let loss = Arc::<OnceLock<String>>::default();
        let heard = loss.clone();
        device.set_device_lost_callback(move |_, reason| drop(heard.set(reason)));
        let name = Some(adapter.get_info().name).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| "unnamed adapter".into());
        let mut gpu = Gpu { limits: device.limits(), device, queue, name, loss, error: Arc::default() };
        gpu.forget_errors();
        Ok(gpu)
    }

    pub fn forget_errors(&mut self) {
        self.error = Arc::default();
        let heard = self.error.clone();
        self.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            heard.get_or_init(|| (matches!(error, wgpu::Error::OutOfMemory { .. }), error.to_string()));
        }));
    }

    /// Makes `calls`, and catches the first error of this kind that they give.
    pub fn catching<T>(&self, filter: wgpu::ErrorFilter, calls: impl FnOnce() -> T) -> (T, Verdict) {
        let scope = self.device.push_error_scope(filter);
        (calls(), Box::pin(scope.pop()))
    }

    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// Natively, blocks until the GPU is idle and every callback has run. A browser runs them by itself.
    pub fn drive(&self) {
        #[cfg(not(target_arch = "wasm32"))]
        if let Err(error) = self.device.poll(wgpu::PollType::wait_indefinitely()) {
            self.loss.get_or_init(|| error.to_string());
        }
    }
}

impl Drop for Gpu {
    /// In a browser, dropping alone frees nothing.
    fn drop(&mut self) {
        self.drive();
        self.device.destroy();
    }
}
