use super::snapshots::{event, pickled};
use super::{everything_shown, file, try_import};
use crate::running::dagscope;
use dagscope::import::{Imported, WhatIf};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;
use std::io::Write;

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let (snapshot, trace, graph) = (file("graphs.pickle"), file("waits.json"), file("diamond.dot"));
    let pickle = |parts: &[&[u8]]| [b"\x80\x04", &parts.concat()[..], b"."].concat();
    let graph_with =
        |text: &str| String::from_utf8_lossy(&graph).replacen("\"graph_1_node_0\" ->", text, 1).into_bytes();
    // One list of 3,000 events, named 3,000 times.
    let shared =
        [&b"}(\x8c\x08segments]\x8c\x0ddevice_traces](]\x94("[..], &[b'N'; 3000], b"e", &b"h\0".repeat(3000), b"eu"];
    let cases = [
        (snapshot[..snapshot.len() / 2].to_vec(), "cut off"),
        (trace[..trace.len() / 2].to_vec(), "cut off"),
        (graph[..graph.len() / 2].to_vec(), "cut off"),
        (gzipped(&snapshot)[..900].to_vec(), "cut off"),
        ([&snapshot[..11], b"\xFF", &snapshot[12..]].concat(), "damaged at byte 11"),
        (pickle(&[b"cbuiltins\nprint\n)R"]), "names Python code at byte 2"),
        (pickle(&[b"]"]), "not a memory snapshot"),
        (pickle(&[&[b'('; 100_000]]), "nested too deeply"),
        (pickle(&[b"N", &[0x85; 100_000]]), "not a memory snapshot"),
        (pickle(&shared), "over the limit of 4000000 events"),
        (pickled(&json!({"segments": [], "device_traces": [[]]})), "no memory and no history"),
        (
            pickled(&json!({"segments": [], "device_traces": [[{"action": "alloc", "addr": -1}]]})),
            "event 1 has no valid `addr`",
        ),
        (format!("{{\"traceEvents\": [{{\"ts\": {}", "[".repeat(100_000)).into_bytes(), "nested too deeply"),
        (b"{\"traceEvents\": [\n{\"ph\": \"X\",,}]}".to_vec(), "line 2"),
        (b"{\"name\": 1}".to_vec(), "it looks like JSON"),
        (gzipped(&[0; 100_000]), "it looks like binary data"),
        (graph_with("\"graph_1_node_4\" ->"), "through a cycle"),
        (graph_with("\"nowhere\" ->"), "line 25: this edge names a node that is not declared"),
        (graph_with(&"subgraph a {".repeat(100_000)), "nested too deeply"),
    ];
    for (bytes, cause) in cases {
        let refusal = try_import(&bytes).err().unwrap_or_default();
        assert!(refusal.contains(cause), "{cause}: {refusal}");
    }
}

#[test]
fn a_file_that_inflates_past_the_limit_is_refused() {
    let bomb = [gzipped(b"{\"traceEvents\": ["), gzipped(&[b' '; 1 << 20]).repeat(600)].concat();
    let run = dagscope(&["import", "-"], bomb);
    assert!(run.status == 2 && run.errors.contains("over the limit of 512 MiB"), "{run:?}");
}

#[test]
fn frames_and_names_stay_text() {
    let name = "<img src=x>\x1b[2J&.py";
    let trace = [event("segment_alloc", 0, 20, 0, name), event("alloc", 0, 18, 0, name), event("oom", 0, 20, 0, name)];
    let snapshot = pickled(&json!({"segments": [], "device_traces": [trace]}));
    let trace = json!([{"ph": "X", "cat": "kernel", "name": &name[5..], "ts": 0, "dur": 1}]).to_string().into_bytes();
    for bytes in [&snapshot, &trace] {
        let run = dagscope(&["import", "-"], bytes);
        assert!(run.out.contains("src=x>\u{FFFD}[2J&.py") && !(run.out + &run.errors).contains('\x1b'));
    }
    assert!(everything_shown(&super::history(&snapshot)).contains("&lt;img src=x&gt;"));
}

#[test]
fn no_damage_makes_an_importer_panic() {
    let mut random = oorandom::Rand32::new(15);
    let what_ifs = [None, Some("expandable_segments:True"), Some("max_split_size_mb:20")];
    let mut accepted = 0;
    for (name, rounds) in
        [("streams-expandable-cut.pickle", 150), ("graphs.pickle", 150), ("kinds-verbose.dot", 100), ("waits.json", 30)]
    {
        let original = file(name);
        for _ in 0..rounds {
            let (mut bytes, mut place) = (original.clone(), || random.rand_range(0..original.len() as u32) as usize);
            for _ in 0..2 {
                bytes[place()] = original[place()];
            }
            let Ok(imported) = try_import(&bytes) else { continue };
            accepted += 1;
            imported.report(false);
            if let Imported::Snapshot(snapshot) = &imported {
                for conf in what_ifs {
                    snapshot.replay(&WhatIf { allocator_conf: conf.map(String::from), capacity: Some(400 << 20) }).ok();
                }
            }
        }
    }
    assert!(accepted > 50, "{accepted}");
}
