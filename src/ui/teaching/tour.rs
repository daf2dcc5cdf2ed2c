//! A short tour, which Help offers. It outlines each part of the screen in turn, and speaks in the strip.

use crate::ui::shell::{Pane, Panes};
use crate::ui::widgets::{Glyph, IconButton};
use leptos::prelude::*;

/// What each stop outlines, the tab that it needs, and what it says.
const STOPS: [(&str, Pane, &str); 5] = [
    (
        "program",
        Pane::Code,
        "This is a real program. Change anything, and it runs again as you type. The yellow line ran last.",
    ),
    ("graph", Pane::Graph, "Each command is a node, with an edge wherever one must wait. Click either to learn why."),
    ("memory", Pane::Memory, "Each device's memory fills and empties here. A buffer keeps one colour everywhere."),
    (
        "transport",
        Pane::Graph,
        "Step forwards and back with these, or the arrow keys. This strip says what just happened.",
    ),
    (
        "lessons",
        Pane::Graph,
        "Pick a lesson at the top, or change a policy under More. The data is real; the clock is simulated.",
    ),
];

#[derive(Clone, Copy, Default)]
pub struct Tour(RwSignal<Option<usize>>);

impl Tour {
    pub fn begin(self) {
        self.0.set(Some(0));
    }

    /// The part of the screen to outline.
    pub fn subject(self) -> Option<&'static str> {
        self.0.get().map(|stop| STOPS[stop].0)
    }
}

#[component]
pub fn TourCard() -> impl IntoView {
    let (Tour(stop), panes) = (expect_context(), expect_context::<Panes>());
    Effect::new(move |_| stop.get().map(|stop| panes.show(STOPS[stop].1)));
    let advance = move |_| stop.update(|stop| *stop = stop.map(|stop| stop + 1).filter(|&next| next < STOPS.len()));
    view! {
        <div class="speech" role="group" aria-label="Tour">
            <p class="sentence" aria-live="polite">{move || stop.get().map(|stop| STOPS[stop].2)}</p>
            <div class="speech-buttons">
                <button class="pill-button is-inviting" on:click=advance>
                    {move || if stop.get() == Some(STOPS.len() - 1) { "Done" } else { "Go on" }}
                </button>
                <IconButton glyph=Glyph::Close label="Close the tour" on:click=move |_| stop.set(None) />
            </div>
        </div>
    }
}
