//! Copies a function, adding the guard's checks. naga wants operands before their users, so it cannot be edited in place.

use super::emitter::{Emitter, Value};
use super::{Check, Joined};
use crate::backend::site::Site;
use crate::kernel::walk::with_operands;
use naga::valid::FunctionInfo;
use naga::{
    Arena, AtomicFunction, Block, Expression, Function, Literal, LocalVariable, Scalar, Span, Statement, SwitchCase,
};

pub struct Rewriter<'a> {
    pub(super) joined: &'a Joined<'a>,
    pub(super) old: &'a Function,
    pub(super) info: &'a FunctionInfo,
    pub(super) out: Emitter,
    checks: &'a mut Vec<Check>,
    /// The copy of each old expression.
    copies: Vec<Option<Value>>,
    locals: Arena<LocalVariable>,
}

impl<'a> Rewriter<'a> {
    pub(super) fn rewrite(
        joined: &'a Joined<'a>,
        old: &'a Function,
        info: &'a FunctionInfo,
        checks: &'a mut Vec<Check>,
    ) -> Function {
        let (copies, locals) = (vec![None; old.expressions.len()], old.local_variables.clone());
        let mut rewriter = Rewriter { joined, old, info, out: Emitter::default(), checks, copies, locals };
        for (handle, local) in old.local_variables.iter() {
            rewriter.locals[handle].init = local.init.map(|init| rewriter.constant(init));
        }
        rewriter.statements(&old.body);
        let Rewriter { out, copies, locals, .. } = rewriter;
        let names = old.named_expressions.iter().filter_map(|(old, name)| Some((copies[old.index()]?, name.clone())));
        Function {
            name: old.name.clone(),
            arguments: old.arguments.clone(),
            result: old.result.clone(),
            local_variables: locals,
            expressions: out.expressions,
            named_expressions: names.collect(),
            body: out.block,
            diagnostic_filter_leaf: old.diagnostic_filter_leaf,
        }
    }

    /// Gives the number by which the shader reports a fault at `site`.
    pub(super) fn number(&mut self, mut site: Site, check: impl FnOnce(Site) -> Check) -> Value {
        let own = |offset: usize| (offset as u32).saturating_sub(self.joined.offset);
        site.span = site.span.to_range().map_or(Span::UNDEFINED, |range| Span::new(own(range.start), own(range.end)));
        self.checks.push(check(site));
        self.out.number(self.checks.len() as u32)
    }

    pub(super) fn copy(&mut self, old: Value) -> Value {
        let copy = self.copies[old.index()].unwrap_or_else(|| self.evaluate(old));
        *self.copies[old.index()].insert(copy)
    }

    fn constant(&mut self, old: Value) -> Value {
        let expression = with_operands(&self.old.expressions[old], |operand| self.constant(operand));
        self.out.declare(expression)
    }

    fn evaluate(&mut self, old: Value) -> Value {
        let joined = self.joined;
        let expression = match self.old.expressions[old] {
            Expression::GlobalVariable(global) if global == joined.own_global(joined.module.interface.launch) => {
                Expression::GlobalVariable(joined.guard_global("inputs"))
            }
            Expression::Load { pointer } if let Some(view) = self.view(pointer) => return self.load(view, pointer),
            Expression::ArrayLength(pointer) if let Some(view) = self.view(pointer) => return self.length(view),
            Expression::Access { base, .. } => {
                Expression::Access { base: self.copy(base), index: self.checked_index(old) }
            }
            ref other => with_operands(other, |operand| self.copy(operand)),
        };
        self.out.add(expression)
    }

    pub(super) fn result(&mut self, old: Value) -> Value {
        *self.copies[old.index()].insert(self.out.declare(self.old.expressions[old].clone()))
    }

    fn block<T>(&mut self, old: &Block, then: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.out.block);
        self.statements(old);
        let extra = then(self);
        (std::mem::replace(&mut self.out.block, outer), extra)
    }

    fn nested(&mut self, old: &Block) -> Block {
        self.block(old, |_| ()).0
    }

    fn statements(&mut self, old: &Block) {
        for (statement, &span) in old.span_iter() {
            let copy = match *statement {
                Statement::Block(ref block) => Statement::Block(self.nested(block)),
                Statement::If { condition, ref accept, ref reject } => Statement::If {
                    condition: self.copy(condition),
                    accept: self.nested(accept),
                    reject: self.nested(reject),
                },
                Statement::Switch { selector, ref cases } => {
                    let selector = self.copy(selector);
                    let cases =
                        cases.iter().map(|case| SwitchCase { body: self.nested(&case.body), ..*case }).collect();
                    Statement::Switch { selector, cases }
                }
                Statement::Loop { ref body, ref continuing, break_if } => {
                    let body = self.nested(body);
                    let (continuing, is_done) =
                        self.block(continuing, |rewriter| rewriter.count_iteration(break_if, span));
                    Statement::Loop { body, continuing, break_if: Some(is_done) }
                }
                _ => {
                    self.simple(statement);
                    continue;
                }
            };
            self.out.push(copy);
        }
    }

    /// Copies a statement that holds no others.
    fn simple(&mut self, statement: &Statement) {
        let copy = match *statement {
            Statement::Emit(ref range) => {
                for old in range.clone() {
                    // A pointer into an array parameter is worked out where it is used.
                    if self.view(old).is_none() {
                        self.copies[old.index()] = Some(self.evaluate(old));
                    }
                }
                return;
            }
            Statement::Return { value } => Statement::Return { value: value.map(|value| self.copy(value)) },
            Statement::Store { pointer, value } => match self.view(pointer) {
                Some(view) => return self.store(view, pointer, value),
                None => Statement::Store { pointer: self.copy(pointer), value: self.copy(value) },
            },
            Statement::Atomic { pointer, fun, value, result } => {
                let pointer = match self.view(pointer) {
                    Some(view) => self.words(view, pointer)[0],
                    None => self.copy(pointer),
                };
                let fun = match fun {
                    AtomicFunction::Exchange { compare } => {
                        AtomicFunction::Exchange { compare: compare.map(|compare| self.copy(compare)) }
                    }
                    other => other,
                };
                Statement::Atomic { pointer, fun, value: self.copy(value), result: result.map(|old| self.result(old)) }
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                Statement::WorkGroupUniformLoad { pointer: self.copy(pointer), result: self.result(result) }
            }
            Statement::Call { function, ref arguments, result } => Statement::Call {
                function: if self.joined.is_bad_free(function) { self.joined.helper("bad_free") } else { function },
                arguments: arguments.iter().map(|&argument| self.copy(argument)).collect(),
                result: result.map(|old| self.result(old)),
            },
            ref other => other.clone(),
        };
        self.out.push(copy);
    }

    /// Gives the condition on which the loop ends.
    fn count_iteration(&mut self, break_if: Option<Value>, span: Span) -> Value {
        let is_done = match break_if {
            Some(condition) => self.copy(condition),
            None => self.out.add(Expression::Literal(Literal::Bool(false))),
        };
        let site = self.number(Site::at(span), Check::Loop);
        if !self.joined.traits.has_barriers {
            return self.out.call(self.joined.helper("repeat"), vec![is_done, site]);
        }
        let counter = LocalVariable { name: None, ty: self.scalar_type(Scalar::U32), init: None };
        let pointer = self.out.add(Expression::LocalVariable(self.locals.append(counter, Span::UNDEFINED)));
        let (before, one) = (self.out.add(Expression::Load { pointer }), self.out.number(1));
        let count = self.out.sum(before, one);
        self.out.push(Statement::Store { pointer, value: count });
        self.out.call(self.joined.helper("repeat_together"), vec![is_done, site, count])
    }
}
