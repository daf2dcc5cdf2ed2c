//! Lists and strings, which count against the limit on real data.

use super::error::{Result, fail};
use super::task_changes::TaskChanges;
use super::value::Value;
use crate::model::{Bytes, Code, Name};
use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::rc::Rc;

/// What a list, string or printed line costs beside its contents.
const OVERHEAD: u64 = 128;

/// Counts the bytes of a run's lists, strings and output.
pub struct Meter {
    used: Cell<u64>,
    /// The real bytes of the runtime's allocations, as last seen.
    pub elsewhere: Cell<u64>,
    limit: u64,
}

impl Meter {
    pub fn new(limit: u64) -> Rc<Meter> {
        Rc::new(Meter { used: Cell::new(0), elsewhere: Cell::new(0), limit })
    }

    /// Fails unless so many more bytes would fit.
    pub fn check(&self, bytes: u64) -> Result<()> {
        if bytes <= self.limit.saturating_sub(self.used.get() + self.elsewhere.get()) {
            return Ok(());
        }
        let limit = Bytes(self.limit);
        fail(Code::Limit, format!("lists, strings, output and touched memory pass the limit of {limit} of real data"))
    }

    fn take(&self, bytes: u64) -> Result<()> {
        self.check(bytes)?;
        self.used.update(|used| used + bytes);
        Ok(())
    }

    /// Counts printed text for the rest of the run, since reports and logs keep it.
    pub fn count_output(&self, line: &str) -> Result<()> {
        self.take(OVERHEAD + line.len() as u64)
    }
}

/// Bytes that are counted until it is dropped.
pub struct Charge {
    meter: Rc<Meter>,
    bytes: Cell<u64>,
}

impl Charge {
    pub fn none(meter: &Rc<Meter>) -> Charge {
        Charge { meter: meter.clone(), bytes: Cell::new(0) }
    }

    /// Grows to at least `bytes`.
    #[inline]
    pub fn cover(&self, bytes: u64) -> Result<()> {
        if bytes > self.bytes.get() { self.grow(bytes - self.bytes.get()) } else { Ok(()) }
    }

    fn new(meter: &Rc<Meter>, bytes: u64) -> Result<Charge> {
        meter.take(bytes)?;
        Ok(Charge { meter: meter.clone(), bytes: Cell::new(bytes) })
    }

    fn grow(&self, bytes: u64) -> Result<()> {
        self.meter.take(bytes)?;
        self.bytes.update(|charged| charged + bytes);
        Ok(())
    }

    fn shrink(&self, bytes: u64) {
        self.meter.used.update(|used| used - bytes);
        self.bytes.update(|charged| charged - bytes);
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.shrink(self.bytes.get());
    }
}

/// The start of a store that longer strings may share, so that adding to the end of one does not copy it.
pub struct Text {
    store: Rc<TextStore>,
    bytes: usize,
    letters: usize,
    /// For a string that is not the first in its store.
    _overhead: Option<Charge>,
}

struct TextStore {
    text: RefCell<String>,
    /// None for the program's own literals.
    charge: Option<Charge>,
}

impl Text {
    fn value(text: String, charge: Option<Charge>) -> Value {
        let (bytes, letters) = (text.len(), text.chars().count());
        let store = Rc::new(TextStore { text: text.into(), charge });
        Value::Text(Rc::new(Text { store, bytes, letters, _overhead: None }))
    }

    pub fn literal(text: &str) -> Value {
        Text::value(text.into(), None)
    }

    pub fn joined(meter: &Rc<Meter>, parts: &[&str]) -> Result<Value> {
        let charge = Charge::new(meter, OVERHEAD + parts.iter().map(|part| part.len() as u64).sum::<u64>())?;
        Ok(Text::value(parts.concat(), Some(charge)))
    }

    pub fn followed_by(&self, more: &Text, meter: &Rc<Meter>) -> Result<Value> {
        let added = more.as_str();
        if let (Some(charge), Ok(mut stored)) = (&self.store.charge, self.store.text.try_borrow_mut())
            && stored.len() == self.bytes
        {
            let _overhead = Some(Charge::new(meter, OVERHEAD)?);
            charge.grow(added.len() as u64)?;
            stored.push_str(&added);
            let (bytes, letters) = (stored.len(), self.letters + more.letters);
            return Ok(Value::Text(Rc::new(Text { store: self.store.clone(), bytes, letters, _overhead })));
        }
        Text::joined(meter, &[&self.as_str(), &added])
    }

    pub fn as_str(&self) -> Ref<'_, str> {
        Ref::map(self.store.text.borrow(), |stored| &stored[..self.bytes])
    }

    pub fn letters(&self) -> u64 {
        self.letters as u64
    }

    /// The byte at which a letter starts, or the end.
    pub fn offset_of(&self, letter: u64) -> usize {
        if self.letters == self.bytes {
            return letter as usize;
        }
        self.as_str().char_indices().nth(letter as usize).map_or(self.bytes, |(offset, _)| offset)
    }
}

pub struct List {
    items: RefCell<Vec<Value>>,
    /// The first variable to hold it, after which its streams and memory are named.
    pub name: OnceCell<Name>,
    charge: Charge,
    pub task_changes: TaskChanges,
}

impl List {
    /// An item's own bytes, and as many again for the room that a growing vector leaves.
    pub const ITEM_BYTES: u64 = 2 * size_of::<Value>() as u64;

    pub fn value(meter: &Rc<Meter>, items: Vec<Value>) -> Result<Value> {
        let charge = Charge::new(meter, OVERHEAD + items.iter().map(weight).sum::<u64>())?;
        Ok(Value::List(Rc::new(List {
            items: RefCell::new(items),
            name: OnceCell::new(),
            charge,
            task_changes: TaskChanges::default(),
        })))
    }

    pub fn items(&self) -> Ref<'_, [Value]> {
        Ref::map(self.items.borrow(), Vec::as_slice)
    }

    pub fn push(&self, value: Value) -> Result<()> {
        self.charge.grow(weight(&value))?;
        self.items.borrow_mut().push(value);
        Ok(())
    }

    pub fn pop(&self) -> Option<Value> {
        self.items.borrow_mut().pop().inspect(|last| self.charge.shrink(weight(last)))
    }

    /// `position` must be inside the list.
    pub fn replace(&self, position: usize, value: Value) -> Result<Value> {
        self.charge.grow(weight(&value))?;
        let old = std::mem::replace(&mut self.items.borrow_mut()[position], value);
        self.charge.shrink(weight(&old));
        Ok(old)
    }

    /// Empties the places of the items that `goes` picks.
    pub fn clear_where(&self, goes: impl Fn(&Value) -> bool) {
        for item in self.items.borrow_mut().iter_mut().filter(|item| goes(item)) {
            self.charge.shrink(weight(item) - List::ITEM_BYTES);
            *item = Value::Nothing;
        }
    }
}

/// A handle is charged to the list that keeps it alive, as nothing else counts it.
fn weight(value: &Value) -> u64 {
    List::ITEM_BYTES
        + match value {
            Value::Range(_) => 64,
            Value::Memory(_) | Value::Handle(_) => 512,
            _ => 0,
        }
}

/// Lists can nest deeper than the stack, so they are taken apart in a loop.
impl Drop for List {
    fn drop(&mut self) {
        let mut pending = std::mem::take(self.items.get_mut());
        while let Some(item) = pending.pop() {
            if let Value::List(inner) = item
                && let Some(mut inner) = Rc::into_inner(inner)
            {
                pending.append(inner.items.get_mut());
            }
        }
    }
}
