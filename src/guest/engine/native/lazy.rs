//! Compiles a module in parts, as browsers do by themselves.
//!
//! Most of a program that uses `iostream` is virtual functions that never run, and Wasmtime would take seconds over
//! them. So each place in the table first holds a stand-in. Calling it compiles its function, with whatever that calls
//! directly, as a small module of its own. The parts share the memory, the table and the globals by importing them.

use super::{Running, compile};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::rc::Rc;
use wasm_encoder::{self as encoder, Encode, EntityType};
use wasmparser::{BlockType, ConstExpr, DataKind, ElementItems, ElementKind, Operator, Parser, Payload, TypeRef};
use wasmtime::{AsContextMut, Caller, Extern, Func, FuncType, Global, Mutability, Ref, Val, ValType, bail, format_err};

/// With fewer function pointers than this, there is little to save.
const FEWEST_POINTERS: usize = 48;
const CALL: u8 = 0x10;
const CALL_INDIRECT: u8 = 0x11;

/// A module that has been taken apart. Functions keep their numbers, in which the imports come first.
#[derive(Default)]
pub struct Pieces {
    wasm: Vec<u8>,
    types: Vec<wasmparser::FuncType>,
    functions: Vec<Function>,
    pub imports: Vec<String>,
    pub exports: FxHashMap<String, u32>,
    /// Each `i32`'s first value, and whether it can change.
    globals: Vec<(i32, bool)>,
    table_size: u32,
    data: Vec<(u32, Range<usize>)>,
}

#[derive(Default)]
struct Function {
    ty: u32,
    body: Range<usize>,
    /// The instructions that hold a number which a part must change.
    calls: Vec<(Range<usize>, Callee)>,
    callers: Vec<u32>,
    /// Its places in the table.
    pointers: Vec<u32>,
}

#[derive(Clone, Copy)]
enum Callee {
    Function(u32),
    OfType(u32),
}

fn constant(expression: &ConstExpr) -> Option<i32> {
    if let Operator::I32Const { value } = expression.get_operators_reader().read().ok()? { Some(value) } else { None }
}

impl Pieces {
    /// None for a module that is better compiled whole, or that has anything which Clang's output has not.
    pub fn of(wasm: &[u8]) -> Option<Pieces> {
        let (mut pieces, mut pointers, mut bodies) = (Pieces::default(), 0, 0);
        for payload in Parser::new(0).parse_all(wasm) {
            match payload.ok()? {
                Payload::TypeSection(types) => {
                    pieces.types = types.into_iter_err_on_gc_types().collect::<Result<_, _>>().ok()?;
                }
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        let import = import.ok()?;
                        if let TypeRef::Func(ty) = import.ty {
                            pieces.functions.push(Function { ty, ..Function::default() });
                            pieces.imports.push(import.name.into());
                        }
                    }
                }
                Payload::FunctionSection(types) => {
                    pieces
                        .functions
                        .extend(types.into_iter().flatten().map(|ty| Function { ty, ..Function::default() }));
                }
                Payload::TableSection(tables) => pieces.table_size = tables.into_iter().next()?.ok()?.ty.initial as u32,
                Payload::GlobalSection(globals) => {
                    let read = |global: wasmparser::Global| Some((constant(&global.init_expr)?, global.ty.mutable));
                    pieces.globals = globals.into_iter().flatten().map(read).collect::<Option<_>>()?;
                }
                Payload::ExportSection(exports) => {
                    let functions =
                        exports.into_iter().flatten().filter(|it| it.kind == wasmparser::ExternalKind::Func);
                    pieces.exports = functions.map(|export| (export.name.into(), export.index)).collect();
                }
                Payload::ElementSection(elements) => {
                    for element in elements.into_iter().flatten() {
                        let (ElementKind::Active { offset_expr, .. }, ElementItems::Functions(functions)) =
                            (element.kind, element.items)
                        else {
                            return None;
                        };
                        for (function, pointer) in functions.into_iter().flatten().zip(constant(&offset_expr)? as u32..)
                        {
                            pieces.functions.get_mut(function as usize)?.pointers.push(pointer);
                            pointers += 1;
                        }
                    }
                }
                Payload::CodeSectionEntry(body) if pointers >= FEWEST_POINTERS => {
                    pieces.read_body((pieces.imports.len() + bodies) as u32, &body)?;
                    bodies += 1;
                }
                Payload::DataSection(segments) => {
                    for segment in segments.into_iter().flatten() {
                        let DataKind::Active { offset_expr, .. } = &segment.kind else { return None };
                        let bytes = segment.range.end - segment.data.len()..segment.range.end;
                        pieces.data.push((constant(offset_expr)? as u32, bytes));
                    }
                }
                Payload::CodeSectionEntry(_) | Payload::StartSection { .. } => return None,
                _ => {}
            }
        }
        Some(Pieces { wasm: wasm.to_vec(), ..pieces })
    }

    fn read_body(&mut self, function: u32, body: &wasmparser::FunctionBody) -> Option<()> {
        let (mut operators, mut calls) = (body.get_operators_reader().ok()?, Vec::new());
        while !operators.eof() {
            let start = operators.original_position();
            let callee = match operators.read().ok()? {
                Operator::Call { function_index } => {
                    self.functions.get_mut(function_index as usize)?.callers.push(function);
                    Callee::Function(function_index)
                }
                Operator::CallIndirect { type_index, .. } => Callee::OfType(type_index),
                Operator::Block { blockty } | Operator::Loop { blockty } | Operator::If { blockty }
                    if matches!(blockty, BlockType::FuncType(_)) =>
                {
                    return None;
                }
                _ => continue,
            };
            calls.push((start..operators.original_position(), callee));
        }
        self.functions
            .get_mut(function as usize)
            .map(|function| (function.body, function.calls) = (body.range(), calls))
    }

    pub fn data(&self) -> impl Iterator<Item = (u32, &[u8])> {
        self.data.iter().map(|(address, bytes)| (*address, &self.wasm[bytes.clone()]))
    }

    pub fn type_of(&self, engine: &wasmtime::Engine, function: u32) -> FuncType {
        let convert = |ty: &wasmparser::ValType| match ty {
            wasmparser::ValType::I64 => ValType::I64,
            wasmparser::ValType::F32 => ValType::F32,
            wasmparser::ValType::F64 => ValType::F64,
            _ => ValType::I32,
        };
        let ty = &self.types[self.functions[function as usize].ty as usize];
        FuncType::new(engine, ty.params().iter().map(convert), ty.results().iter().map(convert))
    }
}

/// Numbers things from 0, in the order in which they are first met.
#[derive(Default)]
struct Numbering {
    order: Vec<u32>,
    numbers: FxHashMap<u32, u32>,
}

impl Numbering {
    fn of(&mut self, old: u32) -> u32 {
        *self.numbers.entry(old).or_insert_with(|| {
            self.order.push(old);
            self.order.len() as u32 - 1
        })
    }
}

/// An instance of [`Pieces`].
pub struct Lazy {
    pub pieces: Pieces,
    table: wasmtime::Table,
    /// The memory, the table and the globals.
    shared: Vec<Extern>,
    /// Those that are compiled, and that something outside their part can call.
    ready: FxHashMap<u32, Func>,
}

impl Lazy {
    pub fn new(
        mut store: impl AsContextMut<Data = Running>,
        pieces: Pieces,
        memory: wasmtime::Memory,
        imports: Vec<Func>,
    ) -> wasmtime::Result<Lazy> {
        let table_type = wasmtime::TableType::new(wasmtime::RefType::FUNCREF, pieces.table_size, None);
        let table = wasmtime::Table::new(&mut store, table_type, Ref::Func(None))?;
        let mut shared = vec![memory.into(), table.into()];
        for &(value, is_mutable) in &pieces.globals {
            let ty =
                wasmtime::GlobalType::new(ValType::I32, if is_mutable { Mutability::Var } else { Mutability::Const });
            shared.push(Global::new(&mut store, ty, Val::I32(value))?.into());
        }
        for (number, function) in (0..).zip(&pieces.functions).filter(|(_, function)| !function.pointers.is_empty()) {
            let ty = pieces.type_of(store.as_context().engine(), number);
            let stand_in = Func::new(&mut store, ty, move |mut caller: Caller<'_, Running>, arguments, results| {
                let Some(lazy) = caller.data().as_ref().and_then(|context| context.lazy.as_ref().map(Rc::clone)) else {
                    bail!("its instance is not running");
                };
                let function = lazy.borrow_mut().function(&mut caller, number)?;
                function.call(caller, arguments, results)
            });
            for &pointer in &function.pointers {
                table.set(&mut store, pointer.into(), stand_in.into())?;
            }
        }
        Ok(Lazy { pieces, table, shared, ready: (0..).zip(imports).collect() })
    }

    pub fn function(&mut self, mut store: impl AsContextMut, root: u32) -> wasmtime::Result<Func> {
        if let Some(&ready) = self.ready.get(&root) {
            return Ok(ready);
        }
        let (imported, defined) = self.part_for(root);
        let inside = FxHashSet::from_iter(&defined);
        let is_exported = |&&number: &&u32| {
            let Function { pointers, callers, .. } = &self.pieces.functions[number as usize];
            number == root || !pointers.is_empty() || callers.iter().any(|caller| !inside.contains(caller))
        };
        let exported: Vec<u32> = defined.iter().filter(is_exported).copied().collect();
        let module = compile(&self.encode(&imported, &defined, &exported))?;
        let imports = self.shared.iter().cloned().chain(imported.iter().map(|number| self.ready[number].into()));
        let instance = wasmtime::Instance::new(&mut store, &module, &Vec::from_iter(imports))?;
        for number in exported {
            let function =
                instance.get_func(&mut store, &number.to_string()).ok_or_else(|| format_err!("no export"))?;
            for &pointer in &self.pieces.functions[number as usize].pointers {
                self.table.set(&mut store, pointer.into(), function.into())?;
            }
            self.ready.insert(number, function);
        }
        Ok(self.ready[&root])
    }

    /// What the root leads to by direct calls: the functions that are ready, and those that are not.
    fn part_for(&self, root: u32) -> (Vec<u32>, Vec<u32>) {
        let (mut reached, mut next) = (Numbering::default(), 0);
        reached.of(root);
        while let Some(&function) = reached.order.get(next) {
            for (_, callee) in &self.pieces.functions[function as usize].calls {
                if let (Callee::Function(callee), false) = (*callee, self.ready.contains_key(&function)) {
                    reached.of(callee);
                }
            }
            next += 1;
        }
        reached.order.into_iter().partition(|function| self.ready.contains_key(function))
    }

    /// A part declares only the types that it uses, since Wasmtime compiles something for each.
    fn encode(&self, imported: &[u32], defined: &[u32], exported: &[u32]) -> Vec<u8> {
        let Pieces { wasm, functions, globals, .. } = &self.pieces;
        let (mut numbers, mut types) = (Numbering::default(), Numbering::default());
        imported.iter().chain(defined).for_each(|&function| _ = numbers.of(function));

        let mut imports = encoder::ImportSection::new();
        let memory = encoder::MemoryType {
            minimum: super::PAGES.into(),
            maximum: None,
            memory64: false,
            shared: false,
            page_size_log2: None,
        };
        let table = encoder::TableType {
            element_type: encoder::RefType::FUNCREF,
            table64: false,
            minimum: self.pieces.table_size.into(),
            maximum: None,
            shared: false,
        };
        imports.import("", "", memory).import("", "", table);
        for &(_, mutable) in globals {
            imports.import("", "", encoder::GlobalType { val_type: encoder::ValType::I32, mutable, shared: false });
        }
        for &function in imported {
            imports.import("", "", EntityType::Function(types.of(functions[function as usize].ty)));
        }

        let (mut declared, mut code) = (encoder::FunctionSection::new(), encoder::CodeSection::new());
        for Function { ty, body, calls, .. } in defined.iter().map(|&function| &functions[function as usize]) {
            declared.function(types.of(*ty));
            let (mut bytes, mut copied) = (Vec::new(), body.start);
            for (instruction, callee) in calls {
                bytes.extend_from_slice(&wasm[std::mem::replace(&mut copied, instruction.end)..instruction.start]);
                bytes.push(if matches!(callee, Callee::Function(_)) { CALL } else { CALL_INDIRECT });
                match *callee {
                    Callee::Function(function) => numbers.of(function).encode(&mut bytes),
                    // The second number is the table's.
                    Callee::OfType(ty) => [types.of(ty), 0].iter().for_each(|number| number.encode(&mut bytes)),
                }
            }
            bytes.extend_from_slice(&wasm[copied..body.end]);
            code.raw(&bytes);
        }

        let (mut exports, mut signatures) = (encoder::ExportSection::new(), encoder::TypeSection::new());
        for &function in exported {
            exports.export(&function.to_string(), encoder::ExportKind::Func, numbers.of(function));
        }
        let convert = |ty: &wasmparser::ValType| match ty {
            wasmparser::ValType::I64 => encoder::ValType::I64,
            wasmparser::ValType::F32 => encoder::ValType::F32,
            wasmparser::ValType::F64 => encoder::ValType::F64,
            _ => encoder::ValType::I32,
        };
        for ty in types.order.iter().map(|&ty| &self.pieces.types[ty as usize]) {
            signatures.ty().function(ty.params().iter().map(convert), ty.results().iter().map(convert));
        }
        let mut module = encoder::Module::new();
        module.section(&signatures).section(&imports).section(&declared).section(&exports).section(&code);
        module.finish()
    }
}
