//! The loop that gives threads their turns. It is inside the module, since a call from outside for each would be slow.

use super::sites::{Action, BLOCK_SITE, THREAD_SITE};
use super::support::{PATIENCE, Support};
use crate::guest::device::parameters::{Parameter, Passing};
use crate::guest::device::tables::{self, ThreadContext, Turn};
use crate::guest::layout::{RESULT, SAVE_END, SAVE_TOP, STATE, state};
use crate::guest::rewrite::edit::{self, Emit};
use std::mem::offset_of;
use walrus::ValType::{I32, I64};
use walrus::ir::{BinaryOp, ExtendedLoad, LoadKind, MemArg};
use walrus::{FunctionId, InstrSeqBuilder, LocalId, Module, ValType};

/// Takes the numbers of blocks and of turns, and whether to sample. Gives the end of the trace.
pub const RUN: &str = "run";
/// Gives the end of the trace after a trap.
pub const TRACE_END: &str = "trace_end";

/// Up to this size, copying a word at a time is quicker than a call.
const SHORT_COPY: u32 = 256;

pub struct Scheduler<'a> {
    pub support: Support,
    pub kernel: FunctionId,
    /// None for a kernel that takes the address of the argument bytes.
    pub parameters: Option<&'a [Parameter]>,
    pub can_wait: bool,
}

/// How the kernel gets one of its WebAssembly parameters.
enum Operand {
    Address,
    Loaded(LoadKind, u32),
    /// The address of the thread's own copy, at this offset.
    Copied(u32),
}

impl Scheduler<'_> {
    pub fn add_to(&self, module: &mut Module) -> Result<(), String> {
        let (types, results) = edit::signature(module, self.kernel);
        let operands = self.operands(&types).filter(|_| results.is_empty()).ok_or("its parameters cannot be passed")?;
        let (globals, memory) = (self.support.globals, self.support.globals.memory);
        let [block, turn, context] = [(); 3].map(|()| module.locals.add(I32));
        let run = edit::add_function(module, &[I32; 3], &[I32], |out, arguments| {
            let [blocks, turns, is_sampled] = [0, 1, 2].map(|position| arguments[position]);
            out.constant(tables::TRACE).global_set(globals.cursor);
            out.local_get(is_sampled).apply(BinaryOp::I32Shl, 3).global_set(globals.stretch_step);
            out.set_word(memory, STATE, |out| out.constant(state::RUNNING));
            repeat(out, block, blocks, |out| {
                for half in [0, 8] {
                    out.constant(tables::BLOCK_INDEX + half).local_get(block).apply(BinaryOp::I32Shl, 4);
                    out.load_as(memory, I64, tables::BLOCKS + half).store_as(memory, I64, 0);
                }
                if !self.can_wait {
                    globals.note(out, I64, 0, |out| out.i64_const(BLOCK_SITE.into()));
                    globals.advance(out, Action::Block);
                }
                repeat(out, turn, turns, |out| self.take_turn(out, turn, context, &operands));
            });
            out.global_get(globals.cursor);
        });
        let trace_end = edit::add_function(module, &[], &[I32], |out, _| _ = out.global_get(globals.cursor));
        module.exports.add(RUN, run);
        module.exports.add(TRACE_END, trace_end);
        Ok(())
    }

    fn take_turn(&self, out: &mut InstrSeqBuilder, turn: LocalId, context: LocalId, operands: &[Operand]) {
        let (globals, memory) = (self.support.globals, self.support.globals.memory);
        let of_turn = |out: &mut InstrSeqBuilder, ty: ValType, offset: usize| {
            out.local_get(turn).apply(BinaryOp::I32Shl, 4).load_as(memory, ty, tables::TURNS + offset as u32);
        };
        let field = |offset: usize| tables::THREADS + offset as u32;
        let get = |out: &mut InstrSeqBuilder, offset| _ = out.local_get(context).load_as(memory, I32, field(offset));
        let set_word = |out: &mut InstrSeqBuilder, address, offset| {
            get(out.constant(address), offset);
            out.store_as(memory, I32, 0);
        };
        globals.is_full(out);
        out.when(|out| self.support.call_out(out, THREAD_SITE));
        of_turn(out, I32, offset_of!(Turn, thread));
        out.local_set(context);
        globals.note(out, I32, 0, |out| out.constant(THREAD_SITE));
        globals.note(out, I32, 4, |out| out.local_get(context));
        globals.advance(out, Action::Thread);
        out.local_get(context).apply(BinaryOp::I32Mul, size_of::<ThreadContext>() as u32).local_set(context);
        for half in [0, 8] {
            out.constant(tables::THREAD_INDEX).local_get(context).load_as(memory, I64, field(half));
            out.store_as(memory, I64, half as u32);
        }
        get(out, offset_of!(ThreadContext, middle));
        out.global_set(globals.stack_limit);
        let start = |out: &mut InstrSeqBuilder| {
            get(out, offset_of!(ThreadContext, top));
            out.apply(BinaryOp::I32Sub, self.copied_bytes()).global_set(globals.stack_pointer);
            self.copy_arguments(out);
        };
        if self.can_wait {
            of_turn(out.constant(STATE), I32, offset_of!(Turn, state));
            of_turn(out.store_as(memory, I32, 0).constant(RESULT), I64, offset_of!(Turn, result));
            out.store_as(memory, I64, 0).constant(PATIENCE).global_set(globals.patience);
            set_word(out, SAVE_END, offset_of!(ThreadContext, middle));
            out.word(memory, STATE).if_else(
                None,
                |out| {
                    set_word(out, SAVE_TOP, offset_of!(ThreadContext, save_top));
                    get(out, offset_of!(ThreadContext, stack_pointer));
                    out.global_set(globals.stack_pointer);
                },
                |out| {
                    set_word(out, SAVE_TOP, offset_of!(ThreadContext, floor));
                    start(out);
                },
            );
        } else {
            start(out);
        }
        for operand in operands {
            match *operand {
                Operand::Address => out.constant(tables::ARGUMENTS),
                Operand::Copied(offset) => out.global_get(globals.stack_pointer).apply(BinaryOp::I32Add, offset),
                Operand::Loaded(kind, offset) => {
                    out.constant(tables::ARGUMENTS + offset).load(memory, kind, MemArg { align: 1, offset: 0 })
                }
            };
        }
        out.call(self.kernel);
        if self.can_wait {
            out.local_get(context).global_get(globals.stack_pointer);
            out.store_as(memory, I32, field(offset_of!(ThreadContext, stack_pointer)));
            out.local_get(context).word(memory, SAVE_TOP).store_as(
                memory,
                I32,
                field(offset_of!(ThreadContext, save_top)),
            );
            out.set_word(memory, STATE, |out| out.constant(state::RUNNING));
        }
    }

    /// A thread may change a struct that it was passed, so each has a copy on its stack.
    fn copied_bytes(&self) -> u32 {
        let last = self.parameters.unwrap_or_default().iter().rfind(|parameter| parameter.passing == Passing::Copy);
        last.map_or(0, |last| (last.offset + last.size).next_multiple_of(16))
    }

    fn copy_arguments(&self, out: &mut InstrSeqBuilder) {
        let (globals, memory, bytes) = (self.support.globals, self.support.globals.memory, self.copied_bytes());
        if bytes > SHORT_COPY {
            out.global_get(globals.stack_pointer)
                .constant(tables::ARGUMENTS)
                .constant(bytes)
                .memory_copy(memory, memory);
            return;
        }
        for offset in (0..bytes).step_by(8) {
            out.global_get(globals.stack_pointer).constant(tables::ARGUMENTS + offset).load_as(memory, I64, 0);
            out.store_as(memory, I64, offset);
        }
    }

    fn operands(&self, types: &[ValType]) -> Option<Vec<Operand>> {
        let Some(parameters) = self.parameters else { return (types == [I32]).then(|| vec![Operand::Address]) };
        let (mut operands, mut types) = (Vec::new(), types.iter());
        for &Parameter { offset, size, passing, .. } in parameters.iter().filter(|it| it.passing != Passing::Not) {
            let is_signed = passing == Passing::Number { is_signed: true };
            let kind = if is_signed { ExtendedLoad::SignExtend } else { ExtendedLoad::ZeroExtend };
            let wide = LoadKind::I64 { atomic: false };
            match (types.next()?, size) {
                (I32, _) if passing == Passing::Copy => operands.push(Operand::Copied(offset)),
                (I32, 1) => operands.push(Operand::Loaded(LoadKind::I32_8 { kind }, offset)),
                (I32, 2) => operands.push(Operand::Loaded(LoadKind::I32_16 { kind }, offset)),
                (I32, 4) => operands.push(Operand::Loaded(LoadKind::I32 { atomic: false }, offset)),
                (ValType::F32, 4) => operands.push(Operand::Loaded(LoadKind::F32, offset)),
                (ValType::F64, 8) => operands.push(Operand::Loaded(LoadKind::F64, offset)),
                (I64, 8) => operands.push(Operand::Loaded(wide, offset)),
                (I64, 16) if types.next() == Some(&I64) => {
                    operands.extend([Operand::Loaded(wide, offset), Operand::Loaded(wide, offset + 8)]);
                }
                _ => return None,
            }
        }
        types.next().is_none().then_some(operands)
    }
}

/// Runs the body `count` times, and at least once.
fn repeat(out: &mut InstrSeqBuilder, counter: LocalId, count: LocalId, body: impl FnOnce(&mut InstrSeqBuilder)) {
    out.constant(0).local_set(counter).loop_(None, |out| {
        let again = out.id();
        body(out);
        out.local_get(counter).apply(BinaryOp::I32Add, 1).local_tee(counter);
        out.local_get(count).binop(BinaryOp::I32LtU).br_if(again);
    });
}
