//! What the browser keeps between visits. Any access may be refused.

use crate::share::{SaveError, Store};
use leptos::prelude::window;
use web_sys::Storage;

fn local() -> Option<Storage> {
    window().local_storage().ok()?
}

/// The storage that all tabs share.
pub struct LocalStore;

impl Store for LocalStore {
    fn keys(&self) -> Vec<String> {
        let Some(storage) = local() else { return Vec::new() };
        (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?).collect()
    }

    fn get(&self, key: &str) -> Option<String> {
        local()?.get_item(key).ok()?
    }

    fn set(&self, key: &str, value: &str) -> Result<(), SaveError> {
        local().ok_or(SaveError::Denied)?.set_item(key, value).map_err(|error| {
            if js_sys::Error::from(error).name() == "QuotaExceededError" { SaveError::Full } else { SaveError::Denied }
        })
    }

    fn remove(&self, key: &str) {
        local().map(|storage| storage.remove_item(key));
    }

    fn fresh_id(&self) -> String {
        format!("{:x}-{:x}", super::now_ms() as u64, (js_sys::Math::random() * f64::from(u32::MAX)) as u32)
    }
}

/// A small choice that is worth remembering, and no loss if it is not.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "snake_case", prefix = "dagscope.")]
pub enum Preference {
    Theme,
    Backend,
    /// Whether this browser has been here before.
    TourSeen,
    /// A line for each.
    LessonsDone,
    /// The id of this tab's draft. Each tab has its own.
    OpenDraft,
}

impl Preference {
    fn storage(self) -> Option<Storage> {
        match self {
            Preference::OpenDraft => window().session_storage().ok()?,
            _ => local(),
        }
    }

    pub fn get(self) -> Option<String> {
        self.storage()?.get_item(&self.to_string()).ok()?
    }

    pub fn set(self, value: &str) {
        self.storage().map(|storage| storage.set_item(&self.to_string(), value));
    }
}
