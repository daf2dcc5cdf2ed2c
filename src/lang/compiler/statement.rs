//! Statements and control flow.

use super::Compiler;
use super::scope::{BodyKind, Loop};
use crate::lang::bytecode::{Address, Constant, Operation};
use crate::lang::source::Span;
use crate::lang::syntax::{
    Binary, Block, Expression, ExpressionKind, Identifier, Literal, Statement, StatementKind, Suffix,
};
use crate::model::Code;

impl Compiler<'_> {
    pub(super) fn statement(&mut self, statement: &Statement) {
        use StatementKind::*;
        let span = statement.span;
        let is_declaration = matches!(statement.kind, Device { .. } | Set { .. } | Use(_) | Kernel | Wgsl);
        // The library's constants are set before the program's first step.
        let is_prelude = self.in_library && self.bodies.len() == 1;
        if !is_declaration && !is_prelude && !matches!(statement.kind, Function { .. } | Block(_)) {
            self.emit(Operation::Statement, span);
        }
        match &statement.kind {
            Let(name, value) => {
                self.expression(value);
                self.define(name);
            }
            Assign { target, operator, value } => self.assignment(target, *operator, value),
            Expression(expression) => {
                self.expression(expression);
                self.emit(Operation::Pop, span);
            }
            If { branches, otherwise } => self.conditional(branches, otherwise.as_ref()),
            While(condition, body) => self.while_loop(condition, body, span),
            For(variable, items, body) => self.for_loop(variable, items, body),
            Break | Continue => self.leave_iteration(matches!(statement.kind, Break), span),
            Return(value) => self.return_value(value.as_ref(), span),
            Block(block) => self.block(block),
            Function { name, parameters, body } => self.function(name, parameters, body),
            Device { .. } | Set { .. } | Use(_) | Kernel | Wgsl => self.require_top_level(span),
        }
    }

    fn require_top_level(&mut self, span: Span) {
        if !self.current().scopes.is_empty() {
            self.report(*span.syntax("this declaration belongs at the top level", "move it out of the block"));
        }
    }

    fn define(&mut self, name: &Identifier) {
        let variable = self.declare_variable(&name.name);
        self.emit(Operation::Define(variable), name.span);
    }

    pub(super) fn block(&mut self, block: &Block) {
        self.open_scope();
        self.statements(block);
        self.close_scope(block.end);
    }

    /// A block's functions can be called from anywhere in it.
    fn statements(&mut self, block: &Block) {
        for statement in &block.statements {
            if let StatementKind::Function { name, parameters, .. } = &statement.kind {
                let function = self.declare_function(name, parameters);
                let scope = self.current().scopes.last_mut().expect("a block has a scope");
                if scope.functions.insert(name.name.clone(), function).is_some() {
                    self.declared_twice(name);
                }
            }
        }
        block.statements.iter().for_each(|statement| self.statement(statement));
    }

    fn function(&mut self, name: &Identifier, parameters: &[Identifier], body: &Block) {
        if let Some(Constant::Function(function)) = self.find_item(&name.name) {
            self.out_of_line(function, BodyKind::Function, parameters, body);
        }
    }

    /// Compiles a body where it stands, with a jump around it.
    pub(super) fn out_of_line(&mut self, function: u32, kind: BodyKind, parameters: &[Identifier], body: &Block) {
        let around = self.emit(Operation::Jump(0), body.end);
        self.body(function, kind, body.end, |compiler| {
            compiler.open_scope();
            for (position, parameter) in (0..).zip(parameters) {
                if compiler.declare_variable(&parameter.name).slot != position {
                    compiler.declared_twice(parameter);
                }
            }
            compiler.statements(body);
        });
        self.land(around);
    }

    fn assignment(&mut self, target: &Expression, operator: Option<Binary>, value: &Expression) {
        let span = target.span;
        match &target.kind {
            ExpressionKind::Variable(name) => {
                self.expression(value);
                if let Some(variable) = self.find_variable(name) {
                    self.emit(operator.map_or(Operation::Store(variable), |by| Operation::Update(variable, by)), span);
                } else if self.find_constant(name).is_some() {
                    let help = format!("declare a variable with `let {name} = ...`");
                    self.reject(span, Code::Name, format!("`{name}` is not a variable"), Some(help));
                } else {
                    self.unknown_name(name, span);
                }
            }
            ExpressionKind::Suffixed(base, suffixes) if let [path @ .., Suffix::Index(index)] = &suffixes[..] => {
                self.suffixed(base, path);
                self.expression(index);
                if let Some(operator) = operator {
                    self.emit(Operation::DuplicatePair, span);
                    self.emit(Operation::Index, span);
                    self.apply(operator, value);
                } else {
                    self.expression(value);
                }
                self.emit(Operation::SetIndex, span);
            }
            _ => self.report(*span.syntax("this cannot be assigned to", "assign to a variable or to `x[index]`")),
        }
    }

    fn conditional(&mut self, branches: &[(Expression, Block)], otherwise: Option<&Block>) {
        let mut exits = Vec::new();
        for (position, (condition, block)) in branches.iter().enumerate() {
            self.expression(condition);
            let skip = self.emit(Operation::JumpUnless(0), condition.span);
            self.block(block);
            if otherwise.is_some() || position + 1 < branches.len() {
                exits.push(self.emit(Operation::Jump(0), block.end));
            }
            self.land(skip);
        }
        otherwise.into_iter().for_each(|block| self.block(block));
        exits.into_iter().for_each(|exit| self.land(exit));
    }

    fn while_loop(&mut self, condition: &Expression, body: &Block, span: Span) {
        if matches!(condition.kind, ExpressionKind::Literal(Literal::Bool(true))) {
            return self.iterations(self.here(), None, body, span);
        }
        // Each test of the condition is a step of its own, as it can call the runtime.
        let start = self.here().saturating_sub(1);
        let is_step = matches!(self.code.operations.last(), Some(Operation::Statement));
        let start = if is_step { start } else { self.here() };
        self.expression(condition);
        let exit = self.emit(Operation::JumpUnless(0), condition.span);
        self.iterations(start, None, body, span);
        self.land(exit);
    }

    fn for_loop(&mut self, variable: &Identifier, items: &Expression, body: &Block) {
        self.expression(items);
        self.open_scope();
        let slot = self.current().take_slot();
        self.current().take_slot();
        self.emit(Operation::Iterate(slot), items.span);
        let next = self.emit(Operation::Next(slot, 0), items.span);
        self.iterations(next, Some(variable), body, variable.span);
        self.land(next);
        self.close_scope(body.end);
    }

    /// A loop's body, and the jump back to `start`.
    fn iterations(&mut self, start: Address, variable: Option<&Identifier>, block: &Block, span: Span) {
        let body = self.current();
        let (first_slot, guards) = (body.next_slot, body.guards.len());
        body.loops.push(Loop { first_slot, guards, breaks: Vec::new(), continues: Vec::new() });
        self.open_scope();
        variable.into_iter().for_each(|variable| self.define(variable));
        self.statements(block);
        self.close_scope(block.end);
        let finished = self.current().loops.pop().expect("it was pushed above");
        finished.continues.into_iter().for_each(|jump| self.land(jump));
        self.emit(Operation::Repeat(start), span);
        finished.breaks.into_iter().for_each(|jump| self.land(jump));
    }

    fn abandon_guards(&mut self, keep: usize, span: Span) {
        for _ in keep..self.current().guards.len() {
            self.emit(Operation::Abandon, span);
        }
    }

    fn leave_iteration(&mut self, is_break: bool, span: Span) {
        let Some(&Loop { first_slot, guards, .. }) = self.current().loops.last() else {
            let message = format!("`{}` is not inside a loop", &self.text[span.range()]);
            return self.report(*span.syntax(message, "leave a function or thread with `return`"));
        };
        self.clear_from(first_slot, span);
        self.abandon_guards(guards, span);
        let jump = self.emit(Operation::Jump(0), span);
        let innermost = self.current().loops.last_mut().expect("it was seen above");
        if is_break { &mut innermost.breaks } else { &mut innermost.continues }.push(jump);
    }

    fn return_value(&mut self, value: Option<&Expression>, span: Span) {
        if self.current().kind == BodyKind::TopLevel {
            self.report(*span.syntax("`return` is not inside a function", "put the rest of the program in an `if`"));
        }
        match value {
            Some(value) => self.expression(value),
            None => self.push_constant(Constant::Nothing, span),
        }
        self.emit(Operation::Return, span);
    }
}
