//! WGSL's scalar operations on words, each with a loop over many lanes that the compiler can vectorise.
//!
//! A `bool` is all ones or all zeros. Transcendental functions come from `libm`, so that every platform agrees.

use half::f16;

pub struct Unary {
    pub one: fn(u32) -> u32,
    pub many: fn(&mut [u32], &[u32]),
}

pub struct Binary {
    pub one: fn(u32, u32) -> u32,
    pub many: fn(&mut [u32], Operand, Operand),
    pub law: Law,
}

pub struct Ternary {
    pub one: fn(u32, u32, u32) -> u32,
    pub many: fn(&mut [u32], [&[u32]; 3]),
}

#[derive(Clone, Copy)]
pub enum Operand<'a> {
    One(u32),
    Many(&'a [u32]),
}

/// What an operation does to lanes that count up evenly.
#[derive(Clone, Copy)]
pub enum Law {
    None,
    Sum,
    Product,
    Order,
}

trait Word {
    fn from_word(word: u32) -> Self;
    fn word(self) -> u32;
}

macro_rules! words {
    ($($ty:ty: $from:expr, $to:expr;)*) => {$(
        impl Word for $ty {
            #[inline(always)]
            fn from_word(word: u32) -> Self {
                $from(word)
            }
            #[inline(always)]
            fn word(self) -> u32 {
                $to(self)
            }
        }
    )*};
}

words! {
    u32: u32::from, u32::from;
    i32: u32::cast_signed, i32::cast_unsigned;
    f32: f32::from_bits, f32::to_bits;
    bool: |word| word != 0, |truth| u32::from(truth).wrapping_neg();
}

/// Defines `one`, which is `$body` on words.
macro_rules! on_words {
    ($($input:ident: $ty:ty),* => $body:expr) => {
        #[inline(always)]
        fn one($($input: u32),*) -> u32 {
            $(let $input = <$ty>::from_word($input);)*
            Word::word($body)
        }
    };
}

macro_rules! unary {
    ($($name:ident($a:ident: $ty:ty) = $body:expr;)*) => {$(
        pub static $name: Unary = {
            on_words!($a: $ty => $body);
            Unary { one, many: |out, a| out.iter_mut().zip(a).for_each(|(out, &a)| *out = one(a)) }
        };
    )*};
}

macro_rules! binary {
    ($law:ident: $($name:ident($a:ident: $left:ty, $b:ident: $right:ty) = $body:expr;)*) => {$(
        pub static $name: Binary = {
            on_words!($a: $left, $b: $right => $body);
            Binary { one, many: |out, a, b| pairwise(out, a, b, one), law: Law::$law }
        };
    )*};
}

macro_rules! ternary {
    ($($name:ident($($input:ident: $ty:ty),*) = $body:expr;)*) => {$(
        pub static $name: Ternary = {
            on_words!($($input: $ty),* => $body);
            Ternary {
                one,
                many: |out, [a, b, c]| {
                    out.iter_mut().zip(a).zip(b).zip(c).for_each(|(((out, &a), &b), &c)| *out = one(a, b, c));
                },
            }
        };
    )*};
}

#[inline(always)]
fn pairwise(out: &mut [u32], a: Operand, b: Operand, one: impl Fn(u32, u32) -> u32) {
    use Operand::{Many, One};
    match (a, b) {
        (Many(a), Many(b)) => out.iter_mut().zip(a).zip(b).for_each(|((out, &a), &b)| *out = one(a, b)),
        (Many(a), One(b)) => out.iter_mut().zip(a).for_each(|(out, &a)| *out = one(a, b)),
        (One(a), Many(b)) => out.iter_mut().zip(b).for_each(|(out, &b)| *out = one(a, b)),
        (One(a), One(b)) => out.fill(one(a, b)),
    }
}

/// The largest floats that fit the integer types, where WGSL's conversions stop.
const LARGEST_I32: f32 = 2_147_483_520.0;
const LARGEST_U32: f32 = 4_294_967_040.0;

unary! {
    NOT(a: u32) = !a;
    NEGATE(a: i32) = a.wrapping_neg();
    ABS(a: i32) = a.wrapping_abs();
    SIGN(a: i32) = a.signum();
    LEADING_ZEROS(a: u32) = a.leading_zeros();
    TRAILING_ZEROS(a: u32) = a.trailing_zeros();
    ONES(a: u32) = a.count_ones();
    REVERSE(a: u32) = a.reverse_bits();
    FIRST_TRAILING(a: u32) = if a == 0 { u32::MAX } else { a.trailing_zeros() };
    FIRST_LEADING(a: u32) = 31_u32.wrapping_sub(a.leading_zeros());
    FIRST_LEADING_SIGNED(a: i32) = 31_u32.wrapping_sub((a ^ (a >> 31)).leading_zeros());
    FLOAT_OF_SIGNED(a: i32) = a as f32;
    FLOAT_OF_UNSIGNED(a: u32) = a as f32;
    SIGNED_OF_FLOAT(a: f32) = (a as i32).min(LARGEST_I32 as i32);
    UNSIGNED_OF_FLOAT(a: f32) = (a as u32).min(LARGEST_U32 as u32);
    HALF_OF_FLOAT(a: f32) = u32::from(f16::from_f32(a).to_bits());
    FLOAT_OF_HALF(a: u32) = f16::from_bits(a as u16).to_f32();
    FLOAT_NEGATE(a: f32) = -a;
    FLOAT_ABS(a: f32) = a.abs();
    FLOAT_SIGN(a: f32) = if a == 0.0 { 0.0 } else { a.signum() };
    SATURATE(a: f32) = a.clamp(0.0, 1.0);
    CEIL(a: f32) = a.ceil();
    FLOOR(a: f32) = a.floor();
    ROUND(a: f32) = a.round_ties_even();
    TRUNC(a: f32) = a.trunc();
    FRACT(a: f32) = a - a.floor();
    MANTISSA(a: f32) = libm::frexpf(a).0;
    EXPONENT(a: f32) = libm::frexpf(a).1;
    SQRT(a: f32) = a.sqrt();
    INVERSE_SQRT(a: f32) = 1.0 / a.sqrt();
    RADIANS(a: f32) = a.to_radians();
    DEGREES(a: f32) = a.to_degrees();
    SIN(a: f32) = libm::sinf(a);
    COS(a: f32) = libm::cosf(a);
    TAN(a: f32) = libm::tanf(a);
    SINH(a: f32) = libm::sinhf(a);
    COSH(a: f32) = libm::coshf(a);
    TANH(a: f32) = libm::tanhf(a);
    ASIN(a: f32) = libm::asinf(a);
    ACOS(a: f32) = libm::acosf(a);
    ATAN(a: f32) = libm::atanf(a);
    ASINH(a: f32) = libm::asinhf(a);
    ACOSH(a: f32) = libm::acoshf(a);
    ATANH(a: f32) = libm::atanhf(a);
    EXP(a: f32) = libm::expf(a);
    EXP2(a: f32) = libm::exp2f(a);
    LOG(a: f32) = libm::logf(a);
    LOG2(a: f32) = libm::log2f(a);
}

binary! { Sum:
    ADD(a: u32, b: u32) = a.wrapping_add(b);
    SUBTRACT(a: u32, b: u32) = a.wrapping_sub(b);
}

binary! { Product:
    MULTIPLY(a: u32, b: u32) = a.wrapping_mul(b);
}

binary! { Order:
    LESS(a: u32, b: u32) = a < b;
    AT_MOST(a: u32, b: u32) = a <= b;
    LESS_SIGNED(a: i32, b: i32) = a < b;
    AT_MOST_SIGNED(a: i32, b: i32) = a <= b;
}

binary! { None:
    SECOND(_a: u32, b: u32) = b;
    AND(a: u32, b: u32) = a & b;
    AND_NOT(a: u32, b: u32) = a & !b;
    OR(a: u32, b: u32) = a | b;
    XOR(a: u32, b: u32) = a ^ b;
    EQUAL(a: u32, b: u32) = a == b;
    UNEQUAL(a: u32, b: u32) = a != b;
    DIVIDE(a: u32, b: u32) = a / b.max(1);
    REMAINDER(a: u32, b: u32) = a % b.max(1);
    DIVIDE_SIGNED(a: i32, b: i32) = a.checked_div(b).unwrap_or(a);
    REMAINDER_SIGNED(a: i32, b: i32) = a.checked_rem(b).unwrap_or(0);
    SHIFT_LEFT(a: u32, b: u32) = a.wrapping_shl(b);
    SHIFT_RIGHT(a: u32, b: u32) = a.wrapping_shr(b);
    SHIFT_RIGHT_SIGNED(a: i32, b: u32) = a.wrapping_shr(b);
    MIN(a: u32, b: u32) = a.min(b);
    MAX(a: u32, b: u32) = a.max(b);
    MIN_SIGNED(a: i32, b: i32) = a.min(b);
    MAX_SIGNED(a: i32, b: i32) = a.max(b);
    BIT_FIELD(offset: u32, count: u32) = bit_field(offset, count);
    FLOAT_ADD(a: f32, b: f32) = a + b;
    FLOAT_SUBTRACT(a: f32, b: f32) = a - b;
    FLOAT_MULTIPLY(a: f32, b: f32) = a * b;
    FLOAT_DIVIDE(a: f32, b: f32) = a / b;
    FLOAT_REMAINDER(a: f32, b: f32) = a - b * (a / b).trunc();
    FLOAT_EQUAL(a: f32, b: f32) = a == b;
    FLOAT_UNEQUAL(a: f32, b: f32) = a != b;
    FLOAT_LESS(a: f32, b: f32) = a < b;
    FLOAT_AT_MOST(a: f32, b: f32) = a <= b;
    FLOAT_MIN(a: f32, b: f32) = if b < a || a.is_nan() { b } else { a };
    FLOAT_MAX(a: f32, b: f32) = if a < b || a.is_nan() { b } else { a };
    STEP(edge: f32, a: f32) = f32::from(edge <= a);
    ATAN2(a: f32, b: f32) = libm::atan2f(a, b);
    POW(a: f32, b: f32) = libm::powf(a, b);
    LDEXP(a: f32, b: i32) = libm::ldexpf(a, b);
    QUANTISE(a: f32, scale: f32) = (0.5 + scale * a).floor() as i32;
}

ternary! {
    BLEND(mask: u32, ones: u32, zeros: u32) = (ones & mask) | (zeros & !mask);
    MULTIPLY_ADD(a: f32, b: f32, c: f32) = a * b + c;
    MIX(a: f32, b: f32, share: f32) = a * (1.0 - share) + b * share;
    SMOOTH_STEP(low: f32, high: f32, a: f32) = {
        let t = ((a - low) / (high - low)).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    };
    EXTRACT(a: u32, offset: u32, count: u32) = (a & bit_field(offset, count)).wrapping_shr(offset);
    EXTRACT_SIGNED(a: i32, offset: u32, count: u32) = match bit_field(offset, count) {
        0 => 0,
        field => (a << field.leading_zeros()) >> field.count_zeros(),
    };
}

/// Ones in `count` bits from `offset` on, as far as a word has them.
fn bit_field(offset: u32, count: u32) -> u32 {
    (!u32::MAX.unbounded_shl(count)).unbounded_shl(offset)
}
