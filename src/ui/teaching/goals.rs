//! An exercise's goals, checked against each run.

use crate::lesson::{Goal, Grade, Outcome};
use crate::ui::browser::WorkerLine;
use crate::ui::widgets::{Glyph, Icon};
use crate::ui::{Desk, compiler};
use crate::worker::{Job, Request};
use leptos::prelude::*;
use leptos::task::spawn_local;

#[component]
pub fn Goals() -> impl IntoView {
    let desk = expect_context::<Desk>();
    let original = original_outcome(desk);
    let grades = Memo::new(move |_| -> Vec<(String, Option<Grade>)> {
        let (outcome, original) = (desk.recorder.outcome.read(), original.read());
        let grade = |goal: &Goal| match (outcome.as_ref()?, original.as_ref()) {
            (_, None) if goal.needs_original() => None,
            (outcome, original) => Some(goal.grade(outcome, original.and_then(Option::as_ref))),
        };
        desk.notes.read().goals.iter().map(|goal| (goal.to_string().replace('`', ""), grade(goal))).collect()
    });
    let is_solved = move || grades.read().iter().all(|(_, grade)| grade.as_ref().is_some_and(|grade| grade.met));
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
        <Show when=move || !grades.read().is_empty()>
            <div class="goals">
                <strong aria-live="polite">{move || if is_solved() { "Solved" } else { "Goals" }}</strong>
                <ul aria-label="Goals">{move || grades.get().into_iter().map(goal).collect_view()}</ul>
            </div>
        </Show>
    }
}

/// The run of the exercise as it was set: None while that is under way, and then None inside if there is none.
fn original_outcome(desk: Desk) -> RwSignal<Option<Option<Outcome>>> {
    let outcome = RwSignal::new(None);
    let worker = WorkerLine::default();
    on_cleanup(move || worker.end());
    // An author who adds such a goal to a program of their own has no earlier version of it.
    let job = Memo::new(move |_| {
        desk.notes.read().goals.iter().any(Goal::needs_original).then(|| Job {
            text: desk.opened.read().original.clone().unwrap_or_else(|| desk.text.get()),
            file_name: desk.file_name.get(),
            others: desk.opened.read().others.clone(),
            backend: desk.backend.get(),
            ..Job::default()
        })
    });
    Effect::new(move |_| {
        outcome.set(None);
        worker.end();
        let Some(asked) = job.get() else { return };
        spawn_local(async move {
            let is_wanted = || job.try_get_untracked().flatten().as_ref() == Some(&asked);
            let answer = match compiler::ready(asked.clone(), is_wanted).await {
                Ok(job) if is_wanted() => worker.call(&Request::Survey { job, with_commands: true }).await,
                _ => Ok(None),
            };
            if is_wanted() {
                outcome.set(Some(answer.ok().flatten()));
                worker.end();
            }
        });
    });
    outcome
}
