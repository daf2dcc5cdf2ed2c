//! The controls that move through the run.

mod scrubber;
mod strides;

use super::stepper::Stepper;
use super::widgets::{Glyph, Icon, IconButton};
use crate::log::Step;
use crate::log::history::Direction::{Back, Forward};
use leptos::prelude::*;

#[component]
pub fn Transport() -> impl IntoView {
    let stepper = expect_context::<Stepper>();
    let playing = stepper.playing;
    view! {
        <section class="transport" aria-label="Playback">
            <button class="pill-button back" aria-label="Step back" on:click=move |_| stepper.step(Back)>
                <Icon glyph=Glyph::Left />
                "Back"
            </button>
            <button class="pill-button step" aria-label="Step forward" on:click=move |_| stepper.step(Forward)>
                "Step"
                <Icon glyph=Glyph::Right />
            </button>
            <IconButton
                glyph=Signal::derive(move || if playing.get() { Glyph::Pause } else { Glyph::Play })
                label=Signal::derive(move || if playing.get() { "Pause" } else { "Play" })
                class:play=true
                on:click=move |_| stepper.toggle_play()
            />
            <div class="course">
                <IconButton glyph=Glyph::First label="Go to the start" on:click=move |_| stepper.go_to(0) />
                <scrubber::Scrubber />
                <IconButton glyph=Glyph::Last label="Go to the end" on:click=move |_| stepper.go_to(Step::MAX) />
            </div>
            <strides::Strides />
        </section>
    }
}
