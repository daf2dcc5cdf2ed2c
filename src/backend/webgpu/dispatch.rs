//! Encodes a launch.

use super::layout::{Layout, NOWHERE};
use super::pipeline::Pipeline;
use super::shader::guard;
use super::{Doubt, WebGpu, limits};
use crate::backend::{Argument, Fault, Launch, Span, StorageId};
use crate::kernel::ParameterKind;
use smallvec::SmallVec;
use std::num::NonZeroU64;
use std::rc::Rc;
use wgpu::{BindGroup, BindGroupEntry, BindingResource, BufferBinding};

const MAX_BIND_GROUPS: usize = 4096;

/// A pipeline, which lasts as long as the run, and the words that it binds.
pub type BindGroupKey = (*const Pipeline, SmallVec<[Span; 4]>);

impl WebGpu {
    pub(super) fn dispatch(&mut self, launch: &Launch, is_timed: bool) -> Result<Rc<Pipeline>, Fault> {
        let separated = self.separate_steering_arrays(launch)?;
        let launch = separated.as_ref().unwrap_or(launch);
        let layout = Layout::of(launch);
        let (groups, fold) = limits::dispatch(launch, &self.gpu.limits)?;
        let pipeline = match self.pipelines.find(launch, &layout.pattern) {
            Some(known) => known,
            None => {
                let (pipeline, verdict) = self.pipelines.compile(&self.gpu, launch, &layout.pattern)?;
                self.doubt(verdict, Doubt::Kernel(launch.clone()));
                pipeline
            }
        };
        let mut windows = SmallVec::<[Span; 4]>::new();
        for &used in &layout.extents {
            if used.storage == NOWHERE.storage && !self.storages.contains_key(&used.storage) {
                self.create(used.storage, used.len, 0, launch.line)?;
            }
            let words = (self.storages[&used.storage].size() / 4) as u32;
            windows.push(limits::window(launch, used, words, &self.gpu.limits)?);
        }
        let origins: SmallVec<[u32; 4]> = windows.iter().map(|window| window.start).collect();
        let serial = self.launches.len() as u32;
        let offset = self.batch.stage(&self.gpu, guard::inputs(launch, &layout, &origins, serial, fold));
        let bind_group = self.bind_group(&pipeline, windows);

        let timing = self.timer.as_mut().filter(|_| is_timed).and_then(|timer| timer.time(launch.command));
        let is_timed = timing.is_some();
        let pass = self.batch.pass(&self.gpu, timing);
        pass.set_pipeline(&pipeline.compute);
        pass.set_bind_group(0, &bind_group, &[offset]);
        pass.dispatch_workgroups(groups[0], groups[1], groups[2]);
        if is_timed {
            self.batch.end_pass();
        }
        Ok(pipeline)
    }

    /// An array that shares its storage with a written one is bound as writable, and WGSL then refuses a barrier that
    /// depends on its values. So such an array is read from a copy. None if there is no such array.
    fn separate_steering_arrays(&mut self, launch: &Launch) -> Result<Option<Launch>, Fault> {
        let arrays = || {
            launch.module.parameters.iter().enumerate().filter_map(|(position, parameter)| match parameter.kind {
                ParameterKind::Array(array) => Some((position, array.mode.writes() || array.atomic)),
                ParameterKind::Scalar(_) => None,
            })
        };
        let mut separated = None;
        for (position, _) in arrays().filter(|&(at, writable)| !writable && launch.module.steers_a_barrier(at)) {
            let from = launch.array(position);
            if !arrays().any(|(other, writable)| writable && launch.array(other).storage == from.storage) {
                continue;
            }
            let to = Span { storage: StorageId(NOWHERE.storage.0 - 1 - position as u64), start: 0, len: from.len };
            if self.storages.get(&to.storage).is_none_or(|kept| kept.size() < 4 * u64::from(to.len)) {
                self.storages.remove(&to.storage).into_iter().for_each(|small| self.batch.retire(small));
                self.bind_groups.clear();
                self.create(to.storage, to.len.max(1), 0, launch.line)?;
            }
            self.copy(to, from);
            separated.get_or_insert_with(|| launch.clone()).arguments[position] = Argument::Array(to);
        }
        Ok(separated)
    }

    fn bind_group(&mut self, pipeline: &Rc<Pipeline>, windows: SmallVec<[Span; 4]>) -> BindGroup {
        if self.bind_groups.len() > MAX_BIND_GROUPS {
            self.bind_groups.clear();
        }
        let create = |(_, windows): &BindGroupKey| {
            let own = [(&self.batch.inputs, 0, pipeline.input_bytes), (&self.faults, 0, self.faults.size())];
            let bytes = |words: u32| 4 * u64::from(words);
            let storages =
                windows.iter().map(|span| (&self.storages[&span.storage], bytes(span.start), bytes(span.len)));
            let entry = |(binding, (buffer, offset, size))| BindGroupEntry {
                binding,
                resource: BindingResource::Buffer(BufferBinding { buffer, offset, size: NonZeroU64::new(size) }),
            };
            let entries: Vec<_> = (0..).zip(own.into_iter().chain(storages)).map(entry).collect();
            let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &pipeline.layout, entries: &entries };
            self.gpu.device.create_bind_group(&descriptor)
        };
        self.bind_groups.entry((Rc::as_ptr(pipeline), windows)).or_insert_with_key(create).clone()
    }
}
