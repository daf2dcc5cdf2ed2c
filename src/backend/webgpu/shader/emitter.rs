//! Appends expressions and statements to a function in naga's IR.

use naga::{Arena, BinaryOperator, Block, Expression, Function, Handle, Literal, Range, Span, Statement};

pub type Value = Handle<Expression>;

#[derive(Default)]
pub struct Emitter {
    pub expressions: Arena<Expression>,
    /// The block being written.
    pub block: Block,
}

impl Emitter {
    pub fn push(&mut self, statement: Statement) {
        self.block.push(statement, Span::UNDEFINED);
    }

    /// Adds an expression without evaluating it here: a constant, or a statement's result.
    pub fn declare(&mut self, expression: Expression) -> Value {
        self.expressions.append(expression, Span::UNDEFINED)
    }

    pub fn add(&mut self, expression: Expression) -> Value {
        let is_evaluated = !expression.needs_pre_emit();
        let value = self.declare(expression);
        if is_evaluated {
            self.push(Statement::Emit(Range::new_from_bounds(value, value)));
        }
        value
    }

    pub fn number(&mut self, number: u32) -> Value {
        self.add(Expression::Literal(Literal::U32(number)))
    }

    pub fn sum(&mut self, left: Value, right: Value) -> Value {
        self.add(Expression::Binary { op: BinaryOperator::Add, left, right })
    }

    pub fn call(&mut self, function: Handle<Function>, arguments: Vec<Value>) -> Value {
        let result = self.declare(Expression::CallResult(function));
        self.push(Statement::Call { function, arguments, result: Some(result) });
        result
    }
}
