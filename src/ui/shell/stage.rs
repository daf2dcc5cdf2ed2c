//! The three columns: program, graph and memory. On a phone they are tabs.

use crate::ui::Desk;
use crate::ui::graph::GraphPanel;
use crate::ui::inspector::Inspector;
use crate::ui::memory::MemoryPanel;
use crate::ui::program::{ProgramPanel, Results};
use crate::ui::teaching::{CompareView, Comparison, Guide, TourCard};
use crate::ui::widgets::{Side, Splitter, Tabs};
use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Column {
    Program,
    Graph,
    Memory,
}

#[component]
pub fn Stage() -> impl IntoView {
    let playback = expect_context::<Desk>().recorder.playback;
    let is_comparing = expect_context::<Comparison>().is_on;
    let column = RwSignal::new(Column::Graph);
    let columns = vec![(Column::Program, "Code"), (Column::Graph, "Graph"), (Column::Memory, "Devices")];
    let graph = move || view! { <GraphPanel playback /> };
    view! {
        <Tabs label="Panels" class="segmented phone-tabs" options=columns value=column />
        <div class="stage" class:is-comparing=is_comparing data-column=move || column.get().to_string()>
            <div class="column is-program">
                <ProgramPanel />
                <Splitter label="Height of the output" side=Side::Below />
                <Results />
                <TourCard />
            </div>
            <Splitter label="Width of the left column" side=Side::Left />
            <div class="column is-graph">
                <Show when=move || is_comparing.get() fallback=graph>
                    <CompareView />
                </Show>
                <Guide />
            </div>
            <Splitter label="Width of the right column" side=Side::Right />
            <div class="column is-memory">
                <MemoryPanel playback />
                <Splitter label="Height of the inspector" side=Side::Below />
                <div class="inspector-slot"><Inspector playback /></div>
            </div>
        </div>
    }
}
