//! What memory holds and how a command uses it.

use serde::{Deserialize, Serialize};
use std::ops::Range;
use strum::{Display, EnumString, VariantNames};

/// The type of the elements that WGSL kernels use. Each is one 32-bit word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Element {
    /// A single-precision float.
    F32,
    /// A signed integer.
    I32,
    /// An unsigned integer.
    U32,
}

/// How to show a memory's bytes. The runtime itself counts only bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[strum(serialize_all = "lowercase")]
pub enum ElementType {
    /// Also whatever is no plain number, such as a struct.
    U8,
    I8,
    U16,
    I16,
    F16,
    Bf16,
    U32,
    I32,
    F32,
    U64,
    I64,
    F64,
}

impl ElementType {
    /// In bytes.
    pub fn size(self) -> u64 {
        match self {
            ElementType::U8 | ElementType::I8 => 1,
            ElementType::U16 | ElementType::I16 | ElementType::F16 | ElementType::Bf16 => 2,
            ElementType::U32 | ElementType::I32 | ElementType::F32 => 4,
            ElementType::U64 | ElementType::I64 | ElementType::F64 => 8,
        }
    }

    /// The elements that hold these bytes.
    pub fn covering(self, bytes: &Range<u64>) -> Range<u64> {
        let shift = self.size().trailing_zeros();
        bytes.start >> shift..(bytes.end + self.size() - 1) >> shift
    }

    /// An element's value, from its bits.
    pub fn spell(self, bits: u64) -> String {
        let unused = 64 - 8 * self.size();
        match self {
            ElementType::F16 => format!("{:?}", half::f16::from_bits(bits as u16).to_f32()),
            ElementType::Bf16 => format!("{:?}", half::bf16::from_bits(bits as u16).to_f32()),
            ElementType::F32 => format!("{:?}", f32::from_bits(bits as u32)),
            ElementType::F64 => format!("{:?}", f64::from_bits(bits)),
            ElementType::U8 | ElementType::U16 | ElementType::U32 | ElementType::U64 => bits.to_string(),
            _ => ((bits << unused).cast_signed() >> unused).to_string(),
        }
    }

    /// The same as a number, which rounds the largest 64-bit integers.
    pub fn number(self, bits: u64) -> f64 {
        let unused = 64 - 8 * self.size();
        match self {
            ElementType::F16 => half::f16::from_bits(bits as u16).into(),
            ElementType::Bf16 => half::bf16::from_bits(bits as u16).into(),
            ElementType::F32 => f32::from_bits(bits as u32).into(),
            ElementType::F64 => f64::from_bits(bits),
            ElementType::U8 | ElementType::U16 | ElementType::U32 | ElementType::U64 => bits as f64,
            _ => ((bits << unused).cast_signed() >> unused) as f64,
        }
    }
}

impl From<Element> for ElementType {
    fn from(element: Element) -> ElementType {
        match element {
            Element::F32 => ElementType::F32,
            Element::I32 => ElementType::I32,
            Element::U32 => ElementType::U32,
        }
    }
}

/// SYCL's access modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Mode {
    /// Only reads.
    Read,
    /// Writes, and keeps the old contents where it does not.
    Write,
    /// Reads and writes.
    ReadWrite,
    /// Writes, and discards the old contents.
    NoInit,
}

impl Mode {
    /// Whether the mode conflicts with readers.
    pub fn writes(self) -> bool {
        self != Mode::Read
    }

    /// Whether the mode promises to look at the old contents.
    pub fn reads(self) -> bool {
        matches!(self, Mode::Read | Mode::ReadWrite)
    }
}
