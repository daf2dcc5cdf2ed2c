//! The graph's picture.

use super::{RANDOM, after, command, history, lesson, lessons, some_steps, texts};
use dagscope::analysis::why_start;
use dagscope::export::svg;
use dagscope::log::{Event, History, State};
use dagscope::model::Code;
use dagscope::view::Selection;
use dagscope::view::draw::{Rect, Theme, overlap, point, rect_at};
use dagscope::view::graph::{Camera, GraphKind, GraphView, Item, Layer, Options, Request, Scene, Search};

const CHAIN: &str = "kernel bump(y: read_write f32) { y[i] += 1.0; }
    let q = queue(gpu0)
    let y = buffer(f32, 4, fill: 0.0)
    q.launch(bump(y), name: \"first\")
    q.launch(bump(y), name: \"second\")
    q.launch(bump(y), name: \"third\").wait()";

pub fn request(state: State) -> Request {
    Request { state, options: Options::default(), selection: None, source: "" }
}

pub fn whole(view: &mut GraphView, request: Request) -> Scene {
    let extent = view.extent(request);
    view.scene(request, rect_at(0.0, 0.0, extent.width, extent.height), extent.height, Theme::Page)
}

pub fn drawn(request: Request, class: &str) -> Vec<String> {
    whole(&mut GraphView::default(), request).items.iter().flat_map(|item| texts(&item.markup, class)).collect()
}

fn nodes(scene: &Scene) -> impl Iterator<Item = &Item> {
    scene.items.iter().filter(|item| item.key.starts_with("node"))
}

fn runs() -> impl Iterator<Item = (&'static str, History)> {
    lessons().chain(RANDOM.iter().step_by(3).map(|(name, events)| (name.as_str(), events.iter().cloned().collect())))
}

/// The corners of an edge's way, which its first path goes through.
fn way(edge: &Item) -> Vec<Rect> {
    let data = edge.markup.split(" d=\"M").nth(1).unwrap().split('"').next().unwrap();
    let corner = |pair: &str| {
        // A rounded corner is its curve's control point.
        let mut numbers = pair.rsplit('Q').next().unwrap().split(' ').map(|number| number.parse().unwrap());
        edge.rect.origin() + (numbers.next().unwrap(), numbers.next().unwrap())
    };
    data.split('L').map(corner).collect::<Vec<_>>().windows(2).map(|ends| Rect::from_points(ends[0], ends[1])).collect()
}

#[test]
fn nothing_overlaps_and_no_edge_passes_through_a_node() {
    let kinds = [GraphKind::Runtime, GraphKind::Program].map(|kind| Options {
        kind,
        panel: Some((690, 400)),
        ..Options::default()
    });
    for (name, history) in runs() {
        let mut view = GraphView::default();
        for (options, step) in
            kinds.into_iter().flat_map(|options| some_steps(&history, 12).map(move |step| (options, step)))
        {
            let scene = whole(&mut view, Request { options, ..request(history.at(step)) });
            let solid: Vec<_> = scene.items.iter().filter(|item| item.layer >= Layer::Nodes).collect();
            for (index, item) in solid.iter().enumerate() {
                let other = solid[..index].iter().find(|other| overlap(other.rect, item.rect));
                assert!(other.is_none(), "{name}, step {step}: {} is on {}", item.key, other.unwrap().key);
            }
            for edge in scene.items.iter().filter(|item| matches!(item.layer, Layer::Edges | Layer::FaintEdges)) {
                let way = way(edge);
                let crossed =
                    nodes(&scene).find(|node| way.iter().any(|&part| overlap(part, node.rect.inflate(-1.0, -1.0))));
                assert!(crossed.is_none(), "{name}, step {step}: {} crosses {}", edge.key, crossed.unwrap().key);
            }
        }
    }
}

#[test]
fn adding_nodes_moves_none() {
    for (name, history) in runs() {
        let mut before: Option<(State, Scene)> = None;
        for state in some_steps(&history, 12).map(|step| history.at(step)) {
            let scene = whole(&mut GraphView::default(), request(state));
            if let Some((_, earlier)) = before.filter(|(earlier, _)| earlier.last_removal() == state.last_removal()) {
                for node in nodes(&earlier) {
                    assert!(
                        nodes(&scene).any(|now| (&now.key, now.rect) == (&node.key, node.rect)),
                        "{name}: {}",
                        node.key
                    );
                }
            }
            before = Some((state, scene));
        }
    }
}

#[test]
fn the_picture_is_the_same_whatever_path_led_to_its_step() {
    let variants = [
        Options::default(),
        Options { ghosts: true, ..Options::default() },
        Options { fold: Some(true), ..Options::default() },
        Options { kind: GraphKind::Program, ..Options::default() },
    ];
    for ((name, history), options) in runs().zip(variants.into_iter().cycle()) {
        let mut travelled = GraphView::default();
        for step in some_steps(&history, 5).rev().chain(some_steps(&history, 4)) {
            let request = Request { options, ..request(history.at(step)) };
            assert!(whole(&mut travelled, request) == whole(&mut GraphView::default(), request), "{name}, step {step}");
        }
    }
}

#[test]
fn a_cleanup_shows_each_verdict_then_relinks_then_settles() {
    let history = history(CHAIN);
    let relinked = after(&history, |event| *event == Event::Relinked);
    let (judged, settled) = (history.at(relinked.step() - 1), history.at(relinked.step() + 1));
    assert_eq!(drawn(request(judged), "node deleted"), ["copy y | deleted", "first | deleted", "second | deleted"]);
    assert_eq!(drawn(request(judged), "kernel kept"), ["y | third | kept: leaf of y"]);
    assert_eq!(drawn(request(judged), "allocation kept"), ["y | kept: allocation"; 2]);
    assert_eq!(drawn(request(judged), "edge relinked").len(), 0);
    assert_eq!(drawn(request(relinked), "edge relinked").len(), 1);
    assert_eq!(drawn(request(settled), "node").len(), 3);
    let with_ghosts = Request { options: Options { ghosts: true, ..Options::default() }, ..request(settled) };
    assert_eq!(drawn(with_ghosts, "node deleted").len(), 3);
    let revived = Request { options: Options { revives: true, ..with_ghosts.options }, ..with_ghosts };
    assert_eq!(drawn(revived, "kernel finished")[..2], ["first | finished", "second | finished"]);
}

#[test]
fn an_implied_edge_has_no_label_until_its_node_is_selected() {
    let history = history(
        "let q = queue(gpu0)
        let p = malloc_device(gpu0, f32, 3)
        let one = q.fill(p[0..1], 1.0, name: \"one\")
        let two = q.fill(p[1..2], 1.0, name: \"two\", after: one)
        q.fill(p[2..3], 1.0, name: \"three\", after: [one, two])",
    );
    let three = command(&history, "three");
    let shown = request(history.at(history.command_steps(three).unwrap().submitted));
    let events = |request| drawn(request, "edge-label").into_iter().filter(|label| label == "event").count();
    assert_eq!((events(shown), events(Request { selection: Some(Selection::Command(three)), ..shown })), (2, 3));
}

#[test]
fn a_selected_race_has_its_missing_edge_even_after_cleanup() {
    let history = lesson("stream-events");
    let race = history.findings().iter().position(|(_, finding)| finding.code == Code::Race).unwrap();
    for step in [history.findings()[race].0, history.last_step()] {
        let selected = Request { selection: Some(Selection::Finding(race)), ..request(history.at(step)) };
        assert_eq!(drawn(selected, "missing-edge").len(), 1);
        let labels = drawn(selected, "edge-label");
        assert!(labels.contains(&"missing edge".into()), "step {step}: {labels:?}");
    }
}

#[test]
fn a_deadlock_is_drawn_as_a_ring_of_any_length() {
    for threads in 1..=6 {
        let history = history(&format!(
            "let locks = []
            for turn in 0..{threads} {{ locks.push(mutex()) }}
            fn take(own) {{ locks[own].lock(); work_for(1 ms); locks[(own + 1) % {threads}].lock() }}
            fn start(own) {{ return thread {{ take(own) }} }}
            for own in 1..{threads} {{ start(own) }}
            take(0)"
        ));
        let end = history.at(history.last_step());
        assert_eq!(end.deadlock().unwrap().len(), 2 * threads);
        assert_eq!(drawn(request(end), "waiter").len(), (2 * threads).min(8));
    }
}

#[test]
fn a_large_graph_is_folded_by_line_and_unfolded_only_in_view() {
    let history = history(&format!("set cleanup = none\n{CHAIN}\nfor turn in 0..5000 {{ q.launch(bump(y)) }}"));
    let full = request(after(&history, |event| *event == Event::TearingDown));
    assert!(drawn(full, "kernel").last().unwrap().contains("×5,000"));
    assert_eq!(drawn(full, "node").len(), 7);

    let (mut view, unfolded) =
        (GraphView::default(), Request { options: Options { fold: Some(false), ..full.options }, ..full });
    let extent = view.extent(unfolded);
    let camera = Camera { size: point(700.0, 500.0), ..Camera::default() }.showing(extent.focus.unwrap());
    assert!(camera.view().contains_rect(extent.focus.unwrap()) && unfolded.options.needs_map(&history));
    let camera = camera.centred_on(point(0.0, extent.height / 2.0)).kept_on(&extent);
    let scene = view.scene(unfolded, camera.window(&extent), camera.floor(&extent), Theme::Page);
    assert!((7..30).contains(&nodes(&scene).count()), "{}", nodes(&scene).count());
}

fn found(state: State, query: &str) -> Vec<String> {
    let mut search = Search::default();
    while !search.is_complete {
        search.advance(state, query, 1000);
    }
    search.found.into_iter().map(|command| state.history().label(command)).collect()
}

#[test]
fn a_search_reaches_the_oldest_command_though_it_is_deleted() {
    let history =
        history(&format!("{CHAIN}\nkernel idle() {{}}\nfor turn in 0..61_000 {{ q.launch(idle(), over: 1) }}"));
    assert_eq!(found(after(&history, |event| *event == Event::TearingDown), "first deleted"), ["first"]);
}

#[test]
fn nodes_are_found_by_their_words_and_shown_among_their_neighbours() {
    let history = history(CHAIN);
    let state = after(&history, |event| matches!(event, Event::WaitBegan { .. }));
    let found = |query| found(state, query);
    assert_eq!(found("IR"), ["third", "first"]);
    assert_eq!(found("alloc host"), ["alloc y"]);
    assert_eq!(found("kernel line 5"), ["second"]);
    let options = Options { around: Some(command(&history, "third")), ..Options::default() };
    assert_eq!(drawn(Request { options, ..request(state) }, "kernel"), ["second | waiting", "y | third | waiting"]);
}

#[test]
fn an_exported_picture_needs_nothing_else_and_keeps_names_as_text() {
    let history = history(
        "let b = buffer(f32, 4, name: \"<i>&\u{1}\")
        queue(gpu0, name: \"]]>\").fill(b, 1.0, name: \"<a x='\\\">\").wait()",
    );
    let state = after(&history, |event| matches!(event, Event::WaitEnded { .. }));
    let (graph, memory) = (svg::graph(state, &Options::default()), svg::memory(state));
    assert!(texts(&graph, "kernel")[0].contains("<a x='\">"));
    assert!(texts(&memory, "block")[0].starts_with("<i>&"));
    assert!([graph, memory].iter().all(|file| !file.contains("var(") && !file.contains("href")));
}

#[test]
fn a_command_with_very_many_edges_gets_one_arrow_and_a_short_account() {
    let history = history(
        "kernel idle() {}\nlet q = queue(gpu0)\nfor turn in 0..20_000 { q.launch(idle(), over: 1, cost: 1 s) }\nq.barrier()",
    );
    let state = after(&history, |event| *event == Event::TearingDown);
    assert_eq!(drawn(request(state), "edge").len(), 1);
    let account = why_start(state, state.live_commands().next_back().unwrap().id).unwrap().to_string();
    assert_eq!(account, "It has not started: it is still waiting for idle, idle and 19998 more.");
}

#[test]
fn a_view_that_has_drawn_other_steps_draws_what_a_fresh_one_does() {
    for name in ["two-gpus", "leaves"] {
        let (history, mut view) = (lesson(name), GraphView::default());
        for step in 0..=history.last_step() {
            let newest = history.at(step).live_commands().next_back().filter(|_| step % 3 == 0);
            let request =
                Request { selection: newest.map(|node| Selection::Command(node.id)), ..request(history.at(step)) };
            assert!(whole(&mut view, request) == whole(&mut GraphView::default(), request), "{name}, step {step}");
        }
    }
}
