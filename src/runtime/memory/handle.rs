//! Handles to memory objects and to slices of them.

use crate::log::{Access, MemoryInfo, MemoryKind};
use crate::model::{Code, Element, ElementType, Finding, Line, MemoryId, Mode, Name, Place};
use crate::runtime::buffer::TrackedBuffer;
use crate::runtime::ledger::Reservation;
use crate::runtime::race::AccessHistory;
use crate::runtime::storage::{Storage, View};
use crate::runtime::{Command, Result};
use std::cell::{OnceCell, RefCell, RefMut};
use std::ops::Range;
use std::rc::Rc;

/// A buffer, host array or piece of explicit memory. Clones are the same memory.
#[derive(Clone)]
pub struct Memory(Rc<Object>);

struct Object {
    info: MemoryInfo,
    name: OnceCell<Name>,
    accesses: RefCell<AccessHistory>,
    backing: RefCell<Backing>,
}

pub enum Backing {
    Buffer(Box<TrackedBuffer>),
    Plain(Plain),
}

/// Memory with one storage and no inferred dependencies.
pub struct Plain {
    pub storage: Storage,
    /// Its `alloc` command; host arrays have none.
    pub allocation: Option<Command>,
    pub block: Option<Reservation>,
    /// Set when the free is called, which in queue order is before it happens.
    pub freed_on_line: Option<Line>,
    pub loans: Vec<Loan>,
    /// Where shared memory is once the submitted commands have run, and the copy that takes it there.
    pub residence: (Place, Option<Command>),
    /// An upload that nothing has read yet, and its line.
    pub unread_upload: Option<(Range<u64>, Line)>,
    /// In a compiled program, the allocation that takes over its address once it is freed.
    pub heir: Option<Memory>,
}

/// Part of a host array that a buffer has borrowed.
pub struct Loan {
    pub buffer: MemoryId,
    pub range: Range<u64>,
    pub line: Line,
}

impl Plain {
    pub fn new(storage: Storage) -> Plain {
        Plain {
            storage,
            allocation: None,
            block: None,
            freed_on_line: None,
            loans: Vec::new(),
            residence: (Place::Host, None),
            unread_upload: None,
            heir: None,
        }
    }
}

impl Memory {
    pub(super) fn new(info: MemoryInfo, backing: Backing, initialised: bool) -> Memory {
        let accesses = RefCell::new(AccessHistory::new(initialised));
        Memory(Rc::new(Object { info, name: OnceCell::new(), accesses, backing: RefCell::new(backing) }))
    }

    /// Its id in the log.
    pub fn id(&self) -> MemoryId {
        self.0.info.id
    }

    /// What kind of memory it is, and on which device.
    pub fn kind(&self) -> MemoryKind {
        self.0.info.kind
    }

    /// All of it.
    pub fn all(&self) -> Slice {
        Slice { memory: self.clone(), start: 0, bytes: self.bytes(), element: self.element_type(), accessor: None }
    }

    /// Its name in backquotes, or what it is, for a message.
    pub fn label(&self) -> String {
        let kind = match self.kind() {
            MemoryKind::Array => "array",
            MemoryKind::Buffer => "buffer",
            _ => "memory",
        };
        self.0.name.get().map_or_else(|| format!("the {kind} made on line {}", self.line()), |name| format!("`{name}`"))
    }

    pub(crate) fn is(&self, other: &Memory) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.0.info.bytes()
    }

    pub(crate) fn element_type(&self) -> ElementType {
        self.0.info.element
    }

    /// The elements that hold these bytes, which is how the log and messages count.
    pub(crate) fn elements(&self, bytes: &Range<u64>) -> Range<u64> {
        self.element_type().covering(bytes)
    }

    pub(crate) fn line(&self) -> Line {
        self.0.info.site.line
    }

    pub(crate) fn name(&self) -> &OnceCell<Name> {
        &self.0.name
    }

    pub(crate) fn describe(&self, bytes: &Range<u64>) -> String {
        let range = self.elements(bytes);
        match self.0.name.get() {
            Some(name) if range != (0..self.0.info.len) => format!("`{name}[{}..{}]`", range.start, range.end),
            _ => self.label(),
        }
    }

    pub(crate) fn accesses(&self) -> RefMut<'_, AccessHistory> {
        self.0.accesses.borrow_mut()
    }

    pub(crate) fn tracked(&self) -> RefMut<'_, TrackedBuffer> {
        RefMut::map(self.0.backing.borrow_mut(), |backing| match backing {
            Backing::Buffer(tracked) => &mut **tracked,
            Backing::Plain(_) => unreachable!("only a buffer is tracked"),
        })
    }

    pub(crate) fn plain(&self) -> RefMut<'_, Plain> {
        RefMut::map(self.0.backing.borrow_mut(), |backing| match backing {
            Backing::Plain(plain) => plain,
            Backing::Buffer(_) => unreachable!("a buffer has a storage for each place"),
        })
    }

    /// The storage that a command at `place` uses; for a buffer, only once it has an allocation there.
    pub(crate) fn storage_at(&self, place: Place) -> Option<Storage> {
        match &*self.0.backing.borrow() {
            Backing::Plain(plain) => Some(plain.storage.clone()),
            Backing::Buffer(tracked) => tracked.storage_at(place),
        }
    }
}

/// Consecutive bytes of a memory, seen as elements.
#[derive(Clone)]
pub struct Slice {
    memory: Memory,
    start: u64,
    bytes: u64,
    element: ElementType,
    /// Set if it is seen through a host accessor.
    accessor: Option<Mode>,
}

impl Slice {
    /// What it is a slice of.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// The number of elements.
    pub fn len(&self) -> u64 {
        self.bytes >> self.element.size().trailing_zeros()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.bytes == 0
    }

    /// The elements' type.
    pub fn element(&self) -> Element {
        match self.element {
            ElementType::F32 => Element::F32,
            ElementType::I32 => Element::I32,
            _ => Element::U32,
        }
    }

    /// A slice of this slice, if `range` lies inside it.
    pub fn slice(&self, range: Range<u64>) -> Option<Slice> {
        let size = self.element.size();
        self.byte_slice(range.start.checked_mul(size)?..range.end.checked_mul(size)?)
    }

    /// The same words as elements of another type.
    #[must_use]
    pub fn cast(self, element: Element) -> Slice {
        Slice { element: element.into(), ..self }
    }

    /// The elements' positions in the whole memory.
    pub fn range(&self) -> Range<u64> {
        self.element.covering(&self.byte_range())
    }

    #[doc(hidden)]
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    #[doc(hidden)]
    pub fn byte_range(&self) -> Range<u64> {
        self.start..self.start + self.bytes
    }

    #[doc(hidden)]
    pub fn byte_slice(&self, range: Range<u64>) -> Option<Slice> {
        let inside = range.start <= range.end && range.end <= self.bytes;
        inside.then(|| Slice { start: self.start + range.start, bytes: range.end - range.start, ..self.clone() })
    }

    pub(crate) fn element_type(&self) -> ElementType {
        self.element
    }

    /// Its name and range, for a message.
    pub(crate) fn describe(&self) -> String {
        self.memory.describe(&self.byte_range())
    }

    pub(crate) fn access(&self, mode: Mode) -> Access {
        Access { memory: self.memory.id(), range: self.memory.elements(&self.byte_range()), mode }
    }

    pub(crate) fn accessor_mode(&self) -> Option<Mode> {
        self.accessor
    }

    pub(crate) fn check_not_accessor(&self, line: Line) -> Result<()> {
        if self.accessor.is_none() {
            return Ok(());
        }
        let message = format!("a host accessor is for the host alone. Pass the buffer itself, {}", self.memory.label());
        Err(Box::new(Finding::new(Code::Type, line, message)))
    }

    /// Whether the two are the same bytes of the same memory.
    pub(crate) fn is(&self, other: &Slice) -> bool {
        self.memory.is(&other.memory) && self.byte_range() == other.byte_range()
    }

    pub(crate) fn is_pageable(&self) -> bool {
        self.memory.kind() == MemoryKind::Array
    }

    pub(crate) fn through_accessor(&self, mode: Mode) -> Slice {
        Slice { accessor: Some(mode), ..self.clone() }
    }

    pub(crate) fn view_at(&self, place: Place) -> View {
        self.memory.storage_at(place).expect("a buffer is allocated where it is used").view(self.byte_range())
    }
}
