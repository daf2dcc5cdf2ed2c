//! The contents of each copy of some memory at the current step. They come from running the program again.

use super::Playback;
use super::browser::sleep;
use super::widgets::{Drawing, Glyph, IconButton, Segmented, inner_size};
use crate::host::{Probe, ProbedCopy};
use crate::model::{ElementType, MemoryId};
use crate::view::data::{Form, Freshness, Values, square_width, standing};
use crate::view::draw::{Paint, grouped};
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use std::time::Duration;

/// While the user steps faster than this, nothing is run.
const PAUSE: Duration = Duration::from_millis(80);
const TABLE_COLUMNS: usize = 4;
const PLOT_HEIGHT: f64 = 110.0;
const HEAT_MAP_HEIGHT: f64 = 180.0;

type Answer = (Probe, Result<Vec<ProbedCopy>, String>);

#[component]
pub fn DataView(playback: Playback, memory: MemoryId) -> impl IntoView {
    let history = playback.history.read_untracked();
    let (length, element) = history.memory_info(memory).map_or((0, ElementType::U32), |info| (info.len, info.element));
    let (form, position, columns) = (RwSignal::new(Form::Table), RwSignal::new(0), RwSignal::new(square_width(length)));
    let range = Memo::new(move |_| form.get().page(position.get(), columns.get(), length));
    let wanted = Memo::new(move |_| Probe { step: playback.cursor.get(), memory, range: range.get() });
    let answer = RwSignal::new(None::<Answer>);
    Effect::new(move |_| {
        let probe = wanted.get();
        let is_wanted = move |probe: &Probe| wanted.try_get_untracked().as_ref() == Some(probe);
        spawn_local(async move {
            sleep(PAUSE).await;
            if is_wanted(&probe) {
                let copies = playback.probe(probe.clone()).await;
                if is_wanted(&probe) {
                    answer.set(Some((probe, copies)));
                }
            }
        });
    });

    let frame = NodeRef::<Div>::new();
    let size = inner_size(frame);
    let width = Memo::new(move |_| size.get().x);
    let copy = move |probe: &Probe, copy: &ProbedCopy| {
        let history = playback.history.read_untracked();
        let (place, freshness) = standing(history.at(probe.step), memory, copy.place, &probe.range)?;
        let (values, paint) =
            (Values { element, first: probe.range.start, words: &copy.words }, Paint::of(&history, memory));
        let drawing = |picture| view! { <Drawing picture label=values.summary_within(length) /> }.into_any();
        let contents = match form.get() {
            // The values on hand were fetched for a plot or a heat map, and are too many for a table.
            Form::Table if copy.words.len() as u64 > Form::TABLE_PAGE => ().into_any(),
            Form::Table => table(values).into_any(),
            Form::Plot => drawing(values.plot(paint, width.get(), PLOT_HEIGHT)),
            Form::HeatMap => drawing(values.heat_map(columns.get() as usize, paint, width.get(), HEAT_MAP_HEIGHT)),
        };
        let is_stale = matches!(freshness, Freshness::Stale | Freshness::PartlyStale);
        Some(view! {
            <figure class:is-stale=is_stale>
                <figcaption>
                    <strong>{history.place_label(place).to_owned()}</strong>
                    " "
                    <span class="freshness">{freshness.to_string()}</span>
                    " "
                    <span class="muted">{values.summary_within(length)}</span>
                </figcaption>
                {contents}
            </figure>
        })
    };
    let copies = move || match &*answer.read() {
        None => view! { <p class="muted">"Running the program up to this step…"</p> }.into_any(),
        Some((_, Err(why))) => view! { <p class="muted">{why.clone()}</p> }.into_any(),
        Some((probe, Ok(copies))) => match copies.iter().filter_map(|one| copy(probe, one)).collect::<Vec<_>>() {
            shown if shown.is_empty() => view! { <p class="muted">"It holds no data at this step."</p> }.into_any(),
            shown => shown.into_any(),
        },
    };
    let is_outdated = move || answer.read().as_ref().is_none_or(|(probe, _)| *probe != wanted.get());
    let forms = vec![(Form::Table, "Table"), (Form::Plot, "Plot"), (Form::HeatMap, "Heat map")];
    view! {
        <div class="data-view" role="group" aria-label="Contents" aria-busy=move || is_outdated().to_string() node_ref=frame>
            <div class="data-tools">
                <Segmented label="Form of the contents" options=forms value=form />
                <Show when=move || form.get() == Form::HeatMap>
                    <NumberField label="Columns" value=columns least=1 />
                </Show>
            </div>
            {copies}
            <Show when=move || range.get() != (0..length)>
                <div class="data-tools">
                    <NumberField label="Index" value=position least=0 />
                    <span class="muted">{format!("of {}", grouped(length))}</span>
                    <IconButton glyph=Glyph::Left label="Previous page" on:click=move |_| position.set(form.get().page(range.get().start.saturating_sub(1), columns.get(), length).start) />
                    <IconButton glyph=Glyph::Right label="Next page" on:click=move |_| position.set(form.get().page(range.get().end, columns.get(), length).start) />
                </div>
            </Show>
        </div>
    }
}

#[component]
fn NumberField(label: &'static str, value: RwSignal<u64>, least: u64) -> impl IntoView {
    // A field that is taken off the page in mid-edit still reports its change, when `value` has gone.
    let read =
        move |event| drop(event_target_value(&event).parse().map(|number: u64| value.try_set(number.max(least))));
    view! {
        <label>
            {label}
            <input type="number" min=least prop:value=move || value.get().to_string() on:change=read />
        </label>
    }
}

fn table(values: Values) -> impl IntoView + use<> {
    let texts: Vec<String> = values.texts().collect();
    let row = |(first, texts): (u64, &[String])| {
        let cells = texts.iter().map(|text| view! { <td title=text.clone()>{text.clone()}</td> });
        view! { <tr><th scope="row">{first}</th>{cells.collect_view()}</tr> }
    };
    let rows = (values.first..).step_by(TABLE_COLUMNS).zip(texts.chunks(TABLE_COLUMNS)).map(row).collect_view();
    view! { <table><tbody>{rows}</tbody></table> }
}
