//! What the strip says of the current step, for the panels that follow it.

use crate::analysis::{Sentence, narrate, narrate_program, say};
use crate::lesson::quoted_names;
use crate::log::Step;
use crate::log::history::Direction;
use crate::model::CommandId;
use crate::player::Status;
use crate::ui::AppState;
use crate::ui::stepper::Stepper;
use crate::ui::teaching::Guide;
use crate::view::graph::{GraphKind, commands_named};
use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct Voice {
    /// The step from which the latest move came, or would have.
    pub since: Memo<Step>,
    /// The runtime's sentence for that move. A lesson's words take its place in the strip.
    pub sentence: Memo<Sentence>,
    /// The commands that are spoken of, the chief one first.
    pub named: Memo<Vec<CommandId>>,
}

impl Voice {
    pub fn new(app: AppState, stepper: Stepper, guide: Guide, graph: RwSignal<GraphKind>) -> Voice {
        let (recorder, playback) = (app.recorder, app.recorder.playback);
        let since = Memo::new(move |_| {
            playback
                .with_state(|state| state.history().stop(state.step(), stepper.latest_stride.get(), Direction::Back))
        });
        let sentence = Memo::new(move |_| match recorder.problems.read().first() {
            Some(problem) if *recorder.status.read() == Status::Rejected => {
                let place = problem.finding.line.is_known().then(|| say!(" (line {})", problem.finding.line));
                say!("The program does not compile{}, so it has not been run.", place)
            }
            _ if graph.get() == GraphKind::Program => playback.with_state(|state| narrate_program(state, since.get())),
            _ => playback.with_state(|state| narrate(state, since.get())),
        });
        let named = Memo::new(move |_| {
            let words = guide.words.get().unwrap_or_default();
            let in_lesson = playback.with_state(|state| commands_named(state, quoted_names(&words)));
            // Behind a lesson's words, only the subject of the runtime's sentence counts.
            let told = sentence.get().commands.into_iter().take(if words.is_empty() { usize::MAX } else { 1 });
            in_lesson.into_iter().chain(told).collect()
        });
        Voice { since, sentence, named }
    }
}
