//! What the panels need to show the pictures of `view`.

use crate::ui::Playback;
use crate::view::Selection;
use crate::view::draw::{Picture, Point, point};
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, ResizeObserver};

/// The pixels in a rem at the usual size of type. Pictures grow with the rem, as in presenter mode.
pub const REM: f64 = 16.0;

/// Without a `label` it is decoration.
#[component]
pub fn Drawing(
    #[prop(into)] picture: Signal<Picture>,
    #[prop(optional, into)] label: Option<Signal<String>>,
) -> impl IntoView {
    let size = Memo::new(move |_| picture.with(|picture| (picture.width, picture.height)));
    view! {
        <svg
            class="drawing"
            role=label.map(|_| "img")
            aria-label=move || label.map(|label| label.get())
            aria-hidden=label.is_none().then_some("true")
            viewBox=move || format!("0 0 {} {}", size.get().0, size.get().1)
            style=move || format!("width: {}rem; height: {}rem", size.get().0 / REM, size.get().1 / REM)
            inner_html=move || picture.read().markup.clone()
        />
    }
}

/// What the shape under a click stands for.
pub fn clicked(event: &Event) -> Option<Selection> {
    let shape = event.target()?.dyn_into::<Element>().ok()?.closest("[data-selects]").ok()??;
    shape.get_attribute("data-selects")?.parse().ok()
}

/// The screen's pixels to one of a picture's.
pub fn type_scale() -> f64 {
    let style = document().document_element().and_then(|root| window().get_computed_style(&root).ok()?);
    let size =
        style.and_then(|style| style.get_property_value("font-size").ok()?.strip_suffix("px")?.parse::<f64>().ok());
    size.map_or(1.0, |size| size / REM)
}

/// An element's inner size, in a picture's pixels. It is zero while the element is hidden.
pub fn inner_size(element: NodeRef<Div>) -> Signal<Point> {
    let size = RwSignal::new(Point::default());
    let measure = move || {
        let Some(element) = element.try_get_untracked().flatten() else { return };
        let (width, height, scale) =
            (f64::from(element.client_width()), f64::from(element.client_height()), type_scale());
        let measured = point((width / scale).floor(), (height / scale).floor());
        size.try_maybe_update(|size| (std::mem::replace(size, measured) != measured, ()));
    };
    // A change of size made while observers are being told would be reported as an error.
    let on_resize = Closure::<dyn Fn()>::new(move || request_animation_frame(measure)).into_js_value();
    let observer = StoredValue::new_local(ResizeObserver::new(on_resize.unchecked_ref()).ok());
    element.on_load(move |element| {
        observer.read_value().iter().for_each(|observer| observer.observe(&element));
        measure();
    });
    on_cleanup(move || observer.read_value().iter().for_each(ResizeObserver::disconnect));
    size.into()
}

/// A cache that serves one run. It starts afresh when another begins.
pub struct PerRun<T: 'static> {
    playback: Playback,
    cache: StoredValue<(u32, T)>,
}

impl<T> Clone for PerRun<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for PerRun<T> {}

impl<T: Default + Send + Sync> PerRun<T> {
    pub fn new(playback: Playback) -> Self {
        PerRun { playback, cache: StoredValue::new((playback.generation.get_untracked(), T::default())) }
    }

    pub fn with<R>(self, use_it: impl FnOnce(&mut T) -> R) -> R {
        let (generation, mut cache) = (self.playback.generation.get(), self.cache.write_value());
        if cache.0 != generation {
            *cache = (generation, T::default());
        }
        use_it(&mut cache.1)
    }
}

/// Makes the caller run again whenever `memo` changes. `track` would leave a stale memo as it is, and its later update
/// would then write to the caller's value while that is being read, which aborts the page.
pub fn depend_on<T: Send + Sync + 'static>(memo: Memo<T>) {
    memo.with(|_| ());
}

/// Changes now and then as the log grows, and when it ends: often enough for what looks ahead in it.
pub fn growth(playback: Playback) -> Memo<(u64, bool)> {
    Memo::new(move |_| {
        playback.history.with(|history| (history.last_step().next_power_of_two(), history.summary().is_some()))
    })
}

/// Calls `read_slice` once a frame, from whenever the log grows or a signal that it reads changes, until it says that
/// it has read all. The result changes after each call.
pub fn read_in_slices(playback: Playback, read_slice: impl Fn() -> bool + 'static) -> Trigger {
    let (progress, next_frame, is_due) = (Trigger::new(), ArcTrigger::new(), StoredValue::new(false));
    Effect::new(move |_| {
        playback.history.track();
        next_frame.track();
        if !read_slice() && !std::mem::replace(&mut *is_due.write_value(), true) {
            let next_frame = next_frame.clone();
            request_animation_frame(move || {
                is_due.try_set_value(false);
                next_frame.notify();
            });
        }
        progress.notify();
    });
    progress
}
