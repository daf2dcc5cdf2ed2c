//! What an adapter cannot do, found before WebGPU would refuse it in words of its own.

use super::layout::Pattern;
use crate::backend::{Fault, Launch, Span};
use crate::kernel::Module;
use crate::model::{Bytes, Code};
use naga::AddressSpace;
use wgpu::Limits;

fn excess(launch: &Launch, needs: String, allowed: impl std::fmt::Display) -> Fault {
    let message = format!(
        "kernel `{}` needs {needs}, past this adapter's limit of {allowed}; make it smaller, or use the `cpu` back end",
        launch.module.name
    );
    Fault::in_launch(Code::Limit, launch, &[], message)
}

/// As WebGPU counts it: each variable takes a multiple of 16 bytes.
pub fn workgroup_bytes(module: &Module) -> u32 {
    let (ir, uses) = (&module.ir, module.info.get_entry_point(0));
    let globals = ir.global_variables.iter().filter(|&(handle, _)| !uses[handle].is_empty());
    let in_workgroup = globals.filter(|(_, global)| global.space == AddressSpace::WorkGroup);
    in_workgroup.map(|(_, global)| ir.types[global.ty].inner.size(ir.to_ctx()).next_multiple_of(16)).sum()
}

pub fn check_kernel(launch: &Launch, pattern: &Pattern, limits: &Limits) -> Result<(), Fault> {
    let [x, y, z] = launch.module.workgroup;
    let needs = [
        (x * y * z, limits.max_compute_invocations_per_workgroup, "invocations in a workgroup"),
        (x, limits.max_compute_workgroup_size_x, "invocations along a workgroup's x axis"),
        (y, limits.max_compute_workgroup_size_y, "invocations along a workgroup's y axis"),
        (z, limits.max_compute_workgroup_size_z, "invocations along a workgroup's z axis"),
        (workgroup_bytes(&launch.module), limits.max_compute_workgroup_storage_size, "bytes of workgroup memory"),
        // The fault record takes one binding.
        (pattern.bindings.len() as u32, limits.max_storage_buffers_per_shader_stage - 1, "distinct arrays"),
    ];
    if let Some((needed, allowed, what)) = needs.into_iter().find(|(needed, allowed, _)| needed > allowed) {
        return Err(excess(launch, format!("{needed} {what}"), allowed));
    }
    let mut atomics = pattern.views.iter().filter(|view| view.form.atomic);
    if atomics.any(|view| view.form != pattern.bindings[view.binding].form) {
        return Err(excess(launch, "2 atomic types in one allocation".into(), 1));
    }
    Ok(())
}

/// The words to bind of a storage that has `words`, given those that the launch uses.
pub fn window(launch: &Launch, used: Span, words: u32, limits: &Limits) -> Result<Span, Fault> {
    let allowed = limits.max_storage_buffer_binding_size;
    if 4 * u64::from(words) <= allowed {
        return Ok(Span { start: 0, len: words, ..used });
    }
    let start = used.start - used.start % (limits.min_storage_buffer_offset_alignment / 4).max(4);
    let len = used.start + used.len - start;
    if 4 * u64::from(len) > allowed {
        return Err(excess(launch, format!("an array of {}", Bytes(4 * u64::from(len))), Bytes(allowed)));
    }
    Ok(Span { start, len, ..used })
}

/// The groups to dispatch, and the length of their rows if the launch had to be folded into them.
pub fn dispatch(launch: &Launch, limits: &Limits) -> Result<([u32; 3], u32), Fault> {
    let (groups, longest) = (launch.groups(), limits.max_compute_workgroups_per_dimension.min(u16::MAX.into()));
    if groups.iter().all(|&count| count <= longest) {
        return Ok((groups, 0));
    }
    let (total, allowed) = (groups.map(u128::from).iter().product::<u128>(), longest * longest);
    if total > allowed.into() {
        return Err(excess(launch, format!("{total} workgroups"), allowed));
    }
    let rows = (total as u32).div_ceil(longest);
    let fold = (total as u32).div_ceil(rows);
    Ok(([fold, rows, 1], fold))
}
