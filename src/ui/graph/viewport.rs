//! The part of the graph that is in view, and the means to move it.

use super::Choices;
use super::canvas::{self, Canvas};
use super::footer::Footer;
use super::gestures::{self, Gestures};
use super::steering::{Steering, Subject};
use crate::model::CommandId;
use crate::ui::Playback;
use crate::ui::widgets::{Drawing, REM, clicked};
use crate::view::Selection;
use crate::view::draw::{Rect, Theme, overlap, point};
use crate::view::graph::{Camera, GraphView, LaneHead, Overview, entry, next_node};
use leptos::prelude::*;
use leptos::{html, svg};
use web_sys::{KeyboardEvent, PointerEvent, WheelEvent};

#[component]
pub fn Viewport(playback: Playback, choices: Choices, named: Signal<Vec<CommandId>>) -> impl IntoView {
    let (element, layers) = (NodeRef::<html::Div>::new(), NodeRef::<svg::G>::new());
    let subject = Subject::new(playback, choices, element);
    let steering @ Steering { extent, manual, camera, .. } = Steering::new(subject, named);
    let drawn = Memo::new(move |_| {
        let (camera, extent) = (camera.get(), extent.get());
        (camera.window(&extent), camera.floor(&extent))
    });
    let scene = Memo::new(move |_| {
        let (window, floor) = drawn.get();
        (subject.ask(|view, request| view.scene(request, window, floor, Theme::Page)), canvas::base(window.y0))
    });
    Effect::new(move |canvas: Option<Option<Canvas>>| {
        let mut canvas = canvas.flatten().or_else(|| Some(Canvas::new(layers.get()?.as_ref())))?;
        scene.with(|(scene, base)| canvas.show(&scene.items, *base));
        Some(canvas)
    });
    let in_view = Memo::new(move |_| {
        let view = camera.get().view();
        scene.read().0.signs.within(view)
    });
    // The camera glides only when it follows, and not so far that it would pass over what is not drawn.
    let transform = Memo::new(move |before: Option<&(Camera, String)>| {
        let (now, base) = (camera.get(), canvas::base(drawn.get().0.y0));
        let is_near = |(before, _): &(Camera, String)| {
            before.size == now.size && overlap(before.view(), now.view()) && base == 0.0
        };
        let transition = if manual.read().is_none() && before.is_some_and(is_near) { "" } else { "; transition: none" };
        (
            now,
            format!(
                "transform: scale({}) translate({}px, {}px){transition}",
                now.scale,
                -now.corner.x,
                base - now.corner.y
            ),
        )
    });

    let gestures = StoredValue::new(Gestures::default());
    let frame = move || element.get_untracked().expect("its events come only while it is mounted");
    let drag = move |event: PointerEvent| {
        let moved = gestures.write_value().drag(camera.get_untracked(), &event, &frame());
        moved.map(|camera| steering.steer(camera));
    };
    let wheel = move |event: WheelEvent| {
        if steering.steer(gestures::wheel(camera.get_untracked(), &event, &frame())) || event.ctrl_key() {
            event.prevent_default();
        }
    };
    let key = move |event: KeyboardEvent| {
        let select_next = |is_later| {
            let next = untrack(|| {
                playback.with_state(|state| next_node(state, choices.options.get(), playback.selection.get(), is_later))
            });
            next.into_iter().for_each(|command| playback.select(Selection::Command(command)));
        };
        let pan = |x, y| {
            steering.steer(camera.get_untracked().panned(point(x, y)));
        };
        match event.key().as_str() {
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
            "ArrowDown" => select_next(true),
            "ArrowUp" => select_next(false),
            "w" => pan(0.0, -80.0),
            "a" => pan(-80.0, 0.0),
            "s" => pan(0.0, 80.0),
            "d" => pan(80.0, 0.0),
            _ => return,
        }
        event.prevent_default();
    };
    let announcement = move || match playback.selection.get() {
        Some(Selection::Command(command)) => {
            untrack(|| playback.with_state(|state| entry(state, command))).map(|entry| entry.to_string())
        }
        _ => None,
    };
    let needs_map = Memo::new(move |_| choices.options.get().needs_map(&playback.history.read()));
    view! {
        <div class="graph-frame" class:is-settling=move || playback.with_state(|state| state.last_removal() == state.step())>
            <LaneNames playback steering />
            <div
                class="graph-viewport"
                node_ref=element
                tabindex="0"
                role="application"
                aria-label="Picture of the graph. Up and Down choose a node, and W, A, S and D pan."
                on:pointerdown=move |event| gestures.write_value().press(&event, &frame())
                on:pointermove=drag
                on:pointerup=move |event| gestures.write_value().release(&event)
                on:pointercancel=move |event| gestures.write_value().release(&event)
                on:wheel=wheel
                on:keydown=key
                on:click=move |event| {
                    if !gestures.read_value().has_dragged {
                        playback.selection.set(clicked(&event));
                    }
                }
            >
                <svg
                    class="drawing"
                    aria-hidden="true"
                    preserveAspectRatio="xMinYMin meet"
                    viewBox=move || format!("0 0 {} {}", camera.get().size.x.max(1.0), camera.get().size.y.max(1.0))
                >
                    <g class="graph-layers" node_ref=layers style=move || transform.read().1.clone() />
                </svg>
                <Rails steering />
            </div>
            <p class="visually-hidden" aria-live="polite">{announcement}</p>
            <Show when=move || needs_map.get()>
                <OverviewMap subject steering />
            </Show>
        </div>
        <Footer playback choices steering in_view />
    }
}

#[component]
fn OverviewMap(subject: Subject, steering: Steering) -> impl IntoView {
    let (overview, element) = (Memo::new(move |_| subject.ask(GraphView::overview)), NodeRef::<html::Div>::new());
    let jump = move |event: PointerEvent| {
        let Some(element) = element.get_untracked().filter(|_| event.buttons() != 0) else { return };
        element.set_pointer_capture(event.pointer_id()).ok();
        let centre = overview.read_untracked().in_graph(gestures::position(&event, &element));
        steering.steer(steering.camera.get_untracked().centred_on(centre));
    };
    let marker = move || {
        let (view, Overview { picture, .. }): (Rect, _) =
            (overview.read().on_map(steering.camera.get().view()), &*overview.read());
        let (across, down) = (100.0 / picture.width, 100.0 / picture.height);
        let insets = [view.y0 * down, 100.0 - view.x1 * across, 100.0 - view.y1 * down, view.x0 * across];
        format!("inset:{}", insets.map(|inset| format!(" {}%", inset.max(0.0))).concat())
    };
    view! {
        <div class="graph-overview" node_ref=element title="The whole graph" on:pointerdown=jump on:pointermove=jump>
            <Drawing picture=Signal::derive(move || overview.read().picture.clone()) />
            <div style=marker></div>
        </div>
    }
}

/// The lanes' names stay above the part that scrolls, so they are always there and cover nothing.
#[component]
fn LaneNames(playback: Playback, steering: Steering) -> impl IntoView {
    let lanes = Memo::new(move |_| steering.extent.get().lanes);
    let name = move |LaneHead { name, left, width, selects }| {
        let style = move || {
            let Camera { corner, scale, .. } = steering.camera.get();
            let [left, width] = [left - corner.x, width].map(|length| length * scale / REM);
            format!("left: {left}rem; width: {width}rem; --hidden: {}rem", (-left).max(0.0))
        };
        view! { <span style=style title=name.clone() on:click=move |_| playback.selection.set(selects)>{name.clone()}</span> }
    };
    view! { <div class="lane-names" aria-hidden="true">{move || lanes.get().into_iter().map(name).collect_view()}</div> }
}

/// Thin marks along the edges, which show that there is more of the picture, and where.
#[component]
fn Rails(steering: Steering) -> impl IntoView {
    let rail = move |class: &'static str, span: fn(Rect) -> (f64, f64)| {
        move || {
            let (whole, seen) = (span(steering.extent.get().scrolled()), span(steering.camera.get().view()));
            let [before, after] =
                [seen.0 - whole.0, whole.1 - seen.1].map(|gap| (100.0 * gap / (whole.1 - whole.0)).max(0.0));
            (before + after > 0.5)
                .then(|| view! { <i class=class style=format!("--before: {before}%; --after: {after}%") /> })
        }
    };
    (rail("rail is-upright", |rect| (rect.y0, rect.y1)), rail("rail", |rect| (rect.x0, rect.x1)))
}
