//! What the strip says on a first visit: what Dagscope is, and four ways in.

use super::Guide;
use crate::cpp::Language;
use crate::lesson::{Lesson, opening_lesson};
use crate::ui::AppState;
use crate::ui::browser::{self, Preference};
use crate::ui::exchange::{Picker, pick};
use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct Welcome {
    /// Whether the welcome is shown: on a first visit, while the opening lesson is unedited and at its first stop.
    pub is_due: Memo<bool>,
    is_wanted: RwSignal<bool>,
}

impl Welcome {
    pub fn new(app: AppState, guide: Guide) -> Welcome {
        let is_first_visit = !app.is_embedded && Preference::TourSeen.get().is_none();
        if is_first_visit {
            Preference::TourSeen.set("true");
        }
        let is_sent_here = browser::query("lesson").is_some() || location_hash().is_some_and(|link| !link.is_empty());
        let is_wanted = RwSignal::new(is_first_visit && !is_sent_here);
        let is_untouched =
            move || guide.is_at_opening.get() && *app.text.read() == opening_lesson().text && !app.has_import();
        Welcome { is_due: Memo::new(move |_| is_wanted.get() && is_untouched()), is_wanted }
    }
}

#[component]
pub fn WelcomeCard() -> impl IntoView {
    let (app, welcome) = (expect_context::<AppState>(), expect_context::<Welcome>());
    let way = move |words: &'static str, name: &'static str, language: Option<Language>| {
        let enter = move |_| {
            welcome.is_wanted.set(false);
            Lesson::named(name).inspect(|lesson| app.open_lesson_in(lesson, language)).ok();
        };
        view! { <button class="pill-button is-inviting" on:click=enter>{words}</button> }
    };
    view! {
        <div class="speech welcome">
            <p class="sentence">
                <strong>"Dagscope"</strong>
                " runs GPU programs in your browser, a step at a time, and shows what the runtime does and why."
            </p>
            <div class="speech-buttons">
                {way("Learn CUDA or HIP", "kernel", Some(Language::Cuda))}
                {way("Learn SYCL", "kernel", Some(Language::Sycl))}
                {way("See inside a runtime", "graph-bloat", None)}
                <button class="pill-button" on:click=move |_| pick(Picker::Files)>"Open my own code"</button>
            </div>
        </div>
    }
}
