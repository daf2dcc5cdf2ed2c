//! Kernels: from a user's text to a validated naga module for each target. It knows nothing of the runtime.

pub mod heap;
mod interface;
mod signature;

pub use interface::{ENTRY_POINT, HeapInterface, Interface};
pub use signature::{ArrayParameter, Parameter, ParameterKind, Usage};

use crate::model::{Diagnostic, Name, Target};
use std::ops::Range;
use std::rc::Rc;

/// A kernel as declared, before any target is known.
#[derive(Debug)]
pub struct Kernel {
    pub name: Name,
    /// What callers pass, so without `local` parameters.
    pub parameters: Vec<Parameter>,
}

impl Kernel {
    /// Parses the declaration `kernel NAME(...) ... { ... }` at `declaration` in `text`. `shared` are the insides of
    /// the program's `wgsl { ... }` blocks. Diagnostics point into `text`.
    pub fn parse(text: &Rc<str>, declaration: Range<usize>, shared: &[Range<usize>]) -> Result<Kernel, Diagnostic> {
        let _ = (text, declaration, shared);
        todo!()
    }

    /// Compiles once per distinct target, and returns the same module after that.
    pub fn module(&self, target: &Target) -> Result<Rc<Module>, Diagnostic> {
        let _ = target;
        todo!()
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
}

impl Module {
    /// The line and column of the user's text behind a byte offset into `wgsl`, such as the start of a span in `ir`.
    /// Generated code has none.
    pub fn locate(&self, offset: usize) -> Option<(u32, u32)> {
        todo!("{offset}")
    }

    /// The line of the user's text behind a span in `ir`.
    pub fn line_of(&self, span: naga::Span) -> Option<u32> {
        self.locate(span.to_range()?.start).map(|(line, _)| line)
    }

    /// What the user calls a variable of `ir`, which may have been renamed to suit WGSL.
    pub fn written_name<'a>(&'a self, name: &'a str) -> &'a str {
        name
    }
}
