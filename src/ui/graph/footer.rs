//! The line under the graph. All that would otherwise cover nodes stands here.

use super::Choices;
use super::steering::Steering;
use crate::log::CleanupTrigger;
use crate::log::history::CleanupPhase;
use crate::model::CommandId;
use crate::ui::Playback;
use crate::ui::widgets::Drawing;
use crate::view::draw::{Rect, Theme, grouped};
use crate::view::graph::{GraphKind, Sign};
use leptos::prelude::*;
use std::collections::BTreeSet;

const ZOOM_STEP: f64 = 1.25;
const MOST_POINTERS: usize = 2;

#[component]
pub fn Footer(
    playback: Playback,
    choices: Choices,
    steering: Steering,
    in_view: Memo<BTreeSet<Sign>>,
) -> impl IntoView {
    let sign = |sign: Sign| view! { <li><Drawing picture=sign.picture(Theme::Page) />{sign.meaning()}</li> };
    view! {
        <div class="graph-footer">
            <Show when=move || choices.kind.get() == GraphKind::Runtime>
                <CleanupStages playback />
            </Show>
            <OutOfView playback steering />
            <ul class="graph-legend" aria-hidden="true">{move || in_view.get().into_iter().map(sign).collect_view()}</ul>
            <Show when=move || steering.manual.read().is_some()>
                <button class="button" on:click=move |_| steering.manual.set(None)>"Follow the action"</button>
            </Show>
            <Show when=move || choices.folding.get() == (true, true) && steering.extent.read().has_repeats>
                <button class="button" on:click=move |_| choices.fold.set(Some(false))>"Unfold repeats"</button>
            </Show>
            <Show when=move || choices.around.read().is_some()>
                <button class="button" on:click=move |_| choices.around.set(None)>"Show all nodes"</button>
            </Show>
            <button class="button is-shy" aria-label="Zoom out" disabled=move || !steering.camera.get().can_zoom_out() on:click=move |_| steering.zoom(1.0 / ZOOM_STEP)>"−"</button>
            <button class="button is-shy" aria-label="Zoom in" on:click=move |_| steering.zoom(ZOOM_STEP)>"+"</button>
        </div>
    }
}

/// Points at each node that the strip names and that is too far from the others to be shown with them.
#[component]
fn OutOfView(playback: Playback, steering: Steering) -> impl IntoView {
    let pointers = Memo::new(move |_| {
        let (view, named) = (steering.camera.get().view().inflate(1.0, 1.0), steering.named.get());
        let arrow = |rect: Rect| match rect {
            _ if rect.y0 < view.y0 => '↑',
            _ if rect.y1 > view.y1 => '↓',
            _ if rect.x0 < view.x0 => '←',
            _ => '→',
        };
        let label = |command: CommandId| playback.with_state(|state| state.history().label(command));
        let hidden = named.into_iter().filter(|&(_, rect)| !view.contains_rect(rect)).take(MOST_POINTERS);
        hidden.map(|(command, rect)| (format!("{} {}", arrow(rect), label(command)), rect)).collect::<Vec<_>>()
    });
    let pointer = move |(words, rect): (String, Rect)| {
        let show = move |_| _ = steering.steer(steering.camera.get().showing(rect));
        view! { <button class="button out-of-view" title="Bring it into view" on:click=show>{words}</button> }
    };
    move || pointers.get().into_iter().map(pointer).collect_view()
}

/// Where the cleanup in progress stands. Each stage leads to its step.
#[component]
fn CleanupStages(playback: Playback) -> impl IntoView {
    let cleanup = Memo::new(move |_| playback.with_state(|state| state.cleanup()));
    let stage = move |phase: CleanupPhase| {
        let step = move || {
            cleanup.get().and_then(|cleanup| match phase {
                CleanupPhase::Walk => Some(cleanup.began),
                CleanupPhase::Relink => cleanup.relinked,
                CleanupPhase::Settle => cleanup.settled,
            })
        };
        let name = move || match phase {
            CleanupPhase::Walk if cleanup.get().is_some_and(|now| matches!(now.trigger, CleanupTrigger::Wait(_))) => {
                "Cleanup walk"
            }
            CleanupPhase::Walk => "Cleanup",
            CleanupPhase::Relink => "Re-link",
            CleanupPhase::Settle => "Settle",
        };
        let here = move || cleanup.get().filter(|cleanup| cleanup.phase == phase);
        let progress = move || {
            let walk = here().filter(|_| phase == CleanupPhase::Walk)?;
            Some(
                view! { <span>{format!(" {} of {}", grouped(walk.visited.into()), grouped(walk.total.into()))}</span> },
            )
        };
        view! {
            <button
                aria-current=move || here().map(|_| "step")
                disabled=move || step().is_none()
                on:click=move |_| step().into_iter().for_each(|step| playback.seek(step))
            >
                {name}
                {progress}
            </button>
        }
    };
    view! {
        <div class="cleanup-stages">
            <Show when=move || cleanup.read().is_some()>
                {[CleanupPhase::Walk, CleanupPhase::Relink, CleanupPhase::Settle].map(stage)}
            </Show>
        </div>
    }
}
