//! Snapshots, traces and graph dumps from PyTorch 2.11 and CUDA 13.0 on an H100. `tests/recordings` has the programs
//! that made them, but for `train`, a small transformer.

mod bad_input;
mod graphs;
mod replay;
mod snapshots;
mod traces;

use crate::running::{Finished, dagscope, project_path};
use dagscope::analysis::describe;
use dagscope::import::{Imported, Importer};
use dagscope::log::History;
use dagscope::view::draw::{Theme, point};
use dagscope::view::memory::MemoryView;
use dagscope::view::overview::overview;
use serde_json::Value;
use std::io::Read;

/// A file of `tests/recordings`, unpacked if it is kept as `NAME.gz`.
fn file(name: &str) -> Vec<u8> {
    let read = |name: &str| std::fs::read(project_path("tests/recordings").join(name));
    read(name).unwrap_or_else(|_| {
        let mut bytes = Vec::new();
        flate2::read::GzDecoder::new(&read(&format!("{name}.gz")).unwrap()[..]).read_to_end(&mut bytes).unwrap();
        bytes
    })
}

fn try_import(bytes: &[u8]) -> Result<Imported, String> {
    let mut importer = Importer::default();
    importer.add("file", bytes).map(|()| importer.finish()).map_err(|error| error.to_string())
}

fn history(bytes: &[u8]) -> History {
    try_import(bytes).unwrap().into_events().into_iter().collect()
}

fn report(bytes: &[u8]) -> Value {
    try_import(bytes).unwrap().report(false)
}

fn command(name: &str, flags: &[&str]) -> Finished {
    dagscope(&[&["import", &format!("tests/recordings/{name}")], flags].concat(), "")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// All that the app would say and draw at some steps.
fn everything_shown(history: &History) -> String {
    let mut shown = format!("{:?}", overview(history));
    let mut view = MemoryView::default();
    for step in (0..=history.last_step()).rev().step_by(history.last_step() as usize / 12 + 1) {
        shown += &describe(history.at(step)).to_string();
        for card in view.cards(history.at(step), None, point(600.0, 400.0), Theme::Page) {
            roxmltree::Document::parse(&card.picture.document("card")).unwrap();
            shown += &card.picture.markup;
        }
    }
    shown
}
