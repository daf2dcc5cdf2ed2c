//! What **Why?** opens.

use super::Voice;
use crate::analysis::account;
use crate::ui::AppState;
use crate::ui::teaching::Guide;
use crate::ui::widgets::{Prose, Spoken};
use leptos::prelude::*;

#[component]
pub fn Reasons() -> impl IntoView {
    let (guide, voice) = (expect_context::<Guide>(), expect_context::<Voice>());
    let playback = expect_context::<AppState>().recorder.playback;
    let reasons = move || {
        let sentence = voice.sentence.get();
        let mut reasons = playback.with_state(|state| account(state, voice.since.get()));
        reasons.retain(|reason| reason.spans != sentence.spans);
        if guide.words.read().is_some() {
            reasons.insert(0, sentence);
        }
        if reasons.is_empty() {
            return view! { <li class="muted">"The runtime had nothing more to decide in this step."</li> }.into_any();
        }
        reasons.into_iter().map(|sentence| view! { <li><Spoken sentence /></li> }).collect_view().into_any()
    };
    let introduction = move || {
        let text = Some(guide.introduction()).filter(|text| !text.is_empty() && !guide.is_at_opening.get())?;
        Some(view! { <li class="muted"><strong>"This lesson: "</strong><Prose text playback /></li> })
    };
    view! { <ul class="reasons" aria-label="Reasons" tabindex="0">{reasons} {introduction}</ul> }
}
