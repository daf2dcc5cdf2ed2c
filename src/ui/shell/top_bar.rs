//! The bar along the top.

use super::backend::BackendBadge;
use super::look::Look;
use super::policies::Policies;
use crate::ui::Desk;
use crate::ui::exchange::{ExportMenu, OpenInFull, ShareMenu};
use crate::ui::teaching::{Comparison, Gallery};
use crate::ui::widgets::{Glyph, IconButton};
use leptos::prelude::*;

#[component]
pub fn TopBar(look: Look, help: RwSignal<bool>) -> impl IntoView {
    let (desk, comparison) = (expect_context::<Desk>(), expect_context::<Comparison>());
    let title = move || desk.title();
    view! {
        <header class="top-bar">
            <h1 class="brand">
                <span>"Dagscope"</span>
            </h1>
            {if desk.is_embedded {
                view! { <strong class="embedded-title">{title}</strong> }.into_any()
            } else {
                view! { <Gallery /> }.into_any()
            }}
            <BackendBadge />
            <div class="top-tools">
                <Policies />
                <button
                    class="button is-quiet"
                    disabled=move || desk.has_import()
                    aria-pressed=move || comparison.is_on.get().to_string()
                    on:click=move |_| comparison.toggle()
                >
                    "Compare"
                </button>
                {if desk.is_embedded {
                    view! { <OpenInFull /> }.into_any()
                } else {
                    view! {
                        <ShareMenu />
                        <ExportMenu />
                    }
                    .into_any()
                }}
                <IconButton
                    glyph=Glyph::Present
                    label="Presenter mode"
                    attr:aria-pressed=move || look.is_presenting.get().to_string()
                    on:click=move |_| look.toggle_presenting()
                />
                <IconButton
                    glyph=Signal::derive(move || if look.is_dark.get() { Glyph::Sun } else { Glyph::Moon })
                    label=Signal::derive(move || if look.is_dark.get() { "Light theme" } else { "Dark theme" })
                    on:click=move |_| look.toggle_theme()
                />
                <IconButton glyph=Glyph::Help label="Help and keys" on:click=move |_| help.set(true) />
            </div>
        </header>
    }
}
