use super::{command, everything_shown, file, history, list, number, report};
use serde_json::{Value, json};

fn of_kind<'a>(report: &'a Value, kind: &str) -> Vec<&'a Value> {
    list(&report["commands"]).iter().filter(|command| command["kind"] == kind).collect()
}

fn duration(command: &Value) -> u64 {
    number(&command["end_ns"]) - number(&command["start_ns"])
}

#[test]
fn every_command_has_its_measured_time_its_stream_order_and_its_operator() {
    let report = command("train.json.gz", &["--json"]).json();
    assert_eq!(["kernel", "copy", "fill"].map(|kind| of_kind(&report, kind).len()), [150, 7, 9]);
    assert_eq!((&report["times"], &report["simulated_ns"]), (&json!("measured"), &Value::Null));
    let first = of_kind(&report, "kernel")[0];
    assert_eq!((&first["label"], duration(first)), (&json!("vectorized_gather_kernel<16, long>"), 2816));
    assert_eq!((&first["grid"], &first["stream"]), (&json!([2048, 1, 1]), &json!("stream 7")));
    let commands = list(&report["commands"]);
    assert!(commands.iter().all(|command| command["operator"].as_str().unwrap().starts_with("aten::")));
    for pair in commands.iter().filter(|command| command["stream"] == "stream 7").collect::<Vec<_>>().windows(2) {
        assert_eq!(pair[1]["deps"], json!([{"on": pair[0]["id"], "cause": "queue_order"}]));
    }
    let device = &report["devices"][0];
    let idle_ns: u64 = device["idle_ns"].as_object().unwrap().values().map(number).sum();
    let span_ns = number(&report["measured_ns"]) - number(&commands[0]["start_ns"]);
    assert_eq!(
        (number(&device["busy_ns"]), idle_ns),
        (commands.iter().map(duration).sum(), span_ns - number(&device["busy_ns"]))
    );
    assert!(number(&device["idle_ns"]["host"]) > idle_ns / 2, "{device}");
    assert_eq!(report["findings"], json!([]));
    assert!(report["notes"][0].as_str().unwrap().contains("does not name the event"));
    assert!(!everything_shown(&history(&file("train.json"))).contains("simulated"));
}

#[test]
fn pageable_copies_and_waits_that_only_cost_overlap_get_hints() {
    let report = report(&file("waits.json"));
    let hints = list(&report["findings"])
        .iter()
        .map(|hint| format!("{} {}", hint["code"].as_str().unwrap(), hint["message"].as_str().unwrap()));
    let (hints, starts) = (
        hints.collect::<Vec<_>>(),
        [
            "pageable_copy A copy in `aten::to` goes from pageable",
            "needless_wait `cudaDeviceSynchronize` only",
            "needless_wait `cudaEventSynchronize` only",
            "pageable_copy A copy in `aten::to` goes to pageable",
        ],
    );
    // The wait of `item()` brings a value back, and the last ones end the trace.
    assert!(
        hints.len() == starts.len() && hints.iter().zip(starts).all(|(hint, start)| hint.starts_with(start)),
        "{hints:#?}"
    );
    let upload = of_kind(&report, "copy")[0];
    assert_eq!(
        json!([upload["from"], upload["to"], upload["route"], upload["bytes"]]),
        json!(["host", "cuda:0", "staged", 16 << 20])
    );
    let path: Vec<_> =
        list(&report["critical_path"]).iter().map(|id| &report["commands"][number(id) as usize]).collect();
    assert_eq!(path.iter().filter(|command| command["operator"] == "aten::mm").count(), 2);
}

#[test]
fn a_named_event_is_an_edge_between_streams() {
    let span = |category: &str, name: &str, start: u64, length: u64, details: Value| json!({"ph": "X", "cat": category, "name": name, "ts": start, "dur": length, "pid": 0, "tid": 1, "args": details});
    let call = |name, start, id: u32| span("cuda_runtime", name, start, 1, json!({"correlation": id}));
    let kernel = |name, start, stream: u32, id: u32| {
        span("kernel", name, start, 20, json!({"stream": stream, "correlation": id}))
    };
    let awaited = json!({"correlation": 4, "stream": 9, "wait_on_stream": 7, "wait_on_cuda_event_record_corr_id": 2});
    let events = json!([
        call("cudaLaunchKernel", 0, 1),
        call("cudaEventRecord", 2, 2),
        call("cudaLaunchKernel", 4, 3),
        call("cudaStreamWaitEvent", 6, 4),
        span("cuda_sync", "Stream Wait Event", 6, 1, awaited),
        call("cudaLaunchKernel", 8, 5),
        kernel("make", 5, 7, 1),
        kernel("other", 25, 7, 3),
        kernel("use", 30, 9, 5),
    ]);
    let report = report(events.to_string().as_bytes());
    assert_eq!(report["commands"][2]["deps"], json!([{"on": 0, "cause": "event"}]));
    assert_eq!((&report["critical_path"], &report["notes"]), (&json!([0, 2]), &json!([])));
}

#[test]
fn a_byte_order_mark_and_windows_line_endings_change_nothing() {
    for name in ["waits.json", "kinds-verbose.dot"] {
        let text = String::from_utf8(file(name)).unwrap();
        assert_eq!(report(format!("\u{feff}{}", text.replace('\n', "\r\n")).as_bytes()), report(text.as_bytes()));
    }
}
