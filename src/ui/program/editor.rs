//! Ties CodeMirror to one of the open program's files, in both directions.

use super::bindings::{Editor, HelpEntry, Marks, Underline, to_js};
use super::{marks, results};
use crate::analysis::Sentence;
use crate::lang::{Entry, Lines};
use crate::model::{FileName, Line, Severity};
use crate::player::Status;
use crate::ui::stepper::Stepper;
use crate::ui::{AppState, Selection};
use crate::worker::Problem;
use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

/// `file` is None for the main one.
#[component]
pub fn ProgramEditor(file: Option<FileName>, hides_notes: RwSignal<bool>) -> impl IntoView {
    let (app, stepper) = (expect_context::<AppState>(), expect_context::<Stepper>());
    let playback = app.recorder.playback;
    let text = Memo::new(move |_| app.text_of(file));
    // Lines mean nothing once the text has moved on from the run.
    let is_fresh = Memo::new(move |_| playback.ran(file, &text.read()));
    let marks = Memo::new(move |_| if is_fresh.get() { marks::at_cursor(playback, file) } else { Marks::default() });
    let underlines = Memo::new(move |_| underlines(app, file, is_fresh.get()));
    let is_cpp = Memo::new(move |_| app.language.get().is_some());
    let parent = NodeRef::<html::Div>::new();
    Effect::new(move |_| {
        let Some(parent) = parent.get() else { return };
        let editor = StoredValue::new_local(create(&parent, file, app, stepper));
        Effect::new(move |_| {
            app.opened.track();
            let editor = editor.read_value();
            editor.load(&text.read_untracked());
            editor.fold_kernels();
            editor.hide_notes(file.is_none() && hides_notes.get_untracked());
            stepper.breakpoints.write().retain(|line| line.file != file);
        });
        Effect::new(move |_| editor.read_value().speak(if is_cpp.get() { "cpp" } else { "dag" }));
        Effect::new(move |_| editor.read_value().change(&text.get()));
        Effect::new(move |_| editor.read_value().hide_notes(file.is_none() && hides_notes.get()));
        Effect::new(move |_| {
            editor.read_value().set_stops(if is_fresh.get() { stops(app, file, is_cpp.get()) } else { Vec::new() });
        });
        Effect::new(move |_| {
            app.recorder.problems.track();
            editor.read_value().show_problems(to_js(&*underlines.read()));
        });
        marks::follow(editor.get_value().into(), marks, playback);
        on_cleanup(move || {
            editor.read_value().destroy();
            stepper.breakpoints.write().retain(|line| line.file != file);
        });
    });
    view! { <div class="code" node_ref=parent></div> }
}

/// The lines on which a breakpoint can stop. In C++ only a whole run tells which those are.
fn stops(app: AppState, file: Option<FileName>, is_cpp: bool) -> Vec<u32> {
    if !is_cpp {
        return app.recorder.listings.read().stops.clone();
    }
    let is_whole = *app.recorder.status.read() == Status::Done;
    let lines = if is_whole { app.recorder.playback.history.read().statement_lines() } else { Default::default() };
    lines.into_iter().filter(|line| line.file == file).map(|line| line.number).collect()
}

fn create(parent: &web_sys::HtmlElement, file: Option<FileName>, app: AppState, stepper: Stepper) -> Editor {
    let help = Entry::all().map(|entry| HelpEntry {
        name: entry.name(),
        signature: entry.builtin.usage(),
        help: entry.builtin.help(),
        member: entry.receiver.is_some(),
    });
    let edited = Closure::<dyn Fn(String, u32)>::new(move |text, line| app.edit(file, text, line));
    let selected =
        Closure::<dyn Fn(u32)>::new(move |number| app.recorder.playback.select(Selection::Line(Line { file, number })));
    let breakpoints = Closure::<dyn Fn(Vec<u32>)>::new(move |numbers: Vec<u32>| {
        let mut lines = stepper.breakpoints.write();
        lines.retain(|line| line.file != file);
        lines.extend(numbers.into_iter().map(|number| Line { file, number }));
    });
    let (label, help) = (file.map_or("Program".into(), FileName::text), to_js(&help.collect::<Vec<_>>()));
    Editor::new(parent, &label, help, edited.into_js_value(), selected.into_js_value(), breakpoints.into_js_value())
}

fn underlines(app: AppState, file: Option<FileName>, is_fresh: bool) -> Vec<Underline> {
    let exact = |Problem { finding, end_column }: &Problem, severity: Option<Severity>| {
        (finding.line.file == file).then(|| Underline {
            line: finding.line.number,
            columns: finding.column.map(|column| (column, (*end_column).max(column + 1))),
            severity: severity.unwrap_or(finding.code.severity()),
            message: Sentence::quoting(&finding.message).to_string(),
        })
    };
    let mut all: Vec<_> = app.recorder.problems.read().iter().filter_map(|problem| exact(problem, None)).collect();
    // The findings of an earlier run are not about a program that no longer compiles.
    if is_fresh && app.recorder.problems.read().is_empty() {
        let (text, notes) = (app.text.read_untracked(), app.notes.read_untracked());
        if !notes.errors.is_empty() {
            let lines = Lines::new(&text);
            all.extend(
                notes.errors.iter().filter_map(|fault| exact(&Problem::of(fault, &lines), Some(Severity::Warning))),
            );
        }
        let (shown, history) = (results::findings_to_show(app.recorder), app.recorder.playback.history.read());
        let found = history.findings()[..shown].iter().map(|(_, finding)| Problem::from(finding.clone()));
        all.extend(found.filter_map(|problem| exact(&problem, None)));
    }
    all
}
