//! The strip along the bottom: the one place where the app speaks, and the controls that move through the run.

mod voice;
mod why;

pub use voice::Voice;

use super::AppState;
use super::shell::Panes;
use super::stepper::Stepper;
use super::teaching::{Exercise, Guide, NextLesson, Tour, TourCard, Welcome, WelcomeCard};
use super::transport::Transport;
use super::widgets::{Prose, Spoken};
use crate::log::CleanupTrigger;
use crate::log::history::Stride;
use crate::view::graph::GraphKind;
use leptos::prelude::*;

/// Words longer than this take smaller type, so that the strip seldom has to grow.
const LONG_TEXT: usize = 190;

#[component]
pub fn Strip() -> impl IntoView {
    let (guide, tour, welcome) = (expect_context::<Guide>(), expect_context::<Tour>(), expect_context::<Welcome>());
    let is_touring = Memo::new(move |_| tour.subject().is_some());
    let speaker = move || {
        if is_touring.get() {
            view! { <TourCard /> }.into_any()
        } else if welcome.is_due.get() {
            view! { <WelcomeCard /> }.into_any()
        } else {
            view! { <Explanation /> }.into_any()
        }
    };
    view! {
        <div class="strip">
            <section class="voice" aria-label=move || if guide.is_lesson.get() { "Lesson" } else { "Explanation" } tabindex="0">
                {speaker}
                <Exercise />
            </section>
            <Transport />
        </div>
    }
}

#[component]
fn Explanation() -> impl IntoView {
    let (guide, voice, stepper) = (expect_context::<Guide>(), expect_context::<Voice>(), expect_context::<Stepper>());
    let playback = expect_context::<AppState>().recorder.playback;
    let asks_why = RwSignal::new(false);
    let words = move || {
        playback.generation.track();
        match guide.words.get() {
            Some(text) => view! { <span class="narration"><Prose text playback /></span> }.into_any(),
            None => view! { <Spoken sentence=voice.sentence.get() /> }.into_any(),
        }
    };
    let length = move || guide.words.get().unwrap_or_else(|| voice.sentence.read().to_string()).len();
    view! {
        // A question stands alone, as the reasons would give its answer away.
        <div class="speech" hidden=move || guide.is_asking.get() && guide.words.read().is_none()>
            <p class="sentence" class:is-long=move || { length() > LONG_TEXT } aria-live=move || if stepper.playing.get() { "off" } else { "polite" }>
                {words}
            </p>
            <div class="speech-buttons" hidden=guide.is_asking>
                <Replay />
                <NextLesson />
                <button class="pill-button" aria-expanded=move || asks_why.get().to_string() on:click=move |_| asks_why.update(|asks| *asks = !*asks)>
                    "Why?"
                </button>
            </div>
        </div>
        <Show when=move || asks_why.get() && !guide.is_asking.get()>
            <why::Reasons />
        </Show>
    }
}

/// A step by statement passes a whole cleanup at once, so this button goes back to show it event by event.
#[component]
fn Replay() -> impl IntoView {
    let (voice, stepper, panes) = (expect_context::<Voice>(), expect_context::<Stepper>(), expect_context::<Panes>());
    let playback = expect_context::<AppState>().recorder.playback;
    let skipped_walk = Memo::new(move |_| {
        let cleanup =
            playback.with_state(|state| state.latest_cleanup()).filter(|_| panes.graph.get() == GraphKind::Runtime)?;
        let is_walk = matches!(cleanup.trigger, CleanupTrigger::Wait(_)) && cleanup.total > 0;
        (is_walk && stepper.latest_stride.get() != Stride::Event && cleanup.began > voice.since.get())
            .then_some(cleanup.began)
    });
    let button = move |began| {
        let replay = move |_| {
            stepper.stride.set(Stride::Event);
            stepper.go_to(began);
            panes.show_runtime_graph();
        };
        view! { <button class="pill-button is-inviting" on:click=replay>"Replay the cleanup"</button> }
    };
    move || skipped_walk.get().map(button)
}
