//! The API trace's panel. Only the rows in view exist.

use super::Playback;
use super::widgets::{PerRun, REM, inner_size, read_in_slices};
use crate::analysis::trace::{Category, LineKind, TraceFilter, TraceIndex, TraceRow};
use crate::log::Step;
use crate::model::ThreadId;
use crate::view::Selection;
use leptos::html::Div;
use leptos::prelude::*;
use strum::IntoEnumIterator;

/// The events that are read in one frame.
const SLICE: Step = 60_000;
/// In a picture's pixels, as in the style sheet.
const ROW_HEIGHT: f64 = 24.0;
/// Browsers cap an element's height, so a longer trace scrolls faster than its scroll bar.
const TALLEST_ROWS: usize = 200_000;

#[component]
pub fn TracePanel(playback: Playback) -> impl IntoView {
    let (index, filter) = (PerRun::<(TraceFilter, TraceIndex)>::new(playback), RwSignal::new(TraceFilter::default()));
    let progress = read_in_slices(playback, move || {
        index.with(|(applied, index)| {
            if *applied != *filter.read() {
                (*applied, *index) = (filter.get(), TraceIndex::new(filter.get()));
            }
            index.catch_up(&playback.history.read(), SLICE)
        })
    });
    let counts = Memo::new(move |_| {
        progress.track();
        index.with(|(_, index)| (index.rows_by(playback.cursor.get()), index.row_count()))
    });
    let threads = Memo::new(move |_| {
        progress.track();
        index.with(|(_, index)| index.threads().collect::<Vec<_>>())
    });

    let (scroller, first) = (NodeRef::<Div>::new(), RwSignal::new(0_usize));
    let size = inner_size(scroller);
    let page = Memo::new(move |_| ((size.get().y / ROW_HEIGHT) as usize).max(1));
    let last_first = move || counts.get().1.saturating_sub(page.get());
    let travel =
        |element: &web_sys::HtmlDivElement| f64::from(element.scroll_height() - element.client_height()).max(1.0);
    let offset_of = move |element: &web_sys::HtmlDivElement, row: usize| {
        (travel(element) * row as f64 / last_first().max(1) as f64).round() as i32
    };
    let scroll = move |_| {
        // A pixel may be many rows, so the scroll that follows the cursor must not move what it has just placed.
        if let Some(element) =
            scroller.get().filter(|element| (element.scroll_top() - offset_of(element, first.get())).abs() > 1)
        {
            first.set((f64::from(element.scroll_top()) / travel(&element) * last_first() as f64).round() as usize);
        }
    };
    let latest = Memo::new(move |_| counts.get().0.saturating_sub(1));
    Effect::new(move |_| {
        let (latest, page) = (latest.get(), page.get());
        let wanted = first.get_untracked().min(latest).max((latest + 1).saturating_sub(page));
        first.set(wanted);
        request_animation_frame(move || {
            if let Some(element) = scroller.try_get_untracked().flatten() {
                element.set_scroll_top(untrack(|| offset_of(&element, wanted)));
            }
        });
    });
    let rows = move || {
        progress.track();
        let (first, history) = (first.get().min(last_first()), playback.history.read_untracked());
        let rows = index.with(|(_, index)| {
            (first..=first + page.get()).filter_map(|number| index.row(&history, number)).collect::<Vec<_>>()
        });
        rows.into_iter().map(|row| (playback.generation.get(), row)).collect::<Vec<_>>()
    };
    let latest_step = Memo::new(move |_| {
        let number = counts.get().0.checked_sub(1)?;
        index.with(|(_, index)| index.row(&playback.history.read_untracked(), number)).map(|row| row.step)
    });
    let height = move || format!("height: {}rem", (counts.get().1.min(TALLEST_ROWS) as f64 + 1.0) * ROW_HEIGHT / REM);
    view! {
        <div class="trace" role="group" aria-label="API trace">
            <Filters playback filter threads />
            <div class="trace-scroller" node_ref=scroller on:scroll=scroll>
                <div style=height>
                    <ol>
                        <For each=rows key=|(run, row)| (*run, row.step) children=move |(_, row)| row_view(playback, row, latest_step) />
                    </ol>
                    {move || (counts.get().1 == 0).then(|| view! { <p class="muted">"This run has no such calls."</p> })}
                </div>
            </div>
        </div>
    }
}

fn row_view(playback: Playback, row: TraceRow, latest_step: Memo<Option<Step>>) -> impl IntoView {
    let (step, text) = (row.step, row.line.to_string());
    let selection = row.command(&playback.history.read_untracked()).map_or(Selection::Event(step), Selection::Command);
    let kind = match row.line.kind {
        LineKind::Entry | LineKind::Exit => "is-call",
        LineKind::FailedExit => "is-failure",
        LineKind::Note => "is-note",
    };
    let choose = move |_| {
        playback.seek(step);
        playback.select(selection);
    };
    view! {
        <li>
            <button
                class=kind
                class:is-future=move || { step > playback.cursor.get() }
                class:is-selected=move || playback.selection.get() == Some(selection)
                aria-current=move || (latest_step.get() == Some(step)).then_some("step")
                title=text.clone()
                on:click=choose
            >
                {text.clone()}
            </button>
        </li>
    }
}

#[component]
fn Filters(playback: Playback, filter: RwSignal<TraceFilter>, threads: Memo<Vec<ThreadId>>) -> impl IntoView {
    Effect::watch(
        move || playback.generation.get(),
        move |_, _, _| filter.update(|filter| filter.thread = None),
        false,
    );
    let option = move |thread: ThreadId| {
        let name = format!("tid:{} {}", thread.0, playback.history.read_untracked().thread_label(thread));
        view! { <option value=thread.0>{name}</option> }
    };
    let category = move |category: Category| {
        let toggle = move |_| {
            filter.update(|filter| {
                if !filter.hidden.remove(&category) {
                    filter.hidden.insert(category);
                }
            });
        };
        view! {
            <label>
                <input type="checkbox" prop:checked=move || !filter.read().hidden.contains(&category) on:change=toggle />
                {category.to_string()}
            </label>
        }
    };
    view! {
        <div class="trace-filters">
            <select
                aria-label="Thread"
                prop:value=move || filter.read().thread.map(|thread| thread.0.to_string()).unwrap_or_default()
                on:change=move |event| filter.update(|filter| filter.thread = event_target_value(&event).parse().ok().map(ThreadId))
            >
                <option value="">"All threads"</option>
                <For each=move || threads.get() key=move |thread| (playback.generation.get(), *thread) children=option />
            </select>
            {Category::iter().map(category).collect_view()}
        </div>
    }
}
