//! You are the scheduler: wherever several things could go next, the learner picks one.

use crate::analysis::{Words, say};
use crate::log::history::Anchor;
use crate::log::{Contender, Event};
use crate::ui::AppState;
use crate::ui::widgets::Spoken;
use leptos::prelude::*;

const SETTING: &str = "choices";

/// Keeps the picks before this one, and runs on to the next.
fn pick(app: AppState, number: u32, position: usize) {
    let mut picks: Vec<u32> = app.recorder.playback.history.with_untracked(|history| {
        let earlier = history.choices().take(number as usize).filter_map(|step| history.event(step));
        earlier.filter_map(|event| if let Event::Chose { chosen, .. } = event { Some(chosen) } else { None }).collect()
    });
    picks.push(position as u32);
    app.overrides.write().insert(SETTING.into(), format!("{picks:?}"));
    app.run_to(Anchor::Choice(picks.len()));
}

fn start_over(app: AppState) {
    app.overrides.write().insert(SETTING.into(), "[]".into());
    app.run_to(Anchor::Choice(0));
}

#[component]
pub fn Scheduler() -> impl IntoView {
    let app = expect_context::<AppState>();
    let playback = app.recorder.playback;
    let next = Memo::new(move |_| match playback.with_state(|state| state.history().event(state.step() + 1))? {
        Event::Chose { number, offered, .. } => Some((number, offered)),
        _ => None,
    });
    let offer = move |number: u32, position: usize, contender: Contender| {
        let sentence = playback.with_state(|state| {
            let name = Words(state.history()).contender(contender);
            match contender {
                Contender::Command(_) => say!("Run {}", name),
                Contender::Thread(thread) => {
                    let line = state.threads().find(|it| it.thread == thread).map(|it| it.site.line);
                    say!(
                        "Let {} go on{}",
                        name,
                        line.filter(|line| line.is_known()).map(|line| say!(" from line {}", line))
                    )
                }
            }
        });
        view! { <button class="choice" on:click=move |_| pick(app, number, position)><span><Spoken sentence /></span></button> }
    };
    let has_picked = move || app.overrides.read().get(SETTING).is_some_and(|picks| picks.contains(char::is_numeric));
    view! {
        <Show when=move || next.read().is_some() || has_picked()>
            <div class="prediction" role="group" aria-label="Scheduler">
                {move || next.get().map(|(number, offered)| view! {
                    <strong>"What goes next?"</strong>
                    {offered.into_iter().enumerate().map(|(position, it)| offer(number, position, it)).collect_view()}
                })}
                <button class="button" hidden=move || !has_picked() on:click=move |_| start_over(app)>"Choose again from the start"</button>
            </div>
        </Show>
    }
}

/// Hands the order of any program to the user, or back to the cost model.
#[component]
pub fn SchedulerSwitch() -> impl IntoView {
    let app = expect_context::<AppState>();
    let is_on = move || app.recorder.playback.history.read().settings().choices.is_some();
    let toggle = move |_| {
        if is_on() {
            app.overrides.write().insert(SETTING.into(), "none".into());
        } else {
            start_over(app);
        }
    };
    view! {
        <div class="row scheduler-switch">
            <button class="button" aria-pressed=move || is_on().to_string() on:click=toggle>"Be the scheduler"</button>
            <p class="hint">"You pick what goes next, wherever several commands or threads could."</p>
        </div>
    }
}
