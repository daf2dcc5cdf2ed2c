//! A question about the next statement. The run itself gives the answer.

use crate::lesson::{Answer, Choice, Question};
use crate::ui::AppState;
use crate::ui::widgets::{Glyph, Icon, Prose};
use leptos::prelude::*;

#[component]
pub fn Prediction(question: Question) -> impl IntoView {
    let app = expect_context::<AppState>();
    let playback = app.recorder.playback;
    let Question { line, asked, settled, prompt, answer, explanation } = question;
    let (picked, typed) = (RwSignal::new(Vec::<usize>::new()), RwSignal::new(String::new()));
    let has_guessed = RwSignal::new(false);
    let is_revealed = Memo::new(move |_| playback.cursor.get() == settled && settled > asked);
    let takes_one = matches!(answer, Answer::One(_));
    let judge = StoredValue::new(answer.clone());
    let check = move || {
        has_guessed.set(true);
        // Guesses are kept by line, so only for the unedited text. Only the first counts, as it reveals the answer.
        if app.text.read_untracked() == app.answer.exercise.get_untracked() {
            let guess = judge.read_value().spell(&picked.read_untracked(), &typed.read_untracked());
            app.answer.predictions.write().entry(line).or_insert(guess);
            app.drafts.save_soon(move || app.draft());
        }
        playback.seek(settled);
    };
    let choice = move |(index, Choice { label, right, fact }): (usize, Choice)| {
        let pick = move |_| match picked.get().iter().position(|&other| other == index) {
            _ if is_revealed.get() => {}
            _ if takes_one => {
                picked.set(vec![index]);
                check();
            }
            Some(at) => drop(picked.write().remove(at)),
            None => picked.write().push(index),
        };
        let fact = (!fact.is_empty()).then(|| format!(" · {fact}"));
        view! {
            <button
                class="choice"
                class:is-right=move || is_revealed.get() && right
                aria-pressed=move || picked.read().contains(&index).to_string()
                on:click=pick
            >
                {move || (is_revealed.get() && right).then(|| view! { <Icon glyph=Glyph::Check /> })}
                {label}
                {move || fact.clone().filter(|_| is_revealed.get())}
            </button>
        }
    };
    let choices = answer.choices().iter().cloned().enumerate().map(choice).collect_view();
    let field = if let Answer::Text(printed) = answer.clone() {
        let enter = move |event: web_sys::KeyboardEvent| {
            if event.key() == "Enter" {
                // The arrow keys step only outside a text field.
                event_target::<web_sys::HtmlElement>(&event).blur().ok();
                check();
            }
        };
        Some(view! {
            <input aria-label="Your prediction" bind:value=typed readonly=is_revealed on:keydown=enter />
            {move || is_revealed.get().then(|| view! { <code class="choice is-right">{printed.clone()}</code> })}
        })
    } else {
        None
    };
    let verdict = move || {
        (is_revealed.get() && has_guessed.get())
            .then(|| if answer.accepts(&picked.read(), &typed.read()) { "Right." } else { "Not quite." })
    };
    view! {
        <div class="prediction" role="group" aria-label="Prediction">
            <strong>{format!("Predict line {line}: ")} <Prose text=prompt playback /></strong>
            {choices}
            {field}
            <button class="button is-primary" hidden=move || takes_one || is_revealed.get() on:click=move |_| check()>
                "Check"
            </button>
            <strong aria-live="polite">{verdict}</strong>
            {move || is_revealed.get().then(|| view! { <p class="explanation"><Prose text=explanation.clone() playback /></p> })}
        </div>
    }
}
