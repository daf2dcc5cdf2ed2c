//! The bar along the top.

use super::backend::BackendBadge;
use super::look::{Form, Look};
use super::more::MoreMenu;
use crate::ui::AppState;
use crate::ui::exchange::{OpenInFull, ShareMenu};
use crate::ui::teaching::{Gallery, LanguageSwitch};
use leptos::prelude::*;

#[component]
pub fn TopBar(help: RwSignal<bool>) -> impl IntoView {
    let (app, look) = (expect_context::<AppState>(), expect_context::<Look>());
    view! {
        <header class="top-bar">
            <h1 class="brand">
                <span>"Dagscope"</span>
            </h1>
            {if app.is_embedded {
                view! { <strong class="embedded-title">{move || app.title()}</strong> }.into_any()
            } else {
                view! { <Gallery /> }.into_any()
            }}
            <LanguageSwitch />
            <BackendBadge />
            <div class="top-tools">
                <button class="button is-quiet present" on:click=move |_| look.toggle_presenting()>
                    {move || if look.form.get() == Form::Presenting { "Exit" } else { "Present" }}
                </button>
                {if app.is_embedded { view! { <OpenInFull /> }.into_any() } else { view! { <ShareMenu /> }.into_any() }}
                <MoreMenu help />
            </div>
        </header>
    }
}
