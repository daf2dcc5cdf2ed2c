//! The Program graph.

use super::graph::{drawn, request, whole};
use super::{after, command, history};
use dagscope::log::{Event, GraphEvent, GraphId, GraphLaunch, GraphNode, GraphNodeKind, GraphTemplate, History, State};
use dagscope::model::{CommandId, QueueId};
use dagscope::view::Selection;
use dagscope::view::graph::{GraphKind, GraphView, Options, Request};

const TWO_STREAMS: &str = "device gpu0 { copy_engines: 1 }
    kernel square(y: read_write f32) { y[i] *= y[i]; }
    let h = malloc_host(f32, 8)
    let d = malloc_device(gpu0, f32, 8)
    let streams = [stream(gpu0), stream(gpu0)]
    for k in 0..2 {
        streams[k].copy(d[4 * k..4 * k + 4], h[4 * k..4 * k + 4], cost: 1 ms)
        streams[k].launch(square(d[4 * k..4 * k + 4]), cost: 1 ms)
    }
    gpu0.synchronize()";

fn program(state: State) -> Request {
    Request { options: Options { kind: GraphKind::Program, ..Options::default() }, ..request(state) }
}

fn at_end(history: &History) -> Request<'_> {
    program(history.at(history.last_step()))
}

fn lanes(history: &History) -> Vec<String> {
    GraphView::default().extent(at_end(history)).lanes.into_iter().map(|lane| lane.name).collect()
}

fn top(history: &History, label: &str) -> f64 {
    GraphView::default().places(at_end(history), &[command(history, label)])[0].1.y0
}

#[test]
fn each_stream_has_a_lane_and_each_node_says_how_far_it_has_come() {
    let history = history(TWO_STREAMS);
    assert_eq!(lanes(&history), ["host", "gpu0 · streams[0]", "gpu0 · streams[1]"]);
    let waiting = program(after(&history, |event| matches!(event, Event::WaitBegan { .. })));
    let nodes = [
        "h → d | copying 16 B",
        "square | waits for a copy",
        "h → d | waits for its turn",
        "square | waits for a copy",
    ];
    assert_eq!(drawn(waiting, "node"), nodes);
    assert_eq!(drawn(waiting, "pill"), ["waits for all"]);
    assert_eq!(drawn(at_end(&history), "node finished").len(), 4);
}

#[test]
fn order_passes_through_events_and_an_implied_edge_is_left_out() {
    let history = history(
        "kernel idle() {}
        let a = stream(gpu0); let b = stream(gpu0); let e = event(gpu0)
        let first = a.launch(idle(), over: 1, name: \"first\", cost: 1 ms)
        a.launch(idle(), over: 1, name: \"second\")
        a.record(e)
        b.wait_event(e)
        b.launch(idle(), over: 1, name: \"third\", after: first)",
    );
    let scene = whole(&mut GraphView::default(), at_end(&history));
    let edges: Vec<_> =
        scene.items.iter().filter_map(|item| item.markup.split_once("<title>")?.1.split_once(':')).collect();
    let edges: Vec<_> = edges
        .into_iter()
        .map(|(ends, _)| ends)
        .filter(|ends| ends.contains(" waits for ") && !ends.contains('<'))
        .collect();
    assert_eq!(edges, ["second waits for first", "third waits for second"]);
    assert_eq!(drawn(at_end(&history), "edge-label"), ["event"]);
}

#[test]
fn work_stands_abreast_only_if_it_can_run_together() {
    let history = history(
        "kernel idle() {}
        let a = stream(gpu0); let b = stream(gpu0); let c = stream(gpu0)
        a.launch(idle(), over: 1, name: \"one\", cost: 1 ms)
        b.launch(idle(), over: 1, name: \"two\", cost: 1 ms)
        gpu0.synchronize()
        c.launch(idle(), over: 1, name: \"later\")",
    );
    assert!(top(&history, "one") == top(&history, "two") && top(&history, "later") > top(&history, "one"));
}

#[test]
fn streams_and_memory_from_a_loop_are_told_apart() {
    let history = history(
        "let parts = []
        for k in 0..2 { parts.push(malloc_device(gpu0, f32, 4)) }
        for part in parts { let s = stream(gpu0); s.fill(part, 0.0) }",
    );
    assert_eq!(lanes(&history), ["host", "gpu0 · s #1", "gpu0 · s #2"]);
    assert_eq!(drawn(at_end(&history), "node"), ["fill parts[0] | finished", "fill parts[1] | finished"]);
}

#[test]
fn a_captured_graph_is_a_template_until_it_is_launched_and_each_launch_is_a_group() {
    let node =
        |label: &str, after| GraphNode { kind: GraphNodeKind::Kernel, label: label.into(), line: 1.into(), after };
    let (graph, name, nodes) = (GraphId(0), "pair", vec![node("one", vec![]), node("two", vec![0])]);
    let made = GraphEvent::Made(Box::new(GraphTemplate { id: graph, name: name.into(), line: 1.into(), nodes }));
    let launched = |number: u32| {
        let commands = vec![CommandId(2 * number - 2), CommandId(2 * number - 1)];
        GraphEvent::Launched(Box::new(GraphLaunch {
            graph,
            name: name.into(),
            number,
            queue: QueueId(0),
            commands,
            ties: vec![],
        }))
    };
    // The language has no capture, so a run's four launches stand for those of two replays.
    let run = history("kernel idle() {}\nlet s = stream(gpu0)\nfor turn in 0..4 { s.launch(idle(), over: 1) }");
    let with_graph = |(_, event): (_, Event)| {
        let addition = match &event {
            Event::Began { .. } => Some(made.clone()),
            Event::Submitted(info) if info.id.0 % 2 == 1 => Some(launched(info.id.0 / 2 + 1)),
            _ => None,
        };
        [event].into_iter().chain(addition.map(Event::Graph))
    };
    let history: History = run.events(0..run.last_step()).flat_map(with_graph).collect();
    assert_eq!(drawn(program(history.at(2)), "template"), ["pair  a template of 2 nodes | one | two"]);
    assert_eq!(drawn(at_end(&history), "template").len(), 0);
    assert_eq!(drawn(at_end(&history), "launch-name"), ["pair #1", "pair #2"]);
    let selection = Some(Selection::Event(history.launch_group(CommandId(3)).unwrap().step));
    assert_eq!(drawn(Request { selection, ..at_end(&history) }, "template-node"), ["one", "two"]);
}
