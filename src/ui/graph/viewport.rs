//! The part of the graph that is in view, and the means to move it.

use super::Choices;
use super::canvas::{self, Canvas};
use super::gestures::{self, Gestures};
use crate::ui::Playback;
use crate::ui::widgets::{Drawing, PerRun, clicked, depend_on, inner_size};
use crate::view::Selection;
use crate::view::draw::{Point, Rect, Theme, point};
use crate::view::graph::{Camera, Extent, GraphView, Overview, Request, entry, next_node};
use leptos::prelude::*;
use leptos::{html, svg};
use web_sys::{KeyboardEvent, PointerEvent, WheelEvent};

const ZOOM_STEP: f64 = 1.25;
/// The lanes' own names are out of view once the camera is this far down.
const NAMES_HIDDEN: f64 = 24.0;

/// The graph, as the panel is asked to show it.
#[derive(Clone, Copy)]
struct Subject {
    playback: Playback,
    choices: Choices,
    growth: Memo<(u64, bool)>,
    view: PerRun<GraphView>,
}

impl Subject {
    fn ask<T>(self, ask: impl FnOnce(&mut GraphView, Request) -> T) -> T {
        depend_on(self.growth);
        let (options, selection, source) =
            (self.choices.options(), self.playback.selection.get(), self.playback.source.get());
        self.playback.with_state(|state| {
            self.view.with(|view| ask(view, Request { state, options, selection, source: &source }))
        })
    }
}

#[derive(Clone, Copy)]
struct Steering {
    extent: Memo<Extent>,
    /// Where the user has put the camera. None while it follows the action.
    manual: RwSignal<Option<Camera>>,
    camera: Memo<Camera>,
}

impl Steering {
    fn new(subject: Subject, element: NodeRef<html::Div>) -> Steering {
        let (extent, size) = (Memo::new(move |_| subject.ask(GraphView::extent)), inner_size(element));
        let (manual, playback) = (RwSignal::new(None::<Camera>), subject.playback);
        let moment = Memo::new(move |_| {
            (playback.generation.get(), playback.cursor.get(), subject.choices.options(), size.get())
        });
        // A lesson's words under the panel take a line more or less from step to step, which must not rescale the graph.
        let fitted = Memo::new(move |before: Option<&(_, Point)>| {
            let (run, size) = ((playback.generation.get(), subject.growth.get()), size.get());
            let is_alike = |before: &&(_, Point)| {
                before.0 == run && before.1.x == size.x && (0.75..1.33).contains(&(size.y / before.1.y))
            };
            before.filter(is_alike).copied().unwrap_or((run, size))
        });
        let seen = StoredValue::new((None, None));
        let camera = Memo::new(move |previous: Option<&Camera>| {
            let (extent, now) = (extent.get(), (Some(moment.get()), playback.selection.get()));
            let before = std::mem::replace(&mut *seen.write_value(), now);
            let camera = Camera { size: size.get(), ..manual.get().or(previous.copied()).unwrap_or_default() };
            let camera = if manual.read().is_none() {
                Camera { scale: Camera::fitting_scale(&extent, fitted.get().1), ..camera }
            } else {
                camera
            };
            // A new selection is brought into view even after the user has panned. Clearing one moves nothing.
            let action = extent.focus.filter(|_| manual.read().is_none() && (before.0 != now.0 || before.1 == now.1));
            let wanted = extent.selected.filter(|_| before.1 != now.1).or(action);
            wanted.map_or(camera, |wanted| camera.showing(wanted)).kept_on(&extent)
        });
        // A new selection may have moved the camera, and the user's next move starts from there.
        let keep = move || manual.update_untracked(|manual| *manual = manual.map(|_| camera.get_untracked()));
        Effect::watch(move || camera.get(), move |_, _, _| keep(), false);
        Effect::watch(
            move || (playback.generation.get(), subject.choices.options()),
            move |_, _, _| manual.set(None),
            false,
        );
        Steering { extent, manual, camera }
    }

    /// Says whether that moved it.
    fn steer(self, camera: Camera) -> bool {
        let camera = camera.kept_on(&self.extent.read_untracked());
        let has_moved = camera != self.camera.get_untracked();
        if has_moved {
            self.manual.set(Some(camera));
        }
        has_moved
    }

    fn zoom(self, factor: f64) {
        let camera = self.camera.get_untracked();
        self.steer(camera.zoomed(factor, point(camera.size.x / 2.0, camera.size.y / 2.0)));
    }
}

#[component]
pub fn Viewport(playback: Playback, choices: Choices, growth: Memo<(u64, bool)>) -> impl IntoView {
    let (element, world) = (NodeRef::<html::Div>::new(), NodeRef::<svg::G>::new());
    let subject = Subject { playback, choices, growth, view: PerRun::new(playback) };
    let steering @ Steering { extent, manual, camera } = Steering::new(subject, element);
    let drawn = Memo::new(move |_| {
        let (camera, extent) = (camera.get(), extent.get());
        (camera.window(&extent), camera.floor(&extent))
    });
    Effect::new(move |canvas: Option<Option<Canvas>>| {
        let mut canvas = canvas.flatten().or_else(|| Some(Canvas::new(world.get()?.as_ref())))?;
        let (window, floor) = drawn.get();
        canvas.show(
            subject.ask(|view, request| view.scene(request, window, floor, Theme::Page)),
            canvas::base(window.top),
        );
        Some(canvas)
    });
    // The camera glides only when it follows, and not so far that it would pass over what is not drawn.
    let transform = Memo::new(move |before: Option<&(Camera, String)>| {
        let (now, base) = (camera.get(), canvas::base(drawn.get().0.top));
        let is_near = |(before, _): &(Camera, String)| {
            before.size == now.size && before.view().overlaps(now.view()) && base == 0.0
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
            let next = untrack(|| playback.with_state(|state| next_node(state, playback.selection.get(), is_later)));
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
    let lane_names = move || {
        let camera = Some(camera.get()).filter(|camera| camera.corner.y > NAMES_HIDDEN)?;
        let name = |(name, left): &(String, f64)| {
            let left = 100.0 * (left - camera.corner.x) / camera.view().width();
            view! { <span style=format!("left: {left}%")>{name.clone()}</span> }
        };
        Some(extent.read().lanes.iter().map(name).collect_view())
    };
    view! {
        <div class="graph-frame" class:is-settling=move || playback.with_state(|state| state.last_removal() == state.step())>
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
                    preserveAspectRatio="xMinYMin slice"
                    viewBox=move || format!("0 0 {} {}", camera.get().size.x.max(1.0), camera.get().size.y.max(1.0))
                >
                    <g class="graph-world" node_ref=world style=move || transform.read().1.clone() />
                </svg>
                <div class="lane-names" aria-hidden="true">{lane_names}</div>
            </div>
            <p class="visually-hidden" aria-live="polite">{announcement}</p>
            <Show when=move || camera.get().needs_map(&extent.read())>
                <OverviewMap subject steering />
            </Show>
            <ViewButtons steering choices />
        </div>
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
        let insets = [view.top * down, 100.0 - view.right * across, 100.0 - view.bottom * down, view.left * across];
        format!("inset:{}", insets.map(|inset| format!(" {}%", inset.max(0.0))).concat())
    };
    view! {
        <div class="graph-overview" node_ref=element title="The whole graph" on:pointerdown=jump on:pointermove=jump>
            <Drawing picture=Signal::derive(move || overview.read().picture.clone()) />
            <div style=marker></div>
        </div>
    }
}

#[component]
fn ViewButtons(steering: Steering, choices: Choices) -> impl IntoView {
    view! {
        <div class="graph-buttons">
            <button class="button is-shy" aria-label="Zoom out" on:click=move |_| steering.zoom(1.0 / ZOOM_STEP)>"−"</button>
            <button class="button is-shy" aria-label="Zoom in" on:click=move |_| steering.zoom(ZOOM_STEP)>"+"</button>
            <Show when=move || steering.manual.read().is_some()>
                <button class="button" on:click=move |_| steering.manual.set(None)>"Follow the action"</button>
            </Show>
            <Show when=move || choices.folding.get() == (true, true)>
                <button class="button" on:click=move |_| choices.fold.set(Some(false))>"Unfold repeats"</button>
            </Show>
            <Show when=move || choices.around.read().is_some()>
                <button class="button" on:click=move |_| choices.around.set(None)>"Show all nodes"</button>
            </Show>
        </div>
    }
}
