//! Ties CodeMirror to the desk's text, in both directions.

use super::bindings::{Editor, HelpEntry, Marks, Underline, to_js};
use super::{marks, results};
use crate::analysis::Sentence;
use crate::lang::{Entry, Lines};
use crate::model::Severity;
use crate::ui::stepper::Stepper;
use crate::ui::{Desk, Selection};
use crate::worker::Problem;
use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

#[component]
pub fn ProgramEditor(hides_notes: RwSignal<bool>) -> impl IntoView {
    let (desk, stepper) = (expect_context::<Desk>(), expect_context::<Stepper>());
    let playback = desk.recorder.playback;
    // Lines mean nothing once the text has moved on from the run.
    let is_fresh = Memo::new(move |_| *desk.text.read() == **playback.source.read());
    let marks = Memo::new(move |_| if is_fresh.get() { marks::at_cursor(playback) } else { Marks::default() });
    let underlines = Memo::new(move |_| underlines(desk, is_fresh.get()));
    let parent = NodeRef::<html::Div>::new();
    Effect::new(move |_| {
        let Some(parent) = parent.get() else { return };
        let editor = StoredValue::new_local(create(&parent, desk, stepper));
        Effect::new(move |_| {
            desk.opened.track();
            let editor = editor.read_value();
            editor.load(&desk.text.read_untracked());
            editor.fold_kernels();
            editor.hide_notes(hides_notes.get_untracked());
            stepper.breakpoints.write().clear();
        });
        Effect::new(move |_| editor.read_value().change(&desk.text.get()));
        Effect::new(move |_| editor.read_value().hide_notes(hides_notes.get()));
        Effect::new(move |_| {
            let stops = desk.recorder.listings.read().stops.clone();
            editor.read_value().set_stops(if is_fresh.get() { stops } else { Vec::new() });
        });
        Effect::new(move |_| {
            desk.recorder.problems.track();
            editor.read_value().show_problems(to_js(&*underlines.read()));
        });
        marks::follow(editor.get_value().into(), marks, playback);
    });
    view! { <div class="code" node_ref=parent></div> }
}

fn create(parent: &web_sys::HtmlElement, desk: Desk, stepper: Stepper) -> Editor {
    let help = Entry::all().map(|entry| HelpEntry {
        name: entry.name(),
        signature: entry.builtin.usage(),
        help: entry.builtin.help(),
        member: entry.receiver.is_some(),
    });
    let edited = Closure::<dyn Fn(String, u32)>::new(move |text, line| {
        desk.edited_line.set_value(line);
        desk.text.set(text);
    });
    let selected =
        Closure::<dyn Fn(u32)>::new(move |line: u32| desk.recorder.playback.select(Selection::Line(line.into())));
    let breakpoints =
        Closure::<dyn Fn(Vec<u32>)>::new(move |lines| stepper.breakpoints.set(FromIterator::from_iter(lines)));
    let help = to_js(&help.collect::<Vec<_>>());
    Editor::new(parent, help, edited.into_js_value(), selected.into_js_value(), breakpoints.into_js_value())
}

fn underlines(desk: Desk, is_fresh: bool) -> Vec<Underline> {
    let exact = |Problem { finding, end_column }: &Problem, severity| Underline {
        line: finding.line.number,
        columns: finding.column.map(|column| (column, (*end_column).max(column + 1))),
        severity,
        message: Sentence::quoting(&finding.message).to_string(),
    };
    let mut all: Vec<_> = desk.recorder.problems.read().iter().map(|problem| exact(problem, Severity::Error)).collect();
    if is_fresh {
        let (text, notes) = (desk.text.read_untracked(), desk.notes.read_untracked());
        if !notes.errors.is_empty() {
            let lines = Lines::new(&text);
            all.extend(notes.errors.iter().map(|fault| exact(&Problem::of(fault, &lines), Severity::Warning)));
        }
        let (shown, history) = (results::findings_to_show(desk.recorder), desk.recorder.playback.history.read());
        let found = history.findings()[..shown].iter().map(|(_, finding)| finding.clone());
        all.extend(found.map(|finding| {
            let severity = finding.code.severity();
            exact(&Problem { finding, end_column: 0 }, severity)
        }));
    }
    all
}
