//! Takes generated WGSL through naga, and checks what naga does not.

use super::declaration::Declaration;
use super::errors::{Explainer, diagnostic};
use super::front::{parse_folding_lets, parse_wgsl};
use super::generate::{self, Generated};
use super::resources::Resources;
use super::shared::Shared;
use super::usage::Accesses;
use super::{HeapInterface, Interface, Module, ParameterKind, Usage};
use crate::model::{Code, Diagnostic, Mode, Target};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{GlobalVariable, Handle};
use std::sync::atomic::{AtomicU64, Ordering};

/// Kernels are core WGSL, which every adapter runs.
pub const CAPABILITIES: Capabilities = Capabilities::empty();

type Parser = fn(&str) -> Result<naga::Module, naga::front::wgsl::ParseError>;

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

impl Shared {
    /// Finds the errors in shared declarations, including those that no kernel uses.
    pub fn check(&self, target: &Target) -> Result<(), Diagnostic> {
        let Some(first) = self.all().first().map(|item| item[0].span()) else { return Ok(()) };
        let generated = generate::library(self, target)?;
        let explainer = Explainer { generated: &generated, fallback: first };
        validate(&parse(&explainer, parse_wgsl)?, &explainer).map(drop)
    }
}

pub fn compile(shared: &Shared, kernel: &Declaration, target: &Target) -> Result<Module, Diagnostic> {
    let compile = |parser| compile_with(parser, generate::kernel(shared, kernel, target)?, kernel, target);
    compile(parse_folding_lets).or_else(|_| compile(parse_wgsl))
}

fn compile_with(
    parser: Parser,
    generated: Generated,
    kernel: &Declaration,
    target: &Target,
) -> Result<Module, Diagnostic> {
    let explainer = Explainer { generated: &generated, fallback: kernel.name_span.clone() };
    let ir = parse(&explainer, parser)?;
    let entry = &ir.entry_points[0];

    let resources = Resources { ir: &ir, map: &generated.map, target, fallback: kernel.name_span.clone() };
    resources.check()?;
    if let Some(sizes) = &kernel.workgroup {
        resources.check_workgroup(entry.workgroup_size, sizes[0].start..sizes[sizes.len() - 1].end)?;
    }
    let mut interface = interface(&ir, kernel, &generated);
    let accesses = Accesses::of(&entry.function, kernel.workgroup.is_none());
    refuse_stores_to_read_arrays(kernel, &interface, &accesses, &explainer)?;

    let info = validate(&ir, &explainer)?;
    let uses = info.get_entry_point(0);
    interface.heap.take_if(|heap| uses[heap.data].is_empty() && uses[heap.ledger].is_empty());
    Ok(Module {
        id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
        name: kernel.name.clone(),
        parameters: kernel.parameters.clone(),
        usage: interface
            .arrays
            .iter()
            .map(|array| array.map_or(Usage::default(), |array| accesses.usage(array)))
            .collect(),
        workgroup: entry.workgroup_size,
        declares_workgroup: kernel.workgroup.is_some(),
        uses_heap: interface.heap.is_some(),
        wgsl: generated.wgsl,
        map: generated.map,
        ir,
        info,
        interface,
        steering: Default::default(),
    })
}

fn parse(explainer: &Explainer, parser: Parser) -> Result<naga::Module, Diagnostic> {
    parser(&explainer.generated.wgsl).map_err(|error| explainer.parse_error(&error))
}

fn validate(ir: &naga::Module, explainer: &Explainer) -> Result<ModuleInfo, Diagnostic> {
    let mut validator = Validator::new(ValidationFlags::all(), CAPABILITIES);
    validator.validate(ir).map_err(|error| explainer.validation_error(&error))
}

fn interface(ir: &naga::Module, kernel: &Declaration, generated: &Generated) -> Interface {
    let global = |name: &str| -> Handle<GlobalVariable> {
        ir.global_variables.fetch_if(|global| global.name.as_deref() == Some(name)).expect("naga keeps unused globals")
    };
    let function = |name: String| {
        ir.functions.fetch_if(|function| function.name.as_ref() == Some(&name)).expect("naga keeps unused functions")
    };
    let arrays = kernel.parameters.iter().zip(&generated.parameters);
    let heap = generated.heap_prefix.as_ref().map(|prefix| HeapInterface {
        data: global("heap"),
        ledger: global(&format!("{prefix}ledger")),
        bad_free: function(format!("{prefix}bad_free")),
        recycle: function(format!("{prefix}recycle")),
    });
    Interface {
        launch: global(&generated.launch),
        arrays: arrays
            .map(|(parameter, name)| matches!(parameter.kind, ParameterKind::Array(_)).then(|| global(name)))
            .collect(),
        heap,
    }
}

fn refuse_stores_to_read_arrays(
    kernel: &Declaration,
    interface: &Interface,
    accesses: &Accesses,
    explainer: &Explainer,
) -> Result<(), Diagnostic> {
    for (parameter, global) in kernel.parameters.iter().zip(&interface.arrays) {
        let read_only = matches!(parameter.kind, ParameterKind::Array(array) if array.mode == Mode::Read);
        if let Some(store) = global.filter(|_| read_only).and_then(|global| accesses.first_store(global)) {
            let message = format!("`{}` is declared `read`, so the kernel cannot store to it", parameter.name);
            return Err(diagnostic(Code::Wgsl, explainer.place([store].into_iter()), message)
                .with_help("declare it `read_write`, or `no_init` if its old contents do not matter"));
        }
    }
    Ok(())
}
