//! What the program has printed by the current step, and what is wrong with it.

use crate::analysis::{Sentence, count};
use crate::log::history::Anchor;
use crate::log::{Event, Step};
use crate::model::{Finding, Severity};
use crate::player::Status;
use crate::ui::recorder::Recorder;
use crate::ui::stepper::Stepper;
use crate::ui::widgets::{Maximise, Spoken, Tabs, depend_on};
use crate::ui::{AppState, Playback, Selection};
use leptos::html;
use leptos::prelude::*;

/// How many of the latest lines are on the page, and how many more each request adds.
const PAGE_LINES: usize = 200;
const LONGEST_LINE: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Output,
    Findings,
}

/// All of the run's, unless that would give away a prediction that is still to be made.
pub fn findings_to_show(recorder: Recorder) -> usize {
    let (history, questions) = (recorder.playback.history.read(), recorder.questions.read());
    match questions.last() {
        Some(last) if last.asked >= recorder.playback.cursor.get() => {
            history.at(recorder.playback.cursor.get()).findings().len()
        }
        _ => history.findings().len(),
    }
}

#[component]
pub fn Results() -> impl IntoView {
    let recorder = expect_context::<AppState>().recorder;
    let tab = RwSignal::new(Tab::Output);
    // Each with its position among the run's findings, or None for a fault in the text.
    let findings = Memo::new(move |_| -> Vec<(Option<usize>, Finding)> {
        let problems = recorder.problems.read();
        if !problems.is_empty() {
            let mut found: Vec<_> = problems.iter().map(|problem| (None, problem.finding.clone())).collect();
            found.sort_by_key(|(_, finding)| finding.code.severity());
            return found;
        }
        let (shown, history) = (findings_to_show(recorder), recorder.playback.history.read());
        let mut found: Vec<_> = (0..shown).map(|index| (Some(index), history.findings()[index].1.clone())).collect();
        found.sort_by_key(|(_, finding)| finding.code.severity());
        found
    });
    let row = move |(index, finding)| view! { <FindingRow index finding /> };
    let count = Callback::new(move |tab| if tab == Tab::Findings { findings.read().len() } else { 0 });
    let tabs = Signal::derive(move || {
        vec![
            (Tab::Output, "Output"),
            (Tab::Findings, if findings.read().is_empty() { "No findings" } else { "Findings" }),
        ]
    });
    let is_outdated =
        move || *recorder.status.read() == Status::Rejected && recorder.playback.history.read().last_step() > 0;
    let body = move || match tab.get() {
        Tab::Output => view! {
            <Show when=is_outdated>
                <p class="output-outdated">"From the last program that compiled"</p>
            </Show>
            <Output playback=recorder.playback />
            <div class="first-finding">{move || findings.read().first().cloned().map(row)}</div>
        }
        .into_any(),
        Tab::Findings => view! {
            <div class="findings" tabindex="0" role="group" aria-label="Findings">
                {move || findings.get().into_iter().map(row).collect_view()}
                {move || findings.read().is_empty().then(|| view! { <p class="muted">"Nothing found."</p> })}
            </div>
        }
        .into_any(),
    };
    view! {
        <section class="panel results" aria-label="Results">
            <header class="panel-header">
                <Tabs label="Results" options=tabs value=tab count />
                <ToCome playback=recorder.playback />
                <Maximise />
            </header>
            {body}
        </section>
    }
}

/// Says that more will be printed, and leads there.
#[component]
fn ToCome(playback: Playback) -> impl IntoView {
    let stepper = expect_context::<Stepper>();
    let printed = Memo::new(move |_| playback.with_state(|state| state.output_count()));
    let later = Memo::new(move |_| playback.history.read().at(Step::MAX).output_count().saturating_sub(printed.get()));
    let show_rest = move |_| {
        let last = playback.history.read().locate(Anchor::LastStatement).filter(|&last| last > playback.cursor.get());
        stepper.go_to(last.unwrap_or(Step::MAX));
    };
    let nothing = move || (printed.get() == 0).then(|| view! { <span class="output-more">"nothing"</span> });
    view! {
        <Show when=move || later.get() != 0 fallback=nothing>
            <button class="output-more" on:click=show_rest>
                {move || format!("{} still to come", count(later.get() as u64, "line"))}
            </button>
        </Show>
    }
}

#[component]
fn Output(playback: Playback) -> impl IntoView {
    let most = RwSignal::new(PAGE_LINES);
    let printed = Memo::new(move |_| (playback.generation.get(), playback.with_state(|state| state.output_count())));
    let earlier = move || printed.get().1.saturating_sub(most.get());
    let line = move |(_, index): (u32, usize)| {
        let history = playback.history.read_untracked();
        let (step, mut text) = history.at(Step::MAX).output_line(index).unwrap_or_default();
        let is_error = !matches!(history.event(step), Some(Event::Printed { .. }));
        if let Some((end, _)) = text.char_indices().nth(LONGEST_LINE) {
            text.replace_range(end.., "…");
        }
        view! { <div class="output-line" class:is-error=is_error>{text}</div> }
    };
    let lines = move || {
        let (generation, count) = printed.get();
        (earlier()..count).map(move |index| (generation, index))
    };
    let scroller = NodeRef::<html::Div>::new();
    Effect::new(move |_| {
        depend_on(printed);
        let scroller = scroller.get();
        request_animation_frame(move || drop(scroller.inspect(|scroller| scroller.set_scroll_top(i32::MAX >> 1))));
    });
    view! {
        <div class="output" role="log" aria-label="Output" tabindex="0" node_ref=scroller>
            <Show when=move || earlier() != 0>
                <button class="output-more" on:click=move |_| most.update(|most| *most += PAGE_LINES)>
                    {move || format!("{} before these", count(earlier() as u64, "line"))}
                </button>
            </Show>
            <For each=lines key=|&key| key children=line />
        </div>
    }
}

#[component]
fn FindingRow(index: Option<usize>, finding: Finding) -> impl IntoView {
    let (playback, stepper) = (expect_context::<AppState>().recorder.playback, expect_context::<Stepper>());
    let selection = index.map_or(Selection::Line(finding.line), Selection::Finding);
    let show = move |_| {
        let step = index.and_then(|index| Some(playback.history.read().findings().get(index)?.0));
        step.inspect(|&step| stepper.go_to(step));
        playback.select(selection);
    };
    let severity = finding.code.severity();
    let kind = if severity == Severity::Hint { "hint".into() } else { finding.code.to_string().replace('_', " ") };
    view! {
        <button
            class=format!("finding is-{severity}")
            aria-pressed=move || (playback.selection.get() == Some(selection)).to_string()
            title=finding.code.to_string()
            on:click=show
        >
            <span class="finding-words"><strong>{kind}</strong> " " <Spoken sentence=Sentence::quoting(&finding.message) /></span>
            " "
            <span class="finding-line">{finding.line.is_known().then(|| format!("line {}", finding.line))}</span>
        </button>
    }
}
