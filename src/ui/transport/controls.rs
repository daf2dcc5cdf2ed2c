//! The buttons that move through the run.

use crate::log::Step;
use crate::log::history::Direction::{self, Back, Forward};
use crate::log::history::Stride;
use crate::ui::Desk;
use crate::ui::stepper::{SPEEDS, Stepper};
use crate::ui::widgets::{Glyph, Icon, IconButton, Menu, Segmented};
use leptos::prelude::*;

#[component]
pub fn Controls() -> impl IntoView {
    let stepper = expect_context::<Stepper>();
    let playing = stepper.playing;
    let strides = vec![(Stride::Statement, "Statement"), (Stride::Event, "Event"), (Stride::Sync, "Sync point")];
    let speed = move || format!("{}×", SPEEDS[stepper.speed.get()]);
    view! {
        <div class="controls">
            <div class="control-buttons">
                <IconButton glyph=Glyph::First label="Go to the start" on:click=move |_| stepper.go_to(0) />
                <IconButton glyph=Glyph::Left label="Step back" on:click=move |_| stepper.step(Back) />
                <IconButton
                    glyph=Signal::derive(move || if playing.get() { Glyph::Pause } else { Glyph::Play })
                    label=Signal::derive(move || if playing.get() { "Pause" } else { "Play" })
                    class:play=true
                    on:click=move |_| stepper.toggle_play()
                />
                <IconButton glyph=Glyph::Right label="Step forward" on:click=move |_| stepper.step(Forward) />
                <IconButton glyph=Glyph::Last label="Go to the end" on:click=move |_| stepper.go_to(Step::MAX) />
                <button
                    class="button is-quiet speed"
                    aria-label=move || format!("Speed {}", speed())
                    title="Change the speed"
                    on:click=move |_| stepper.speed.update(|speed| *speed = (*speed + 1) % SPEEDS.len())
                >
                    {speed}
                </button>
            </div>
            <div class="strides">
                <span class="hint" aria-hidden="true">"Step by"</span>
                <Segmented label="Step by" options=strides value=stepper.stride />
                <MoreMoves />
            </div>
        </div>
    }
}

#[component]
fn MoreMoves() -> impl IntoView {
    let (playback, stepper) = (expect_context::<Desk>().recorder.playback, expect_context::<Stepper>());
    let both_ways = move |name: &'static str, [back, forward]: [&'static str; 2], go: fn(Stepper, Direction)| {
        view! {
            <div class="move">
                {name}
                <IconButton glyph=Glyph::Left label=back on:click=move |_| go(stepper, Back) />
                <IconButton glyph=Glyph::Right label=forward on:click=move |_| go(stepper, Forward) />
            </div>
        }
    };
    let jump = move |event| drop(event_target_value(&event).trim().parse().map(|step| stepper.go_to(step)));
    view! {
        <Menu class="more-moves" label="More ways to move" face=|| view! { <Icon glyph=Glyph::More /> }>
            {both_ways("Over a call", ["Back over a call", "Over a call"], |stepper, way| stepper.step_by(Stride::Over, way))}
            {both_ways("Out of a call", ["Back out of a call", "Out of a call"], |stepper, way| stepper.step_by(Stride::Out, way))}
            {both_ways("To a breakpoint", ["Previous breakpoint", "Next breakpoint"], Stepper::run_to_breakpoint)}
            <label class="move">
                "Jump to step"
                <input type="number" min="0" prop:value=move || playback.cursor.get().to_string() on:change=jump />
            </label>
            <p class="hint">"Click a line's number to set a breakpoint."</p>
        </Menu>
    }
}
