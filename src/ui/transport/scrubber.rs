//! A slider over the whole run, drawn on the curve of live nodes.

use crate::analysis::count;
use crate::log::Step;
use crate::player::Status;
use crate::ui::AppState;
use crate::ui::stepper::Stepper;
use crate::ui::teaching::Comparison;
use crate::ui::widgets::depend_on;
use leptos::prelude::*;
use std::fmt::Write;

const COLUMNS: u32 = 500;
/// The distance along the track, in percent, below which marks would touch.
const MARK_GAP: f64 = 1.6;

/// The steps that the track spans.
#[derive(Clone, Copy, PartialEq)]
struct Extent {
    first: Step,
    last: Step,
}

impl Extent {
    fn percent(self, step: Step) -> f64 {
        100.0 * step.saturating_sub(self.first) as f64 / (self.last - self.first).max(1) as f64
    }

    /// A staircase in a square of 100, from the axis and back to it.
    fn staircase(self, points: &[(Step, u32)], peak: u32) -> String {
        let mut path = String::from("M0 100");
        for &(step, count) in points {
            write!(path, "H{:.2}V{:.1}", self.percent(step), 100.0 - 100.0 * f64::from(count) / f64::from(peak)).ok();
        }
        path + "H100V100"
    }
}

#[component]
pub fn Scrubber() -> impl IntoView {
    let (recorder, stepper) = (expect_context::<AppState>().recorder, expect_context::<Stepper>());
    let (playback, comparison) = (recorder.playback, expect_context::<Comparison>());
    let extent =
        Memo::new(move |_| playback.history.with(|log| Extent { first: log.first_step(), last: log.last_step() }));
    let curve = Memo::new(move |_| playback.history.read().live_curve(COLUMNS));
    let rival = Memo::<Vec<(Step, u32)>>::new(move |_| comparison.rival_curve(COLUMNS));
    let peak =
        Memo::new(move |_| rival.read().iter().map(|&(_, count)| count).fold(curve.read().peak, u32::max).max(1));
    let outline = Memo::new(move |_| extent.get().staircase(&curve.read().points, peak.get()));
    let rival_outline = move || (!rival.read().is_empty()).then(|| extent.get().staircase(&rival.read(), peak.get()));
    let words = Memo::new(move |_| {
        playback.with_state(|state| match state.history().source().knows_commands() {
            true => format!("step {} · {}", state.step(), count(state.live_count(), "live node")),
            false => format!("step {}", state.step()),
        })
    });
    let syncs = move || {
        let mut marked = -MARK_GAP;
        let mark = |sync: &crate::log::history::SyncPoint| {
            let (step, at) = (sync.step, extent.get().percent(sync.step));
            (at - marked >= MARK_GAP).then(|| marked = at)?;
            let is_past = move || playback.cursor.get() >= step;
            Some(view! { <i class="sync" class:is-past=is_past style:left=format!("{at}%") /> })
        };
        curve.read().syncs.iter().filter_map(mark).collect_view()
    };
    let start = move || match extent.get().first {
        0 => String::new(),
        first => format!("steps before {first} were dropped to save memory"),
    };
    let seek = move |event| drop(event_target_value(&event).parse().map(|step| stepper.go_to(step)));
    // The browser clamps the value to the limits that it has at that moment.
    let value = move || (depend_on(extent), playback.cursor.get().to_string()).1;
    view! {
        <div class="scrubber" style=move || format!("--share: {:.5}", extent.get().percent(playback.cursor.get()) / 100.0)>
            <div class="scrubber-track">
                <svg class="curve" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
                    <path d=outline />
                </svg>
                <svg class="curve is-past" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
                    <path d=outline />
                </svg>
                <svg class="curve is-rival" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
                    <path d=rival_outline />
                </svg>
                <div aria-hidden="true">
                    {syncs}
                    <span class="scrubber-start">{start}</span>
                    <i class="scrubber-thumb" />
                    <span class="scrubber-flag">{words}</span>
                </div>
                <input
                    type="range"
                    aria-label="Position in the run"
                    aria-valuetext=words
                    min=move || extent.get().first
                    max=move || extent.get().last
                    prop:value=value
                    on:input=seek
                />
            </div>
            <Show when=move || *recorder.status.read() == Status::Recording>
                <div class="recording">
                    {move || format!("Recording: {}", count(playback.history.read().commands().len() as u64, "command"))}
                    <button class="button is-primary" on:click=move |_| recorder.stop()>"Stop"</button>
                </div>
            </Show>
        </div>
    }
}
