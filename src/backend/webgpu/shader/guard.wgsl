// Keeps a kernel inside its arrays and its loop budget. An invocation remembers its first fault, and reports it last.
// A fault ends the run, and nothing that is computed after it is ever read back.

// So that the module has every type that a word may be read as.
struct guard_Scalars { real: f32, whole: i32 }
var<private> guard_scalars: guard_Scalars;

var<private> guard_site: u32;
var<private> guard_detail: u32;
var<private> guard_iterations: u32;
var<workgroup> guard_halted: u32;

// Minima are kept as the maxima of complements, so that all zeros means no fault.
struct guard_Faults {
    launch: atomic<u32>,
    out_of_budget: atomic<u32>,
    // The least site and its least detail, for the sites that share each slot.
    slots: array<array<atomic<u32>, 2>, guard_slots>,
}

@group(0) @binding(0) var<uniform> guard_inputs: guard_Inputs;
@group(0) @binding(1) var<storage, read_write> guard_faults: guard_Faults;

fn guard_note(is_fault: bool, site: u32, detail: u32) {
    let is_first = is_fault & (guard_site == 0u);
    guard_site = select(guard_site, site, is_first);
    guard_detail = select(guard_detail, detail, is_first);
}

fn guard_index(index: u32, length: u32, site: u32) -> u32 {
    guard_note(index >= length, site, index);
    return select(0u, index, index < length);
}

fn guard_bad_free(twice: bool, address: u32) {
    guard_note(true, select(guard_unknown_block, guard_freed_block, twice), address);
}

// Counts an iteration, and says whether to leave the loop.
fn guard_repeat(is_done: bool, site: u32) -> bool {
    guard_iterations += u32(!is_done);
    guard_note(guard_iterations > guard_inputs.iteration_limit, site, 0u);
    return is_done | (guard_site != 0u);
}

// WGSL refuses a barrier that depends on a private variable, so there each loop leaves on a count of its own.
fn guard_repeat_together(is_done: bool, site: u32, count: u32) -> bool {
    _ = guard_repeat(is_done, site);
    return is_done | (count > guard_inputs.iteration_limit);
}

// Some drivers silently end every loop once a shader has looped too often. Then this one ends early too.
fn guard_probe_loops() {
    var count = 0u;
    loop {
        count++;
        if count >= guard_inputs.probe_length {
            break;
        }
    }
    guard_note(count * count < guard_inputs.probe_length, guard_cut_short, 0u);
}

// Whether an earlier launch has failed, or an invocation has used up its budget.
fn guard_is_halted() -> bool {
    return (atomicLoad(&guard_faults.launch) > ~guard_inputs.serial) | (atomicLoad(&guard_faults.out_of_budget) != 0u);
}

fn guard_is_group_halted(lid: vec3u) -> bool {
    if (lid.x | lid.y | lid.z) == 0u {
        guard_halted = u32(guard_is_halted());
    }
    return workgroupUniformLoad(&guard_halted) != 0u;
}

fn guard_report() {
    if guard_site == 0u {
        return;
    }
    if atomicMax(&guard_faults.launch, ~guard_inputs.serial) <= ~guard_inputs.serial {
        atomicMax(&guard_faults.slots[guard_site % guard_slots][0], ~guard_site);
        atomicMax(&guard_faults.slots[guard_site % guard_slots][1], ~guard_detail);
        atomicMax(&guard_faults.out_of_budget, u32(guard_iterations > guard_inputs.iteration_limit));
    }
}

// The kernel's own entry point takes this function's place.
fn guard_body(gid: vec3u, lid: vec3u, wid: vec3u) {}

@compute @workgroup_size(guard_size.x, guard_size.y, guard_size.z)
fn guard_main(@builtin(local_invocation_id) lid: vec3u, @builtin(workgroup_id) dispatched: vec3u) {
    var wid = dispatched;
    // A launch with too many groups along one axis is dispatched as rows of this length.
    if guard_inputs.fold != 0u {
        wid = vec3u(dispatched.y * guard_inputs.fold + dispatched.x, 0u, 0u);
        if wid.x >= guard_inputs.groups {
            return;
        }
        if guard_inputs.groups_x != guard_inputs.groups {
            let row = wid.x / guard_inputs.groups_x;
            wid = vec3u(wid.x % guard_inputs.groups_x, row % guard_inputs.groups_y, row / guard_inputs.groups_y);
        }
    }
    if guard_should_skip(lid) {
        return;
    }
    guard_body(wid * guard_size + lid, lid, wid);
    guard_finish();
    guard_report();
}
