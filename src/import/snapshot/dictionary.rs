//! The dictionaries of a snapshot, read field by field.

use super::pickle::{Id, Pickle, Value};
use crate::import::Problem;

/// No dictionary of PyTorch's has half as many. The limit keeps a look-up quick.
const MOST_KEYS: usize = 64;
/// No address or size is larger, so that sums of them cannot overflow.
const LARGEST: u64 = 1 << 60;

#[derive(Clone, Copy)]
pub struct Dictionary<'a> {
    pickle: &'a Pickle<'a>,
    items: &'a [Id],
    /// Such as `event` and its number, for messages.
    place: (&'static str, usize),
}

impl<'a> Pickle<'a> {
    pub fn dictionary(&'a self, id: Id, noun: &'static str, index: usize) -> Result<Dictionary<'a>, Problem> {
        match self.get(id) {
            Value::Dictionary(items) if items.len() <= 2 * MOST_KEYS => {
                Ok(Dictionary { pickle: self, items, place: (noun, index + 1) })
            }
            _ => {
                Err(Problem::DamagedSnapshot(format!("{noun} {} is not the dictionary that PyTorch writes", index + 1)))
            }
        }
    }

    pub fn list(&self, id: Id) -> Option<&[Id]> {
        if let Value::List(items) = self.get(id) { Some(items) } else { None }
    }

    pub fn integer(&self, id: Id) -> Option<i64> {
        if let Value::Integer(number) = *self.get(id) { Some(number) } else { None }
    }
}

impl<'a> Dictionary<'a> {
    pub fn field(self, key: &str) -> Option<Id> {
        let is_key = |id: Id| matches!(*self.pickle.get(id), Value::Text(text) if text == key);
        self.items.chunks_exact(2).find(|pair| is_key(pair[0])).map(|pair| pair[1])
    }

    pub fn integer(self, key: &str) -> Option<i64> {
        self.pickle.integer(self.field(key)?)
    }

    pub fn text(self, key: &str) -> Option<&'a str> {
        if let Value::Text(text) = *self.pickle.get(self.field(key)?) { Some(text) } else { None }
    }

    /// Empty if there is no such field.
    pub fn list(self, key: &str) -> Result<&'a [Id], Problem> {
        self.field(key).map_or(Ok(&[]), |id| self.pickle.list(id).ok_or_else(|| self.lacks(key)))
    }

    /// An address or a size.
    pub fn size(self, key: &str) -> Result<u64, Problem> {
        let size = self.integer(key).and_then(|number| u64::try_from(number).ok());
        size.filter(|&size| size <= LARGEST).ok_or_else(|| self.lacks(key))
    }

    pub fn lacks(self, key: &str) -> Problem {
        Problem::DamagedSnapshot(format!("{} {} has no valid `{key}`", self.place.0, self.place.1))
    }
}
