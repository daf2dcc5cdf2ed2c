//! DPC++'s own unit tests of its scheduler, retold as programs, and what each policy leaves.

use super::replay::Replay;
use super::{commands, labelled, report};
use crate::running::Runner;
use dagscope::host::RunOptions;
use dagscope::log::{CommandInfo, CommandKind, Event, Hold};

const PRELUDE: &str = "kernel w(y: read_write f32) { y[i] += 1.0; }
kernel r(x: read f32) { let v = x[i]; }
kernel rw(x: read f32, y: read_write f32) { y[i] += x[i]; }
let q = queue(gpu0)
let a = buffer(f32, 4)
let b = buffer(f32, 4)
";

/// The graph at each `print`, as each node with its edges' targets. Allocations are `A`, `B`, ... by buffer.
fn graphs(program: &str, cleanup: &str) -> Vec<String> {
    let options = RunOptions { overrides: vec![format!("cleanup={cleanup}")], ..RunOptions::default() };
    let name = |info: &CommandInfo| match info.kind {
        CommandKind::Alloc { memory, .. } => char::from(b'A' + memory.0 as u8).to_string(),
        _ => info.name.as_deref().map_or(info.kind.to_string(), String::from),
    };
    let (mut replay, mut graphs) = (Replay::default(), Vec::new());
    for event in Runner::cpu().events(&format!("{PRELUDE}{program}"), &options) {
        replay.apply(&event);
        if matches!(event, Event::Printed { .. }) {
            let node = |info| {
                [name(info)].into_iter().chain(replay.targets(info).into_iter().map(name)).collect::<Vec<_>>().join(">")
            };
            graphs.push(replay.live.values().map(node).collect::<Vec<_>>().join(" "));
        }
    }
    graphs
}

const WRITERS: &str = r#"let k = []
for n in 1..4 { k.push(q.launch(w(a), name: "K" + str(n))) }
"#;

#[test]
fn a_wait_deletes_what_it_reaches_and_relinks_the_users() {
    assert_eq!(
        graphs(&format!("{WRITERS}print(); k[0].wait(); print()"), "wait"),
        ["A K1>A K2>K1 K3>K2", "A K2>A K3>K2"]
    );
    for awaited in [1, 2] {
        assert_eq!(graphs(&format!("{WRITERS}k[{awaited}].wait(); print()"), "wait"), ["A K3>A"]);
    }
}

#[test]
fn enqueue_needs_no_wait_and_none_deletes_nothing() {
    assert_eq!(graphs(&format!("{WRITERS}print()"), "enqueue"), ["A K3>A"]);
    assert_eq!(graphs(&format!("{WRITERS}q.wait(); print()"), "none"), ["A K1>A K2>K1 K3>K2"]);
}

#[test]
fn a_writer_stays_a_leaf_under_its_readers_until_the_next_writer() {
    let program = r#"q.launch(w(a), name: "W"); q.launch(r(a), over: 4, name: "R1")
        q.launch(r(a), over: 4, name: "R2").wait(); print()
        q.launch(w(a), name: "V").wait(); print()"#;
    assert_eq!(graphs(program, "wait"), ["A W>A R1>W R2>W", "A V>A>A>A"]);
}

#[test]
fn the_last_eight_readers_survive_as_leaves() {
    let graph = &graphs(
        r#"for n in 1..13 { let e = q.launch(rw(a, b), name: "K" + str(n)); if n == 12 { e.wait() } }; print()"#,
        "wait",
    )[0];
    let nodes: Vec<&str> = graph.split(' ').map(|node| node.split('>').next().unwrap()).collect();
    assert_eq!(nodes, ["A", "B", "K5", "K6", "K7", "K8", "K9", "K10", "K11", "K12"]);
}

#[test]
fn the_walk_goes_through_leaves_to_the_inner_nodes_behind_them() {
    let program = r#"q.launch(w(a), name: "InnerC"); let leaf_a = q.launch(w(a), name: "LeafA")
        let inner_b = q.barrier(after: q.launch(w(b), name: "LeafB"), name: "InnerB")
        q.barrier(after: [leaf_a, inner_b], name: "InnerA").wait(); print()"#;
    assert_eq!(graphs(program, "wait"), ["A LeafA>A B LeafB>B"]);
}

#[test]
fn a_dying_buffer_takes_only_the_commands_that_use_no_other() {
    let program = r#"q.launch(rw(b, a), name: "Direct"); q.launch(w(a), name: "Indirect"); print(); drop(a); print()"#;
    for cleanup in ["none", "wait"] {
        assert_eq!(graphs(program, cleanup), ["B A Direct>B>A Indirect>Direct", "B Direct>B"]);
    }
}

#[test]
fn the_ninth_reader_gains_an_edge_to_the_first() {
    let program = r#"q.launch(w(a), name: "D"); for n in 1..10 { q.launch(r(a), over: 4, name: "L" + str(n)) }
        print(); q.launch(w(a), name: "V"); print()"#;
    let graphs = graphs(program, "none");
    assert_eq!(graphs[0], "A D>A L1>D L2>D L3>D L4>D L5>D L6>D L7>D L8>D L9>D>L1");
    assert!(graphs[1].ends_with("V>D>L2>L3>L4>L5>L6>L7>L8>L9"));
}

#[test]
fn an_event_outlives_its_node() {
    let program = r#"let e = q.barrier(name: "Lone"); e.wait(); print(); e.wait(); q.launch(w(a), after: e, name: "K").wait(); print()"#;
    for cleanup in ["wait", "enqueue"] {
        assert_eq!(graphs(program, cleanup), ["", "A K>A"]);
    }
}

#[test]
fn enqueue_keeps_what_is_held_back_until_it_is_let_go() {
    let program = r#"let h = host_accessor(a); q.launch(w(a), name: "M"); q.launch(w(a), name: "Leaf"); print(); drop(h); print()"#;
    let graphs = graphs(program, "enqueue");
    assert!(graphs[0].contains(" M>") && graphs[0].ends_with("Leaf>M"), "{}", graphs[0]);
    assert_eq!(graphs[1], "A A Leaf>A");
}

#[test]
fn enqueue_deletes_a_leaf_however_it_is_displaced() {
    let displacements = [
        "q.launch(w(a))",
        "queue(gpu1).launch(r(a), over: 4)",
        "let h = host_accessor(a)",
        "drop(a)",
        "for n in 0..8 { q.launch(r(b), over: 4) }",
    ];
    for displacement in displacements {
        let leaf = if displacement.contains("r(b)") { "r(b), over: 4" } else { "w(a)" };
        let program = format!(
            "device gpu0 {{}}\ndevice gpu1 {{}}\nq.launch({leaf}, name: \"M\"); print(); {displacement}; print()"
        );
        let graphs = graphs(&program, "enqueue");
        assert!(graphs[0].contains('M') && !graphs[1].contains('M'), "{displacement}: {graphs:?}");
    }
}

#[test]
fn enqueue_keeps_a_host_task_until_it_has_finished() {
    let program = r#"let m = mutex(); fn task() { m.lock(); m.unlock() }
        m.lock(); q.host_task(task, name: "T"); work_for(1 ms); print(); m.unlock(); work_for(1 ms); print()"#;
    assert_eq!(graphs(program, "enqueue"), ["T", ""]);
}

#[test]
fn a_held_dependency_is_named_as_the_cause_and_the_others_go_ahead() {
    let program = "let h = host_accessor(b, no_init); let free_ = q.launch(w(a)); let held = q.launch(w(b)); q.barrier(after: [free_, held]); drop(h)";
    let events = Runner::cpu().events(&format!("{PRELUDE}{program}"), &RunOptions::default());
    let submitted =
        events.iter().filter_map(|event| if let Event::Submitted(info) = event { Some(info) } else { None });
    let [free, held, barrier] = submitted.filter(|info| info.queue.is_some()).collect::<Vec<_>>()[..] else {
        panic!("three submissions")
    };
    assert_eq!((free.held, held.held.is_some(), barrier.held), (None, true, Some(Hold::Dependency(held.id))));
}

#[test]
fn a_failure_does_not_spread_and_is_raised_once_with_its_cause() {
    let report = report(&format!(
        "{PRELUDE}q.fill(a, 0.0); q.launch(w(a), fail: true, name: \"D\"); let u = q.launch(w(a), name: \"U\")
        print(try {{ u.wait() }}, try {{ q.wait() }}, host_accessor(a, read)[0])"
    ));
    assert_eq!(report.output, ["launch_failed ok 1.0"]);
    assert!(labelled(&report, "U").end_ns.is_some() && report.devices[0].final_bytes == 0);
}

#[test]
fn horizons_keep_the_graph_flat_without_a_wait() {
    let report = Runner::cpu()
        .report(&format!("{PRELUDE}for n in 0..400 {{ q.launch(rw(a, b)); work_for(10 us) }}"), &["cleanup=horizon"]);
    assert!(
        (95..=135).contains(&commands(&report, "horizon").count()) && report.graph.peak_nodes < 20,
        "{:?}",
        report.graph
    );
}

#[test]
fn a_wide_front_calls_for_a_horizon() {
    let program =
        "let q = queue(gpu0); let p = malloc_device(gpu0, f32, 200); for n in 0..200 { q.fill(p[n..n + 1], 0.0) }";
    let report = Runner::cpu().report(program, &["cleanup=horizon"]);
    assert_eq!(commands(&report, "horizon").next().unwrap().deps.len(), 64);
}

#[test]
fn a_large_graph_is_cleaned_as_thoroughly_as_a_small_one() {
    // A rewrite on another queue makes an old leaf stale, which lies far behind the leaves that are still kept.
    for wait in ["last.wait()", "s.wait()"] {
        let program = format!(
            "let s = stream(gpu0); let all = []; let last = 0
            for n in 0..300 {{ all.push(buffer(f32, 1)); last = s.fill(all[n], 0.0) }}
            {wait}; q.fill(all[3], 0.0); {wait}; q.fill(all[200], 0.0); {wait}"
        );
        let syncs = report(&format!("{PRELUDE}{program}")).syncs.unwrap();
        assert_eq!(syncs.iter().map(|sync| sync.live_count).collect::<Vec<_>>(), [600; 3], "{wait}");
    }
}

#[test]
fn every_loop_that_waits_keeps_the_graph_flat() {
    let bodies = [
        "s.launch(w(p)); s.launch(w(p)).wait()",
        "let t = s.malloc_async(f32, 4); s.fill(t, 1.0); s.free_async(t); s.launch(w(p)).wait()",
        "s.record(ev); other.wait_event(ev); other.barrier(); other.record(ev); ev.wait()",
        "let t = buffer(f32, 4, fill: 1.0); q.launch(rw(t, a)); q.launch(w(a)).wait()",
        "let t = malloc_device(gpu0, f32, 4); q.fill(t, 1.0); gpu0.free_sync(t)",
        "gpu0.default_stream.launch(w(p)); s.launch(w(p)); q.host_task(nothing); gpu0.synchronize()",
        "q.launch(w(a)); print(host_accessor(a, read)[0])",
    ];
    for (body, cleanup) in bodies.iter().flat_map(|body| ["wait", "enqueue", "horizon"].map(|cleanup| (body, cleanup)))
    {
        let setting = "let s = stream(gpu0); let other = stream(gpu0); let ev = event(gpu0); let p = malloc_device(gpu0, f32, 4); fn nothing() {}";
        let report = Runner::cpu()
            .report(&format!("{PRELUDE}{setting}\nfor n in 0..200 {{ {body} }}"), &[&format!("cleanup={cleanup}")]);
        assert!(
            !report.has_errors() && report.graph.peak_nodes < 30,
            "{body} under {cleanup}: {:?} {:?}",
            report.graph,
            report.findings
        );
    }
}
