//! Grading a folder of answers, and checking an instructor's course.

use crate::running::{Runner, dagscope};
use dagscope::share::{Draft, Link};
use std::collections::BTreeMap;
use std::path::Path;

/// By column.
pub type Row = BTreeMap<String, String>;

pub fn grade_folder(folder: &Path, flags: &[&str]) -> Vec<Row> {
    let graded = dagscope(&[&["grade", folder.to_str().unwrap()], flags].concat(), "");
    assert!(graded.status < 2, "{graded:?}");
    csv::Reader::from_reader(graded.out.as_bytes()).deserialize().map(Result::unwrap).collect()
}

pub fn output_of(draft: &Draft) -> Vec<String> {
    let settings: Vec<String> = draft.settings.iter().map(|(name, value)| format!("{name}={value}")).collect();
    match draft.cpp() {
        Some(program) => crate::cpp::report(&program).output,
        None => Runner::cpu().report(&draft.text, &settings.iter().map(String::as_str).collect::<Vec<_>>()).output,
    }
}

const EXERCISE: &str = "//! Two\n//@ goal prints \"2\"\n//@ goal no leak\n//@ predict output\nprint(1)\n";

fn folder_of(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

#[test]
fn every_answer_gets_a_row_whatever_is_wrong_with_it() {
    let answer = |text: &str, guess: &str| Draft {
        original: Some(EXERCISE.into()),
        predictions: [(5, guess.into())].into(),
        ..Draft::of(text)
    };
    let link = |text| format!("https://example.org/#{}", Link::of(answer(text, "7")).encode().unwrap());
    let links = format!("Zoë, {}\r\n=1+1\t{}\r\ncut {}", link("print(2)"), link("print(3)"), &link("1")[..40]);
    let answers = folder_of(&[
        ("007/two.dag", &answer("print(2)", "1.0").stamped().unwrap()),
        ("hangs.dag", &answer("while true { }", "1").stamped().unwrap()),
        ("links.txt", &links),
        ("plain.dag", "//! Two\nprint(2"),
    ]);
    let course = folder_of(&[("course.txt", "two.dag"), ("two.dag", EXERCISE)]);
    let rows = grade_folder(answers.path(), &["--course", course.path().to_str().unwrap(), "--timeout", "1"]);
    let cells =
        |row: &Row| ["answer", "result", "Print `2`", "No leak", "predictions right"].map(|it| &*row[it]).join("|");
    let expected = [
        "'007|passed|1|1|1",
        "hangs.dag|failed|0|0|1",
        "Zoë|passed|1|1|0",
        "'=1+1|failed|0|1|0",
        "cut|not graded|||",
        "plain.dag|failed|0|0|0",
    ];
    assert_eq!(rows.iter().map(cells).collect::<Vec<_>>(), expected);
    for (row, cause) in
        [(0, ""), (1, "still running after 1 s"), (4, "This link is cut off"), (5, "does not compile: line 2")]
    {
        assert!(
            rows[row]["cause"].starts_with(cause) && cause.is_empty() == rows[row]["cause"].is_empty(),
            "{:?}",
            rows[row]
        );
    }
}

#[test]
fn goals_that_only_the_answer_vouches_for_are_marked_so() {
    let forged = Draft { original: Some("//! Two\n//@ goal no leak\n1".into()), ..Draft::of("1") };
    let rows = grade_folder(folder_of(&[("a.dag", &forged.stamped().unwrap())]).path(), &[]);
    assert!(rows[0]["cause"].contains("came with the answer"), "{rows:?}");
}

#[test]
fn checking_a_course_tries_each_lesson() {
    let unreached = "//! Never\nif false {\n//@ predict output\nprint(1)\n}";
    let files = [
        ("course.txt", "# Week 1\na.dag\nb.dag\nc.dag\nd.dag"),
        ("a.dag", EXERCISE),
        ("b.dag", unreached),
        ("c.dag", "//@ goal no race\n1"),
        ("d.dag", "print("),
    ];
    let checked = dagscope(&["check", folder_of(&files).path().to_str().unwrap()], "");
    let lines: Vec<&str> = checked.out.lines().collect();
    let expected = [
        "a (dag): ok",
        "b (dag): the prediction on line 4 is never reached",
        "c (dag): it has no `//!` title; it meets all its goals unedited",
    ];
    assert_eq!((checked.status, &lines[..3]), (1, &expected[..]));
    assert!(lines[3].starts_with("d (dag): does not compile"));
    let missing = dagscope(&["check", folder_of(&files[..2]).path().to_str().unwrap()], "");
    assert!(missing.status == 2 && missing.errors.contains("b.dag"), "{missing:?}");
}
