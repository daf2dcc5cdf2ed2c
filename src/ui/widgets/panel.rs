//! A titled region of the screen, which can fill the whole of it.

use super::{Glyph, IconButton};
use leptos::prelude::*;

/// What tells a panel from its twin, where two runs stand side by side.
#[derive(Clone, Copy)]
pub struct Twin(pub &'static str);

/// `name` is its heading and its accessible name. `tools` go in the header, after the heading.
#[component]
pub fn Panel(
    name: &'static str,
    #[prop(optional)] class: &'static str,
    #[prop(optional, into)] tools: ViewFn,
    children: Children,
) -> impl IntoView {
    let label = use_context().map_or(name.into(), |Twin(twin)| format!("{name} {twin}"));
    view! {
        <section class=format!("panel {class}") aria-label=label>
            <header class="panel-header">
                <h2>{name}</h2>
                {tools.run()}
                <Maximise />
            </header>
            <div class="panel-body">{children()}</div>
        </section>
    }
}

/// The button that makes the `.panel` around it cover all three columns.
#[component]
pub fn Maximise() -> impl IntoView {
    let is_on = RwSignal::new(false);
    let escape = window_event_listener(leptos::ev::keydown, move |event| {
        if event.key() == "Escape" && !event.default_prevented() {
            is_on.set(false);
        }
    });
    on_cleanup(move || escape.remove());
    view! {
        <span class="maximise" class:is-maximised=is_on>
            <IconButton
                glyph=Signal::derive(move || if is_on.get() { Glyph::Shrink } else { Glyph::Expand })
                label=Signal::derive(move || if is_on.get() { "Restore panel" } else { "Maximise panel" })
                on:click=move |_| is_on.update(|on| *on = !*on)
            />
        </span>
    }
}
