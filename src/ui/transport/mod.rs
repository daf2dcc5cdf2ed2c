//! The bottom of the screen: the sentence, the stepping controls, and the scrubber, timeline or trace.

mod controls;
mod scrubber;

use super::Desk;
use super::recorder::Status;
use super::stepper::Stepper;
use super::timeline::TimelinePanel;
use super::trace::TracePanel;
use super::widgets::{Side, Splitter, Spoken, Tabs};
use crate::analysis::{Sentence, Style, narrate};
use crate::log::CleanupTrigger;
use crate::log::history::{Direction, Stride};
use leptos::prelude::*;

/// Sentences longer than this take smaller type, so that the panels above never move.
const LONG_SENTENCE: usize = 95;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    LiveNodes,
    Timeline,
    Trace,
}

#[component]
pub fn Transport() -> impl IntoView {
    let playback = expect_context::<Desk>().recorder.playback;
    let tab = RwSignal::new(Tab::LiveNodes);
    let tabs = vec![(Tab::LiveNodes, "Live nodes"), (Tab::Timeline, "Timeline"), (Tab::Trace, "API trace")];
    let drawer = move || match tab.get() {
        Tab::LiveNodes => ().into_any(),
        Tab::Timeline => view! { <TimelinePanel playback /> }.into_any(),
        Tab::Trace => view! { <TracePanel playback /> }.into_any(),
    };
    let has_drawer = move || tab.get() != Tab::LiveNodes;
    view! {
        <Show when=has_drawer>
            <Splitter label="Height of the bottom panel" side=Side::Below />
        </Show>
        <section class="transport" class:has-drawer=has_drawer aria-label="Playback">
            <div class="sentence-row">
                <StepSentence />
                <Tabs label="View of the run" class="segmented" options=tabs value=tab />
            </div>
            <controls::Controls />
            <div class="drawer" hidden=move || !has_drawer()>{drawer}</div>
            <scrubber::Scrubber />
        </section>
    }
}

#[component]
fn StepSentence() -> impl IntoView {
    let (recorder, stepper) = (expect_context::<Desk>().recorder, expect_context::<Stepper>());
    let playback = recorder.playback;
    let since = Memo::new(move |_| {
        playback.with_state(|state| state.history().stop(state.step(), stepper.latest_stride.get(), Direction::Back))
    });
    let sentence = Memo::new(move |_| match recorder.problems.read().first() {
        Some(problem) if *recorder.status.read() == Status::Rejected => {
            let place = if problem.finding.line.is_known() {
                format!(" (line {})", problem.finding.line)
            } else {
                String::new()
            };
            Sentence::styled(format!("The program does not compile{place}, so it has not been run."), Style::Plain)
        }
        _ => playback.with_state(|state| narrate(state, since.get())),
    });
    let is_long = move || sentence.read().spans.iter().map(|span| span.text.len()).sum::<usize>() > LONG_SENTENCE;
    // A longer stride passes a whole cleanup in one go, and the walk is too good to miss.
    let skipped_walk = Memo::new(move |_| {
        let cleanup = playback.with_state(|state| state.latest_cleanup())?;
        let is_walk = matches!(cleanup.trigger, CleanupTrigger::Wait(_)) && cleanup.total > 0;
        (is_walk && stepper.latest_stride.get() != Stride::Event && cleanup.began > since.get())
            .then_some(cleanup.began)
    });
    let replay = move |began| {
        let replay = move |_| {
            stepper.stride.set(Stride::Event);
            stepper.go_to(began);
        };
        view! { <button class="button replay" on:click=replay>"Replay the cleanup"</button> }
    };
    view! {
        <p class="sentence" class:is-long=is_long aria-live=move || if stepper.playing.get() { "off" } else { "polite" }>
            {move || view! { <Spoken sentence=sentence.get() /> }}
        </p>
        {move || skipped_walk.get().map(replay)}
    }
}
