//! Rewrites a program's host module: its imports, its checks, and the places where it can stop.

mod atomics;
mod checks;
mod instrument;
mod stops;

use super::edit::{self, Emit};
use super::unwind::{self, Callers, ResumePoint};
use super::{Outline, Parsed, invokes};
use crate::cpp::Compiled;
use crate::guest::debug::{Debug, Spot};
use crate::guest::import::{Dispatch, Import};
use crate::guest::layout::{RESULT, STACK_POINTER, STATE, THREAD_LOCALS, state};
use crate::model::Line;
use instrument::Instrumenter;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use walrus::ir::BinaryOp;
use walrus::{FunctionId, InstrSeqBuilder, LocalId, Module, ValType};

/// The rewritten module's one import. It takes the position of an immediate one in [`Program::imports`].
pub const IMMEDIATE: &str = "immediate";
/// Its one export: `enter(how, pointer, four arguments)`.
pub const ENTER: &str = "enter";
pub const MOST_ENTRY_ARGUMENTS: usize = 4;
/// Values of `how`. The lower ones call through the pointer, and come from [`Program::how_to_call`].
pub const ENTER_MAIN: u32 = 10;
pub const ENTER_TERMINATE: u32 = 11;
/// The import that throws the exception that the support library has prepared.
pub const THROW: &str = "dagscope_throw";

pub struct Program {
    pub wasm: Vec<u8>,
    pub debug: Rc<Debug>,
    pub places: Places,
    /// Point 1 comes first.
    pub points: Vec<ResumePoint>,
    pub imports: Vec<Import>,
    /// What each thread's `thread_local` variables begin as.
    pub thread_locals: Vec<u8>,
    /// By function pointer.
    entries: FxHashMap<u32, u32>,
}

pub enum Refusal {
    /// Nothing supplies these imports.
    Missing(Vec<String>),
    Invalid(String),
}

impl From<String> for Refusal {
    fn from(cause: String) -> Refusal {
        Refusal::Invalid(cause)
    }
}

/// Numbers the user's lines, from 1, so that code can name one in 16 bits.
#[derive(Default)]
pub struct Places {
    lines: Vec<(Line, usize)>,
    numbers: FxHashMap<Line, u16>,
}

impl Places {
    /// What `layout::PLACE` holds for it, or 0 if there are too many lines.
    fn word(&mut self, spot: Spot) -> u32 {
        let Ok(next) = u16::try_from(self.lines.len() + 1) else { return 0 };
        let number = *self.numbers.entry(spot.line).or_insert_with(|| {
            self.lines.push((spot.line, spot.source));
            next
        });
        u32::from(number) | spot.column << 16
    }

    pub fn spot(&self, word: u32) -> Option<Spot> {
        let &(line, source) = self.lines.get((word as u16 as usize).checked_sub(1)?)?;
        Some(Spot { line, source, column: word >> 16 })
    }
}

impl Program {
    /// `find` takes an import's module, name and signature.
    pub fn new(compiled: &Compiled, find: impl Fn(&str, &str, &str) -> Option<Import>) -> Result<Program, Refusal> {
        let Parsed { mut module, debug } = Parsed::new(&compiled.host, compiled)?;
        let module = &mut module;
        let written = edit::local_functions(module);
        let features = Outline::of(&compiled.host)?.section("target_features");
        let has_atomics = features.windows(b"atomics".len()).any(|feature| feature == b"atomics");
        let thread_locals = if has_atomics { atomics::lower(module, &written) } else { Vec::new() };
        let handlers = invokes::lower_to_handlers(module)?;
        let (checks, mut stops) = (checks::Checks::add(module), stops::Stops::add(module));
        let Supplied { imports, stopping, printing } = supply_imports(module, find)?;
        let printing = unwind::reaching(module, printing);
        let mut places = Places::default();
        let mut instrumenter = Instrumenter {
            debug: &debug,
            places: &mut places,
            checks: &checks,
            stops: &mut stops,
            printing: &printing,
        };
        written.into_iter().try_for_each(|function| instrumenter.rewrite(module, function))?;
        let stopping = Callers::of(module).reaching(stopping, &stops.pinning());
        let points = unwind::make_resumable_with_handlers(module, &stopping, &handlers)?;
        let entries = add_entry(module)?;
        Ok(Program { wasm: module.emit_wasm(), debug, places, points, imports, thread_locals, entries })
    }

    /// None unless the pointer's function takes this many `i32`s.
    pub fn how_to_call(&self, pointer: u32, arguments: usize) -> Option<u32> {
        self.entries.get(&pointer).copied().filter(|&how| how as usize / 2 == arguments)
    }
}

#[derive(Default)]
struct Supplied {
    imports: Vec<Import>,
    stopping: Vec<FunctionId>,
    printing: Vec<FunctionId>,
}

fn spell(types: &[ValType]) -> String {
    let letter = |ty: &ValType| match ty {
        ValType::I32 => 'i',
        ValType::I64 => 'I',
        ValType::F32 => 'f',
        ValType::F64 => 'F',
        _ => '?',
    };
    types.iter().map(letter).collect()
}

/// Gives every import a body, which passes its arguments through memory. So the engine needs only one.
fn supply_imports(module: &mut Module, find: impl Fn(&str, &str, &str) -> Option<Import>) -> Result<Supplied, Refusal> {
    let (memory, wanted) = (edit::memory(module), edit::imported_functions(module));
    let ty = module.types.add(&[ValType::I32], &[]);
    let (immediate, _) = module.add_import_func("dagscope", IMMEDIATE, ty);
    let (mut supplied, mut missing) = (Supplied::default(), Vec::new());
    for edit::ImportedFunction { function, module: from, name } in wanted {
        let (parameters, results) = edit::signature(module, function);
        let (signature, number) =
            (format!("{}:{}", spell(&parameters), spell(&results)), supplied.imports.len() as u32);
        let mut define = |body: &dyn Fn(&mut InstrSeqBuilder, &[LocalId])| {
            module
                .replace_imported_func(function, |(out, arguments)| body(out, arguments))
                .map_err(|error| error.to_string())
        };
        if name == THROW && signature == ":" {
            supplied
                .stopping
                .push(define(&|out, _| _ = out.set_word(memory, STATE, |out| out.constant(state::THROWING)))?);
            continue;
        }
        let Some(import) = find(&from, &name, &signature) else {
            missing.push(name);
            continue;
        };
        if let Dispatch::Immediate(_) = import.dispatch {
            define(&|out, arguments| {
                unwind::store_arguments(out, memory, arguments, &parameters);
                out.constant(number).call(immediate);
                results.iter().for_each(|&ty| _ = out.constant(RESULT).load_as(memory, ty, 0));
            })?;
        } else {
            unwind::suspend_at(module, function, number)?;
            supplied.stopping.push(function);
        }
        supplied.printing.extend((name == "fd_write").then_some(function));
        supplied.imports.push(import);
    }
    if missing.is_empty() { Ok(supplied) } else { Err(Refusal::Missing(missing)) }
}

/// Adds the export, which keeps the stack pointer in memory between calls. Gives `how` for each function pointer.
fn add_entry(module: &mut Module) -> Result<FxHashMap<u32, u32>, String> {
    const WORDS: [ValType; 2 + MOST_ENTRY_ARGUMENTS] = [ValType::I32; _];
    let exported = |name| {
        let function = module.exports.get_func(name).ok().filter(|&id| edit::signature(module, id) == (vec![], vec![]));
        function.ok_or_else(|| format!("it has no `{name}`"))
    };
    let direct = [(ENTER_MAIN, exported("_start")?), (ENTER_TERMINATE, exported("dagscope_terminate")?)];
    let table = module.tables.iter().next().ok_or("it has no table of functions")?.id();
    let types: Vec<_> =
        (0..ENTER_MAIN as usize).map(|how| module.types.add(&WORDS[..how / 2], &WORDS[..how % 2])).collect();
    let (memory, result) = (edit::memory(module), module.locals.add(ValType::I32));
    let stack_pointer = edit::stack_pointer(module).expect("a parsed module has a stack pointer");
    let thread_locals = atomics::thread_base(module).inspect(|&base| module.globals.get_mut(base).mutable = true);
    let enter = edit::add_function(module, &WORDS, &WORDS[..1], |out, words| {
        out.word(memory, STACK_POINTER).global_set(stack_pointer);
        thread_locals.inspect(|&base| _ = out.word(memory, THREAD_LOCALS).global_set(base));
        for (how, &ty) in types.iter().enumerate() {
            out.local_get(words[0]).apply(BinaryOp::I32Eq, how as u32).when(|out| {
                out.locals(&words[2..2 + how / 2]).local_get(words[1]).call_indirect(ty, table);
                (how % 2 == 1).then(|| out.local_set(result));
            });
        }
        for (how, function) in direct {
            out.local_get(words[0]).apply(BinaryOp::I32Eq, how).when(|out| _ = out.call(function));
        }
        out.set_word(memory, STACK_POINTER, |out| out.global_get(stack_pointer)).local_get(result);
    });
    module.exports = Default::default();
    module.exports.add(ENTER, enter);
    let how = |function| types.iter().position(|&ty| ty == module.funcs.get(function).ty());
    Ok(edit::table(module)
        .into_iter()
        .filter_map(|(pointer, function)| Some((pointer, how(function)? as u32)))
        .collect())
}

/// Declares one of the imports that only the rewritten code calls. It takes `i32`s, and gives one or none.
fn add_import(module: &mut Module, name: &str, parameters: usize, results: usize) -> FunctionId {
    let ty = module.types.add(&vec![ValType::I32; parameters], &vec![ValType::I32; results]);
    module.add_import_func("dagscope", name, ty).0
}
