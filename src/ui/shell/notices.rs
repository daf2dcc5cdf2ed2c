//! Notices above the panels, each with a button that deals with it.

use crate::analysis::Sentence;
use crate::backend::BackendKind;
use crate::model::Code;
use crate::player::{PAUSE_AFTER, Status};
use crate::share::Overrides;
use crate::ui::AppState;
use crate::ui::widgets::{Glyph, IconButton, Spoken};
use leptos::prelude::*;

#[component]
pub fn Notices() -> impl IntoView {
    let app = expect_context::<AppState>();
    let recorder = app.recorder;
    let run = move |label: &str| action(label, move || app.run_again());
    let about_run = move || match recorder.status.get() {
        Status::Held => {
            Some(notice("This draft's last run crashed or never ended, so it has not been run.", run("Run it")))
        }
        Status::Paused => Some(notice(
            format!(
                "The program has run for {} s, so it is paused. It may be in an endless loop.",
                PAUSE_AFTER.as_secs()
            ),
            (action("Continue", move || recorder.resume()), action("Stop", move || recorder.stop())),
        )),
        Status::Stopped => Some(notice("The run was stopped. You can step through it so far.", run("Run again"))),
        Status::Crashed(why) => Some(notice(
            format!("The worker that runs programs crashed. Your text and the run so far are safe. It said: {why}"),
            run("Run again"),
        )),
        Status::NoCompiler(why) => Some(notice(
            format!("The C++ compiler could not be loaded ({why}). It needs the network once, and is then kept."),
            run("Try again"),
        )),
        Status::Recording | Status::Rejected | Status::Done => None,
    };
    let is_device_lost = Memo::new(move |_| {
        recorder.playback.history.read().findings().iter().any(|(_, found)| found.code == Code::DeviceLost)
    });
    let about_device = move || {
        let use_cpu = action("Run on the CPU", move || app.backend.set(BackendKind::Cpu));
        let words = "WebGPU lost its device, so the run ended early.";
        is_device_lost.get().then(|| notice(words, (use_cpu, run("Try WebGPU again"))))
    };
    let failure = Memo::new(move |_| app.drafts.failure.get());
    let about_saving = move || {
        failure.get().map(|why| notice(why.to_string(), action("Download the program", move || app.download())))
    };
    let complaint = move || {
        let dismiss =
            view! { <IconButton glyph=Glyph::Close label="Dismiss" on:click=move |_| app.complaint.set(None) /> };
        app.complaint.get().map(|complaint| notice(complaint, dismiss))
    };
    let about_policy = move || {
        let (number, name, value) = overruled_line(&app.text.read(), &app.overrides.read())?;
        let words = format!("`{name}` is `{value}`, as chosen under Policies. That wins over line {number}.");
        Some(notice(words, action(format!("Use line {number}"), move || drop(app.overrides.write().remove(&name)))))
    };
    (complaint, about_saving, about_run, about_device, about_policy)
}

/// The first `set` line that a policy overrules: its number, and the policy's name and value.
fn overruled_line(text: &str, overrides: &Overrides) -> Option<(u32, String, String)> {
    // The scheduler's picks are meant to replace the empty list.
    let is_overruled = |name: &str| overrides.get(name).filter(|_| name != "choices");
    (1..).zip(text.lines().take_while(|_| !overrides.is_empty())).find_map(|(number, line)| {
        let (name, value) =
            line.trim_start().trim_start_matches("//@").trim_start().strip_prefix("set ")?.split_once('=')?;
        let chosen =
            is_overruled(name.trim()).filter(|chosen| value.split(['/', ';']).next().map(str::trim) != Some(chosen))?;
        Some((number, name.trim().into(), chosen.clone()))
    })
}

pub(super) fn notice(words: impl Into<String>, actions: impl IntoView + 'static) -> AnyView {
    view! {
        <div class="notice">
            <p role="alert"><Spoken sentence=Sentence::quoting(&words.into()) /></p>
            {actions}
        </div>
    }
    .into_any()
}

pub(super) fn action(label: impl Into<String>, act: impl Fn() + 'static) -> AnyView {
    view! { <button class="button is-primary" on:click=move |_| act()>{label.into()}</button> }.into_any()
}

/// After a panic nothing reactive can be trusted, so this writes to the page directly.
pub fn show_panic(cause: &str) {
    let Ok(notice) = document().create_element("p") else { return };
    notice.set_class_name("notice");
    notice.set_attribute("role", "alert").ok();
    let words = format!("Dagscope has hit a fault of its own. Your draft is saved: reload the page to go on. {cause}");
    notice.set_text_content(Some(&words));
    document().query_selector("main").ok().flatten().map(|main| main.prepend_with_node_1(&notice));
}
