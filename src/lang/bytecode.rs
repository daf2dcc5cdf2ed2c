//! The instructions of a stack machine. A frame is its function's slots, with temporaries above them.

use super::catalog::Entry;
use super::signature::Signature;
use super::syntax::{Binary, Literal, Unary};
use crate::kernel::{Kernel, Shared};
use crate::model::{Code, DeviceId, Element, Mode, Name};
use smallvec::SmallVec;
use std::rc::Rc;

/// A position in [`Bytecode::operations`].
pub type Address = u32;

#[derive(Debug, Default)]
pub struct Bytecode {
    pub operations: Vec<Operation>,
    /// The source line of each operation.
    pub lines: Vec<u32>,
    /// Operations before this one are the library's, and their lines are lines of its text.
    pub library_end: Address,
    pub constants: Vec<Constant>,
    pub names: Vec<Name>,
    pub calls: Vec<CallSite>,
    pub functions: Vec<Function>,
    pub kernels: Vec<CompiledKernel>,
    /// The program's own `wgsl` blocks.
    pub shared: Option<Rc<Shared>>,
    /// Faults that the compiler found inside a `try`, which is there to catch them.
    pub faults: Vec<(Code, String)>,
    /// The number of top-level variables, the library's included.
    pub globals: u32,
    /// The functions that make up the main thread: the library's top level if it is used, then the program's.
    pub entries: Vec<u32>,
}

impl Bytecode {
    /// The program's own lines on which a statement begins, in order.
    pub fn statement_lines(&self) -> Vec<u32> {
        let own = self.operations.iter().zip(&self.lines).skip(self.library_end as usize);
        let lines = own.filter(|(operation, _)| matches!(operation, Operation::Statement)).map(|(_, &line)| line);
        lines.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

#[derive(Debug, Default)]
pub struct Function {
    pub signature: Signature,
    pub entry: Address,
    pub slots: u32,
    /// For a thread's block: the enclosing slots that it shares, which keep their numbers.
    pub captures: Vec<u32>,
}

#[derive(Debug)]
pub struct CompiledKernel {
    pub kernel: Rc<Kernel>,
    pub signature: Signature,
    pub span: super::Span,
    pub in_library: bool,
}

#[derive(Clone, Debug)]
pub enum Constant {
    Nothing,
    Literal(Literal),
    Element(Element),
    Mode(Mode),
    Device(DeviceId),
    Function(u32),
    Kernel(u32),
    Builtin(super::Builtin),
}

/// The callee or receiver lies under the positional arguments, and the named ones above them.
#[derive(Debug, Default)]
pub struct CallSite {
    pub positional: u32,
    pub names: Vec<Name>,
    /// For a method or field: the built-ins of its name, one for each kind of receiver.
    pub members: SmallVec<[&'static Entry; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub global: bool,
    pub slot: u32,
    /// A position in [`Bytecode::names`].
    pub name: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    /// Counts a statement, and shows it in the log.
    Statement,
    Constant(u32),
    Pop,
    /// Pushes the top two values again.
    DuplicatePair,
    List(u32),

    Load(Variable),
    /// Pushes the variable if it can be called, and otherwise the constant that its name hides.
    LoadCallee(Variable, u32),
    /// Starts a new variable, which threads that share the old one do not see.
    Define(Variable),
    Store(Variable),
    Update(Variable, Binary),
    /// `drop` of a variable.
    Take(Variable),
    /// Ends the variables in a range of slots.
    Clear(u32, u32),

    Unary(Unary),
    Binary(Binary),
    /// The right operand is this integer.
    BinaryWith(Binary, i32),
    Index,
    /// `x[a..b]`, with both bounds on the stack.
    Slice,
    SetIndex,
    /// `drop` of an item of a list.
    TakeIndex,

    Jump(Address),
    JumpUnless(Address),
    /// Jumps if the top value is this boolean, which it leaves there.
    ShortCircuit(bool, Address),
    /// Ends a loop's iteration, which counts as a statement.
    Repeat(Address),
    /// Pops what a `for` runs over into a slot, and starts its position in the next.
    Iterate(u32),
    /// Pushes the next item of the `for` at a slot, or jumps.
    Next(u32, Address),

    Call(u32),
    Member(u32),
    Return,
    Fail(u32),
    /// Until its `Leave`, an error ends the slots from `first_slot` on, and goes to `catch` with its code pushed.
    Try {
        first_slot: u32,
        catch: Address,
    },
    BeginSizeQuery,
    /// Ends the innermost `try` or `workspace_size`, and pushes its result.
    Leave,
    /// Ends it with no result, for a jump out of it.
    Abandon,
    Spawn(u32),
}
