//! `x[i]` and `x[a..b]`.

use super::context::Context;
use super::data::{List, Meter, Text};
use super::error::{Result, fail};
use super::handle::View;
use super::value::{Value, range_len};
use crate::model::Code;
use std::fmt::Display;
use std::ops::Range;
use std::rc::Rc;

/// None for an element of memory, which only the runtime can give.
pub fn part_of(whole: &Value, index: &Value, meter: &Rc<Meter>) -> Result<Option<Value>> {
    Ok(Some(match (whole, index) {
        (_, Value::Range(range)) => slice_of(whole, range, meter)?,
        (Value::Memory(_) | Value::List(_), Value::Unknown) => Value::Unknown,
        (Value::Memory(_), _) => return Ok(None),
        (Value::List(list), _) => {
            let items = list.items();
            items[position(index, items.len() as u64, || "the list")? as usize].clone()
        }
        (Value::Text(text), _) => {
            let letter = position(index, text.letters(), || "the string")? as i64;
            slice_of(whole, &(letter..letter + 1), meter)?
        }
        (Value::Range(range), _) => {
            Value::Int(range.start.wrapping_add_unsigned(position(index, range_len(range), || "the range")?))
        }
        _ => return fail(Code::Type, format!("{} cannot be indexed", whole.kind())),
    }))
}

/// A slice of memory is a view; one of a list or string is a copy.
#[inline]
pub fn slice_of(whole: &Value, range: &Range<i64>, meter: &Rc<Meter>) -> Result<Value> {
    match whole {
        Value::Memory(view) => {
            let range = part(range, view.slice.len(), || view.slice.memory().label())?;
            let slice = view.slice.slice(range).expect("the range has been checked");
            Ok(View { slice, is_accessor: view.is_accessor, owner: view.owner.clone() }.into())
        }
        Value::List(list) => {
            let items = list.items();
            let range = part(range, items.len() as u64, || "the list")?;
            meter.check((range.end - range.start) * List::ITEM_BYTES)?;
            List::value(meter, items[range.start as usize..range.end as usize].to_vec())
        }
        Value::Text(text) => {
            let range = part(range, text.letters(), || "the string")?;
            Text::joined(meter, &[&text.as_str()[text.offset_of(range.start)..text.offset_of(range.end)]])
        }
        _ => fail(Code::Type, format!("{} cannot be sliced", whole.kind())),
    }
}

pub fn replace_item(list: &List, index: &Value, value: Value) -> Result<()> {
    let position = position(index, list.items().len() as u64, || "the list")?;
    list.replace(position as usize, value).map(drop)
}

#[inline]
fn position<Whole: Display>(index: &Value, len: u64, whole: impl FnOnce() -> Whole) -> Result<u64> {
    let index = index.integer(&"an index")?;
    match u64::try_from(index) {
        Ok(position) if position < len => Ok(position),
        _ => fail(Code::OutOfBounds, format!("index {index} is outside {}, whose length is {len}", whole())),
    }
}

fn part<Whole: Display>(range: &Range<i64>, len: u64, whole: impl FnOnce() -> Whole) -> Result<Range<u64>> {
    match (u64::try_from(range.start), u64::try_from(range.end)) {
        (Ok(start), Ok(end)) if start <= end && end <= len => Ok(start..end),
        _ => fail(Code::OutOfBounds, format!("{range:?} is not a slice of {}, whose length is {len}", whole())),
    }
}

impl Context {
    pub async fn load(&self, view: &View, index: &Value) -> Result<Value> {
        let index = position(index, view.slice.len(), || view.slice.memory().label())?;
        Ok(Value::from_word(self.host.load(&view.slice, index).await?, view.slice.element()))
    }

    pub async fn store(&self, view: &View, index: &Value, value: &Value) -> Result<()> {
        let index = position(index, view.slice.len(), || view.slice.memory().label())?;
        let word = value.word(view.slice.element(), &"the element")?;
        Ok(self.host.store(&view.slice, index, word).await?)
    }

    /// Memory as a list of its elements, and anything else as it is.
    pub async fn contents(&self, value: &Value) -> Result<Value> {
        let Value::Memory(view) = value else { return Ok(value.clone()) };
        self.run.meter.check(view.slice.len().saturating_mul(List::ITEM_BYTES))?;
        let mut items = Vec::new();
        self.host.read_each(&view.slice, |word| items.push(Value::from_word(word, view.slice.element()))).await?;
        List::value(&self.run.meter, items)
    }
}
