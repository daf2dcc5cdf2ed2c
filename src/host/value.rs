//! The values of host code, and their conversions.

use super::data::{List, Text};
use super::error::{Error, Result, fail};
use super::handle::{Handle, View};
use crate::lang::{Builtin, Receiver};
use crate::log::MemoryKind;
use crate::model::{Code, DeviceId, Element, Mode};
use std::cell::RefCell;
use std::fmt::Display;
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Nothing,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// A float as read from `f32` memory, which prints with that precision.
    Single(f32),
    /// What a command would have written on the `dry` back end.
    Unknown,
    Element(Element),
    Mode(Mode),
    Device(DeviceId),
    Target(DeviceId),
    Function(u32),
    Kernel(u32),
    Builtin(Builtin),
    /// Only in a variable: its `let` has not run.
    Unset,
    /// Only in a variable: it was given to `drop`.
    Dropped,
    /// Only in a variable: threads share it.
    Shared(Rc<RefCell<Value>>),
    Text(Rc<Text>),
    List(Rc<List>),
    Range(Rc<Range<i64>>),
    Memory(Rc<View>),
    Handle(Rc<Handle>),
}

impl Value {
    /// What messages call a value of this kind.
    pub fn kind(&self) -> &'static str {
        match self {
            Value::Nothing | Value::Unset | Value::Dropped | Value::Shared(_) => "nothing",
            Value::Bool(_) => "a boolean",
            Value::Int(_) => "an integer",
            Value::Float(_) | Value::Single(_) => "a float",
            Value::Unknown => "an unknown number",
            Value::Element(_) => "an element type",
            Value::Mode(_) => "an access mode",
            Value::Device(_) => "a device",
            Value::Target(_) => "a target",
            Value::Function(_) | Value::Builtin(_) => "a function",
            Value::Kernel(_) => "a kernel without its arguments",
            Value::Text(_) => "a string",
            Value::List(_) => "a list",
            Value::Range(_) => "a range",
            Value::Memory(view) if view.is_accessor => "a host accessor",
            Value::Memory(view) => match view.slice.memory().kind() {
                MemoryKind::Array => "a host array",
                MemoryKind::Buffer => "a buffer",
                MemoryKind::Device(_) => "device memory",
                MemoryKind::Pinned => "pinned memory",
                MemoryKind::Shared(_) => "shared memory",
            },
            Value::Handle(handle) => handle.kind(),
        }
    }

    pub fn receiver(&self) -> Option<Receiver> {
        match self {
            Value::List(_) => Some(Receiver::List),
            Value::Device(_) => Some(Receiver::Device),
            Value::Target(_) => Some(Receiver::Target),
            Value::Memory(view) => view.is_buffer().then_some(Receiver::Buffer),
            Value::Handle(handle) => handle.receiver(),
            _ => None,
        }
    }

    pub fn handle(&self) -> Option<&Handle> {
        match self {
            Value::Handle(handle) => Some(handle),
            _ => None,
        }
    }

    pub fn is_callable(&self) -> bool {
        matches!(self, Value::Function(_) | Value::Kernel(_) | Value::Builtin(_) | Value::Mode(_))
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self, Value::Int(_) | Value::Float(_) | Value::Single(_) | Value::Unknown)
    }

    #[inline]
    pub fn number(&self) -> Option<f64> {
        match *self {
            Value::Int(value) => Some(value as f64),
            Value::Float(value) => Some(value),
            Value::Single(value) => Some(value.into()),
            _ => None,
        }
    }

    /// As in C, an integer is true unless it is 0.
    #[inline]
    pub fn truth(&self) -> Option<bool> {
        match *self {
            Value::Bool(value) => Some(value),
            Value::Int(value) => Some(value != 0),
            _ => None,
        }
    }

    /// A whole float counts too, as `1e6` is a natural way to write a size.
    #[inline]
    pub fn integer(&self, what: &dyn Display) -> Result<i64> {
        match *self {
            Value::Int(value) => Ok(value),
            _ => match self.number() {
                Some(number) if (number as i64) as f64 == number => Ok(number as i64),
                Some(number) => {
                    fail(Code::Type, format!("{what} must be an integer, not {number:?}; convert with `int(...)`"))
                }
                None => Err(self.mismatch(what, "an integer")),
            },
        }
    }

    #[cold]
    pub fn mismatch(&self, what: &dyn Display, wanted: &str) -> Error {
        match self {
            Value::Unknown => Error::unknown(&what.to_string()),
            _ => Error::new(Code::Type, format!("{what} must be {wanted}, not {}", self.kind())),
        }
    }

    pub fn from_word(word: Option<u32>, element: Element) -> Value {
        match (word, element) {
            (None, _) => Value::Unknown,
            (Some(bits), Element::F32) => Value::Single(f32::from_bits(bits)),
            (Some(bits), Element::I32) => Value::Int(bits.cast_signed().into()),
            (Some(bits), Element::U32) => Value::Int(bits.into()),
        }
    }

    /// The bits that stand for it in memory, or None if it is unknown.
    pub fn word(&self, element: Element, what: &dyn Display) -> Result<Option<u32>> {
        match (self, element) {
            (Value::Unknown, _) => Ok(None),
            (Value::Single(value), Element::F32) => Ok(Some(value.to_bits())),
            (_, Element::F32) => self
                .number()
                .map(|number| Some((number as f32).to_bits()))
                .ok_or_else(|| self.mismatch(what, "a number")),
            _ => {
                let value = self.integer(what)?;
                let signed = || i32::try_from(value).ok().map(i32::cast_unsigned);
                match if element == Element::I32 { signed() } else { value.try_into().ok() } {
                    Some(bits) => Ok(Some(bits)),
                    None => fail(Code::InvalidValue, format!("{what} is {value}, which does not fit in `{element}`")),
                }
            }
        }
    }

    /// A size or a time that the runtime gives, as an integer.
    pub fn quantity(value: u64) -> Value {
        Value::Int(value.try_into().unwrap_or(i64::MAX))
    }
}

pub fn range_len(range: &Range<i64>) -> u64 {
    if range.is_empty() { 0 } else { range.end.abs_diff(range.start) }
}
