//! Runs saved by every version of the format open whole.
//!
//! Each is compared with what the version that saved it held: the header, and then each event, as lines of JSON. For
//! version 1 those are in a file beside it. A later version's stream is just those lines.

use crate::running::project_path;
use dagscope::export::SavedRun;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

/// Whether `now` says all that `then` did. It may have gained fields.
fn keeps(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| keeps(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| keeps(now, then))
        }
        _ => now == then,
    }
}

fn contents(bytes: &[u8]) -> Vec<Value> {
    let (run, history) = SavedRun::open(bytes).unwrap();
    let events = history.events(0..history.last_step()).map(|(_, event)| json!(event));
    [json!(run)].into_iter().chain(events).collect()
}

/// Checks each run in a folder against its snapshot, and gives the variants of all their events.
fn check_fixtures(folder: &str, snapshot_of: impl Fn(&Path) -> String) -> BTreeSet<String> {
    let mut variants = BTreeSet::new();
    let paths = project_path(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().unwrap() == "dagrun") {
        let bytes = std::fs::read(&path).unwrap();
        let snapshot = snapshot_of(&path);
        let then: Vec<Value> = snapshot.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let now = contents(&bytes);
        assert_eq!(now.len(), then.len(), "{path:?}");
        now.iter().zip(&then).for_each(|(now, then)| assert!(keeps(now, then), "{path:?}: {then} became {now}"));

        let (run, history) = SavedRun::open(&bytes).unwrap();
        assert_eq!(contents(&run.save(&history).unwrap()), now, "{path:?}, saved again");
        let variant =
            |event: &Value| event.as_str().map(Into::into).or_else(|| event.as_object()?.keys().next().cloned());
        variants.extend(then[1..].iter().filter_map(variant));
    }
    variants
}

#[test]
fn version_1_opens_whole_with_each_of_its_40_events() {
    let beside = |path: &Path| std::fs::read_to_string(path.with_extension("jsonl")).unwrap();
    assert_eq!(check_fixtures("tests/fixtures/runs-v1", beside).len(), 40);
}

#[test]
fn version_2_opens_whole() {
    let within = |path: &Path| {
        let bytes = std::fs::read(path).unwrap();
        let stream = bytes.strip_prefix(b"DAGSCOPE RUN\0\x02").unwrap();
        std::io::read_to_string(flate2::read::ZlibDecoder::new(stream)).unwrap()
    };
    let variants = check_fixtures("tests/fixtures/runs-v2", within);
    assert!(["Chose", "Launched", "Timed"].iter().all(|variant| variants.contains(*variant)), "{variants:?}");
}
