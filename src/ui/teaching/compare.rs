//! Two runs side by side, under a table of their differences.

use super::Comparison;
use super::gallery::own_drafts;
use crate::log::History;
use crate::log::history::{Direction, Stride};
use crate::model::{Bytes, Nanoseconds};
use crate::player::Status;
use crate::share::Draft;
use crate::ui::graph::GraphPanel;
use crate::ui::recorder::Recorder;
use crate::ui::shell::{Panes, PolicyForm, policy_differences};
use crate::ui::widgets::{Glyph, Icon, Menu, Twin};
use crate::ui::{AppState, Playback};
use leptos::context::Provider;
use leptos::prelude::*;

struct Figure {
    name: &'static str,
    /// None until the run has ended, for a figure of the whole run.
    read: fn(Playback) -> Option<u64>,
    show: fn(u64) -> String,
}

const FIGURES: [Figure; 5] = [
    Figure { name: "Live nodes now", read: |run| Some(run.with_state(|state| state.live_count().into())), show: plain },
    Figure { name: "Peak nodes", read: |run| Some(run.history.read().summary()?.peak_nodes), show: plain },
    Figure { name: "Copies", read: |run| run.history.with(|log| log.summary().map(|_| log.copies())), show: plain },
    Figure { name: "Peak memory", read: |run| peak_bytes(&run.history.read()), show: |bytes| Bytes(bytes).to_string() },
    Figure {
        name: "Simulated time",
        read: |run| Some(run.history.read().summary()?.simulated_ns),
        show: |time| Nanoseconds(time).to_string(),
    },
];

fn plain(count: u64) -> String {
    count.to_string()
}

/// Each device's peak, summed.
fn peak_bytes(history: &History) -> Option<u64> {
    Some(history.summary()?.devices.iter().fold(0, |sum, device| device.peak_bytes.saturating_add(sum)))
}

#[component]
pub fn CompareView() -> impl IntoView {
    let (own, comparison) = (expect_context::<AppState>().recorder, expect_context::<Comparison>());
    let rival = comparison.rival;
    let figure = move |&Figure { name, read, show }: &Figure| {
        let (a, b) = (Memo::new(move |_| read(own.playback)), Memo::new(move |_| read(rival.playback)));
        let shown = move |value: Memo<Option<u64>>| move || value.get().map_or("…".into(), show);
        let change = move || {
            let (a, b) = (a.get()?, b.get()?);
            (a != b).then(|| view! { " " <mark>{if b > a { "+" } else { "−" }} {show(a.abs_diff(b))}</mark> })
        };
        view! {
            <div>
                <dt>{name}</dt>
                <dd>{shown(a)} <span class="muted">" vs "</span> {shown(b)} {change}</dd>
            </div>
        }
    };
    // B may have statements beyond the last of A's. It falls back into step when A next moves.
    let step_alone = move |label: &'static str, face: &'static str, direction| {
        let step = move |_| {
            let next =
                rival.playback.with_state(|state| state.history().stop(state.step(), Stride::Statement, direction));
            rival.playback.seek(next);
        };
        view! { <button class="button is-quiet" aria-label=label title=label on:click=step>{face}</button> }
    };
    let face = || view! { "Change B" <Icon glyph=Glyph::Down /> };
    view! {
        <section class="compare" aria-label="Comparison">
            <dl class="differences">{FIGURES.iter().map(figure).collect_view()}</dl>
            <div class="rivals">
                <Side name="A" recorder=own other=rival.playback>""</Side>
                <Side name="B" recorder=rival other=own.playback>
                    {step_alone("Step B back", "‹", Direction::Back)}
                    {step_alone("Step B forward", "›", Direction::Forward)}
                    <Menu class="policies" face>
                        <RivalSource />
                        <PolicyForm overrides=comparison.overrides playback=rival.playback />
                    </Menu>
                </Side>
            </div>
        </section>
    }
}

#[component]
fn Side(name: &'static str, recorder: Recorder, other: Playback, children: Children) -> impl IntoView {
    let (playback, kind) = (recorder.playback, expect_context::<Panes>().graph);
    let caption = Memo::new(move |_| {
        let mut parts = policy_differences(playback.history.read().settings(), other.history.read().settings());
        if *playback.source.read() != *other.source.read() {
            parts.push(if name == "A" { "the program in the editor" } else { "another program" }.into());
        }
        let history = playback.history.read();
        let ending = history.findings().last().filter(|_| history.summary().is_some_and(|summary| !summary.finished));
        parts.extend(
            ending
                .map(|(_, last)| format!("ends in {} on line {}", last.code.to_string().replace('_', " "), last.line)),
        );
        match *recorder.status.read() {
            Status::Rejected => "does not compile".into(),
            Status::Held => "nothing to run".into(),
            Status::Paused | Status::Stopped | Status::Crashed(_) | Status::NoCompiler(_) => {
                "did not run to its end".into()
            }
            _ if parts.is_empty() => "same program and policies".into(),
            _ => parts.join(", "),
        }
    });
    view! {
        <div class="rival">
            <div class="rival-caption">
                <strong class=format!("rival-key is-{name}")>{name}</strong>
                <span>{caption}</span>
                {children()}
            </div>
            <Provider value=Twin(name)>
                <GraphPanel playback kind />
            </Provider>
        </div>
    }
}

#[component]
fn RivalSource() -> impl IntoView {
    let (app, comparison) = (expect_context::<AppState>(), expect_context::<Comparison>());
    let mut sources = vec![
        ("The same as A, following its edits".to_owned(), None),
        ("A as it is now, kept while you edit".to_owned(), Some(app.draft())),
    ];
    sources.extend(
        untrack(|| app.lesson()).map(|lesson| {
            ("The unedited lesson".into(), Some(Draft::of(lesson.text_in(app.language.get_untracked()))))
        }),
    );
    sources.extend(own_drafts(app).into_iter().map(|(_, draft)| (format!("Draft: {}", draft.title()), Some(draft))));
    let language = app.language.get_untracked();
    sources.extend(untrack(|| app.answer.lessons()).map(|lesson| {
        (format!("Lesson: {}", lesson.summary_in(language).0), Some(Draft::of(lesson.text_in(language))))
    }));
    let current = comparison.program.get_untracked();
    let is_current = |(_, draft): &(String, Option<Draft>)| {
        draft.as_ref().map(|draft| (&draft.text, &draft.others))
            == current.as_ref().map(|draft| (&draft.text, &draft.others))
    };
    if !sources.iter().any(is_current) {
        sources.push(("An earlier version".into(), current.clone()));
    }
    let chosen = sources.iter().position(is_current);
    let option = |(index, (label, _)): (usize, &(String, _))| {
        view! { <option value=index selected=chosen == Some(index)>{label.clone()}</option> }
    };
    let options = sources.iter().enumerate().map(option).collect_view();
    let choose = move |event| {
        let text = sources[event_target_value(&event).parse().unwrap_or(0)].1.clone();
        text.iter().for_each(|draft| comparison.overrides.set(draft.settings.clone()));
        comparison.program.set(text);
    };
    view! {
        <label class="policy">
            <strong>"Program of B"</strong>
            <select on:change=choose>{options}</select>
        </label>
    }
}
