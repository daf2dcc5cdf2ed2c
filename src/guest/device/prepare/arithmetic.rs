//! Counts the operations that a GPU would do for a stretch of WebAssembly without branches.

use super::sites::Operations;
use crate::model::Line;
use walrus::ir::{BinaryOp, Instr, UnaryOp};

// In multiply-adds. Those of floats and doubles were measured.
const DIVIDE: Operations = Operations { floats: 14, doubles: 0 };
const DIVIDE_DOUBLES: Operations = Operations { floats: 0, doubles: 12 };
const ROOT: Operations = Operations { floats: 10, doubles: 0 };
const ROOT_OF_DOUBLE: Operations = Operations { floats: 0, doubles: 13 };
const DIVIDE_INTEGERS: Operations = floats(20);
const DIVIDE_BY_CONSTANT: Operations = floats(3);
/// A comparison and a jump.
pub const BRANCH: Operations = floats(2);
pub const BARRIER: Operations = floats(8);
pub const SHUFFLE: Operations = floats(4);

pub const fn floats(floats: u32) -> Operations {
    Operations { floats, doubles: 0 }
}

#[derive(Default)]
pub struct Tally {
    pub lines: Vec<(Line, Operations)>,
    /// Products less sums, of integers, floats and doubles. One of each make a single multiply-add.
    unpaired: [i32; 3],
}

impl Tally {
    pub fn add(&mut self, line: Line, work: Operations) {
        match self.lines.iter_mut().find(|(known, _)| *known == line) {
            Some((_, sum)) => {
                *sum = Operations { floats: sum.floats + work.floats, doubles: sum.doubles + work.doubles }
            }
            None => self.lines.push((line, work)),
        }
    }

    /// Comparisons go with their branch. Constant steps and offsets vanish when a GPU's compiler unrolls a loop.
    pub fn count(&mut self, line: Line, instruction: &Instr, follows_constant: bool) {
        use BinaryOp::*;
        let work =
            match instruction {
                Instr::Binop(binary) => match binary.op {
                    I32Add | I32Sub | I64Add | I64Sub if follows_constant => return,
                    I32Add | I32Sub | I64Add | I64Sub => return self.pair(line, 0, -1),
                    I32Mul | I32Shl | I64Mul | I64Shl => return self.pair(line, 0, 1),
                    F32Add | F32Sub => return self.pair(line, 1, -1),
                    F32Mul => return self.pair(line, 1, 1),
                    F64Add | F64Sub => return self.pair(line, 2, -1),
                    F64Mul => return self.pair(line, 2, 1),
                    F32Div => DIVIDE,
                    F64Div => DIVIDE_DOUBLES,
                    I32DivS | I32DivU | I32RemS | I32RemU | I64DivS | I64DivU | I64RemS | I64RemU => {
                        if follows_constant { DIVIDE_BY_CONSTANT } else { DIVIDE_INTEGERS }
                    }
                    I32And | I32Or | I32Xor | I32ShrS | I32ShrU | I32Rotl | I32Rotr | F32Min | F32Max => floats(1),
                    I64And | I64Or | I64Xor | I64ShrS | I64ShrU | I64Rotl | I64Rotr | F64Min | F64Max => floats(2),
                    _ => return,
                },
                Instr::Unop(unary) => match unary.op {
                    UnaryOp::F32Sqrt => ROOT,
                    UnaryOp::F64Sqrt => ROOT_OF_DOUBLE,
                    UnaryOp::F64PromoteF32 | UnaryOp::F32DemoteF64 => Operations { floats: 0, doubles: 4 },
                    UnaryOp::F32ConvertSI32 | UnaryOp::F32ConvertUI32 | UnaryOp::I32TruncSSatF32 => floats(1),
                    UnaryOp::I32Clz | UnaryOp::I32Ctz | UnaryOp::I32Popcnt => floats(1),
                    _ => return,
                },
                Instr::Select(_) => floats(2),
                _ => return,
            };
        self.add(line, work);
    }

    fn pair(&mut self, line: Line, kind: usize, sign: i32) {
        if self.unpaired[kind] * sign >= 0 {
            self.add(line, if kind == 2 { Operations { floats: 0, doubles: 1 } } else { floats(1) });
        }
        self.unpaired[kind] += sign;
    }
}
