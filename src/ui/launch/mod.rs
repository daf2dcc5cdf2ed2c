//! The panel on the inside of a kernel's launch.

use super::Playback;
use super::widgets::{Drawing, Spoken, depend_on, growth, inner_size};
use crate::analysis::Sentence;
use crate::view::Selection;
use crate::view::launch::{Launch, Section};
use leptos::html::Div;
use leptos::prelude::*;

const WIDEST_CARD: f64 = 300.0;

fn shown_launch(playback: Playback) -> Memo<Option<Launch>> {
    let growth = growth(playback);
    let command = Memo::new(move |_| playback.with_state(|state| Launch::shown(state, playback.selection.get())));
    Memo::new(move |_| {
        playback.generation.track();
        depend_on(growth);
        Launch::of(&playback.history.read_untracked(), command.get()?)
    })
}

/// With `has_figures`, it ends with what the right column shows where there is one.
#[component]
pub fn LaunchPanel(playback: Playback, has_figures: Signal<bool>) -> impl IntoView {
    let (launch, element) = (shown_launch(playback), NodeRef::<Div>::new());
    let (size, warp, turn) = (inner_size(element), RwSignal::new(0), RwSignal::new(0));
    let warps = Memo::new(move |_| launch.read().as_ref().map(Launch::warp_names).unwrap_or_default());
    Effect::watch(move || warps.get(), move |_, _, _| (warp.set(0), turn.set(0)), false);
    let turns = Memo::new(move |_| {
        let count = launch.read().as_ref().map_or(0, |launch| launch.turns(warp.get()));
        (1..=count).map(|turn| format!("turn {turn} of a loop")).collect::<Vec<_>>()
    });
    let sections = Memo::new(move |_| {
        let draw =
            |launch: &Launch| playback.with_state(|state| launch.sections(state, warp.get(), turn.get(), size.get().x));
        launch.read().as_ref().map(draw).unwrap_or_default()
    });
    let section = move |Section { heading, picture, caption, line }| {
        let label = heading.to_string();
        let heading = view! { <Spoken sentence=heading /> };
        let heading = match line {
            Some(line) => {
                view! { <button on:click=move |_| playback.select(Selection::Line(line))>{heading}</button> }.into_any()
            }
            None => heading.into_any(),
        };
        view! {
            <figure>
                <div class="launch-heading">{heading}</div>
                <Drawing picture label />
                <figcaption><Spoken sentence=caption /></figcaption>
            </figure>
        }
    };
    let warp_label = Signal::derive(move || {
        let dialect = launch.read().as_ref().map(Launch::dialect).unwrap_or_default();
        Sentence::from(dialect.kernel_words().warp).capitalised().to_string()
    });
    let name = move || launch.read().as_ref().map(|launch| launch.name.clone());
    view! {
        <section class="panel-body launch" aria-label="Launch" tabindex="0">
            <div class="launch-tools">
                <Show when=move || name().is_some() fallback=|| view! { <p class="muted">"No kernel has been launched by this step."</p> }>
                    <h2>{name}</h2>
                </Show>
                <Choice label=warp_label options=warps value=warp />
                <Choice label="Turn".to_owned() options=turns value=turn />
            </div>
            <div node_ref=element>{move || sections.get().into_iter().map(section).collect_view()}</div>
            <Show when=move || has_figures.get()>
                <LaunchFigures playback />
            </Show>
        </section>
    }
}

#[component]
fn Choice(#[prop(into)] label: Signal<String>, options: Memo<Vec<String>>, value: RwSignal<usize>) -> impl IntoView {
    let option = move |(index, name): (usize, String)| view! { <option value=index prop:selected=move || value.get() == index>{name}</option> };
    view! {
        <select aria-label=label hidden=move || options.read().len() < 2 on:change=move |event| value.set(event_target_value(&event).parse().unwrap_or(0))>
            {move || options.get().into_iter().enumerate().map(option).collect_view()}
        </select>
    }
}

#[component]
pub fn LaunchFigures(playback: Playback) -> impl IntoView {
    let (launch, element) = (shown_launch(playback), NodeRef::<Div>::new());
    let size = inner_size(element);
    let cards = Memo::new(move |_| {
        let width = size.get().x.min(WIDEST_CARD);
        launch.read().as_ref().map(|launch| launch.cards(width)).unwrap_or_default()
    });
    let card = |(picture, label): (_, String)| view! { <Drawing picture label /> };
    view! {
        <div class="launch-figures" class:is-empty=move || cards.read().is_empty() role="group" aria-label="Figures of the launch" tabindex="0">
            <div node_ref=element>{move || cards.get().into_iter().map(card).collect_view()}</div>
        </div>
    }
}
