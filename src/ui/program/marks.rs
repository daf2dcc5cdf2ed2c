//! Keeps a piece of code marked with the run's place, the selection and the buffers' colours.

use super::bindings::{CurrentLine, Listing, Marks, to_js};
use crate::model::FileName;
use crate::ui::Playback;
use leptos::prelude::*;

/// The marks for the program's own text. `file` is None for the main one.
pub fn at_cursor(playback: Playback, file: Option<FileName>) -> Marks {
    let current = playback.with_state(|state| {
        let latest = state.statement().map(|(thread, _)| thread);
        let threads: Vec<_> = state.threads().filter(|thread| thread.site.line.is_known()).collect();
        let mark = |thread: &crate::log::history::ThreadState| CurrentLine {
            line: thread.site.line.number,
            thread: (threads.len() > 1).then_some(thread.thread.0),
            active: Some(thread.thread) == latest,
        };
        threads.iter().filter(|thread| thread.site.line.file == file).map(mark).collect()
    });
    Marks {
        current,
        selected: playback
            .selected_lines
            .read()
            .iter()
            .filter(|line| line.file == file)
            .map(|line| line.number)
            .collect(),
    }
}

pub fn follow(code: Listing, marks: Memo<Marks>, playback: Playback) {
    follow_lines(code.clone(), marks);
    let code = StoredValue::new_local(code);
    let colours = Memo::new(move |_| playback.history.read().named_colours());
    Effect::new(move |_| code.read_value().colour(to_js(&*colours.read())));
}

/// Without colours, for text whose names are not the program's.
pub fn follow_lines(code: Listing, marks: Memo<Marks>) {
    let code = StoredValue::new_local(code);
    Effect::new(move |_| code.read_value().mark(to_js(&*marks.read())));

    // The text scrolls when the user steps or selects, but never under the caret as they type.
    let active = Memo::new(move |_| marks.read().current.iter().find(|mark| mark.active).map(|mark| mark.line));
    let selected = Memo::new(move |_| marks.read().selected.first().copied());
    for line in [active, selected] {
        Effect::new(move |_| line.get().map(|line| code.read_value().reveal(line)));
    }
}
