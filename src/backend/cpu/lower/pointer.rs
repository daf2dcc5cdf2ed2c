//! Lowers indexing, loads, stores and atomics. With calls expanded, every pointer's variable is known.

use super::{Frame, Lowerer, Term};
use crate::backend::cpu::arithmetic::{self as word, ADD, EQUAL, MULTIPLY};
use crate::backend::cpu::program::{Access, Kind, Register, Table, ZERO};
use crate::backend::site::{Site, fixed_length};
use naga::{AtomicFunction, Expression, Handle, ScalarKind, Span, TypeInner};
use std::rc::Rc;

#[derive(Clone, Copy)]
pub enum Root {
    /// A variable in registers.
    Table(u32),
    /// An array parameter, the heap, or a variable in workgroup memory.
    Array(u32),
}

#[derive(Clone, Copy)]
pub struct Pointer {
    root: Root,
    /// The pointer's word is `offset` plus what `address` holds.
    offset: u32,
    address: Register,
    /// An index into an array parameter, and its site. It is checked when the pointer is used.
    unchecked: Option<(Register, u32)>,
}

impl From<Root> for Term {
    fn from(root: Root) -> Term {
        Term::Pointer(Pointer { root, offset: 0, address: ZERO, unchecked: None })
    }
}

impl<'a> Lowerer<'a> {
    /// Lowers `access`, which is `base[index]` or a member of a struct.
    pub(super) fn index(
        &mut self,
        frame: &mut Frame<'a>,
        access: Handle<Expression>,
        base: Handle<Expression>,
        index: Register,
    ) -> Term {
        let (container, words) = (self.type_of(frame, base), self.words_in(self.type_of(frame, access)));
        let known_offset = self.out.known(index).and_then(|index| self.known_offset(container, index, words));
        let term = self.term(frame, base);
        let mut pointer = match (&term, known_offset) {
            (Term::Value(value), Some(offset)) => {
                return Term::Value(value[offset as usize..][..words as usize].into());
            }
            (Term::Pointer(pointer), Some(offset)) => {
                return Term::Pointer(Pointer { offset: pointer.offset + offset, ..*pointer });
            }
            (Term::Value(value), None) => {
                Pointer { root: self.table(value.clone()), offset: 0, address: ZERO, unchecked: None }
            }
            (Term::Pointer(pointer), None) => *pointer,
        };

        let site = self.site(Site::of_index(self.ir, frame.function, frame.info, access));
        if let Some(length) = fixed_length(self.ir, container) {
            let length = self.out.constant(length);
            self.out.perform(Kind::Check { site }, &[index, length]);
        } else {
            pointer.unchecked = Some((index, site));
        }
        let distance = self.out.with(&MULTIPLY, index, words);
        pointer.address = self.out.binary(&ADD, pointer.address, distance);
        match (term, pointer.root) {
            (Term::Value(_), Root::Table(table)) => Term::Value(self.pick(table, pointer, words).into()),
            _ => Term::Pointer(pointer),
        }
    }

    /// Where part `index` starts, if it is certain to exist.
    fn known_offset(&self, container: &TypeInner, index: u32, part_words: u32) -> Option<u32> {
        match *container {
            TypeInner::Pointer { base, .. } => self.known_offset(&self.ir.types[base].inner, index, part_words),
            TypeInner::Struct { ref members, .. } => {
                Some(members[..index as usize].iter().map(|member| self.words(member.ty)).sum())
            }
            _ => (index < fixed_length(self.ir, container)?).then(|| index * part_words),
        }
    }

    fn pointer(&mut self, frame: &mut Frame<'a>, expression: Handle<Expression>) -> Pointer {
        match self.term(frame, expression) {
            Term::Pointer(pointer) => pointer,
            Term::Value(_) => unreachable!("validation has found this to be a pointer"),
        }
    }

    pub(super) fn array_length(&mut self, frame: &mut Frame<'a>, pointer: Handle<Expression>) -> Register {
        match self.pointer(frame, pointer).root {
            Root::Array(array) => self.arrays[array as usize].length,
            Root::Table(_) => unreachable!("variables have fixed sizes"),
        }
    }

    pub(super) fn load(&mut self, frame: &mut Frame<'a>, expression: Handle<Expression>, span: Span) -> Vec<Register> {
        let (pointer, words) = (self.pointer(frame, expression), self.words_in(self.type_of(frame, expression)));
        let array = match pointer.root {
            Root::Table(table) => return self.pick(table, pointer, words),
            Root::Array(array) => array,
        };
        let first = self.access(frame, expression, array, span);
        let load =
            |word| self.out.compute(Kind::Load(Access { offset: first.offset + word, ..first }), &[pointer.address]);
        (0..words).map(load).collect()
    }

    fn pick(&mut self, table: u32, pointer: Pointer, words: u32) -> Vec<Register> {
        let pick = |offset| match pointer.address {
            ZERO => self.out.compute(Kind::Copy, &[self.tables[table as usize][offset as usize]]),
            address => self.out.compute(Kind::Pick(Table { table, offset }), &[address]),
        };
        (pointer.offset..pointer.offset + words).map(pick).collect()
    }

    pub(super) fn store(
        &mut self,
        frame: &mut Frame<'a>,
        target: Handle<Expression>,
        value: Handle<Expression>,
        span: Span,
    ) {
        let (pointer, value) = (self.pointer(frame, target), self.value(frame, value));
        let words = (pointer.offset..).zip(value.iter().copied());
        match (pointer.root, pointer.address) {
            (Root::Table(table), ZERO) => {
                for (offset, word) in words {
                    self.out.write(self.tables[table as usize][offset as usize], Kind::Assign, &[word]);
                }
            }
            (Root::Table(table), address) => {
                words.for_each(|(offset, word)| {
                    self.out.perform(Kind::Place(Table { table, offset }), &[address, word])
                });
            }
            (Root::Array(array), address) => {
                self.arrays[array as usize].is_stored = true;
                let access = self.access(frame, target, array, span);
                words.for_each(|(offset, word)| {
                    self.out.perform(Kind::Store(Access { offset, ..access }), &[address, word])
                });
            }
        }
    }

    pub(super) fn atomic(
        &mut self,
        frame: &mut Frame<'a>,
        target: Handle<Expression>,
        function: AtomicFunction,
        operand: Handle<Expression>,
        span: Span,
    ) -> Rc<[Register]> {
        let (pointer, value) = (self.pointer(frame, target), self.scalar(frame, operand));
        let Root::Array(array) = pointer.root else { unreachable!("atomics are in storage or workgroup memory") };
        self.arrays[array as usize].is_stored = true;
        let access = self.access(frame, target, array, span);
        let is_signed = self.kind_of(frame, operand) == ScalarKind::Sint;
        let operation = match function {
            AtomicFunction::Add => &ADD,
            AtomicFunction::Subtract => &word::SUBTRACT,
            AtomicFunction::And => &word::AND,
            AtomicFunction::ExclusiveOr => &word::XOR,
            AtomicFunction::InclusiveOr => &word::OR,
            AtomicFunction::Min if is_signed => &word::MIN_SIGNED,
            AtomicFunction::Max if is_signed => &word::MAX_SIGNED,
            AtomicFunction::Min => &word::MIN,
            AtomicFunction::Max => &word::MAX,
            AtomicFunction::Exchange { compare: None } => &word::SECOND,
            AtomicFunction::Exchange { compare: Some(expected) } => {
                let expected = self.scalar(frame, expected);
                let old = self.out.compute(Kind::CompareExchange(access), &[pointer.address, value, expected]);
                return Rc::new([old, self.out.binary(&EQUAL, old, expected)]);
            }
        };
        Rc::new([self.out.compute(Kind::Atomic(access, operation), &[pointer.address, value])])
    }

    /// Checks a pointer into `array`, and describes its use at `span`.
    fn access(&mut self, frame: &mut Frame<'a>, expression: Handle<Expression>, array: u32, span: Span) -> Access {
        let pointer = self.pointer(frame, expression);
        if let Some((index, site)) = pointer.unchecked {
            let array = &mut self.arrays[array as usize];
            array.strays |= index != self.own_index;
            self.out.perform(Kind::Check { site }, &[index, array.length]);
        }
        let is_atomic = self.type_of(frame, expression).is_atomic_pointer(&self.ir.types);
        let site = self.site(Site { span, ..Site::of_index(self.ir, frame.function, frame.info, expression) });
        Access { array, offset: pointer.offset, site, is_atomic }
    }
}
