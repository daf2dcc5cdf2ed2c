//! The real bytes behind an allocation: with the back end, or in a compiled program's own memory.

mod probe;
mod words;

pub use probe::{Captured, DataProbe, Probe, ProbedCopy};
pub use words::{PageFetch, WordStorage, WordView};

use super::{AddressSpace, Memory, Result};
use crate::backend::Work;
use crate::model::{Bytes, Code, Finding, Limits, Line, MIB, Place, WORD};
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

/// Roughly what the runtime's own records of one allocation take, touched or not.
const BOOKKEEPING_BYTES: u64 = 768;
/// Past this, the driver gets a turn to hand the queued work on.
const MOST_QUEUED_BYTES: u64 = 16 * MIB;

/// Proof that the data view has had its chance to look at memory. Whatever changes bytes takes one, and
/// [`DataProbe`] gives them.
#[derive(Clone, Copy)]
pub struct Writing(());

impl Writing {
    /// For memory that the current call has just made, which has no earlier contents to show.
    pub fn first_contents() -> Writing {
        Writing(())
    }
}

/// What all storages share: the work for the back end, and the count of real bytes.
pub struct Store {
    work: Vec<Work>,
    queued_bytes: u64,
    real_bytes: u64,
    storages: u64,
    /// False on `dry`, where what a command writes becomes unknown instead.
    pub moves_data: bool,
    limits: Limits,
    next_id: u64,
    /// Where new storages go, if the program is a compiled one.
    pub guest: Option<Rc<dyn AddressSpace>>,
}

impl Store {
    pub fn shared(moves_data: bool, limits: &Limits) -> Rc<RefCell<Store>> {
        Rc::new(RefCell::new(Store {
            work: Vec::new(),
            queued_bytes: 0,
            real_bytes: 0,
            storages: 0,
            moves_data,
            limits: limits.clone(),
            next_id: 0,
            guest: None,
        }))
    }

    /// The real bytes behind all storages, with their records.
    pub fn footprint(&self) -> u64 {
        self.real_bytes + self.storages * BOOKKEEPING_BYTES
    }

    pub fn queue(&mut self, work: Work) {
        let carried = if let Work::Write { words, .. } = &work { size_of_val(&words[..]) } else { 0 };
        self.queued_bytes += (size_of::<Work>() + carried) as u64;
        self.work.push(work);
    }

    pub fn take_work(&mut self) -> impl Iterator<Item = Work> {
        self.queued_bytes = 0;
        self.work.drain(..)
    }

    #[inline]
    pub fn is_backed_up(&self) -> bool {
        self.queued_bytes > MOST_QUEUED_BYTES
    }
}

/// Bytes of a compiled program's memory.
pub struct GuestBlock {
    space: Rc<dyn AddressSpace>,
    address: u64,
    /// False for memory that the program held before the runtime heard of it.
    is_reserved: bool,
}

impl GuestBlock {
    fn reserve(space: Rc<dyn AddressSpace>, bytes: u64, line: Line) -> Result<Storage> {
        let Some(address) = space.reserve(bytes) else {
            let message = format!(
                "this needs {} of real memory, and there is no room for it: the host and every simulated device \
                 share 4 GiB of addresses. Make the program's sizes smaller",
                Bytes(bytes)
            );
            return Err(Box::new(Finding::new(Code::Limit, line, message)));
        };
        Ok(Storage::Guest(Rc::new(GuestBlock { space, address, is_reserved: true })))
    }
}

impl Drop for GuestBlock {
    fn drop(&mut self) {
        if self.is_reserved {
            self.space.release(self.address);
        }
    }
}

#[derive(Clone)]
pub enum Storage {
    Words(WordStorage),
    Guest(Rc<GuestBlock>),
    /// A compiled program's freed memory: nothing moves in or out.
    Gone,
}

impl Storage {
    /// Each word has the bits `fill`.
    pub fn new(store: &Rc<RefCell<Store>>, bytes: u64, fill: u32, line: Line) -> Result<Storage> {
        let Some(space) = store.borrow().guest.clone() else {
            return Ok(Storage::Words(WordStorage::new(store, bytes.div_ceil(WORD), fill)));
        };
        let storage = GuestBlock::reserve(space, bytes, line)?;
        if fill != 0 {
            storage.view(0..bytes).fill(&fill.to_le_bytes(), line, Writing::first_contents())?;
        }
        Ok(storage)
    }

    pub fn reclaimed(store: &Store, address: u64, bytes: u64) -> Option<Storage> {
        let space = store.guest.clone().filter(|space| space.reclaim(address, bytes))?;
        Some(Storage::Guest(Rc::new(GuestBlock { space, address, is_reserved: true })))
    }

    pub fn adopted(space: Rc<dyn AddressSpace>, address: u64) -> Storage {
        Storage::Guest(Rc::new(GuestBlock { space, address, is_reserved: false }))
    }

    /// What stands in for it once its memory is freed. A later use finds zeros.
    pub fn after_free(&self, _: Writing) -> Storage {
        match self {
            Storage::Words(words) => Storage::Words(words.blank()),
            _ => Storage::Gone,
        }
    }

    /// Tells a compiled program whose these bytes are.
    pub fn assign(&self, memory: &Memory, place: Place) {
        if let Storage::Guest(block) = self
            && block.is_reserved
        {
            block.space.assign(block.address, memory, place);
        }
    }

    pub fn view(&self, range: Range<u64>) -> View {
        View { storage: self.clone(), range }
    }
}

/// Bytes of a storage.
#[derive(Clone)]
pub struct View {
    storage: Storage,
    range: Range<u64>,
}

impl View {
    pub fn bytes(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn into_storage(self) -> Storage {
        self.storage
    }

    pub fn part(&self, range: Range<u64>) -> View {
        self.storage.view(self.range.start + range.start..self.range.start + range.end)
    }

    /// Where it starts in a compiled program's memory.
    pub fn address(&self) -> Option<u64> {
        if let Storage::Guest(block) = &self.storage { Some(block.address + self.range.start) } else { None }
    }

    /// The same as the back end's words, unless it is a compiled program's.
    pub fn as_words(&self) -> Option<WordView> {
        let Storage::Words(words) = &self.storage else { return None };
        Some(words.view(self.range.start / WORD..self.range.end / WORD))
    }

    /// For WGSL kernels and for the host's indexing, which no compiled program uses.
    pub fn words(&self) -> WordView {
        self.as_words().expect("only a compiled program's memory is not in words")
    }

    /// Its contents, if it is a compiled program's.
    pub fn guest_bytes(&self) -> Option<Vec<u8>> {
        let Storage::Guest(block) = &self.storage else { return None };
        let mut bytes = vec![0; self.bytes() as usize];
        block.space.read(block.address + self.range.start, &mut bytes);
        Some(bytes)
    }

    /// With the back end, the pattern is one word.
    pub fn fill(&self, pattern: &[u8], line: Line, writing: Writing) -> Result<()> {
        match &self.storage {
            Storage::Words(_) => return self.words().fill(bytemuck::pod_read_unaligned(pattern), line, writing),
            Storage::Guest(block) => block.space.fill(block.address + self.range.start, self.bytes(), pattern),
            Storage::Gone => {}
        }
        Ok(())
    }

    /// The two may overlap.
    pub fn copy_from(&self, source: &View, line: Line, writing: Writing) -> Result<()> {
        match (&self.storage, source.address()) {
            (Storage::Words(_), _) => return self.words().copy_from(&source.words(), line, writing),
            (Storage::Guest(block), Some(from)) => {
                block.space.copy(block.address + self.range.start, from, self.bytes())
            }
            _ => {}
        }
        Ok(())
    }

    /// The bytes as they are now, in a storage of their own.
    pub fn snapshot(&self, line: Line) -> Result<View> {
        self.duplicate(line, WordView::snapshot)
    }

    /// Like [`View::snapshot`], for a reader that never writes: those taken with no change between them are one.
    pub fn shared_snapshot(&self, line: Line) -> Result<View> {
        self.duplicate(line, WordView::shared_snapshot)
    }

    fn duplicate(&self, line: Line, of_words: fn(&WordView, Line) -> Result<WordStorage>) -> Result<View> {
        Ok(match &self.storage {
            Storage::Words(_) => Storage::Words(of_words(&self.words(), line)?).view(0..self.bytes()),
            Storage::Guest(block) => {
                let copy = GuestBlock::reserve(block.space.clone(), self.bytes(), line)?.view(0..self.bytes());
                copy.copy_from(self, line, Writing::first_contents())?;
                copy
            }
            Storage::Gone => self.clone(),
        })
    }
}
