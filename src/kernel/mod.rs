//! Kernels: from a user's text to a validated naga module for each target. It knows nothing of the runtime.

mod compile;
mod constants;
mod continuing;
mod declaration;
mod errors;
mod front;
mod generate;
pub mod heap;
mod interface;
mod lets;
mod names;
mod nesting;
mod resources;
mod shared;
mod signature;
mod source_map;
mod steering;
mod tokens;
mod usage;
pub mod walk;
mod writer;

pub use compile::CAPABILITIES;
pub use front::parse_wgsl;
pub use interface::{ENTRY_POINT, HeapInterface, Interface};
pub use shared::Shared;
pub use signature::{ArrayParameter, Parameter, ParameterKind, Usage};
pub use tokens::hidden_line_break;

use crate::model::{Diagnostic, Name, Target, TargetKey};
use declaration::Declaration;
use source_map::SourceMap;
use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use strum::EnumCount;

type TargetValues = [u64; TargetKey::COUNT];

/// A kernel as declared, before any target is known.
#[derive(Debug)]
pub struct Kernel {
    /// Its name in the declaration.
    pub name: Name,
    /// What callers pass, so without `local` parameters.
    #[doc(hidden)]
    pub parameters: Vec<Parameter>,
    declaration: Declaration,
    is_built_in: bool,
    shared: Rc<Shared>,
    modules: RefCell<Vec<(TargetValues, Rc<Module>)>>,
}

impl Kernel {
    /// Parses the declaration `kernel NAME(...) ... { ... }` at `declaration` in the text that `shared` came from.
    #[doc(hidden)]
    pub fn parse(shared: &Rc<Shared>, declaration: Range<usize>) -> Result<Kernel, Diagnostic> {
        let tokens = tokens::tokenize(&shared.text, declaration.clone())?;
        let declaration = Declaration::parse(&shared.text, &tokens, declaration.end)?;
        nesting::check(&shared.text, &tokens)?;
        continuing::check(&shared.text, &tokens)?;
        shared.constants.clone().add(&shared.text, &tokens, |name| shared.declares(name))?;
        let (name, parameters) = (declaration.name.clone(), declaration.parameters.clone());
        Ok(Kernel {
            name,
            parameters,
            declaration,
            is_built_in: false,
            shared: shared.clone(),
            modules: RefCell::default(),
        })
    }

    /// Parses one of the runtime's own kernels, from a text that holds nothing else.
    pub fn parse_alone(text: &str) -> Result<Kernel, Diagnostic> {
        Kernel::parse(&Shared::parse(&text.into(), &[])?, 0..text.len()).map(Kernel::built_in)
    }

    /// Marks a kernel whose text is not the user's, so that its faults name none of its lines.
    #[must_use]
    pub fn built_in(self) -> Kernel {
        Kernel { is_built_in: true, ..self }
    }

    /// Compiles once per distinct target, and returns the same module after that.
    #[doc(hidden)]
    pub fn module(&self, target: &Target) -> Result<Rc<Module>, Diagnostic> {
        let values = target.values();
        if let Some((_, module)) = self.modules.borrow().iter().find(|(known, _)| *known == values) {
            return Ok(module.clone());
        }
        let mut module = compile::compile(&self.shared, &self.declaration, target)?;
        if self.is_built_in {
            module.map.tokens.clear();
        }
        let module = Rc::new(module);
        self.modules.borrow_mut().push((values, module.clone()));
        Ok(module)
    }
}

/// A kernel compiled for one target.
#[derive(Debug)]
pub struct Module {
    /// Distinct for each module of a process: the key for a back end's caches.
    pub id: u64,
    pub name: Name,
    pub parameters: Vec<Parameter>,
    /// For each of `parameters`, what the body really does with it.
    pub usage: Vec<Usage>,
    pub workgroup: [u32; 3],
    /// If so, a launch's size must be a multiple of `workgroup`. If not, only indices inside the launch run.
    pub declares_workgroup: bool,
    pub uses_heap: bool,
    /// The generated source, as the app shows it.
    pub wgsl: String,
    pub ir: naga::Module,
    pub info: naga::valid::ModuleInfo,
    pub interface: Interface,
    map: SourceMap,
    steering: OnceCell<Vec<bool>>,
}

impl Module {
    /// The line and column of the user's text behind a byte offset into `wgsl`, such as the start of a span in `ir`.
    /// Generated code has none.
    pub fn locate(&self, offset: usize) -> Option<(u32, u32)> {
        self.map.span(offset..offset).map(|span| self.map.line_and_column(span.start))
    }

    /// The line of the user's text behind a span in `ir`.
    pub fn line_of(&self, span: naga::Span) -> Option<u32> {
        self.locate(span.to_range()?.start).map(|(line, _)| line)
    }

    /// Whether the values of the array parameter at `position` decide if a barrier is reached.
    pub fn steers_a_barrier(&self, position: usize) -> bool {
        self.steering.get_or_init(|| {
            let has_barriers = walk::all_statements(&self.ir).any(walk::is_barrier);
            let steers = |array| has_barriers && steering::steers_a_barrier(&self.ir, array);
            self.interface.arrays.iter().map(|array| array.is_some_and(steers)).collect()
        })[position]
    }

    /// What the user calls a variable of `ir`, which may have been renamed to suit WGSL.
    pub fn written_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.map.written_name(name)
    }
}
