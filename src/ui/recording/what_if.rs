//! A snapshot's replay under other settings: the form that asks for it, and the two side by side.

use super::Imports;
use crate::import::WhatIf;
use crate::lang::parse_quantity;
use crate::lesson::snapshot as lesson;
use crate::log::History;
use crate::model::Bytes;
use crate::ui::memory::MemoryCards;
use crate::ui::shell::{Pane, Panes};
use crate::ui::stepper::Stepper;
use crate::ui::{AppState, Playback};
use leptos::prelude::*;

/// One of each kind, to try with a click and then to edit.
const SUGGESTIONS: [&str; 3] = [WhatIf::USUAL_CURE, "max_split_size_mb:128", "roundup_power2_divisions:4"];

#[component]
pub fn WhatIfForm() -> impl IntoView {
    let (app, imports) = (expect_context::<AppState>(), expect_context::<Imports>());
    let (conf, panes) = (RwSignal::new(WhatIf::USUAL_CURE.to_owned()), expect_context::<Panes>());
    let capacity = RwSignal::new(if untrack(|| imports.is_lesson()) {
        Bytes(lesson::CAPACITY).to_string()
    } else {
        String::new()
    });
    let replay = move || {
        let size = capacity.get_untracked();
        match Some(size.trim()).filter(|size| !size.is_empty()).map(parse_quantity).transpose() {
            Ok(capacity) => {
                imports.compare(WhatIf { allocator_conf: Some(conf.get_untracked()), capacity });
                panes.show(Pane::Memory);
            }
            Err(_) => app.complaint.set(Some(format!("The capacity cannot be “{size}”. Give a size such as 24 GiB."))),
        }
    };
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        replay();
    };
    let suggestion = move |text: &'static str| {
        let choose = move |_| {
            conf.set(text.into());
            replay();
        };
        view! { <button type="button" class="suggestion" on:click=choose>{text}</button> }
    };
    let reopen = || view! { <p class="hint">"A saved run cannot be replayed under other settings. Open the snapshot itself."</p> };
    view! {
        <Show when=move || imports.can_replay() fallback=reopen>
            <form class="what-if" aria-label="What if" on:submit=submit>
                <h3>"What if"</h3>
                <input type="text" aria-label="Allocator settings" placeholder="PYTORCH_CUDA_ALLOC_CONF" spellcheck="false" autocapitalize="off" bind:value=conf />
                <div class="row">
                    <label>"Capacity " <input type="text" placeholder="as recorded" size="10" bind:value=capacity /></label>
                    <button class="button is-primary" type="submit">"Replay"</button>
                </div>
                <details>
                    <summary>"Settings to try"</summary>
                    {SUGGESTIONS.map(suggestion)}
                </details>
            </form>
        </Show>
    }
}

/// The memory of the run on show, and beside it that of its replay, if there is one.
#[component]
pub fn RecordedMemory(playback: Playback) -> impl IntoView {
    let imports = expect_context::<Imports>();
    let alone = move || view! { <section class="panel-body" aria-label="Memory"><MemoryCards playback /></section> };
    view! {
        <Show when=move || imports.is_comparing() fallback=alone>
            <section class="compare replayed" aria-label="Comparison">
                <Differences playback />
                <div class="rivals">
                    <Side name="A" playback />
                    <Side name="B" playback=imports.replay />
                </div>
            </section>
        </Show>
    }
}

/// The most that one device had reserved.
fn peak(history: &History) -> u64 {
    history.summary().into_iter().flat_map(|run| &run.devices).map(|device| device.peak_bytes).max().unwrap_or(0)
}

#[component]
fn Differences(playback: Playback) -> impl IntoView {
    let (imports, stepper) = (expect_context::<Imports>(), expect_context::<Stepper>());
    let figures = move || {
        let (own, replay) = (playback.history.read(), imports.replay.history.read());
        let (a, b) = (peak(&own), peak(&replay));
        let change = (a != b)
            .then(|| view! { " " <mark>{if b > a { "+" } else { "−" }} {Bytes(a.abs_diff(b)).to_string()}</mark> });
        let failure = replay.findings().last().and_then(|&(step, _)| own.locate(replay.anchor(step)));
        let go = failure.map(|step| view! { " " <button class="button is-quiet" on:click=move |_| stepper.go_to(step)>"Go there"</button> });
        let failed = |history: &History| if history.findings().is_empty() { "no" } else { "yes" };
        view! {
            <div>
                <dt>"Peak reserved"</dt>
                <dd>{Bytes(a).to_string()} <span class="muted">" vs "</span> {Bytes(b).to_string()} {change}</dd>
            </div>
            <div>
                <dt>"Out of memory"</dt>
                <dd>{failed(&own)} <span class="muted">" vs "</span> {failed(&replay)} {go}</dd>
            </div>
        }
    };
    let caveats = move || {
        let notes = imports.replay.history.read().recording().map(|recording| recording.notes.clone());
        notes.into_iter().flatten().map(|note| view! { <li>{note.replace('`', "")}</li> }).collect_view()
    };
    view! {
        <div class="replay-summary">
            <dl class="differences">{figures}</dl>
            <button class="button" on:click=move |_| imports.stop_comparing()>"Close the replay"</button>
            <details class="hint">
                <summary>"What the replay assumes, and cannot know"</summary>
                <ul>{caveats}</ul>
            </details>
        </div>
    }
}

#[component]
fn Side(name: &'static str, playback: Playback) -> impl IntoView {
    let caption = Memo::new(move |_| {
        let conf = playback.history.read().settings().cache.to_string();
        let conf = if conf.is_empty() { "default settings" } else { &conf };
        format!("{}: {conf}", if name == "A" { "Recorded" } else { "Replayed" })
    });
    view! {
        <div class="rival">
            <div class="rival-caption">
                <strong class=format!("rival-key is-{name}")>{name}</strong>
                <span title=caption>{caption}</span>
            </div>
            <section class="panel-body" aria-label=format!("Memory {name}")>
                <MemoryCards playback />
            </section>
        </div>
    }
}
