//! Work items, the size query, and managed and fixed blocks.

use super::{output, report};

const PRELUDE: &str =
    "let q = queue(gpu0, in_order: true); let a = work(a2: 64, a1: 640); let b = work(b1: 384, b2: 384)\n";

#[track_caller]
fn printed(text: &str) -> Vec<String> {
    output(&format!("{PRELUDE}{text}"))
}

#[test]
fn merge_takes_the_larger_of_each_slot_and_join_the_sum() {
    assert_eq!(
        printed("print(a.bytes, b.bytes, merge(a, b).bytes, join(a, b).bytes, work(x: 1, y: 0, z: 65).bytes)"),
        ["704 768 1024 1472 192"]
    );
    assert_eq!(printed("print(work(s: 12, w: 64 * 4, t: 64 * 64 * 4, d: (512 - 64) * 64 * 4).bytes)"), ["131392"]);
    // A join is not sorted again, so its second slot is still the small one.
    assert_eq!(printed("print(merge(join(a, b), work(c1: 128, c2: 128)).bytes)"), ["1536"]);
}

#[test]
fn merged_items_share_bytes_and_joined_ones_do_not() {
    let text = |list| {
        format!(
            r#"let ws = q.workspace({list}); let out = array(u32, 1)
            q.fill(ws.item("a1", u32), 1); q.fill(ws.item("b1", u32), 2); q.copy(out, ws.item("a1", u32)[0..1]); print(out[0])"#
        )
    };
    assert_eq!(["merge(a, b)", "join(a, b)"].map(|list| printed(&text(list)).remove(0)), ["2", "1"]);
}

#[test]
fn an_unknown_or_repeated_item_is_an_error() {
    assert_eq!(
        printed(r#"print(try { merge(a, a) }, try { q.workspace(a).item("b1", f32) })"#),
        ["invalid_value invalid_value"]
    );
}

#[test]
fn a_size_query_gives_the_most_borrowed_at_once_and_submits_nothing() {
    let text = r#"fn one(w) { let ws = q.workspace(w); q.barrier(); q.wait() }
        print(workspace_size { one(a); one(b) }, workspace_size { let outer = q.workspace(a); one(b) }, now())"#;
    let report = report(&format!("{PRELUDE}{text}"));
    assert_eq!(
        (report.output, report.graph.commands, report.devices[0].peak_bytes),
        (vec!["768 1472 0".to_string()], 0, 0)
    );
}

#[test]
fn growing_waits_for_the_device_and_reuse_does_not() {
    let text = r#"fn run(w, item) { let ws = q.workspace(w); q.fill(ws.item(item, f32), 0.0, cost: 1 ms); print(now() / 1 ms) }
        run(a, "a1"); run(a, "a1"); run(b, "b1"); run(a, "a1")"#;
    let report = report(&format!("{PRELUDE}{text}"));
    assert_eq!(report.output, ["0", "0", "2", "2"]);
    assert_eq!((report.findings.len(), report.devices[0].peak_bytes, report.devices[0].final_bytes), (0, 768, 0));
}

#[test]
fn a_block_that_is_outgrown_while_borrowed_keeps_its_contents() {
    let text = r#"let outer = q.workspace(a); q.fill(outer.item("a2", u32), 7); let inner = q.workspace(b); q.fill(inner.item("b1", u32), 8)
        let out = array(u32, 16); q.copy(out, outer.item("a2", u32)); print(out[15])"#;
    assert_eq!(printed(text), ["7"]);
}

#[test]
fn borrowers_on_an_out_of_order_queue_do_not_race() {
    assert_eq!(
        printed(r#"let any = queue(gpu0); for n in 0..3 { any.fill(any.workspace(a).item("a1", u32), n) }; print(1)"#),
        ["1"]
    );
}
