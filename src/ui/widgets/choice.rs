//! Ways to pick one of a few things.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

/// A pill of buttons, one of them pressed.
#[component]
pub fn Segmented<T: Copy + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    options: Vec<(T, &'static str)>,
    value: RwSignal<T>,
) -> impl IntoView {
    let button = move |(option, text)| {
        view! {
            <button aria-pressed=move || (value.get() == option).to_string() on:click=move |_| value.set(option)>
                {text}
            </button>
        }
    };
    view! { <div class="segmented" role="group" aria-label=label>{options.into_iter().map(button).collect_view()}</div> }
}

/// A row of tabs, which the arrow keys move through. With the class `segmented` it looks like that control.
#[component]
pub fn Tabs<T: Copy + PartialEq + Send + Sync + 'static, Name: AsRef<str> + Clone + Send + Sync + 'static>(
    label: &'static str,
    #[prop(into)] options: Signal<Vec<(T, Name)>>,
    value: RwSignal<T>,
    #[prop(default = "tabs")] class: &'static str,
    /// A number to show after a tab's name, unless it is 0.
    #[prop(optional, into)]
    count: Option<Callback<T, usize>>,
) -> impl IntoView {
    let tab = move |(option, text): (T, Name)| {
        let is_selected = move || value.get() == option;
        let count = move || count.map(|count| count.run(option)).filter(|&count| count > 0);
        view! {
            <button
                role="tab"
                aria-selected=move || is_selected().to_string()
                tabindex=move || if is_selected() { "0" } else { "-1" }
                on:click=move |_| value.set(option)
                on:keydown=move_between_tabs
            >
                {text.as_ref().to_owned()}
                {move || count().map(|count| view! { " " <span class="count">{count}</span> })}
            </button>
        }
    };
    view! {
        <div class=class role="tablist" aria-label=label>
            <For each=move || options.get() key=|(_, text)| text.as_ref().to_owned() children=tab />
        </div>
    }
}

fn move_between_tabs(event: KeyboardEvent) {
    let tab = event_target::<HtmlElement>(&event);
    let Some(row) = tab.parent_element() else { return };
    let next = match event.key().as_str() {
        "ArrowRight" => tab.next_element_sibling().or(row.first_element_child()),
        "ArrowLeft" => tab.previous_element_sibling().or(row.last_element_child()),
        _ => return,
    };
    event.prevent_default();
    if let Some(next) = next.as_ref().and_then(JsCast::dyn_ref::<HtmlElement>) {
        next.click();
        next.focus().ok();
    }
}

#[component]
pub fn Switch(label: &'static str, value: RwSignal<bool>) -> impl IntoView {
    view! {
        <button
            class="switch"
            role="switch"
            aria-checked=move || value.get().to_string()
            on:click=move |_| value.update(|on| *on = !*on)
        >
            {label}
        </button>
    }
}
