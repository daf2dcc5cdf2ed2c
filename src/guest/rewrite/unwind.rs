//! Lets running code be stopped and resumed, on any engine.
//!
//! To stop, an import sets `STATE` to `UNWINDING`. Each caller then saves its live locals at `SAVE_TOP` and returns.
//! To resume, set `STATE` to `REWINDING` and call the outermost function again: each one restores its locals and
//! branches straight to the call that it was in. The stack pointer is left as it was, for the scheduler to keep.

use super::edit::{self, Emit};
use super::liveness::live_after;
use super::operands::Operands;
use crate::guest::layout::{ARGUMENTS, MOST_ARGUMENTS, REQUEST, RESULT, SAVE_END, SAVE_TOP, STATE, state};
use rustc_hash::{FxHashMap, FxHashSet};
use walrus::ir::{BinaryOp, Block, Instr, InstrLocId, InstrSeqId, UnaryOp};
use walrus::{FunctionId, InstrSeqBuilder, LocalFunction, LocalId, MemoryId, Module, ValType};

pub use super::reach::{Callers, Reaching, reaching};

/// A call at which a function can stop. A saved frame ends with the point's number, which counts from 1.
#[derive(Clone, Copy)]
pub struct ResumePoint {
    pub place: InstrLocId,
    pub frame_bytes: u32,
    /// Whether the saved frame begins with the address of the function's stack frame.
    pub has_frame_base: bool,
}

/// Gives an import a body that leaves its `ARGUMENTS` and this `REQUEST`, unwinds, and on resuming gives `RESULT`.
pub fn suspend_at(module: &mut Module, import: FunctionId, request: u32) -> Result<(), String> {
    let (memory, (parameters, results)) = (edit::memory(module), edit::signature(module, import));
    let body = |(out, arguments): (&mut InstrSeqBuilder, &Vec<LocalId>)| {
        out.word(memory, STATE).if_else(
            None,
            |out| _ = out.set_word(memory, STATE, |out| out.constant(state::RUNNING)),
            |out| {
                store_arguments(out, memory, arguments, &parameters);
                out.set_word(memory, REQUEST, |out| out.constant(request));
                out.set_word(memory, STATE, |out| out.constant(state::UNWINDING));
            },
        );
        results.iter().for_each(|&ty| _ = out.constant(RESULT).load_as(memory, ty, 0));
    };
    module.replace_imported_func(import, body).map(drop).map_err(|error| error.to_string())
}

pub fn store_arguments(out: &mut InstrSeqBuilder, memory: MemoryId, arguments: &[LocalId], types: &[ValType]) {
    for (slot, (&argument, &ty)) in (0..MOST_ARGUMENTS as u32).zip(arguments.iter().zip(types)) {
        out.constant(ARGUMENTS + 8 * slot).local_get(argument).store_as(memory, ty, 0);
    }
}

/// Makes each function of `stopping` save itself when one of them that it calls unwinds.
pub fn make_resumable(module: &mut Module, stopping: &Reaching) -> Result<Vec<ResumePoint>, String> {
    make_resumable_with_handlers(module, stopping, &FxHashSet::default())
}

/// The `handlers` go on after a call that is `THROWING`.
pub fn make_resumable_with_handlers(
    module: &mut Module,
    stopping: &Reaching,
    handlers: &FxHashSet<FunctionId>,
) -> Result<Vec<ResumePoint>, String> {
    let mut points = Vec::new();
    for id in edit::local_functions(module).into_iter().filter(|id| stopping.functions.contains(id)) {
        edit::with_body(module, id, |module, function| {
            let cuts = number_points(function, stopping, &mut points);
            if cuts.is_empty() {
                return Ok(());
            }
            let frame_base = edit::stack_pointer(module).and_then(|global| edit::frame_base(function, global));
            let frame_base = frame_base.map(|(local, _)| local);
            let mut saved = Vec::from_iter(frame_base);
            let live = live_after(function, |call| stopping.is_called_by(call));
            saved.extend(live.into_iter().filter(|&local| Some(local) != frame_base));
            let mut rewriter = Rewriter {
                memory: edit::memory(module),
                resume: module.locals.add(ValType::I32),
                unwind: function.builder_mut().dangling_instr_seq(ValType::I32).id(),
                stops_on: if handlers.contains(&id) { state::UNWINDING } else { !0 },
                saved,
                spills: FxHashMap::default(),
                levels: FxHashMap::default(),
            };
            for sequence in edit::sequences(function) {
                if let Some(cuts) = cuts.get(&sequence) {
                    rewriter.split(module, function, sequence, cuts)?;
                }
            }
            let frame_bytes = rewriter.save_and_restore(module, function);
            for point in points.iter_mut().rev().take_while(|point| point.frame_bytes == 0) {
                (point.frame_bytes, point.has_frame_base) = (frame_bytes, frame_base.is_some());
            }
            Ok::<(), String>(())
        })?;
    }
    Ok(points)
}

/// An instruction that is a resume point, or holds some.
struct Cut {
    position: usize,
    first_point: u32,
    /// The first point of an `else`.
    first_alternative: Option<u32>,
}

/// Numbers the points in the order of the text, so that those inside any block are consecutive.
fn number_points(
    function: &LocalFunction,
    stopping: &Reaching,
    points: &mut Vec<ResumePoint>,
) -> FxHashMap<InstrSeqId, Vec<Cut>> {
    let mut cuts: FxHashMap<InstrSeqId, Vec<Cut>> = FxHashMap::default();
    // Each open sequence, how many of its instructions have been seen, and whether it is an `else`.
    let mut open = vec![(function.entry_block(), 0, false)];
    while let Some((sequence, seen, _)) = open.last_mut() {
        let Some((instruction, place)) = function.block(*sequence).instrs.get(*seen) else {
            if let (Some((_, _, false)), Some(&(outer, seen, _))) = (open.pop(), open.last()) {
                let [_, alternative] = edit::children(&function.block(outer).instrs[seen - 1].0);
                open.extend(alternative.map(|arm| (arm, 0, true)));
            }
            continue;
        };
        *seen += 1;
        if let [Some(inner), _] = edit::children(instruction) {
            open.push((inner, 0, false));
        } else if stopping.is_called_by(instruction) {
            points.push(ResumePoint { place: *place, frame_bytes: 0, has_frame_base: false });
            let (number, mut from_alternative) = (points.len() as u32, false);
            for &(sequence, seen, is_alternative) in open.iter().rev() {
                let (cuts, first_alternative) = (cuts.entry(sequence).or_default(), from_alternative.then_some(number));
                if let Some(cut) = cuts.last_mut().filter(|cut| cut.position == seen - 1) {
                    cut.first_alternative = cut.first_alternative.or(first_alternative);
                    break;
                }
                cuts.push(Cut { position: seen - 1, first_point: number, first_alternative });
                from_alternative = is_alternative;
            }
        }
    }
    cuts
}

struct Rewriter {
    memory: MemoryId,
    /// The number of the point that rewinding is on its way to, or 0.
    resume: LocalId,
    /// A branch here, with a point's number, saves the frame and returns.
    unwind: InstrSeqId,
    /// The bits of `STATE` that make the function unwind.
    stops_on: u32,
    saved: Vec<LocalId>,
    /// By level, position and type. Arguments have no level, and are not saved: a rewinding function ignores them.
    spills: FxHashMap<(Option<usize>, usize, ValType), LocalId>,
    /// How many of the blocks around each sequence have operands spilled, which it must not overwrite.
    levels: FxHashMap<InstrSeqId, usize>,
}

impl Rewriter {
    /// Wraps all that precedes each cut in a block, so that rewinding can branch over it.
    fn split(
        &mut self,
        module: &mut Module,
        function: &mut LocalFunction,
        sequence: InstrSeqId,
        cuts: &[Cut],
    ) -> Result<(), String> {
        let level = self.levels.get(&sequence).copied().unwrap_or(0);
        self.set_level(&function.block(sequence).instrs[0].0, level);
        let opens_with_block = matches!(function.block(sequence).instrs[0].0, Instr::Block(_) | Instr::Loop(_));
        let cuts = if opens_with_block && cuts[0].position == 0 { &cuts[1..] } else { cuts };
        if cuts.is_empty() {
            return Ok(());
        }
        let old = std::mem::take(&mut function.block_mut(sequence).instrs);
        let mut blocks: Vec<_> = cuts.iter().map(|_| function.builder_mut().dangling_instr_seq(None).id()).collect();
        self.dispatch(&mut function.builder_mut().instr_seq(blocks[0]), cuts, &blocks);
        blocks.push(sequence);
        let (mut operands, mut passed) = (Operands::default(), 0);
        for (position, (instruction, place)) in old.into_iter().enumerate() {
            let Some(cut) = cuts.get(passed).filter(|cut| cut.position == position) else {
                operands.step(module, function, &instruction)?;
                function.block_mut(blocks[passed]).instrs.push((instruction, place));
                continue;
            };
            let spilled = self.spill(module, &operands, &instruction, level);
            self.set_level(&instruction, level + usize::from(!spilled.is_empty()));
            operands.step(module, function, &instruction)?;
            let mut before = function.builder_mut().instr_seq(blocks[passed]);
            spilled.iter().rev().for_each(|&local| _ = before.local_set(local));
            passed += 1;
            let mut out = function.builder_mut().instr_seq(blocks[passed]);
            out.instr(Block { seq: blocks[passed - 1] }).locals(&spilled);
            self.enter(&mut out, cut, instruction, place);
        }
        Ok(())
    }

    fn set_level(&mut self, instruction: &Instr, level: usize) {
        self.levels.extend(edit::children(instruction).into_iter().flatten().map(|inner| (inner, level)));
    }

    fn dispatch(&self, out: &mut InstrSeqBuilder, cuts: &[Cut], blocks: &[InstrSeqId]) {
        let branch = |out: &mut InstrSeqBuilder| {
            for (cut, &block) in cuts.iter().zip(blocks).rev() {
                out.local_get(self.resume).apply(BinaryOp::I32GeU, cut.first_point).br_if(block);
            }
        };
        if cuts.len() == 1 {
            branch(out);
        } else {
            out.local_get(self.resume).when(branch);
        }
    }

    /// A local for each operand, since none can stay on the stack across the end of a block.
    fn spill(&mut self, module: &mut Module, operands: &Operands, instruction: &Instr, level: usize) -> Vec<LocalId> {
        let count = operands.stack.len();
        let ignored = match instruction {
            Instr::Call(call) => {
                count.saturating_sub(module.types.params(module.funcs.get(call.func).ty()).len())..count
            }
            Instr::CallIndirect(call) => count.saturating_sub(module.types.params(call.ty).len() + 1)..count - 1,
            Instr::IfElse(_) => count - 1..count,
            _ => 0..0,
        };
        let mut local_for = |position: usize, ty: ValType| {
            let level = (!ignored.contains(&position)).then_some(level);
            *self.spills.entry((level, position, ty)).or_insert_with(|| {
                let local = module.locals.add(ty);
                self.saved.extend(level.map(|_| local));
                local
            })
        };
        operands.stack.iter().enumerate().map(|(position, operand)| local_for(position, operand.ty)).collect()
    }

    fn enter(&self, out: &mut InstrSeqBuilder, cut: &Cut, instruction: Instr, place: InstrLocId) {
        match instruction {
            Instr::Call(_) | Instr::CallIndirect(_) => {
                out.constant(0).local_set(self.resume).keep(instruction, place);
                out.constant(cut.first_point).word(self.memory, STATE);
                if self.stops_on != !0 {
                    out.apply(BinaryOp::I32And, self.stops_on);
                }
                out.br_if(self.unwind).drop();
            }
            Instr::IfElse(_) => {
                out.local_get(self.resume).apply(BinaryOp::I32LtU, cut.first_alternative.unwrap_or(!0));
                out.local_get(self.resume).unop(UnaryOp::I32Eqz).select(None).keep(instruction, place);
            }
            _ => _ = out.keep(instruction, place),
        }
    }

    /// Puts the body between the code that restores a frame and the code that saves one. Gives the frame's size.
    fn save_and_restore(&self, module: &mut Module, function: &mut LocalFunction) -> u32 {
        let (memory, top, mut bytes) = (self.memory, module.locals.add(ValType::I32), 0);
        let slot = |&local: &LocalId| {
            let (ty, offset) = (module.locals.get(local).ty(), bytes);
            bytes += if matches!(ty, ValType::I64 | ValType::F64) { 8 } else { 4 };
            (local, ty, offset)
        };
        let slots: Vec<_> = self.saved.iter().chain([&self.resume]).map(slot).collect();
        let (entry, results) = (function.entry_block(), module.types.results(function.ty()));
        function.block_mut(self.unwind).instrs = std::mem::take(&mut function.block_mut(entry).instrs);
        function.builder_mut().instr_seq(self.unwind).return_();
        let mut out = function.builder_mut().func_body();
        out.word(memory, STATE).when(|out| {
            out.set_word(memory, SAVE_TOP, |out| {
                out.word(memory, SAVE_TOP).apply(BinaryOp::I32Sub, bytes).local_tee(top)
            });
            for &(local, ty, offset) in &slots {
                out.local_get(top).load_as(memory, ty, offset).local_set(local);
            }
        });
        out.instr(Block { seq: self.unwind }).local_set(self.resume);
        out.set_word(memory, SAVE_TOP, |out| out.word(memory, SAVE_TOP).local_tee(top).apply(BinaryOp::I32Add, bytes));
        out.word(memory, SAVE_TOP).word(memory, SAVE_END).binop(BinaryOp::I32GtU).when(|out| _ = out.unreachable());
        for &(local, ty, offset) in &slots {
            out.local_get(top).local_get(local).store_as(memory, ty, offset);
        }
        results.iter().for_each(|&ty| _ = out.zero(ty));
        bytes
    }
}
