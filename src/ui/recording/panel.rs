//! What stands in the editor's place while imported files are on show.

use super::Imports;
use super::what_if::WhatIfForm;
use crate::lesson::snapshot as lesson;
use crate::log::Source;
use crate::ui::AppState;
use crate::ui::stepper::Stepper;
use crate::ui::widgets::Spoken;
use crate::view::overview::{Section, Share, overview};
use leptos::prelude::*;

#[component]
pub fn RecordingPanel() -> impl IntoView {
    let (app, imports) = (expect_context::<AppState>(), expect_context::<Imports>());
    let playback = app.recorder.playback;
    let contents = move || {
        playback.generation.track();
        let history = playback.history.read_untracked();
        let (source, is_lesson) = (history.source(), imports.is_lesson());
        let notes = history.recording().map(|recording| recording.notes.clone()).unwrap_or_default();
        // The lesson reaches these figures step by step, so the summary would give them away.
        let sections = if is_lesson { Vec::new() } else { overview(&history) };
        view! {
            {is_lesson.then(|| view! { <Script /> })}
            {(source == Source::DpcppDumps).then(|| view! { <p>"Each step by statement is one file of the series."</p> })}
            {(source == Source::MemorySnapshot).then(|| view! { <WhatIfForm /> })}
            {sections.into_iter().map(|section| view! { <SectionView section /> }).collect_view()}
            {notes.into_iter().map(|note| view! { <p class="hint">{note.replace('`', "")}</p> }).collect_view()}
            <p class="hint">{source.lacks()}</p>
        }
    };
    let heading = move || match playback.history.read().source() {
        Source::DpcppDumps => "Graph dumps from DPC++".into(),
        source => source.to_string(),
    };
    let leave = move |_| {
        if imports.is_lesson() {
            app.set_address("");
        }
        app.leave_import();
    };
    view! {
        <div class="imported" role="group" aria-label="Imported file" tabindex="0">
            <h2>{heading}</h2>
            {contents}
            <button class="button" on:click=leave>"Return to my program"</button>
        </div>
    }
}

#[component]
fn SectionView(section: Section) -> impl IntoView {
    let (playback, stepper) = (expect_context::<AppState>().recorder.playback, expect_context::<Stepper>());
    let Section { heading, text, shares, step } = section;
    let row = move |Share { label, figure, fraction, leads_to }| {
        let (share, label) = (format!("--share: {fraction:.4}"), label.without_terms());
        let face = view! { <strong>{figure}</strong> " " <span><Spoken sentence=label /></span> };
        match leads_to {
            Some((step, selection)) => {
                let show = move |_| {
                    stepper.go_to(step);
                    playback.select(selection);
                };
                view! { <li><button class="share-row" style=share on:click=show>{face}</button></li> }.into_any()
            }
            None => view! { <li><div class="share-row" style=share>{face}</div></li> }.into_any(),
        }
    };
    let go = step.map(|step| {
        let label = format!("Go there: {heading}");
        view! { <button class="button is-quiet" aria-label=label on:click=move |_| stepper.go_to(step)>"Go there"</button> }
    });
    view! {
        <section class="overview">
            <header><h3>{heading}</h3> {go}</header>
            <p><Spoken sentence=text /></p>
            <ul>{shares.into_iter().map(row).collect_view()}</ul>
        </section>
    }
}

/// The lesson's Python, with the line that made the latest request marked.
#[component]
fn Script() -> impl IntoView {
    let playback = expect_context::<AppState>().recorder.playback;
    let current = Memo::new(move |_| playback.with_state(lesson::current_line));
    let line = move |(index, text): (usize, &'static str)| {
        view! { <code class:is-current=move || current.get() == Some(index)>{text}</code> }
    };
    view! { <div class="script">{lesson::lines().enumerate().map(line).collect_view()}</div> }
}
