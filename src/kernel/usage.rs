//! Works out what a kernel's body really does with each array.

use super::Usage;
use super::walk::{children, root, statements};
use naga::{AtomicFunction, Block, Expression, Function, GlobalVariable, Handle, Span, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

type Global = Handle<GlobalVariable>;

#[derive(Default)]
pub struct Accesses {
    loaded: FxHashSet<Global>,
    /// With the place of the first store.
    stored: FxHashMap<Global, Span>,
    overwritten: FxHashSet<Global>,
}

impl Accesses {
    /// Only the entry point can name an array parameter. If `guarded`, its first `if` is the test against `over`.
    pub fn of(entry: &Function, guarded: bool) -> Self {
        let mut accesses = Accesses::default();
        for (_, expression) in entry.expressions.iter() {
            if let Expression::Load { pointer } = *expression {
                accesses.loaded.extend(root(entry, pointer));
            }
        }
        for (statement, span) in statements(&entry.body) {
            let (pointer, loads) = match *statement {
                Statement::Store { pointer, .. } => (pointer, false),
                Statement::Atomic { pointer, fun, result, .. } => {
                    (pointer, result.is_some() || fun != AtomicFunction::Exchange { compare: None })
                }
                _ => continue,
            };
            let Some(global) = root(entry, pointer) else { continue };
            accesses.stored.entry(global).or_insert(span);
            accesses.loaded.extend(loads.then_some(global));
        }
        let guard = entry.body.iter().position(|statement| guarded && matches!(statement, Statement::If { .. }));
        accesses.overwritten = certain_stores(entry, &entry.body[guard.map_or(0, |at| at + 1)..]);
        accesses
    }

    pub fn usage(&self, array: Global) -> Usage {
        Usage {
            loads: self.loaded.contains(&array),
            stores: self.stored.contains_key(&array),
            overwrites: self.overwritten.contains(&array),
        }
    }

    pub fn first_store(&self, array: Global) -> Option<Span> {
        self.stored.get(&array).copied()
    }
}

/// The arrays whose element `i` is stored to on every path through `block`. Loops and switches may store nothing.
fn certain_stores(entry: &Function, block: &[Statement]) -> FxHashSet<Global> {
    let mut certain = FxHashSet::default();
    for statement in block {
        match statement {
            Statement::Store { pointer, .. } => certain.extend(own_element(entry, *pointer)),
            Statement::Block(inner) => certain.extend(certain_stores(entry, inner)),
            Statement::If { accept, reject, .. } => {
                certain.extend(certain_stores(entry, accept).intersection(&certain_stores(entry, reject)));
            }
            _ => {}
        }
        if matches!(statement, Statement::Return { .. }) || children(statement).into_iter().any(may_return) {
            break;
        }
    }
    certain
}

fn may_return(block: &Block) -> bool {
    statements(block).any(|(statement, _)| matches!(statement, Statement::Return { .. }))
}

/// The array, if `pointer` is `&array[gid.x]`.
fn own_element(entry: &Function, pointer: Handle<Expression>) -> Option<Global> {
    let expressions = &entry.expressions;
    let Expression::Access { base, index } = expressions[pointer] else { return None };
    let Expression::AccessIndex { base: vector, index: 0 } = expressions[index] else { return None };
    match (&expressions[base], &expressions[vector]) {
        (&Expression::GlobalVariable(array), Expression::FunctionArgument(0)) => Some(array),
        _ => None,
    }
}
