//! What the runtime asks of a back end, and what it hears back.

use crate::kernel::{Module, heap};
use crate::model::{Code, CommandId};
use smallvec::SmallVec;
use std::ops::Range;
use std::rc::Rc;

/// Real memory. Ids are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StorageId(pub u64);

/// Words of one storage, always inside it. Only a kernel's argument can be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub storage: StorageId,
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub fn words(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Debug)]
pub enum Work {
    /// Makes a storage of at least one word, each holding `fill`. `line` is for a refusal.
    Create {
        storage: StorageId,
        words: u32,
        fill: u32,
        line: u32,
    },
    Destroy(StorageId),
    Write {
        storage: StorageId,
        start: u32,
        words: Vec<u32>,
    },
    Fill {
        span: Span,
        value: u32,
    },
    /// The spans are equally long. They may share a storage and overlap, as with `memmove`.
    Copy {
        to: Span,
        from: Span,
    },
    Launch(Launch),
    /// Adds the span's words, as they are at this point of the work, to [`WorkResults::reads`].
    Read(Span),
}

#[derive(Clone, Debug)]
pub struct Launch {
    pub command: CommandId,
    /// For faults.
    pub line: u32,
    pub module: Rc<Module>,
    /// Invocations along each axis, none of them 0.
    pub over: [u32; 3],
    /// One for each of the module's parameters. Arrays may alias, and start at any word.
    pub arguments: SmallVec<[Argument; 4]>,
    /// Present if the module uses the heap.
    pub heap: Option<Heap>,
    /// Loop iterations allowed to one invocation.
    pub iteration_limit: u32,
}

impl Launch {
    /// Workgroups along each axis.
    pub fn groups(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.over[axis].div_ceil(self.module.workgroup[axis]))
    }

    /// The argument for the array parameter at `position`.
    pub fn array(&self, position: usize) -> Span {
        match self.arguments[position] {
            Argument::Array(span) => span,
            Argument::Scalar(_) => unreachable!("the runtime has checked the arguments"),
        }
    }

    /// The heap's data and its ledger, which are empty if the launch has no heap.
    pub fn heap_spans(&self) -> [Span; 2] {
        let Some(Heap { storage, pages }) = self.heap else {
            return [Span { storage: StorageId(0), start: 0, len: 0 }; 2];
        };
        [heap::data(pages), heap::ledger(pages)].map(|words| Span {
            storage,
            start: words.start,
            len: words.len() as u32,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Argument {
    /// The value's bits.
    Scalar(u32),
    Array(Span),
}

impl Argument {
    pub fn scalar(&self) -> Option<u32> {
        match *self {
            Argument::Scalar(bits) => Some(bits),
            Argument::Array(_) => None,
        }
    }
}

/// A device's kernel heap, laid out as [`crate::kernel::heap`] says.
#[derive(Clone, Copy, Debug)]
pub struct Heap {
    pub storage: StorageId,
    pub pages: u32,
}

#[derive(Debug, Default)]
pub struct WorkResults {
    /// One for each [`Work::Read`], in order. A fault that ends the run may cut the list short.
    pub reads: Vec<Vec<u32>>,
    /// In the order of the work. Only `kernel_race` lets the run go on, so nothing follows any other.
    pub faults: Vec<Fault>,
    /// Nanoseconds that kernels really took, where the back end was asked to measure and can.
    pub measured: Vec<(CommandId, u64)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub code: Code,
    pub command: Option<CommandId>,
    /// The launch's line; for `wgsl`, the line of the text at fault.
    pub line: u32,
    pub column: Option<u32>,
    /// Lines of the kernel's body that are involved.
    pub related_lines: Vec<u32>,
    pub message: String,
}
