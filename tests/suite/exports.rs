//! Exports, read back by other tools.

use crate::running::{Runner, dagscope, execute, project_path};
use dagscope::export::omissions::{self, Omission};
use dagscope::export::{self, OpenError, SavedRun};
use dagscope::host::RunOptions;
use dagscope::log::{Event, History};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

const AWKWARD: &str = r#"<b>&amp; "q" \N é"#;
const PROGRAM: &str = r#"kernel bump(y: read_write f32) { y[i] += 1.0; }
let q = queue(gpu0)
let x = buffer(f32, 4, fill: 0.0, name: "<b>&amp; \"q\" \\N é")
let y = buffer(f32, 4, fill: 0.0)
q.launch(bump(x), cost: 1 ms, name: "<b>&amp; \"q\" \\N é")
q.launch(bump(y), cost: 1 ms)
q.launch(bump(y))
q.wait()
print("done")
"#;

fn history() -> History {
    Runner::cpu().events(PROGRAM, &RunOptions::default()).into_iter().collect()
}

/// The text that Graphviz draws on each node, and the number of edges.
fn drawn(dot: &str) -> (Vec<String>, usize) {
    let graph = execute(Command::new("dot").arg("-Tjson"), dot);
    assert_eq!((graph.status, &*graph.errors), (0, ""));
    let graph = graph.json();
    let first_line = |node: &Value| {
        node["_ldraw_"].as_array().unwrap().iter().find_map(|step| step["text"].as_str()).unwrap().to_owned()
    };
    (graph["objects"].as_array().unwrap().iter().map(first_line).collect(), graph["edges"].as_array().unwrap().len())
}

#[test]
fn graphviz_draws_every_command_under_its_own_label() {
    let history = history();
    let (labels, edges) = drawn(&dagscope(&["export", "-", "--to", "dot"], PROGRAM).out);
    assert_eq!(labels, history.commands().map(|command| history.label(command.id)).collect::<Vec<_>>());
    assert!(labels.contains(&AWKWARD.into()));
    assert_eq!(
        edges,
        history.commands().map(|command| history.command(command.id).unwrap().edges.len()).sum::<usize>()
    );
}

#[test]
fn a_step_gives_the_live_graph_there() {
    let history = history();
    let (step, _) =
        history.events(0..history.last_step()).find(|(_, event)| matches!(event, Event::Printed { .. })).unwrap();
    let (labels, _) = drawn(&dagscope(&["export", "-", "--to", "dot", "--step", &step.to_string()], PROGRAM).out);
    assert_eq!(labels.len(), history.at(step).live_count() as usize);
    assert_eq!(labels.iter().filter(|label| *label == "bump").count(), 1);
    let past_the_end = dagscope(&["export", "-", "--to", "dot", "--step", "99999"], PROGRAM);
    assert!(past_the_end.status == 2 && past_the_end.errors.contains(&history.last_step().to_string()));
}

#[test]
fn a_picture_is_well_formed_and_keeps_markup_as_text() {
    let svg = dagscope(&["export", "-", "--to", "svg"], PROGRAM).out;
    let document = roxmltree::Document::parse(&svg).unwrap();
    let texts: Vec<_> =
        document.descendants().filter(roxmltree::Node::is_text).filter_map(|node| node.text()).collect();
    assert!(texts.iter().any(|text| text.contains("bump")) && texts.iter().any(|text| text.contains("<b>&amp;")));
}

#[test]
fn a_trace_keeps_overlapping_commands_on_separate_tracks() {
    let trace = dagscope(&["export", "-", "--to", "trace"], PROGRAM).json();
    let of_phase = |phase| trace["traceEvents"].as_array().unwrap().iter().filter(move |event| event["ph"] == phase);
    assert_eq!(of_phase("X").count(), history().commands().len());
    assert_eq!(of_phase("X").find(|event| event["name"] == AWKWARD).unwrap()["dur"], 1000.0);
    let report = dagscope(&["run", "-", "--json"], PROGRAM).json();
    for event in of_phase("X") {
        assert_eq!(event["name"], report["commands"][event["args"]["id"].as_u64().unwrap() as usize]["label"]);
    }
    let mut track_ends = BTreeMap::new();
    for event in of_phase("X") {
        let [start, duration] = ["ts", "dur"].map(|key| (event[key].as_f64().unwrap() * 1000.0).round() as u64);
        let track = (event["pid"].as_u64(), event["tid"].as_u64());
        assert!(track_ends.insert(track, start + duration).is_none_or(|end| end <= start), "{event}");
    }
    assert!(of_phase("s").count() > 0 && of_phase("s").count() == of_phase("f").count());
    assert_eq!(of_phase("B").count(), of_phase("E").count());
    let counter = |name: &str, key: &str| -> Vec<u64> {
        of_phase("C").filter(|event| event["name"] == name).map(|event| event["args"][key].as_u64().unwrap()).collect()
    };
    assert_eq!(counter("gpu0 memory", "live bytes"), [256, 512, 256, 0]);
    assert_eq!(counter("live nodes", "nodes").into_iter().max(), Some(history().summary().unwrap().peak_nodes));
}

#[test]
fn a_saved_run_reopens_with_every_event() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.dagrun").to_str().unwrap().to_owned();
    assert_eq!(dagscope(&["export", "-", "--to", "run", "--step", "7", "-o", &path], PROGRAM).status, 0);
    let bytes = std::fs::read(&path).unwrap();
    let ((run, reopened), original) = (SavedRun::open(&bytes).unwrap(), history());
    assert_eq!((&*run.source, &*run.backend, run.step), (PROGRAM, "cpu", 7));
    assert!(reopened.events(0..reopened.last_step()).eq(original.events(0..original.last_step())));
    assert_eq!(dagscope(&["export", &path, "--to", "dot"], "").out, export::dot(&original, None));
    assert_eq!(dagscope(&["export", &path, "--to", "dot", "-o", &path], "").status, 2);

    for length in 0..bytes.len() {
        assert!(SavedRun::open(&bytes[..length]).is_err(), "cut to {length} bytes");
    }
    let mut newer = bytes;
    newer["DAGSCOPE RUN\0".len()] = 9;
    assert_eq!(SavedRun::open(&newer).err(), Some(OpenError::OtherVersion(9)));
}

#[test]
fn a_run_saved_in_version_1_still_opens() {
    let (run, history) = SavedRun::open(&std::fs::read(project_path("tests/fixtures/run-v1.dagrun")).unwrap()).unwrap();
    assert!(run.source.contains("thread"));
    assert_eq!(history.at(history.last_step()).output().collect::<Vec<_>>(), ["out_of_memory", "[1.0, 1.0]"]);
    assert!(history.summary().unwrap().finished);
}

/// Perfetto binds each end of an arrow to a slice that is open on its track at its time. This demands that there is
/// just one, even counting those that only begin or end then.
#[test]
fn each_arrow_of_a_trace_binds_to_its_own_two_commands() {
    let chain = "let q = queue(gpu0, in_order: true)
        for cost in [1 ms, 0, 0, 1 ns, 2 ns, 0, 1 ms, 1 ms, 0] { q.barrier(cost: cost) }";
    for program in [&dagscope(&["lessons", "two-gpus"], "").out, PROGRAM, chain] {
        let trace = dagscope(&["export", "-", "--to", "trace"], program).json();
        let of_phase = |phase| trace["traceEvents"].as_array().unwrap().iter().filter(move |each| each["ph"] == phase);
        let nanoseconds = |value: &Value| (value.as_f64().unwrap() * 1000.0).round() as u64;
        let bound = |end: &Value| {
            let on_track = of_phase("X").filter(|slice| (&slice["pid"], &slice["tid"]) == (&end["pid"], &end["tid"]));
            let open = on_track.filter(|slice| {
                let start = nanoseconds(&slice["ts"]);
                (start..=start + nanoseconds(&slice["dur"])).contains(&nanoseconds(&end["ts"]))
            });
            let ids: Vec<_> = open.map(|slice| slice["args"]["id"].as_u64().unwrap()).collect();
            assert_eq!(ids.len(), 1, "{end} could bind to any of {ids:?}");
            ids[0]
        };
        let arrows: BTreeSet<_> = of_phase("s").zip(of_phase("f")).map(|(from, to)| (bound(from), bound(to))).collect();
        let report = dagscope(&["run", "-", "--json"], program).json();
        let edges = report["commands"].as_array().unwrap().iter().flat_map(|command| {
            let deps = command["deps"].as_array().unwrap().iter();
            deps.map(|edge| (edge["on"].as_u64().unwrap(), command["id"].as_u64().unwrap()))
        });
        assert_eq!(arrows, edges.collect());
    }
}

#[test]
fn an_export_that_leaves_out_commands_says_so() {
    let errors = |format, program: &str| dagscope(&["export", "-", "--to", format], program).errors;
    let stopped = "let q = queue(gpu0, in_order: true); q.barrier(cost: 1 s); q.barrier(); q.barrier(); assert(false)";
    assert!(errors("trace", stopped).contains("leaves out 2 commands that never started"));
    let tall = format!("let q = queue(gpu0, in_order: true)\n{}", "q.barrier()\n".repeat(2000));
    assert!(errors("svg", &tall).contains("do not fit in one picture"));
    assert!(["dot", "svg", "trace"].into_iter().all(|format| !errors(format, PROGRAM).contains("leaves out")));

    let mut cut = History::with_budget(100_000);
    let program = "let q = queue(gpu0); for n in 0..3000 { q.barrier().wait() }";
    Runner::cpu().events(program, &RunOptions::default()).into_iter().for_each(|event| cut.push(event));
    let drawn = export::dot(&cut, None).matches("style=rounded").count();
    assert_eq!(omissions::of_dot(&cut, None), [Omission::Forgotten(3000 - drawn)]);
    let traced = export::chrome_trace(&cut).unwrap().matches("\"ph\":\"X\"").count();
    assert_eq!(omissions::of_trace(&cut), [Omission::Forgotten(3000 - traced)]);
}

#[test]
fn the_timeline_and_the_handout_keep_the_users_text_as_text() {
    let text = "//! <b>\nlet s = stream(gpu0); let p = malloc_host(f32, 1)\n/// Fills `<i>`.\n//@ predict blocks\n\
        s.fill(p, 1, name: \"<script>\").wait()\nfree(p)";
    let timeline = dagscope(&["export", "-", "--to", "timeline"], text).out;
    let words: String =
        roxmltree::Document::parse(&timeline).unwrap().descendants().filter_map(|node| node.text()).collect();
    assert!(words.contains("<script>") && words.contains("Times are simulated."), "{words}");

    let handout = dagscope(&["export", "-", "--to", "handout"], text).out;
    assert!(["<b>", "<i>", "<script>"].iter().all(|markup| !handout.contains(markup)), "{handout}");
    for part in ["<h1>&lt;b&gt;</h1>", "Predict line 5:", "Fills <code>&lt;i&gt;</code>. The host stands still", "<svg"]
    {
        assert!(handout.contains(part), "{part}");
    }
    assert_eq!(handout.matches("<section>").count(), 1);
}
