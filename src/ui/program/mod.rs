//! The left column: the editor and its other tabs, and the run's output and findings.

mod bindings;
mod editor;
mod library;
mod listing;
mod marks;
mod results;

pub use results::Results;

use super::Desk;
use super::widgets::{Maximise, Tabs};
use crate::worker::{Listing, Listings};
use editor::ProgramEditor;
use leptos::prelude::*;
use library::LibraryView;
use listing::ListingView;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Program,
    Wgsl,
    Sycl,
    Hip,
}

#[component]
pub fn ProgramPanel() -> impl IntoView {
    let desk = expect_context::<Desk>();
    let tab = RwSignal::new(Tab::Program);
    let tabs = vec![(Tab::Program, "Program"), (Tab::Wgsl, "WGSL"), (Tab::Sycl, "SYCL"), (Tab::Hip, "HIP")];
    let is_imported = Memo::new(move |_| desk.has_import());
    let hides_notes = RwSignal::new(true);
    let has_notes = move || desk.notes.with(|notes| !notes.narration.is_empty() || !notes.introduction.is_empty());
    let listing = move || {
        let (label, dialect, pick): (_, _, fn(&Listings) -> &Listing) = match tab.get() {
            Tab::Program => return None,
            Tab::Wgsl => ("Generated WGSL", "wgsl", |listings| &listings.wgsl),
            Tab::Sycl => ("Host calls in SYCL", "cpp", |listings| &listings.sycl),
            Tab::Hip => ("Host calls in HIP", "cpp", |listings| &listings.hip),
        };
        Some(view! { <ListingView label dialect pick /> })
    };
    view! {
        <section class="panel program" aria-label="Source">
            <header class="panel-header">
                <Tabs label="Form of the program" options=tabs value=tab />
                <button
                    class="notes-toggle icon-button"
                    aria-label="Show the lesson's comments"
                    title="Show the lesson's comments"
                    aria-pressed=move || (!hides_notes.get()).to_string()
                    hidden=move || tab.get() != Tab::Program || !has_notes()
                    on:click=move |_| hides_notes.update(|hides| *hides = !*hides)
                >
                    "///"
                </button>
                <Maximise />
            </header>
            <div class="code" hidden=move || tab.get() != Tab::Program || is_imported.get()>
                <ProgramEditor hides_notes />
            </div>
            <Show when=move || is_imported.get() fallback=listing>
                <div class="imported">
                    <h2>"Graph dumps from DPC++"</h2>
                    <p>"Each step by statement is one file of the series."</p>
                    <p class="muted">{move || desk.recorder.playback.history.read().source().lacks()}</p>
                    <button class="button" on:click=move |_| desk.leave_import()>"Return to my program"</button>
                </div>
            </Show>
            <LibraryView playback=desk.recorder.playback />
        </section>
    }
}
