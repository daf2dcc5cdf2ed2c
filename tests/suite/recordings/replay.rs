//! What a replay predicts, against what PyTorch then did under those settings.

use super::{command, file, list, number, try_import};
use crate::running::Runner;
use dagscope::analysis::describe;
use dagscope::import::{Imported, Snapshot, WhatIf, report};
use dagscope::log::history::{Direction, Stride};
use dagscope::log::{Event, History, MemoryEvent};
use dagscope::model::MIB;
use std::collections::BTreeMap;

fn snapshot(name: &str) -> Snapshot {
    match try_import(&file(&format!("{name}.pickle"))).unwrap() {
        Imported::Snapshot(snapshot) => snapshot,
        _ => panic!("{name} is no snapshot"),
    }
}

fn under(conf: &str) -> WhatIf {
    WhatIf { allocator_conf: Some(conf.into()), capacity: None }
}

/// The peak, and whether it got to the end.
fn outcome(events: &[Event]) -> (u64, bool) {
    let Some(Event::Ended(summary)) = events.last() else { panic!("a log has an end") };
    (summary.devices[0].peak_bytes, summary.finished)
}

#[test]
fn a_replay_predicts_the_peak_that_pytorch_reached() {
    let (table, mut snapshots, mut misses) =
        (String::from_utf8(file("peaks.tsv")).unwrap(), BTreeMap::new(), Vec::new());
    for row in table.lines().skip(1) {
        let [name, conf, capacity, peak, ending] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let what_if = WhatIf { capacity: capacity.parse::<u64>().ok().map(|size| size * MIB), ..under(conf) };
        let events = snapshots.entry(name).or_insert_with(|| snapshot(name)).replay(&what_if).unwrap();
        let ((predicted, finished), peak) = (outcome(&events), peak.parse::<u64>().unwrap());
        // When another stream lets go of a block depends on timing, which differed between these runs.
        let tolerance = if name == "streams" { peak * 15 / 100 } else { 0 };
        if predicted.abs_diff(peak) > tolerance || finished != (ending == "ok") {
            misses.push(format!("{row}: predicted {predicted}, finished {finished}"));
        }
    }
    assert_eq!(misses, Vec::<String>::new());
}

/// Each block's size, and each change of what is reserved.
fn course(events: &[Event]) -> Vec<i64> {
    let mut reserved = 0;
    let figure = |event: &Event| match event {
        Event::Memory(MemoryEvent::BlockTaken(block)) => Some([block.bytes as i64, reserved]),
        Event::Memory(MemoryEvent::SegmentTaken { addresses, .. }) => {
            reserved += (addresses.end - addresses.start) as i64;
            None
        }
        Event::Memory(MemoryEvent::SegmentReturned { addresses, .. }) => {
            reserved -= (addresses.end - addresses.start) as i64;
            None
        }
        _ => None,
    };
    events.iter().filter_map(figure).flatten().collect()
}

#[test]
fn under_the_recorded_settings_a_replay_repeats_the_recording() {
    let names = "train train-oom streams streams-expandable streams-expandable-cut lstm-late lstm-cut lstm-capped \
        cnn-emptied graphs full";
    for name in names.split(' ') {
        let snapshot = snapshot(name);
        assert!(course(&snapshot.replay(&WhatIf::default()).unwrap()) == course(&snapshot.events()), "{name}");
    }
}

#[test]
fn a_replay_says_what_it_cannot_know() {
    for (name, caveat) in [
        ("lstm-late", "cannot know how the requests before the history"),
        ("train-oom", "the limit on cuda:0 lay between 684 MiB and"),
        ("train-oom", "lacks what it would have asked for next"),
        ("streams", "depends on timing"),
        ("cnn", "the replay has no limit"),
    ] {
        let events = snapshot(name).replay(&under("expandable_segments:True")).unwrap();
        let notes = report(&events.into_iter().collect(), true)["notes"].to_string();
        assert!(notes.contains(caveat), "{name}: {notes}");
    }
}

#[test]
fn expandable_segments_cure_a_device_that_was_really_full() {
    let events = snapshot("full").replay(&under("expandable_segments:True")).unwrap();
    let report = report(&events.into_iter().collect(), true);
    assert_eq!((list(&report["findings"]).len(), number(&report["devices"][0]["capacity"])), (0, 84_465_090_560));
}

#[test]
fn the_command_replays_under_its_flags() {
    let expandable = command("train.pickle.gz", &["--json", "--allocator-conf", "expandable_segments:True"]).json();
    let peaks = ["peak_bytes", "recorded_peak_bytes"].map(|key| number(&expandable["devices"][0][key]));
    assert_eq!(peaks, [832_569_344, 1_409_286_144]);
    let capped = command("train.pickle.gz", &["--capacity", "700MiB"]);
    assert!(capped.status == 1 && capped.errors.contains("cannot allocate 146.48 MiB"), "{capped:?}");
    for (name, conf, cause) in
        [("cnn.pickle.gz", "max_split_size_mb:2", "20 or more"), ("diamond.dot", "", "this is none")]
    {
        let run = command(name, &["--allocator-conf", conf]);
        assert!(run.status == 2 && run.errors.contains(cause), "{run:?}");
    }
}

#[test]
fn programs_have_the_same_settings() {
    let program = "set allocator = caching
        device gpu0 { memory: 1 GiB }
        let weights = malloc_device(gpu0, f32, bytes: 200 MiB)
        free(malloc_device(gpu0, f32, bytes: 400 MiB))
        let answer = malloc_device(gpu0, f32, bytes: 16 MiB)
        print(try { free(malloc_device(gpu0, f32, bytes: 500 MiB)) } == \"out_of_memory\")";
    let mut runner = Runner::on(dagscope::backend::BackendKind::Dry);
    // The first two are what PyTorch did with `assets/recordings/serve.py`.
    for (setting, fails, peak) in [
        ("allocator=caching", "true", 600),
        ("expandable_segments=true", "false", 720),
        // The answer gets a segment of its own, which leaves no hole of 500 MiB.
        ("max_split_size_mb=40", "true", 616),
        ("roundup_power2_divisions=2", "true", 768),
    ] {
        let report = runner.report(program, &[setting]);
        assert_eq!((&report.output[0][..], report.devices[0].peak_bytes), (fails, peak * MIB), "{setting}");
    }
}

#[test]
fn the_lesson_says_what_its_snapshot_and_the_replay_do() {
    use dagscope::lesson::snapshot as lesson;
    let Ok(Imported::Snapshot(snapshot)) = try_import(lesson::SNAPSHOT) else { panic!("it is a snapshot") };
    let cure = WhatIf { capacity: Some(lesson::CAPACITY), ..under(WhatIf::USUAL_CURE) };
    let [recorded, replayed]: [History; 2] =
        [snapshot.events(), snapshot.replay(&cure).unwrap()].map(History::from_iter);
    let figures = |text: String| -> Vec<String> {
        let words: Vec<_> = text.split(' ').collect();
        words.windows(2).filter(|pair| pair[1].starts_with("MiB")).map(|pair| format!("{} MiB", pair[0])).collect()
    };
    let mut step = recorded.stop(0, Stride::Statement, Direction::Forward);
    for _ in 0..5 {
        step = recorded.stop(step, Stride::Statement, Direction::Forward);
        let truth = describe(recorded.at(step.min(recorded.last_step() - 1))).to_string();
        let told = figures(lesson::words(recorded.at(step), &History::default()).into());
        assert!(told.iter().all(|figure| truth.contains(figure)), "{told:?}: {truth}");
    }
    assert_eq!((recorded.findings().len(), replayed.findings().len(), lesson::lines().count()), (1, 0, 4));
    assert!(lesson::words(recorded.at(step), &replayed).contains("gives back the 380 MiB"));
    let truth = describe(replayed.at(replayed.last_step() - 1)).to_string();
    assert!(truth.contains("gives 380 MiB back to the driver, and then maps 500 MiB more"), "{truth}");
}
