//! Turns a module into the shader that a GPU really runs: its arrays become views of shared bindings, every index is
//! checked, and every loop has a budget.

mod access;
mod emitter;
pub mod guard;
mod rewrite;

use super::layout::{Layout, Pattern};
use crate::backend::site::Site;
use crate::backend::{Fault, Launch};
use crate::kernel::{CAPABILITIES, Module, parse_wgsl, walk};
use crate::model::Code;
use guard::{RecordedFault, Traits};
use naga::back::wgsl::WriterFlags;
use naga::compact::KeepUnused;
use naga::valid::{FunctionInfo, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Function, GlobalVariable, Handle, Statement};
use rewrite::Rewriter;
use std::error::Error;

pub struct Shader {
    pub wgsl: String,
    pub checks: Checks,
}

/// What each site number of a fault stands for.
pub struct Checks(Vec<Check>);

enum Check {
    UnknownBlock,
    FreedBlock,
    CutShort,
    Loop(Site),
    Index(Site, Length),
}

#[derive(Clone, Copy)]
enum Length {
    Fixed(u32),
    OfView(usize),
}

/// The guard and the kernel, parsed as one module.
struct Joined<'a> {
    ir: &'a naga::Module,
    module: &'a Module,
    pattern: &'a Pattern,
    traits: Traits,
    prefix: &'a str,
    /// Where the kernel's own text starts.
    offset: u32,
    /// The kernel's variable for each view.
    arrays: Vec<Handle<GlobalVariable>>,
}

impl Shader {
    /// `has_room` says whether the adapter has workgroup memory to spare.
    pub fn build(module: &Module, pattern: &Pattern, has_room: bool) -> Result<Shader, Box<dyn Error>> {
        let has = |is_wanted: fn(&Statement) -> bool| walk::all_statements(&module.ir).any(is_wanted);
        let has_loops = has(|statement| matches!(statement, Statement::Loop { .. }));
        let traits = Traits { has_loops, has_barriers: has(walk::is_barrier), has_room };
        let prefix = guard::prefix(module);
        let guard = guard::wgsl(module, pattern, traits, &prefix);
        let mut ir = parse_wgsl(&format!("{guard}{}", module.wgsl))?;
        let info = validate(&ir)?;

        let mut checks = vec![Check::UnknownBlock, Check::FreedBlock, Check::CutShort];
        let offset = guard.len() as u32;
        let mut joined = Joined { ir: &ir, module, pattern, traits, prefix: &prefix, offset, arrays: Vec::new() };
        let heap = module.interface.heap.iter().flat_map(|heap| [heap.data, heap.ledger]);
        let arrays = module.interface.arrays.iter().flatten().copied().chain(heap);
        joined.arrays = arrays.map(|array| joined.own_global(array)).collect();
        let stub = joined.helper("body");
        let mut rewrite = |function, info| Rewriter::rewrite(&joined, function, info, &mut checks);
        let own = ir.functions.iter().filter(|&(handle, function)| joined.needs_checks(function, &info[handle]));
        let functions: Vec<_> = own.map(|(handle, function)| (handle, rewrite(function, &info[handle]))).collect();
        let body = rewrite(&ir.entry_points[1].function, info.get_entry_point(1));

        functions.into_iter().for_each(|(handle, function)| ir.functions[handle] = function);
        install_body(&mut ir, stub, body);
        naga::compact::compact(&mut ir, KeepUnused::No);
        let wgsl = naga::back::wgsl::write_string(&ir, &validate(&ir)?, WriterFlags::empty())?;
        Ok(Shader { wgsl, checks: Checks(checks) })
    }
}

fn validate(ir: &naga::Module) -> Result<ModuleInfo, Box<dyn Error>> {
    Ok(Validator::new(ValidationFlags::all(), CAPABILITIES).validate(ir)?)
}

/// Makes the kernel's entry point a plain function, which the guard's entry point calls in place of `stub`.
fn install_body(ir: &mut naga::Module, stub: Handle<Function>, mut body: Function) {
    ir.entry_points.truncate(1);
    body.arguments.iter_mut().for_each(|argument| argument.binding = None);
    let body = ir.functions.append(body, naga::Span::UNDEFINED);
    for statement in ir.entry_points[0].function.body.iter_mut() {
        if let Statement::Call { function, .. } = statement
            && *function == stub
        {
            *function = body;
        }
    }
}

impl Joined<'_> {
    fn function(&self, name: &str) -> Handle<Function> {
        self.ir.functions.fetch_if(|function| function.name.as_deref() == Some(name)).expect("the text declares it")
    }

    fn global(&self, name: &str) -> Handle<GlobalVariable> {
        self.ir.global_variables.fetch_if(|global| global.name.as_deref() == Some(name)).expect("the text declares it")
    }

    fn helper(&self, name: &str) -> Handle<Function> {
        self.function(&format!("{}{name}", self.prefix))
    }

    fn guard_global(&self, name: &str) -> Handle<GlobalVariable> {
        self.global(&format!("{}{name}", self.prefix))
    }

    /// The counterpart of a variable in the kernel's own module.
    fn own_global(&self, global: Handle<GlobalVariable>) -> Handle<GlobalVariable> {
        self.global(self.module.ir.global_variables[global].name.as_deref().unwrap_or_default())
    }

    /// The guard's functions do not, nor do those of a heap that the kernel never uses, which are dropped.
    fn needs_checks(&self, function: &Function, info: &FunctionInfo) -> bool {
        let mut used = self.ir.global_variables.iter().filter(|&(handle, _)| !info[handle].is_empty());
        let is_unbound = |(handle, global): (_, &GlobalVariable)| {
            matches!(global.space, AddressSpace::Storage { .. }) && !self.arrays.contains(&handle)
        };
        !function.name.as_ref().is_some_and(|name| name.starts_with(self.prefix)) && !used.any(is_unbound)
    }

    fn is_bad_free(&self, function: Handle<Function>) -> bool {
        let heap = self.module.interface.heap;
        heap.is_some_and(|heap| self.module.ir.functions[heap.bad_free].name == self.ir.functions[function].name)
    }
}

impl Checks {
    pub fn explain(&self, launch: &Launch, RecordedFault { site, detail, .. }: RecordedFault) -> Fault {
        match &self.0[site as usize - 1] {
            Check::UnknownBlock => Fault::bad_free(launch, false, detail),
            Check::FreedBlock => Fault::bad_free(launch, true, detail),
            Check::Loop(site) => Fault::endless_loop(launch, site.span),
            Check::Index(site, Length::Fixed(length)) => Fault::out_of_bounds(launch, site, detail, *length),
            Check::Index(site, Length::OfView(view)) => {
                Fault::out_of_bounds(launch, site, detail, Layout::of(launch).length(*view))
            }
            Check::CutShort => {
                let message = format!(
                    "kernel `{}` passed this adapter's own limit on loop iterations, and its driver cut the loops \
                     short; check the loop's condition, or use the `cpu` back end",
                    launch.module.name
                );
                Fault::in_launch(Code::Limit, launch, &[], message)
            }
        }
    }
}
