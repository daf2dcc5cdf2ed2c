//! Decides when this tab's draft is saved, and when it is marked as one that should not be run on load.

use super::browser::{self, LocalStore, Preference};
use super::compiler::{self, Activity};
use crate::player::Status;
use crate::share::{Draft, SaveError, SavedDrafts};
use leptos::ev;
use leptos::prelude::*;
use std::time::Duration;

/// No edit stays unsaved for longer, however steadily the user types.
const SAVE_WITHIN: Duration = Duration::from_millis(200);
/// If the user leaves during a run that began less than this long ago, the run does not count as hung.
const HANG_MS: f64 = 3000.0;

#[derive(Clone, Copy)]
pub struct Drafts {
    /// Why the latest save failed.
    pub failure: RwSignal<Option<SaveError>>,
    saved_drafts: StoredValue<SavedDrafts<LocalStore>>,
    is_enabled: bool,
    /// False until a draft has been opened, when there is nothing to save.
    has_draft: StoredValue<bool>,
    is_save_due: StoredValue<bool>,
    /// Whether the browser has been asked to keep the storage. Some ask the user, so this waits for a first edit.
    has_asked_to_keep: StoredValue<bool>,
    run_began_ms: StoredValue<f64>,
}

impl Drafts {
    pub fn new(is_enabled: bool) -> Self {
        Drafts {
            failure: RwSignal::new(None),
            saved_drafts: StoredValue::new(SavedDrafts::new(LocalStore)),
            is_enabled,
            has_draft: StoredValue::new(false),
            is_save_due: StoredValue::new(false),
            has_asked_to_keep: StoredValue::new(false),
            run_began_ms: StoredValue::new(0.0),
        }
    }

    /// Saves the draft on leaving the page, and notes whether its run ended.
    pub fn follow(self, draft: impl Fn() -> Draft + Copy + 'static, status: RwSignal<Status>) {
        window_event_listener(ev::pagehide, move |_| {
            self.save(&draft());
            let is_young = browser::now_ms() - self.run_began_ms.get_value() < HANG_MS;
            if status.get_untracked() == Status::Recording
                && (is_young || untrack(compiler::activity) != Activity::Idle)
            {
                self.mark_unfinished(false);
            }
        });
        Effect::new(move |_| {
            if matches!(*status.read(), Status::Done | Status::Rejected | Status::NoCompiler(_)) {
                self.mark_unfinished(false);
            }
        });
    }

    pub fn list(self) -> Vec<(String, Draft)> {
        self.saved_drafts.read_value().list()
    }

    pub fn open_id(self) -> String {
        self.saved_drafts.read_value().id().into()
    }

    pub fn delete(self, id: &str) {
        self.saved_drafts.read_value().delete(id);
    }

    pub fn begin(self, draft: &Draft) {
        self.has_draft.set_value(self.is_enabled);
        self.saved_drafts.write_value().begin(draft);
    }

    pub fn take(self, id: &str) -> Option<Draft> {
        let draft = self.saved_drafts.write_value().take(id)?;
        self.has_draft.set_value(self.is_enabled);
        Preference::OpenDraft.set(id);
        Some(draft)
    }

    pub fn save(self, draft: &Draft) {
        if self.has_draft.get_value() {
            let saved = self.saved_drafts.write_value().save(draft);
            self.failure.set(saved.err());
            Preference::OpenDraft.set(&self.open_id());
        }
    }

    pub fn save_soon(self, draft: impl FnOnce() -> Draft + 'static) {
        if self.is_enabled && !std::mem::replace(&mut *self.has_asked_to_keep.write_value(), true) {
            browser::ask_to_keep_storage();
        }
        if !std::mem::replace(&mut *self.is_save_due.write_value(), true) {
            let save = move || {
                self.is_save_due.set_value(false);
                self.save(&draft());
            };
            set_timeout(save, SAVE_WITHIN);
        }
    }

    pub fn note_run(self) {
        self.run_began_ms.set_value(browser::now_ms());
        self.mark_unfinished(true);
    }

    pub fn is_unfinished(self) -> bool {
        self.is_enabled && self.saved_drafts.read_value().is_unfinished()
    }

    fn mark_unfinished(self, unfinished: bool) {
        if self.is_enabled {
            self.saved_drafts.read_value().mark_unfinished(unfinished);
        }
    }
}
