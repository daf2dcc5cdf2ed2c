//! The graph as text: a search with ways to thin the picture, and a list for screen readers.

use super::Choices;
use crate::log::State;
use crate::ui::Playback;
use crate::ui::widgets::{Glyph, Icon, Menu};
use crate::view::Selection;
use crate::view::draw::grouped;
use crate::view::graph::{Entry, entry, search};
use leptos::prelude::*;
use leptos::{ev, html};
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent};

const MOST_RESULTS: usize = 30;
/// A screen reader is given this many of the newest nodes. The search and the arrow keys reach the rest.
const MOST_LISTED: usize = 40;

#[component]
pub fn Finder(playback: Playback, choices: Choices) -> impl IntoView {
    let open = RwSignal::new(false);
    let slash = window_event_listener(ev::keydown, move |event| {
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let typing = target
            .and_then(|target| target.closest("input:not([type=range]), textarea, [contenteditable], dialog").ok()?);
        if event.key() == "/"
            && typing.is_none()
            && !event.default_prevented()
            && !event.ctrl_key()
            && !event.meta_key()
        {
            event.prevent_default();
            open.set(true);
        }
    });
    on_cleanup(move || slash.remove());
    view! {
        <Menu class="finder" label="Search and thin the graph" face=|| view! { <Icon glyph=Glyph::Search /> } open>
            <Search playback open />
            <Thinning playback choices />
        </Menu>
    }
}

#[component]
fn Search(playback: Playback, open: RwSignal<bool>) -> impl IntoView {
    let (query, input) = (RwSignal::new(String::new()), NodeRef::<html::Input>::new());
    input.on_load(|input| input.focus().unwrap_or_default());
    let results = Memo::new(move |_| {
        let found = |state: State| {
            search(state, &query.read()).take(MOST_RESULTS).filter_map(|command| entry(state, command)).collect()
        };
        playback.with_state::<Vec<Entry>>(found)
    });
    let choose_first = move |event: KeyboardEvent| {
        if let Some(first) = results.read_untracked().first().filter(|_| event.key() == "Enter") {
            playback.select(Selection::Command(first.command));
        }
    };
    let result = move |Entry { command, label, summary, .. }| {
        let selection = Selection::Command(command);
        view! {
            <li>
                <button
                    aria-pressed=move || (playback.selection.get() == Some(selection)).to_string()
                    on:click=move |_| playback.select(selection)
                    on:dblclick=move |_| open.set(false)
                >
                    <strong>{label}</strong>
                    " "
                    <span class="muted">{summary}</span>
                </button>
            </li>
        }
    };
    view! {
        <input
            type="search"
            aria-label="Search the nodes"
            placeholder="Name, buffer, device or state"
            node_ref=input
            on:input=move |event| query.set(event_target_value(&event))
            on:keydown=choose_first
        />
        <ul class="finder-results" aria-label="Nodes found">
            <For each=move || results.get() key=Entry::clone children=result />
        </ul>
        <p class="muted" role="status">{move || results.read().is_empty().then_some("No node at this step matches.")}</p>
    }
}

#[component]
fn Thinning(playback: Playback, choices: Choices) -> impl IntoView {
    let selected = move || match playback.selection.get() {
        Some(Selection::Command(command)) => Some(command),
        _ => None,
    };
    let is_narrowed = move || choices.around.read().is_some();
    view! {
        <button
            class="switch"
            role="switch"
            aria-checked=move || is_narrowed().to_string()
            disabled=move || selected().is_none() && !is_narrowed()
            on:click=move |_| choices.around.set(selected().filter(|_| !is_narrowed()))
        >
            "Only the selected node’s neighbours"
        </button>
        <button
            class="switch"
            role="switch"
            aria-checked=move || choices.folding.get().0.to_string()
            disabled=move || !choices.folding.get().1 || is_narrowed()
            on:click=move |_| choices.fold.set(Some(!choices.folding.get().0))
        >
            "Fold repeats of a line"
        </button>
    }
}

#[component]
pub fn TextForm(playback: Playback) -> impl IntoView {
    let listing = Memo::new(move |_| {
        playback.with_state(|state| {
            let newest = state.live_commands().rev().take(MOST_LISTED).filter_map(|outline| entry(state, outline.id));
            let mut entries: Vec<Entry> = newest.collect();
            entries.reverse();
            (u64::from(state.live_count()) - entries.len() as u64, entries)
        })
    });
    let older = move || {
        Some(listing.read().0)
            .filter(|&older| older > 0)
            .map(|older| view! { <li>{grouped(older)} " older nodes"</li> })
    };
    view! {
        <ol class="visually-hidden" aria-label="Nodes of the graph">
            {older}
            <For each=move || listing.read().1.clone() key=Entry::clone children=|entry| view! { <li>{entry.to_string()}</li> } />
        </ol>
    }
}
