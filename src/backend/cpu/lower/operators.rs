//! WGSL's operators and conversions, in terms of operations on words.

use super::builder::Builder;
use crate::backend::cpu::arithmetic::*;
use crate::backend::cpu::program::Register;
use naga::{BinaryOperator, ScalarKind, UnaryOperator};

/// Chooses among operations for `u32` (and `bool`), `i32` and `f32`.
pub fn by_kind<T>(kind: ScalarKind, [unsigned, signed, float]: [T; 3]) -> T {
    match kind {
        ScalarKind::Float => float,
        ScalarKind::Sint => signed,
        _ => unsigned,
    }
}

impl Builder {
    pub fn convert(&mut self, word: Register, from: ScalarKind, to: ScalarKind) -> Register {
        use ScalarKind::{Bool, Float, Sint, Uint};
        match (from, to) {
            (Float, Sint) => self.unary(&SIGNED_OF_FLOAT, word),
            (Float, Uint) => self.unary(&UNSIGNED_OF_FLOAT, word),
            (Sint, Float) => self.unary(&FLOAT_OF_SIGNED, word),
            (Uint, Float) => self.unary(&FLOAT_OF_UNSIGNED, word),
            (Float, Bool) => self.with(&FLOAT_UNEQUAL, word, 0),
            (Sint | Uint, Bool) => self.with(&UNEQUAL, word, 0),
            (Bool, Float) => self.with(&AND, word, 1.0_f32.to_bits()),
            (Bool, Sint | Uint) => self.with(&AND, word, 1),
            _ => word,
        }
    }

    pub fn unary_operator(&mut self, operator: UnaryOperator, kind: ScalarKind, a: &[Register]) -> Vec<Register> {
        match operator {
            UnaryOperator::Negate => self.map(by_kind(kind, [&NEGATE, &NEGATE, &FLOAT_NEGATE]), a),
            UnaryOperator::LogicalNot | UnaryOperator::BitwiseNot => self.map(&NOT, a),
        }
    }

    pub fn binary_operator(
        &mut self,
        operator: BinaryOperator,
        kind: ScalarKind,
        a: &[Register],
        b: &[Register],
    ) -> Vec<Register> {
        use BinaryOperator as Op;
        let choices = match operator {
            Op::Add => [&ADD, &ADD, &FLOAT_ADD],
            Op::Subtract => [&SUBTRACT, &SUBTRACT, &FLOAT_SUBTRACT],
            Op::Multiply => [&MULTIPLY, &MULTIPLY, &FLOAT_MULTIPLY],
            Op::Divide => [&DIVIDE, &DIVIDE_SIGNED, &FLOAT_DIVIDE],
            Op::Modulo => [&REMAINDER, &REMAINDER_SIGNED, &FLOAT_REMAINDER],
            Op::Equal => [&EQUAL, &EQUAL, &FLOAT_EQUAL],
            Op::NotEqual => [&UNEQUAL, &UNEQUAL, &FLOAT_UNEQUAL],
            Op::Less => [&LESS, &LESS_SIGNED, &FLOAT_LESS],
            Op::LessEqual => [&AT_MOST, &AT_MOST_SIGNED, &FLOAT_AT_MOST],
            Op::Greater => return self.binary_operator(Op::Less, kind, b, a),
            Op::GreaterEqual => return self.binary_operator(Op::LessEqual, kind, b, a),
            Op::And | Op::LogicalAnd => [&AND; 3],
            Op::InclusiveOr | Op::LogicalOr => [&OR; 3],
            Op::ExclusiveOr => [&XOR; 3],
            Op::ShiftLeft => [&SHIFT_LEFT; 3],
            Op::ShiftRight => [&SHIFT_RIGHT, &SHIFT_RIGHT_SIGNED, &SHIFT_RIGHT],
        };
        self.zip(by_kind(kind, choices), a, b)
    }

    pub fn dot(&mut self, kind: ScalarKind, a: &[Register], b: &[Register]) -> Register {
        let products = self.binary_operator(BinaryOperator::Multiply, kind, a, b);
        self.reduce(by_kind(kind, [&ADD, &ADD, &FLOAT_ADD]), &products)
    }

    /// Matrices are stored by column. `inner` is the number of columns in `a`, and of rows in `b`.
    pub fn matrix_product(&mut self, a: &[Register], b: &[Register], inner: usize) -> Vec<Register> {
        let rows = transpose(a, a.len() / inner);
        let pairs = b.chunks(inner).flat_map(|column| rows.chunks(inner).map(move |row| (row, column)));
        pairs.map(|(row, column)| self.dot(ScalarKind::Float, row, column)).collect()
    }
}

pub fn transpose(matrix: &[Register], rows: usize) -> Vec<Register> {
    (0..rows).flat_map(|row| matrix[row..].iter().step_by(rows).copied()).collect()
}
