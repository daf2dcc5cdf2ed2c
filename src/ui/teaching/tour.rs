//! A short tour, offered on the first visit. It outlines each part of the screen in turn, and never covers a control.

use crate::ui::browser::Preference;
use crate::ui::widgets::{Glyph, IconButton};
use leptos::prelude::*;

/// What each stop outlines, and what it says. The first is the invitation.
const STOPS: [(&str, &str); 6] = [
    ("", "New here?"),
    ("program", "This is a real program. Change anything, and it runs again as you type. The yellow line ran last."),
    (
        "graph",
        "The runtime makes a node for each command, and an edge wherever one must wait. Click either to learn why.",
    ),
    ("memory", "Each device's memory fills and empties here. A buffer keeps one colour everywhere."),
    (
        "transport",
        "Step forwards and back with these, or the arrow keys. The sentence says what just happened, and why.",
    ),
    (
        "lessons",
        "Pick a lesson at the top, or change a policy and see what it does. The data is real; the clock is simulated.",
    ),
];

#[derive(Clone, Copy)]
pub struct Tour(RwSignal<Option<usize>>);

impl Tour {
    pub fn new(is_embedded: bool) -> Self {
        let is_first_visit = !is_embedded && Preference::TourSeen.get().is_none();
        if is_first_visit {
            Preference::TourSeen.set("true");
        }
        Tour(RwSignal::new(is_first_visit.then_some(0)))
    }

    pub fn begin(self) {
        self.0.set(Some(1));
    }

    /// The part of the screen to outline.
    pub fn subject(self) -> Option<&'static str> {
        self.0.get().map(|stop| STOPS[stop].0)
    }
}

#[component]
pub fn TourCard() -> impl IntoView {
    let Tour(stop) = expect_context();
    let advance = move |_| stop.update(|stop| *stop = stop.map(|stop| stop + 1).filter(|&next| next < STOPS.len()));
    let way_on = move || match stop.get() {
        Some(0) => "Take the tour",
        Some(last) if last == STOPS.len() - 1 => "Done",
        _ => "Go on",
    };
    view! {
        <Show when=move || stop.get().is_some()>
            <aside class="tour" aria-label="Tour">
                <p aria-live="polite">{move || stop.get().map(|stop| STOPS[stop].1)}</p>
                <button class="button" on:click=advance>{way_on}</button>
                <IconButton glyph=Glyph::Close label="Close the tour" on:click=move |_| stop.set(None) />
            </aside>
        </Show>
    }
}
