//! The same kernels on wgpu alone: one bind group, one pass, one submit.

use wgpu::util::DeviceExt;

const WORKGROUP: u64 = 256;
const ROW_GROUPS: u64 = 32_768;

pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Gpu {
    pub fn open() -> Gpu {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).expect("there is an adapter");
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).expect("it gives a device");
        Gpu { device, queue }
    }

    /// `x` starts as ones and `y` as zeros, as in the program.
    pub fn axpy(&self, element: &str, floats: u64, rounds: u32) {
        let row = ROW_GROUPS * WORKGROUP;
        let wgsl = format!(
            "@group(0) @binding(0) var<uniform> a: f32;
            @group(0) @binding(1) var<storage, read_write> x: array<{element}>;
            @group(0) @binding(2) var<storage, read_write> y: array<{element}>;
            @compute @workgroup_size({WORKGROUP}) fn fill(@builtin(global_invocation_id) gid: vec3u) {{
                let i = gid.y * {row} + gid.x;
                if i < arrayLength(&y) {{ x[i] = {element}(a / 2.0); }}
            }}
            @compute @workgroup_size({WORKGROUP}) fn axpy(@builtin(global_invocation_id) gid: vec3u) {{
                let i = gid.y * {row} + gid.x;
                if i < arrayLength(&y) {{ y[i] = a * x[i] + y[i]; }}
            }}"
        );
        let groups = (if element == "f32" { floats } else { floats / 4 }).div_ceil(WORKGROUP);
        let groups = [groups.min(ROW_GROUPS) as u32, groups.div_ceil(ROW_GROUPS) as u32];
        self.run(&wgsl, &[2_f32.to_bits()], &[floats; 2], groups, &[("fill", 1), ("axpy", rounds)]);
    }

    /// Runs the library's own WGSL, without the back end's checks.
    pub fn gemm(&self, n: u32, rounds: u32) {
        let program = dagscope::lang::compile("use linalg").expect("the library compiles");
        let kernel = program.code.kernels.iter().find(|compiled| &*compiled.kernel.name == "gemm_tiles");
        let module = kernel.and_then(|compiled| compiled.kernel.module(&Default::default()).ok()).expect("it has gemm");
        let side = module.workgroup[0];
        let (groups, floats) = (n.div_ceil(8 * side), u64::from(n * n));
        let uniform = [groups * side, groups * side, 1, n, n, n, 0, 0];
        self.run(&module.wgsl, &uniform, &[floats; 3], [groups; 2], &[("main", rounds)]);
    }

    /// `arrays` are lengths in floats. `steps` are entry points, each with its number of dispatches.
    fn run(&self, wgsl: &str, uniform: &[u32], arrays: &[u64], [x, y]: [u32; 2], steps: &[(&str, u32)]) {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let (contents, usage) = (bytemuck::cast_slice(uniform), wgpu::BufferUsages::UNIFORM);
        let uniform =
            self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
        let array = |floats: &u64| {
            let usage = wgpu::BufferUsages::STORAGE;
            self.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: 4 * floats,
                usage,
                mapped_at_creation: false,
            })
        };
        let buffers: Vec<_> = [uniform].into_iter().chain(arrays.iter().map(array)).collect();

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for &(entry_point, count) in steps {
            self.bind(&mut pass, &module, entry_point, &buffers);
            (0..count).for_each(|_| pass.dispatch_workgroups(x, y, 1));
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).expect("the work ends");
    }

    fn bind(
        &self,
        pass: &mut wgpu::ComputePass,
        module: &wgpu::ShaderModule,
        entry_point: &str,
        buffers: &[wgpu::Buffer],
    ) {
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache: None,
        });
        let entry = |(binding, buffer): (u32, _)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::Buffer::as_entire_binding(buffer),
        };
        let (layout, entries) = (pipeline.get_bind_group_layout(0), (0..).zip(buffers).map(entry).collect::<Vec<_>>());
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
    }
}
