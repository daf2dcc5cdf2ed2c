//! How far a step goes, how fast playing is, and the rarer ways to move.

use crate::log::history::Direction::{self, Back, Forward};
use crate::log::history::Stride;
use crate::player::SPEEDS;
use crate::ui::AppState;
use crate::ui::stepper::Stepper;
use crate::ui::widgets::{Glyph, Icon, IconButton, Menu, Segmented};
use leptos::prelude::*;

const STRIDES: [(Stride, &str); 3] =
    [(Stride::Statement, "Statement"), (Stride::Event, "Event"), (Stride::Sync, "Sync point")];

#[component]
pub fn Strides() -> impl IntoView {
    let (playback, stepper) = (expect_context::<AppState>().recorder.playback, expect_context::<Stepper>());
    let stride =
        move || STRIDES.iter().find(|(stride, _)| *stride == stepper.stride.get()).map(|(_, name)| name.to_lowercase());
    let speed = move || format!("{}×", SPEEDS[stepper.speed.get()]);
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
        <Menu class="strides" face=move || view! { <span>"by " {stride}</span> <Icon glyph=Glyph::Down /> }>
            <Segmented label="Step by" options=STRIDES.into() value=stepper.stride />
            <div class="move">
                "Playing speed"
                <button
                    class="button"
                    aria-label=move || format!("Speed {}", speed())
                    on:click=move |_| stepper.speed.update(|speed| *speed = (*speed + 1) % SPEEDS.len())
                >
                    {speed}
                </button>
            </div>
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
