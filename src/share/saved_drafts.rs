//! The drafts of one browser, as one of its tabs sees them.
//!
//! Tabs cannot lock storage, and a duplicated tab starts with its twin's draft. So a tab never writes over contents
//! that it has not seen: it moves to a new draft instead. A tab with no edit of its own writes nothing at all.

use super::Draft;
use std::cmp::Reverse;

const DRAFT: &str = "dagscope.draft.";
const UNFINISHED: &str = "dagscope.unfinished.";

/// Text by key, shared with other tabs.
pub trait Store {
    fn keys(&self) -> Vec<String>;
    fn get(&self, key: &str) -> Option<String>;
    fn set(&self, key: &str, value: &str) -> Result<(), SaveError>;
    fn remove(&self, key: &str);
    /// An id that no other tab will pick.
    fn fresh_id(&self) -> String;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SaveError {
    #[error("Not saved: this browser's storage is full.")]
    Full,
    #[error("Not saved: this browser does not allow storage here.")]
    Denied,
}

#[derive(Debug)]
pub struct SavedDrafts<S> {
    store: S,
    id: String,
    /// What this tab last read or wrote under `id`.
    seen: Option<String>,
}

impl<S: Store> SavedDrafts<S> {
    pub fn new(store: S) -> Self {
        SavedDrafts { id: store.fresh_id(), store, seen: None }
    }

    /// The id of this tab's draft. A save may change it.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Every draft with its id, the latest first.
    pub fn list(&self) -> Vec<(String, Draft)> {
        let read = |key: String| Some((key.strip_prefix(DRAFT)?.to_owned(), Draft::decode(&self.store.get(&key)?)));
        let mut drafts: Vec<_> = self.store.keys().into_iter().filter_map(read).collect();
        drafts.sort_by_key(|(_, draft)| Reverse(draft.saved_ms));
        drafts
    }

    /// Makes a stored draft this tab's own.
    pub fn take(&mut self, id: &str) -> Option<Draft> {
        let stored = self.store.get(&format!("{DRAFT}{id}"))?;
        let draft = Draft::decode(&stored);
        (self.id, self.seen) = (id.into(), Some(stored));
        Some(draft)
    }

    /// Moves on to a new draft, or to a stored one with the same contents, so that opening a link twice makes one.
    pub fn begin(&mut self, draft: &Draft) {
        let twin = self.list().into_iter().find(|(_, stored)| stored.has_contents_of(draft));
        if twin.and_then(|(id, _)| self.take(&id)).is_none() {
            (self.id, self.seen) = (self.store.fresh_id(), None);
        }
    }

    /// Whether another tab has changed or deleted this tab's draft.
    fn is_disturbed(&self) -> bool {
        self.store.get(&format!("{DRAFT}{}", self.id)) != self.seen
    }

    pub fn save(&mut self, draft: &Draft) -> Result<(), SaveError> {
        if self.seen.as_deref().is_some_and(|seen| Draft::decode(seen).has_contents_of(draft)) {
            return Ok(());
        }
        if self.is_disturbed() {
            (self.id, self.seen) = (self.store.fresh_id(), None);
        }
        let encoded = draft.encode();
        self.store.set(&format!("{DRAFT}{}", self.id), &encoded)?;
        self.seen = Some(encoded);
        Ok(())
    }

    pub fn delete(&self, id: &str) {
        self.store.remove(&format!("{DRAFT}{id}"));
        self.store.remove(&format!("{UNFINISHED}{id}"));
    }

    /// A run that takes the page down cannot report it, so the mark is set before each run and cleared after.
    pub fn mark_unfinished(&self, unfinished: bool) {
        let key = format!("{UNFINISHED}{}", self.id);
        if unfinished && self.seen.is_some() && !self.is_disturbed() {
            // Where this fails, saving fails too, and that is what the user is told of.
            self.store.set(&key, "").ok();
        } else {
            self.store.remove(&key);
        }
    }

    pub fn is_unfinished(&self) -> bool {
        self.store.get(&format!("{UNFINISHED}{}", self.id)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::{Cell, RefCell};
    use std::collections::BTreeMap;

    #[derive(Default)]
    struct Browser {
        items: RefCell<BTreeMap<String, String>>,
        ids: Cell<u32>,
        full: Cell<bool>,
    }

    impl Store for &Browser {
        fn keys(&self) -> Vec<String> {
            self.items.borrow().keys().cloned().collect()
        }

        fn get(&self, key: &str) -> Option<String> {
            self.items.borrow().get(key).cloned()
        }

        fn set(&self, key: &str, value: &str) -> Result<(), SaveError> {
            if self.full.get() {
                return Err(SaveError::Full);
            }
            self.items.borrow_mut().insert(key.into(), value.into());
            Ok(())
        }

        fn remove(&self, key: &str) {
            self.items.borrow_mut().remove(key);
        }

        fn fresh_id(&self) -> String {
            self.ids.replace(self.ids.get() + 1).to_string()
        }
    }

    fn tab_with<'a>(browser: &'a Browser, text: &str) -> SavedDrafts<&'a Browser> {
        let mut tab = SavedDrafts::new(browser);
        tab.begin(&Draft::of(text));
        tab.save(&Draft::of(text)).unwrap();
        tab
    }

    fn texts(saved_drafts: &SavedDrafts<&Browser>) -> Vec<String> {
        saved_drafts.list().into_iter().map(|(_, draft)| draft.text).collect()
    }

    #[test]
    fn edits_stay_in_one_draft_and_the_latest_is_listed_first() {
        let browser = Browser::default();
        tab_with(&browser, "old");
        let mut tab = tab_with(&browser, "a");
        tab.save(&Draft { saved_ms: 5, ..Draft::of("ab") }).unwrap();
        assert_eq!(texts(&tab), ["ab", "old"]);
    }

    #[test]
    fn two_tabs_on_one_draft_keep_both_texts() {
        let browser = Browser::default();
        let (mut first, mut second) = (tab_with(&browser, "same"), tab_with(&browser, "same"));
        assert_eq!(first.id(), second.id());
        second.save(&Draft::of("second")).unwrap();
        assert!(first.is_disturbed());
        first.save(&Draft::of("first")).unwrap();
        assert_eq!(texts(&first), ["second", "first"]);
        assert!(!first.is_disturbed() && !second.is_disturbed());
    }

    #[test]
    fn an_idle_tab_neither_outdates_an_edit_nor_undoes_a_deletion() {
        let browser = Browser::default();
        let (mut idle, mut busy) = (tab_with(&browser, "old"), tab_with(&browser, "old"));
        let later = Draft { saved_ms: 9, ..Draft::of("old") };
        busy.save(&Draft::of("new")).unwrap();
        idle.save(&later).unwrap();
        assert_eq!(texts(&idle), ["new"]);
        busy.delete(idle.id());
        idle.save(&later).unwrap();
        idle.mark_unfinished(true);
        assert!(browser.items.borrow().is_empty());
    }

    #[test]
    fn a_failed_save_keeps_the_last_good_one_and_can_be_repeated() {
        let browser = Browser::default();
        let mut tab = tab_with(&browser, "a");
        browser.full.set(true);
        assert_eq!(tab.save(&Draft::of("ab")), Err(SaveError::Full));
        assert_eq!(texts(&tab), ["a"]);
        browser.full.set(false);
        tab.save(&Draft::of("ab")).unwrap();
        assert_eq!(texts(&tab), ["ab"]);
    }

    #[test]
    fn an_unfinished_run_is_remembered_until_its_draft_is_deleted() {
        let browser = Browser::default();
        tab_with(&browser, "loop").mark_unfinished(true);
        let reloaded = tab_with(&browser, "loop");
        assert!(reloaded.is_unfinished());
        assert!(!tab_with(&Browser::default(), "loop").is_unfinished());
        reloaded.delete(reloaded.id());
        assert!(browser.items.borrow().is_empty());
    }
}
