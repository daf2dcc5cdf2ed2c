//! The words that a back end holds for an allocation: made on first touch, and mirrored in pages for the host.
//!
//! Until a command needs it, a storage is only a fill value and the pages that the host wrote.

use super::{Store, Writing};
use crate::backend::{Span, StorageId, Work};
use crate::model::{Bytes, Code, Finding, Line, WORD};
use crate::runtime::Result;
use rangemap::RangeSet;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::{Rc, Weak};

const PAGE: u64 = 1 << 14;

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
    /// A snapshot of these words that is still in use, and that nothing has outdated.
    snapshot: Option<(Range<u64>, Weak<RefCell<Contents>>)>,
}

impl Drop for Contents {
    fn drop(&mut self) {
        let mut store = self.store.borrow_mut();
        store.real_bytes -= if self.charged { self.len * WORD } else { 0 };
        store.storages -= 1;
        self.id.inspect(|&id| store.queue(Work::Destroy(id)));
    }
}

fn pages_of(range: &Range<u64>) -> Range<u64> {
    if range.is_empty() { 0..0 } else { range.start / PAGE..range.end.div_ceil(PAGE) }
}

impl Contents {
    fn page_range(&self, page: u64) -> Range<u64> {
        page * PAGE..self.len.min((page + 1) * PAGE)
    }

    fn charge(&mut self, line: Line) -> Result<()> {
        if self.charged {
            return Ok(());
        }
        let mut store = self.store.borrow_mut();
        let bytes = self.len * WORD;
        let most = store.limits.allocation_bytes.min(u64::from(u32::MAX) * WORD);
        let problem = if bytes > most {
            format!("the limit for one touched allocation is {}", Bytes(most).apart_from(bytes))
        } else if store.real_bytes + bytes > store.limits.data_bytes {
            format!(
                "{} is in use, and the limit for all real data is {}",
                Bytes(store.real_bytes).apart_from(store.limits.data_bytes),
                Bytes(store.limits.data_bytes)
            )
        } else {
            (store.real_bytes, self.charged) = (store.real_bytes + bytes, true);
            return Ok(());
        };
        let message = format!(
            "this needs {} of real memory, but {problem}. The `dry` back end moves no data",
            Bytes(bytes).apart_from(most)
        );
        Err(Box::new(Finding::new(Code::Limit, line, message)))
    }

    /// Makes the storage real and sends it what the host wrote.
    fn realise(&mut self, line: Line) -> Result<StorageId> {
        if let Some(id) = self.id.filter(|_| self.dirty_pages.is_empty()) {
            return Ok(id);
        }
        self.charge(line)?;
        let mut store = self.store.borrow_mut();
        let storage = *self.id.get_or_insert_with(|| {
            let storage = StorageId(store.next_id);
            store.next_id += 1;
            store.queue(Work::Create { storage, words: self.len.max(1) as u32, fill: self.fill, line: line.number });
            storage
        });
        // A large upload gives its pages away rather than be held twice.
        let keeps_mirror = self.dirty_pages.len() <= 16;
        for number in self.dirty_pages.drain(..) {
            let page = self.pages.get_mut(&number).expect("a dirty page is mirrored");
            let dirty = std::mem::take(&mut page.dirty);
            let start = (number * PAGE) as u32 + dirty.start as u32;
            store.queue(Work::Write { storage, start, words: page.words[dirty].to_vec() });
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
pub struct WordStorage(Rc<RefCell<Contents>>);

impl WordStorage {
    pub fn new(store: &Rc<RefCell<Store>>, len: u64, fill: u32) -> WordStorage {
        store.borrow_mut().storages += 1;
        WordStorage(Rc::new(RefCell::new(Contents {
            store: store.clone(),
            len,
            fill,
            id: None,
            charged: false,
            diverged: false,
            pages: BTreeMap::new(),
            dirty_pages: Vec::new(),
            unknown: RangeSet::new(),
            snapshot: None,
        })))
    }

    /// Another as long, holding zeros.
    pub fn blank(&self) -> WordStorage {
        let contents = self.0.borrow();
        WordStorage::new(&contents.store, contents.len, 0)
    }

    pub fn view(&self, range: Range<u64>) -> WordView {
        WordView { storage: self.clone(), range }
    }
}

/// Elements of a storage.
#[derive(Clone)]
pub struct WordView {
    storage: WordStorage,
    range: Range<u64>,
}

/// A page on its way from the back end.
pub struct PageFetch {
    storage: WordStorage,
    page: u64,
}

impl PageFetch {
    pub fn arrive(self, words: Vec<u32>) {
        self.storage.0.borrow_mut().pages.insert(self.page, Page { words, dirty: 0..0 });
    }
}

impl WordView {
    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn part(&self, range: Range<u64>) -> WordView {
        self.storage.view(self.range.start + range.start..self.range.start + range.end)
    }

    /// Hands the elements to a command that reads them. None on `dry`, where there is nothing to hand over.
    pub fn span(&self, line: Line) -> Result<Option<Span>> {
        self.hand_over(false, line)
    }

    pub fn span_to_write(&self, line: Line, _: Writing) -> Result<Option<Span>> {
        self.hand_over(true, line)
    }

    fn hand_over(&self, written: bool, line: Line) -> Result<Option<Span>> {
        let mut contents = self.storage.0.borrow_mut();
        contents.snapshot.take_if(|_| written);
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
        self.storage.0.borrow().store.borrow_mut().queue(work);
    }

    /// The value of every element, if nothing has written any.
    fn uniform(&self) -> Option<u32> {
        let contents = self.storage.0.borrow();
        (!contents.diverged && contents.pages.is_empty() && contents.unknown.is_empty()).then_some(contents.fill)
    }

    pub fn fill(&self, value: u32, line: Line, writing: Writing) -> Result<()> {
        if let Some(span) = self.span_to_write(line, writing)?.filter(|span| span.len > 0) {
            self.push(Work::Fill { span, value });
        }
        Ok(())
    }

    pub fn copy_from(&self, source: &WordView, line: Line, writing: Writing) -> Result<()> {
        if let Some(value) = source.uniform() {
            return self.fill(value, line, writing);
        }
        let (from, to) = (source.span(line)?, self.span_to_write(line, writing)?);
        if let Some((to, from)) = to.zip(from).filter(|(to, _)| to.len > 0) {
            self.push(Work::Copy { to, from });
        }
        Ok(())
    }

    /// The elements as they are now, in a storage of their own. This is no command, so it works on `dry` too.
    pub fn snapshot(&self, line: Line) -> Result<WordStorage> {
        let store = self.storage.0.borrow().store.clone();
        let copy = WordStorage::new(&store, self.len(), self.uniform().unwrap_or(0)).view(0..self.len());
        if self.uniform().is_some() {
            return Ok(copy.storage);
        }
        if self.storage.0.borrow().diverged {
            copy.copy_from(self, line, Writing::first_contents())?;
            return Ok(copy.storage);
        }
        let source = self.storage.0.borrow();
        copy.write_pages(line, |index, words| source.copy_out(self.range.start + index, words))?;
        let shift = |at: u64| at.clamp(self.range.start, self.range.end) - self.range.start;
        let unknown = source.unknown.overlapping(&self.range).map(|range| shift(range.start)..shift(range.end));
        copy.storage.0.borrow_mut().unknown.extend(unknown.filter(|range| !range.is_empty()));
        Ok(copy.storage)
    }

    /// A snapshot that nobody may write, so that a loop of uploads holds its source only once.
    pub fn shared_snapshot(&self, line: Line) -> Result<WordStorage> {
        if let Some((range, earlier)) = &self.storage.0.borrow().snapshot
            && let Some(earlier) = earlier.upgrade().filter(|_| *range == self.range)
        {
            return Ok(WordStorage(earlier));
        }
        let copy = self.snapshot(line)?;
        self.storage.0.borrow_mut().snapshot = Some((self.range.clone(), Rc::downgrade(&copy.0)));
        Ok(copy)
    }

    /// Asks the back end for the pages that the host lacks. It can read and write once they have arrived.
    pub fn fetch(&self, line: Line) -> Result<Vec<PageFetch>> {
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
    pub fn request(&self, line: Line) -> Result<bool> {
        Ok(self.span(line)?.map(|span| self.push(Work::Read(span))).is_some())
    }

    /// Visits the fetched elements in order. None is a value that `dry` does not know.
    pub fn read(&self, mut visit: impl FnMut(Option<u32>)) {
        let contents = self.storage.0.borrow();
        for index in self.range.clone() {
            visit((!contents.unknown.contains(&index)).then(|| contents.get(index)));
        }
    }

    /// Writes the fetched elements, each from its index in the view.
    pub fn write_with(&self, line: Line, _: Writing, mut word: impl FnMut(u64) -> u32) -> Result<()> {
        self.write_pages(line, |first, words| words.iter_mut().zip(first..).for_each(|(to, index)| *to = word(index)))
    }

    /// Gives `write` each page's part of the view, after the index in the view of its first element.
    fn write_pages(&self, line: Line, mut write: impl FnMut(u64, &mut [u32])) -> Result<()> {
        let contents = &mut *self.storage.0.borrow_mut();
        contents.charge(line)?;
        contents.snapshot = None;
        for number in pages_of(&self.range) {
            let whole = contents.page_range(number);
            let fresh = || Page { words: vec![contents.fill; (whole.end - whole.start) as usize], dirty: 0..0 };
            let page = contents.pages.entry(number).or_insert_with(fresh);
            let within = |at: u64| (at.clamp(whole.start, whole.end) - whole.start) as usize;
            let written = within(self.range.start)..within(self.range.end);
            write(whole.start + written.start as u64 - self.range.start, &mut page.words[written.clone()]);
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
    fn copy_out(&self, mut index: u64, mut into: &mut [u32]) {
        while !into.is_empty() {
            let offset = (index % PAGE) as usize;
            let (part, rest) = into.split_at_mut(into.len().min(PAGE as usize - offset));
            match self.pages.get(&(index / PAGE)) {
                Some(page) => part.copy_from_slice(&page.words[offset..offset + part.len()]),
                None => part.fill(self.fill),
            }
            (index, into) = (index + part.len() as u64, rest);
        }
    }

    fn get(&self, index: u64) -> u32 {
        self.pages.get(&(index / PAGE)).map_or(self.fill, |page| page.words[(index % PAGE) as usize])
    }
}
