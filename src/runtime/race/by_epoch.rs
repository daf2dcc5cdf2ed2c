//! Things that wait to be covered by a host wait.

use super::{Epoch, Stamp};
use std::collections::BTreeMap;

/// Taking those that a stamp knows does not look at all the others.
pub struct ByEpoch<T> {
    /// Each with the number of those added before it.
    items: BTreeMap<Epoch, (u64, T)>,
    added: u64,
}

impl<T> Default for ByEpoch<T> {
    fn default() -> Self {
        ByEpoch { items: BTreeMap::new(), added: 0 }
    }
}

impl<T> ByEpoch<T> {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// No other item has this epoch.
    pub fn add(&mut self, epoch: Epoch, item: T) {
        self.items.insert(epoch, (self.added, item));
        self.added += 1;
    }

    /// In the order in which they were added.
    pub fn take_known(&mut self, stamp: &Stamp) -> Vec<T> {
        let (mut taken, mut next) = (Vec::new(), self.items.keys().next().copied());
        while let Some(known) = next.and_then(|epoch| stamp.known_from(epoch)) {
            taken.extend(self.items.extract_if(known.chain_start()..=known, |_, _| true).map(|(_, item)| item));
            next = self.items.range(known.next_chain_start()..).next().map(|(&epoch, _)| epoch);
        }
        taken.sort_unstable_by_key(|&(number, _)| number);
        taken.into_iter().map(|(_, item)| item).collect()
    }
}
