//! Says what is selected and why it is as it is.

use super::Playback;
use super::data::DataView;
use super::widgets::{Glyph, IconButton, Spoken};
use crate::view::Selection;
use crate::view::details::{Details, Note, Row, details};
use leptos::prelude::*;

#[component]
pub fn Inspector(playback: Playback) -> impl IntoView {
    let shown = Memo::new(move |_| playback.with_state(|state| details(state, playback.selection.get()?)));
    let memory = Memo::new(move |_| {
        let selection = playback.selection.get().filter(|selection| !matches!(selection, Selection::Edge { .. }))?;
        playback.with_state(|state| selection.memory(state).filter(|_| state.history().source().knows_lines()))
    });
    let heading = move || match shown.get() {
        Some(Details { title, subtitle, .. }) => view! {
            <h2><Spoken sentence=title /></h2>
            <span class="muted">{subtitle}</span>
        }
        .into_any(),
        None => view! { <h2>"No longer on record"</h2> }.into_any(),
    };
    view! {
        <section class="inspector" aria-label="Inspector" tabindex="0">
            <div class="inspector-heading">
                {heading}
                <IconButton glyph=Glyph::Close label="Close the inspector" on:click=move |_| playback.selection.set(None) />
            </div>
            {move || memory.get().map(|memory| view! { <DataView playback memory /> })}
            {move || shown.get().map(|details| body(playback, details))}
        </section>
    }
}

fn body(playback: Playback, Details { note, rows, paragraphs, code, .. }: Details) -> impl IntoView {
    let note = note.map(|Note { heading, body, is_fault }| {
        view! {
            <div class="inspector-note" class:is-fault=is_fault>
                <h3><Spoken sentence=heading /></h3>
                <p><Spoken sentence=body /></p>
            </div>
        }
    });
    let row = move |Row { name, subject, remark, selects }| {
        let subject = view! { <Spoken sentence=subject.without_terms() /> };
        let subject = match selects {
            Some(selection) => {
                view! { <button on:click=move |_| playback.select(selection)>{subject}</button> }.into_any()
            }
            None => view! { <span>{subject}</span> }.into_any(),
        };
        view! {
            <div>
                <dt>{name}</dt>
                <dd>{subject} " " <span class="remark"><Spoken sentence=remark /></span></dd>
            </div>
        }
    };
    view! {
        {note}
        <dl>{rows.into_iter().map(row).collect_view()}</dl>
        {paragraphs.into_iter().map(|sentence| view! { <p><Spoken sentence /></p> }).collect_view()}
        {code.map(|(heading, text)| view! { <h3>{heading}</h3><pre>{text}</pre> })}
    }
}
