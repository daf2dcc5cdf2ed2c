//! The source of `linalg`, which opens below the program while the run is inside one of its routines.

use super::bindings::{self, CurrentLine, Marks};
use super::marks;
use crate::lang::LINALG;
use crate::ui::Playback;
use leptos::html;
use leptos::prelude::*;

#[component]
pub fn LibraryView(playback: Playback) -> impl IntoView {
    let line = Memo::new(move |_| playback.with_state(|state| state.statement()?.1.library_line));
    view! {
        <Show when=move || line.get().is_some()>
            <h2 class="library-title">"Inside " <code>"linalg"</code></h2>
            <LibrarySource line />
        </Show>
    }
}

#[component]
fn LibrarySource(line: Memo<Option<u32>>) -> impl IntoView {
    let marks = Memo::new(move |_| {
        let current = line.get().map(|line| CurrentLine { line, thread: None, active: true });
        Marks { current: current.into_iter().collect(), selected: Vec::new() }
    });
    let parent = NodeRef::<html::Div>::new();
    Effect::new(move |_| {
        let Some(parent) = parent.get() else { return };
        let code = StoredValue::new_local(bindings::Listing::new(&parent, "The linalg library", "dag"));
        code.read_value().load(LINALG);
        marks::follow_lines(code.get_value(), marks);
        on_cleanup(move || code.read_value().destroy());
    });
    view! { <div class="code library" node_ref=parent></div> }
}
