//! Makes a kernel's functions write their trace, and puts Dagscope's code in place of the primitives.

use super::arithmetic::{self, Tally};
use super::callees::{self, Callee};
use super::sites::{Action, Service, Site, Wait};
use super::support::Support;
use crate::guest::debug::Debug;
use crate::guest::device::tables;
use crate::guest::rewrite::edit::{self, Emit, plain_load, plain_store};
use crate::model::Line;
use rustc_hash::{FxHashMap, FxHashSet};
use walrus::ValType::{F32, F64, I32, I64};
use walrus::ir::{
    BinaryOp, ExtendedLoad, Instr, InstrLocId, InstrSeqId, Load, LoadKind, MemArg, Store, StoreKind, UnaryOp, Value,
};
use walrus::{FunctionId, InstrSeqBuilder, LocalFunction, LocalId, Module, ValType};

type Placed = (Instr, InstrLocId);

pub struct Tracer<'a> {
    pub support: Support,
    pub debug: &'a Debug,
    pub dynamic_shared: u32,
    pub sites: Vec<Site>,
    pub uses_scratch: bool,
    /// SYCL's vectors are worked on by loops, so there an unrolled loop may still be one access.
    pub loops_make_vectors: bool,
}

/// The rewriting of one function.
struct Pass<'a, 'b> {
    tracer: &'a mut Tracer<'b>,
    module: &'a mut Module,
    scratch: FxHashMap<(usize, ValType), LocalId>,
    loops: FxHashSet<InstrSeqId>,
    /// Callees come first in the order of sites.
    rank: u64,
    /// Those of the latest instruction that had any.
    line: Line,
    position: u32,
    is_unrolled: bool,
}

impl Tracer<'_> {
    pub fn trace(&mut self, module: &mut Module, id: FunctionId, rank: u64) {
        let is_own = |module: &Module, callee| callee == id || matches!(callees::identify(module, callee), Callee::Own);
        edit::with_body(module, id, |module, function| {
            let loops = edit::instructions(function).filter_map(|(instruction, _)| match instruction {
                Instr::Loop(repeated) => Some(repeated.seq),
                _ => None,
            });
            // Only a function that calls another can recurse.
            let calls = edit::instructions(function).any(|(instruction, _)| match instruction {
                Instr::Call(call) => is_own(module, call.func),
                other => matches!(other, Instr::CallIndirect(_)),
            });
            let (loops, scratch) = (loops.collect(), FxHashMap::default());
            let mut pass =
                Pass { tracer: self, module, scratch, loops, rank, line: Line::NONE, position: 0, is_unrolled: false };
            for sequence in edit::sequences(function) {
                let repeats = pass.loops.contains(&sequence) || (calls && sequence == function.entry_block());
                pass.sequence(function, sequence, repeats);
            }
            let globals = self.support.globals;
            edit::keep_in_locals(module, function, &[globals.cursor, globals.fuel, globals.stretch_step]);
        });
    }
}

impl Pass<'_, '_> {
    fn sequence(&mut self, function: &mut LocalFunction, sequence: InstrSeqId, repeats: bool) {
        let old = std::mem::take(&mut function.block_mut(sequence).instrs);
        let (end, out) = (function.block(sequence).end, &mut function.builder_mut().instr_seq(sequence));
        if repeats {
            // The jump back has the loop's own line. The first instruction may have that of what came before.
            self.line = old.iter().rev().find_map(|&(_, place)| self.line_at(place)).unwrap_or_default();
            self.spend_fuel(out);
        }
        self.line = old.iter().find_map(|&(_, place)| self.line_at(place)).unwrap_or_default();
        if self.loops.contains(&sequence) && !end.is_default() {
            // Its place in the order is the loop's end, so lanes that go round again wait for the rest.
            self.position = end.data();
            let site = self.site(Action::Stretch);
            self.note_stretch(out, site);
        }
        let mut start = 0;
        while start < old.len() {
            let length = old[start..].iter().position(|(instruction, _)| self.ends_stretch(instruction));
            let end = length.map_or(old.len(), |length| start + length + 1);
            self.count_stretch(out, &old[start..end]);
            self.is_unrolled = !self.tracer.loops_make_vectors && self.repeats_arithmetic(&old[start..end]);
            for position in start..end {
                self.move_to(old[position].1);
                self.instruction(out, old[position].clone(), &old[..position]);
            }
            start = end;
        }
    }

    fn line_at(&self, place: InstrLocId) -> Option<Line> {
        (!place.is_default()).then(|| self.tracer.debug.line_at(place)).flatten().filter(|line| line.is_known())
    }

    fn move_to(&mut self, place: InstrLocId) {
        if !place.is_default() {
            (self.position, self.line) = (place.data(), self.line_at(place).unwrap_or(self.line));
        }
    }

    fn site(&mut self, action: Action) -> u32 {
        let step = match action {
            Action::Stretch => 0,
            Action::Wait(Wait::Converge | Wait::Yield) => 1,
            _ => 2,
        };
        self.tracer.sites.push(Site::new(action, self.line, self.rank << 34 | u64::from(self.position) << 2 | step));
        self.tracer.sites.len() as u32 - 1
    }

    fn newest(&mut self) -> &mut Site {
        self.tracer.sites.last_mut().expect("the scheduler's sites come first")
    }

    fn local(&mut self, position: usize, ty: ValType) -> LocalId {
        *self.scratch.entry((position, ty)).or_insert_with(|| self.module.locals.add(ty))
    }

    fn ends_stretch(&self, instruction: &Instr) -> bool {
        match instruction {
            Instr::Call(call) => matches!(callees::identify(self.module, call.func), Callee::Own | Callee::Wait(_)),
            Instr::CallIndirect(_) | Instr::BrIf(_) | Instr::Block(_) | Instr::Loop(_) | Instr::IfElse(_) => true,
            _ => false,
        }
    }

    /// Whether one operator of the source has several copies here. Indexing alone may repeat an integer one.
    fn repeats_arithmetic(&self, stretch: &[Placed]) -> bool {
        use BinaryOp::{F32Add, F32Mul, F64Add, F64Mul, I32Add};
        let mut copies = FxHashMap::default();
        stretch.iter().enumerate().any(|(position, (instruction, place))| {
            let (kind, most) = match instruction {
                Instr::Binop(binary) if matches!(binary.op, F32Add | F64Add) => (0, 1),
                Instr::Binop(binary) if matches!(binary.op, F32Mul | F64Mul) => (1, 1),
                Instr::Binop(binary) if matches!(binary.op, I32Add) && !ends_with_constant(&stretch[..position]) => {
                    (2, 3)
                }
                _ => return false,
            };
            let Some(spot) = (!place.is_default()).then(|| self.tracer.debug.spot_at(*place)).flatten() else {
                return false;
            };
            let count = copies.entry((spot, kind)).or_insert(0);
            *count += 1;
            *count > most
        })
    }

    fn count_stretch(&mut self, out: &mut InstrSeqBuilder, stretch: &[Placed]) {
        self.move_to(stretch[0].1);
        let (mut tally, mut line) = (Tally::default(), self.line);
        for (position, (instruction, place)) in stretch.iter().enumerate() {
            line = self.line_at(*place).unwrap_or(line);
            match instruction {
                Instr::BrIf(branch) if self.loops.contains(&branch.block) => {}
                Instr::BrIf(_) | Instr::BrTable(_) | Instr::IfElse(_) => tally.add(line, arithmetic::BRANCH),
                Instr::Call(call) => match callees::identify(self.module, call.func) {
                    Callee::Maths(work) => tally.add(line, work),
                    Callee::Wait(Wait::Barrier | Wait::GridBarrier) => tally.add(line, arithmetic::BARRIER),
                    Callee::Wait(_) => tally.add(line, arithmetic::SHUFFLE),
                    _ => {}
                },
                _ => tally.count(line, instruction, ends_with_constant(&stretch[..position])),
            }
        }
        if !tally.lines.is_empty() {
            let site = self.site(Action::Stretch);
            self.newest().work = tally.lines;
            self.note_stretch(out, site);
        }
    }

    /// A block that is not sampled writes over the entry at once, which is cheaper than a branch.
    fn note_stretch(&mut self, out: &mut InstrSeqBuilder, site: u32) {
        let globals = self.tracer.support.globals;
        globals.note(out, I32, 0, |out| out.constant(site));
        out.global_get(globals.cursor).global_get(globals.stretch_step).binop(BinaryOp::I32Add);
        out.global_set(globals.cursor);
    }

    fn spend_fuel(&mut self, out: &mut InstrSeqBuilder) {
        let (support, site) = (self.tracer.support, self.site(Action::Service(Service::Check)));
        let fuel = support.globals.fuel;
        out.global_get(fuel).apply(BinaryOp::I32Sub, 1).global_set(fuel).global_get(fuel).unop(UnaryOp::I32Eqz);
        support.globals.is_full(out);
        out.binop(BinaryOp::I32Or).when(|out| support.call_out(out, site));
    }

    fn instruction(&mut self, out: &mut InstrSeqBuilder, (instruction, place): Placed, before: &[Placed]) {
        let support = self.tracer.support;
        match instruction {
            Instr::Load(load) if is_built_in(&load, before) => _ = out.keep(load, place),
            Instr::Load(load) => self.load(out, load),
            Instr::Store(store) => self.store(out, store, ends_with_constant(before)),
            Instr::MemoryCopy(_) => self.in_bulk(out, Service::Copy, instruction),
            Instr::MemoryFill(_) => self.in_bulk(out, Service::Fill, instruction),
            Instr::GlobalSet(ref set) if set.global == support.globals.stack_pointer => {
                let site = self.site(Action::Service(Service::StackOverflow));
                out.instr(instruction).global_get(support.globals.stack_pointer);
                out.global_get(support.globals.stack_limit).binop(BinaryOp::I32LtU);
                out.when(|out| support.call_out(out, site));
            }
            Instr::Call(ref call) => match callees::identify(self.module, call.func) {
                Callee::Own => self.call_own(out, (instruction, place)),
                Callee::Maths(_) => _ = out.keep(instruction, place),
                primitive => self.call_primitive(out, primitive, call.func, before),
            },
            Instr::CallIndirect(_) => self.call_own(out, (instruction, place)),
            Instr::Unreachable(_) => {
                support.call_out(out, self.site(Action::Service(Service::Abort)));
                out.unreachable();
            }
            Instr::Binop(ref binary) if !ends_with_constant(before) && is_division(binary.op) => {
                self.divide(out, binary.op);
            }
            Instr::AtomicFence(_) => self.fence(out.constant(1)),
            _ => _ = out.keep(instruction, place),
        }
    }

    /// Writes an entry's first word.
    fn note_access(&mut self, out: &mut InstrSeqBuilder, action: Action, bytes: u32, argument: MemArg) {
        let (globals, address) = (self.tracer.support.globals, self.local(0, I32));
        let site = self.site(action);
        let spot = self.tracer.debug.spot_at(InstrLocId::new(self.position)).filter(|_| !self.is_unrolled);
        self.newest().column = spot.map_or(0, |spot| spot.column);
        (self.newest().bytes, self.newest().alignment) = (bytes as u8, argument.align.clamp(1, 8) as u8);
        globals.note(out, I32, 0, |out| out.constant(site));
        globals.note(out, I32, 4, |out| out.local_get(address).apply(BinaryOp::I32Add, argument.offset as u32));
    }

    /// The compiler was asked to make volatile accesses atomic, which is the only way to tell them here.
    fn converge(&mut self, out: &mut InstrSeqBuilder) {
        let site = self.site(Action::Wait(Wait::Converge));
        out.i64_const(0).i64_const(0).constant(0).constant(site).call(self.tracer.support.wait).drop();
    }

    fn load(&mut self, out: &mut InstrSeqBuilder, load: Load) {
        let (address, action) =
            (self.local(0, I32), if load.kind.atomic() { Action::VolatileLoad } else { Action::Load });
        if action == Action::VolatileLoad {
            self.converge(out);
        }
        self.note_access(out.local_set(address), action, load.kind.width(), load.arg);
        self.tracer.support.globals.advance(out, action);
        out.local_get(address).instr(Load { kind: plain_load(load.kind), ..load });
    }

    fn store(&mut self, out: &mut InstrSeqBuilder, store: Store, is_constant: bool) {
        let ty = match store.kind {
            StoreKind::I32 { .. } | StoreKind::I32_8 { .. } | StoreKind::I32_16 { .. } => I32,
            StoreKind::F32 => F32,
            StoreKind::F64 => F64,
            _ => I64,
        };
        let (globals, address, value) = (self.tracer.support.globals, self.local(0, I32), self.local(1, ty));
        let action = if store.kind.atomic() { Action::VolatileStore } else { Action::Store };
        if action == Action::VolatileStore {
            self.converge(out);
        }
        self.note_access(out.local_set(value).local_set(address), action, store.kind.width(), store.arg);
        self.newest().is_simple = is_constant;
        globals.note(out, ty, 16, |out| out.local_get(value));
        // The entry is whole before the old value is read, which may trap.
        let entry = self.local(2, I32);
        out.global_get(globals.cursor).local_set(entry);
        globals.advance(out, action);
        let kind = ExtendedLoad::ZeroExtend;
        let old = match store.kind.width() {
            1 => LoadKind::I64_8 { kind },
            2 => LoadKind::I64_16 { kind },
            4 => LoadKind::I64_32 { kind },
            _ => LoadKind::I64 { atomic: false },
        };
        out.locals(&[entry, address]).load(globals.memory, old, store.arg).store_as(globals.memory, I64, 8);
        out.locals(&[address, value]).instr(Store { kind: plain_store(store.kind), ..store });
    }

    /// A GPU does not trap on a division by zero: it gives all ones.
    fn divide(&mut self, out: &mut InstrSeqBuilder, operator: BinaryOp) {
        use BinaryOp::{I32DivS, I32DivU, I32RemS, I32RemU};
        let is_narrow = matches!(operator, I32DivS | I32DivU | I32RemS | I32RemU);
        let (ty, is_zero) = if is_narrow { (I32, UnaryOp::I32Eqz) } else { (I64, UnaryOp::I64Eqz) };
        let operands = [self.local(0, ty), self.local(1, ty)];
        out.local_set(operands[1]).local_set(operands[0]).local_get(operands[1]).unop(is_zero).if_else(
            ty,
            |out| _ = out.const_(if is_narrow { Value::I32(-1) } else { Value::I64(-1) }),
            |out| _ = out.locals(&operands).binop(operator),
        );
    }

    fn in_bulk(&mut self, out: &mut InstrSeqBuilder, service: Service, instruction: Instr) {
        let (operands, site) = (self.pop(out, &[I32; 3]), self.site(Action::Service(service)));
        out.locals(&operands).constant(site).call(self.tracer.support.serve).drop();
        out.locals(&operands).instr(instruction);
    }

    fn pop(&mut self, out: &mut InstrSeqBuilder, types: &[ValType]) -> Vec<LocalId> {
        let locals: Vec<_> = types.iter().enumerate().map(|(position, &ty)| self.local(position, ty)).collect();
        locals.iter().rev().for_each(|&local| _ = out.local_set(local));
        locals
    }

    fn call_own(&mut self, out: &mut InstrSeqBuilder, (instruction, place): Placed) {
        let support = self.tracer.support;
        if self.line.is_known() {
            let site = self.site(Action::Call);
            support.globals.note(out, I32, 0, |out| out.constant(site));
            support.globals.advance(out, Action::Call);
        }
        support.globals.is_full(out.keep(instruction, place));
        let site = self.site(Action::Service(Service::Check));
        out.when(|out| support.call_out(out, site));
    }

    fn fence(&mut self, out: &mut InstrSeqBuilder) {
        let (globals, scope, site) = (self.tracer.support.globals, self.pop(out, &[I32])[0], self.site(Action::Fence));
        globals.note(out, I32, 0, |out| out.constant(site));
        globals.note(out, I32, 4, |out| out.local_get(scope));
        globals.advance(out, Action::Fence);
    }

    /// A program can declare these names with any type, so whatever does not fit is taken for a host's function.
    fn call_primitive(&mut self, out: &mut InstrSeqBuilder, primitive: Callee, id: FunctionId, before: &[Placed]) {
        let (support, (parameters, results)) = (self.tracer.support, edit::signature(self.module, id));
        let memory = support.globals.memory;
        match (primitive, &parameters[..], &results[..]) {
            (Callee::Word(address), [], [I32]) => _ = out.word(memory, address),
            (Callee::Word(first), [I32], [I32]) => {
                out.apply(BinaryOp::I32And, 3).apply(BinaryOp::I32Shl, 2).load_as(memory, I32, first);
            }
            (Callee::DynamicShared, [], [I32]) => _ = out.constant(self.tracer.dynamic_shared),
            (Callee::BlockScratch, [], [I32]) => {
                self.tracer.uses_scratch = true;
                out.constant(tables::BLOCK_SCRATCH.start);
            }
            (Callee::Fence, [I32], []) => self.fence(out),
            (Callee::AtomicBegin, [I32, I32], [I64]) => {
                let (site, address) = (self.site(Action::AtomicBegin), &before[..before.len().saturating_sub(1)]);
                self.newest().is_simple = !ends_with_indexing(address);
                out.constant(site).constant(self.site(Action::Wait(Wait::Yield))).call(support.atomic_begin);
            }
            (Callee::AtomicCommit { is_sum }, [I32, I32, I64], []) => {
                out.constant(self.site(Action::AtomicCommit)).call(support.atomic_commit);
                self.newest().is_simple = is_sum;
            }
            (Callee::Wait(wait), ..) => self.wait(out, wait, &parameters, &results),
            (Callee::Service(service), ..) => self.serve(out, service, id),
            _ => self.serve(out, Service::HostCall, id),
        }
    }

    fn wait(&mut self, out: &mut InstrSeqBuilder, wait: Wait, parameters: &[ValType], results: &[ValType]) {
        let mut arguments = self.pop(out, parameters).into_iter().zip(parameters).peekable();
        let mut take = |ty| arguments.next_if(|&(_, &found)| found == ty).map(|(local, _)| local);
        let (lanes, wide) = (take(I64), take(I64));
        let narrow = (wait == Wait::Reduce).then(|| take(I32)).flatten();
        for (local, ty) in [(lanes, I64), (wide.or(narrow), I64), (take(I32), I32)] {
            match local {
                Some(local) if Some(local) == narrow => out.local_get(local).unop(UnaryOp::I64ExtendUI32),
                Some(local) => out.local_get(local),
                None => out.zero(ty),
            };
        }
        out.constant(self.site(Action::Wait(wait))).call(self.tracer.support.wait);
        match results {
            [I64] => {}
            [I32] => _ = out.unop(UnaryOp::I32WrapI64),
            _ => _ = results.iter().fold(out.drop(), |out, &ty| out.zero(ty)),
        }
    }

    fn serve(&mut self, out: &mut InstrSeqBuilder, service: Service, id: FunctionId) {
        let (parameters, results) = edit::signature(self.module, id);
        let arguments = self.pop(out, &parameters);
        for position in 0..3 {
            _ = match (parameters.get(position), arguments.get(position)) {
                (Some(&I32), Some(&argument)) => out.local_get(argument),
                _ => out.zero(I32),
            };
        }
        out.constant(self.site(Action::Service(service))).call(self.tracer.support.serve);
        self.newest().callee = callees::name_of(self.module, id).to_owned();
        if results != [I32] {
            results.iter().fold(out.drop(), |out, &ty| out.zero(ty));
        }
    }
}

fn ends_with_constant(instructions: &[Placed]) -> bool {
    matches!(instructions.last(), Some((Instr::Const(_), _)))
}

/// Whether they end by adding an index to an address.
fn ends_with_indexing(instructions: &[Placed]) -> bool {
    match instructions {
        [rest @ .., (Instr::LocalTee(_), _)] => ends_with_indexing(rest),
        [rest @ .., (Instr::LocalGet(get), _)] => {
            let sets = |(instruction, _): &Placed| match instruction {
                Instr::LocalSet(set) => set.local == get.local,
                Instr::LocalTee(tee) => tee.local == get.local,
                _ => false,
            };
            rest.iter().rposition(sets).is_some_and(|position| ends_with_indexing(&rest[..position]))
        }
        [.., (Instr::Binop(_), _), (Instr::Const(_), _), (Instr::Binop(_), _)] => true,
        [rest @ .., (Instr::Binop(_), _)] => !ends_with_constant(rest),
        _ => false,
    }
}

/// Whether it reads `threadIdx` or its kin.
fn is_built_in(load: &Load, before: &[Placed]) -> bool {
    let Some((Instr::Const(constant), _)) = before.last() else { return false };
    matches!(constant.value, Value::I32(0))
        && (tables::THREAD_INDEX..=tables::WARP_SIZE).contains(&(load.arg.offset as u32))
}

fn is_division(operator: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(operator, I32DivS | I32DivU | I32RemS | I32RemU | I64DivS | I64DivU | I64RemS | I64RemU)
}
