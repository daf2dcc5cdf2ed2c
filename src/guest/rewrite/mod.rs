//! Rewrites a linked module so that it checks itself and can be stopped. Kernels use all but [`host`] too.

pub mod edit;
pub(super) mod host;
mod invokes;
mod liveness;
pub mod operands;
mod reach;
pub mod unwind;

pub use invokes::lower_invokes;

use super::debug::Debug;
use crate::cpp::Compiled;
use std::cell::RefCell;
use std::rc::Rc;
use walrus::{Module, ModuleConfig};
use wasmparser::{Parser, Payload, TypeRef};

/// A module, and what its debug information says. Instructions keep their places through every rewrite.
pub struct Parsed {
    pub module: Module,
    pub debug: Rc<Debug>,
}

impl Parsed {
    pub fn new(wasm: &[u8], compiled: &Compiled) -> Result<Parsed, String> {
        let mut config = ModuleConfig::new();
        config.generate_name_section(false).generate_producers_section(false);
        let mut module = config.parse(wasm).map_err(|error| format!("{error:#}"))?;
        if module.memories.len() != 1 || edit::stack_pointer(&module).is_none() {
            return Err("a module must import one memory and have a stack pointer".into());
        }
        module.memories.iter_mut().for_each(|memory| memory.maximum = None);
        // The linker's start function only clears static data, and a new memory is clear.
        module.start = None;
        Ok(Parsed { module, debug: debug_of(wasm, compiled)? })
    }
}

/// The last module's is kept, since a module is parsed again for each of its kernels.
fn debug_of(wasm: &[u8], compiled: &Compiled) -> Result<Rc<Debug>, String> {
    thread_local!(static LAST: RefCell<(Vec<u8>, Vec<String>, Rc<Debug>)> = RefCell::default());
    LAST.with_borrow_mut(|last| {
        let names: Vec<_> = compiled.sources.iter().map(|source| source.name.clone()).collect();
        if last.0 != wasm || last.1 != names {
            let debug = Debug::read(&Outline::of(wasm)?, compiled).map_err(|error| error.to_string())?;
            *last = (wasm.to_vec(), names, Rc::new(debug));
        }
        Ok(last.2.clone())
    })
}

/// What can be read of a module without decoding its code.
#[derive(Default)]
pub struct Outline<'a> {
    /// Where its static data end.
    pub memory_bytes: u32,
    /// The offset in the file from which debug information counts.
    pub code_start: u32,
    custom_sections: Vec<(&'a str, &'a [u8])>,
}

impl<'a> Outline<'a> {
    /// Empty if there is none of this name.
    pub fn section(&self, name: &str) -> &'a [u8] {
        self.custom_sections.iter().find(|section| section.0 == name).map_or(&[], |section| section.1)
    }

    pub fn of(wasm: &'a [u8]) -> Result<Outline<'a>, String> {
        let read = || {
            let mut outline = Outline::default();
            for payload in Parser::new(0).parse_all(wasm) {
                match payload? {
                    Payload::ImportSection(imports) => {
                        for import in imports.into_imports() {
                            if let TypeRef::Memory(memory) = import?.ty {
                                outline.memory_bytes = memory.initial.saturating_mul(1 << 16).try_into().unwrap_or(!0);
                            }
                        }
                    }
                    Payload::CodeSectionStart { range, .. } => outline.code_start = range.start as u32,
                    Payload::CustomSection(section) => outline.custom_sections.push((section.name(), section.data())),
                    _ => {}
                }
            }
            Ok(outline)
        };
        read().map_err(|error: wasmparser::BinaryReaderError| error.to_string())
    }
}
