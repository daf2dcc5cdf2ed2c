//! What the app offers when a C++ program is too large to finish soon: the `dry` back end, or a smaller problem.

use super::notices::{action, notice};
use crate::cpp::{self, Size};
use crate::model::{Code, FileName};
use crate::player::Status;
use crate::ui::AppState;
use crate::ui::compiler::{self, Activity};
use leptos::prelude::*;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(6);
const SIZES_OFFERED: usize = 2;

#[component]
pub fn Shortcuts() -> impl IntoView {
    let app = expect_context::<AppState>();
    let recorder = app.recorder;
    let is_slow = RwSignal::new(false);
    Effect::new(move |waiting: Option<Option<TimeoutHandle>>| {
        waiting.flatten().inspect(|waiting| waiting.clear());
        let status = recorder.status.get();
        if !matches!(status, Status::Paused | Status::Stopped) {
            is_slow.set(false);
        }
        let is_running = status == Status::Recording && compiler::activity() == Activity::Idle;
        is_running.then(|| set_timeout_with_handle(move || is_slow.set(true), PATIENCE).ok())?
    });
    let is_over_limit = Memo::new(move |_| {
        let has_limit =
            || recorder.playback.history.read().findings().iter().any(|(_, found)| found.code == Code::Limit);
        *recorder.status.read() == Status::Done && has_limit()
    });
    let is_cpp = Memo::new(move |_| app.language.get().is_some());
    move || {
        let words = match () {
            () if !is_cpp.get() => return None,
            () if is_slow.get() => {
                "This program is slow here, where kernels run on the CPU and every access is checked."
            }
            () if is_over_limit.get() => "This program met one of Dagscope's limits.",
            () => return None,
        };
        let smaller: Vec<_> = untrack(|| sizes(app)).into_iter().map(|(file, size)| shrink(app, file, size)).collect();
        let dry = (is_slow.get() && !app.is_dry.get()).then(|| action("Run it dry", move || app.is_dry.set(true)));
        let about_dry = if dry.is_some() { " A dry run keeps its graph and times, but not its values." } else { "" };
        (dry.is_some() || !smaller.is_empty()).then(|| notice(format!("{words}{about_dry}"), (smaller, dry)))
    }
}

/// The largest constants of all the files.
fn sizes(app: AppState) -> Vec<(Option<FileName>, Size)> {
    let others: Vec<_> = app.others.read().iter().map(|file| Some(FileName::new(&file.name))).collect();
    let of_file = |file| cpp::sizes(&app.text_of(file)).into_iter().map(move |size| (file, size));
    let mut sizes: Vec<_> = [None].into_iter().chain(others).flat_map(of_file).collect();
    sizes.sort_by_key(|(_, size)| std::cmp::Reverse(size.value));
    sizes.truncate(SIZES_OFFERED);
    sizes
}

fn shrink(app: AppState, file: Option<FileName>, size: Size) -> AnyView {
    action(format!("Set {} to {}", size.name, size.smaller()), move || {
        // The text may have been edited since the offer was made.
        let text = app.text_of(file);
        if let Some(size) = cpp::sizes(&text).into_iter().find(|found| found.name == size.name) {
            app.edit(file, size.shrink(&text), 0);
        }
    })
}
