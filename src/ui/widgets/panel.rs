//! A titled region of the screen, which can fill the whole of it.

use super::{Glyph, IconButton};
use leptos::prelude::*;

/// The name of the panel that fills the screen, if one does.
#[derive(Clone, Copy, Default)]
pub struct Maximised(pub RwSignal<Option<&'static str>>);

/// `name` is its heading and its accessible name. `tools` go in the header, after the heading.
#[component]
pub fn Panel(
    name: &'static str,
    #[prop(optional)] class: &'static str,
    #[prop(optional, into)] tools: ViewFn,
    children: Children,
) -> impl IntoView {
    view! {
        <section class=format!("panel {class}") aria-label=name>
            <header class="panel-header">
                <h2>{name}</h2>
                {tools.run()}
                <Maximise name />
            </header>
            <div class="panel-body">{children()}</div>
        </section>
    }
}

/// The button that makes the `.panel` around it fill the screen.
#[component]
pub fn Maximise(name: &'static str) -> impl IntoView {
    let Maximised(maximised) = use_context().unwrap_or_default();
    let is_on = move || maximised.get() == Some(name);
    view! {
        <IconButton
            glyph=Signal::derive(move || if is_on() { Glyph::Shrink } else { Glyph::Expand })
            label=Signal::derive(move || if is_on() { "Restore panel" } else { "Maximise panel" })
            class:maximise=true
            class:is-maximised=is_on
            on:click=move |_| maximised.set((!is_on()).then_some(name))
        />
    }
}
