//! The functions that Dagscope supplies, or whose cost it knows, and which others a kernel can reach.

use super::sites::{Operations, Service, Wait};
use crate::guest::device::tables;
use crate::guest::rewrite::edit;
use rustc_hash::{FxHashMap, FxHashSet};
use walrus::ir::Instr;
use walrus::{FunctionId, FunctionKind, Module};

#[derive(Clone, Copy)]
pub enum Callee {
    /// Part of the kernel, and traced like the rest.
    Own,
    /// Touches no memory of the program's.
    Maths(Operations),
    /// Reads a word of the tables. The argument, if there is one, counts words from here.
    Word(u32),
    DynamicShared,
    BlockScratch,
    Wait(Wait),
    AtomicBegin,
    AtomicCommit {
        is_sum: bool,
    },
    Fence,
    Service(Service),
}

pub fn name_of(module: &Module, id: FunctionId) -> &str {
    let function = module.funcs.get(id);
    match &function.kind {
        FunctionKind::Import(imported) => &module.imports.get(imported.import).name,
        _ => function.name.as_deref().unwrap_or_default(),
    }
}

pub fn identify(module: &Module, id: FunctionId) -> Callee {
    let name = name_of(module, id);
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match name {
        "dagscope_thread_index" => Callee::Word(tables::THREAD_INDEX),
        "dagscope_block_index" => Callee::Word(tables::BLOCK_INDEX),
        "dagscope_block_size" => Callee::Word(tables::BLOCK_SIZE),
        "dagscope_grid_size" => Callee::Word(tables::GRID_SIZE),
        "dagscope_warp_size" => Callee::Word(tables::WARP_SIZE),
        "dagscope_dynamic_shared" => Callee::DynamicShared,
        "dagscope_block_scratch" => Callee::BlockScratch,
        "dagscope_barrier" => Callee::Wait(Wait::Barrier),
        "dagscope_grid_barrier" => Callee::Wait(Wait::GridBarrier),
        "dagscope_shuffle" => Callee::Wait(Wait::Shuffle),
        "dagscope_ballot" => Callee::Wait(Wait::Ballot),
        "dagscope_match" => Callee::Wait(Wait::Match),
        "dagscope_reduce" => Callee::Wait(Wait::Reduce),
        "dagscope_atomic_begin" => Callee::AtomicBegin,
        "dagscope_atomic_commit" => Callee::AtomicCommit { is_sum: false },
        "dagscope_atomic_commit_sum" => Callee::AtomicCommit { is_sum: true },
        "dagscope_fence" => Callee::Fence,
        "dagscope_device_print" => Callee::Service(Service::Print),
        "dagscope_device_sleep" => Callee::Service(Service::Sleep),
        "dagscope_device_clock" => Callee::Service(Service::Clock),
        "printf" | "iprintf" | "__small_printf" => Callee::Service(Service::Printf),
        "puts" => Callee::Service(Service::Puts),
        "putchar" => Callee::Service(Service::Putchar),
        "malloc" => Callee::Service(Service::Malloc),
        "free" => Callee::Service(Service::Free),
        "__assert_fail" => Callee::Service(Service::Assert),
        "abort" | "__cxa_pure_virtual" | "__cxa_allocate_exception" | "__clang_call_terminate" => {
            Callee::Service(Service::Abort)
        }
        _ if starts(&["operator new", "_Znw", "_Zna"]) => Callee::Service(Service::Malloc),
        _ if starts(&["operator delete", "_Zdl", "_Zda"]) => Callee::Service(Service::Free),
        _ if name.contains("__libcpp_verbose_abort") => Callee::Service(Service::Abort),
        _ if matches!(module.funcs.get(id).kind, FunctionKind::Import(_)) => Callee::Service(Service::HostCall),
        _ => maths_cost(name).map_or(Callee::Own, Callee::Maths),
    }
}

/// What a GPU's own version takes, in multiply-adds. `sin`, `exp`, `log` and `pow` were measured, and stand for their kin.
fn maths_cost(name: &str) -> Option<Operations> {
    let cost = |name: &str| match name {
        "fma" | "fmin" | "fmax" | "ldexp" | "scalbn" => Some((1, 1)),
        "dagscope_widen_half" | "dagscope_narrow_half" | "dagscope_narrow_bfloat16" => Some((1, 1)),
        "round" | "lround" | "llround" | "lrint" | "llrint" | "fdim" | "nextafter" | "logb" | "ilogb" => Some((4, 4)),
        "exp" | "exp2" | "exp10" | "expm1" => Some((9, 20)),
        "log" | "log2" | "log10" | "log1p" | "cbrt" | "hypot" | "fmod" | "remainder" => Some((24, 27)),
        "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "atan2" | "erf" | "erfc" => Some((26, 27)),
        "sinh" | "cosh" | "tanh" | "asinh" | "acosh" | "atanh" => Some((26, 27)),
        "pow" | "tgamma" | "lgamma" => Some((66, 70)),
        _ => None,
    };
    let in_doubles = cost(name).map(|(_, doubles)| Operations { floats: 0, doubles });
    in_doubles.or_else(|| cost(name.strip_suffix('f')?).map(|(floats, _)| Operations { floats, doubles: 0 }))
}

/// The kernel's own functions, each after those that it calls.
pub fn reachable(module: &Module, entry: FunctionId, table: &FxHashMap<u32, FunctionId>) -> Vec<FunctionId> {
    let mut pointed_to: Vec<_> = table.values().copied().collect();
    pointed_to.sort();
    let (mut seen, mut found, mut next) = (FxHashSet::default(), Vec::new(), vec![(entry, false)]);
    while let Some((id, is_done)) = next.pop() {
        if is_done {
            found.push(id);
        } else if let (FunctionKind::Local(function), Callee::Own) = (&module.funcs.get(id).kind, identify(module, id))
            && seen.insert(id)
        {
            next.push((id, true));
            let mut types = FxHashSet::default();
            for (instruction, _) in edit::instructions(function) {
                match instruction {
                    Instr::Call(call) => next.push((call.func, false)),
                    Instr::CallIndirect(call) if types.insert(call.ty) => {
                        let fitting = pointed_to.iter().filter(|&&target| module.funcs.get(target).ty() == call.ty);
                        next.extend(fitting.map(|&target| (target, false)));
                    }
                    _ => {}
                }
            }
        }
    }
    found
}
