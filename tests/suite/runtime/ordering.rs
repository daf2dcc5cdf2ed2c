//! Queues, streams, events, copies and coherence.

use super::{both_back_ends, commands, found, labelled, output, report};
use crate::running::{Runner, errors};
use dagscope::host::RunOptions;
use dagscope::log::Event;
use dagscope::model::Code;
use dagscope::report::Report;

const TWO: &str = "device gpu0 {}\ndevice gpu1 {}\nkernel bump(y: read_write f32) { y[i] += 1.0; }\n";

fn causes(report: &Report, label: &str) -> Vec<String> {
    labelled(report, label).deps.iter().map(|dependency| dependency.cause.to_string()).collect()
}

fn copies(report: &Report) -> Vec<String> {
    let describe = |copy: &dagscope::report::Command| {
        let transfer = copy.transfer.as_ref().unwrap();
        format!("{} {}>{} {}", copy.bytes.unwrap(), transfer.from, transfer.to, transfer.route)
    };
    commands(report, "copy").map(describe).collect()
}

#[test]
fn the_default_stream_orders_blocking_streams_both_ways_without_blocking_the_host() {
    let report = report(
        r#"let s = stream(gpu0); let n = stream(gpu0, non_blocking: true)
        s.barrier(cost: 1 ms); n.barrier(cost: 9 ms); gpu0.default_stream.barrier(name: "null")
        s.barrier(name: "after"); n.barrier(name: "exempt"); print(now())
        gpu0.default_stream.wait(); print(now() < 2 ms)"#,
    );
    assert_eq!(report.output, ["5000", "true"]);
    let expected = [vec!["default_stream"], vec!["queue_order", "default_stream"], vec!["queue_order"]];
    assert_eq!(["null", "after", "exempt"].map(|label| causes(&report, label)), expected);
}

#[test]
fn a_stream_wait_refers_to_the_latest_record_before_it() {
    let text = "let a = stream(gpu0); let b = stream(gpu0); let e = event(gpu0); let end = event(gpu0)
        b.wait_event(e)
        a.barrier(cost: 1 ms); a.record(e); b.wait_event(e); a.barrier(cost: 5 ms); a.record(e)
        b.record(end); gpu0.synchronize(); print(elapsed(end, e))";
    let report = report(text);
    assert_eq!(
        (found(&report, Code::UnrecordedEvent), report.output),
        (vec![(2, vec![1])], vec!["5000000".to_string()])
    );
}

#[test]
fn engines_bound_what_runs_at_once() {
    let text = |engines| {
        format!(
            "device gpu0 {{ concurrent_kernels: {engines} }}\nlet q = queue(gpu0); let p = malloc_device(gpu0, f32, 4)
            for n in 0..4 {{ q.fill(p[n..n + 1], 0.0, cost: 1 ms) }}\nq.wait(); print(now() / 1 ms); free(p)"
        )
    };
    assert_eq!([1, 2, 4].map(|engines| output(&text(engines)).remove(0)), ["4", "2", "1"]);
}

#[test]
fn a_failure_surfaces_only_at_a_wait_that_covers_it() {
    let text =
        "let a = queue(gpu0); let b = queue(gpu0)\na.barrier(fail: true)\nb.barrier(); b.wait(); print(1)\na.wait()";
    let deferred = report(text);
    assert_eq!((found(&deferred, Code::LaunchFailed), deferred.output.len()), (vec![(4, vec![2])], 1));
    assert_eq!(errors(&Runner::cpu().report(text, &["launch_blocking=true"])), [(Code::LaunchFailed, 2)]);
    assert_eq!(found(&report("queue(gpu0).barrier(fail: true)"), Code::LaunchFailed).len(), 1);
}

#[test]
fn a_peer_copy_is_direct_only_if_the_copying_device_reaches_both_ends() {
    let route = |grants: &str, copier: &str| {
        let text = format!(
            "{TWO}device gpu2 {{}}\nlet a = malloc_device(gpu0, f32, 4); let b = malloc_device(gpu1, f32, 4)\n{grants}\nstream({copier}).copy(b, a)"
        );
        copies(&report(&text)).remove(0)
    };
    assert_eq!(route("gpu0.enable_peer(gpu1)", "gpu0"), "16 gpu0>gpu1 direct");
    assert_eq!(route("gpu1.enable_peer(gpu0)", "gpu0"), "16 gpu0>gpu1 staged");
    assert_eq!(route("gpu0.enable_peer(gpu1); gpu0.disable_peer(gpu1)", "gpu0"), "16 gpu0>gpu1 staged");
    assert_eq!(route("gpu2.enable_peer(gpu0)", "gpu2"), "16 gpu0>gpu1 staged");
    assert_eq!(route("gpu2.enable_peer(gpu0); gpu2.enable_peer(gpu1)", "gpu2"), "16 gpu0>gpu1 direct");
}

#[test]
fn what_a_device_cannot_reach_or_record_is_the_wrong_device() {
    let text = "let p = malloc_device(gpu1, f32, 4); let s = stream(gpu0); let a = array(f32, 4)
        print(try { s.launch(bump(p)) }, try { s.launch(bump(a)) }, try { s.record(event(gpu1)) })
        gpu0.enable_peer(gpu1); print(try { s.launch(bump(p)) }, try { gpu0.enable_peer(gpu1) })";
    assert_eq!(output(&format!("{TWO}{text}")), ["wrong_device wrong_device wrong_device", "ok invalid_value"]);
}

#[test]
fn staged_copies_carry_every_element_in_chunks() {
    let text = "set staging_size = 12\nlet s = stream(gpu0); let a = iota(f32, 10); let back = array(f32, 10)
        let p = malloc_device(gpu0, f32, 10); let far = malloc_device(gpu1, f32, 10)
        s.copy(p, a, cost: 1 ms); a[0] = 99.0; s.copy(far, p); s.copy(far[1..10], far[0..9]); s.copy(back, far); print(back)";
    for mut runner in both_back_ends() {
        assert_eq!(runner.output(&format!("{TWO}{text}")), ["[0.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]"]);
        let events = runner.events(&format!("{TWO}{text}"), &RunOptions::default());
        let chunks =
            events.iter().filter_map(|event| if let Event::Chunk { index, .. } = event { Some(*index) } else { None });
        assert_eq!(chunks.collect::<Vec<_>>(), [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 0, 1, 2, 3]);
    }
}

#[test]
fn shared_memory_migrates_whole_on_first_touch() {
    let text = "let p = malloc_shared(gpu0, f32, 8); let s = stream(gpu0); p[0] = 1.0
        s.launch(bump(p[0..1])); s.launch(bump(p[0..1])); s.wait(); print(p[0], p[0])
        s.prefetch(p); s.prefetch(p); s.launch(bump(p[0..1])); s.wait(); free(p)";
    let report = report(&format!("{TWO}{text}"));
    assert_eq!(report.output, ["3.0 3.0"]);
    assert_eq!(copies(&report), ["32 host>gpu0 direct", "32 gpu0>host direct", "32 host>gpu0 direct"]);
}

#[test]
fn ranges_let_disjoint_slices_overlap_and_copy_only_those() {
    let text = format!(
        r#"{TWO}let b = buffer(f32, 8, fill: 0.0); queue(gpu0).launch(bump(b[0..2])); queue(gpu1).launch(bump(b[2..8]), name: "second")"#
    );
    let [whole, ranges] =
        ["whole", "ranges"].map(|tracking| Runner::cpu().report(&text, &[&format!("tracking={tracking}")]));
    assert_eq!(copies(&whole), ["32 host>gpu0 direct", "32 gpu0>host direct", "32 host>gpu1 direct"]);
    assert_eq!(copies(&ranges), ["8 host>gpu0 direct", "24 host>gpu1 direct"]);
    assert!(labelled(&ranges, "second").start_ns < labelled(&ranges, "bump").end_ns);
}

#[test]
fn partial_no_init_skips_a_copy_only_if_it_covers_it() {
    let text = "let b = buffer(f32, 4, fill: 1.0); queue(gpu0).fill(b[0..2], 5.0); print(host_accessor(b, read))";
    for (tracking, uploads) in [("whole", 1), ("ranges", 0)] {
        let report = Runner::cpu().report(text, &[&format!("tracking={tracking}")]);
        assert_eq!(report.output, ["[5.0, 5.0, 1.0, 1.0]"]);
        assert_eq!(copies(&report).iter().filter(|copy| copy.contains("host>")).count(), uploads);
    }
}

#[test]
fn only_a_modified_buffer_with_a_destination_is_written_back() {
    let text = "kernel look(x: read f32) { let v = x[i]; }\nlet q = queue(gpu0); let a = array(f32, 1); let other = array(f32, 1)
        { let b = buffer(a); q.launch(look(b), over: 1) }
        { let b = buffer(a, write_back: false); q.launch(bump(b)) }
        { let b = buffer(a); b.set_final_data(other); q.launch(bump(b)) }
        print(a, other)";
    let report = report(&format!("{TWO}{text}"));
    assert_eq!(report.output, ["[0.0] [1.0]"]);
    assert_eq!(copies(&report).iter().filter(|copy| copy.contains(">host")).count(), 1);
}

#[test]
fn among_many_leaves_a_command_waits_for_just_those_that_it_overlaps() {
    let report = report(
        "set tracking = ranges; set leaf_limit = 1000; let q = queue(gpu0); let b = buffer(f32, 200)
        kernel look(x: read f32) { _ = x[i]; }
        for n in 0..100 { q.fill(b[2 * n..2 * n + 2], n, name: \"fill \" + str(n)) }
        for n in 0..100 { q.launch(look(b[2 * n..2 * n + 1]), over: 1, name: \"look \" + str(n)) }
        q.fill(b[21..24], 0, name: \"last\")",
    );
    let awaited: Vec<u32> = labelled(&report, "last").deps.iter().map(|edge| edge.on).collect();
    assert_eq!(awaited, ["fill 10", "fill 11", "look 11"].map(|label| labelled(&report, label).id));
}
