//! What opens over the screen. Contents exist only while they are open.

use super::{Glyph, IconButton};
use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

/// Follows `open`, but first takes the focus from a field inside `whole`. A field reports its edit only on losing the
/// focus, and by then its handlers must still be there.
fn shown_while(open: RwSignal<bool>, whole: impl Fn() -> Option<Element> + 'static) -> ReadSignal<bool> {
    let (is_shown, set_shown) = signal(open.get_untracked());
    let follow = move |&is_open: &bool, _: Option<&bool>, _| {
        let field = whole().and_then(|whole| whole.query_selector("input:focus, textarea:focus").ok()?);
        field.filter(|_| !is_open).map(|field| field.unchecked_into::<HtmlElement>().blur());
        set_shown.set(is_open);
    };
    Effect::watch(move || open.get(), follow, true);
    is_shown
}

/// A button with a sheet that hangs from it. The rest of the screen stays live.
#[component]
pub fn Menu(
    #[prop(optional)] class: &'static str,
    /// The button's accessible name, if its face has no words.
    #[prop(optional)]
    label: Option<&'static str>,
    #[prop(into)] face: ViewFn,
    #[prop(default = RwSignal::new(false))] open: RwSignal<bool>,
    children: ChildrenFn,
) -> impl IntoView {
    let (whole, button) = (NodeRef::<html::Div>::new(), NodeRef::<html::Button>::new());
    let is_shown = shown_while(open, move || whole.get_untracked().map(Into::into));
    let close_from_outside = move |event: web_sys::Event| {
        let target = event.target().and_then(|target| target.dyn_into::<web_sys::Node>().ok());
        if open.get_untracked() && whole.get_untracked().is_some_and(|whole| !whole.contains(target.as_ref())) {
            open.set(false);
        }
    };
    let listeners = ["pointerdown", "focusin"].map(|name| window_event_listener_untyped(name, close_from_outside));
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
    let close_on_escape = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Escape" && open.get() {
            event.prevent_default();
            open.set(false);
            button.get().map(|button| button.focus());
        }
    };
    view! {
        <div class=format!("menu {class}") node_ref=whole on:keydown=close_on_escape>
            <button
                class="button is-quiet"
                node_ref=button
                aria-label=label
                title=label
                aria-expanded=move || open.get().to_string()
                on:click=move |_| open.update(|open| *open = !*open)
            >
                {face.run()}
            </button>
            <Show when=move || is_shown.get()>
                <div class="menu-sheet">{children()}</div>
            </Show>
        </div>
    }
}

#[component]
pub fn Dialog(
    title: &'static str,
    #[prop(optional)] class: &'static str,
    open: RwSignal<bool>,
    children: ChildrenFn,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    let is_shown = shown_while(open, move || dialog.get_untracked().map(Into::into));
    Effect::new(move |_| match dialog.get() {
        Some(dialog) if is_shown.get() => dialog.show_modal().unwrap_or_default(),
        Some(dialog) => dialog.close(),
        None => {}
    });
    // Its contents fill it, so a press on the dialog itself is one on the backdrop.
    let close_on_backdrop = move |event: web_sys::PointerEvent| {
        if event.target() == dialog.get().map(JsCast::unchecked_into) {
            open.set(false);
        }
    };
    view! {
        <dialog
            class=format!("dialog {class}")
            aria-label=title
            node_ref=dialog
            on:close=move |_| open.set(false)
            on:pointerdown=close_on_backdrop
        >
            <div class="dialog-heading">
                <h2>{title}</h2>
                <IconButton glyph=Glyph::Close label="Close" on:click=move |_| open.set(false) />
            </div>
            <Show when=move || is_shown.get()>
                <div class="dialog-body" tabindex="0">{children()}</div>
            </Show>
        </dialog>
    }
}
