//! What one command needs of each buffer that it uses.

use super::leaves::Claim;
use super::places::whole;
use super::region::Region;
use crate::log::{BlockPurpose, MemoryKind};
use crate::model::{Dialect, Mode, Place, Tracking};
use crate::runtime::draft::Draft;
use crate::runtime::ledger::{BlockRequest, Client};
use crate::runtime::race::Touch;
use crate::runtime::{Memory, Slice, TouchKind};
use smallvec::SmallVec;

/// One slice that a command is given.
pub struct Use<'a> {
    pub slice: &'a Slice,
    pub mode: Mode,
    /// Whether it may really write, whatever its mode.
    pub stores: bool,
    /// Whether it is certain to write every element, and to read none.
    pub overwrites: bool,
}

impl Use<'_> {
    /// A use that is just what its mode says.
    pub fn of(slice: &Slice, mode: Mode) -> Use<'_> {
        Use { slice, mode, stores: mode.writes(), overwrites: false }
    }

    /// The destination of a copy or fill that writes this many of its bytes.
    pub fn written(slice: &Slice, bytes: u64) -> Use<'_> {
        let overwrites = bytes == slice.bytes();
        Use { slice, mode: if overwrites { Mode::NoInit } else { Mode::Write }, stores: true, overwrites }
    }
}

pub type Claims = SmallVec<[Claim; 4]>;

/// All of one command's uses of one buffer.
pub struct Requirement<'a> {
    pub buffer: &'a Memory,
    /// The uses' modes, merged.
    pub mode: Mode,
    pub reads: Region,
    pub writes: Region,
    /// The elements that must be current where it runs.
    pub needs: Region,
    pub stores: bool,
}

impl<'a> Requirement<'a> {
    #[inline]
    pub fn gather(buffer: &'a Memory, uses: &[Use], tracking: Tracking) -> Requirement<'a> {
        let ours = || uses.iter().filter(|it| it.slice.memory().is(buffer));
        let merged = |a, b| match (a, b) {
            _ if a == b => a,
            (Mode::NoInit, Mode::Write) | (Mode::Write, Mode::NoInit) => Mode::Write,
            _ => Mode::ReadWrite,
        };
        let both = |(a, a_stores), (b, b_stores)| (merged(a, b), a_stores || b_stores);
        let (mode, stores) = ours().map(|it| (it.mode, it.stores)).reduce(both).unwrap_or((Mode::Read, false));
        let region = |wanted: fn(Mode) -> bool| {
            let mut region = Region::default();
            ours().filter(|it| wanted(it.mode)).for_each(|it| region.add(it.slice.byte_range()));
            region
        };
        let (reads, writes, needs) = match tracking {
            Tracking::Ranges => (region(Mode::reads), region(Mode::writes), region(|mode| mode != Mode::NoInit)),
            Tracking::Whole => {
                let all_if = |wanted: bool| if wanted { Region::from(whole(buffer)) } else { Region::default() };
                let discards_all = mode == Mode::NoInit && region(Mode::writes) == Region::from(0..buffer.bytes());
                (all_if(mode.reads()), all_if(mode.writes()), all_if(!discards_all))
            }
        };
        Requirement { buffer, mode, reads, writes, needs, stores }
    }

    /// Whether the uses overwrite, unread, all that had to be brought here.
    pub fn is_overwritten(&self, uses: &[Use]) -> bool {
        let mut kept = self.needs.clone();
        for it in uses.iter().filter(|it| it.slice.memory().is(self.buffer)) {
            if !it.overwrites {
                return false;
            }
            kept.remove(&Region::from(it.slice.byte_range()));
        }
        kept.is_empty()
    }
}

pub fn block_for(buffer: &Memory) -> BlockRequest {
    BlockRequest {
        bytes: buffer.bytes(),
        purpose: BlockPurpose::Buffer,
        memory: Some(buffer.id()),
        client: Client::Program(None),
    }
}

impl Draft {
    /// A `no_init` use leaves a buffer unwritten, unless it is a kernel's that stores. The host's stores are seen one
    /// by one, but those of compiled host code are not.
    pub fn declare_discards(&mut self, uses: &[Use], dialect: Dialect) {
        for it in uses.iter().filter(|it| it.mode == Mode::NoInit && (!it.stores || self.place == Place::Host)) {
            let memory = it.slice.memory();
            let keeps = uses.iter().any(|other| other.slice.memory().is(memory) && !std::ptr::eq(other, it));
            if memory.kind() == MemoryKind::Buffer && dialect == Dialect::Dag && !keeps {
                memory.expect_discard();
                self.touches.push(Touch::new(it.slice, TouchKind::Discard));
            }
        }
    }
}
