//! The three columns: the program, the pictures, and the memory with the inspector.

use super::look::{Form, Look};
use super::panes::{Pane, Panes};
use crate::ui::AppState;
use crate::ui::graph::GraphPanel;
use crate::ui::inspector::Inspector;
use crate::ui::launch::{LaunchFigures, LaunchPanel};
use crate::ui::memory::MemoryPanel;
use crate::ui::program::{ProgramPanel, Results};
use crate::ui::recording::RecordedMemory;
use crate::ui::strip::Voice;
use crate::ui::teaching::{CompareView, Comparison};
use crate::ui::timeline::TimelinePanel;
use crate::ui::trace::TracePanel;
use crate::ui::widgets::{Glyph, IconButton, Maximise, Side, Splitter, Tabs};
use leptos::prelude::*;

#[component]
pub fn MainPanels() -> impl IntoView {
    let playback = expect_context::<AppState>().recorder.playback;
    let (panes, look, is_comparing) =
        (expect_context::<Panes>(), expect_context::<Look>(), expect_context::<Comparison>().is_on);
    let has_memory = Memo::new(move |_| !panes.offered.read().contains(&Pane::Memory) && !is_comparing.get());
    // A click in the code is for typing, and must not take room from it on a small screen.
    let is_typing = move || look.form.get() == Form::Phone && panes.upper.get() == Pane::Code;
    let has_inspector = Memo::new(move |_| playback.selection.read().is_some() && !is_typing());
    view! {
        <div class="columns" class:shows-code=move || panes.upper.get() == Pane::Code>
            <div class="column is-program">
                <ProgramPanel />
                <Splitter label="Height of the output" side=Side::Below />
                <Results />
            </div>
            <Splitter label="Width of the left column" side=Side::Left />
            <div class="column is-middle">
                <PaneView pane=panes.upper label="Panels" />
                <Show when=move || panes.is_split()>
                    <Splitter label="Height of the second panel" side=Side::Below />
                    <PaneView pane=panes.lower label="Second panel" />
                </Show>
            </div>
            <Show when=move || has_memory.get() || has_inspector.get()>
                <Splitter label="Width of the right column" side=Side::Right />
                <div class="column is-detail">
                    <Show when=move || has_memory.get() && panes.shows(Pane::Launch) && !has_inspector.get()>
                        <LaunchFigures playback />
                    </Show>
                    <Show when=move || has_memory.get()>
                        <MemoryPanel playback />
                    </Show>
                    <Show when=move || has_inspector.get()>
                        <Inspector playback />
                    </Show>
                </div>
            </Show>
        </div>
    }
}

#[component]
fn PaneView(pane: RwSignal<Pane>, label: &'static str) -> impl IntoView {
    let playback = expect_context::<AppState>().recorder.playback;
    let (panes, is_comparing) = (expect_context::<Panes>(), expect_context::<Comparison>().is_on);
    let named = expect_context::<Voice>().named;
    let tabs = Signal::derive(move || {
        panes.offered.get().into_iter().map(|pane| (pane, <&str>::from(pane))).collect::<Vec<_>>()
    });
    let has_figures = Signal::derive(move || panes.offered.read().contains(&Pane::Memory) || is_comparing.get());
    let shown = Memo::new(move |_| pane.get());
    let contents = move || match shown.get() {
        Pane::Code => ().into_any(),
        Pane::Graph if is_comparing.get() => view! { <CompareView /> }.into_any(),
        Pane::Graph => view! { <GraphPanel playback kind=panes.graph named /> }.into_any(),
        Pane::Timeline => view! { <TimelinePanel playback /> }.into_any(),
        Pane::Launch => view! { <LaunchPanel playback has_figures /> }.into_any(),
        Pane::Trace => view! { <TracePanel playback /> }.into_any(),
        Pane::Memory => view! { <RecordedMemory playback /> }.into_any(),
    };
    let is_upper = pane == panes.upper;
    view! {
        <div class="panel pane">
            <header class="panel-header">
                <Tabs label options=tabs value=pane />
                <Show when=move || panes.can_split() && is_upper != panes.is_split()>
                    <IconButton
                        glyph=if is_upper { Glyph::Split } else { Glyph::Close }
                        label=if is_upper { "Show a second panel" } else { "Close the second panel" }
                        on:click=move |_| panes.toggle_split()
                    />
                </Show>
                <Maximise />
            </header>
            {contents}
        </div>
    }
}
