//! The real bytes behind an allocation: made on first touch, and mirrored in pages for the host.
//!
//! Until a command needs it, a storage is only a fill value and the pages that the host wrote.

use crate::backend::{Span, StorageId, Work};
use crate::model::{Bytes, Code, Finding, Limits, WORD};
use crate::runtime::Result;
use rangemap::RangeSet;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

const PAGE: u64 = 1 << 14;
/// Roughly what the runtime's own records of one allocation take, touched or not.
const BOOKKEEPING_BYTES: u64 = 768;

/// What all storages share: the work for the back end, and the count of real bytes.
pub struct Store {
    pub work: Vec<Work>,
    real_bytes: u64,
    storages: u64,
    /// False on `dry`, where what a command writes becomes unknown instead.
    pub moves_data: bool,
    limits: Limits,
    next_id: u64,
}

impl Store {
    /// The real bytes behind all storages, with their records.
    pub fn footprint(&self) -> u64 {
        self.real_bytes + self.storages * BOOKKEEPING_BYTES
    }

    pub fn shared(moves_data: bool, limits: &Limits) -> Rc<RefCell<Store>> {
        Rc::new(RefCell::new(Store {
            work: Vec::new(),
            real_bytes: 0,
            storages: 0,
            moves_data,
            limits: limits.clone(),
            next_id: 0,
        }))
    }
}

#[derive(Clone)]
struct Page {
    words: Vec<u32>,
    /// What the back end has not been sent.
    dirty: Range<usize>,
}

struct Contents {
    store: Rc<RefCell<Store>>,
    len: u64,
    fill: u32,
    id: Option<StorageId>,
    charged: bool,
    /// Whether a page that is not mirrored may hold anything but `fill`.
    diverged: bool,
    pages: BTreeMap<u64, Page>,
    dirty_pages: Vec<u64>,
    unknown: RangeSet<u64>,
}

impl Drop for Contents {
    fn drop(&mut self) {
        let mut store = self.store.borrow_mut();
        store.real_bytes -= if self.charged { self.len * WORD } else { 0 };
        store.storages -= 1;
        store.work.extend(self.id.map(Work::Destroy));
    }
}

fn pages_of(range: &Range<u64>) -> Range<u64> {
    if range.is_empty() { 0..0 } else { range.start / PAGE..range.end.div_ceil(PAGE) }
}

impl Contents {
    fn page_range(&self, page: u64) -> Range<u64> {
        page * PAGE..self.len.min((page + 1) * PAGE)
    }

    fn charge(&mut self, line: u32) -> Result<()> {
        if self.charged {
            return Ok(());
        }
        let mut store = self.store.borrow_mut();
        let bytes = self.len * WORD;
        let most = store.limits.allocation_bytes.min(u64::from(u32::MAX) * WORD);
        let problem = if bytes > most {
            format!("the limit for one touched allocation is {}", Bytes(most))
        } else if store.real_bytes + bytes > store.limits.data_bytes {
            format!(
                "{} is in use, and the limit for all real data is {}",
                Bytes(store.real_bytes),
                Bytes(store.limits.data_bytes)
            )
        } else {
            (store.real_bytes, self.charged) = (store.real_bytes + bytes, true);
            return Ok(());
        };
        let message =
            format!("this needs {} of real memory, but {problem}. The `dry` back end moves no data", Bytes(bytes));
        Err(Box::new(Finding::new(Code::Limit, line, message)))
    }

    /// Makes the storage real and sends it what the host wrote.
    fn realise(&mut self, line: u32) -> Result<StorageId> {
        if let Some(id) = self.id.filter(|_| self.dirty_pages.is_empty()) {
            return Ok(id);
        }
        self.charge(line)?;
        let mut store = self.store.borrow_mut();
        let storage = *self.id.get_or_insert_with(|| {
            let storage = StorageId(store.next_id);
            store.next_id += 1;
            store.work.push(Work::Create { storage, words: self.len.max(1) as u32, fill: self.fill, line });
            storage
        });
        // A large upload gives its pages away rather than be held twice.
        let keeps_mirror = self.dirty_pages.len() <= 16;
        for number in self.dirty_pages.drain(..) {
            let page = self.pages.get_mut(&number).expect("a dirty page is mirrored");
            let dirty = std::mem::take(&mut page.dirty);
            let start = (number * PAGE) as u32 + dirty.start as u32;
            store.work.push(Work::Write { storage, start, words: page.words[dirty].to_vec() });
            if !keeps_mirror {
                self.pages.remove(&number);
                self.diverged = true;
            }
        }
        Ok(storage)
    }

    fn forget(&mut self, range: &Range<u64>) {
        self.diverged = true;
        if !self.pages.is_empty() {
            self.pages.extract_if(pages_of(range), |_, _| true).for_each(drop);
        }
    }
}

#[derive(Clone)]
pub struct Storage(Rc<RefCell<Contents>>);

impl Storage {
    pub fn new(store: &Rc<RefCell<Store>>, len: u64, fill: u32) -> Storage {
        store.borrow_mut().storages += 1;
        Storage(Rc::new(RefCell::new(Contents {
            store: store.clone(),
            len,
            fill,
            id: None,
            charged: false,
            diverged: false,
            pages: BTreeMap::new(),
            dirty_pages: Vec::new(),
            unknown: RangeSet::new(),
        })))
    }

    pub fn view(&self, range: Range<u64>) -> View {
        View { storage: self.clone(), range }
    }
}

/// Elements of a storage.
#[derive(Clone)]
pub struct View {
    storage: Storage,
    range: Range<u64>,
}

/// A page on its way from the back end.
pub struct PageFetch {
    storage: Storage,
    page: u64,
}

impl PageFetch {
    pub fn arrive(self, words: Vec<u32>) {
        self.storage.0.borrow_mut().pages.insert(self.page, Page { words, dirty: 0..0 });
    }
}

impl View {
    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn into_storage(self) -> Storage {
        self.storage
    }

    /// Whether both view one storage, and this starts further on.
    pub fn is_later_part_of(&self, other: &View) -> bool {
        Rc::ptr_eq(&self.storage.0, &other.storage.0) && self.range.start > other.range.start
    }

    pub fn part(&self, range: Range<u64>) -> View {
        self.storage.view(self.range.start + range.start..self.range.start + range.end)
    }

    /// Hands the elements to a command. None on `dry`, where there is nothing to hand over.
    pub fn span(&self, written: bool, line: u32) -> Result<Option<Span>> {
        let mut contents = self.storage.0.borrow_mut();
        if !contents.store.borrow().moves_data {
            if written && !self.range.is_empty() {
                contents.unknown.insert(self.range.clone());
            }
            return Ok(None);
        }
        let storage = contents.realise(line)?;
        if written {
            contents.forget(&self.range);
        }
        Ok(Some(Span { storage, start: self.range.start as u32, len: self.len() as u32 }))
    }

    fn push(&self, work: Work) {
        self.storage.0.borrow().store.borrow_mut().work.push(work);
    }

    /// The value of every element, if nothing has written any.
    fn uniform(&self) -> Option<u32> {
        let contents = self.storage.0.borrow();
        (!contents.diverged && contents.pages.is_empty() && contents.unknown.is_empty()).then_some(contents.fill)
    }

    pub fn fill(&self, value: u32, line: u32) -> Result<()> {
        if let Some(span) = self.span(true, line)?.filter(|span| span.len > 0) {
            self.push(Work::Fill { span, value });
        }
        Ok(())
    }

    pub fn copy_from(&self, source: &View, line: u32) -> Result<()> {
        if let Some(value) = source.uniform() {
            return self.fill(value, line);
        }
        let (from, to) = (source.span(false, line)?, self.span(true, line)?);
        if let Some((to, from)) = to.zip(from).filter(|(to, _)| to.len > 0) {
            self.push(Work::Copy { to, from });
        }
        Ok(())
    }

    /// The elements as they are now, in a storage of their own. This is no command, so it works on `dry` too.
    pub fn snapshot(&self, line: u32) -> Result<View> {
        let store = self.storage.0.borrow().store.clone();
        let copy = Storage::new(&store, self.len(), self.uniform().unwrap_or(0)).view(0..self.len());
        if self.uniform().is_some() {
            return Ok(copy);
        }
        if self.storage.0.borrow().diverged {
            copy.copy_from(self, line)?;
            return Ok(copy);
        }
        let source = self.storage.0.borrow();
        copy.write_with(line, |index| source.get(self.range.start + index))?;
        let shift = |at: u64| at.clamp(self.range.start, self.range.end) - self.range.start;
        let unknown = source.unknown.overlapping(&self.range).map(|range| shift(range.start)..shift(range.end));
        copy.storage.0.borrow_mut().unknown.extend(unknown.filter(|range| !range.is_empty()));
        Ok(copy)
    }

    /// Asks the back end for the pages that the host lacks. It can read and write once they have arrived.
    pub fn fetch(&self, line: u32) -> Result<Vec<PageFetch>> {
        let contents = self.storage.0.borrow();
        if !contents.diverged {
            return Ok(Vec::new());
        }
        let missing = pages_of(&self.range).filter(|page| !contents.pages.contains_key(page));
        let missing: Vec<_> = missing.map(|page| (page, contents.page_range(page))).collect();
        drop(contents);
        let request = |(page, range)| {
            self.storage.view(range).request(line)?;
            Ok(PageFetch { storage: self.storage.clone(), page })
        };
        missing.into_iter().map(request).collect()
    }

    /// Asks the back end for the elements, past the mirror. False if it holds no data.
    pub fn request(&self, line: u32) -> Result<bool> {
        Ok(self.span(false, line)?.map(|span| self.push(Work::Read(span))).is_some())
    }

    /// Visits the fetched elements in order. None is a value that `dry` does not know.
    pub fn read(&self, mut visit: impl FnMut(Option<u32>)) {
        let contents = self.storage.0.borrow();
        for index in self.range.clone() {
            visit((!contents.unknown.contains(&index)).then(|| contents.get(index)));
        }
    }

    /// Writes the fetched elements, each from its index in the view.
    pub fn write_with(&self, line: u32, mut word: impl FnMut(u64) -> u32) -> Result<()> {
        let contents = &mut *self.storage.0.borrow_mut();
        contents.charge(line)?;
        for number in pages_of(&self.range) {
            let whole = contents.page_range(number);
            let fresh = || Page { words: vec![contents.fill; (whole.end - whole.start) as usize], dirty: 0..0 };
            let page = contents.pages.entry(number).or_insert_with(fresh);
            let within = |at: u64| (at.clamp(whole.start, whole.end) - whole.start) as usize;
            let written = within(self.range.start)..within(self.range.end);
            for offset in written.clone() {
                page.words[offset] = word(whole.start + offset as u64 - self.range.start);
            }
            if page.dirty.is_empty() {
                contents.dirty_pages.push(number);
                page.dirty = written;
            } else {
                page.dirty = page.dirty.start.min(written.start)..page.dirty.end.max(written.end);
            }
        }
        if !contents.unknown.is_empty() && !self.range.is_empty() {
            contents.unknown.remove(self.range.clone());
        }
        Ok(())
    }
}

impl Contents {
    fn get(&self, index: u64) -> u32 {
        self.pages.get(&(index / PAGE)).map_or(self.fill, |page| page.words[(index % PAGE) as usize])
    }
}
