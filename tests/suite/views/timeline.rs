//! The timeline and its critical path.

use super::{history, lessons, texts};
use dagscope::log::{Event, History};
use dagscope::model::ThreadId;
use dagscope::view::draw::Theme;
use dagscope::view::timeline::{Timeline, TimelinePicture, Zoom};

fn picture(history: &History, slice: u64) -> TimelinePicture {
    let mut timeline = Timeline::default();
    while !timeline.catch_up(history, slice) {}
    timeline.picture(history.at(history.last_step()), None, Zoom::default(), 1400.0, Theme::Page)
}

#[test]
fn the_critical_path_runs_through_edges_engines_and_the_hosts_waits() {
    let history = history(
        "device gpu0 { concurrent_kernels: 2 }
        kernel idle() {}
        let q = queue(gpu0)
        fn run(name, cost, after) { return q.launch(idle(), over: 1, name: name, cost: cost * 1 ms, after: after) }
        let long = run(\"long\", 4, [])
        let short = run(\"short\", 2, [])
        let queued = run(\"queued\", 3, [])
        run(\"joined\", 2, [long, queued]).wait()
        run(\"last\", 2, []).wait()",
    );
    let picture = picture(&history, 1000);
    assert!(picture.summary.ends_with("Critical path: short, queued, joined, last."), "{}", picture.summary);
    assert!(texts(&picture.rows.markup, "critical").contains(&"short 2 ms simulated".into()));
    assert_eq!(texts(&picture.rows.markup, "command").len(), 5);
}

#[test]
fn threads_queues_copy_engines_and_locks_have_rows() {
    let history = history(
        "let s = stream(gpu0)
        let guard = mutex()
        guard.lock()
        let helper = thread { guard.lock(); guard.unlock() }
        s.copy(malloc_device(gpu0, f32, 4096), malloc_host(f32, 4096), cost: 1 ms).wait()
        guard.unlock()",
    );
    let picture = picture(&history, 1000);
    assert!(picture.summary.contains("Rows: main, helper, s, gpu0 copy engine 0, "), "{}", picture.summary);
    assert!(picture.summary.contains("guard lock"), "{}", picture.summary);
    assert_eq!(texts(&picture.rows.markup, "blocked"), ["blocked"]);
}

#[test]
fn reading_in_slices_changes_nothing() {
    for (name, history) in lessons() {
        assert!(picture(&history, 7) == picture(&history, u64::MAX), "{name}");
    }
}

#[test]
fn bars_too_narrow_to_see_are_drawn_as_one() {
    let history =
        history("kernel idle() {}\nlet s = stream(gpu0)\nfor turn in 0..20_000 { s.launch(idle(), over: 1) }");
    let markup = picture(&history, u64::MAX).rows.markup;
    assert!(!texts(&markup, "bars").is_empty() && markup.len() < 20_000, "{}", markup.len());
}

#[test]
fn of_two_crowded_rows_only_the_critical_one_is_solid() {
    let history = history(
        "kernel idle() {}\nlet a = stream(gpu0)\nlet b = stream(gpu0)
        for turn in 0..1000 { a.launch(idle(), over: 1, cost: 100 us); b.launch(idle(), over: 1, cost: 90 us) }",
    );
    let markup = picture(&history, u64::MAX).rows.markup;
    let rows: Vec<_> = markup.split("timeline-row").skip(2).take(2).map(|row| row.contains("critical")).collect();
    assert_eq!(rows, [true, false]);
}

#[test]
fn the_hosts_own_work_can_set_the_length() {
    let history = history("kernel idle() {}\nstream(gpu0).launch(idle(), over: 1, cost: 1 ms)\nwork_for(5 ms)");
    let summary = picture(&history, u64::MAX).summary;
    assert!(summary.contains("Critical path: 5") && summary.ends_with(" ms of the host's own work."), "{summary}");
}

#[test]
fn named_ranges_nest_in_a_row_of_their_own() {
    let began =
        |range, name: &str, time_ns| Event::RangeBegan { thread: ThreadId(1), range, name: name.into(), time_ns };
    let ended = |range, time_ns| Event::RangeEnded { range, time_ns };
    let events = [began(1, "solve", 0), began(2, "step", 1000), ended(2, 3000), ended(1, 4000)];
    let picture = picture(&events.into_iter().collect(), u64::MAX);
    assert!(picture.summary.contains("Rows: main ranges."), "{}", picture.summary);
    assert_eq!(texts(&picture.rows.markup, "range"), ["solve 4 us", "step 2 us"]);
}

#[test]
fn it_opens_on_the_devices_work_only_if_that_is_a_small_part_of_the_run() {
    let opened = |before: &str, after: &str| {
        let history = history(&format!(
            "kernel idle() {{}}\nlet s = stream(gpu0)\nwork_for({before})
            s.launch(idle(), over: 1, name: \"first\", cost: 1 ms)
            s.launch(idle(), over: 1, name: \"second\", cost: 1 ms).wait()\nwork_for({after})"
        ));
        let mut timeline = Timeline::default();
        timeline.catch_up(&history, u64::MAX);
        let picture = timeline.picture(history.at(0), None, timeline.devices_work()?, 700.0, Theme::Page);
        Some(texts(&picture.rows.markup, "command"))
    };
    // A bar has room for its time only if it takes about a third of the picture.
    for (before, after) in [("100 ms", "1 us"), ("1 us", "100 ms"), ("50 ms", "50 ms")] {
        assert_eq!(opened(before, after).unwrap(), ["first 1 ms simulated", "second 1 ms simulated"]);
    }
    assert_eq!(opened("1 ms", "1 us"), None);
    assert_eq!(Timeline::default().devices_work(), None);
}

#[test]
fn on_a_phone_it_still_has_a_scale_and_says_what_each_copy_moves() {
    let history = history(
        "let s = stream(gpu0)\nlet x = malloc_device(gpu0, f32, 64)\nlet h = malloc_host(f32, 64)
        for turn in 0..6 { s.copy(x, h, cost: 50 us) }\ngpu0.free_sync(x)",
    );
    let mut timeline = Timeline::default();
    timeline.catch_up(&history, u64::MAX);
    let picture = timeline.picture(history.at(0), None, Zoom::default(), 360.0, Theme::Page);
    assert_eq!(texts(&picture.rows.markup, "command")[..6], ["x"; 6]);
    assert!(picture.axis.markup.contains(">100 us<"), "{}", picture.axis.markup);
}
