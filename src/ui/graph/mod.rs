//! The command graph's panel.

mod canvas;
mod finder;
mod footer;
mod gestures;
mod steering;
mod viewport;

use super::Playback;
use super::widgets::{Segmented, Twin};
use crate::model::CommandId;
use crate::view::graph::{GraphKind, Options};
use leptos::prelude::*;

/// The user's choices of what the graph shows.
#[derive(Clone, Copy)]
struct Choices {
    kind: RwSignal<GraphKind>,
    ghosts: RwSignal<bool>,
    fold: RwSignal<Option<bool>>,
    around: RwSignal<Option<CommandId>>,
    options: Memo<Options>,
    /// Whether repeats are folded now, and whether they could be unfolded.
    folding: Memo<(bool, bool)>,
}

impl Choices {
    fn new(playback: Playback, kind: RwSignal<GraphKind>) -> Choices {
        let (ghosts, fold, around) = (RwSignal::new(false), RwSignal::new(None), RwSignal::new(None));
        let options = Memo::new(move |_| Options {
            kind: kind.get(),
            ghosts: ghosts.get(),
            fold: fold.get(),
            around: around.get(),
            ..Options::default()
        });
        let folding = Memo::new(move |_| {
            let options = options.get();
            playback.history.with(|history| (options.folds(history), options.can_unfold(history)))
        });
        Effect::watch(move || (playback.generation.get(), kind.get()), move |_, _, _| around.set(None), false);
        Choices { kind, ghosts, fold, around, options, folding }
    }
}

/// It keeps the nodes of `named` in view. Its tools stand in the header of whatever holds it.
#[component]
pub fn GraphPanel(
    playback: Playback,
    kind: RwSignal<GraphKind>,
    #[prop(optional, into)] named: Signal<Vec<CommandId>>,
) -> impl IntoView {
    let choices = Choices::new(playback, kind);
    Effect::new(move |_| playback.graph_options.set_value(choices.options.get()));
    let label = use_context().map_or("Command graph".into(), |Twin(twin)| format!("Command graph {twin}"));
    let kinds = vec![(GraphKind::Program, "Program"), (GraphKind::Runtime, "Runtime")];
    view! {
        <section class="graph-panel" aria-label=label>
            <div class="graph-tools">
                <finder::Finder playback choices />
                <Segmented label="Which graph" options=kinds value=kind />
            </div>
            <viewport::Viewport playback choices named />
            <finder::TextForm playback choices />
        </section>
    }
}
