//! Looks for a legal order of commands and threads under which the program behaves differently.

use crate::lesson::RunFigures;
use crate::ui::browser::WorkerLine;
use crate::ui::{AppState, compiler};
use crate::worker::{Job, Request};
use leptos::prelude::*;
use leptos::task::spawn_local;

const SEEDS_AT_A_TIME: i64 = 200;

#[derive(Clone, PartialEq)]
enum Search {
    Idle,
    Trying(i64),
    Found { seed: i64, difference: String },
    Over(String),
}

#[component]
pub fn SeedSearch() -> impl IntoView {
    let app = expect_context::<AppState>();
    let (search, next_seed) = (RwSignal::new(Search::Idle), StoredValue::new(1));
    let worker = WorkerLine::default();
    on_cleanup(move || worker.end());
    // A search's result holds only for the program and the policies that it ran with.
    let searched = Memo::new(move |_| {
        let mut policies = app.overrides.get();
        policies.remove("schedule");
        (app.text.get(), app.others.get(), policies)
    });
    let forget = move |(): &(), _: Option<&()>, _| {
        worker.end();
        search.set(Search::Idle);
        next_seed.set_value(1);
    };
    Effect::watch(move || searched.track(), forget, false);
    let is_searching = move || matches!(*search.read(), Search::Trying(_));
    let start_or_stop = move |_| {
        if is_searching() {
            return worker.end();
        }
        let (job, began_with) = (app.job(), searched.get_untracked());
        spawn_local(async move {
            let ending = try_seeds(job, worker, search, next_seed).await;
            if searched.try_get_untracked() == Some(began_with) {
                search.try_set(ending.unwrap_or_else(|why| Search::Over(format!("The search ended: {why}."))));
            }
        });
    };
    let words = move || match search.get() {
        Search::Idle => "Tries other legal orders, for one that changes the output or hangs.".into(),
        Search::Trying(seed) => format!("Trying seed {seed}…"),
        Search::Found { seed, difference } => format!("With seed {seed}, {difference}."),
        Search::Over(words) => words,
    };
    let adopt = move || {
        let Search::Found { seed, .. } = search.get() else { return None };
        let adopt = move |_| drop(app.overrides.write().insert("schedule".into(), seed.to_string()));
        Some(view! { <button class="button is-primary" on:click=adopt>{format!("Use seed {seed}")}</button> })
    };
    view! {
        <div class="row seed-search">
            <button class="button" on:click=start_or_stop>
                {move || if is_searching() { "Stop searching" } else { "Search seeds" }}
            </button>
            {adopt}
            <p class="hint" aria-live="polite">{words}</p>
        </div>
    }
}

/// Compares seeds with the cost model's own order, going on from where the last search ended.
async fn try_seeds(
    job: Job,
    worker: WorkerLine,
    search: RwSignal<Search>,
    next_seed: StoredValue<i64>,
) -> Result<Search, String> {
    search.try_set(Search::Trying(0));
    let job = compiler::ready_or_why(job).await?;
    let survey = async |seed: i64, clock_scale: u32| {
        if search.try_set(Search::Trying(seed)).is_some() {
            return Err("its panel was closed".to_owned());
        }
        let mut job = job.clone();
        job.overrides.insert("choices".into(), "none".into());
        job.overrides.insert("schedule".into(), seed.to_string());
        job.overrides.insert("clock_scale".into(), clock_scale.to_string());
        let figures: Option<RunFigures> = worker.call(&Request::Survey { job, with_commands: false }).await?;
        figures.ok_or_else(|| "the program does not compile".to_owned())
    };
    let first = next_seed.get_value();
    let (usual, slowed) = (survey(0, 1).await?, survey(0, 997).await?);
    for seed in first..first + SEEDS_AT_A_TIME {
        let figures = survey(seed, 1).await?;
        next_seed.try_set_value(seed + 1);
        if let Some(difference) = figures.departure_from(&usual, &slowed) {
            return Ok(Search::Found { seed, difference });
        }
    }
    let last = first + SEEDS_AT_A_TIME - 1;
    Ok(Search::Over(format!("Seeds {first} to {last} all print the same and end the same way. That is no proof.")))
}
