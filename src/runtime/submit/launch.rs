//! Launches of WGSL kernels, whose slices and modes are known beforehand.

use super::{Argument, Options, Submission, WgslLaunch};
use crate::kernel::{Kernel, Module, ParameterKind};
use crate::log::{CommandKind, Event};
use crate::model::{Code, DeviceId, Finding, Mode, Place, ThreadId};
use crate::runtime::buffer::Use;
use crate::runtime::draft::Draft;
use crate::runtime::execution::{Effect, LaunchEffect, Operand};
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, Host, Queue, Result, TouchKind};
use smallvec::SmallVec;
use std::rc::Rc;

/// Invocations in one launch that really runs.
const MOST_INVOCATIONS: u64 = 1 << 32;

impl Host {
    /// Submits a kernel. `over` defaults to the length of the first array that it writes.
    pub async fn launch(
        &self,
        queue: &Queue,
        kernel: &Kernel,
        arguments: &[Argument],
        over: Option<[u64; 3]>,
        options: &Options,
    ) -> Result<Command> {
        self.submit(queue, &Submission::Launch(WgslLaunch { kernel, arguments, over }), options).await
    }
}

impl Simulation {
    pub(crate) fn launch(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        WgslLaunch { kernel, arguments, over }: WgslLaunch,
        options: &Options,
    ) -> Result<Command> {
        let (device, site) = (queue.device(), self.threads[thread].site);
        let fail = |(code, message): (Code, String)| Box::new(Finding::new(code, site.line, message));
        let module =
            kernel.module(&self.devices[device].spec.target).map_err(|error| fail((error.code, error.message)))?;
        check_arguments(&module, arguments).map_err(fail)?;
        let over = launch_size(&module, arguments, over).map_err(fail)?;
        let invocations = over.iter().fold(1, |product: u64, &side| product.saturating_mul(side.into()));
        if invocations > MOST_INVOCATIONS && self.store.borrow().moves_data {
            return Err(fail((
                Code::Limit,
                format!("the limit for one launch is 2^32 invocations, and this has {over:?}"),
            )));
        }
        let mut uses: SmallVec<[Use; 4]> = SmallVec::new();
        let mut loads: SmallVec<[bool; 8]> = SmallVec::new();
        for ((parameter, usage), argument) in module.parameters.iter().zip(&module.usage).zip(arguments) {
            if let (ParameterKind::Array(array), Argument::Array(slice)) = (parameter.kind, argument) {
                self.devices.check_reach(self.dialect, device, slice, site.line)?;
                let covers = invocations > 0 && u64::from(over[0]) * u64::from(array.lanes) >= slice.len();
                uses.push(Use {
                    slice,
                    mode: array.mode,
                    stores: usage.stores,
                    overwrites: usage.overwrites && !usage.loads && covers,
                });
                loads.push(usage.loads && array.mode != Mode::NoInit);
            }
        }
        let place = Place::Device(device);
        let claims =
            self.require(thread, place, &uses, self.devices[device].heap_request().filter(|_| module.uses_heap))?;
        let mut heap = None;
        if module.uses_heap {
            self.ensure_heap(device, site)?;
            heap = self.devices[device].heap.as_ref().map(|(heap, _)| Box::new(heap.clone()));
        }
        self.note_first_load(thread, device, &module);

        let mut draft = Draft::new(CommandKind::Kernel { over, workgroup: module.workgroup }, place);
        draft.name = (self.log.recording || options.fail).then(|| module.name.clone());
        let bytes = uses.iter().fold(0, |sum: u64, it| sum.saturating_add(it.slice.bytes()));
        draft.cost = self.costs().compute_cost(device, bytes, invocations);
        // What it only reads comes first, so that an array passed twice is not taken for overwritten unread.
        for overwrites in [false, true] {
            for (it, &loads) in uses.iter().zip(&loads).filter(|(it, _)| it.overwrites == overwrites) {
                let kind = TouchKind::Kernel { writes: it.mode.writes(), loads };
                self.declare(&mut draft, it, Some(0..it.slice.bytes()), kind, site.line);
            }
        }
        let operand = |(parameter, argument): (&crate::kernel::Parameter, &Argument)| match (parameter.kind, argument) {
            (_, Argument::Scalar(bits)) => Operand::Scalar(*bits),
            (ParameterKind::Array(array), Argument::Array(slice)) if array.mode.writes() => {
                Operand::Written(slice.view_at(place).words())
            }
            (_, Argument::Array(slice)) => Operand::Read(slice.view_at(place).words()),
        };
        let mut operands = SmallVec::with_capacity(arguments.len());
        module.parameters.iter().zip(arguments).for_each(|pair| operands.push(operand(pair)));
        draft.effect = Effect::Launch(Box::new(LaunchEffect { module, over, operands, heap }));
        Ok(self.enqueue(thread, queue, options, &mut draft, &uses, &claims))
    }

    fn note_first_load(&mut self, thread: ThreadId, device: DeviceId, module: &Rc<Module>) {
        if self.log.recording && !self.devices[device].loaded.contains(&module.id) {
            let compiled = self.devices.iter().all(|other| !other.loaded.contains(&module.id));
            self.devices[device].loaded.insert(module.id);
            self.log.push(Event::KernelLoaded { thread, kernel: module.name.clone(), device, compiled });
        }
    }
}

type Refusal = (Code, String);

fn check_arguments(module: &Module, arguments: &[Argument]) -> std::result::Result<(), Refusal> {
    let (kernel, wanted) = (&module.name, module.parameters.len());
    if arguments.len() != wanted {
        return Err((Code::Type, format!("kernel `{kernel}` takes {wanted} arguments, not {}", arguments.len())));
    }
    for (parameter, argument) in module.parameters.iter().zip(arguments) {
        let (code, problem) = match (parameter.kind, argument) {
            (ParameterKind::Scalar(_), Argument::Scalar(_)) => continue,
            (ParameterKind::Scalar(element), _) => (Code::Type, format!("is one {element}, but it was given memory")),
            (ParameterKind::Array(_), Argument::Scalar(_)) => {
                (Code::Type, "is an array, but it was given a number".into())
            }
            (ParameterKind::Array(array), Argument::Array(slice)) if array.element != slice.element() => (
                Code::Type,
                format!("is an array of {}, but {} holds {}", array.element, slice.memory().label(), slice.element()),
            ),
            (ParameterKind::Array(array), Argument::Array(slice))
                if array.lanes > 1 && slice.len() % u64::from(array.lanes) != 0 =>
            {
                (
                    Code::InvalidValue,
                    format!("takes vectors of {}, but {} elements do not fill whole ones", array.lanes, slice.len()),
                )
            }
            _ => continue,
        };
        return Err((code, format!("parameter `{}` of kernel `{kernel}` {problem}", parameter.name)));
    }
    Ok(())
}

fn launch_size(
    module: &Module,
    arguments: &[Argument],
    over: Option<[u64; 3]>,
) -> std::result::Result<[u32; 3], Refusal> {
    let kernel = &module.name;
    let first_written = || {
        module.parameters.iter().zip(arguments).find_map(|(parameter, argument)| match (parameter.kind, argument) {
            (ParameterKind::Array(array), Argument::Array(slice)) if array.mode.writes() => {
                Some([slice.len() / u64::from(array.lanes), 1, 1])
            }
            _ => None,
        })
    };
    let Some(over) = over.or_else(first_written) else {
        return Err((Code::InvalidValue, format!("kernel `{kernel}` writes no array, so its launch needs `over:`")));
    };
    if let Some(side) = over.iter().find(|&&side| side > u32::MAX.into()) {
        return Err((
            Code::Limit,
            format!("a kernel's indices are `u32`, so the limit for `over` is {}, not {side}", u32::MAX),
        ));
    }
    let over = over.map(|side| side as u32);
    if module.declares_workgroup && over.iter().zip(module.workgroup).any(|(side, group)| side % group != 0) {
        let message = format!(
            "kernel `{kernel}` has workgroups of {:?}, so `over` must be a multiple of that, not {over:?}",
            module.workgroup
        );
        return Err((Code::InvalidValue, message));
    }
    Ok(over)
}
