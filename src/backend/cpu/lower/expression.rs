//! Lowers expressions to the registers that hold their words.

use super::{Frame, Lowerer, Term};
use crate::backend::cpu::arithmetic::{AND, OR};
use crate::backend::cpu::program::Register;
use naga::{BinaryOperator, Expression, Handle, Literal, RelationalFunction, ScalarKind, TypeInner};
use std::rc::Rc;

impl<'a> Lowerer<'a> {
    pub(super) fn type_of(&self, frame: &Frame<'a>, expression: Handle<Expression>) -> &'a TypeInner {
        frame.info[expression].ty.inner_with(&self.ir.types)
    }

    pub(super) fn kind_of(&self, frame: &Frame<'a>, expression: Handle<Expression>) -> ScalarKind {
        self.type_of(frame, expression).scalar_kind().unwrap_or(ScalarKind::Uint)
    }

    /// Constants, variables and arguments are never emitted, so they are lowered when first met.
    pub(super) fn term(&mut self, frame: &mut Frame<'a>, expression: Handle<Expression>) -> Term {
        if let Some(term) = &frame.terms[expression.index()] {
            return term.clone();
        }
        let term = self.evaluate(frame, expression);
        frame.terms[expression.index()].insert(term).clone()
    }

    pub(super) fn value(&mut self, frame: &mut Frame<'a>, expression: Handle<Expression>) -> Rc<[Register]> {
        match self.term(frame, expression) {
            Term::Value(value) => value,
            Term::Pointer(_) => unreachable!("validation has found this to be a value"),
        }
    }

    pub(super) fn scalar(&mut self, frame: &mut Frame<'a>, expression: Handle<Expression>) -> Register {
        self.value(frame, expression)[0]
    }

    pub(super) fn evaluate(&mut self, frame: &mut Frame<'a>, handle: Handle<Expression>) -> Term {
        let function = frame.function;
        let value = match function.expressions[handle] {
            Expression::FunctionArgument(position) => return frame.arguments[position as usize].clone(),
            Expression::LocalVariable(local) => return frame.locals[local.index()].into(),
            Expression::GlobalVariable(global) => return self.globals[global.index()].into(),
            Expression::Access { base, index } => {
                let index = self.scalar(frame, index);
                return self.index(frame, handle, base, index);
            }
            Expression::AccessIndex { base, index } => {
                let index = self.out.constant(index);
                return self.index(frame, handle, base, index);
            }
            ref other => self
                .construct(other, |lowerer, part| lowerer.value(frame, part))
                .unwrap_or_else(|| self.calculate(frame, handle).into()),
        };
        self.value_words += value.len();
        Term::Value(value)
    }

    pub(super) fn global_value(&mut self, expression: Handle<Expression>) -> Rc<[Register]> {
        let value = self.construct(&self.ir.global_expressions[expression], Self::global_value);
        value.expect("naga has evaluated constant expressions")
    }

    /// Lowers the kinds of expression that constants are made of.
    fn construct(
        &mut self,
        expression: &Expression,
        mut part: impl FnMut(&mut Self, Handle<Expression>) -> Rc<[Register]>,
    ) -> Option<Rc<[Register]>> {
        Some(match *expression {
            Expression::Literal(literal) => Rc::new([self.out.constant(bits(literal))]),
            Expression::ZeroValue(ty) => self.zeros(ty),
            Expression::Splat { size, value } => std::iter::repeat_n(part(self, value)[0], size as usize).collect(),
            Expression::Compose { ref components, .. } => {
                components.iter().map(|&component| part(self, component)).collect::<Vec<_>>().concat().into()
            }
            Expression::Constant(constant) => {
                let known = self.constants.get(&constant).cloned();
                let value = known.unwrap_or_else(|| self.global_value(self.ir.constants[constant].init));
                self.constants.insert(constant, value.clone());
                value
            }
            _ => return None,
        })
    }

    fn calculate(&mut self, frame: &mut Frame<'a>, handle: Handle<Expression>) -> Vec<Register> {
        let expressions = &frame.function.expressions;
        match expressions[handle] {
            Expression::Load { pointer } => self.load(frame, pointer, expressions.get_span(handle)),
            Expression::ArrayLength(pointer) => vec![self.array_length(frame, pointer)],
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.value(frame, vector);
                pattern[..size as usize].iter().map(|&component| vector[component as usize]).collect()
            }
            Expression::Bitcast { expr, .. } => self.value(frame, expr).to_vec(),
            Expression::As { expr, target } => {
                let (value, from) = (self.value(frame, expr), self.kind_of(frame, expr));
                value.iter().map(|&word| self.out.convert(word, from, target.kind)).collect()
            }
            Expression::Unary { op, expr } => {
                let (value, kind) = (self.value(frame, expr), self.kind_of(frame, expr));
                self.out.unary_operator(op, kind, &value)
            }
            Expression::Binary { op, left, right } => self.binary(frame, op, left, right),
            Expression::Select { condition, accept, reject } => {
                let [condition, accept, reject] = [condition, accept, reject].map(|part| self.value(frame, part));
                self.out.each([&condition, &accept, &reject], |out, [mask, ones, zeros]| out.select(mask, ones, zeros))
            }
            Expression::Relational { fun, argument } => {
                let value = self.value(frame, argument);
                vec![self.out.reduce(if fun == RelationalFunction::All { &AND } else { &OR }, &value)]
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let values = [Some(arg), arg1, arg2, arg3].map(|part| part.map(|part| self.value(frame, part)));
                let values = values.each_ref().map(|value| value.as_deref().unwrap_or_default());
                self.out.math(fun, frame.info[arg].ty.inner_with(&self.ir.types), values)
            }
            // What is left is the result of a statement that was never reached.
            _ => vec![self.out.constant(0); self.words_in(self.type_of(frame, handle)) as usize],
        }
    }

    fn binary(
        &mut self,
        frame: &mut Frame<'a>,
        operator: BinaryOperator,
        left: Handle<Expression>,
        right: Handle<Expression>,
    ) -> Vec<Register> {
        use TypeInner::{Matrix, Vector};
        let (a, b) = (self.value(frame, left), self.value(frame, right));
        match (operator, self.type_of(frame, left), self.type_of(frame, right)) {
            (BinaryOperator::Multiply, &Matrix { columns: inner, .. }, Matrix { .. } | Vector { .. })
            | (BinaryOperator::Multiply, &Vector { size: inner, .. }, Matrix { .. }) => {
                self.out.matrix_product(&a, &b, inner as usize)
            }
            _ => self.out.binary_operator(operator, self.kind_of(frame, left), &a, &b),
        }
    }
}

fn bits(literal: Literal) -> u32 {
    match literal {
        Literal::F32(value) => value.to_bits(),
        Literal::U32(value) => value,
        Literal::I32(value) => value.cast_unsigned(),
        Literal::Bool(value) => u32::from(value).wrapping_neg(),
        _ => unreachable!("validation allows no other types"),
    }
}
