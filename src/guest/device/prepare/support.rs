//! The globals and functions that Dagscope adds to a kernel.

use super::sites::Action;
use crate::guest::device::tables::{TRACE, TRACE_FULL};
use crate::guest::layout::{RESULT, STATE, state};
use crate::guest::rewrite::edit::{self, Emit};
use walrus::ValType::{I32, I64};
use walrus::ir::{BinaryOp, UnaryOp, Value};
use walrus::{ConstExpr, FunctionId, GlobalId, InstrSeqBuilder, LocalId, MemoryId, Module, ValType};

/// Rounds of loops, and calls, between two looks at whether the kernel will ever end.
pub const FUEL: u32 = 1 << 16;
/// Atomic operations that change nothing, after which a thread lets the others run.
pub const PATIENCE: u32 = 8;

#[derive(Clone, Copy)]
pub struct Globals {
    pub memory: MemoryId,
    pub stack_pointer: GlobalId,
    pub stack_limit: GlobalId,
    /// The end of the trace.
    pub cursor: GlobalId,
    /// How far the entry of a stretch moves the cursor: 8 in a sampled block, and else 0.
    pub stretch_step: GlobalId,
    pub fuel: GlobalId,
    pub patience: GlobalId,
}

#[derive(Clone, Copy)]
pub struct Support {
    pub globals: Globals,
    /// Takes three arguments and a site. The trace is checked first.
    pub serve: FunctionId,
    /// Takes lanes, a value, an argument and a site.
    pub wait: FunctionId,
    /// Takes an address, a size, its site, and the site at which to yield.
    pub atomic_begin: FunctionId,
    /// Takes an address, a size, a value and a site.
    pub atomic_commit: FunctionId,
}

impl Globals {
    /// Sets a word of the entry that is being written.
    pub fn note<'a>(
        &self,
        out: &mut InstrSeqBuilder<'a>,
        ty: ValType,
        offset: u32,
        value: impl for<'b> FnOnce(&'b mut InstrSeqBuilder<'a>) -> &'b mut InstrSeqBuilder<'a>,
    ) {
        value(out.global_get(self.cursor)).store_as(self.memory, ty, offset);
    }

    pub fn advance(&self, out: &mut InstrSeqBuilder, action: Action) {
        out.global_get(self.cursor).apply(BinaryOp::I32Add, 8 * action.words() as u32).global_set(self.cursor);
    }

    /// Leaves whether the trace is full.
    pub fn is_full(&self, out: &mut InstrSeqBuilder) {
        out.global_get(self.cursor).apply(BinaryOp::I32GtU, TRACE_FULL);
    }

    fn begin_entry(&self, out: &mut InstrSeqBuilder, site: LocalId, argument: LocalId) {
        self.note(out, I32, 0, |out| out.local_get(site));
        self.note(out, I32, 4, |out| out.local_get(argument));
    }
}

impl Support {
    pub fn add_to(module: &mut Module) -> Support {
        let memory = edit::memory(module);
        let stack_pointer = edit::stack_pointer(module).expect("a parsed module has a stack pointer");
        let [stack_limit, cursor, stretch_step, fuel, patience] = [0, TRACE, 0, FUEL, PATIENCE]
            .map(|first| module.globals.add_local(I32, true, false, ConstExpr::Value(Value::I32(first as i32))));
        let globals = Globals { memory, stack_pointer, stack_limit, cursor, stretch_step, fuel, patience };
        let wait = add_wait(module, globals);
        Support {
            globals,
            serve: add_serve(module, globals),
            wait,
            atomic_begin: add_atomic_begin(module, globals, wait),
            atomic_commit: add_atomic_commit(module, globals),
        }
    }

    /// Calls a service that has no arguments and no result.
    pub fn call_out(&self, out: &mut InstrSeqBuilder, site: u32) {
        out.constant(0).constant(0).constant(0).constant(site).call(self.serve).drop();
    }
}

fn add_serve(module: &mut Module, globals: Globals) -> FunctionId {
    let ty = module.types.add(&[I32; 6], &[I32]);
    let (import, _) = module.add_import_func("dagscope", "serve", ty);
    edit::add_function(module, &[I32; 4], &[I32], |out, arguments| {
        out.locals(arguments).global_get(globals.cursor).global_get(globals.fuel);
        out.constant(TRACE).global_set(globals.cursor).constant(FUEL).global_set(globals.fuel).call(import);
    })
}

fn add_wait(module: &mut Module, globals: Globals) -> FunctionId {
    edit::add_function(module, &[I64, I64, I32, I32], &[I64], |out, arguments| {
        let [lanes, value, argument, site] = [0, 1, 2, 3].map(|position| arguments[position]);
        out.word(globals.memory, STATE).if_else(
            None,
            |out| _ = out.set_word(globals.memory, STATE, |out| out.constant(state::RUNNING)),
            |out| {
                globals.begin_entry(out, site, argument);
                globals.note(out, I64, 8, |out| out.local_get(lanes));
                globals.note(out, I64, 16, |out| out.local_get(value));
                globals.advance(out, Action::Wait(super::sites::Wait::Yield));
                out.set_word(globals.memory, STATE, |out| out.constant(state::UNWINDING));
            },
        );
        out.constant(RESULT).load_as(globals.memory, I64, 0);
    })
}

/// Leaves a word whose lowest `size` bytes are all ones.
fn mask(out: &mut InstrSeqBuilder, size: LocalId) {
    out.i64_const(-1).constant(64).local_get(size).apply(BinaryOp::I32Shl, 3).binop(BinaryOp::I32Sub);
    out.unop(UnaryOp::I64ExtendUI32).binop(BinaryOp::I64ShrU);
}

fn add_atomic_begin(module: &mut Module, globals: Globals, wait: FunctionId) -> FunctionId {
    edit::add_function(module, &[I32; 4], &[I64], |out, arguments| {
        let [address, size, site, yield_site] = [0, 1, 2, 3].map(|position| arguments[position]);
        out.global_get(globals.patience).unop(UnaryOp::I32Eqz).when(|out| {
            out.i64_const(0).i64_const(0).constant(0).local_get(yield_site).call(wait).drop();
        });
        out.global_get(globals.patience).apply(BinaryOp::I32Sub, 1).global_set(globals.patience);
        globals.begin_entry(out, site, address);
        globals.note(out, I32, 8, |out| out.local_get(size));
        globals.advance(out, Action::AtomicBegin);
        mask(out.local_get(address).load_as(globals.memory, I64, 0), size);
        out.binop(BinaryOp::I64And);
    })
}

fn add_atomic_commit(module: &mut Module, globals: Globals) -> FunctionId {
    let (old, change) = (module.locals.add(I64), module.locals.add(I64));
    edit::add_function(module, &[I32, I32, I64, I32], &[], |out, arguments| {
        let [address, size, value, site] = [0, 1, 2, 3].map(|position| arguments[position]);
        out.local_get(address).load_as(globals.memory, I64, 0).local_tee(old).local_get(value).binop(BinaryOp::I64Xor);
        mask(out, size);
        out.binop(BinaryOp::I64And).local_tee(change).i64_const(0).binop(BinaryOp::I64Ne).when(|out| {
            out.constant(PATIENCE).global_set(globals.patience);
        });
        globals.begin_entry(out, site, address);
        globals.note(out, I64, 8, |out| out.local_get(old));
        globals.note(out, I64, 16, |out| out.local_get(value));
        globals.note(out, I32, 24, |out| out.local_get(size));
        globals.advance(out, Action::AtomicCommit);
        out.locals(&[address, old, change]).binop(BinaryOp::I64Xor).store_as(globals.memory, I64, 0);
    })
}
