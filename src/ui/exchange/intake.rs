//! Opens whatever is picked or dropped: a program in any language, a saved run, or files to import.

use super::sources;
use crate::export::SavedRun;
use crate::import::{self, Candidate};
use crate::log::history::HISTORY_BUDGET;
use crate::model::Bytes;
use crate::share::{Draft, MOST_BYTES};
use crate::ui::AppState;
use crate::ui::browser::{self, WorkerLine};
use crate::ui::recording::Imports;
use crate::worker::{OpenedRun, Request};
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::{DragEvent, File, HtmlElement, HtmlInputElement};

/// Enough of a file to tell its kind.
const HEAD_BYTES: u64 = 4096;

#[derive(Clone, Copy)]
pub enum Picker {
    Files,
    Folder,
}

impl Picker {
    fn id(self) -> &'static str {
        match self {
            Picker::Files => "pick-files",
            Picker::Folder => "pick-folder",
        }
    }
}

/// Opens the browser's own dialog.
pub fn pick(picker: Picker) {
    document().get_element_by_id(picker.id()).inspect(|input| input.unchecked_ref::<HtmlElement>().click());
}

#[derive(Clone, Copy)]
struct Intake {
    app: AppState,
    imports: Imports,
    /// For saved runs.
    reader: WorkerLine,
}

#[component]
pub fn FileIntake() -> impl IntoView {
    let intake = Intake { app: expect_context(), imports: expect_context(), reader: WorkerLine::default() };
    let files_of = |event: &DragEvent| event.data_transfer().filter(|held| held.types().includes(&"Files".into(), 0));
    window_event_listener(ev::dragover, move |event| drop(files_of(&event).inspect(|_| event.prevent_default())));
    window_event_listener(ev::drop, move |event| {
        if let Some(held) = files_of(&event) {
            event.prevent_default();
            intake.take(browser::dropped_files(&held));
        }
    });
    let picked = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        let files = input.files().map(|files| browser::picked_files(&files)).unwrap_or_default();
        input.set_value("");
        intake.take(async { Ok(files) });
    };
    let folder = NodeRef::<leptos::html::Input>::new();
    folder.on_load(|input| input.set_webkitdirectory(true));
    view! {
        <input type="file" id=Picker::Files.id() multiple hidden on:change=picked />
        <input type="file" id=Picker::Folder.id() hidden node_ref=folder on:change=picked />
        {move || intake.imports.progress.get().map(|words| view! { <aside class="progress" aria-label="Import">{words}</aside> })}
    }
}

impl Intake {
    fn take(self, files: impl Future<Output = Result<Vec<Candidate<File>>, String>> + 'static) {
        if self.imports.progress.read_untracked().is_some() {
            return self.app.complaint.set(Some("Other files are still being read. Try again when they are.".into()));
        }
        spawn_local(async move {
            let told = async {
                let files = files.await?;
                if sources::are_cpp(&files) { sources::open(self.app, files).await } else { self.open(files).await }
            };
            let told = told.await.unwrap_or_else(Some);
            self.imports.progress.set(None);
            self.app.complaint.set(told);
        });
    }

    async fn open(self, files: Vec<Candidate<File>>) -> Result<Option<String>, String> {
        match &files[..] {
            [file] if !is_recording(file).await? => self.open_one(file).await.map(|()| None),
            [_, _, ..] if files.iter().all(|file| file.name().ends_with(".dag")) => {
                for file in &files {
                    self.open_one(file).await?;
                }
                Ok(None)
            }
            _ => self.import(files).await,
        }
    }

    async fn open_one(self, file: &Candidate<File>) -> Result<(), String> {
        let (app, name) = (self.app, file.name());
        let too_large = |limit| format!("{name} has {}, and the limit is {}.", Bytes(file.bytes), Bytes(limit));
        if file.bytes > HISTORY_BUDGET {
            return Err(too_large(HISTORY_BUDGET));
        }
        if SavedRun::has_signature(&browser::read_part(&file.handle, 0..HEAD_BYTES).await?) {
            return self.open_run(file).await;
        }
        if file.bytes > MOST_BYTES as u64 {
            return Err(too_large(MOST_BYTES as u64));
        }
        let bytes = browser::read(&file.handle).await?;
        let text = import::source_text(name, &bytes).map_err(|why| format!("{name}: {why}."))?;
        let draft = Draft::of_file(&text).map_err(|why| format!("The last line of {name} is at fault. {why}"))?;
        app.open(Draft { file_name: Some(name.into()), ..draft });
        Ok(())
    }

    async fn open_run(self, file: &Candidate<File>) -> Result<(), String> {
        let (app, name, worker) = (self.app, file.name(), self.reader);
        self.imports.progress.set(Some(format!("Reading {name}")));
        let read = async {
            worker.send_file(&file.handle).await?;
            let saved = worker.call::<Result<OpenedRun, String>>(&Request::OpenRun).await??;
            Ok::<_, String>((saved, worker.history().await?))
        };
        let read = read.await;
        // A worker's memory never shrinks.
        worker.end();
        let (saved, history) = read.map_err(|why| format!("{name}: {why}."))?;
        if !history.source().knows_lines() {
            app.show_import(name, history, saved.step);
            return Ok(());
        }
        let assignments = saved.overrides.iter().filter_map(|assignment| assignment.split_once('='));
        let settings = assignments.map(|(name, value)| (name.trim().into(), value.trim().into())).collect();
        let targets = history.devices().iter().map(|device| device.target.clone()).collect();
        let draft = saved.cpp.as_ref().map_or_else(|| Draft::of(&saved.source), Draft::of_cpp);
        if app.take_up(Draft { settings, ..draft }, targets) {
            app.show_saved(history, saved.was_dry, saved.step);
        }
        Ok(())
    }

    async fn import(self, files: Vec<Candidate<File>>) -> Result<Option<String>, String> {
        let files = import::select("These files", files).map_err(|error| error.to_string())?;
        let name = match &files[..] {
            [only] => only.name(),
            _ => files.first().and_then(|file| file.path.rsplit('/').nth(1)).unwrap_or("dumps"),
        };
        self.imports.open(name, &files).await
    }
}

async fn is_recording(file: &Candidate<File>) -> Result<bool, String> {
    Ok(import::is_graph_name(file.name())
        || import::is_recording(&browser::read_part(&file.handle, 0..HEAD_BYTES).await?))
}
