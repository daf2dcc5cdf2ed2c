//! Snapshots of whole pictures, which show any change that the narrower tests let through.
//!
//! After a change that is meant, run `UPDATE_EXPECT=1 cargo test views::pictures`, and look at the files in
//! `tests/fixtures/pictures` before you commit them.

use super::{after, lesson};
use crate::running::project_path;
use dagscope::export::svg;
use dagscope::log::{Event, MemoryEvent};
use dagscope::view::graph::{GraphKind, Options};
use expect_test::expect_file;

#[track_caller]
fn check(name: &str, picture: &str) {
    // With each group on a line of its own, a difference is easy to find.
    let lines = picture.replace("><g ", ">\n<g ");
    expect_file![project_path(&format!("tests/fixtures/pictures/{name}.svg"))].assert_eq(&lines);
}

#[test]
fn the_runtime_graph_at_the_end_of_a_cleanup_walk() {
    let history = lesson("two-gpus");
    let walked = history.at(after(&history, |event| matches!(event, Event::Relinked)).step() - 1);
    check("runtime-graph", &svg::graph(walked, &Options::default()));
}

#[test]
fn the_program_graph_with_a_missing_edge() {
    let history = lesson("stream-events");
    let found = after(&history, |event| matches!(event, Event::Found(_)));
    check("program-graph", &svg::graph(found, &Options { kind: GraphKind::Program, ..Options::default() }));
}

#[test]
fn the_timeline_of_copies_and_kernels() {
    let history = lesson("overlap");
    check("timeline", &svg::timeline(history.at(history.last_step())));
}

#[test]
fn the_memory_map_at_a_refusal() {
    let history = lesson("fragmentation");
    let refused = after(&history, |event| matches!(event, Event::Memory(MemoryEvent::Refused { .. })));
    check("memory-map", &svg::memory(refused));
}
