//! Running text, with names in their colours and the glossary on hover.

use crate::analysis::{Sentence, Span, Style};
use crate::lesson::{Piece, Term, pieces};
use crate::ui::Playback;
use leptos::prelude::*;
use web_sys::HtmlElement;

/// A lesson's own words.
#[component]
pub fn Prose(text: String, playback: Playback) -> impl IntoView {
    let history = playback.history.read_untracked();
    let piece = |piece| match piece {
        Piece::Text(text) => text.to_owned().into_any(),
        Piece::Code(code) => match history.colour_of_name(code) {
            Some(colour) => buffer_name(code.to_owned(), colour),
            None => view! { <code>{code.to_owned()}</code> }.into_any(),
        },
        Piece::Term(word, term) => explained(word.into(), term),
    };
    pieces(&text).into_iter().map(piece).collect_view()
}

/// The runtime's words.
#[component]
pub fn Spoken(sentence: Sentence) -> impl IntoView {
    let span = |Span { text, style }| match style {
        Style::Plain => text.into_any(),
        Style::Strong => view! { <strong>{text}</strong> }.into_any(),
        Style::Highlight => view! { <mark>{text}</mark> }.into_any(),
        Style::Code => view! { <code>{text}</code> }.into_any(),
        Style::Memory { colour, .. } => buffer_name(text, colour),
        Style::Term => match Term::named(&text) {
            Some(term) => explained(text, term),
            None => text.into_any(),
        },
    };
    sentence.spans.into_iter().map(span).collect_view()
}

fn buffer_name(name: String, colour: u32) -> AnyView {
    view! { <span class="buffer-name" style=format!("--buffer: var(--buffer-{colour})")>{name}</span> }.into_any()
}

/// The style sheet draws the meaning, so that it is no part of the text. It is fixed to the window, which no scrolling
/// panel can clip, and so it must be told where its word is.
fn explained(word: String, term: &'static Term) -> AnyView {
    let place = |word: HtmlElement| {
        let bounds = word.get_bounding_client_rect();
        word.set_attribute("style", &format!("--x: {}px; --y: {}px", bounds.left(), bounds.top())).ok();
    };
    view! {
        <span
            class="term"
            tabindex="0"
            data-meaning=term.meaning
            on:pointerenter=move |event| place(event_target(&event))
            on:focus=move |event| place(event_target(&event))
        >
            {word}
        </span>
    }
    .into_any()
}
