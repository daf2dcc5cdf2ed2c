//! Small questions about naga's IR that several passes ask.

use naga::{Block, Expression, Function, GlobalVariable, Handle, Module, Span, Statement};

/// Every statement in `block`, at any depth, in the order written.
pub fn statements(block: &Block) -> impl Iterator<Item = (&Statement, Span)> {
    let mut open = vec![block.span_iter()];
    std::iter::from_fn(move || {
        loop {
            let Some((statement, &span)) = open.last_mut()?.next() else {
                open.pop();
                continue;
            };
            open.extend(children(statement).into_iter().rev().map(Block::span_iter));
            return Some((statement, span));
        }
    })
}

/// Each comes after those that it calls, so the entry points are last.
pub fn functions(ir: &Module) -> impl Iterator<Item = &Function> {
    let entries = ir.entry_points.iter().map(|entry| &entry.function);
    ir.functions.iter().map(|(_, function)| function).chain(entries)
}

/// Every statement of every function.
pub fn all_statements(ir: &Module) -> impl Iterator<Item = &Statement> {
    functions(ir).flat_map(|function| statements(&function.body)).map(|(statement, _)| statement)
}

pub fn is_barrier(statement: &Statement) -> bool {
    matches!(statement, Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. })
}

pub fn children(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        _ => Vec::new(),
    }
}

/// What a chain of indices and members starts from.
pub fn base(function: &Function, mut expression: Handle<Expression>) -> Handle<Expression> {
    while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } = function.expressions[expression]
    {
        expression = base;
    }
    expression
}

/// The global that a pointer points into, if it is one.
pub fn root(function: &Function, pointer: Handle<Expression>) -> Option<Handle<GlobalVariable>> {
    match function.expressions[base(function, pointer)] {
        Expression::GlobalVariable(global) => Some(global),
        _ => None,
    }
}

/// The expression, with each operand replaced.
pub fn with_operands(
    expression: &Expression,
    mut replace: impl FnMut(Handle<Expression>) -> Handle<Expression>,
) -> Expression {
    let mut expression = expression.clone();
    let operands: Vec<&mut Handle<Expression>> = match &mut expression {
        Expression::Compose { components, .. } => components.iter_mut().collect(),
        Expression::Access { base: left, index: right } | Expression::Binary { left, right, .. } => vec![left, right],
        Expression::Select { condition, accept, reject } => vec![condition, accept, reject],
        Expression::Math { arg, arg1, arg2, arg3, .. } => {
            [Some(arg), arg1.as_mut(), arg2.as_mut(), arg3.as_mut()].into_iter().flatten().collect()
        }
        Expression::AccessIndex { base: only, .. }
        | Expression::Splat { value: only, .. }
        | Expression::Swizzle { vector: only, .. }
        | Expression::Load { pointer: only }
        | Expression::Unary { expr: only, .. }
        | Expression::Relational { argument: only, .. }
        | Expression::As { expr: only, .. }
        | Expression::Bitcast { expr: only, .. } => vec![only],
        _ => Vec::new(),
    };
    operands.into_iter().for_each(|operand| *operand = replace(*operand));
    expression
}
