//! naga's WGSL parser, with what it gets wrong put right.

use super::walk::children;
use naga::front::wgsl::ParseError;
use naga::{Block, Expression, Handle, Statement};

/// No `let` in the result can be taken for a constant.
pub fn parse_wgsl(wgsl: &str) -> Result<naga::Module, ParseError> {
    let ir = parse_folding_lets(wgsl)?;
    super::lets::as_variables(wgsl, &ir).map_or(Ok(ir), |text| parse_folding_lets(&text))
}

/// A `let` of a constant value is that value, which runs faster, but can make a valid kernel fail validation.
pub fn parse_folding_lets(wgsl: &str) -> Result<naga::Module, ParseError> {
    let mut ir = naga::front::wgsl::parse_str(wgsl)?;
    for (_, function) in ir.functions.iter_mut() {
        if let Some(result) = &function.result {
            let mut zero = || function.expressions.append(Expression::ZeroValue(result.ty), naga::Span::UNDEFINED);
            mend_ending(&mut function.body, &mut zero);
        }
    }
    Ok(ir)
}

/// A function may end with a loop that only `return` leaves. naga puts a bare `return` after it, and then refuses that.
fn mend_ending(block: &mut Block, zero: &mut impl FnMut() -> Handle<Expression>) {
    match &mut block[..] {
        [.., Statement::Loop { body, break_if: None, .. }, Statement::Return { value: value @ None }]
            if !breaks(body) =>
        {
            *value = Some(zero());
        }
        [.., Statement::Block(inner)] => mend_ending(inner, zero),
        [.., Statement::If { accept, reject, .. }] => {
            [accept, reject].into_iter().for_each(|arm| mend_ending(arm, zero))
        }
        [.., Statement::Switch { cases, .. }] => cases.iter_mut().for_each(|case| mend_ending(&mut case.body, zero)),
        _ => {}
    }
}

fn breaks(body: &Block) -> bool {
    body.iter().any(|statement| match statement {
        Statement::Break => true,
        Statement::Loop { .. } | Statement::Switch { .. } => false,
        _ => children(statement).into_iter().any(breaks),
    })
}
