//! The theme, and the form that the screen takes.

use crate::ui::browser::{self, Preference};
use leptos::ev;
use leptos::prelude::*;

/// Too narrow for three columns, or too low for a strip under them.
const PHONE: &str = "(width < 820px), (height < 480px)";

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Form {
    /// The code, the pictures and the memory side by side.
    Columns,
    /// Large type, with the code beside one panel.
    Presenting,
    /// One panel at a time.
    Phone,
}

#[derive(Clone, Copy)]
pub struct Look {
    pub is_dark: RwSignal<bool>,
    pub form: Memo<Form>,
    is_presenting: RwSignal<bool>,
}

fn matches(media: &str) -> bool {
    window().match_media(media).ok().flatten().is_some_and(|query| query.matches())
}

impl Look {
    pub fn new() -> Self {
        let chosen = browser::query("theme").or_else(|| Preference::Theme.get());
        let is_dark = RwSignal::new(chosen.map_or(matches("(prefers-color-scheme: dark)"), |theme| theme == "dark"));
        let (is_presenting, is_phone) =
            (RwSignal::new(browser::query("present").is_some()), RwSignal::new(matches(PHONE)));
        window_event_listener(ev::resize, move |_| is_phone.set(matches(PHONE)));
        let form = Memo::new(move |_| match (is_phone.get(), is_presenting.get()) {
            (true, _) => Form::Phone,
            (_, true) => Form::Presenting,
            _ => Form::Columns,
        });
        let look = Look { is_dark, form, is_presenting };
        Effect::new(move |_| {
            let root = document().document_element()?;
            root.set_attribute("data-form", &form.get().to_string()).ok();
            root.set_attribute("data-theme", look.theme()).ok()
        });
        look
    }

    fn theme(self) -> &'static str {
        if self.is_dark.get() { "dark" } else { "light" }
    }

    pub fn toggle_theme(self) {
        self.is_dark.update(|dark| *dark = !*dark);
        let theme = untrack(|| self.theme());
        Preference::Theme.set(theme);
        browser::set_query("theme", browser::query("theme").map(|_| theme));
    }

    pub fn toggle_presenting(self) {
        self.is_presenting.update(|presenting| *presenting = !*presenting);
        browser::set_query("present", self.is_presenting.get_untracked().then_some(""));
    }
}
