//! The read-only tab of generated WGSL, whose marks follow the program's.

use super::bindings::{self, CurrentLine, Marks};
use super::marks;
use crate::ui::AppState;
use leptos::html;
use leptos::prelude::*;

#[component]
pub fn WgslView() -> impl IntoView {
    let recorder = expect_context::<AppState>().recorder;
    let listing = Memo::new(move |_| recorder.listings.read().wgsl.clone());
    let marks = Memo::new(move |_| {
        let (Marks { current, selected }, listing) = (marks::at_cursor(recorder.playback, None), listing.read());
        let spread = |mark: CurrentLine| listing.lines_for(mark.line).map(move |line| CurrentLine { line, ..mark });
        Marks {
            current: current.into_iter().flat_map(spread).collect(),
            selected: selected.into_iter().flat_map(|line| listing.lines_for(line)).collect(),
        }
    });
    let parent = NodeRef::<html::Div>::new();
    Effect::new(move |_| {
        let Some(parent) = parent.get() else { return };
        let code = StoredValue::new_local(bindings::Listing::new(&parent, "Generated WGSL", "wgsl"));
        let text = &listing.read().text;
        code.read_value().load(if text.is_empty() { "// This appears once the program has been run." } else { text });
        marks::follow(code.get_value(), marks, recorder.playback);
        on_cleanup(move || code.read_value().destroy());
    });
    view! { <div class="code" node_ref=parent></div> }
}
