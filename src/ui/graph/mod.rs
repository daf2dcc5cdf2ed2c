//! The command graph's panel.

mod canvas;
mod finder;
mod gestures;
mod viewport;

use super::Playback;
use super::widgets::{Drawing, Panel, Switch, depend_on, growth};
use crate::log::CleanupTrigger;
use crate::log::history::CleanupPhase;
use crate::model::CommandId;
use crate::view::draw::{Theme, grouped};
use crate::view::graph::{Options, legend};
use leptos::prelude::*;

/// The user's choices of what the graph shows.
#[derive(Clone, Copy)]
struct Choices {
    ghosts: RwSignal<bool>,
    fold: RwSignal<Option<bool>>,
    around: RwSignal<Option<CommandId>>,
    /// Whether repeats are folded now, and whether they could be unfolded.
    folding: Memo<(bool, bool)>,
}

impl Choices {
    fn new(playback: Playback) -> Choices {
        let (ghosts, fold, around) = (RwSignal::new(false), RwSignal::new(None), RwSignal::new(None));
        let folding = Memo::new(move |_| {
            let options = Options { ghosts: ghosts.get(), fold: fold.get(), around: around.get(), revives: false };
            playback.history.with(|history| (options.folds(history), options.can_unfold(history)))
        });
        Effect::watch(move || playback.generation.get(), move |_, _, _| around.set(None), false);
        Choices { ghosts, fold, around, folding }
    }

    fn options(self) -> Options {
        depend_on(self.folding);
        Options { ghosts: self.ghosts.get(), fold: self.fold.get(), around: self.around.get(), revives: false }
    }
}

#[component]
pub fn GraphPanel(playback: Playback) -> impl IntoView {
    let choices = Choices::new(playback);
    Effect::new(move |_| playback.graph_options.set_value(choices.options()));
    let tools = move || {
        view! {
            <CleanupStages playback />
            <Switch label="Keep ghosts" value=choices.ghosts />
            <finder::Finder playback choices />
        }
    };
    let signs =
        legend(Theme::Page).into_iter().map(|(picture, meaning)| view! { <li><Drawing picture />{meaning}</li> });
    view! {
        <Panel name="Command graph" class="graph-panel" tools>
            <viewport::Viewport playback choices growth=growth(playback) />
            <finder::TextForm playback />
            <ul class="graph-legend" aria-hidden="true">{signs.collect_view()}</ul>
        </Panel>
    }
}

/// Where the cleanup in progress stands. Each stage leads to its step.
#[component]
fn CleanupStages(playback: Playback) -> impl IntoView {
    let cleanup = Memo::new(move |_| playback.with_state(|state| state.cleanup()));
    let stage = move |phase: CleanupPhase| {
        let step = move || {
            cleanup.get().and_then(|cleanup| match phase {
                CleanupPhase::Walk => Some(cleanup.began),
                CleanupPhase::Relink => cleanup.relinked,
                CleanupPhase::Settle => cleanup.settled,
            })
        };
        let name = move || match phase {
            CleanupPhase::Walk if cleanup.get().is_some_and(|now| matches!(now.trigger, CleanupTrigger::Wait(_))) => {
                "Cleanup walk"
            }
            CleanupPhase::Walk => "Cleanup",
            CleanupPhase::Relink => "Re-link",
            CleanupPhase::Settle => "Settle",
        };
        let here = move || cleanup.get().filter(|cleanup| cleanup.phase == phase);
        let progress = move || {
            let walk = here().filter(|_| phase == CleanupPhase::Walk)?;
            Some(
                view! { <span>{format!(" {} of {}", grouped(walk.visited.into()), grouped(walk.total.into()))}</span> },
            )
        };
        view! {
            <button
                aria-current=move || here().map(|_| "step")
                disabled=move || step().is_none()
                on:click=move |_| step().into_iter().for_each(|step| playback.seek(step))
            >
                {name}
                {progress}
            </button>
        }
    };
    view! {
        <div class="cleanup-stages">
            <Show when=move || cleanup.read().is_some()>
                {[CleanupPhase::Walk, CleanupPhase::Relink, CleanupPhase::Settle].map(stage)}
            </Show>
        </div>
    }
}
