//! Goes through one of the program's functions, and adds its checks, its line marks and its fuel.

use super::Places;
use super::checks::{Checks, load_shadow, passing_bit};
use super::stops::Stops;
use crate::guest::debug::Debug;
use crate::guest::layout::{END, PLACE};
use crate::guest::rewrite::edit::{self, Emit};
use crate::guest::rewrite::operands::Operands;
use crate::guest::rewrite::unwind::Reaching;
use rustc_hash::FxHashMap;
use walrus::ir::{BinaryOp, Block, Call, Instr, InstrLocId, InstrSeqId, Loop, MemArg, UnaryOp};
use walrus::{FunctionId, InstrSeqBuilder, LocalFunction, LocalId, Module, ValType};

/// Library functions whose callbacks may call the runtime or wait: destructors at exit and of shared state, deferred
/// futures and terminate handlers.
const WITH_FREE_CALLBACKS: [&str; 5] = ["exit", "call_dtors", "__release_shared", "__assoc_sub_state", "terminate"];
/// These can wait for another thread, but never do when the library calls them for its own statics.
const PINNED_IN_LIBRARY: [&str; 2] = ["__cxa_guard_acquire", "call_once"];
/// Library functions that look for a byte a word at a time, and so read past it.
const READING_AHEAD: [&str; 6] = ["str", "__str", "stp", "__stp", "memchr", "memccpy"];

/// A round of a loop, or a call, counts as its instructions, within these bounds.
const WEIGHTS: (u32, u32) = (16, 256);
/// A library's loop cannot stop, so it only reports now and then, and leaves the fuel spent.
const LIBRARY_OVERDRAFT: i32 = -(1 << 26);

pub struct Instrumenter<'a> {
    pub debug: &'a Debug,
    pub places: &'a mut Places,
    pub checks: &'a Checks,
    pub stops: &'a mut Stops,
    /// What can reach `fd_write`.
    pub printing: &'a Reaching,
}

/// What is known of the function at hand.
struct Facts {
    /// It has no debug information.
    is_library: bool,
    pins_callbacks: bool,
    reads_ahead: bool,
    /// Accesses that are based on this need no check. The user's own locals do: the runtime may be using them.
    own_frame: Option<LocalId>,
    address: LocalId,
    values: FxHashMap<ValType, LocalId>,
}

struct Access {
    writes: bool,
    bytes: u32,
    argument: MemArg,
}

impl Instrumenter<'_> {
    pub fn rewrite(&mut self, module: &mut Module, id: FunctionId) -> Result<(), String> {
        let name = module.funcs.get(id).name.clone().unwrap_or_default();
        edit::with_body(module, id, |module, function| {
            let (sequences, entry) = (edit::sequences(function), function.entry_block());
            let Some(&(_, first)) = function.block(entry).instrs.last() else { return Ok(()) };
            let is_library = !self.debug.covers(first);
            let users_place = edit::instructions(function)
                .take_while(|_| !is_library)
                .find_map(|&(_, place)| self.debug.spot_at(place).map(|_| place));
            if users_place.is_some() {
                keep_frame_base(module, function);
            }
            let mut facts = Facts {
                is_library,
                pins_callbacks: is_library && !WITH_FREE_CALLBACKS.iter().any(|word| name.contains(word)),
                reads_ahead: is_library && READING_AHEAD.iter().any(|start| name.starts_with(start)),
                own_frame: users_place.is_none().then(|| edit::constant_frame_base(module, function)).flatten(),
                address: module.locals.add(ValType::I32),
                values: FxHashMap::default(),
            };
            let weights = weigh(function, &sequences);
            let calls = |(instruction, _): &(Instr, _)| instruction.is_call() || instruction.is_call_indirect();
            // Recursion can go on for ever without a loop.
            let charges_on_entry = users_place.filter(|_| edit::instructions(function).any(calls));
            let mut loops = FxHashMap::default();
            for sequence in sequences {
                let old = std::mem::take(&mut function.block_mut(sequence).instrs);
                let mut out = function.builder_mut().instr_seq(sequence);
                if let Some(&exit) = loops.get(&sequence) {
                    self.charge_round(&mut out, &facts, weights[&sequence], exit);
                } else if let Some(place) = charges_on_entry.filter(|_| sequence == entry) {
                    self.stops.charge(&mut out, weights[&entry], 0, facts.address);
                    out.when(|out| _ = out.keep(Call { func: self.stops.poll }, place));
                }
                let mut operands = Operands::default();
                for (instruction, place) in &old {
                    let source = |depth| operands.below(depth).map(|operand| (operand.ty, &old[operand.source].0));
                    let sources = [source(0), source(1)];
                    operands.step(module, function, instruction)?;
                    if let Instr::Loop(Loop { seq }) = *instruction {
                        loops.insert(seq, self.open_loop(function, sequence, seq, *place, is_library));
                    } else {
                        let out = &mut function.builder_mut().instr_seq(sequence);
                        self.instruction(module, out, &mut facts, (instruction, *place), sources);
                    }
                }
            }
            Ok(())
        })
    }

    /// The loop leaves itself in order to stop, and is then entered again. So rewinding adds nothing to its rounds.
    /// Gives the block that it leaves.
    fn open_loop(
        &self,
        function: &mut LocalFunction,
        parent: InstrSeqId,
        body: InstrSeqId,
        place: InstrLocId,
        is_library: bool,
    ) -> Option<InstrSeqId> {
        let (ty, builder) = (function.block(body).ty, function.builder_mut());
        if is_library {
            builder.instr_seq(parent).keep(Loop { seq: body }, place);
            return None;
        }
        let [done, again] = [ty; 2].map(|ty| builder.dangling_instr_seq(ty).id());
        let exit = builder.dangling_instr_seq(None).keep(Loop { seq: body }, place).br(done).id();
        builder.instr_seq(again).instr(Block { seq: exit }).keep(Call { func: self.stops.poll }, place).br(again);
        builder.instr_seq(done).instr(Loop { seq: again });
        builder.instr_seq(parent).instr(Block { seq: done });
        Some(exit)
    }

    fn charge_round(&self, out: &mut InstrSeqBuilder, facts: &Facts, weight: u32, exit: Option<InstrSeqId>) {
        self.stops.charge(out, weight, if exit.is_some() { 0 } else { LIBRARY_OVERDRAFT }, facts.address);
        match exit {
            Some(exit) => out.br_if(exit),
            None => out.when(|out| _ = out.i32_const(-1).call(self.stops.refuel)),
        };
    }

    /// 0 outside the user's lines.
    fn place_word(&mut self, facts: &Facts, place: InstrLocId) -> u32 {
        if facts.is_library { 0 } else { self.debug.spot_at(place).map_or(0, |spot| self.places.word(spot)) }
    }

    /// Leaves the line for whatever goes wrong next. False if this is none of the user's.
    fn mark(&mut self, out: &mut InstrSeqBuilder, facts: &Facts, place: InstrLocId) -> bool {
        let word = self.place_word(facts, place);
        (word != 0).then(|| out.set_word(self.checks.memory, PLACE, |out| out.constant(word))).is_some()
    }

    /// `sources` are the types of the two topmost operands, and the instructions that pushed them.
    fn instruction(
        &mut self,
        module: &mut Module,
        out: &mut InstrSeqBuilder,
        facts: &mut Facts,
        (instruction, place): (&Instr, InstrLocId),
        sources: [Option<(ValType, &Instr)>; 2],
    ) {
        use BinaryOp::{I32DivS, I32DivU, I32RemS, I32RemU, I64DivS, I64DivU, I64RemS, I64RemU};
        let is_own = |source: Option<(ValType, &Instr)>| match source {
            Some((_, Instr::LocalGet(get))) => Some(get.local) == facts.own_frame,
            Some((_, Instr::Const(_))) => facts.is_library,
            _ => false,
        };
        match instruction {
            Instr::Load(load) if !is_own(sources[0]) => {
                let bytes = if facts.reads_ahead { 1 } else { load.kind.width() };
                self.check(out, facts, Access { writes: false, bytes, argument: load.arg }, place);
            }
            Instr::Store(store) if !is_own(sources[1]) => {
                let ty = sources[0].map_or(ValType::I32, |(ty, _)| ty);
                let value = *facts.values.entry(ty).or_insert_with(|| module.locals.add(ty));
                let access = Access { writes: true, bytes: store.kind.width(), argument: store.arg };
                self.check(out.local_set(value), facts, access, place);
                out.local_get(value);
            }
            Instr::MemoryCopy(_) => {
                out.constant(self.place_word(facts, place)).call(self.checks.copy);
                return;
            }
            Instr::MemoryFill(_) => {
                out.constant(self.place_word(facts, place)).call(self.checks.fill);
                return;
            }
            // Only Dagscope grows the memory.
            Instr::MemoryGrow(_) => {
                out.drop().i32_const(-1);
                return;
            }
            Instr::MemorySize(_) => {
                out.constant(END >> 16);
                return;
            }
            // A prologue keeps the new stack pointer in a local too, and an epilogue does not.
            Instr::GlobalSet(set)
                if matches!(sources[0], Some((_, Instr::LocalTee(_) | Instr::LocalGet(_))))
                    && Some(set.global) == edit::stack_pointer(module) =>
            {
                self.mark(out, facts, place);
                out.call(self.checks.grow_stack);
                return;
            }
            Instr::Call(_) | Instr::CallIndirect(_) => return self.call(module, out, facts, instruction, place),
            Instr::Binop(step)
                if matches!(step.op, I32DivS | I32DivU | I32RemS | I32RemU | I64DivS | I64DivU | I64RemS | I64RemU)
                    && !matches!(sources[0], Some((_, Instr::Const(_)))) =>
            {
                self.mark(out, facts, place);
            }
            Instr::Unreachable(_) => _ = self.mark(out, facts, place),
            _ => {}
        }
        out.keep(instruction.clone(), place);
    }

    fn call(&mut self, module: &mut Module, out: &mut InstrSeqBuilder, facts: &Facts, call: &Instr, place: InstrLocId) {
        let is_pinned = match call {
            Instr::Call(call) if facts.is_library => {
                let name = module.funcs.get(call.func).name.as_deref().unwrap_or_default();
                PINNED_IN_LIBRARY.iter().any(|word| name.contains(word))
            }
            Instr::CallIndirect(_) => facts.pins_callbacks,
            _ => false,
        };
        if is_pinned {
            out.call(self.stops.pin(module, call));
            return;
        }
        let is_users = self.mark(out, facts, place);
        out.keep(call.clone(), place);
        // Printing a line spends the fuel, so that the thread stops on the line that printed it.
        if is_users && self.printing.is_called_by(call) {
            out.keep(Call { func: self.stops.poll }, place);
        }
    }

    /// Checks the address on the stack, and leaves it there.
    fn check(&mut self, out: &mut InstrSeqBuilder, facts: &Facts, access: Access, place: InstrLocId) {
        let (Access { writes, bytes, argument }, checks) = (access, self.checks);
        let offset = argument.offset as u32;
        if facts.is_library {
            out.constant(offset).call(checks.guard[usize::from(writes)][bytes.ilog2().min(3) as usize]);
            return;
        }
        let line = self.place_word(facts, place);
        let look_closely = |out: &mut InstrSeqBuilder| {
            out.local_get(facts.address).apply(BinaryOp::I32Add, offset).constant(bytes).constant(line);
            out.call(checks.range[usize::from(writes)]);
        };
        out.local_tee(facts.address);
        // An access that is not aligned may reach into a second granule.
        if argument.align < bytes {
            return look_closely(out);
        }
        if offset > 0 {
            out.apply(BinaryOp::I32Add, offset);
        }
        load_shadow(out, checks.memory).apply(BinaryOp::I32And, passing_bit(writes)).unop(UnaryOp::I32Eqz);
        out.when(look_closely).local_get(facts.address);
    }
}

/// Gives the frame's address a local that nothing else uses, so that variables can be found from any call.
fn keep_frame_base(module: &mut Module, function: &mut LocalFunction) {
    let base = edit::stack_pointer(module).and_then(|global| edit::frame_base(function, global));
    if let Some((_, position)) = base.filter(|_| edit::constant_frame_base(module, function).is_none()) {
        function.builder_mut().func_body().local_tee_at(position, module.locals.add(ValType::I32));
    }
}

/// How many instructions each sequence holds, outside its inner loops.
fn weigh(function: &LocalFunction, sequences: &[InstrSeqId]) -> FxHashMap<InstrSeqId, u32> {
    let mut weights = FxHashMap::default();
    for &sequence in sequences.iter().rev() {
        let mut weight = function.block(sequence).instrs.len() as u32;
        for (instruction, _) in &function.block(sequence).instrs {
            if let Instr::Block(block) = instruction {
                weight += weights[&block.seq];
            }
        }
        weights.insert(sequence, weight);
    }
    weights.values_mut().for_each(|weight| *weight = (*weight).clamp(WEIGHTS.0, WEIGHTS.1));
    weights
}
