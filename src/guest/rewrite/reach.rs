//! Which functions can lead to which.

use super::edit;
use rustc_hash::{FxHashMap, FxHashSet};
use walrus::ir::Instr;
use walrus::{FunctionId, Module, TypeId};

/// The functions that can lead to some others, those included.
#[derive(Default)]
pub struct Reaching {
    pub functions: FxHashSet<FunctionId>,
    /// The types of those among them that a pointer can point to.
    pub pointer_types: FxHashSet<TypeId>,
}

impl Reaching {
    /// Whether this is a call of one of them.
    pub fn is_called_by(&self, instruction: &Instr) -> bool {
        match instruction {
            Instr::Call(call) => self.functions.contains(&call.func),
            Instr::CallIndirect(call) => self.pointer_types.contains(&call.ty),
            _ => false,
        }
    }
}

/// A call through a pointer can lead to any function of its type whose address is taken.
pub fn reaching(module: &Module, roots: impl IntoIterator<Item = FunctionId>) -> Reaching {
    Callers::of(module).reaching(roots, &FxHashSet::default())
}

#[derive(Default)]
pub struct Callers {
    direct: FxHashMap<FunctionId, Vec<FunctionId>>,
    indirect: FxHashMap<TypeId, Vec<FunctionId>>,
    pointed_to: FxHashMap<FunctionId, TypeId>,
}

impl Callers {
    pub fn of(module: &Module) -> Callers {
        let pointed_to = edit::table(module).into_values().map(|id| (id, module.funcs.get(id).ty())).collect();
        let mut callers = Callers { pointed_to, ..Callers::default() };
        for (caller, function) in module.funcs.iter_local() {
            for sequence in edit::sequences(function) {
                for (instruction, _) in &function.block(sequence).instrs {
                    match instruction {
                        Instr::Call(call) => callers.direct.entry(call.func).or_default().push(caller),
                        Instr::CallIndirect(call) => callers.indirect.entry(call.ty).or_default().push(caller),
                        _ => {}
                    }
                }
            }
        }
        callers
    }

    /// No way leads through a function that is `opaque`.
    pub fn reaching(&self, roots: impl IntoIterator<Item = FunctionId>, opaque: &FxHashSet<FunctionId>) -> Reaching {
        let (mut found, mut next) = (Reaching::default(), Vec::from_iter(roots));
        while let Some(function) = next.pop() {
            if opaque.contains(&function) || !found.functions.insert(function) {
                continue;
            }
            next.extend(self.direct.get(&function).into_iter().flatten());
            if let Some(&ty) = self.pointed_to.get(&function)
                && found.pointer_types.insert(ty)
            {
                next.extend(self.indirect.get(&ty).into_iter().flatten());
            }
        }
        found
    }
}
