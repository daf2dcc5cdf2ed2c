//! The values that declarations take, which are known before the run.

use super::syntax::{Expression, ExpressionKind, Literal, Unary};
use std::ops::RangeInclusive;

/// Arithmetic on whole numbers, sizes and durations.
fn integer(expression: &Expression) -> Option<i64> {
    match &expression.kind {
        ExpressionKind::Literal(Literal::Int(value)) => Some(*value),
        ExpressionKind::Literal(Literal::Float(value)) if (*value as i64) as f64 == *value => Some(*value as i64),
        ExpressionKind::Unary(Unary::Negate, operand) => integer(operand)?.checked_neg(),
        ExpressionKind::Chain(first, rest) => {
            rest.iter().try_fold(integer(first)?, |left, (operator, right)| operator.on_integers(left, integer(right)?))
        }
        _ => None,
    }
}

/// The error says what was wanted.
pub(super) fn integer_within(expression: &Expression, allowed: RangeInclusive<i64>) -> Result<i64, String> {
    integer(expression).filter(|value| allowed.contains(value)).ok_or_else(|| match allowed.into_inner() {
        (i64::MIN, i64::MAX) => "a whole number".into(),
        (least, i64::MAX) => format!("a whole number of at least {least}"),
        (least, most) => format!("a whole number from {least} to {most}"),
    })
}

pub(super) fn boolean(expression: &Expression) -> Result<bool, String> {
    match expression.kind {
        ExpressionKind::Literal(Literal::Bool(value)) => Ok(value),
        _ => Err("`true` or `false`".into()),
    }
}
