//! Follows the operand stack through one sequence of instructions.

use walrus::ir::{BinaryOp, Instr, InstrSeqId, InstrSeqType, LoadKind, UnaryOp, Value};
use walrus::{LocalFunction, Module, TypeId, ValType};

#[derive(Clone, Copy)]
pub struct Operand {
    pub ty: ValType,
    /// The position in the sequence of the instruction that pushed it.
    pub source: usize,
}

#[derive(Default)]
pub struct Operands {
    pub stack: Vec<Operand>,
    position: usize,
}

/// Clang emits only these for C++, but inline assembly and target attributes can ask for more.
const UNKNOWN: &str = "it uses WebAssembly instructions that plain C++ does not need";

impl Operands {
    /// The operand that has `depth` others above it.
    pub fn below(&self, depth: usize) -> Option<Operand> {
        self.stack.iter().rev().nth(depth).copied()
    }

    /// Takes the sequence's next instruction.
    pub fn step(&mut self, module: &Module, function: &LocalFunction, instruction: &Instr) -> Result<(), String> {
        use ValType::{F32, F64, I32, I64};
        let of_type =
            |ty: TypeId, more: usize| (module.types.params(ty).len() + more, module.types.results(ty).first());
        let of_block = |sequence: InstrSeqId| match function.block(sequence).ty {
            InstrSeqType::Simple(result) => Ok(result),
            InstrSeqType::MultiValue(_) => Err(UNKNOWN),
        };
        let operand = |depth| self.below(depth).map(|operand| operand.ty);
        let (pops, result) = match instruction {
            Instr::LocalGet(get) => (0, Some(module.locals.get(get.local).ty())),
            Instr::Const(constant) => match constant.value {
                Value::I32(_) => (0, Some(I32)),
                Value::I64(_) => (0, Some(I64)),
                Value::F32(_) => (0, Some(F32)),
                Value::F64(_) => (0, Some(F64)),
                Value::V128(_) => return Err(UNKNOWN.into()),
            },
            Instr::LocalSet(_) | Instr::GlobalSet(_) | Instr::Drop(_) | Instr::BrIf(_) => (1, None),
            Instr::LocalTee(_) | Instr::MemoryGrow(_) => (1, operand(0)),
            Instr::GlobalGet(get) => (0, Some(module.globals.get(get.global).ty)),
            Instr::Binop(step) => (2, if is_comparison(step.op) { Some(I32) } else { operand(0) }),
            Instr::Unop(step) => (1, converts_to(step.op).or(operand(0))),
            Instr::Select(_) => (3, operand(1)),
            Instr::Load(load) => (1, Some(loaded_type(load.kind).ok_or(UNKNOWN)?)),
            Instr::Store(_) => (2, None),
            Instr::MemoryCopy(_) | Instr::MemoryFill(_) => (3, None),
            Instr::MemorySize(_) => (0, Some(I32)),
            Instr::Call(call) => {
                let (pops, result) = of_type(module.funcs.get(call.func).ty(), 0);
                (pops, result.copied())
            }
            Instr::CallIndirect(call) => {
                let (pops, result) = of_type(call.ty, 1);
                (pops, result.copied())
            }
            Instr::Block(block) => (0, of_block(block.seq)?),
            Instr::Loop(repeated) => (0, of_block(repeated.seq)?),
            Instr::IfElse(choice) => (1, of_block(choice.consequent)?),
            Instr::Br(_) | Instr::BrTable(_) | Instr::Return(_) | Instr::Unreachable(_) => (0, None),
            _ => return Err(UNKNOWN.into()),
        };
        self.stack.truncate(self.stack.len().checked_sub(pops).ok_or(UNKNOWN)?);
        if let Some(ty) = result {
            self.stack.push(Operand { ty, source: self.position });
        }
        self.position += 1;
        Ok(())
    }
}

fn loaded_type(kind: LoadKind) -> Option<ValType> {
    Some(match kind {
        LoadKind::I32 { .. } | LoadKind::I32_8 { .. } | LoadKind::I32_16 { .. } => ValType::I32,
        LoadKind::F32 => ValType::F32,
        LoadKind::F64 => ValType::F64,
        LoadKind::V128 => return None,
        _ => ValType::I64,
    })
}

/// Those of `i32`s need no mention, since their result has their operands' type.
fn is_comparison(operator: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(operator, I64Eq | I64Ne | I64LtS | I64LtU | I64GtS | I64GtU | I64LeS | I64LeU | I64GeS | I64GeU)
        || matches!(operator, F32Eq | F32Ne | F32Lt | F32Gt | F32Le | F32Ge)
        || matches!(operator, F64Eq | F64Ne | F64Lt | F64Gt | F64Le | F64Ge)
}

fn converts_to(operator: UnaryOp) -> Option<ValType> {
    use UnaryOp::*;
    Some(match operator {
        I64Eqz | I32WrapI64 | I32ReinterpretF32 => ValType::I32,
        I32TruncSF32 | I32TruncUF32 | I32TruncSF64 | I32TruncUF64 => ValType::I32,
        I32TruncSSatF32 | I32TruncUSatF32 | I32TruncSSatF64 | I32TruncUSatF64 => ValType::I32,
        I64ExtendSI32 | I64ExtendUI32 | I64ReinterpretF64 => ValType::I64,
        I64TruncSF32 | I64TruncUF32 | I64TruncSF64 | I64TruncUF64 => ValType::I64,
        I64TruncSSatF32 | I64TruncUSatF32 | I64TruncSSatF64 | I64TruncUSatF64 => ValType::I64,
        F32ConvertSI32 | F32ConvertUI32 | F32ConvertSI64 | F32ConvertUI64 => ValType::F32,
        F32DemoteF64 | F32ReinterpretI32 => ValType::F32,
        F64ConvertSI32 | F64ConvertUI32 | F64ConvertSI64 | F64ConvertUI64 => ValType::F64,
        F64PromoteF32 | F64ReinterpretI64 => ValType::F64,
        _ => return None,
    })
}
