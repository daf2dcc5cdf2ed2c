//! Supplies the `invoke_*` imports, through which Clang makes every call that has a handler or a destructor to run.
//!
//! Each takes a function pointer and that function's arguments, and must return even if the function throws.

use super::edit::{self, Emit};
use super::operands::Operands;
use crate::guest::layout::{SAVE_TOP, STATE, state};
use rustc_hash::{FxHashMap, FxHashSet};
use walrus::ir::{BinaryOp, Instr, Value};
use walrus::{FunctionId, InstrSeqBuilder, LocalId, Module, ValType};

const INVOKE: &str = "invoke_";
const MATCHER: &str = "__cxa_find_matching_catch_";

/// For code that cannot throw: makes each a plain call.
pub fn lower_invokes(module: &mut Module) -> Result<(), String> {
    let invokes = find(module);
    call_known_targets(module, &invokes, |_, target| target)?;
    invokes.into_iter().try_for_each(|invoke| supply(module, invoke, None))
}

/// Makes each stop what is thrown. Gives the functions that do so, for `make_resumable_with_handlers`.
pub fn lower_to_handlers(module: &mut Module) -> Result<FxHashSet<FunctionId>, String> {
    let (invokes, mut handlers) = (find(module), FxHashMap::default());
    call_known_targets(module, &invokes, |module, target| {
        *handlers.entry(target).or_insert_with(|| {
            let (handler, (parameters, results)) = (Handler::new(module), edit::signature(module, target));
            edit::add_function(module, &parameters, &results, |out, arguments| {
                handler.surround(out, |out| _ = out.locals(arguments).call(target));
            })
        })
    })?;
    for &invoke in &invokes {
        let handler = Handler::new(module);
        supply(module, invoke, Some(handler))?;
    }
    supply_matchers(module)?;
    Ok(handlers.into_values().chain(invokes).collect())
}

/// Each handler begins by calling one of these with the types of its clauses. The support library tries one at a time.
fn supply_matchers(module: &mut Module) -> Result<(), String> {
    for import in edit::imported_functions(module).into_iter().filter(|import| import.name.starts_with(MATCHER)) {
        let matches = module.exports.get_func("dagscope_match").map_err(|error| error.to_string())?;
        let body = |(out, clauses): (&mut InstrSeqBuilder, &Vec<LocalId>)| {
            let entry = out.id();
            for &clause in clauses {
                out.local_get(clause).call(matches).local_tee(clause).local_get(clause).br_if(entry).drop();
            }
            out.constant(0).call(matches);
        };
        module.replace_imported_func(import.function, body).map_err(|error| error.to_string())?;
    }
    Ok(())
}

fn find(module: &Module) -> Vec<FunctionId> {
    let imports = edit::imported_functions(module).into_iter();
    imports.filter(|import| import.name.starts_with(INVOKE)).map(|import| import.function).collect()
}

/// Nearly every pointer is a constant. Calling its function directly is faster, and shows what can reach what.
fn call_known_targets(
    module: &mut Module,
    invokes: &[FunctionId],
    mut callee_for: impl FnMut(&mut Module, FunctionId) -> FunctionId,
) -> Result<(), String> {
    let table = edit::table(module);
    let invoke_of = |instruction: &Instr| match instruction {
        Instr::Call(call) if invokes.contains(&call.func) => Some(call.func),
        _ => None,
    };
    for id in edit::local_functions(module).into_iter().filter(|_| !invokes.is_empty()) {
        edit::with_body(module, id, |module, function| {
            for sequence in edit::sequences(function) {
                let instructions = &function.block(sequence).instrs;
                if !instructions.iter().any(|(instruction, _)| invoke_of(instruction).is_some()) {
                    continue;
                }
                let (mut operands, mut calls, mut pointers) = (Operands::default(), Vec::new(), FxHashSet::default());
                for (position, (instruction, _)) in instructions.iter().enumerate() {
                    if let Some((parameters, results)) = invoke_of(instruction).map(|id| edit::signature(module, id))
                        && let Some((_, parameters)) = parameters.split_first()
                        && let Some(pointer) = operands.below(parameters.len())
                        && let Instr::Const(constant) = &instructions[pointer.source].0
                        && let Value::I32(index) = constant.value
                        && let Some(&target) = table.get(&(index as u32))
                        && edit::signature(module, target) == (parameters.to_vec(), results)
                    {
                        calls.push((position, callee_for(module, target)));
                        pointers.insert(pointer.source);
                    }
                    operands.step(module, function, instruction)?;
                }
                let (instructions, mut positions) = (&mut function.block_mut(sequence).instrs, 0..);
                calls
                    .into_iter()
                    .for_each(|(position, func)| instructions[position].0 = walrus::ir::Call { func }.into());
                instructions.retain(|_| positions.next().is_some_and(|position| !pointers.contains(&position)));
            }
            Ok::<(), String>(())
        })?;
    }
    Ok(())
}

fn supply(module: &mut Module, invoke: FunctionId, handler: Option<Handler>) -> Result<(), String> {
    let (parameters, results) = edit::signature(module, invoke);
    let (Some((ValType::I32, parameters)), Some(table)) = (parameters.split_first(), module.tables.iter().next())
    else {
        return Err("a function of its own has a name that begins with `invoke_`, but no definition".into());
    };
    let (table, ty) = (table.id(), module.types.add(parameters, &results));
    let body = |(out, arguments): (&mut InstrSeqBuilder, &Vec<LocalId>)| {
        let call = |out: &mut InstrSeqBuilder| {
            _ = out.locals(&arguments[1..]).local_get(arguments[0]).call_indirect(ty, table)
        };
        match handler {
            Some(handler) => handler.surround(out, call),
            None => call(out),
        }
    };
    module.replace_imported_func(invoke, body).map(drop).map_err(|error| error.to_string())
}

struct Handler {
    memory: walrus::MemoryId,
    stack_pointer: walrus::GlobalId,
    old_stack_pointer: LocalId,
    old_top: LocalId,
}

impl Handler {
    fn new(module: &mut Module) -> Handler {
        Handler {
            memory: edit::memory(module),
            stack_pointer: edit::stack_pointer(module).expect("a parsed module has a stack pointer"),
            old_stack_pointer: module.locals.add(ValType::I32),
            old_top: module.locals.add(ValType::I32),
        }
    }

    /// Throwing unwinds as stopping does, so catching only has to forget the frames that were saved on the way.
    fn surround(&self, out: &mut InstrSeqBuilder, call: impl FnOnce(&mut InstrSeqBuilder)) {
        out.global_get(self.stack_pointer).local_set(self.old_stack_pointer);
        out.word(self.memory, SAVE_TOP).local_set(self.old_top);
        call(out);
        out.word(self.memory, STATE).apply(BinaryOp::I32Eq, state::THROWING).when(|out| {
            out.local_get(self.old_stack_pointer).global_set(self.stack_pointer);
            out.set_word(self.memory, SAVE_TOP, |out| out.local_get(self.old_top));
            out.set_word(self.memory, STATE, |out| out.constant(state::RUNNING));
        });
    }
}
