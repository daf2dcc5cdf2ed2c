//! The built-ins that compute with plain values.

use crate::host::arguments::{Argument, Arguments};
use crate::host::context::Context;
use crate::host::data::Text;
use crate::host::error::{Error, Result, fail};
use crate::host::operators::overflow;
use crate::host::value::{Value, range_len};
use crate::lang::Builtin;
use crate::model::Code;

pub fn len(argument: Argument) -> Result<Value> {
    Ok(Value::quantity(match argument.value {
        Value::List(list) => list.items().len() as u64,
        Value::Range(range) => range_len(range),
        Value::Text(text) => text.letters(),
        Value::Memory(view) => view.slice.len(),
        _ => return Err(argument.mismatch("a list, range, string or memory")),
    }))
}

pub fn abs(argument: Argument) -> Result<Value> {
    Ok(match *argument.value {
        Value::Int(value) => Value::Int(value.checked_abs().ok_or_else(overflow)?),
        Value::Float(value) => Value::Float(value.abs()),
        Value::Single(value) => Value::Single(value.abs()),
        Value::Unknown => Value::Unknown,
        _ => return Err(argument.mismatch("a number")),
    })
}

pub fn sqrt(argument: Argument) -> Result<Value> {
    match argument.value {
        Value::Unknown => Ok(Value::Unknown),
        value => value.number().map(|number| Value::Float(number.sqrt())).ok_or_else(|| argument.mismatch("a number")),
    }
}

pub fn int(argument: Argument) -> Result<Value> {
    match argument.value {
        Value::Int(_) | Value::Unknown => Ok(argument.value.clone()),
        Value::Bool(value) => Ok(Value::Int((*value).into())),
        Value::Text(text) => {
            text.as_str().trim().parse().map(Value::Int).map_err(|_| not_a_number(&text.as_str(), "an integer"))
        }
        value => match value.number() {
            Some(number) if (i64::MIN as f64..i64::MAX as f64).contains(&number) => Ok(Value::Int(number as i64)),
            Some(number) => fail(Code::InvalidValue, format!("{number:?} does not fit in a 64-bit integer")),
            None => Err(argument.mismatch("a number, boolean or string")),
        },
    }
}

pub fn float(argument: Argument) -> Result<Value> {
    match argument.value {
        Value::Single(_) | Value::Unknown => Ok(argument.value.clone()),
        Value::Bool(value) => Ok(Value::Float((*value).into())),
        Value::Text(text) => {
            text.as_str().trim().parse().map(Value::Float).map_err(|_| not_a_number(&text.as_str(), "a number"))
        }
        value => value.number().map(Value::Float).ok_or_else(|| argument.mismatch("a number, boolean or string")),
    }
}

fn not_a_number(text: &str, wanted: &str) -> Error {
    Error::new(Code::InvalidValue, format!("\"{}\" is not {wanted}", &text[..text.floor_char_boundary(80)]))
}

pub fn push(context: &Context, arguments: &Arguments) -> Result<Value> {
    let Value::List(list) = arguments.receiver else { unreachable!("only a list has this method") };
    list.push(arguments.required(0).value.clone())?;
    context.label_item(list, list.items().len() - 1);
    Ok(Value::Nothing)
}

pub fn pop(arguments: &Arguments) -> Result<Value> {
    let Value::List(list) = arguments.receiver else { unreachable!("only a list has this method") };
    list.pop().ok_or_else(|| Error::new(Code::OutOfBounds, "the list is empty, so it has no last value"))
}

/// `min`, `max` or `sum` of the numbers so far.
struct Reduction {
    builtin: Builtin,
    result: Option<Value>,
    overflowed: bool,
}

impl Reduction {
    fn add(&mut self, next: Value) {
        self.result = Some(match (self.result.take(), next, self.builtin) {
            (None, next, _) => next,
            (Some(Value::Int(total)), Value::Int(next), Builtin::Sum) => {
                self.overflowed |= total.checked_add(next).is_none();
                Value::Int(total.wrapping_add(next))
            }
            (Some(Value::Int(least)), Value::Int(next), Builtin::Min) => Value::Int(least.min(next)),
            (Some(Value::Int(most)), Value::Int(next), Builtin::Max) => Value::Int(most.max(next)),
            (Some(old), next, builtin) => match (old.number(), next.number()) {
                (Some(left), Some(right)) if builtin == Builtin::Sum => Value::Float(left + right),
                (Some(left), Some(right)) => {
                    let is_better = right.is_nan() || if builtin == Builtin::Min { right < left } else { right > left };
                    match if is_better { next } else { old } {
                        Value::Int(chosen) => Value::Float(chosen as f64),
                        chosen => chosen,
                    }
                }
                _ => Value::Unknown,
            },
        });
    }

    fn add_all<'a>(&mut self, argument: Argument, values: impl IntoIterator<Item = &'a Value>) -> Result<()> {
        values.into_iter().try_for_each(|value| {
            value.is_numeric().then(|| self.add(value.clone())).ok_or_else(|| argument.part(value).mismatch("numbers"))
        })
    }

    fn add_range(&mut self, first: i64, last: i64) {
        if self.builtin == Builtin::Sum {
            let (first, last) = (i128::from(first), i128::from(last));
            let total = (first + last).checked_mul(last - first + 1).and_then(|twice| i64::try_from(twice / 2).ok());
            self.overflowed = total.is_none();
            self.result = total.map(Value::Int);
        } else {
            [first, last].into_iter().for_each(|end| self.add(Value::Int(end)));
        }
    }
}

impl Context {
    pub(super) async fn reduce(&self, builtin: Builtin, arguments: &Arguments<'_>) -> Result<Value> {
        let (first, mut reduction) = (arguments.required(0), Reduction { builtin, result: None, overflowed: false });
        let mut nothing = Value::Int(0);
        match (first.value, arguments.rest()) {
            (Value::List(list), []) => reduction.add_all(first, list.items().iter())?,
            (Value::Range(range), []) if range.is_empty() => {}
            (Value::Range(range), []) => reduction.add_range(range.start, range.end - 1),
            (Value::Memory(view), []) => {
                let element = view.slice.element();
                nothing = Value::from_word(Some(0), element);
                self.host.read_each(&view.slice, |word| reduction.add(Value::from_word(word, element))).await?;
            }
            (value, rest) => reduction.add_all(first, [value].into_iter().chain(rest))?,
        }
        match reduction.result {
            _ if reduction.overflowed => Err(overflow()),
            Some(result) => Ok(result),
            None if builtin == Builtin::Sum => Ok(nothing),
            None => fail(Code::InvalidValue, format!("{first} is empty")),
        }
    }

    pub(super) async fn assert(&self, arguments: &Arguments<'_>) -> Result<Value> {
        let condition = arguments.required(0);
        match (condition.value.truth(), arguments.optional(1)) {
            (Some(true), _) => Ok(Value::Nothing),
            (None, _) if matches!(condition.value, Value::Unknown) => Ok(Value::Nothing),
            (None, _) => Err(condition.mismatch("a boolean")),
            (Some(false), None) => fail(Code::Assertion, "the assertion failed"),
            (Some(false), Some(message)) => {
                fail(Code::Assertion, format!("the assertion failed: {}", self.format([message.value]).await?))
            }
        }
    }

    pub(super) async fn print(&self, values: &[Value]) -> Result<Value> {
        let text = self.format(values).await?;
        self.run.meter.count_output(&text)?;
        self.host.print(text).await;
        Ok(Value::Nothing)
    }

    pub(super) async fn str(&self, value: &Value) -> Result<Value> {
        Text::joined(&self.run.meter, &[&self.format([value]).await?])
    }
}
