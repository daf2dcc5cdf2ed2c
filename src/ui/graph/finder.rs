//! The graph as text: a search with ways to thin the picture, and a list for screen readers.

use super::Choices;
use crate::ui::Playback;
use crate::ui::widgets::{Glyph, Icon, Menu, Switch, depend_on, read_in_slices};
use crate::view::Selection;
use crate::view::graph::{self, Entry, GraphKind, entry, newest_nodes};
use leptos::prelude::*;
use leptos::{ev, html};
use std::time::Duration;
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent};

/// The commands that a search reads in one frame.
const SLICE: usize = 5000;
/// A screen reader is given this many of the newest nodes. The search and the arrow keys reach the rest.
const MOST_LISTED: usize = 40;
/// That list is slow to make and is read only between steps, so it waits until the cursor has rested this long.
const LISTING_REST: Duration = Duration::from_millis(200);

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
            <Search playback choices open />
            <Thinning playback choices />
        </Menu>
    }
}

#[component]
fn Search(playback: Playback, choices: Choices, open: RwSignal<bool>) -> impl IntoView {
    let (query, input) = (RwSignal::new(String::new()), NodeRef::<html::Input>::new());
    input.on_load(|input| input.focus().unwrap_or_default());
    let asked = Memo::new(move |_| (playback.generation.get(), playback.cursor.get(), query.get()));
    let search = StoredValue::new((None, graph::Search::default()));
    let progress = read_in_slices(playback, move || {
        let (asked, (answered, search)) = (Some(asked.get()), &mut *search.write_value());
        if *answered != asked {
            (*answered, *search) = (asked, graph::Search::default());
        }
        playback.with_state(|state| search.advance(state, &query.read(), SLICE));
        search.is_complete
    });
    let results = Memo::new(move |_| -> Vec<Entry> {
        progress.track();
        playback
            .with_state(|state| search.read_value().1.found.iter().filter_map(|&found| entry(state, found)).collect())
    });
    let outcome = move || {
        progress.track();
        let graph::Search { found, is_complete, .. } = &search.read_value().1;
        if *is_complete { found.is_empty().then_some("No command so far matches.") } else { Some("Searching…") }
    };
    // What is found must have a node to be shown by.
    let choose = move |command| {
        let (is_live, is_work) =
            playback.with_state(|state| (state.is_live(command), graph::is_work(state.history(), command)));
        if !is_work && choices.kind.get() == GraphKind::Program {
            choices.kind.set(GraphKind::Runtime);
        }
        if !is_live && choices.kind.get() == GraphKind::Runtime {
            choices.ghosts.set(true);
        }
        playback.select(Selection::Command(command));
    };
    let choose_first = move |event: KeyboardEvent| {
        if let Some(first) = results.read_untracked().first().filter(|_| event.key() == "Enter") {
            choose(first.command);
        }
    };
    let result = move |Entry { command, label, summary, .. }| {
        let selection = Selection::Command(command);
        view! {
            <li>
                <button
                    aria-pressed=move || (playback.selection.get() == Some(selection)).to_string()
                    on:click=move |_| choose(command)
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
        <p class="muted" role="status">{move || outcome()}</p>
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
        <Show when=move || choices.kind.get() == GraphKind::Runtime>
            <Switch label="Keep ghosts" value=choices.ghosts />
        </Show>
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
pub fn TextForm(playback: Playback, choices: Choices) -> impl IntoView {
    let listing = RwSignal::new((false, Vec::new()));
    let list = move || {
        playback.with_state(|state| {
            let mut newest = newest_nodes(state, choices.options.get());
            let mut entries: Vec<Entry> =
                newest.by_ref().take(MOST_LISTED).filter_map(|node| entry(state, node)).collect();
            entries.reverse();
            (newest.next().is_some(), entries)
        })
    };
    Effect::new(move |_| {
        playback.with_state(|_| depend_on(choices.options));
        let waiting = set_timeout_with_handle(move || listing.set(untrack(list)), LISTING_REST).ok();
        on_cleanup(move || waiting.iter().for_each(TimeoutHandle::clear));
    });
    let older = move || listing.read().0.then(|| view! { <li>"Older nodes, which the search finds"</li> });
    view! {
        <ol class="visually-hidden" aria-label="Nodes of the graph">
            {older}
            <For each=move || listing.read().1.clone() key=Entry::clone children=|entry| view! { <li>{entry.to_string()}</li> } />
        </ol>
    }
}
