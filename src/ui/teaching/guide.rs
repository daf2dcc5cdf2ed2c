//! What a lesson has to say at the current step: its introduction, narration, questions and goals.

use super::goals::Goals;
use super::prediction::Prediction;
use super::progress::mark_open_lesson_done;
use super::scheduler::Scheduler;
use crate::lesson::Notes;
use crate::log::State;
use crate::log::history::{Anchor, Direction, Stride};
use crate::player::Status;
use crate::ui::AppState;
use crate::ui::recording::Imports;
use crate::ui::stepper::Stepper;
use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct Guide {
    pub is_lesson: Memo<bool>,
    pub is_at_opening: Memo<bool>,
    /// Whether a question awaits its answer at this very step.
    pub is_asking: Memo<bool>,
    /// None where the lesson leaves the step to the runtime's sentence.
    pub words: Memo<Option<String>>,
    /// Narration is tied to lines, so these come from the text that ran.
    notes: Memo<Notes>,
}

/// The line whose statement has just had its whole effect.
fn finished_line(state: State) -> Option<u32> {
    let end = state.history().stop(state.step().checked_sub(1)?, Stride::Statement, Direction::Forward);
    state.statement().filter(|_| end == state.step())?.1.line.in_main_file()
}

impl Guide {
    pub fn new(app: AppState, stepper: Stepper) -> Guide {
        let (recorder, playback) = (app.recorder, app.recorder.playback);
        let notes = Memo::new(move |_| Notes::parse(&playback.source.read()));
        let is_lesson = Memo::new(move |_| notes.read().is_lesson());
        let opening = Memo::new(move |_| playback.history.read().locate(notes.read().opening()));
        let is_at_opening = Memo::new(move |_| opening.get() == Some(playback.cursor.get()));
        let is_asking = Memo::new(move |_| {
            recorder.questions.read().iter().any(|question| question.asked == playback.cursor.get())
        });
        let imports = expect_context::<Imports>();
        let words = Memo::new(move |_| {
            if let Some(words) = imports.lesson_words() {
                return Some(words);
            }
            let (line, is_early) = playback.with_state(|state| (finished_line(state), state.step() == 0));
            let is_introduced = is_at_opening.get() || is_early;
            let is_narrated = !is_asking.get() && stepper.stride.get() != Stride::Event;
            let notes = notes.read();
            let narration = line.filter(|_| is_narrated).and_then(|line| notes.narration.get(&line));
            let parts: Vec<_> = notes.introduction.iter().filter(|_| is_introduced).chain(narration).cloned().collect();
            (!parts.is_empty() && *recorder.status.read() != Status::Rejected).then(|| parts.join(" "))
        });
        Guide { is_lesson, is_at_opening, is_asking, words, notes }
    }

    pub fn introduction(self) -> String {
        self.notes.read().introduction.join(" ")
    }
}

/// The questions that are open at this step, and the goals.
#[component]
pub fn Exercise() -> impl IntoView {
    let recorder = expect_context::<AppState>().recorder;
    let questions = move || {
        let (cursor, generation) = (recorder.playback.cursor.get(), recorder.playback.generation.get());
        let open =
            recorder.questions.get().into_iter().filter(move |open| (open.asked..=open.settled).contains(&cursor));
        open.map(move |question| (generation, question))
    };
    view! {
        <For each=questions key=|(generation, question)| (*generation, question.asked) let((_, question))>
            <Prediction question />
        </For>
        <Scheduler />
        <Goals />
    }
}

#[component]
pub fn NextLesson() -> impl IntoView {
    let app = expect_context::<AppState>();
    let playback = app.recorder.playback;
    let last_statement = Memo::new(move |_| playback.history.read().locate(Anchor::LastStatement));
    let is_over = Memo::new(move |_| last_statement.get().is_some_and(|last| playback.cursor.get() >= last));
    Effect::new(move |_| {
        if is_over.get() && app.answer.notes.read_untracked().goals.is_empty() {
            mark_open_lesson_done(app);
        }
    });
    move || {
        let next = app.next_lesson().filter(|_| is_over.get())?;
        Some(
            view! { <button class="pill-button is-inviting" title=next.title() on:click=move |_| app.open_lesson(next)>"Next lesson"</button> },
        )
    }
}
