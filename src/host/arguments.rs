//! The arguments of one call, found by position or by name.

use super::error::{Error, Result, fail};
use super::handle::View;
use super::value::Value;
use crate::lang::Signature;
use crate::model::{Code, DeviceId, Element, Mode, Name};
use std::fmt;

/// They have been checked against the signature, so every required one is there.
pub struct Arguments<'a> {
    pub signature: &'a Signature,
    /// What a method is called on.
    pub receiver: &'a Value,
    pub positional: &'a [Value],
    pub names: &'a [Name],
    pub named: &'a [Value],
}

/// A value, and what messages call it.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub value: &'a Value,
    function: &'a str,
    parameter: &'a str,
}

impl<'a> Arguments<'a> {
    #[inline]
    pub fn required(&self, position: usize) -> Argument<'a> {
        self.optional(position).expect("the call fits its signature")
    }

    #[inline]
    pub fn optional(&self, position: usize) -> Option<Argument<'a>> {
        let parameter = &self.signature.parameters[position];
        match self.positional.get(position) {
            Some(value) => Some(Argument { value, function: &self.signature.name, parameter }),
            None => self.option(parameter),
        }
    }

    pub fn option(&self, name: &str) -> Option<Argument<'a>> {
        self.options().find(|argument| argument.parameter == name)
    }

    pub fn options(&self) -> impl Iterator<Item = Argument<'a>> {
        let function = &*self.signature.name;
        self.names.iter().zip(self.named).map(move |(parameter, value)| Argument { value, function, parameter })
    }

    /// The positional arguments after the named parameters.
    pub fn rest(&self) -> &'a [Value] {
        self.positional.get(self.signature.parameters.len()..).unwrap_or_default()
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        self.option(name).map_or(Ok(default), Argument::boolean)
    }

    /// The `name:` argument.
    pub fn label(&self) -> Result<Option<Name>> {
        self.option("name").map(Argument::label).transpose()
    }
}

impl<'a> Argument<'a> {
    /// A label's length is limited, since it is repeated in every event and finding about its object.
    const LABEL_BYTES: usize = 1024;

    pub fn new(value: &'a Value, function: &'a str, parameter: &'a str) -> Self {
        Argument { value, function, parameter }
    }

    pub fn parameter(self) -> &'a str {
        self.parameter
    }

    /// Part of this argument, such as an item of its list.
    pub fn part<'b>(self, value: &'b Value) -> Argument<'b>
    where
        'a: 'b,
    {
        Argument { value, ..self }
    }

    #[cold]
    pub fn mismatch(self, wanted: &str) -> Error {
        self.value.mismatch(&self, wanted)
    }

    pub fn integer(self) -> Result<i64> {
        self.value.integer(&self)
    }

    /// A length or size.
    pub fn quantity(self) -> Result<u64> {
        let value = self.integer()?;
        u64::try_from(value).or_else(|_| fail(Code::InvalidValue, format!("{self} cannot be negative, but is {value}")))
    }

    /// Nanoseconds. A computed duration need not be whole.
    pub fn duration(self) -> Result<u64> {
        match *self.value {
            Value::Float(value) if value.is_finite() => self.part(&Value::Int(value.round() as i64)).quantity(),
            _ => self.quantity(),
        }
    }

    /// The bits that stand for it in memory, or None if it is unknown.
    pub fn word(self, element: Element) -> Result<Option<u32>> {
        self.value.word(element, &self)
    }

    pub fn mode(self) -> Result<Mode> {
        match *self.value {
            Value::Mode(mode) => Ok(mode),
            _ => Err(self.mismatch("`read`, `write`, `read_write` or `no_init`")),
        }
    }

    pub fn buffer(self) -> Result<&'a View> {
        match self.value {
            Value::Memory(view) if view.is_buffer() => Ok(view),
            _ => Err(self.mismatch("a buffer")),
        }
    }

    pub fn boolean(self) -> Result<bool> {
        match *self.value {
            Value::Bool(value) => Ok(value),
            _ => Err(self.mismatch("`true` or `false`")),
        }
    }

    pub fn text(self) -> Result<std::cell::Ref<'a, str>> {
        match self.value {
            Value::Text(text) => Ok(text.as_str()),
            _ => Err(self.mismatch("a string")),
        }
    }

    pub fn label(self) -> Result<Name> {
        match &*self.text()? {
            text if text.len() <= Self::LABEL_BYTES => Ok(text.into()),
            _ => fail(Code::InvalidValue, format!("{self} is longer than {} bytes", Self::LABEL_BYTES)),
        }
    }

    pub fn element(self) -> Result<Element> {
        match *self.value {
            Value::Element(element) => Ok(element),
            _ => Err(self.mismatch("`f32`, `i32` or `u32`")),
        }
    }

    pub fn device(self) -> Result<DeviceId> {
        match *self.value {
            Value::Device(device) => Ok(device),
            _ => Err(self.mismatch("a device")),
        }
    }

    #[inline]
    pub fn memory(self) -> Result<&'a View> {
        match self.value {
            Value::Memory(view) => Ok(view),
            _ => Err(self.mismatch("memory")),
        }
    }
}

impl fmt::Display for Argument<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "argument `{}` of `{}`", self.parameter, self.function)
    }
}
