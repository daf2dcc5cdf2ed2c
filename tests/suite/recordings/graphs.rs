use super::{command, file, list, number, report};
use serde_json::{Value, json};

/// Such as `join 1 2` for each node.
fn outline(report: &Value) -> Vec<String> {
    let line = |command: &Value| {
        let awaited = list(&command["deps"]).iter().map(|edge| format!(" {}", edge["on"]));
        command["label"].as_str().unwrap().to_owned() + &awaited.collect::<String>()
    };
    list(&report["commands"]).iter().map(line).collect()
}

#[test]
fn a_plain_and_a_verbose_dump_give_the_same_graph() {
    let [plain, verbose] = ["diamond.dot", "diamond-verbose.dot"].map(|name| command(name, &["--json"]).json());
    assert_eq!(outline(&plain), ["add", "add 0", "add 0", "join 1 2", "download 256 B 3"]);
    assert_eq!(outline(&verbose), outline(&plain));
    assert_eq!(plain["commands"][0]["kernel"], "add(int*, int const*, int)");
    assert_eq!((&plain["commands"][0]["block"], &verbose["commands"][0]["block"]), (&Value::Null, &json!([64, 1, 1])));
    assert!(plain["commands"][0]["start_ns"].is_null() && plain["devices"][0]["peak_bytes"].is_null());
}

#[test]
fn every_kind_of_node_is_read_and_a_child_graph_runs_in_its_place() {
    let [plain, verbose] = ["kinds.dot", "kinds-verbose.dot"].map(|name| report(&file(name)));
    let expected = "alloc 8 KiB; fill 8 KiB 0; upload 4 KiB 1; scale<float, 2> 2; copy 1 KiB 3; download 128 B 4; \
        host function 5; record event 6; wait for event 7; free 8; empty 3; graph_3 10; plain_c 11; \
        scale<float, 3> 12; end of graph_3 11 13; empty 14";
    assert_eq!(outline(&verbose).join("; "), expected);
    assert_eq!(outline(&plain)[1..], outline(&verbose)[1..]);
    let scale = &verbose["commands"][3];
    assert_eq!(
        (&scale["grid"], &scale["block"], number(&plain["commands"][5]["bytes"])),
        (&json!([2, 3, 1]), &json!([8, 4, 2]), 128)
    );
}
