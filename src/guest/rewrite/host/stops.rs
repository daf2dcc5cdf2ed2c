//! Where host code counts its instructions, and stops for the runtime once it has run for long enough.
//!
//! Most of the standard library is not made resumable, which would double its size. A call that it makes through a
//! pointer is *pinned* instead: whatever runs beneath it goes on until it returns.

use super::add_import;
use crate::guest::layout::{FUEL, PINNED, STATE};
use crate::guest::rewrite::edit::{self, Emit};
use rustc_hash::{FxHashMap, FxHashSet};
use walrus::ir::{BinaryOp, Instr};
use walrus::{FunctionId, InstrSeqBuilder, LocalId, MemoryId, Module, TypeId, ValType};

pub struct Stops {
    memory: MemoryId,
    /// Stops if the fuel has run out.
    pub poll: FunctionId,
    /// Counts the instructions so far, for code that cannot stop, and takes the fuel to go on with.
    pub refuel: FunctionId,
    cannot_stop: FunctionId,
    pinning: FxHashMap<Callee, FunctionId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Callee {
    Known(FunctionId),
    OfType(TypeId),
}

impl Stops {
    pub fn add(module: &mut Module) -> Stops {
        /// What pinned code goes on with.
        const PINNED_FUEL: u32 = 1 << 16;
        let memory = edit::memory(module);
        let (tick, refuel) = (add_import(module, "dagscope_tick", 0, 0), add_import(module, "dagscope_refuel", 1, 0));
        let poll = edit::add_function(module, &[], &[], |out, _| {
            out.word(memory, FUEL).apply(BinaryOp::I32LtS, 0).when(|out| {
                let go_on = |out: &mut InstrSeqBuilder| _ = out.constant(PINNED_FUEL).call(refuel);
                out.word(memory, PINNED).if_else(None, go_on, |out| _ = out.call(tick));
            });
        });
        let cannot_stop = add_import(module, "dagscope_cannot_stop", 0, 0);
        Stops { memory, poll, refuel, cannot_stop, pinning: FxHashMap::default() }
    }

    /// Takes fuel, and leaves on the stack whether it has fallen below `least`.
    pub fn charge(&self, out: &mut InstrSeqBuilder, instructions: u32, least: i32, scratch: LocalId) {
        let memory = self.memory;
        out.set_word(memory, FUEL, |out| {
            out.word(memory, FUEL).apply(BinaryOp::I32Sub, instructions).local_tee(scratch)
        });
        out.local_get(scratch).i32_const(least).binop(BinaryOp::I32LtS);
    }

    /// A function that takes this call's operands, and makes it pinned.
    pub fn pin(&mut self, module: &mut Module, call: &Instr) -> FunctionId {
        let (callee, ty) = match call {
            Instr::CallIndirect(call) => (Callee::OfType(call.ty), call.ty),
            _ => (Callee::Known(call.unwrap_call().func), module.funcs.get(call.unwrap_call().func).ty()),
        };
        let (memory, cannot_stop) = (self.memory, self.cannot_stop);
        *self.pinning.entry(callee).or_insert_with(|| {
            let (mut parameters, results) = (module.types.params(ty).to_vec(), module.types.results(ty).to_vec());
            parameters.extend(call.is_call_indirect().then_some(ValType::I32));
            edit::add_function(module, &parameters, &results, |out, operands| {
                out.set_word(memory, PINNED, |out| out.word(memory, PINNED).apply(BinaryOp::I32Add, 1));
                out.locals(operands).instr(call.clone()).word(memory, STATE).when(|out| _ = out.call(cannot_stop));
                out.set_word(memory, PINNED, |out| out.word(memory, PINNED).apply(BinaryOp::I32Sub, 1));
            })
        })
    }

    /// The functions that `pin` has made.
    pub fn pinning(&self) -> FxHashSet<FunctionId> {
        self.pinning.values().copied().collect()
    }
}
