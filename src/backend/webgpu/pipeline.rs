//! Compiles each kernel once for each way in which its arrays are bound.

use super::device::{Gpu, Verdict};
use super::layout::{Layout, Pattern};
use super::limits;
use super::shader::{Checks, Shader, guard};
use crate::backend::{Fault, Launch};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use wgpu::{BindGroupLayoutEntry, BindingType, BufferBindingType};

/// Each edit of a kernel makes a new pipeline, so old ones must go at some point.
const MAX_KEPT: usize = 256;

pub struct Pipeline {
    pub compute: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    pub input_bytes: u64,
    pub checks: Checks,
}

#[derive(Default)]
pub struct Pipelines {
    by_module: FxHashMap<(u64, Pattern), Rc<Pipeline>>,
    /// Outlasts a run, since the next usually has the same kernels.
    by_text: FxHashMap<(String, Pattern), Rc<Pipeline>>,
}

impl Pipelines {
    pub fn find(&mut self, launch: &Launch, pattern: &Pattern) -> Option<Rc<Pipeline>> {
        let key = (launch.module.id, pattern.clone());
        if let Some(known) = self.by_module.get(&key) {
            return Some(known.clone());
        }
        let known = self.by_text.get(&(launch.module.wgsl.clone(), pattern.clone()))?;
        self.by_module.insert(key, known.clone());
        Some(known.clone())
    }

    pub fn compile(&mut self, gpu: &Gpu, launch: &Launch, pattern: &Pattern) -> Result<(Rc<Pipeline>, Verdict), Fault> {
        let module = &launch.module;
        limits::check_kernel(launch, pattern, &gpu.limits)?;
        let shader = build(gpu, launch, pattern)?;
        let input_bytes = guard::input_bytes(module, pattern);
        let (pipeline, verdict) =
            gpu.catching(wgpu::ErrorFilter::Validation, || create(gpu, shader, pattern, input_bytes));
        let pipeline = Rc::new(pipeline);
        self.by_text.insert((module.wgsl.clone(), pattern.clone()), pipeline.clone());
        Ok((pipeline, verdict))
    }

    /// With `trusts`, the run has shown that its pipelines are valid.
    pub fn end_run(&mut self, trusts: bool) {
        self.by_module.clear();
        if !trusts || self.by_text.len() > MAX_KEPT {
            self.by_text.clear();
        }
    }
}

fn build(gpu: &Gpu, launch: &Launch, pattern: &Pattern) -> Result<Shader, Fault> {
    let has_room = limits::workgroup_bytes(&launch.module) + 16 <= gpu.limits.max_compute_workgroup_storage_size;
    Shader::build(&launch.module, pattern, has_room).map_err(|error| {
        let causes = std::iter::successors(Some(&*error), |&error| error.source());
        refusal(launch, None, &causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    })
}

fn create(gpu: &Gpu, Shader { wgsl, checks }: Shader, pattern: &Pattern, input_bytes: u64) -> Pipeline {
    let entry = |(binding, ty)| BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: BindingType::Buffer { ty, has_dynamic_offset: ty == BufferBindingType::Uniform, min_binding_size: None },
        count: None,
    };
    let storages =
        pattern.bindings.iter().map(|binding| BufferBindingType::Storage { read_only: !binding.is_writable });
    let types =
        [BufferBindingType::Uniform, BufferBindingType::Storage { read_only: false }].into_iter().chain(storages);
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    let layout =
        gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
    let groups =
        wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };

    let source = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(wgsl.into()) };
    let checked_here =
        wgpu::ShaderRuntimeChecks { bounds_checks: false, force_loop_bounding: false, ..Default::default() };
    // SAFETY: the shader checks each index and bounds each loop itself. wgpu's own checks would only repeat that.
    let module = unsafe { gpu.device.create_shader_module_trusted(source, checked_here) };
    let compute = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&gpu.device.create_pipeline_layout(&groups)),
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    Pipeline { compute, layout, input_bytes, checks }
}

/// Says why the adapter refused a kernel. Its message is about the rewritten shader, so it is asked again about the
/// module's own WGSL, in which each place leads back to the user's text.
pub async fn explain_refusal(gpu: &Gpu, launch: &Launch, error: &wgpu::Error) -> Fault {
    if let Some(first) = first_error(gpu, &launch.module.wgsl).await {
        return refusal(launch, first.location.map(|location| location.offset as usize), &first.message);
    }
    // A native error holds no cause, so the rewritten shader is compiled again for that.
    let rewritten = match build(gpu, launch, &Layout::of(launch).pattern) {
        Ok(shader) => first_error(gpu, &shader.wgsl).await,
        Err(fault) => return fault,
    };
    refusal(launch, None, &rewritten.map_or_else(|| error.to_string(), |first| first.message))
}

async fn first_error(gpu: &Gpu, wgsl: &str) -> Option<wgpu::CompilationMessage> {
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    let compile = || gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let (module, _expected) = gpu.catching(wgpu::ErrorFilter::Validation, compile);
    let messages = module.get_compilation_info().await.messages;
    messages.into_iter().find(|message| message.message_type == wgpu::CompilationMessageType::Error)
}

fn refusal(launch: &Launch, offset: Option<usize>, cause: &str) -> Fault {
    let help = if cause.contains("uniform control flow") {
        "; every invocation of a workgroup must reach a barrier, so move it out of the `if` or loop, and do not \
         `return` before it"
    } else {
        ""
    };
    Fault::in_text(launch, offset, format!("WebGPU refused kernel `{}`: {}{help}", launch.module.name, cause.trim()))
}
