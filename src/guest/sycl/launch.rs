//! Kernels: their names, how an index space becomes a grid, and how their accessors get the device's addresses.

use super::Objects;
use super::devices::Limits;
use super::failure::{Attempt, Errc, throw};
use super::queues::QueueEntry;
use super::structs::{Action, Binding, CommandGroup, Requirement, valid};
use crate::guest::Call;
use crate::guest::device::{Entry, Kernel, Kernels, Launch};
use crate::model::{Bytes, Mode, Name};
use crate::runtime::{GuestKernel, GuestLaunch, KernelRun, KernelStart, Result, Slice, Submission};
use std::mem::offset_of;
use std::rc::Rc;

/// The work-group size that Dagscope picks for a plain range.
const USUAL_GROUP: u32 = 256;
/// DPC++ has this limit too, unless it is told otherwise.
const MOST_ITEMS: u128 = i32::MAX as u128;
const MOST_CAPTURED_BYTES: u32 = 64 << 10;

/// A kernel's SYCL name or its function object's, and for anything else the handler's function.
pub fn label(call: &Call, group: &CommandGroup, action: Action) -> Result<Name> {
    let signature = if group.name == 0 { String::new() } else { call.read_string(group.name)? };
    let function = match action {
        Action::None => "no action",
        Action::SingleTask => "single_task",
        Action::RangeKernel | Action::NdRangeKernel => "parallel_for",
        Action::HierarchicalKernel => "parallel_for_work_group",
        Action::HostTask => "host_task",
        Action::Copy => "copy",
        Action::Fill => "fill",
        Action::Prefetch => "prefetch",
        Action::UpdateHost => "update_host",
        Action::Barrier | Action::WaitForEvents => "barrier",
    };
    Ok(type_name(&signature).unwrap_or(function).into())
}

/// The type in `... [Name = type]`, without the scopes around it. A lambda has none.
fn type_name(signature: &str) -> Option<&str> {
    let name = signature.split_once("[Name = ")?.1.strip_suffix(']')?;
    let (mut depth, mut start) = (0, 0);
    for (place, character) in name.char_indices() {
        match character {
            '<' | '(' => depth += 1,
            '>' | ')' => depth -= 1,
            ':' if depth == 0 => start = place + 1,
            _ => {}
        }
    }
    let name = &name[start..];
    let has_lambda_argument = name.contains("(lambda");
    Some(if has_lambda_argument { name.split('<').next()? } else { name }).filter(|name| !name.starts_with('('))
}

pub fn kernel(
    call: &Call,
    on: &QueueEntry,
    group: &CommandGroup,
    action: Action,
    label: Name,
    requirements: &[Requirement],
    buffers: Vec<(Slice, Mode)>,
) -> Attempt<Submission<'static>> {
    let dimensions = valid(call, Some(group.dimensions as usize).filter(|count| (1..=3).contains(count)))?;
    let (grid, block) = shape(action, &group.global[..dimensions], &group.local[..dimensions], on.limits)?;
    let has_groups = matches!(action, Action::NdRangeKernel | Action::HierarchicalKernel);
    let dynamic_shared = if has_groups { group.local_bytes } else { 0 };
    if dynamic_shared > on.limits.local_memory {
        let (wanted, most) = (Bytes(dynamic_shared.into()), Bytes(on.limits.local_memory.into()));
        let message = format!("the local accessors take {wanted} in each work-group, and the device has {most}");
        return throw(Errc::MemoryAllocation, message);
    }
    if group.data_bytes > MOST_CAPTURED_BYTES {
        let (wanted, most) = (Bytes(group.data_bytes.into()), Bytes(MOST_CAPTURED_BYTES.into()));
        let message = format!("the kernel's captures and reductions take {wanted}, and the limit is {most}");
        return throw(Errc::KernelArgument, message);
    }
    let arguments = call.read_bytes(group.data, group.data_bytes)?;
    let accessors = find_accessors(call, &arguments, requirements, has_groups)?;
    let launch = Launch {
        entry: Entry::Table(group.entry),
        label: label.clone(),
        arguments,
        grid,
        block,
        dynamic_shared,
        cooperative: false,
        heap_bytes: None,
    };
    let kernel = Kernels::of(&call.guest()).kernel(call.host(), on.queue.device(), launch)?;
    let kernel = Rc::new(BoundKernel { kernel, accessors });
    Ok(Submission::GuestLaunch(GuestLaunch { name: label, grid, block, buffers, kernel }))
}

/// The grid and the block. An empty index space gets one thread, which does nothing but finish the reductions.
fn shape(action: Action, global: &[u32], local: &[u32], limits: Limits) -> Attempt<([u32; 3], [u32; 3])> {
    let count = |sizes: &[u32]| sizes.iter().map(|&size| u128::from(size)).product::<u128>();
    let axes = |sizes: &[u32]| [1, 2, 3].map(|back| sizes.len().checked_sub(back).map_or(1, |place| sizes[place]));
    if count(global) == 0 {
        return Ok(([1; 3], [1; 3]));
    }
    if count(global) > MOST_ITEMS {
        return throw(Errc::NdRange, format!("a kernel can have at most {MOST_ITEMS} work-items, and this has more"));
    }
    let most = limits.work_group_size;
    if action != Action::RangeKernel && !(1..=most.into()).contains(&count(local)) {
        let message = format!("a work-group has from 1 to {most} work-items on this device, not {}", count(local));
        return throw(Errc::NdRange, message);
    }
    let block = match action {
        Action::NdRangeKernel => {
            if let Some(d) = (0..global.len()).find(|&d| !global[d].is_multiple_of(local[d])) {
                let place = if global.len() > 1 { format!(" in dimension {d}") } else { String::new() };
                let (whole, part) = (global[d], local[d]);
                let message = format!("the global size {whole} is not a multiple of the work-group size {part}{place}");
                return throw(Errc::NdRange, message);
            }
            axes(local)
        }
        Action::RangeKernel => {
            let mut room = USUAL_GROUP.min(most);
            axes(global).map(|size| {
                let side = size.min(room);
                room /= side;
                side
            })
        }
        _ => [1; 3],
    };
    let sizes = axes(global);
    Ok(([0, 1, 2].map(|axis| sizes[axis].div_ceil(block[axis])), block))
}

/// An accessor among a kernel's captures.
struct Captured {
    /// Where its pointer is in the captures.
    place: usize,
    /// Which of the launch's buffers it is of.
    buffer: usize,
    /// How far its first element is from the first byte that this launch requires of the buffer.
    offset: u32,
}

fn find_accessors(
    call: &Call,
    captures: &[u8],
    requirements: &[Requirement],
    has_groups: bool,
) -> Attempt<Vec<Captured>> {
    let mut found = Vec::new();
    for (place, bytes) in captures.windows(size_of::<Binding>()).enumerate().step_by(align_of::<Binding>()) {
        let binding: Binding = bytemuck::pod_read_unaligned(bytes);
        if binding.mark != Binding::MARK || (binding.buffer == 0 && has_groups) {
            continue;
        }
        if binding.buffer == 0 {
            return throw(Errc::KernelArgument, "only a kernel over an nd_range can use a local_accessor");
        }
        let Some(buffer) = requirements.iter().position(|wanted| wanted.buffer == binding.buffer) else {
            let message =
                "the kernel captures an accessor that its command group does not require. Pass it to `require`";
            return throw(Errc::KernelArgument, message);
        };
        let host_copy = call.state::<Objects>().buffers.get(call, binding.buffer)?.host_copy;
        let offset = binding.data.wrapping_sub(host_copy).wrapping_sub(requirements[buffer].offset);
        found.push(Captured { place: place + offset_of!(Binding, data), buffer, offset });
    }
    Ok(found)
}

struct BoundKernel {
    kernel: Rc<Kernel>,
    accessors: Vec<Captured>,
}

impl GuestKernel for BoundKernel {
    fn run(self: Rc<Self>, start: KernelStart) -> KernelRun {
        let mut kernel = Kernel::clone(&self.kernel);
        for &Captured { place, buffer, offset } in &self.accessors {
            let address = (start.buffers[buffer] as u32).wrapping_add(offset);
            kernel.launch.arguments[place..place + 4].copy_from_slice(&address.to_le_bytes());
        }
        Rc::new(kernel).run(start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_is_named_by_its_type_alone() {
        let name = |of: &str| type_name(&format!("const char *f() [Name = {of}]")).map(String::from);
        assert_eq!(name("Add").as_deref(), Some("Add"));
        assert_eq!(name("(anonymous namespace)::steps::Scale<ns::T, 2>").as_deref(), Some("Scale<ns::T, 2>"));
        assert_eq!(name("Apply<(lambda at /program/a.cpp:3:9)>").as_deref(), Some("Apply"));
        assert_eq!(name("(lambda at /program/a.cpp:3:9)"), None);
    }

    #[test]
    fn the_last_dimension_is_the_first_axis() {
        let limits = Limits { work_group_size: 1024, local_memory: 0 };
        assert_eq!(shape(Action::RangeKernel, &[1000, 10], &[0, 0], limits).unwrap(), ([1, 40, 1], [10, 25, 1]));
        assert_eq!(shape(Action::NdRangeKernel, &[8, 64], &[2, 16], limits).unwrap(), ([4, 4, 1], [16, 2, 1]));
    }
}
