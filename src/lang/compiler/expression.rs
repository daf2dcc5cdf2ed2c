//! Expressions. Each leaves one value on the stack.

use super::Compiler;
use super::scope::BodyKind;
use crate::lang::bytecode::{Constant, Operation};
use crate::lang::signature::Signature;
use crate::lang::source::Span;
use crate::lang::syntax::{Binary, Block, BlockKind, Expression, ExpressionKind, Literal, Suffix};
use crate::model::{DeviceId, Name};

impl Compiler<'_> {
    pub(super) fn expression(&mut self, expression: &Expression) {
        let span = expression.span;
        match &expression.kind {
            ExpressionKind::Literal(literal) => self.push_constant(Constant::Literal(literal.clone()), span),
            ExpressionKind::Variable(name) => self.named_value(name, span),
            ExpressionKind::List(items) => {
                items.iter().for_each(|item| self.expression(item));
                self.emit(Operation::List(items.len() as u32), span);
            }
            ExpressionKind::Unary(operator, operand) => {
                self.expression(operand);
                self.emit(Operation::Unary(*operator), span);
            }
            ExpressionKind::Chain(first, rest) => {
                self.expression(first);
                rest.iter().for_each(|(operator, operand)| self.apply(*operator, operand));
            }
            ExpressionKind::Choice(parts) => self.choice(parts),
            ExpressionKind::Suffixed(base, suffixes) => self.suffixed(base, suffixes),
            ExpressionKind::Block(BlockKind::Thread, block) => {
                let function = self.add_function(Signature::default());
                self.out_of_line(function, BodyKind::Thread, &[], block);
                self.emit(Operation::Spawn(function), span);
            }
            ExpressionKind::Block(kind, block) => self.guarded(*kind, block, span),
        }
    }

    fn named_value(&mut self, name: &Name, span: Span) {
        if let Some(variable) = self.find_variable(name) {
            self.emit(Operation::Load(variable), span);
        } else if let Some(constant) = self.find_constant(name) {
            self.push_constant(constant, span);
        } else if &**name == "devices" {
            (0..self.device_count).for_each(|device| self.push_constant(Constant::Device(DeviceId(device)), span));
            self.emit(Operation::List(self.device_count), span);
        } else {
            self.unknown_name(name, span);
        }
    }

    /// Applies an operator to the top of the stack and `right`.
    pub(super) fn apply(&mut self, operator: Binary, right: &Expression) {
        if let ExpressionKind::Literal(Literal::Int(value)) = right.kind
            && let Ok(value) = value.try_into()
            && !matches!(operator, Binary::And | Binary::Or)
        {
            self.emit(Operation::BinaryWith(operator, value), right.span);
            return;
        }
        let shortcut = matches!(operator, Binary::And | Binary::Or)
            .then(|| self.emit(Operation::ShortCircuit(operator == Binary::Or, 0), right.span));
        self.expression(right);
        self.emit(Operation::Binary(operator), right.span);
        shortcut.into_iter().for_each(|jump| self.land(jump));
    }

    fn choice(&mut self, [condition, then, otherwise]: &[Expression; 3]) {
        self.expression(condition);
        let skip = self.emit(Operation::JumpUnless(0), condition.span);
        self.expression(then);
        let exit = self.emit(Operation::Jump(0), then.span);
        self.land(skip);
        self.expression(otherwise);
        self.land(exit);
    }

    pub(super) fn suffixed(&mut self, base: &Expression, suffixes: &[Suffix]) {
        let rest = match (&base.kind, suffixes) {
            (ExpressionKind::Variable(name), [Suffix::Call(arguments), rest @ ..]) => {
                self.named_call(name, base.span, arguments, false);
                rest
            }
            _ => {
                self.expression(base);
                suffixes
            }
        };
        for suffix in rest {
            match suffix {
                Suffix::Call(arguments) => self.call(None, arguments, base.span),
                Suffix::Method(name, arguments) => self.member(name, Some(arguments)),
                Suffix::Field(name) => self.member(name, None),
                Suffix::Index(Expression { kind: ExpressionKind::Chain(start, rest), span })
                    if let [(Binary::Range, end)] = &rest[..] =>
                {
                    self.expression(start);
                    self.expression(end);
                    self.emit(Operation::Slice, *span);
                }
                Suffix::Index(index) => {
                    self.expression(index);
                    self.emit(Operation::Index, index.span);
                }
            }
        }
    }

    fn guarded(&mut self, kind: BlockKind, block: &Block, span: Span) {
        let first_slot = self.current().next_slot;
        let attempt = (kind == BlockKind::Try).then(|| self.emit(Operation::Try { first_slot, catch: 0 }, span));
        if attempt.is_none() {
            self.emit(Operation::BeginSizeQuery, span);
        }
        self.current().guards.push(kind);
        self.block(block);
        self.current().guards.pop();
        self.emit(Operation::Leave, block.end);
        attempt.into_iter().for_each(|attempt| self.land(attempt));
    }
}
