//! Saves the run in the forms that other tools read.

use crate::backend::BackendKind;
use crate::export::omissions::{self, Omission};
use crate::export::{self, ExportError, SavedRun};
use crate::import::IMPORT_BACKEND;
use crate::log::State;
use crate::ui::{Desk, browser};
use crate::worker::BackendStatus;
use leptos::prelude::*;
use leptos::task::spawn_local;

struct Format {
    name: &'static str,
    hint: &'static str,
    ending: &'static str,
    write: fn(Desk, State) -> Result<Vec<u8>, ExportError>,
}

const FORMATS: [Format; 8] = [
    Format { name: "Graph as SVG", hint: "This step, fit for a slide", ending: ".svg", write: graph },
    Format { name: "Graph as PNG", hint: "The same, as pixels", ending: ".png", write: graph },
    Format {
        name: "Memory chart as SVG",
        hint: "Each device's use over time",
        ending: "-memory.svg",
        write: |_, state| Ok(export::svg::memory(state).into()),
    },
    Format {
        name: "Live graph as DOT",
        hint: "This step, for Graphviz",
        ending: "-live.dot",
        write: |_, state| Ok(export::dot(state.history(), Some(state.step())).into()),
    },
    Format {
        name: "Whole graph as DOT",
        hint: "Every command of the run",
        ending: ".dot",
        write: |_, state| Ok(export::dot(state.history(), None).into()),
    },
    Format {
        name: "Trace as JSON",
        hint: "Simulated times, for Perfetto",
        ending: "-trace.json",
        write: |_, state| Ok(export::chrome_trace(state.history())?.into()),
    },
    Format { name: "Saved run", hint: "Reopens at this step, without running", ending: ".dagrun", write: saved_run },
    Format {
        name: "Program",
        hint: "The text in the editor",
        ending: ".dag",
        write: |desk, _| Ok(desk.text.get().into()),
    },
];

fn graph(desk: Desk, state: State) -> Result<Vec<u8>, ExportError> {
    Ok(export::svg::graph(state, &desk.recorder.playback.graph_options.get_value()).into())
}

fn omitted(desk: Desk, state: State, ending: &str) -> Vec<Omission> {
    match ending {
        ".svg" | ".png" => omissions::of_svg(state, &desk.recorder.playback.graph_options.get_value()),
        ".dot" => omissions::of_dot(state.history(), None),
        "-trace.json" => omissions::of_trace(state.history()),
        _ => Vec::new(),
    }
}

fn saved_run(desk: Desk, state: State) -> Result<Vec<u8>, ExportError> {
    let job = desk.recorder.playback.job().unwrap_or_default();
    let backend = match desk.recorder.backend.get() {
        _ if !state.history().source().knows_lines() => IMPORT_BACKEND.into(),
        Some(BackendStatus::WebGpu) => BackendKind::WebGpu.to_string(),
        _ => BackendKind::Cpu.to_string(),
    };
    SavedRun { overrides: job.assignments(), source: job.text, cpp: None, backend, step: state.step() }
        .save(state.history())
}

#[component]
pub fn ExportList(open: RwSignal<bool>) -> impl IntoView {
    let desk = expect_context::<Desk>();
    let item = move |&Format { name, hint, ending, write }: &Format| {
        let save = move |_| {
            open.set(false);
            let file = desk.file_stem() + ending;
            let bytes = match desk.recorder.playback.with_state(|state| write(desk, state)) {
                Ok(bytes) => bytes,
                Err(why) => return desk.complaint.set(Some(format!("Nothing was exported: {why}."))),
            };
            let omitted = desk.recorder.playback.with_state(|state| omitted(desk, state, ending));
            let omitted: Vec<_> = omitted.iter().map(Omission::to_string).collect();
            desk.complaint
                .set((!omitted.is_empty()).then(|| format!("{file} is saved, but {}.", omitted.join(", and "))));
            if ending != ".png" {
                return browser::download(&file, &bytes);
            }
            spawn_local(async move {
                let drawn = browser::download_png(&file, &String::from_utf8_lossy(&bytes)).await;
                if let Err(why) = drawn {
                    desk.complaint.set(Some(format!("The PNG could not be drawn: {why}")));
                }
            });
        };
        view! {
            <button class="menu-item" hidden=move || ending == ".dag" && desk.has_import() on:click=save>
                <strong>{name}</strong>
                <span class="hint">{hint}</span>
            </button>
        }
    };
    FORMATS.iter().map(item).collect_view()
}
