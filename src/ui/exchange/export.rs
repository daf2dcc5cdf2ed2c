//! Saves the run in the forms that other tools read. A worker writes them.

use crate::backend::BackendKind;
use crate::import::IMPORT_BACKEND;
use crate::ui::AppState;
use crate::ui::browser::{self, WorkerLine};
use crate::worker::{BackendStatus, Exported, Form, Order, Request};
use leptos::prelude::*;
use leptos::task::spawn_local;

struct Format {
    name: &'static str,
    hint: &'static str,
    ending: &'static str,
    form: Form,
}

const FORMATS: [Format; 10] = [
    Format { name: "Graph as SVG", hint: "This step, fit for a slide", ending: ".svg", form: Form::Graph },
    Format { name: "Graph as PNG", hint: "The same, as pixels", ending: ".png", form: Form::Graph },
    Format {
        name: "Timeline as SVG",
        hint: "The whole run, fit for a slide",
        ending: "-timeline.svg",
        form: Form::Timeline,
    },
    Format { name: "Timeline as PNG", hint: "The same, as pixels", ending: "-timeline.png", form: Form::Timeline },
    Format {
        name: "Handout",
        hint: "The lesson’s steps, as a page to print",
        ending: "-handout.html",
        form: Form::Handout,
    },
    Format {
        name: "Memory chart as SVG",
        hint: "Each device's use over time",
        ending: "-memory.svg",
        form: Form::MemoryChart,
    },
    Format { name: "Live graph as DOT", hint: "This step, for Graphviz", ending: "-live.dot", form: Form::LiveDot },
    Format { name: "Whole graph as DOT", hint: "Every command of the run", ending: ".dot", form: Form::WholeDot },
    Format { name: "Trace as JSON", hint: "Simulated times, for Perfetto", ending: "-trace.json", form: Form::Trace },
    Format {
        name: "Saved run",
        hint: "Reopens at this step, without running",
        ending: ".dagrun",
        form: Form::SavedRun,
    },
];

/// It outlives the menu, which closes as soon as an export begins.
#[derive(Clone, Copy, Default)]
pub struct Exporter {
    worker: WorkerLine,
}

impl Exporter {
    /// Sends the log as it is now, so that the user can go on at once.
    fn order(self, app: AppState, form: Form) -> impl Future<Output = Result<Exported, String>> {
        let playback = app.recorder.playback;
        let history = playback.history.read_untracked();
        let run_through = (history.first_step() > 0).then(|| history.last_step());
        for chunk in history.chunks().filter(|_| run_through.is_none()) {
            drop(self.worker.call::<()>(&Request::TakeLog(chunk.into())));
        }
        let backend = match app.recorder.backend.get_untracked() {
            _ if !history.source().knows_lines() => IMPORT_BACKEND.into(),
            Some(BackendStatus::WebGpu) => BackendKind::WebGpu.to_string(),
            Some(BackendStatus::Dry) => BackendKind::Dry.to_string(),
            _ => BackendKind::Cpu.to_string(),
        };
        let (step, graph) = (playback.cursor.get_untracked(), playback.graph_options.get_value());
        let order = Order { form, step, graph, job: playback.job().unwrap_or_default(), backend, run_through };
        let answer = self.worker.call::<Result<Exported, String>>(&Request::Export(order.into()));
        async move {
            let exported = answer.await;
            // A worker's memory never shrinks, so ending the worker is the only way to get it back.
            if !self.worker.is_busy() {
                self.worker.end();
            }
            exported?
        }
    }

    fn save(self, app: AppState, &Format { ending, form, .. }: &Format) {
        let (file, exported) = (app.file_stem() + ending, self.order(app, form));
        spawn_local(async move {
            let saved = async {
                let Exported { bytes, omissions } = exported.await?;
                if ending.ends_with(".png") {
                    browser::download_png(&file, &String::from_utf8_lossy(&bytes)).await?;
                } else {
                    browser::download(&file, &bytes);
                }
                Ok::<_, String>(omissions)
            };
            app.complaint.set(match saved.await {
                Ok(omissions) if omissions.is_empty() => None,
                Ok(omissions) => Some(format!("{file} is saved, but {}.", omissions.join(", and "))),
                Err(why) => Some(format!("Nothing was exported: {why}.")),
            });
        });
    }
}

#[component]
pub fn ExportList(open: RwSignal<bool>) -> impl IntoView {
    let (app, exporter) = (expect_context::<AppState>(), expect_context::<Exporter>());
    let item = move |format: &'static Format| {
        let save = move |_| {
            open.set(false);
            exporter.save(app, format);
        };
        view! {
            <button class="menu-item" on:click=save>
                <strong>{format.name}</strong>
                <span class="hint">{format.hint}</span>
            </button>
        }
    };
    let save_program = move |_| {
        open.set(false);
        app.download();
    };
    view! {
        {FORMATS.iter().map(item).collect_view()}
        <button class="menu-item" hidden=move || app.has_import() on:click=save_program>
            <strong>"Program"</strong>
            <span class="hint">"The text in the editor"</span>
        </button>
    }
}
