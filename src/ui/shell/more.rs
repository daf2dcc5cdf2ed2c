//! The menu that holds the rarer controls.

use super::look::Look;
use super::panes::Panes;
use super::policies::Policies;
use crate::import::WhatIf;
use crate::ui::AppState;
use crate::ui::exchange::ExportList;
use crate::ui::machine::MachineDialog;
use crate::ui::recording::Imports;
use crate::ui::teaching::Comparison;
use crate::ui::widgets::{Glyph, Icon, Menu};
use leptos::html;
use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Page {
    List,
    Policies,
    Export,
}

#[component]
pub fn MoreMenu(help: RwSignal<bool>) -> impl IntoView {
    let (app, look) = (expect_context::<AppState>(), expect_context::<Look>());
    let (comparison, panes) = (expect_context::<Comparison>(), expect_context::<Panes>());
    let (open, page, devices) = (RwSignal::new(false), RwSignal::new(Page::List), RwSignal::new(false));
    Effect::new(move |_| page.maybe_update(|page| !open.get() && std::mem::replace(page, Page::List) != Page::List));
    let imports = expect_context::<Imports>();
    let compare = move || {
        if imports.is_comparing() {
            imports.stop_comparing();
        } else if imports.can_replay() {
            imports.compare(WhatIf { allocator_conf: Some(WhatIf::USUAL_CURE.into()), capacity: None });
        } else {
            comparison.toggle();
            panes.show_runtime_graph();
        }
    };
    let closing = move |act: &dyn Fn()| {
        open.set(false);
        act();
    };
    let list = move || {
        let has_program = !app.has_import();
        let comparing = if comparison.is_on.get() || imports.is_comparing() { "Stop comparing" } else { "Compare" };
        let theme = if look.is_dark.get() { "Light theme" } else { "Dark theme" };
        view! {
            <Item name="Policies" hint="Cleanup, allocator and schedule" is_on=has_program on:click=move |_| page.set(Page::Policies) />
            <Item name=comparing hint="Two runs side by side" is_on=has_program || imports.can_replay() on:click=move |_| closing(&compare) />
            <Item name="Edit devices" hint="Their number, memory and targets" is_on=has_program on:click=move |_| closing(&|| devices.set(true)) />
            <Item name="Export" hint="Pictures, a trace or the whole run" is_on=!app.is_embedded on:click=move |_| page.set(Page::Export) />
            <Item name=theme on:click=move |_| closing(&|| look.toggle_theme()) />
            <Item name="Help" hint="The manual, the keys and the glossary" on:click=move |_| closing(&|| help.set(true)) />
        }
    };
    let contents = move || match page.get() {
        Page::List => list().into_any(),
        Page::Policies => view! { <Heading name="Policies" page /> <Policies /> }.into_any(),
        Page::Export => view! { <Heading name="Export" page /> <ExportList open /> }.into_any(),
    };
    // A policy that is set here beats the program's own, which must not go unseen.
    let overridden = move || {
        let overrides = Some(app.overrides.get()).filter(|_| !app.has_import())?;
        let (name, value) = overrides.iter().next()?;
        let others = if overrides.len() > 1 { format!(" +{}", overrides.len() - 1) } else { String::new() };
        let show = move |_| {
            page.set(Page::Policies);
            open.set(true);
        };
        Some(
            view! { <button class="overrides" title="Policies" on:click=show>{format!("{name}: {value}{others}")}</button> },
        )
    };
    view! {
        {overridden}
        <Menu class="more" face=|| view! { "More" <Icon glyph=Glyph::Down /> } open>{contents}</Menu>
        <MachineDialog open=devices />
    }
}

#[component]
fn Item(
    name: &'static str,
    #[prop(optional)] hint: &'static str,
    #[prop(default = true)] is_on: bool,
) -> impl IntoView {
    view! {
        <button class="menu-item" disabled=!is_on>
            <strong>{name}</strong>
            " "
            <span class="hint">{hint}</span>
        </button>
    }
}

/// The heading of a page of the menu. It takes the focus, as the item that opened the page is no longer shown.
#[component]
fn Heading(name: &'static str, page: RwSignal<Page>) -> impl IntoView {
    let back = NodeRef::<html::Button>::new();
    back.on_load(|back| back.focus().unwrap_or_default());
    view! {
        <div class="menu-heading">
            <button class="icon-button" aria-label="Back to the menu" node_ref=back on:click=move |_| page.set(Page::List)>
                <Icon glyph=Glyph::Left />
            </button>
            <h2>{name}</h2>
        </div>
    }
}
