//! A kernel as flat operations on 32-bit registers, each of which holds one word for every lane of a batch.

use super::arithmetic::{Binary, Ternary, Unary};
use crate::backend::site::Site;
use std::rc::Rc;

pub type Register = u32;

/// Always holds 0. Operands that an operation lacks name it too.
pub const ZERO: Register = 0;

pub struct Program {
    pub operations: Vec<Operation>,
    /// What each register holds when a launch starts.
    pub initial: Vec<u32>,
    pub masks: usize,
    /// The registers behind each variable or value that is indexed at run time.
    pub tables: Vec<Rc<[Register]>>,
    pub sites: Vec<Site>,
    pub inputs: Inputs,
    pub arrays: Vec<Array>,
    pub workgroup_words: u32,
    /// Whether the kernel has barriers or workgroup memory, so that a batch must be exactly one workgroup.
    pub is_cooperative: bool,
}

/// The registers that a launch sets.
pub struct Inputs {
    /// The launch's size, then each scalar parameter.
    pub launch: Rc<[Register]>,
    /// The local index in a cooperative kernel, and the global index in any other.
    pub position: [Register; 3],
    /// The workgroup's index, in a cooperative kernel.
    pub group: [Register; 3],
}

pub struct Array {
    pub source: Source,
    /// Holds the number of elements.
    pub length: Register,
    pub element_words: u32,
    pub is_stored: bool,
    pub is_atomic: bool,
    /// Whether any access is to an element other than `i`.
    pub strays: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Parameter(usize),
    HeapData,
    HeapLedger,
    /// A variable that starts at this word of workgroup memory.
    Workgroup(u32),
}

#[derive(Clone, Copy)]
pub struct Operation {
    pub kind: Kind,
    pub output: Register,
    pub inputs: [Register; 3],
}

/// Operations on registers ignore the mask of active lanes, unless they say otherwise. Those on memory obey it.
#[derive(Clone, Copy)]
pub enum Kind {
    Copy,
    /// Copies the active lanes only.
    Assign,
    Unary(&'static Unary),
    Binary(&'static Binary),
    Ternary(&'static Ternary),
    /// Takes bits from the second input where the first has ones, and from the third elsewhere.
    Select,
    /// Copies from the register that the input chooses.
    Pick(Table),
    /// Assigns the second input to the register that the first chooses.
    Place(Table),
    /// Faults unless the first input is below the second.
    Check {
        site: u32,
    },
    /// The first input of each memory operation is a word's address.
    Load(Access),
    Store(Access),
    Atomic(Access, &'static Binary),
    /// Stores the second input where memory holds the third.
    CompareExchange(Access),
    Barrier {
        site: u32,
    },
    BadFree,
    Recycle,
    /// Parks the active lanes whose input is false.
    Split(Branch),
    /// Parks all active lanes.
    Park(Branch),
    /// Exchanges the active lanes with the parked ones.
    Swap(Branch),
    /// Wakes the parked lanes.
    Join(Branch),
    /// Counts an iteration and jumps back.
    Repeat {
        start: u32,
        site: u32,
    },
}

/// The registers of a table from `offset` on.
#[derive(Clone, Copy)]
pub struct Table {
    pub table: u32,
    pub offset: u32,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub array: u32,
    /// Added to the address.
    pub offset: u32,
    pub site: u32,
    pub is_atomic: bool,
}

#[derive(Clone, Copy)]
pub struct Branch {
    /// Where lanes wait. It is empty outside the statement that uses it.
    pub mask: u32,
    /// Where to go on if no lane is left active.
    pub skip: u32,
}

impl Kind {
    pub fn is_pure(&self) -> bool {
        matches!(self, Kind::Copy | Kind::Unary(_) | Kind::Binary(_) | Kind::Ternary(_) | Kind::Select | Kind::Pick(_))
    }

    pub fn target(&mut self) -> Option<&mut u32> {
        match self {
            Kind::Split(branch) | Kind::Park(branch) | Kind::Swap(branch) | Kind::Join(branch) => {
                Some(&mut branch.skip)
            }
            Kind::Repeat { start, .. } => Some(start),
            _ => None,
        }
    }
}
