//! What each name means at each point.

use super::Compiler;
use crate::lang::LINALG_ROUTINES;
use crate::lang::bytecode::{Address, Constant, Operation, Variable};
use crate::lang::catalog::{Builtin, Entry};
use crate::lang::source::Span;
use crate::lang::syntax::BlockKind;
use crate::model::{Code, Element, Mode, Name, did_you_mean};
use rustc_hash::FxHashMap;
use strum::VariantNames;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BodyKind {
    TopLevel,
    Function,
    Thread,
}

/// Code that runs in a frame of its own.
pub(super) struct Body {
    pub kind: BodyKind,
    pub scopes: Vec<Scope>,
    pub loops: Vec<Loop>,
    /// The open `try` and `workspace_size` blocks.
    pub guards: Vec<BlockKind>,
    pub next_slot: u32,
    slots: u32,
    captures: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Scope {
    pub first_slot: u32,
    pub variables: FxHashMap<Name, u32>,
    pub functions: FxHashMap<Name, u32>,
}

pub(super) struct Loop {
    /// The first slot of one iteration's variables.
    pub first_slot: u32,
    pub guards: usize,
    pub breaks: Vec<Address>,
    pub continues: Vec<Address>,
}

impl Body {
    pub fn is_in_try(&self) -> bool {
        self.guards.contains(&BlockKind::Try)
    }

    fn slot_of(&self, name: &str) -> Option<u32> {
        self.scopes.iter().rev().find_map(|scope| scope.variables.get(name).copied())
    }

    pub fn take_slot(&mut self) -> u32 {
        self.next_slot += 1;
        self.slots = self.slots.max(self.next_slot);
        self.next_slot - 1
    }
}

impl Compiler<'_> {
    pub(super) fn current(&mut self) -> &mut Body {
        self.bodies.last_mut().expect("code is always inside a body")
    }

    /// Compiles the code of `function`, which ends at `end`.
    pub(super) fn body(&mut self, function: u32, kind: BodyKind, end: Span, inside: impl FnOnce(&mut Self)) {
        // A thread's frame begins with room for the enclosing frame's slots, so a shared variable keeps its number.
        let slots = if kind == BodyKind::Thread { self.current().next_slot } else { 0 };
        let (scopes, loops, guards, captures) = Default::default();
        self.bodies.push(Body { kind, scopes, loops, guards, next_slot: slots, slots, captures });
        let entry = self.here();
        inside(self);
        self.push_constant(Constant::Nothing, end);
        self.emit(Operation::Return, end);
        let mut body = self.bodies.pop().expect("it was pushed above");
        body.captures.sort_unstable();
        body.captures.dedup();
        let function = &mut self.code.functions[function as usize];
        (function.entry, function.slots, function.captures) = (entry, body.slots, body.captures);
    }

    pub(super) fn open_scope(&mut self) {
        let body = self.current();
        body.scopes.push(Scope { first_slot: body.next_slot, ..Scope::default() });
    }

    pub(super) fn close_scope(&mut self, end: Span) {
        let first_slot = self.current().scopes.pop().expect("scopes are balanced").first_slot;
        self.clear_from(first_slot, end);
        self.current().next_slot = first_slot;
    }

    pub(super) fn clear_from(&mut self, first_slot: u32, span: Span) {
        let next_slot = self.current().next_slot;
        if first_slot < next_slot {
            self.emit(Operation::Clear(first_slot, next_slot), span);
        }
    }

    fn variable_at(&mut self, global: bool, slot: u32, name: &Name) -> Variable {
        let name = *self.names.entry(name.clone()).or_insert_with(|| {
            self.code.names.push(name.clone());
            self.code.names.len() as u32 - 1
        });
        Variable { global, slot, name }
    }

    /// A second `let` of a name in one scope takes over the first one's slot, so the old value is let go.
    pub(super) fn declare_variable(&mut self, name: &Name) -> Variable {
        let body = self.current();
        let Some(scope) = body.scopes.last() else {
            let global = self.globals.get_mut(name).expect("top-level variables are collected first");
            global.1 = true;
            let slot = global.0;
            return self.variable_at(true, slot, name);
        };
        let slot = scope.variables.get(name).copied().unwrap_or_else(|| body.take_slot());
        body.scopes.last_mut().expect("it was seen above").variables.insert(name.clone(), slot);
        self.variable_at(false, slot, name)
    }

    pub(super) fn find_variable(&mut self, name: &Name) -> Option<Variable> {
        for depth in (0..self.bodies.len()).rev() {
            if let Some(slot) = self.bodies[depth].slot_of(name) {
                self.bodies[depth + 1..].iter_mut().for_each(|thread| thread.captures.push(slot));
                return Some(self.variable_at(false, slot, name));
            }
            if self.bodies[depth].kind != BodyKind::Thread {
                break;
            }
        }
        let &(slot, declared) = self.globals.get(name)?;
        (declared || self.bodies.len() > 1).then(|| self.variable_at(true, slot, name))
    }

    fn scopes(&self) -> impl DoubleEndedIterator<Item = &Scope> {
        self.bodies.iter().flat_map(|body| &body.scopes)
    }

    /// A function, kernel or device.
    pub(super) fn find_item(&self, name: &str) -> Option<Constant> {
        let nested = self.scopes().rev().find_map(|scope| scope.functions.get(name));
        nested
            .map(|&function| Constant::Function(function))
            .or_else(|| self.items.get(name).or_else(|| self.imports.get(name)).cloned())
    }

    pub(super) fn find_constant(&self, name: &str) -> Option<Constant> {
        self.find_item(name)
            .or_else(|| name.parse().ok().map(Constant::Element))
            .or_else(|| name.parse().ok().map(Constant::Mode))
            .or_else(|| Builtin::function_named(name).map(Constant::Builtin))
    }

    pub(super) fn unknown_name(&mut self, name: &str, span: Span) {
        // Each suggestion looks at every name, so only the first few faults get one.
        let help = if self.is_saturated() || self.code.faults.len() > 100 { None } else { self.help_with(name) };
        self.reject(span, Code::Name, format!("`{name}` is not defined"), help);
    }

    fn help_with(&self, name: &str) -> Option<String> {
        if self.globals.contains_key(name) {
            return Some("its `let` comes later: move that up".into());
        }
        if self.scopes().any(|scope| scope.variables.contains_key(name)) {
            return Some("a function sees only its parameters and top-level variables".into());
        }
        if LINALG_ROUTINES.contains(&name) {
            return Some("add `use linalg` to the program".into());
        }
        let scoped = self.scopes().flat_map(|scope| scope.variables.keys().chain(scope.functions.keys()));
        let declared = scoped.chain(self.globals.keys()).chain(self.items.keys()).chain(self.imports.keys());
        let words = Element::VARIANTS.iter().chain(Mode::VARIANTS).chain(&["devices", "true", "false"]).copied();
        let known = declared.map(|name| &**name).chain(words).chain(Entry::functions().map(|entry| entry.name()));
        did_you_mean(name, known).or_else(|| Some(format!("declare it first, as in `let {name} = ...`")))
    }
}
