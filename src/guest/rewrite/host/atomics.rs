//! Atomic instructions and `thread_local` variables, which Clang keeps or drops together.
//!
//! Threads never change in the middle of an instruction, so each atomic one becomes plain. It only leaves a note of
//! which atomic it used, by which `guest::atomics` orders the threads.

use crate::guest::atomics::{SLOT_MULTIPLIER, SLOT_SHIFT};
use crate::guest::layout::{ATOMICS_READ, ATOMICS_WRITTEN, USED_ATOMICS};
use crate::guest::rewrite::edit::{self, Emit, plain_load, plain_store};
use walrus::ir::{
    AtomicOp, AtomicWidth, BinaryOp, ExtendedLoad, Instr, Load, LoadKind, MemArg, Store, StoreKind, Value,
};
use walrus::{ConstExpr, ExportItem, FunctionId, GlobalId, GlobalKind, InstrSeqBuilder, Module, ValType};

/// The global that says where the thread's variables are.
pub fn thread_base(module: &Module) -> Option<GlobalId> {
    module.globals.iter().find(|global| global.name.as_deref() == Some("__tls_base")).map(|global| global.id())
}

/// Clang takes these to be thread-local, but they are not, so it adds the base to their whole addresses.
const SHARED: [&str; 3] = ["errno", "__THREW__", "__threwValue"];

/// Gives the bytes that each thread's variables begin as.
pub fn lower(module: &mut Module, functions: &[FunctionId]) -> Vec<u8> {
    let (base, memory) = (thread_base(module), edit::memory(module));
    let address = |export: &walrus::Export| match export.item {
        ExportItem::Global(global) => match module.globals.get(global).kind {
            GlobalKind::Local(ConstExpr::Value(Value::I32(address))) => Some(address),
            _ => None,
        },
        _ => None,
    };
    let shared: Vec<_> = module.exports.iter().filter(|it| SHARED.contains(&&*it.name)).filter_map(address).collect();
    let note = add_note(module);
    for &id in functions {
        edit::with_body(module, id, |module, function| {
            let is_base =
                |instruction: &Instr| matches!(instruction, Instr::GlobalGet(get) if Some(get.global) == base);
            let uses_base = edit::instructions(function).any(|(instruction, _)| is_base(instruction));
            let [address, narrow, old_narrow, new_narrow] = [ValType::I32; 4].map(|ty| module.locals.add(ty));
            let wide = [ValType::I64; 3].map(|ty| module.locals.add(ty));
            let locals = |width| if is_wide(width) { wide } else { [narrow, old_narrow, new_narrow] };
            // Takes the address from the stack, and leaves it there and in `address`.
            let note = |out: &mut InstrSeqBuilder, argument: MemArg, table: u32| {
                out.local_tee(address).apply(BinaryOp::I32Add, argument.offset as u32).constant(table).call(note);
                out.local_get(address);
            };
            edit::map_instructions(function, |out, instruction, place| match instruction {
                Instr::Const(constant)
                    if uses_base && matches!(constant.value, Value::I32(it) if shared.contains(&it)) =>
                {
                    out.instr(constant);
                    base.inspect(|&base| _ = out.global_get(base).binop(BinaryOp::I32Sub));
                }
                Instr::AtomicFence(_) => {}
                Instr::Load(load) if load.kind.atomic() => {
                    note(out, load.arg, ATOMICS_READ);
                    out.keep(Load { kind: plain_load(load.kind), ..load }, place);
                }
                Instr::Store(store) if store.kind.atomic() => {
                    use StoreKind::{I32, I32_8, I32_16};
                    let is_narrow = matches!(store.kind, I32 { .. } | I32_8 { .. } | I32_16 { .. });
                    let value = if is_narrow { narrow } else { wide[0] };
                    note(out.local_set(value), store.arg, ATOMICS_WRITTEN);
                    out.local_get(value).keep(Store { kind: plain_store(store.kind), ..store }, place);
                }
                Instr::AtomicRmw(change) => {
                    let ([operand, old, _], (load, store)) = (locals(change.width), accesses(change.width));
                    note(out.local_set(operand), change.arg, ATOMICS_WRITTEN);
                    out.local_get(address);
                    out.keep(Load { memory, kind: load, arg: change.arg }, place).local_tee(old);
                    match operator(change.op, is_wide(change.width)) {
                        Some(operator) => out.local_get(operand).binop(operator),
                        None => out.drop().local_get(operand),
                    };
                    out.keep(Store { memory, kind: store, arg: change.arg }, place).local_get(old);
                }
                Instr::Cmpxchg(swap) => {
                    let ([expected, old, new], (load, store)) = (locals(swap.width), accesses(swap.width));
                    note(out.local_set(new).local_set(expected), swap.arg, ATOMICS_WRITTEN);
                    // It compares only as many bits as it loads.
                    let bits = u64::MAX >> (64 - 8 * swap.width.bytes());
                    out.keep(Load { memory, kind: load, arg: swap.arg }, place).local_tee(old);
                    match is_wide(swap.width) {
                        true => out
                            .local_get(expected)
                            .i64_const(bits as i64)
                            .binop(BinaryOp::I64And)
                            .binop(BinaryOp::I64Eq),
                        false => out.local_get(expected).apply(BinaryOp::I32And, bits as u32).binop(BinaryOp::I32Eq),
                    };
                    out.when(|out| {
                        _ = out.locals(&[address, new]).keep(Store { memory, kind: store, arg: swap.arg }, place)
                    });
                    out.local_get(old);
                }
                _ => _ = out.keep(instruction, place),
            });
        });
    }
    module
        .data
        .iter()
        .find(|data| data.name.as_deref() == Some(".tdata"))
        .map_or_else(Vec::new, |data| data.value.clone())
}

/// Takes an atomic's address, and the table in which to mark its slot.
fn add_note(module: &mut Module) -> FunctionId {
    let memory = edit::memory(module);
    edit::add_function(module, &[ValType::I32; 2], &[], |out, arguments| {
        out.local_get(arguments[0]).apply(BinaryOp::I32Mul, SLOT_MULTIPLIER).apply(BinaryOp::I32ShrU, SLOT_SHIFT);
        out.local_get(arguments[1]).binop(BinaryOp::I32Add).constant(1);
        out.store(memory, StoreKind::I32_8 { atomic: false }, MemArg { align: 1, offset: 0 });
        out.set_word(memory, USED_ATOMICS, |out| out.constant(1));
    })
}

fn is_wide(width: AtomicWidth) -> bool {
    !matches!(width, AtomicWidth::I32 | AtomicWidth::I32_8 | AtomicWidth::I32_16)
}

const UNSIGNED: ExtendedLoad = ExtendedLoad::ZeroExtend;

fn accesses(width: AtomicWidth) -> (LoadKind, StoreKind) {
    let (kind, atomic) = (UNSIGNED, false);
    match width {
        AtomicWidth::I32 => (LoadKind::I32 { atomic }, StoreKind::I32 { atomic }),
        AtomicWidth::I32_8 => (LoadKind::I32_8 { kind }, StoreKind::I32_8 { atomic }),
        AtomicWidth::I32_16 => (LoadKind::I32_16 { kind }, StoreKind::I32_16 { atomic }),
        AtomicWidth::I64 => (LoadKind::I64 { atomic }, StoreKind::I64 { atomic }),
        AtomicWidth::I64_8 => (LoadKind::I64_8 { kind }, StoreKind::I64_8 { atomic }),
        AtomicWidth::I64_16 => (LoadKind::I64_16 { kind }, StoreKind::I64_16 { atomic }),
        AtomicWidth::I64_32 => (LoadKind::I64_32 { kind }, StoreKind::I64_32 { atomic }),
    }
}

/// None for an exchange.
fn operator(operator: AtomicOp, is_wide: bool) -> Option<BinaryOp> {
    use BinaryOp::*;
    let by_width = match operator {
        AtomicOp::Add => [I32Add, I64Add],
        AtomicOp::Sub => [I32Sub, I64Sub],
        AtomicOp::And => [I32And, I64And],
        AtomicOp::Or => [I32Or, I64Or],
        AtomicOp::Xor => [I32Xor, I64Xor],
        AtomicOp::Xchg => return None,
    };
    Some(by_width[usize::from(is_wide)])
}
