//! Switches a lesson between the languages that it is written in.

use crate::lesson::Version;
use crate::ui::AppState;
use leptos::prelude::*;

pub fn language_name(language: Option<crate::cpp::Language>) -> String {
    language.map_or(".dag".into(), |language| language.to_string())
}

#[component]
pub fn LanguageSwitch() -> impl IntoView {
    let app = expect_context::<AppState>();
    move || {
        let lesson = app.lesson().filter(|lesson| lesson.versions.len() > 1)?;
        let button = move |&Version { language, .. }: &Version| {
            let is_open = move || app.language.get() == language;
            let choose = move |_| {
                if !is_open() {
                    app.open_lesson_in(lesson, language);
                }
            };
            view! { <button aria-pressed=move || is_open().to_string() on:click=choose>{language_name(language)}</button> }
        };
        let buttons = lesson.versions.iter().map(button).collect_view();
        Some(view! { <div class="segmented languages" role="group" aria-label="Language">{buttons}</div> })
    }
}
