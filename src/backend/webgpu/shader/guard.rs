//! The WGSL that is put around a kernel, and the layout of the words that go to it and come back.

use crate::backend::Launch;
use crate::backend::webgpu::layout::{Layout, Pattern};
use crate::kernel::{Module, ParameterKind};
use std::fmt::Write;

const GUARD: &str = include_str!("guard.wgsl");
const PREFIX: &str = "guard_";
const SLOTS: usize = 127;
pub const FAULT_WORDS: usize = 2 + 2 * SLOTS;
/// The uniform and the fault record come before the storages.
pub const FIRST_STORAGE_BINDING: u32 = 2;
/// The names of the sites that `guard.wgsl` itself reports, in the order of their numbers, which start at 1.
pub const OWN_SITES: [&str; 3] = ["unknown_block", "freed_block", "cut_short"];
const INPUTS: [&str; 7] = ["serial", "iteration_limit", "probe_length", "fold", "groups", "groups_x", "groups_y"];

/// What a kernel has that decides how it is guarded.
#[derive(Clone, Copy)]
pub struct Traits {
    pub has_loops: bool,
    pub has_barriers: bool,
    /// Whether the adapter has workgroup memory left for one more variable.
    pub has_room: bool,
}

/// A prefix for the guard's names that no name in the kernel has.
pub fn prefix(module: &Module) -> String {
    let candidates = (0..).map(|number| format!("guard{number}_"));
    candidates.into_iter().find(|prefix| !module.wgsl.contains(prefix)).unwrap_or_default()
}

pub fn wgsl(module: &Module, pattern: &Pattern, traits: Traits, prefix: &str) -> String {
    let mut text = String::from(GUARD);
    declare(&mut text, module, pattern, traits).expect("writing to a string cannot fail");
    text.replace(PREFIX, prefix)
}

fn declare(text: &mut String, module: &Module, pattern: &Pattern, traits: Traits) -> std::fmt::Result {
    // It starts as the module's own uniform does, and so can take its place.
    write!(text, "struct guard_Inputs {{ range: vec3u, ")?;
    for (position, parameter) in module.parameters.iter().enumerate() {
        if let ParameterKind::Scalar(element) = parameter.kind {
            write!(text, "scalar{position}: {element}, ")?;
        }
    }
    INPUTS.iter().try_for_each(|name| write!(text, "{name}: u32, "))?;
    (0..pattern.views.len()).try_for_each(|view| write!(text, "start{view}: u32, length{view}: u32, "))?;
    writeln!(text, "}}")?;

    for (binding, number) in pattern.bindings.iter().zip(FIRST_STORAGE_BINDING..) {
        let (access, element) = (if binding.is_writable { "read_write" } else { "read" }, binding.form.wgsl());
        writeln!(text, "@group(0) @binding({number}) var<storage, {access}> guard_storage{number}: array<{element}>;")?;
    }
    for view in 0..pattern.views.len() {
        writeln!(text, "fn guard_start{view}() -> u32 {{ return guard_inputs.start{view}; }}")?;
        writeln!(text, "fn guard_length{view}() -> u32 {{ return guard_inputs.length{view}; }}")?;
    }
    (1..).zip(OWN_SITES).try_for_each(|(number, name)| writeln!(text, "const guard_{name} = {number}u;"))?;
    let [x, y, z] = module.workgroup;
    writeln!(text, "const guard_size = vec3u({x}, {y}, {z});\nconst guard_slots = {SLOTS}u;")?;

    // Only loops can make it slow to run on after a fault.
    let should_skip = match traits {
        Traits { has_loops: true, has_barriers: false, .. } => "guard_is_halted()",
        Traits { has_loops: true, has_room: true, .. } => "guard_is_group_halted(lid)",
        _ => "false",
    };
    writeln!(text, "fn guard_should_skip(lid: vec3u) -> bool {{ return {should_skip}; }}")?;
    writeln!(text, "fn guard_finish() {{ {} }}", if traits.has_loops { "guard_probe_loops();" } else { "" })
}

/// The size of the uniform, in bytes.
pub fn input_bytes(module: &Module, pattern: &Pattern) -> u64 {
    let scalars = module.parameters.iter().filter(|parameter| matches!(parameter.kind, ParameterKind::Scalar(_)));
    (4 * (3 + scalars.count() + INPUTS.len() + 2 * pattern.views.len()) as u64).next_multiple_of(16)
}

/// The uniform's words. `origins` are the words of each storage at which its binding starts.
pub fn inputs<'a>(
    launch: &'a Launch,
    layout: &'a Layout,
    origins: &'a [u32],
    serial: u32,
    fold: u32,
) -> impl Iterator<Item = u32> + 'a {
    let [x, y, z] = launch.groups();
    let own: [u32; INPUTS.len()] = [serial, launch.iteration_limit, 8, fold, x.wrapping_mul(y).wrapping_mul(z), x, y];
    let views = layout.pattern.views.iter().enumerate().flat_map(|(position, view)| {
        let start = layout.slices[position].start - origins[view.binding];
        [start / layout.pattern.bindings[view.binding].form.lanes, layout.length(position)]
    });
    launch
        .over
        .into_iter()
        .chain(launch.arguments.iter().filter_map(|argument| argument.scalar()))
        .chain(own)
        .chain(views)
}

/// A fault as the GPU recorded it.
pub struct RecordedFault {
    pub serial: u32,
    pub site: u32,
    /// The index or the address at fault.
    pub detail: u32,
}

impl RecordedFault {
    pub fn read(words: &[u32]) -> Option<RecordedFault> {
        let slot = words[2..].chunks(2).max_by_key(|slot| slot[0]).filter(|slot| slot[0] != 0)?;
        Some(RecordedFault { serial: !words[0], site: !slot[0], detail: !slot[1] })
    }
}
