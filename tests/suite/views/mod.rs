//! The history, and what is drawn and said from it.

mod graph;
mod history;
mod launch;
mod memory;
mod pictures;
mod program;
mod reading;
mod timeline;
mod words;

use crate::running::{Runner, files_in};
use crate::runtime::random_program;
use dagscope::backend::BackendKind;
use dagscope::cpp::Language;
use dagscope::host::RunOptions;
use dagscope::log::history::{Direction, Stride};
use dagscope::log::{Event, History, State, Step};
use dagscope::model::CommandId;
use std::sync::LazyLock;

/// The log of every `.dag` lesson, by its file's name.
static LESSONS: LazyLock<Vec<(String, Vec<Event>)>> = LazyLock::new(|| {
    let mut runner = Runner::cpu();
    let run = |(name, text): (String, String)| (name, runner.events(&text, &RunOptions::default()));
    files_in("assets/lessons").into_iter().filter(|(name, _)| name.ends_with(".dag")).map(run).collect()
});

/// The logs of random programs, two under each cleanup policy.
static RANDOM: LazyLock<Vec<(String, Vec<Event>)>> = LazyLock::new(|| {
    let mut runner = Runner::on(BackendKind::Dry);
    let run = |(seed, policy)| {
        let others =
            [["tracking=whole", "allocator=first_fit"], ["tracking=ranges", "allocator=caching"]][seed as usize / 4];
        let overrides = others.map(String::from).into_iter().chain([format!("cleanup={policy}")]).collect();
        (
            format!("seed {seed}"),
            runner.events(&random_program(seed), &RunOptions { overrides, ..RunOptions::default() }),
        )
    };
    (0..8).zip(["wait", "none", "enqueue", "horizon"].into_iter().cycle()).map(run).collect()
});

fn lessons() -> impl Iterator<Item = (&'static str, History)> {
    LESSONS.iter().map(|(name, events)| (name.as_str(), events.iter().cloned().collect()))
}

/// Every lesson in CUDA and in SYCL. Its HIP is made from its CUDA, and draws the same.
fn cpp_lessons() -> impl Iterator<Item = (&'static str, History)> {
    let runs = [Language::Cuda, Language::Sycl].into_iter().flat_map(crate::lessons::runs_in);
    runs.map(|run| (run.name.as_str(), run.events.iter().cloned().collect()))
}

fn lesson(name: &str) -> History {
    let (_, events) =
        LESSONS.iter().find(|(file, _)| file.ends_with(&format!("-{name}.dag"))).expect("the lesson exists");
    events.iter().cloned().collect()
}

#[track_caller]
fn history(text: &str) -> History {
    let history: History = Runner::cpu().events(text, &RunOptions::default()).into_iter().collect();
    assert!(history.summary().is_some(), "{:?}", history.findings());
    history
}

/// The first steps by statement, each with the step before it.
fn moves(history: &History) -> impl Iterator<Item = (Step, Step)> {
    let next = |&(_, from): &(Step, Step)| {
        (from < history.last_step()).then(|| (from, history.stop(from, Stride::Statement, Direction::Forward)))
    };
    std::iter::successors(Some((0, 0)), next).take(60)
}

/// About `count` steps, evenly spread.
fn some_steps(history: &History, count: Step) -> impl DoubleEndedIterator<Item = Step> + use<> {
    let stride = history.last_step() / count + 1;
    (0..=history.last_step() / stride).map(move |index| index * stride)
}

#[track_caller]
fn after(history: &History, is_wanted: impl Fn(&Event) -> bool) -> State<'_> {
    history.at(history.events(0..history.last_step()).find(|(_, event)| is_wanted(event)).expect("the event happens").0)
}

#[track_caller]
fn command(history: &History, label: &str) -> CommandId {
    history
        .commands()
        .map(|outline| outline.id)
        .find(|&id| history.label(id) == label)
        .expect("a command has the label")
}

/// The text of each group of this class in a piece of SVG, which must be well formed. Tooltips are left out.
fn texts(markup: &str, class: &str) -> Vec<String> {
    let wrapped = format!("<g>{markup}</g>");
    let document = roxmltree::Document::parse(&wrapped).unwrap_or_else(|error| panic!("{error}: {markup}"));
    let has_class = |node: &roxmltree::Node| {
        let own: Vec<_> = node.attribute("class").unwrap_or_default().split(' ').collect();
        class.split(' ').all(|wanted| own.contains(&wanted))
    };
    let text = |group: roxmltree::Node| {
        let lines = group.descendants().filter(|node| node.has_tag_name("text"));
        lines
            .map(|line| line.children().filter_map(|run| run.text()).collect::<String>())
            .collect::<Vec<_>>()
            .join(" | ")
    };
    document.descendants().filter(has_class).map(text).collect()
}
