//! The timeline's panel.

use super::Playback;
use super::widgets::{Drawing, PerRun, clicked, inner_size, read_in_slices, type_scale};
use crate::log::Step;
use crate::view::Selection;
use crate::view::draw::Theme;
use crate::view::timeline::{Timeline, Zoom};
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{MouseEvent, WheelEvent};

/// The events that are read in one frame.
const SLICE: Step = 60_000;

#[component]
pub fn TimelinePanel(playback: Playback) -> impl IntoView {
    let (timeline, element) = (PerRun::<Timeline>::new(playback), NodeRef::<Div>::new());
    let size = inner_size(element);
    let width = Memo::new(move |_| size.get().x);
    let progress =
        read_in_slices(playback, move || timeline.with(|timeline| timeline.catch_up(&playback.history.read(), SLICE)));
    let devices_work = Memo::new(move |_| {
        progress.track();
        timeline.with(|timeline| timeline.devices_work())
    });
    // Until the user chooses a zoom, the picture stays on the devices' work. After that it follows the cursor.
    let chosen = RwSignal::new(None::<Zoom>);
    let zoom = move || chosen.get().or(devices_work.get()).unwrap_or_default();
    let following = move |zoom| playback.with_state(|state| timeline.with(|timeline| timeline.showing(zoom, state)));
    Effect::watch(move || playback.generation.get(), move |_, _, _| chosen.set(None), false);
    Effect::new(move |_| {
        playback.with_state(|_| ());
        chosen.set(chosen.get_untracked().map(following));
    });
    let picture = Memo::new(move |_| {
        progress.track();
        let (selection, zoom, width) = (playback.selection.get(), zoom(), width.get());
        playback
            .with_state(|state| timeline.with(|timeline| timeline.picture(state, selection, zoom, width, Theme::Page)))
    });

    let wheel = move |event: WheelEvent| {
        let left = element.get_untracked().map_or(0.0, |element| element.get_bounding_client_rect().left());
        let (x, width) = ((f64::from(event.client_x()) - left) / type_scale(), width.get_untracked());
        chosen.set(Some(match (event.ctrl_key() || event.meta_key(), event.shift_key()) {
            (true, _) => zoom().zoomed((-event.delta_y().clamp(-40.0, 40.0) / 80.0).exp(), x, width),
            (_, true) => zoom().panned(event.delta_x() + event.delta_y(), width),
            _ if event.delta_x().abs() > event.delta_y().abs() => zoom().panned(event.delta_x(), width),
            _ => return,
        }));
        event.prevent_default();
    };
    // A bar that has not begun yet has no node to select, so the run moves on to it.
    let select = move |event: MouseEvent| {
        let selection = clicked(&event);
        let step = match selection {
            Some(Selection::Command(command)) => {
                let steps = playback.history.read_untracked().command_steps(command);
                steps.and_then(|steps| steps.started).filter(|&started| started > playback.cursor.get_untracked())
            }
            Some(Selection::Event(step)) => Some(step),
            _ => None,
        };
        step.into_iter().for_each(|step| playback.seek(step));
        playback.selection.set(selection);
    };
    let button = move |label: &'static str, face: &'static str, factor: f64, pages: f64| {
        let change = move |_| {
            let (width, before) = (width.get(), zoom());
            let moved = before.zoomed(factor, width / 2.0, width).panned(pages * width / 2.0, width);
            let keeps_cursor = pages == 0.0 && following(before) == before;
            chosen.set(Some(if keeps_cursor { following(moved) } else { moved }));
        };
        view! { <button class="button" aria-label=label on:click=change>{face}</button> }
    };
    let is_whole = move || zoom() == Zoom::default();
    let source = move || playback.with_state(|state| state.history().source());
    let is_timeless = move || !source().knows_times();
    view! {
        <div class="timeline" role="group" aria-label="Timeline">
            <div class="timeline-scroller" tabindex="0" role="group" aria-label="Rows of the timeline" on:wheel=wheel on:click=select>
                {move || is_timeless().then(|| view! { <p class="muted">{source().lacks()}</p> })}
                <div node_ref=element hidden=is_timeless>
                    <Drawing picture=Signal::derive(move || picture.read().axis.clone()) />
                    <Drawing
                        picture=Signal::derive(move || picture.read().rows.clone())
                        label=Signal::derive(move || picture.read().summary.clone())
                    />
                    <p class="muted">"Solid bars are the critical path."</p>
                </div>
            </div>
            <div class="timeline-tools">
                <button
                    class="button"
                    hidden=move || is_whole() && devices_work.get().is_none()
                    on:click=move |_| chosen.set((!is_whole()).then(Zoom::default))
                >
                    {move || if is_whole() { "Show the devices’ work" } else { "Show the whole run" }}
                </button>
                {button("Zoom the timeline in", "+", 2.0, 0.0)}
                {button("Zoom the timeline out", "−", 0.5, 0.0)}
                {button("Show earlier times", "‹", 1.0, -1.0)}
                {button("Show later times", "›", 1.0, 1.0)}
            </div>
        </div>
    }
}
