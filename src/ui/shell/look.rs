//! The theme, and presenter mode's large type.

use crate::ui::browser::{self, Preference};
use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct Look {
    pub is_dark: RwSignal<bool>,
    pub is_presenting: RwSignal<bool>,
}

impl Look {
    pub fn new() -> Self {
        let system = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
        let chosen = browser::query("theme").or_else(|| Preference::Theme.get());
        let look = Look {
            is_dark: RwSignal::new(chosen.map_or(system.is_some_and(|dark| dark.matches()), |theme| theme == "dark")),
            is_presenting: RwSignal::new(browser::query("present").is_some()),
        };
        Effect::new(move |_| {
            let root = document().document_element()?;
            root.class_list().toggle_with_force("is-presenting", look.is_presenting.get()).ok();
            root.set_attribute("data-theme", look.theme()).ok()
        });
        look
    }

    fn theme(self) -> &'static str {
        if self.is_dark.get() { "dark" } else { "light" }
    }

    pub fn toggle_theme(self) {
        self.is_dark.update(|dark| *dark = !*dark);
        Preference::Theme.set(untrack(|| self.theme()));
    }

    pub fn toggle_presenting(self) {
        self.is_presenting.update(|presenting| *presenting = !*presenting);
    }
}
