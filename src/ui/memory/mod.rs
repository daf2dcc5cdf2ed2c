//! The memory panel: a card for each device, and for whatever else manages memory in the run.

use super::Playback;
use super::widgets::{Drawing, Panel, PerRun, clicked, depend_on, growth, inner_size};
use crate::view::draw::{Theme, point};
use crate::view::memory::{CARD_GAP, Card, MemoryView};
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

/// A panel that is wide enough sets its cards side by side, each at least this wide.
const CARD_WIDTH: f64 = 320.0;
const NARROWEST_CARD: f64 = 180.0;

#[component]
pub fn MemoryPanel(playback: Playback) -> impl IntoView {
    let tools = move || view! { <span class="muted">{move || playback.with_state(|state| state.history().source().provenance())}</span> };
    view! {
        <Panel name="Memory" class="memory-panel" tools>
            <MemoryCards playback />
        </Panel>
    }
}

#[component]
pub fn MemoryCards(playback: Playback) -> impl IntoView {
    let (element, view, growth) = (NodeRef::<Div>::new(), PerRun::<MemoryView>::new(playback), growth(playback));
    let size = inner_size(element);
    // A snapshot's card has the middle of the screen, and needs all of its width.
    let is_snapshot = Memo::new(move |_| !playback.history.read().source().knows_commands());
    let room = Memo::new(move |_| {
        let (across, down) = (size.get().x + CARD_GAP, size.get().y);
        let abreast = if is_snapshot.get() { 1.0 } else { (across / (CARD_WIDTH + CARD_GAP)).floor().max(1.0) };
        point((across / abreast - CARD_GAP).floor().max(NARROWEST_CARD), down * abreast)
    });
    let cards = Memo::new(move |_| {
        depend_on(growth);
        playback
            .with_state(|state| view.with(|view| view.cards(state, playback.selection.get(), room.get(), Theme::Page)))
    });
    // The card that changed last is scrolled to, as a small screen cannot hold them all.
    let latest = Memo::new(move |_| {
        let cards = cards.read();
        (0..).zip(&*cards).map(|(index, card)| (card.changed, index)).max().filter(|&(changed, _)| changed > 0)
    });
    Effect::new(move |_| {
        if let Some((_, index)) = latest.get() {
            request_animation_frame(move || reveal(element, index).unwrap_or_default());
        }
    });
    let card = move |name: String| {
        let (inspect, key) = (format!("Inspect {name}"), name.clone());
        let card = Memo::new(move |_| cards.read().iter().find(|card| card.name == key).cloned());
        let part = move |part: fn(&Card) -> String| card.read().as_ref().map(part).unwrap_or_default();
        view! {
            <div class="memory-card" role="group" aria-label=name>
                <Drawing
                    picture=Signal::derive(move || card.read().as_ref().map(|card| card.picture.clone()).unwrap_or_default())
                    label=Signal::derive(move || part(|card| card.summary.clone()))
                />
                <button
                    aria-label=inspect
                    on:click=move |event| {
                        event.stop_propagation();
                        playback.selection.set(card.read().as_ref().map(|card| card.subject));
                    }
                />
            </div>
        }
    };
    let names = move || cards.read().iter().map(|card| card.name.clone()).collect::<Vec<_>>();
    let lacks = move || {
        let source = playback.with_state(|state| state.history().source());
        (!source.knows_sizes()).then(|| view! { <p>{format!("A {source} gives no sizes or addresses.")}</p> })
    };
    view! {
        <div class="memory-cards" node_ref=element on:click=move |event| playback.selection.set(clicked(&event))>
            <For each=names key=String::clone children=card />
            {lacks}
            <p class="invitation" hidden=move || playback.selection.read().is_some()>"Click anything to see why it is there."</p>
        </div>
    }
}

/// Scrolls the list alone, where `scrollIntoView` would also scroll a page that embeds the app.
fn reveal(list: NodeRef<Div>, index: u32) -> Option<()> {
    let list = list.try_get_untracked()??;
    let card: HtmlElement =
        list.query_selector(&format!(":scope > :nth-child({})", index + 1)).ok()??.dyn_into().ok()?;
    let lowest = card.offset_top() + card.offset_height() - list.client_height();
    list.set_scroll_top(list.scroll_top().max(lowest).min(card.offset_top()));
    Some(())
}
