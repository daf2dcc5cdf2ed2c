//! The memory cards, and whether a copy's data can be trusted.

use super::{after, history, lesson, lessons, some_steps, texts};
use dagscope::analysis::describe;
use dagscope::log::{Event, MemoryEvent, State};
use dagscope::model::{DeviceId, KIB, MIB, MemoryId, Place};
use dagscope::view::data::{Freshness, freshness, standing};
use dagscope::view::draw::{Theme, point};
use dagscope::view::memory::{BlockKind, MemoryView, Space};
use strum::IntoEnumIterator;

fn drawn(state: State, class: &str) -> Vec<String> {
    let cards = MemoryView::default().cards(state, None, point(300.0, 400.0), Theme::Page);
    cards.iter().flat_map(|card| texts(&card.picture.markup, class)).collect()
}

fn is_refusal(event: &Event) -> bool {
    matches!(event, Event::Memory(MemoryEvent::Refused { .. }))
}

#[test]
fn kinds_of_block_and_holes_add_up_to_the_capacity() {
    for (name, history) in lessons() {
        for state in some_steps(&history, 30).map(|step| history.at(step)) {
            for space in (0..history.devices().len() as u32).map(|device| Space::at(state, DeviceId(device))) {
                let holes: u64 = space.holes.iter().map(|hole| hole.end - hole.start).sum();
                assert_eq!(
                    BlockKind::iter().map(|kind| space.bytes_of(kind)).sum::<u64>() + holes,
                    space.capacity,
                    "{name}"
                );
            }
            assert!(drawn(state, "line").iter().all(|line| !line.contains("NaN")), "{name}");
        }
    }
}

#[test]
fn a_refusal_is_drawn_where_least_is_in_its_way() {
    let history = history(
        "device gpu0 { memory: 16 MiB }
        fn take(size) { return malloc_device(gpu0, f32, bytes: size * 1 MiB) }
        let a = take(3); let wall = take(4); let b = take(4); let pin = take(1); let c = take(4)
        free(a); free(b); free(c)
        take(8)",
    );
    let state = after(&history, is_refusal);
    let space = Space::at(state, DeviceId(0));
    assert_eq!((space.largest_hole(), space.best_place(8 * MIB)), (4 * MIB, 7 * MIB..15 * MIB));
    assert_eq!(drawn(state, "refused"), ["8 MiB does not fit"]);
    assert_eq!(drawn(state, "in-the-way").len(), 1);
    assert!(drawn(history.at(state.step() - 1), "refused").is_empty());
}

#[test]
fn the_estimate_says_what_it_misses() {
    let history = history(
        "device gpu0 { memory: 8 MiB, heap: 1 MiB, reports_memory: false }
        kernel scratch() { _ = malloc(100u); }
        let p = malloc_device(gpu0, f32, bytes: 1 KiB + 4)
        queue(gpu0).launch(scratch(), over: 3).wait()
        print(8 MiB - gpu0.mem_info().free)",
    );
    let state = after(&history, |event| matches!(event, Event::Printed { .. }));
    let space = Space::at(state, DeviceId(0));
    assert_eq!(state.output().collect::<Vec<_>>(), [space.estimate().to_string()]);
    assert_eq!(space.estimate(), KIB + 64);
    assert_eq!(space.unseen().to_string(), "The estimate misses 1 MiB of heap, 192 B of padding.");
    assert_eq!(drawn(state, "heap-pages").len(), 1);
}

#[test]
fn the_staging_buffers_alternate() {
    let history = history("let p = malloc_device(gpu0, f32, 65_536)\nqueue(gpu0).copy(p, array(f32, 65_536)).wait()");
    let at_chunk = |wanted| after(&history, |event| matches!(event, Event::Chunk { index, .. } if *index == wanted));
    let buffers = |chunk| [drawn(at_chunk(chunk), "filling"), drawn(at_chunk(chunk), "draining")].concat();
    assert_eq!(buffers(0), ["A #1"]);
    assert_eq!(buffers(1), ["B #2", "A #1"]);
    assert_eq!(buffers(2), ["A #3", "B #2"]);
    assert_eq!(drawn(history.at(history.last_step()), "idle"), ["A", "B"]);
}

#[test]
fn a_workspace_shows_its_slots_and_the_items_that_share_them() {
    let history = history("let ws = stream(gpu0).workspace(merge(work(a: 640, b: 64), work(c: 128)))");
    let end = history.at(history.last_step());
    assert_eq!(drawn(end, "slot"), ["640 B", "64 B"]);
    assert_eq!(drawn(end, "work-item"), ["a", "b", "c"]);
}

#[test]
fn a_placement_shows_the_figures_behind_it() {
    let history = lesson("estimate");
    let lines = drawn(history.at(history.last_step()), "line");
    assert!(lines.iter().any(|line| line.starts_with("gpu1, chosen | ≈ 8 MiB free, truly 1 MiB")), "{lines:?}");
}

#[test]
fn a_copy_is_stale_once_another_is_written() {
    let history = history(
        "kernel bump(y: read_write f32) { y[i] += 1.0; }
        let y = buffer(f32, 4, fill: 0.0)
        queue(gpu0).launch(bump(y)).wait()",
    );
    let of =
        |state| [Place::Host, Place::Device(DeviceId(0))].map(|place| freshness(state, MemoryId(0), place, &(0..4)));
    assert_eq!(
        of(after(&history, |event| matches!(event, Event::WaitBegan { .. }))),
        [Freshness::Stale, Freshness::Pending]
    );
    assert_eq!(
        of(after(&history, |event| matches!(event, Event::WaitEnded { .. }))),
        [Freshness::Stale, Freshness::Current]
    );
}

#[test]
fn a_refusal_gives_figures_that_explain_it() {
    let refusal = |text: &str| describe(after(&history(text), is_refusal)).to_string();
    let launch = "device gpu0 { memory: 384 KiB }
        kernel both(x: no_init f32, y: no_init f32) { x[i] = 1.0; y[i] = 1.0; }
        queue(gpu0).launch(both(buffer(f32, 65_536), buffer(f32, 65_536)))";
    assert_eq!(refusal(launch), "gpu0 refuses 256 KiB, as this call needs 512 KiB in all: only 384 KiB is free.");
    let cached = "set allocator = caching\ndevice gpu0 { memory: 64 MiB }
        free(malloc_device(gpu0, f32, bytes: 40 MiB))\nmalloc_device(gpu0, f32, bytes: 70 MiB)";
    assert!(!refusal(cached).contains("in use"), "{}", refusal(cached));
    let close =
        "device gpu0 { memory: 40 GiB }\nlet p = malloc_device(gpu0, f32, 64)\nmalloc_device(gpu0, f32, bytes: 40 GiB)";
    assert_eq!(refusal(close), "gpu0 refuses 42949672960 bytes: only 42949672704 bytes is free.");
}

#[test]
fn the_data_view_shows_only_the_copies_that_exist() {
    let history = history(
        "kernel one(y: no_init f32) { y[i] = 1.0; }
        let y = buffer(f32, 4); let x = buffer(f32, 4, fill: 2.0); let p = malloc_shared(gpu0, f32, 4)
        print(0)
        let q = queue(gpu0); q.launch(one(y)); q.launch(one(p)); q.wait()
        free(p)",
    );
    let gpu0 = Place::Device(DeviceId(0));
    let of = |state, memory| [Place::Host, gpu0].map(|place| standing(state, MemoryId(memory), place, &(0..4)));
    let early = after(&history, |event| matches!(event, Event::Printed { .. }));
    assert_eq!([of(early, 0), of(early, 1)], [[None, None], [Some((Place::Host, Freshness::Current)), None]]);
    let late = after(&history, |event| matches!(event, Event::WaitEnded { .. }));
    assert_eq!([of(late, 0)[1], of(late, 2)[0]], [Some((gpu0, Freshness::Current)); 2]);
    assert_eq!(of(after(&history, |event| *event == Event::TearingDown), 2), [None, None]);
}

#[test]
fn pinned_memory_has_a_card_of_its_own() {
    let history = history("let a = malloc_host(f32, 256)\nlet b = malloc_host(f32, 256)\nfree(a)");
    assert_eq!(drawn(after(&history, |event| *event == Event::TearingDown), "pinned"), ["b 1 KiB"]);
}
