//! WGSL's built-in functions, in terms of operations on words.

use super::builder::Builder;
use super::operators::{by_kind, transpose};
use crate::backend::cpu::arithmetic::*;
use crate::backend::cpu::program::{Register, ZERO};
use naga::ScalarKind::{Float, Sint, Uint};
use naga::{MathFunction as Math, ScalarKind, TypeInner};

/// The functions that work on each component of one argument.
fn simple(function: Math, kind: ScalarKind) -> Option<&'static Unary> {
    Some(match function {
        Math::Abs if kind != Uint => by_kind(kind, [&ABS, &ABS, &FLOAT_ABS]),
        Math::Sign => by_kind(kind, [&SIGN, &SIGN, &FLOAT_SIGN]),
        Math::Saturate => &SATURATE,
        Math::Cos => &COS,
        Math::Cosh => &COSH,
        Math::Sin => &SIN,
        Math::Sinh => &SINH,
        Math::Tan => &TAN,
        Math::Tanh => &TANH,
        Math::Acos => &ACOS,
        Math::Asin => &ASIN,
        Math::Atan => &ATAN,
        Math::Asinh => &ASINH,
        Math::Acosh => &ACOSH,
        Math::Atanh => &ATANH,
        Math::Radians => &RADIANS,
        Math::Degrees => &DEGREES,
        Math::Ceil => &CEIL,
        Math::Floor => &FLOOR,
        Math::Round => &ROUND,
        Math::Fract => &FRACT,
        Math::Trunc => &TRUNC,
        Math::Exp => &EXP,
        Math::Exp2 => &EXP2,
        Math::Log => &LOG,
        Math::Log2 => &LOG2,
        Math::Sqrt => &SQRT,
        Math::InverseSqrt => &INVERSE_SQRT,
        Math::CountTrailingZeros => &TRAILING_ZEROS,
        Math::CountLeadingZeros => &LEADING_ZEROS,
        Math::CountOneBits => &ONES,
        Math::ReverseBits => &REVERSE,
        Math::FirstTrailingBit => &FIRST_TRAILING,
        Math::FirstLeadingBit if kind == Sint => &FIRST_LEADING_SIGNED,
        Math::FirstLeadingBit => &FIRST_LEADING,
        _ => return None,
    })
}

impl Builder {
    /// `ty` is the type of the first argument.
    pub fn math(&mut self, function: Math, ty: &TypeInner, [a, b, c, d]: [&[Register]; 4]) -> Vec<Register> {
        let kind = ty.scalar_kind().unwrap_or(Float);
        if let Some(operation) = simple(function, kind) {
            return self.map(operation, a);
        }
        let mut ternary = |operation| self.each([a, b, c], |out, inputs| out.ternary(operation, inputs));
        match function {
            Math::Fma => ternary(&MULTIPLY_ADD),
            Math::Mix => ternary(&MIX),
            Math::SmoothStep => ternary(&SMOOTH_STEP),
            Math::ExtractBits => ternary(if kind == Sint { &EXTRACT_SIGNED } else { &EXTRACT }),
            Math::Abs => a.to_vec(),
            Math::Min => self.zip(by_kind(kind, [&MIN, &MIN_SIGNED, &FLOAT_MIN]), a, b),
            Math::Max => self.zip(by_kind(kind, [&MAX, &MAX_SIGNED, &FLOAT_MAX]), a, b),
            Math::Clamp => self.clamp(kind, a, b, c),
            Math::Atan2 => self.zip(&ATAN2, a, b),
            Math::Pow => self.zip(&POW, a, b),
            Math::Ldexp => self.zip(&LDEXP, a, b),
            Math::Step => self.zip(&STEP, a, b),
            Math::Frexp => [self.map(&MANTISSA, a), self.map(&EXPONENT, a)].concat(),
            Math::Modf => {
                let whole = self.map(&TRUNC, a);
                [self.zip(&FLOAT_SUBTRACT, a, &whole), whole].concat()
            }
            Math::QuantizeToF16 => {
                let halves = self.map(&HALF_OF_FLOAT, a);
                self.map(&FLOAT_OF_HALF, &halves)
            }
            Math::InsertBits => {
                let (field, shifted) = (self.zip(&BIT_FIELD, c, d), self.zip(&SHIFT_LEFT, b, c));
                self.each([&field, &shifted, a], |out, inputs| out.ternary(&BLEND, inputs))
            }
            Math::Dot => vec![self.dot(kind, a, b)],
            Math::Transpose | Math::Determinant => {
                let TypeInner::Matrix { rows, .. } = *ty else { unreachable!("validation has found a matrix") };
                let rows = rows as usize;
                if function == Math::Transpose { transpose(a, rows) } else { vec![self.determinant(a, rows)] }
            }
            _ => self.geometry(function, a, b, c).unwrap_or_else(|| self.packing(function, a, b)),
        }
    }

    fn clamp(&mut self, kind: ScalarKind, a: &[Register], low: &[Register], high: &[Register]) -> Vec<Register> {
        let raised = self.zip(by_kind(kind, [&MAX, &MAX_SIGNED, &FLOAT_MAX]), a, low);
        self.zip(by_kind(kind, [&MIN, &MIN_SIGNED, &FLOAT_MIN]), &raised, high)
    }

    fn geometry(&mut self, function: Math, a: &[Register], b: &[Register], c: &[Register]) -> Option<Vec<Register>> {
        Some(match function {
            Math::Length => vec![self.length(a)],
            Math::Distance => {
                let difference = self.zip(&FLOAT_SUBTRACT, a, b);
                vec![self.length(&difference)]
            }
            Math::Normalize => {
                let length = self.length(a);
                self.zip(&FLOAT_DIVIDE, a, &[length])
            }
            Math::Cross => {
                [(1, 2), (2, 0), (0, 1)].map(|(j, k)| self.determinant(&[a[j], a[k], b[j], b[k]], 2)).to_vec()
            }
            Math::FaceForward => {
                let (facing, opposite) = (self.dot(Float, b, c), self.map(&FLOAT_NEGATE, a));
                let is_behind = self.binary(&FLOAT_LESS, facing, ZERO);
                self.each([a, &opposite], |out, [same, opposite]| out.select(is_behind, same, opposite))
            }
            Math::Reflect => {
                let along = self.dot(Float, b, a);
                let twice = self.binary(&FLOAT_ADD, along, along);
                self.less_multiple(a, twice, b)
            }
            Math::Refract => self.refract(a, b, c[0]),
            _ => return None,
        })
    }

    fn length(&mut self, a: &[Register]) -> Register {
        if let [only] = *a {
            return self.unary(&FLOAT_ABS, only);
        }
        let square = self.dot(Float, a, a);
        self.unary(&SQRT, square)
    }

    /// `a - factor * b`.
    fn less_multiple(&mut self, a: &[Register], factor: Register, b: &[Register]) -> Vec<Register> {
        let multiple = self.zip(&FLOAT_MULTIPLY, &[factor], b);
        self.zip(&FLOAT_SUBTRACT, a, &multiple)
    }

    fn refract(&mut self, incident: &[Register], normal: &[Register], ratio: Register) -> Vec<Register> {
        let (one, cosine) = (self.float(1.0), self.dot(Float, normal, incident));
        let sine_squared = self.less_multiple(&[one], cosine, &[cosine]);
        let ratio_squared = self.binary(&FLOAT_MULTIPLY, ratio, ratio);
        let k = self.less_multiple(&[one], ratio_squared, &sine_squared)[0];
        let root = self.unary(&SQRT, k);
        let factor = self.ternary(&MULTIPLY_ADD, [ratio, cosine, root]);
        let scaled = self.zip(&FLOAT_MULTIPLY, &[ratio], incident);
        let refracted = self.less_multiple(&scaled, factor, normal);
        let is_reflected = self.binary(&FLOAT_LESS, k, ZERO);
        self.zip(&AND_NOT, &refracted, &[is_reflected])
    }

    /// Expands along the first column.
    fn determinant(&mut self, matrix: &[Register], size: usize) -> Register {
        if size == 1 {
            return matrix[0];
        }
        let mut sum = ZERO;
        for row in 0..size {
            let minor: Vec<_> = (size..matrix.len()).filter(|at| at % size != row).map(|at| matrix[at]).collect();
            let minor = self.determinant(&minor, size - 1);
            let term = self.binary(&FLOAT_MULTIPLY, matrix[row], minor);
            sum = if row == 0 { term } else { self.binary([&FLOAT_ADD, &FLOAT_SUBTRACT][row % 2], sum, term) };
        }
        sum
    }

    fn packing(&mut self, function: Math, a: &[Register], b: &[Register]) -> Vec<Register> {
        let fields = match function {
            Math::Pack4x8snorm => self.quantise(a, -1.0, 127.0),
            Math::Pack4x8unorm => self.quantise(a, 0.0, 255.0),
            Math::Pack2x16snorm => self.quantise(a, -1.0, 32_767.0),
            Math::Pack2x16unorm => self.quantise(a, 0.0, 65_535.0),
            Math::Pack2x16float => self.map(&HALF_OF_FLOAT, a),
            Math::Pack4xI8 | Math::Pack4xU8 => a.to_vec(),
            Math::Pack4xI8Clamp => {
                let [low, high] = [-128_i32, 127].map(|bound| self.constant(bound.cast_unsigned()));
                self.clamp(Sint, a, &[low], &[high])
            }
            Math::Pack4xU8Clamp => a.iter().map(|&a| self.with(&MIN, a, 255)).collect(),
            _ => return self.unpacking(function, a[0], b),
        };
        let bits = u32::BITS / fields.len() as u32;
        let place = |(at, field)| {
            let field = self.with(&AND, field, (1 << bits) - 1);
            self.with(&SHIFT_LEFT, field, at * bits)
        };
        let placed: Vec<_> = (0..).zip(fields).map(place).collect();
        vec![self.reduce(&OR, &placed)]
    }

    fn quantise(&mut self, a: &[Register], low: f32, scale: f32) -> Vec<Register> {
        let [low, high, scale] = [low, 1.0, scale].map(|value| self.float(value));
        let clamped = self.clamp(Float, a, &[low], &[high]);
        self.zip(&QUANTISE, &clamped, &[scale])
    }

    fn unpacking(&mut self, function: Math, word: Register, other: &[Register]) -> Vec<Register> {
        match function {
            Math::Unpack4x8snorm => self.fractions(word, 8, Sint),
            Math::Unpack4x8unorm => self.fractions(word, 8, Uint),
            Math::Unpack2x16snorm => self.fractions(word, 16, Sint),
            Math::Unpack2x16unorm => self.fractions(word, 16, Uint),
            Math::Unpack2x16float => {
                let halves = self.fields(word, 16, Uint);
                self.map(&FLOAT_OF_HALF, &halves)
            }
            Math::Unpack4xI8 => self.fields(word, 8, Sint),
            Math::Unpack4xU8 => self.fields(word, 8, Uint),
            Math::Dot4I8Packed | Math::Dot4U8Packed => {
                let kind = if function == Math::Dot4I8Packed { Sint } else { Uint };
                let [a, b] = [word, other[0]].map(|word| self.fields(word, 8, kind));
                vec![self.dot(kind, &a, &b)]
            }
            _ => unreachable!("WGSL has no {function:?}"),
        }
    }

    fn fields(&mut self, word: Register, bits: u32, kind: ScalarKind) -> Vec<Register> {
        let field = |at| {
            let inputs = [word, self.constant(at * bits), self.constant(bits)];
            self.ternary(if kind == Sint { &EXTRACT_SIGNED } else { &EXTRACT }, inputs)
        };
        (0..u32::BITS / bits).map(field).collect()
    }

    /// Each field as a share of the largest value that it can hold.
    fn fractions(&mut self, word: Register, bits: u32, kind: ScalarKind) -> Vec<Register> {
        let largest = (1_u32 << (bits - u32::from(kind == Sint))) - 1;
        let [largest, least] = [largest as f32, -1.0].map(|value| self.float(value));
        let fields = self.fields(word, bits, kind);
        let floats = self.map(&FLOAT_OF_SIGNED, &fields);
        let shares = self.zip(&FLOAT_DIVIDE, &floats, &[largest]);
        self.zip(&FLOAT_MAX, &shares, &[least])
    }
}
