//! Makes a module of one kernel and what it calls, which traces itself and can be scheduled.

mod arithmetic;
mod callees;
pub mod scheduler;
pub mod sites;
pub mod support;
mod tracing;

use super::parameters::Parameter;
use super::symbols::Reference;
use super::tables::{TRACE_END, TRACE_FULL};
use crate::guest::rewrite::{Parsed, edit, lower_invokes, unwind};
use crate::model::Line;
use rustc_hash::{FxHashMap, FxHashSet};
use scheduler::Scheduler;
use sites::{Action, Site};
use std::ops::Range;
use support::Support;
use tracing::Tracer;
use walrus::ir::{Instr, InstrLocId, Value};
use walrus::{ElementItems, FunctionId, Module};

/// Even if every site wrote its longest entry before the trace was next checked, all would fit.
const MOST_SITES: usize = ((TRACE_END - TRACE_FULL) / 32) as usize;
const _: () = assert!(MOST_SITES <= 1 << sites::SITE_BITS);

pub struct Preparation {
    parsed: Parsed,
    entry: FunctionId,
    /// Each after those that it calls.
    functions: Vec<FunctionId>,
    pub exception_flag: Range<u32>,
}

pub struct Prepared {
    pub wasm: Vec<u8>,
    pub sites: Vec<Site>,
    /// Without barriers, warp calls and atomics, each thread runs from start to end.
    pub can_wait: bool,
    pub uses_scratch: bool,
}

impl Preparation {
    pub fn new(mut parsed: Parsed, entry: &super::Entry) -> Result<Preparation, String> {
        let exception_flag = exception_flag(&parsed.module).map_or(0..0, |address| address..address.saturating_add(4));
        lower_invokes(&mut parsed.module)?;
        let table = edit::table(&parsed.module);
        let entry = match entry {
            super::Entry::Named(name) => parsed.module.funcs.by_name(name),
            super::Entry::Table(index) => table.get(index).copied(),
        };
        let functions = entry.map(|entry| callees::reachable(&parsed.module, entry, &table)).unwrap_or_default();
        let entry = *functions.last().ok_or("it is not a kernel of this program")?;
        Ok(Preparation { parsed, entry, functions, exception_flag })
    }

    /// Points each use of a variable at the address that `place` gives it, if it gives one.
    pub fn relocate<E>(
        &mut self,
        references: &FxHashMap<u32, Reference>,
        mut place: impl FnMut(u32) -> Result<Option<u32>, E>,
    ) -> Result<(), E> {
        // The address comes after the opcode, and after the alignment of a load or a store.
        let mut moved = |at: InstrLocId, skipped: u32| {
            let found = (!at.is_default()).then(|| references.get(&(at.data() + skipped))).flatten();
            let Some(reference) = found else { return Ok(None) };
            Ok(place(reference.symbol)?.map(|address| address.wrapping_add(reference.addend)))
        };
        for &id in &self.functions {
            let function = self.parsed.module.funcs.get_mut(id).kind.unwrap_local_mut();
            for sequence in edit::sequences(function) {
                for (instruction, at) in &mut function.block_mut(sequence).instrs {
                    let (is_atomic, argument) = match instruction {
                        Instr::Load(load) => (load.kind.atomic(), &mut load.arg),
                        Instr::Store(store) => (store.kind.atomic(), &mut store.arg),
                        Instr::Const(constant) => {
                            constant.value = moved(*at, 1)?.map_or(constant.value, |to| Value::I32(to as i32));
                            continue;
                        }
                        _ => continue,
                    };
                    argument.offset = moved(*at, 2 + u32::from(is_atomic))?.map_or(argument.offset, u64::from);
                }
            }
        }
        Ok(())
    }

    /// With no `parameters`, the kernel takes the address of its argument bytes.
    pub fn finish(self, parameters: Option<&[Parameter]>, dynamic_shared: u32) -> Result<Prepared, String> {
        let Preparation { parsed: Parsed { mut module, debug }, entry, functions, .. } = self;
        keep_only(&mut module, &functions);
        let support = Support::add_to(&mut module);
        let sites = [Action::Thread, Action::Block].map(|action| Site::new(action, Line::NONE, 0)).into();
        let loops_make_vectors = parameters.is_none();
        let mut tracer =
            Tracer { loops_make_vectors, support, debug: &debug, dynamic_shared, sites, uses_scratch: false };
        (0..).zip(&functions).for_each(|(rank, &id)| tracer.trace(&mut module, id, rank));
        let Tracer { sites, uses_scratch, .. } = tracer;
        if sites.len() > MOST_SITES {
            return Err(format!("it has more than {MOST_SITES} loads, stores and branches"));
        }
        let waiting = unwind::reaching(&module, [support.wait]);
        let can_wait = waiting.functions.contains(&entry);
        unwind::make_resumable(&mut module, &waiting)?;
        Scheduler { support, kernel: entry, parameters, can_wait }.add_to(&mut module)?;
        walrus::passes::gc::run(&mut module);
        Ok(Prepared { wasm: module.emit_wasm(), sites, can_wait, uses_scratch })
    }
}

/// The address that code reads just after a call that may throw. No symbol is left to say it.
fn exception_flag(module: &Module) -> Option<u32> {
    let is_invoke = |instruction: &Instr| matches!(instruction, Instr::Call(call) if callees::name_of(module, call.func).starts_with("invoke_"));
    module.funcs.iter_local().find_map(|(_, function)| {
        edit::instructions(function).skip_while(|(instruction, _)| !is_invoke(instruction)).find_map(
            |(instruction, _)| {
                if let Instr::Load(load) = instruction { load.arg.offset.try_into().ok() } else { None }
            },
        )
    })
}

/// Cuts the ties to everything else. Function pointers keep their numbers, since they may have come from other kernels.
fn keep_only(module: &mut Module, functions: &[FunctionId]) {
    let exports: Vec<_> = module.exports.iter().map(|export| export.id()).collect();
    exports.into_iter().for_each(|export| module.exports.delete(export));
    let segments: Vec<_> = module.data.iter().map(|segment| segment.id()).collect();
    segments.into_iter().for_each(|segment| module.data.delete(segment));
    module.memories.iter_mut().for_each(|memory| memory.data_segments.clear());
    module.customs = Default::default();

    let mut kept: FxHashSet<_> = functions.iter().copied().collect();
    let is_maths = |&id: &FunctionId| matches!(callees::identify(module, id), callees::Callee::Maths(_));
    kept.extend(edit::table(module).into_values().filter(is_maths));
    // No C++ function has this type, so calling it traps.
    let absent = edit::add_function(module, &[], &[walrus::ValType::I32; 2], |out, _| _ = out.unreachable());
    for element in module.elements.iter_mut() {
        if let ElementItems::Functions(targets) = &mut element.items {
            targets.iter_mut().filter(|target| !kept.contains(target)).for_each(|target| *target = absent);
        }
    }
}
