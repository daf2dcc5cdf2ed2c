//! The left column: an editor for each file, the generated WGSL, and the run's output and findings.

mod bindings;
mod editor;
mod files;
mod library;
mod listing;
mod marks;
mod results;

pub use results::Results;

use super::AppState;
use super::compiler::{self, Activity};
use super::recording::RecordingPanel;
use super::widgets::{Maximise, Tabs};
use crate::model::{FileName, Severity};
use editor::ProgramEditor;
use files::FilesButton;
use leptos::prelude::*;
use library::LibraryView;
use listing::WgslView;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    /// None for the main one.
    File(Option<FileName>),
    Wgsl,
}

const MAIN: Tab = Tab::File(None);

#[component]
pub fn ProgramPanel() -> impl IntoView {
    let app = expect_context::<AppState>();
    let tab = RwSignal::new(MAIN);
    let others = Memo::new(move |_| Vec::from_iter(app.others.read().iter().map(|file| FileName::new(&file.name))));
    let tabs = Memo::new(move |_| match app.main_name() {
        None => vec![(MAIN, "Program".into()), (Tab::Wgsl, "WGSL".into())],
        Some(main) => {
            let others = others.get().into_iter().map(|file| (Tab::File(Some(file)), file.text().to_string()));
            [(MAIN, main)].into_iter().chain(others).collect()
        }
    });
    follow_the_run(app, tab, tabs);
    let errors = Callback::new(move |tab| {
        let problems = app.recorder.problems.read();
        let is_its = |problem: &&crate::worker::Problem| {
            Tab::File(problem.finding.line.file) == tab && problem.finding.code.severity() == Severity::Error
        };
        if others.read().is_empty() { 0 } else { problems.iter().filter(is_its).count() }
    });
    let is_imported = Memo::new(move |_| app.has_import());
    let hides_notes = RwSignal::new(true);
    let has_notes = move || app.notes.with(|notes| !notes.narration.is_empty() || !notes.introduction.is_empty());
    let editor = move |file: Option<FileName>| {
        view! {
            <div class="code" hidden=move || tab.get() != Tab::File(file) || is_imported.get()>
                <ProgramEditor file hides_notes />
            </div>
        }
    };
    let wgsl = move || (tab.get() == Tab::Wgsl).then(|| view! { <WgslView /> });
    view! {
        <section class="panel program" aria-label="Source">
            <header class="panel-header" hidden=is_imported>
                <Tabs label="Form of the program" class="tabs file-tabs" options=tabs value=tab count=errors />
                <Show when=move || app.language.get().is_some() && !is_imported.get()>
                    <FilesButton added=Callback::new(move |file| tab.set(Tab::File(Some(file)))) />
                </Show>
                <span class="compiling">{move || (compiler::activity() == Activity::Compiling).then_some("Compiling…")}</span>
                <button
                    class="notes-toggle icon-button"
                    aria-label="Show the lesson's comments"
                    title="Show the lesson's comments"
                    aria-pressed=move || (!hides_notes.get()).to_string()
                    hidden=move || tab.get() != MAIN || !has_notes()
                    on:click=move |_| hides_notes.update(|hides| *hides = !*hides)
                >
                    "///"
                </button>
                <Maximise />
            </header>
            <Download />
            {editor(None)}
            <For each=move || others.get() key=|&file| file children=move |file| editor(Some(file)) />
            <Show when=move || is_imported.get() fallback=wgsl>
                <RecordingPanel />
            </Show>
            <LibraryView playback=app.recorder.playback />
        </section>
    }
}

/// Shows the file that a step or a selection leads to. A new run never takes the user from the file being edited.
fn follow_the_run(app: AppState, tab: RwSignal<Tab>, tabs: Memo<Vec<(Tab, String)>>) {
    let playback = app.recorder.playback;
    let show = move |file: Option<Option<FileName>>| {
        if let Some(file) = file.filter(|_| tab.get_untracked() != Tab::Wgsl) {
            tab.set(Tab::File(file));
        }
    };
    let is_typing = || document().active_element().is_some_and(|element| element.class_list().contains("cm-content"));
    Effect::new(move |_| {
        let line = playback.with_state(|state| Some(state.statement()?.1.line));
        show(line.filter(|line| line.is_known() && !is_typing()).map(|line| line.file));
    });
    let selected = Memo::new(move |_| playback.selected_lines.read().first().copied());
    Effect::new(move |_| show(selected.get().map(|line| line.file)));
    Effect::new(move |_| {
        app.opened.track();
        show(Some(None));
    });
    Effect::new(move |_| {
        if tabs.read().iter().all(|(known, _)| *known != tab.get()) {
            tab.set(MAIN);
        }
    });
}

#[component]
fn Download() -> impl IntoView {
    let bytes = Memo::new(move |_| match compiler::activity() {
        Activity::Fetching { done, total } => Some((done, total)),
        _ => None,
    });
    let megabytes =
        move || bytes.get().map(|(done, total)| format!("{} of {} MB", done / 1_000_000, total.div_ceil(1_000_000)));
    view! {
        <Show when=move || bytes.get().is_some()>
            <label class="download">
                <span>"Fetching the C++ compiler, once: " {megabytes}</span>
                <progress max=move || bytes.get().map(|(_, total)| total) value=move || bytes.get().map(|(done, _)| done) />
            </label>
        </Show>
    }
}
