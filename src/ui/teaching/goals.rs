//! An exercise's goals, checked against each run.

use super::progress::mark_open_lesson_done;
use crate::lesson::{Goal, Grade, Question, RunFigures};
use crate::ui::browser::WorkerLine;
use crate::ui::widgets::{Glyph, Icon, Prose};
use crate::ui::{AppState, compiler};
use crate::worker::{Job, Request};
use leptos::prelude::*;
use leptos::task::spawn_local;

#[component]
pub fn Goals() -> impl IntoView {
    let app = expect_context::<AppState>();
    let original = original_figures(app);
    let grades = Memo::new(move |_| -> Vec<(String, Option<Grade>)> {
        let (figures, original) = (app.recorder.figures.read(), original.read());
        let grade = |goal: &Goal| match (figures.as_ref()?, original.as_ref()) {
            (_, None) if goal.needs_original() => None,
            (figures, original) => Some(goal.grade(figures, original.and_then(Option::as_ref))),
        };
        app.answer.notes.read().goals.iter().map(|goal| (goal.to_string().replace('`', ""), grade(goal))).collect()
    });
    let is_solved = move || grades.read().iter().all(|(_, grade)| grade.as_ref().is_some_and(|grade| grade.met));
    // A goal such as "No race" would answer the lesson's questions, so they come first.
    let is_due = Memo::new(move |_| {
        let is_ahead = |question: &Question| question.settled > app.recorder.playback.cursor.get();
        let is_untouched = *app.text.read() == *app.answer.exercise.read() && app.overrides.read().is_empty();
        let is_asking = app.recorder.questions.read().iter().any(is_ahead) || app.recorder.figures.read().is_none();
        let has_questions = !app.answer.notes.read().predictions.is_empty();
        !(grades.read().is_empty() || app.has_import() || is_untouched && has_questions && is_asking)
    });
    Effect::new(move |_| {
        if is_due.get() && is_solved() {
            mark_open_lesson_done(app);
        }
    });
    let goal = |(words, grade): (String, Option<Grade>)| {
        let (state, glyph) = match &grade {
            Some(Grade { met: true, .. }) => ("met", Glyph::Check),
            Some(_) => ("unmet", Glyph::Close),
            None => ("unchecked", Glyph::More),
        };
        let evidence = grade.map(|grade| grade.evidence).filter(|words| !words.is_empty());
        view! {
            <li class=format!("goal is-{state}")>
                <Icon glyph />
                <span class="visually-hidden">{state} ": "</span>
                {words}
                {evidence.map(|evidence| format!(" · {evidence}"))}
            </li>
        }
    };
    view! {
        <Show when=move || is_due.get()>
            <div class="goals-and-hints">
                <div class="goals">
                    <strong aria-live="polite">{move || if is_solved() { "Solved" } else { "Goals" }}</strong>
                    <ul aria-label="Goals">{move || grades.get().into_iter().map(goal).collect_view()}</ul>
                </div>
                <Show when=move || !is_solved()>
                    <Hints />
                </Show>
            </div>
            <EditedGoals />
        </Show>
    }
}

#[component]
fn Hints() -> impl IntoView {
    let app = expect_context::<AppState>();
    let (hints, shown) = (Memo::new(move |_| app.answer.notes.read().hints.clone()), RwSignal::new(0));
    Effect::watch(move || hints.track(), move |(), _, _| shown.set(0), false);
    let words = move || {
        let text = hints.read()[..shown.get().min(hints.read().len())].join(" ");
        view! { <Prose text playback=app.recorder.playback /> }
    };
    view! {
        <p class="explanation hints" hidden=move || hints.read().is_empty()>
            <span aria-live="polite">{words}</span>
            <button class="link-button" hidden=move || { shown.get() >= hints.read().len() } on:click=move |_| *shown.write() += 1>
                {move || if shown.get() == 0 { "Show a hint" } else { "Show another hint" }}
            </button>
        </p>
    }
}

/// Tells an author why a change to the goals has no effect.
#[component]
fn EditedGoals() -> impl IntoView {
    let app = expect_context::<AppState>();
    let is_edited = move || app.notes.read().goals != app.answer.notes.read().goals;
    let adopt = move |_| {
        app.answer.original.set(None);
        app.run_again();
    };
    view! {
        <p class="explanation hints" hidden=move || !is_edited()>
            "The goals come from the exercise, not from your text. "
            <Show when=move || app.lesson().is_none() fallback=|| "To write an exercise of your own, change its title.">
                <button class="link-button" on:click=adopt>"I am its author: use my text’s goals"</button>
            </Show>
        </p>
    }
}

/// The run of the exercise as it was set: None while that is under way, and `Some(None)` if it cannot be run.
fn original_figures(app: AppState) -> RwSignal<Option<Option<RunFigures>>> {
    let figures = RwSignal::new(None);
    let worker = WorkerLine::default();
    on_cleanup(move || worker.end());
    let job = Memo::new(move |_| {
        app.answer.notes.read().goals.iter().any(Goal::needs_original).then(|| Job {
            text: app.answer.exercise.get(),
            file_name: app.file_name.get(),
            others: app.opened.read().others.clone(),
            backend: app.backend.get(),
            ..Job::default()
        })
    });
    Effect::new(move |_| {
        figures.set(None);
        worker.end();
        let Some(asked) = job.get() else { return };
        spawn_local(async move {
            let is_wanted = || job.try_get_untracked().flatten().as_ref() == Some(&asked);
            let answer = match compiler::ready(asked.clone(), is_wanted).await {
                Ok(job) if is_wanted() => worker.call(&Request::Survey { job, with_commands: true }).await,
                _ => Ok(None),
            };
            if is_wanted() {
                figures.set(Some(answer.ok().flatten()));
                worker.end();
            }
        });
    });
    figures
}
