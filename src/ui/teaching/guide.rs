//! The strip under the graph in which a lesson speaks: its introduction, narration, questions and goals.

use super::goals::Goals;
use super::prediction::Prediction;
use crate::lesson::Notes;
use crate::log::history::Anchor;
use crate::ui::Desk;
use crate::ui::widgets::Prose;
use leptos::prelude::*;

#[component]
pub fn Guide() -> impl IntoView {
    let desk = expect_context::<Desk>();
    let (recorder, playback) = (desk.recorder, desk.recorder.playback);
    // Narration is tied to lines, so it comes from the text that ran.
    let notes = Memo::new(move |_| Notes::parse(&playback.source.read()));
    let narrated_line = Memo::new(move |_| {
        let line = playback.with_state(|state| state.statement())?.1.line.in_main_file()?;
        notes.read().narration.contains_key(&line).then_some(line)
    });
    // The narration would give the answer away, so a question takes its place.
    let is_asking = move || recorder.questions.read().iter().any(|question| question.asked == playback.cursor.get());
    let words = move || {
        playback.generation.track();
        let paragraph = |text| view! { <Prose text playback /> " " };
        match narrated_line.get().and_then(|line| notes.read().narration.get(&line).cloned()) {
            Some(text) => view! { <p class="narration">{paragraph(text)}</p> }.into_any(),
            None => {
                let paragraphs = notes.read().introduction.iter().cloned().map(paragraph).collect_view();
                view! { <p class="introduction">{paragraphs}</p> }.into_any()
            }
        }
    };
    // The style sheet keeps room for these, so that the graph above does not move from step to step.
    let longest_narration = move || notes.read().narration.values().max_by_key(|text| text.len()).cloned();
    let introduction = move || notes.read().introduction.join(" ");
    let questions = move || {
        let (cursor, generation) = (playback.cursor.get(), playback.generation.get());
        let open =
            recorder.questions.get().into_iter().filter(move |open| (open.asked..=open.settled).contains(&cursor));
        open.map(move |question| (generation, question))
    };
    let last_statement = Memo::new(move |_| playback.history.read().locate(Anchor::LastStatement));
    let next_lesson = move || {
        let is_over = last_statement.get().is_some_and(|last| playback.cursor.get() >= last);
        let next = desk.lesson().filter(|_| is_over && !desk.is_embedded)?.next()?;
        Some(
            view! { <button class="button" title=next.title() on:click=move |_| desk.open_lesson(next)>"Next lesson"</button> },
        )
    };
    let is_lesson = move || {
        notes.with(|notes| {
            !(notes.introduction.is_empty()
                && notes.narration.is_empty()
                && notes.goals.is_empty()
                && notes.predictions.is_empty())
        })
    };
    view! {
        <Show when=is_lesson>
            <section class="guide" aria-label="Lesson" tabindex="0">
                <div class="guide-words" hidden=is_asking data-narration=longest_narration data-introduction=introduction>
                    <div>{words} {next_lesson}</div>
                </div>
                <For each=questions key=|(generation, question)| (*generation, question.asked) let((_, question))>
                    <Prediction question />
                </For>
                <Goals />
            </section>
        </Show>
    }
}
