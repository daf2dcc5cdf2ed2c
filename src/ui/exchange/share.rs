//! Links that hold the program, its settings and the step, with no server.

use crate::share::{Link, LinkError};
use crate::ui::widgets::Menu;
use crate::ui::{AppState, browser};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;

/// Mail and chat programs often cut links that are longer.
const SAFE_LENGTH: usize = 8000;

fn link(app: AppState) -> Link {
    let playback = app.recorder.playback;
    let targets = playback.history.read().devices().iter().map(|device| device.target.clone()).collect();
    let (step, is_dry) = (playback.cursor.get(), app.is_dry.get());
    // The draft is read untracked, so the link follows its parts here.
    app.text.track();
    app.others.track();
    app.overrides.track();
    app.answer.predictions.track();
    let link = Link::of(app.draft());
    let original = link.original.filter(|original| *original != link.text);
    Link { targets, step, is_dry, original, ..link }
}

/// The link to this step. It leaves the predictions out, so that its reader can make their own.
fn fragment(app: AppState) -> Result<String, LinkError> {
    Link { predictions: Default::default(), ..link(app) }.encode()
}

/// What a lesson has beside the link to this step: a link to its start, and a way to hand an answer in.
fn for_a_class(app: AppState) -> Option<impl IntoView> {
    let (home, link) = (browser::home(), link(app));
    let is_answer = link.original.is_some() || !link.predictions.is_empty() || !link.settings.is_empty();
    let is_answer = is_answer && app.answer.original.read().is_some();
    let step = app.recorder.playback.history.read().locate(app.notes.read().opening()).unwrap_or(0);
    let start = Link { step, predictions: Default::default(), ..link.clone() }.encode().ok()?;
    let answer = link.encode().ok().filter(|_| is_answer).map(|answer| {
        view! {
            <Copyable label="Hand in: your program and predictions" text=format!("{home}#{answer}") />
            <button class="button" on:click=move |_| app.download()>"Hand in as a file"</button>
        }
    });
    let start = app
        .notes
        .read()
        .is_lesson()
        .then(|| view! { <Copyable label="Link to the lesson’s start" text=format!("{home}#{start}") /> });
    Some((start, answer))
}

#[component]
pub fn ShareMenu() -> impl IntoView {
    let app = expect_context::<AppState>();
    let contents = move || match fragment(app) {
        _ if app.has_import() => {
            view! { <p>"A link holds a program, not imported files. To pass these on, export them as a saved run."</p> }
                .into_any()
        }
        Err(error) => view! { <p class="mistake">{error.to_string()} " Share it as a file."</p> }.into_any(),
        Ok(fragment) => {
            let home = browser::home();
            let source = html_escape::encode_double_quoted_attribute(&home);
            let frame = format!(
                r#"<iframe src="{source}?embed#{fragment}" title="Dagscope" width="1280" height="720"></iframe>"#
            );
            view! {
                <Copyable label="Link to this step" text=format!("{home}#{fragment}") />
                {for_a_class(app)}
                <Copyable label="Embed in a slide or page" text=frame />
                <p class="hint">
                    "The program, its policies and the step are inside the link, and are sent to no server."
                    {(fragment.len() > SAFE_LENGTH).then_some(" This link is long, and mail may cut it: a file is safer.")}
                </p>
            }
            .into_any()
        }
    };
    view! { <Menu class="share" face=|| "Share">{contents}</Menu> }
}

#[component]
fn Copyable(label: &'static str, text: String) -> impl IntoView {
    let (field, outcome) = (NodeRef::<leptos::html::Input>::new(), RwSignal::new("Copy"));
    let copy = move |_| {
        let Some(field) = field.get() else { return };
        field.select();
        // A page that came over plain HTTP has no clipboard.
        let writing = window().is_secure_context().then(|| window().navigator().clipboard().write_text(&field.value()));
        spawn_local(async move {
            let is_copied = if let Some(writing) = writing { JsFuture::from(writing).await.is_ok() } else { false };
            outcome.try_set(if is_copied { "Copied" } else { "Press Ctrl+C" });
        });
    };
    view! {
        <div class="copyable">
            <label>
                <strong>{label}</strong>
                <input readonly value=text node_ref=field />
            </label>
            <button class="button is-primary" aria-live="polite" on:click=copy>{outcome}</button>
        </div>
    }
}

/// Takes an embedded page's program and step to a tab of their own.
#[component]
pub fn OpenInFull() -> impl IntoView {
    let app = expect_context::<AppState>();
    let open = move |_| match fragment(app) {
        Ok(fragment) => drop(window().open_with_url(&format!("{}#{fragment}", browser::home()))),
        Err(error) => app.complaint.set(Some(error.to_string())),
    };
    view! { <button class="button is-quiet" on:click=open>"Open in a tab"</button> }
}
