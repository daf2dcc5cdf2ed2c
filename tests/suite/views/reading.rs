//! Whether every lesson's graph can be read on each kind of screen.

use super::graph::{drawn, request, whole};
use super::{cpp_lessons, lessons, moves};
use dagscope::analysis::narrate;
use dagscope::view::draw::point;
use dagscope::view::graph::{Camera, GraphKind, GraphView, Options, Request, SMALLEST_TEXT};

/// The graph's panel on a laptop, when presenting, and on a phone both ways up.
const PANELS: [(u32, u32); 4] = [(690, 400), (686, 340), (375, 300), (419, 230)];
const KINDS: [GraphKind; 2] = [GraphKind::Program, GraphKind::Runtime];

#[test]
fn no_text_is_too_small_and_the_end_is_never_empty() {
    for (name, history) in lessons().chain(cpp_lessons()) {
        for kind in KINDS {
            let (mut view, options) =
                (GraphView::default(), Options { kind, panel: Some(PANELS[2]), ..Options::default() });
            for step in super::some_steps(&history, 8) {
                let request = Request { options, ..request(history.at(step)) };
                assert!(view.extent(request).scale >= 1.0, "{name}");
                for item in whole(&mut view, request).items {
                    let mut sizes = item.markup.split("font-size=\"").skip(1).filter_map(|rest| rest.split('"').next());
                    assert!(sizes.all(|size| size.parse::<f64>().unwrap() >= SMALLEST_TEXT), "{name}: {}", item.markup);
                }
            }
        }
        let has_nodes = !drawn(request(history.at(history.last_step())), "node").is_empty();
        assert_eq!(has_nodes, history.commands().len() > 0, "{name}");
    }
}

#[test]
fn what_the_sentence_names_is_in_view_whenever_it_fits() {
    for (name, history) in lessons().chain(cpp_lessons()) {
        for (kind, (width, height)) in KINDS.into_iter().flat_map(|kind| PANELS.map(|panel| (kind, panel))) {
            let (mut view, options) =
                (GraphView::default(), Options { kind, panel: Some((width, height)), ..Options::default() });
            let mut camera = Camera { size: point(width.into(), height.into()), ..Camera::default() };
            for (since, step) in moves(&history) {
                let request = Request { options, ..request(history.at(step)) };
                let (extent, named) =
                    (view.extent(request), view.places(request, &narrate(request.state, since).commands));
                let named: Vec<_> = named.into_iter().map(|(_, rect)| rect).collect();
                camera = Camera { scale: extent.scale, ..camera }.showing_most(named.clone()).kept_on(&extent);
                let Some(all) = named.iter().copied().reduce(|all, rect| all.union(rect)) else { continue };
                let seen = camera.view().inflate(0.5, 0.5);
                let fits = all.width() <= camera.view().width() && all.height() <= camera.view().height();
                assert!(
                    seen.contains_rect(if fits { all } else { named[0] }),
                    "{name}, {kind:?}, {width} wide, step {step}"
                );
            }
        }
    }
}

#[test]
fn three_lanes_fit_a_laptop_without_scrolling_sideways() {
    for (name, history) in lessons().chain(cpp_lessons()) {
        for kind in KINDS {
            let options = Options { kind, panel: Some(PANELS[0]), ..Options::default() };
            let extent = GraphView::default().extent(Request { options, ..request(history.at(0)) });
            assert!(extent.lanes.len() > 3 || extent.width * extent.scale <= PANELS[0].0.into(), "{name}, {kind:?}");
        }
    }
}
