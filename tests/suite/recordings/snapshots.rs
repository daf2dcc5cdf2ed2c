use super::{command, everything_shown, file, history, list, number, report};
use dagscope::log::{Event, History, State};
use dagscope::model::DeviceId;
use dagscope::view::overview::opening_step;
use dagscope::view::{Selection, details::details};
use serde_json::{Value, json};

pub fn pickled(snapshot: &Value) -> Vec<u8> {
    serde_pickle::to_vec(snapshot, Default::default()).unwrap()
}

/// What is reserved, and the size of each block in use, in order.
fn memory(state: State) -> (u64, Vec<u64>) {
    let mut sizes: Vec<_> = state.blocks(DeviceId(0)).map(|live| live.block.bytes).collect();
    sizes.sort_unstable();
    (state.used_bytes(DeviceId(0)), sizes)
}

#[test]
fn the_history_leads_to_the_final_state_in_the_file() {
    // The blocks in use, their bytes, and those of all segments, as Python reads them from `segments`.
    for (name, blocks, bytes, segments) in [
        ("train-oom", 85, 136_792_064, 717_225_984),
        ("lstm-late", 2, 67_108_864, 1_451_229_184),
        ("lstm-cut", 2, 67_108_864, 1_451_229_184),
        ("streams-expandable-cut", 2, 131_209_216, 444_596_224),
        ("graphs", 5, 67_118_080, 608_174_080),
    ] {
        let history = history(&file(&format!("{name}.pickle")));
        let (reserved, sizes) = memory(history.at(history.last_step()));
        assert_eq!((sizes.len(), sizes.iter().sum::<u64>(), reserved), (blocks, bytes, segments), "{name}");
        assert!(!history.recording().unwrap().notes.concat().contains("contradict"), "{name}");
    }
}

#[test]
fn a_partial_history_starts_from_the_state_that_a_whole_one_had_there() {
    let requests = |history: &History| -> Vec<_> {
        let statements =
            history.events(0..history.last_step()).filter(|(_, event)| matches!(event, Event::Statement { .. }));
        statements.map(|(step, _)| step).collect()
    };
    let whole = history(&file("lstm.pickle"));
    for name in ["lstm-late.pickle", "lstm-cut.pickle"] {
        let part = history(&file(name));
        let (all, kept) = (requests(&whole), requests(&part));
        assert_eq!(memory(part.at(kept[1])), memory(whole.at(all[all.len() - kept.len() + 1])), "{name}");
        assert!(part.recording().unwrap().notes[0].contains("begun late or cut short"));
    }
}

#[test]
fn what_is_live_at_the_peak_is_grouped_by_the_users_frame() {
    let device = &command("train.pickle.gz", &["--json"]).json()["devices"][0];
    assert_eq!(number(&device["peak_bytes"]), 1_409_286_144);
    let owners = list(&device["live_at_peak"]);
    assert_eq!(owners.iter().map(|owner| number(&owner["bytes"])).sum::<u64>(), number(&device["peak_live_bytes"]));
    assert!(owners.iter().all(|owner| owner["frame"]["file"] == "train.py" || owner["name"] == "code with no stack"));
    assert!(owners.iter().any(|owner| owner["name"] == "train.py:7"), "{owners:?}");

    // This one has C++ frames too.
    let history = history(&file("decode.pickle"));
    let state = history.at(opening_step(&history));
    let largest = state.blocks(DeviceId(0)).max_by_key(|live| live.block.bytes).unwrap();
    let details = details(state, Selection::Block(largest.block.id)).unwrap();
    assert_eq!(details.title.to_string(), "models.py:45 decode");
    let (_, stack) = details.code.unwrap();
    assert!(stack.contains("▸ models.py:45 decode") && stack.contains("DeviceCachingAllocator::malloc"), "{stack}");
}

#[test]
fn running_out_of_memory_is_explained_in_figures() {
    let run = command("train-oom.pickle.gz", &["--json"]);
    let report = run.json();
    assert_eq!((run.status, &report["findings"][0]["code"]), (1, &json!("out_of_memory")));
    let found = &report["out_of_memory"][0];
    let parts = ["live", "pinned", "other_streams", "awaiting_free", "unused_segment"];
    let parts = parts.map(|part| number(&found[format!("{part}_bytes")]));
    assert_eq!((parts.iter().sum::<u64>(), number(&found["requested_bytes"])), (717_225_984, 153_600_000));
    assert!(parts[1] > 0 && parts[2] > 0 && number(&found["largest_free_bytes"]) < 153_600_000, "{found}");
    assert!(report["findings"][0]["message"].as_str().unwrap().contains("set_per_process_memory_fraction"));
}

pub fn event(action: &str, address: u64, mebibytes: u64, stream: u64, file: &str) -> Value {
    let frames = json!([{"filename": "/env/site-packages/torch/nn/linear.py", "line": 9, "name": "forward"}, {"filename": file, "line": 3, "name": "step"}]);
    json!({"action": action, "addr": address << 20, "size": mebibytes << 20, "stream": stream, "device_free": 0, "frames": frames})
}

#[test]
fn each_kind_of_unusable_memory_is_told_apart_on_each_device() {
    let trace = [
        event("segment_alloc", 0, 100, 0, "a.py"),
        event("alloc", 0, 10, 0, "C:\\work\\holder.py"),
        event("alloc", 10, 30, 0, "a.py"),
        event("free_requested", 10, 30, 0, "a.py"),
        event("segment_alloc", 200, 20, 7, "a.py"),
        event("alloc", 200, 4, 7, "side.py"),
        event("oom", 0, 70, 0, "greedy.py"),
    ];
    let report = report(&pickled(&json!({"segments": [], "device_traces": [[], trace[..2], [], trace]})));
    assert_eq!(list(&report["devices"]).iter().map(|device| &device["name"]).collect::<Vec<_>>(), ["cuda:1", "cuda:3"]);
    let found = &report["out_of_memory"][0];
    let parts =
        ["live", "pinned", "other_streams", "awaiting_free"].map(|part| number(&found[format!("{part}_bytes")]) >> 20);
    assert_eq!(
        (&found["device"], &found["name"], parts),
        (&json!("cuda:3"), &json!("greedy.py:3 step"), [14, 60, 16, 30])
    );
    assert_eq!(found["held_segments"][0]["blocks"][1]["name"], "holder.py:3 step");
}

#[test]
fn segments_alone_show_the_final_state() {
    // In the form of PyTorch 2.0, whose blocks have no address and keep their frames in a `history`.
    let used = json!({"size": 4 << 20, "state": "active_allocated", "history": [event("alloc", 0, 4, 0, "old.py")]});
    let blocks = json!([{"size": 16 << 20, "state": "inactive"}, used]);
    let report = report(&pickled(&json!([{"address": 1 << 30, "total_size": 20 << 20, "blocks": blocks}])));
    let device = &report["devices"][0];
    assert_eq!((number(&device["peak_bytes"]), number(&device["peak_live_bytes"])), (20 << 20, 4 << 20));
    assert_eq!(device["live_at_peak"][0]["name"], "old.py:3 step");
    assert!(report["notes"].to_string().contains("There is no history"));
}

#[test]
fn a_snapshot_can_be_saved_as_a_run() {
    let history = history(&file("full.pickle"));
    let saved = dagscope::export::SavedRun::default().save(&history).unwrap();
    assert_eq!(everything_shown(&dagscope::export::SavedRun::open(&saved).unwrap().1), everything_shown(&history));
}
