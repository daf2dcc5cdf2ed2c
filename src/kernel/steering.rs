//! Whether the values in an array decide if a barrier is reached.
//!
//! WGSL allows that only of an array that is bound as read-only. The order of statements is ignored for variables, so
//! the answer errs towards yes.

use super::walk::{base, is_barrier, statements, with_operands};
use naga::{Block, Expression, Function, GlobalVariable, Handle, Module, Statement};
use rustc_hash::FxHashSet;

pub fn steers_a_barrier(ir: &Module, array: Handle<GlobalVariable>) -> bool {
    // naga puts each function after those that it calls.
    let mut has_barrier: Vec<bool> = Vec::new();
    for (_, function) in ir.functions.iter() {
        let reaches = |statement: &Statement| match statement {
            Statement::Call { function, .. } => has_barrier[function.index()],
            other => is_barrier(other),
        };
        has_barrier.push(statements(&function.body).any(|(statement, _)| reaches(statement)));
    }
    // Only the entry point can name an array parameter.
    let function = &ir.entry_points[0].function;
    let roots = FxHashSet::from_iter([Root::Global(array.index())]);
    let mut flow = Flow { function, has_barrier, roots, values: FxHashSet::default(), steers: false };
    loop {
        let before = flow.roots.len() + flow.values.len();
        flow.block(&function.body, false);
        if flow.steers || before == flow.roots.len() + flow.values.len() {
            return flow.steers;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Root {
    Global(usize),
    Local(usize),
}

/// What depends on the array.
struct Flow<'a> {
    function: &'a Function,
    has_barrier: Vec<bool>,
    roots: FxHashSet<Root>,
    values: FxHashSet<Handle<Expression>>,
    steers: bool,
}

/// The jumps out of a block that depend on the array.
#[derive(Clone, Copy, Default)]
struct Exits {
    breaks: bool,
    returns: bool,
}

impl Exits {
    fn or(self, other: Exits) -> Exits {
        Exits { breaks: self.breaks || other.breaks, returns: self.returns || other.returns }
    }

    fn any(self) -> bool {
        self.breaks || self.returns
    }
}

impl Flow<'_> {
    fn root(&self, pointer: Handle<Expression>) -> Option<Root> {
        match self.function.expressions[base(self.function, pointer)] {
            Expression::GlobalVariable(global) => Some(Root::Global(global.index())),
            Expression::LocalVariable(local) => Some(Root::Local(local.index())),
            _ => None,
        }
    }

    fn depends(&self, value: Handle<Expression>) -> bool {
        self.values.contains(&value) || self.root(value).is_some_and(|root| self.roots.contains(&root))
    }

    fn evaluate(&mut self, value: Handle<Expression>) {
        let mut depends = false;
        with_operands(&self.function.expressions[value], |operand| {
            depends |= self.depends(operand);
            operand
        });
        self.values.extend(depends.then_some(value));
    }

    /// `is_steered` says whether the array decides if the block runs.
    fn block(&mut self, block: &Block, is_steered: bool) -> Exits {
        block.iter().fold(Exits::default(), |exits, next| exits.or(self.statement(next, is_steered || exits.any())))
    }

    fn statement(&mut self, statement: &Statement, is_steered: bool) -> Exits {
        match statement {
            Statement::Emit(range) => range.clone().for_each(|value| self.evaluate(value)),
            Statement::Block(inner) => return self.block(inner, is_steered),
            Statement::If { condition, accept, reject } => {
                let is_steered = is_steered || self.depends(*condition);
                return self.block(accept, is_steered).or(self.block(reject, is_steered));
            }
            Statement::Switch { selector, cases } => {
                let is_steered = is_steered || self.depends(*selector);
                return cases.iter().fold(Exits::default(), |exits, case| exits.or(self.block(&case.body, is_steered)));
            }
            Statement::Loop { body, continuing, break_if } => {
                let is_steered = is_steered || break_if.is_some_and(|condition| self.depends(condition));
                let exits = self.block(body, is_steered).or(self.block(continuing, is_steered));
                // The array then decides whether there is another iteration.
                if exits.any() && !is_steered {
                    self.block(body, true);
                    self.block(continuing, true);
                }
                return Exits { breaks: false, ..exits };
            }
            Statement::Break | Statement::Continue => return Exits { breaks: is_steered, returns: false },
            Statement::Return { .. } => return Exits { breaks: false, returns: is_steered },
            Statement::Store { pointer, value } if is_steered || self.depends(*value) || self.depends(*pointer) => {
                self.roots.extend(self.root(*pointer).filter(|root| matches!(root, Root::Local(_))));
            }
            Statement::Call { function, arguments, result }
                if is_steered || arguments.iter().any(|&argument| self.depends(argument)) =>
            {
                self.steers |= self.has_barrier[function.index()];
                self.values.extend(result);
                let pointed_at: Vec<_> = arguments.iter().filter_map(|&argument| self.root(argument)).collect();
                self.roots.extend(pointed_at);
            }
            other => self.steers |= is_steered && is_barrier(other),
        }
        Exits::default()
    }
}
