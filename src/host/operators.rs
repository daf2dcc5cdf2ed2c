//! C's operators on the language's values.

use super::data::{List, Meter};
use super::error::{Error, Result, fail};
use super::value::Value;
use crate::lang::syntax::{Binary, Unary};
use crate::model::Code;
use rustc_hash::FxHashSet;
use std::rc::Rc;

pub fn unary(operator: Unary, operand: &Value) -> Result<Value> {
    Ok(match (operator, operand) {
        (_, Value::Unknown) => Value::Unknown,
        (Unary::Negate, Value::Int(value)) => Value::Int(value.checked_neg().ok_or_else(overflow)?),
        (Unary::Negate, Value::Float(value)) => Value::Float(-value),
        (Unary::Negate, Value::Single(value)) => Value::Single(-value),
        (Unary::Plus, Value::Int(_) | Value::Float(_) | Value::Single(_)) => operand.clone(),
        (Unary::Not, _) if let Some(truth) = operand.truth() => Value::Bool(!truth),
        (Unary::Complement, Value::Int(value)) => Value::Int(!value),
        _ => return fail(Code::Type, format!("`{operator}` does not apply to {}", operand.kind())),
    })
}

pub fn binary(operator: Binary, left: &Value, right: &Value, meter: &Rc<Meter>) -> Result<Value> {
    let result = match (operator, left, right) {
        (Binary::Range, _, _) => Some(Value::Range(Rc::new(range(left, right)?))),
        (Binary::And | Binary::Or, _, _) => logical(operator == Binary::Or, left, right),
        (Binary::Divide | Binary::Remainder, _, _) if left.is_numeric() && right.number() == Some(0.0) => {
            return fail(Code::InvalidValue, "division by zero");
        }
        (_, Value::Int(left), Value::Int(right)) => Some(integers(operator, *left, *right)?),
        (_, _, _) if let (Some(left), Some(right)) = (left.number(), right.number()) => floats(operator, left, right),
        (Binary::Equal | Binary::NotEqual, _, _) => {
            Some(equal(left, right).map_or(Value::Unknown, |same| Value::Bool(same == (operator == Binary::Equal))))
        }
        (_, Value::Unknown, other) | (_, other, Value::Unknown) => {
            (other.is_numeric() || matches!(other, Value::Bool(_))).then_some(Value::Unknown)
        }
        (Binary::BitAnd, Value::Bool(left), Value::Bool(right)) => Some(Value::Bool(left & right)),
        (Binary::BitOr, Value::Bool(left), Value::Bool(right)) => Some(Value::Bool(left | right)),
        (Binary::BitXor, Value::Bool(left), Value::Bool(right)) => Some(Value::Bool(left ^ right)),
        (Binary::Add, Value::Text(left), Value::Text(right)) => Some(left.followed_by(right, meter)?),
        (_, Value::Text(left), Value::Text(right)) => {
            operator.compare::<str>(&left.as_str(), &right.as_str()).map(Value::Bool)
        }
        (Binary::Add, Value::List(left), Value::List(right)) => {
            let (left, right) = (left.items(), right.items());
            meter.check((left.len() + right.len()) as u64 * List::ITEM_BYTES)?;
            Some(List::value(meter, [&*left, &*right].concat())?)
        }
        _ => None,
    };
    result.ok_or_else(|| mismatch(operator, left, right))
}

#[inline]
pub fn range(start: &Value, end: &Value) -> Result<std::ops::Range<i64>> {
    Ok(start.integer(&"a range's start")?..end.integer(&"a range's end")?)
}

#[cold]
fn mismatch(operator: Binary, left: &Value, right: &Value) -> Error {
    let help = match (operator, left, right) {
        (Binary::Add, Value::Text(_), _) | (Binary::Add, _, Value::Text(_)) => "; convert with `str(...)`",
        (_, Value::Memory(_), _) | (_, _, Value::Memory(_)) => "; index it to get an element",
        _ => "",
    };
    Error::new(Code::Type, format!("`{operator}` does not apply to {} and {}{help}", left.kind(), right.kind()))
}

pub fn overflow() -> Error {
    Error::new(Code::InvalidValue, "the result does not fit in a 64-bit integer")
}

fn integers(operator: Binary, left: i64, right: i64) -> Result<Value> {
    let result = operator.on_integers(left, right).map(Value::Int);
    result.or_else(|| operator.compare(&left, &right).map(Value::Bool)).ok_or_else(|| match operator {
        Binary::ShiftLeft | Binary::ShiftRight if !(0..64).contains(&right) => {
            Error::new(Code::InvalidValue, format!("a shift must be by 0 to 63 bits, not {right}"))
        }
        _ => overflow(),
    })
}

fn floats(operator: Binary, left: f64, right: f64) -> Option<Value> {
    on_floats(operator, left, right).map(Value::Float).or_else(|| operator.compare(&left, &right).map(Value::Bool))
}

/// The result of an arithmetic operator, unless it divides by zero.
#[inline(always)]
pub fn on_floats(operator: Binary, left: f64, right: f64) -> Option<f64> {
    match operator {
        Binary::Add => Some(left + right),
        Binary::Subtract => Some(left - right),
        Binary::Multiply => Some(left * right),
        Binary::Divide if right != 0.0 => Some(left / right),
        Binary::Remainder if right != 0.0 => Some(left % right),
        _ => None,
    }
}

/// `decisive` is the value that settles the result, even if the other operand is unknown: true for `||`, false for
/// `&&`.
fn logical(decisive: bool, left: &Value, right: &Value) -> Option<Value> {
    let truth = |value: &Value| if matches!(value, Value::Unknown) { Some(None) } else { value.truth().map(Some) };
    let operands = [truth(left)?, truth(right)?];
    Some(if operands.contains(&Some(decisive)) {
        Value::Bool(decisive)
    } else if operands.contains(&None) {
        Value::Unknown
    } else {
        Value::Bool(!decisive)
    })
}

/// None if it depends on an unknown value. Each pair of lists is visited once, so cycles and sharing cost nothing.
fn equal(left: &Value, right: &Value) -> Option<bool> {
    let (Value::List(left), Value::List(right)) = (left, right) else { return equal_items(left, right) };
    let (mut pending, mut seen, mut known) = (vec![(left.clone(), right.clone())], FxHashSet::default(), true);
    while let Some((left, right)) = pending.pop() {
        let (left, right) = (left.items(), right.items());
        if left.len() != right.len() {
            return Some(false);
        }
        for pair in left.iter().zip(right.iter()) {
            if let (Value::List(left), Value::List(right)) = pair {
                if seen.insert((Rc::as_ptr(left), Rc::as_ptr(right))) {
                    pending.push((left.clone(), right.clone()));
                }
            } else {
                match equal_items(pair.0, pair.1) {
                    Some(false) => return Some(false),
                    same => known &= same.is_some(),
                }
            }
        }
    }
    known.then_some(true)
}

fn equal_items(left: &Value, right: &Value) -> Option<bool> {
    Some(match (left, right) {
        (Value::Unknown, _) | (_, Value::Unknown) => return None,
        (Value::Int(left), Value::Int(right)) => left == right,
        _ if let (Some(left), Some(right)) = (left.number(), right.number()) => left == right,
        (Value::Nothing, Value::Nothing) => true,
        (Value::Bool(left), Value::Bool(right)) => left == right,
        (Value::Text(left), Value::Text(right)) => *left.as_str() == *right.as_str(),
        (Value::Range(left), Value::Range(right)) => left == right,
        (Value::Element(left), Value::Element(right)) => left == right,
        (Value::Mode(left), Value::Mode(right)) => left == right,
        (Value::Device(left), Value::Device(right)) | (Value::Target(left), Value::Target(right)) => left == right,
        (Value::Function(left), Value::Function(right)) | (Value::Kernel(left), Value::Kernel(right)) => left == right,
        (Value::Builtin(left), Value::Builtin(right)) => left == right,
        (Value::Memory(left), Value::Memory(right)) => {
            left.slice.memory().id() == right.slice.memory().id() && left.slice.range() == right.slice.range()
        }
        (Value::Handle(left), Value::Handle(right)) => Rc::ptr_eq(left, right),
        _ => false,
    })
}
