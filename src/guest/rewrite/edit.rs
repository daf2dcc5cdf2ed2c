//! Small tools for changing a module. None recurses, since blocks nest as deeply as a `switch` is long.

use rustc_hash::FxHashMap;
use walrus::ir::{BinaryOp, ExtendedLoad, Instr, InstrLocId, InstrSeqId, LoadKind, MemArg, StoreKind, Value};
use walrus::{
    ConstExpr, ElementItems, ElementKind, FunctionBuilder, FunctionId, FunctionKind, GlobalId, ImportKind,
    InstrSeqBuilder, LocalFunction, LocalId, MemoryId, Module, ValType,
};

/// The one memory, which `Parsed` has made sure of.
pub fn memory(module: &Module) -> MemoryId {
    module.memories.iter().next().expect("a parsed module has a memory").id()
}

/// The linker makes it the first mutable global.
pub fn stack_pointer(module: &Module) -> Option<GlobalId> {
    module.globals.iter().find(|global| global.mutable && global.ty == ValType::I32).map(|global| global.id())
}

pub struct ImportedFunction {
    pub function: FunctionId,
    pub module: String,
    pub name: String,
}

pub fn imported_functions(module: &Module) -> Vec<ImportedFunction> {
    let describe = |import: &walrus::Import| match import.kind {
        ImportKind::Function(function) => {
            Some(ImportedFunction { function, module: import.module.clone(), name: import.name.clone() })
        }
        _ => None,
    };
    module.imports.iter().filter_map(describe).collect()
}

pub fn local_functions(module: &Module) -> Vec<FunctionId> {
    module.funcs.iter_local().map(|(id, _)| id).collect()
}

/// What each function pointer points to.
pub fn table(module: &Module) -> FxHashMap<u32, FunctionId> {
    let mut table = FxHashMap::default();
    for element in module.elements.iter() {
        if let ElementKind::Active { offset: ConstExpr::Value(Value::I32(first)), .. } = element.kind
            && let ElementItems::Functions(functions) = &element.items
        {
            table.extend((first as u32..=u32::MAX).zip(functions.iter().copied()));
        }
    }
    table
}

/// Lends out a function's body together with the rest of the module.
pub fn with_body<T>(module: &mut Module, id: FunctionId, work: impl FnOnce(&mut Module, &mut LocalFunction) -> T) -> T {
    let function = module.funcs.get_mut(id);
    let absent = FunctionKind::Uninitialized(function.ty());
    let mut kind = std::mem::replace(&mut function.kind, absent);
    let result = work(module, kind.unwrap_local_mut());
    module.funcs.get_mut(id).kind = kind;
    result
}

/// Adds a function. `build` gets its body and its parameters.
pub fn add_function(
    module: &mut Module,
    parameters: &[ValType],
    results: &[ValType],
    build: impl FnOnce(&mut InstrSeqBuilder, &[LocalId]),
) -> FunctionId {
    let locals: Vec<_> = parameters.iter().map(|&ty| module.locals.add(ty)).collect();
    let mut builder = FunctionBuilder::new(&mut module.types, parameters, results);
    build(&mut builder.func_body(), &locals);
    builder.finish(locals, &mut module.funcs)
}

/// A function's parameters and results.
pub fn signature(module: &Module, function: FunctionId) -> (Vec<ValType>, Vec<ValType>) {
    let (parameters, results) = module.types.params_results(module.funcs.get(function).ty());
    (parameters.to_vec(), results.to_vec())
}

/// The sequences that an instruction holds.
pub fn children(instruction: &Instr) -> [Option<InstrSeqId>; 2] {
    match instruction {
        Instr::Block(block) => [Some(block.seq), None],
        Instr::Loop(repeated) => [Some(repeated.seq), None],
        Instr::IfElse(choice) => [Some(choice.consequent), Some(choice.alternative)],
        _ => [None, None],
    }
}

/// Every sequence of a function, each before those that it holds.
pub fn sequences(function: &LocalFunction) -> Vec<InstrSeqId> {
    let (mut found, mut next) = (vec![function.entry_block()], 0);
    while let Some(&sequence) = found.get(next) {
        for (instruction, _) in &function.block(sequence).instrs {
            if let [Some(first), second] = children(instruction) {
                found.push(first);
                found.extend(second);
            }
        }
        next += 1;
    }
    found
}

pub fn instructions(function: &LocalFunction) -> impl Iterator<Item = &(Instr, InstrLocId)> {
    sequences(function).into_iter().flat_map(|sequence| &function.block(sequence).instrs)
}

/// Replaces each instruction by what `replace` emits. What it emits is not visited.
pub fn map_instructions(
    function: &mut LocalFunction,
    mut replace: impl FnMut(&mut InstrSeqBuilder, Instr, InstrLocId),
) {
    for sequence in sequences(function) {
        let old = std::mem::take(&mut function.block_mut(sequence).instrs);
        let mut out = function.builder_mut().instr_seq(sequence);
        old.into_iter().for_each(|(instruction, place)| replace(&mut out, instruction, place));
    }
}

/// The local that first holds the address of the function's stack frame, and the position at which it is set.
pub fn frame_base(function: &LocalFunction, stack_pointer: GlobalId) -> Option<(LocalId, usize)> {
    const PROLOGUE: usize = 32;
    let prologue = function.block(function.entry_block()).instrs.iter().map(|(first, _)| first).zip(0..PROLOGUE);
    prologue
        .skip_while(|(instruction, _)| !matches!(instruction, Instr::GlobalGet(get) if get.global == stack_pointer))
        .skip_while(|(instruction, _)| !matches!(instruction, Instr::Binop(it) if matches!(it.op, BinaryOp::I32Sub)))
        .find_map(|(instruction, position)| match instruction {
            Instr::LocalSet(set) => Some((set.local, position)),
            Instr::LocalTee(tee) => Some((tee.local, position)),
            _ => None,
        })
}

/// The same local, unless the function puts something else in it later.
pub fn constant_frame_base(module: &Module, function: &LocalFunction) -> Option<LocalId> {
    let ((base, _), mut sets) = (frame_base(function, stack_pointer(module)?)?, 0);
    for sequence in sequences(function) {
        for (instruction, _) in &function.block(sequence).instrs {
            match instruction {
                Instr::LocalSet(set) if set.local == base => sets += 1,
                Instr::LocalTee(tee) if tee.local == base => sets += 1,
                _ => {}
            }
        }
    }
    (sets == 1).then_some(base)
}

/// Shorthands for emitting code.
pub trait Emit {
    /// Emits an instruction with its place in the source.
    fn keep(&mut self, instruction: impl Into<Instr>, place: InstrLocId) -> &mut Self;
    fn constant(&mut self, value: u32) -> &mut Self;
    fn zero(&mut self, ty: ValType) -> &mut Self;
    /// Applies an operator to the top of the stack and a constant.
    fn apply(&mut self, operator: BinaryOp, value: u32) -> &mut Self;
    /// Loads from the address on the stack plus `offset`.
    fn load_as(&mut self, memory: MemoryId, ty: ValType, offset: u32) -> &mut Self;
    fn store_as(&mut self, memory: MemoryId, ty: ValType, offset: u32) -> &mut Self;
    /// Loads one of the layout's words.
    fn word(&mut self, memory: MemoryId, address: u32) -> &mut Self;
    /// Sets one of the layout's words to what `value` emits.
    fn set_word(&mut self, memory: MemoryId, address: u32, value: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self;
    /// Runs `then` if the top of the stack is not 0.
    fn when(&mut self, then: impl FnOnce(&mut InstrSeqBuilder)) -> &mut Self;
    fn locals(&mut self, locals: &[LocalId]) -> &mut Self;
}

impl Emit for InstrSeqBuilder<'_> {
    fn keep(&mut self, instruction: impl Into<Instr>, place: InstrLocId) -> &mut Self {
        self.instrs_mut().push((instruction.into(), place));
        self
    }

    fn constant(&mut self, value: u32) -> &mut Self {
        self.i32_const(value as i32)
    }

    fn zero(&mut self, ty: ValType) -> &mut Self {
        match ty {
            ValType::I64 => self.i64_const(0),
            ValType::F32 => self.f32_const(0.0),
            ValType::F64 => self.f64_const(0.0),
            _ => self.i32_const(0),
        }
    }

    fn apply(&mut self, operator: BinaryOp, value: u32) -> &mut Self {
        self.constant(value).binop(operator)
    }

    fn load_as(&mut self, memory: MemoryId, ty: ValType, offset: u32) -> &mut Self {
        let kind = match ty {
            ValType::I64 => LoadKind::I64 { atomic: false },
            ValType::F32 => LoadKind::F32,
            ValType::F64 => LoadKind::F64,
            _ => LoadKind::I32 { atomic: false },
        };
        self.load(memory, kind, MemArg { align: 4, offset: offset.into() })
    }

    fn store_as(&mut self, memory: MemoryId, ty: ValType, offset: u32) -> &mut Self {
        let kind = match ty {
            ValType::I64 => StoreKind::I64 { atomic: false },
            ValType::F32 => StoreKind::F32,
            ValType::F64 => StoreKind::F64,
            _ => StoreKind::I32 { atomic: false },
        };
        self.store(memory, kind, MemArg { align: 4, offset: offset.into() })
    }

    fn word(&mut self, memory: MemoryId, address: u32) -> &mut Self {
        self.constant(address).load_as(memory, ValType::I32, 0)
    }

    fn set_word(&mut self, memory: MemoryId, address: u32, value: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        value(self.constant(address)).store_as(memory, ValType::I32, 0)
    }

    fn when(&mut self, then: impl FnOnce(&mut InstrSeqBuilder)) -> &mut Self {
        self.if_else(None, then, |_| {})
    }

    fn locals(&mut self, locals: &[LocalId]) -> &mut Self {
        locals.iter().fold(self, |out, &local| out.local_get(local))
    }
}

/// The same load, not atomic.
pub fn plain_load(mut kind: LoadKind) -> LoadKind {
    use LoadKind::{I32, I32_8, I32_16, I64, I64_8, I64_16, I64_32};
    match &mut kind {
        I32 { atomic } | I64 { atomic } => *atomic = false,
        I32_8 { kind } | I32_16 { kind } | I64_8 { kind } | I64_16 { kind } | I64_32 { kind } if kind.atomic() => {
            *kind = ExtendedLoad::ZeroExtend;
        }
        _ => {}
    }
    kind
}

pub fn plain_store(mut kind: StoreKind) -> StoreKind {
    use StoreKind::{I32, I32_8, I32_16, I64, I64_8, I64_16, I64_32};
    match &mut kind {
        I32 { atomic } | I32_8 { atomic } | I32_16 { atomic } => *atomic = false,
        I64 { atomic } | I64_8 { atomic } | I64_16 { atomic } | I64_32 { atomic } => *atomic = false,
        _ => {}
    }
    kind
}

/// Makes a function read these `i32` globals from locals, since browsers load a global afresh after every store to memory.
/// Each change still reaches the global, where a callee or the handler of a trap will find it.
pub fn keep_in_locals(module: &mut Module, function: &mut LocalFunction, globals: &[GlobalId]) {
    let pairs: Vec<_> = globals.iter().map(|&global| (global, module.locals.add(ValType::I32))).collect();
    let local_for = |wanted| pairs.iter().find(|&&(global, _)| global == wanted).map(|&(_, local)| local);
    map_instructions(function, |out, instruction, place| match instruction {
        Instr::GlobalGet(get) if let Some(local) = local_for(get.global) => _ = out.local_get(local),
        Instr::GlobalSet(set) if let Some(local) = local_for(set.global) => _ = out.local_tee(local).instr(set),
        Instr::Call(_) | Instr::CallIndirect(_) => {
            out.keep(instruction, place);
            pairs.iter().for_each(|&(global, local)| _ = out.global_get(global).local_set(local));
        }
        _ => _ = out.keep(instruction, place),
    });
    let mut body = function.builder_mut().func_body();
    pairs.iter().for_each(|&(global, local)| _ = body.local_set_at(0, local).global_get_at(0, global));
}
