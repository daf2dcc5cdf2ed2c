//! Real dumps of DPC++ 2025.3.2. Each folder of `tests/dumps` has the program that made them.

use crate::running::{dagscope, files_in, project_path};
use dagscope::import::Importer;
use dagscope::log::{Event, History};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

fn report(series: &str) -> Value {
    dagscope(&["import", &format!("tests/dumps/{series}"), "--json"], "").json()
}

fn labels<'a>(report: &'a Value, kind: &str) -> Vec<&'a str> {
    let commands = report["commands"].as_array().unwrap().iter().filter(|command| command["kind"] == kind);
    commands.map(|command| command["label"].as_str().unwrap()).collect()
}

/// After each file, the live graph has just that file's nodes and edges.
fn check_against_files(mut files: Vec<(String, String)>) -> History {
    files.sort_by_key(|(name, _)| name.matches(char::is_numeric).collect::<String>().parse::<u32>().unwrap());
    let mut importer = Importer::default();
    files.iter().for_each(|(name, text)| importer.add(name, text.as_bytes()).unwrap());
    let imported = importer.finish();
    let (report, history) = (imported.report(false), imported.events().into_iter().collect::<History>());
    let address = |id: dagscope::model::CommandId| report["commands"][id.index()]["address"].as_str().unwrap();
    let ends = history
        .events(0..history.last_step())
        .filter(|(_, event)| matches!(event, Event::Statement { .. } | Event::Ended(_)));
    for ((step, _), (name, text)) in ends.skip(1).zip(&files) {
        let state = history.at(step);
        let quoted = || text.lines().map(|line| line.split('"').collect::<Vec<_>>()).filter(|parts| parts.len() > 3);
        let nodes: BTreeSet<_> = quoted().filter(|parts| parts[2].trim() != "->").map(|parts| parts[1]).collect();
        assert_eq!(state.live_commands().map(|command| address(command.id)).collect::<BTreeSet<_>>(), nodes, "{name}");
        let edges: BTreeSet<_> =
            quoted().filter(|parts| parts[2].trim() == "->").map(|parts| (parts[1], parts[3])).collect();
        let live = state.live_commands().flat_map(|command| {
            let info = history.command(command.id).unwrap();
            state.edges(&info).map(|edge| (address(info.id), address(edge.target))).collect::<Vec<_>>()
        });
        assert_eq!(live.collect::<BTreeSet<_>>(), edges, "{name}");
    }
    history
}

#[test]
fn every_step_shows_exactly_its_dump() {
    for series in ["command_groups", "diamond", "host_usm_task", "mapped", "two_contexts"] {
        for cleanup in ["cleanup_on", "cleanup_off"] {
            assert!(check_against_files(files_in(&format!("tests/dumps/{series}/{cleanup}"))).commands().len() > 3);
        }
    }
}

#[test]
fn a_thousand_files_keep_reused_addresses_apart() {
    let packed = std::fs::read(project_path("tests/dumps/time_steps/cleanup_on.json.zlib")).unwrap();
    let files: BTreeMap<String, String> =
        serde_json::from_slice(&miniz_oxide::inflate::decompress_to_vec_zlib(&packed).unwrap()).unwrap();
    assert_eq!(files.len(), 1000);
    let history = check_against_files(files.into_iter().collect());
    let count = |label: &str| history.commands().filter(|command| history.label(command.id).starts_with(label)).count();
    assert_eq!((count("Step"), count("alloc")), (500, 6));
}

#[test]
fn the_report_names_kernels_and_invents_nothing() {
    let mapped = report("mapped/cleanup_on");
    assert_eq!(labels(&mapped, "kernel"), ["Before", "After"]);
    assert_eq!((labels(&mapped, "map").len(), labels(&mapped, "unmap")), (2, vec!["unmap buf1"]));
    assert!(mapped["simulated_ns"].is_null() && mapped["devices"][0]["capacity"].is_null());
    for command in mapped["commands"].as_array().unwrap() {
        assert!(["line", "bytes", "start_ns", "end_ns"].iter().all(|key| command[key].is_null()), "{command}");
    }
    assert!(labels(&report("command_groups/cleanup_off"), "kernel").contains(&"Smooth<float, 16>"));
    assert_eq!(report("diamond/cleanup_on/graph_1after_addCG.dot")["graph"]["commands"], 2);
}

#[test]
fn a_file_that_is_no_dump_is_told_what_it_looks_like() {
    let dump = std::fs::read(project_path("tests/dumps/diamond/cleanup_on/graph_7after_addCG.dot")).unwrap();
    let cases: [(&[u8], &str); 6] = [
        (b"", "an empty file"),
        (b"\x89PNG\r\n", "a PNG picture"),
        (b"digraph { a -> b }", "a Graphviz graph from another tool"),
        (b"{\"traceEvents\": []}", "a Chrome trace"),
        (b"let q = queue(gpu0)", "a Dagscope program"),
        (&dump[..dump.len() / 2], "cut off"),
    ];
    for (bytes, message) in cases {
        let run = dagscope(&["import", "-", "--json"], bytes);
        assert!(run.status == 2 && run.errors.contains(message), "{run:?}");
    }
    assert!(dagscope(&["import", "src"], "").errors.contains("SYCL_PRINT_EXECUTION_GRAPH"));
    assert!(dagscope(&["import", "tests/dumps/diamond"], "").errors.contains("(cleanup_off, cleanup_on)"));
}

#[test]
fn windows_line_endings_and_a_byte_order_mark_change_nothing() {
    let dump = std::fs::read_to_string(project_path("tests/dumps/diamond/cleanup_on/graph_7after_addCG.dot")).unwrap();
    let import = |text: &str| dagscope(&["import", "-", "--json"], text).json();
    assert_eq!(import(&format!("\u{feff}{}", dump.replace('\n', "\r\n"))), import(&dump));
}

#[test]
fn a_dump_from_before_march_2020_is_read_like_a_later_one() {
    let old = std::fs::read_to_string(project_path("tests/dumps/before-2020-03.dot")).unwrap();
    let import = |text: &str| dagscope(&["import", "-", "--json"], text).json();
    let report = import(&old);
    assert_eq!((labels(&report, "kernel"), labels(&report, "alloc").len()), (vec!["Foo"], 1));
    assert_eq!(report["devices"][0]["name"], "GPU");
    assert_eq!(report, import(&old.replace("0x2\n", "0x2\\n").replace("0x1\n", "0x1\\n")));
    assert_eq!(report, import(&old.replace('\n', "\r\n")));
    let headless = dagscope(&["import", "-"], old.replace("EXEC CG ON GPU\\n", ""));
    assert!(headless.status == 2 && headless.errors.contains("line 2"), "{headless:?}");
}

#[test]
fn control_characters_in_a_dump_do_not_reach_the_terminal() {
    let dump = std::fs::read_to_string(project_path("tests/dumps/before-2020-03.dot")).unwrap();
    for part in ["Foo", "GPU", "ALLOCA", "style=filled"] {
        let run = dagscope(&["import", "-"], dump.replace(part, &format!("{part}\x1b[2J\x07")));
        assert!(!(run.out.clone() + &run.errors).contains(['\x1b', '\x07']), "{run:?}");
    }
}

#[test]
fn an_edge_to_an_undeclared_node_is_told_of() {
    let dump = std::fs::read_to_string(project_path("tests/dumps/before-2020-03.dot")).unwrap();
    assert_eq!(dagscope(&["import", "-"], &dump).errors, "");
    let run = dagscope(&["import", "-"], dump.replace("-> \"0x1\"", "-> \"0x7\""));
    assert!(run.status == 0 && run.errors.contains("1 edge is left out"), "{run:?}");
}
