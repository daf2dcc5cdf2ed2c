//! The keys that work everywhere.

use super::look::{Form, Look};
use crate::log::Step;
use crate::log::history::{Direction, Stride};
use crate::player::SPEEDS;
use crate::ui::AppState;
use crate::ui::stepper::Stepper;
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent};

/// For the help dialog.
pub const KEYS: [(&[&str], &str); 19] = [
    (&["→", "←"], "Step, forwards or back"),
    (
        &["Page Down", "Page Up"],
        "The same, even from the editor: what a remote sends. When presenting, on to the next lesson",
    ),
    (&["Shift →", "Shift ←"], "Step by one runtime event"),
    (&["1", "2", "3"], "Step by statement, event or sync point"),
    (&["O", "Shift O"], "Step over a call, forwards or back"),
    (&["U", "Shift U"], "Step out of a call, forwards or back"),
    (&["]", "["], "Run to the next or the previous breakpoint"),
    (&["F9"], "Set or clear a breakpoint on the editor's line"),
    (&["Home", "End"], "Go to the start or the end"),
    (&["Space"], "Play or pause"),
    (&["+", "−"], "Play faster or slower"),
    (&["/"], "Search the graph"),
    (&["↑", "↓"], "In the graph: choose a node"),
    (&["W", "A", "S", "D"], "In the graph: pan. Ctrl and the wheel zoom"),
    (&["Ctrl Enter"], "Run again"),
    (&["Ctrl S"], "Save the program as a file"),
    (&["P", "T"], "Present; light or dark theme"),
    (&["Esc"], "Clear the selection, or restore a panel"),
    (&["?"], "This list"),
];

const TYPING: &str = "input:not([type=range], [type=checkbox], [type=radio]), textarea, select, [contenteditable=true]";

pub fn listen(app: AppState, stepper: Stepper, look: Look, help: RwSignal<bool>) {
    window_event_listener(ev::keydown, move |event: KeyboardEvent| {
        use Direction::{Back, Forward};
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let is_in = |selector| target.as_ref().is_some_and(|target| matches!(target.closest(selector), Ok(Some(_))));
        let (key, with_control) = (event.key().to_lowercase(), event.ctrl_key() || event.meta_key());
        let shifted = if event.shift_key() { Back } else { Forward };
        match key.as_str() {
            _ if event.default_prevented() || event.alt_key() || is_in("dialog") => return,
            "s" if with_control && !app.has_import() => app.download(),
            "enter" if with_control => app.run_again(),
            _ if with_control => return,
            "pagedown" if look.form.get_untracked() == Form::Presenting && stepper.is_at_end() => {
                untrack(|| app.next_lesson()).inspect(|next| app.open_lesson(next));
            }
            "pagedown" => stepper.step(Forward),
            "pageup" => stepper.step(Back),
            _ if is_in(TYPING) => return,
            "arrowright" if event.shift_key() => stepper.step_by(Stride::Event, Forward),
            "arrowleft" if event.shift_key() => stepper.step_by(Stride::Event, Back),
            "arrowright" => stepper.step(Forward),
            "arrowleft" => stepper.step(Back),
            "1" => stepper.stride.set(Stride::Statement),
            "2" => stepper.stride.set(Stride::Event),
            "3" => stepper.stride.set(Stride::Sync),
            "o" => stepper.step_by(Stride::Over, shifted),
            "u" => stepper.step_by(Stride::Out, shifted),
            "]" => stepper.run_to_breakpoint(Forward),
            "[" => stepper.run_to_breakpoint(Back),
            "home" => stepper.go_to(0),
            "end" => stepper.go_to(Step::MAX),
            " " if !is_in("button, summary, a, input:not([type=range])") => stepper.toggle_play(),
            "+" | "=" => stepper.speed.update(|speed| *speed = (*speed + 1).min(SPEEDS.len() - 1)),
            "-" => stepper.speed.update(|speed| *speed = speed.saturating_sub(1)),
            "p" => look.toggle_presenting(),
            "t" => look.toggle_theme(),
            "?" => help.set(true),
            "escape" => return app.recorder.playback.selection.set(None),
            _ => return,
        }
        event.prevent_default();
    });
}
