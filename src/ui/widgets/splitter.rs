//! A rule between two panels, which the pointer or the arrow keys can move.

use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent, PointerEvent};

const KEY_STEP: f64 = 24.0;
const SMALLEST: f64 = 80.0;

/// Where the panel that it sizes lies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
    Below,
}

/// Sets `--size`, in pixels, on the sibling at `side`. Until it is moved, the style sheet decides.
#[component]
pub fn Splitter(label: &'static str, side: Side) -> impl IntoView {
    let is_upright = matches!(side, Side::Left | Side::Right);
    let sizes_previous = side == Side::Left;
    let percent = RwSignal::new(25.0);
    let held_at = StoredValue::new(None);
    let extent =
        move |element: &Element| f64::from(if is_upright { element.client_width() } else { element.client_height() });
    let shift = move |rule: Element, pixels: f64| {
        let panel = if sizes_previous { rule.previous_element_sibling() } else { rule.next_element_sibling() }?;
        let screen = extent(&document().document_element()?);
        let size = (extent(&panel) + if sizes_previous { pixels } else { -pixels }).min(screen * 0.6).max(SMALLEST);
        percent.set((100.0 * size / screen).round());
        panel.set_attribute("style", &format!("--size: {size}px")).ok()
    };
    let position = move |event: &PointerEvent| f64::from(if is_upright { event.client_x() } else { event.client_y() });
    let grab = move |event: PointerEvent| {
        event.prevent_default();
        event_target::<Element>(&event).set_pointer_capture(event.pointer_id()).ok();
        held_at.set_value(Some(position(&event)));
    };
    let drag = move |event: PointerEvent| {
        if let Some(from) = held_at.get_value() {
            shift(event_target(&event), position(&event) - from);
            held_at.set_value(Some(position(&event)));
        }
    };
    let nudge = move |event: KeyboardEvent| {
        let pixels = match event.key().as_str() {
            "ArrowLeft" | "ArrowUp" => -KEY_STEP,
            "ArrowRight" | "ArrowDown" => KEY_STEP,
            _ => return,
        };
        event.prevent_default();
        shift(event_target(&event), pixels);
    };
    view! {
        <div
            class="splitter"
            role="separator"
            tabindex="0"
            aria-label=label
            aria-orientation=if is_upright { "vertical" } else { "horizontal" }
            aria-valuenow=percent
            on:pointerdown=grab
            on:pointermove=drag
            on:lostpointercapture=move |_| held_at.set_value(None)
            on:keydown=nudge
        />
    }
}
