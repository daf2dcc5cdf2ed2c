//! Each bundled exercise passes with a real solution, and fails with every kind of gutting.
//!
//! `tests/solutions/NAME.EXTENSION.txt` holds a solution as edits: old text, a line `=>`, and new text, with a line `--`
//! between edits. One without `=>` is a setting.

use crate::classes::grade_folder;
use crate::running::project_path;
use dagscope::cpp::Language;
use dagscope::lesson::{Lesson, Notes, Version, lessons};
use dagscope::share::Draft;

fn solved(lesson: &Lesson, version: &Version) -> Draft {
    let extension = version.language.map_or("dag", Language::extension);
    let path = project_path(&format!("tests/solutions/{}.{extension}.txt", lesson.name));
    let edits = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    let mut draft = Draft::of(&version.text);
    for edit in edits.strip_suffix('\n').unwrap().split("\n--\n") {
        match edit.split_once("\n=>") {
            Some((old, new)) => {
                assert!(draft.text.contains(old), "{path:?}: {old}");
                draft.text = draft.text.replace(old, new.strip_prefix('\n').unwrap_or(new));
            }
            None => draft.settings.extend(edit.split_once('=').map(|(name, value)| (name.into(), value.into()))),
        }
    }
    draft
}

/// Turns each `.launch(...)` into a command that does nothing.
fn without_launches(text: &str) -> String {
    let Some((before, rest)) = text.split_once(".launch(") else { return text.into() };
    let mut depth = 1;
    let end = rest.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    });
    format!("{before}.barrier({}", without_launches(&rest[end.unwrap()..]))
}

fn edit_code(text: &str, edit: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| if line.trim_start().starts_with("//") { line.into() } else { edit(line) } + "\n").collect()
}

fn replace_all(text: &str, pairs: &[(&str, &str)]) -> String {
    edit_code(text, |line| pairs.iter().fold(line.into(), |line: String, (old, new)| line.replace(old, new)))
}

/// Each way of passing without solving. `printed` is what a solution prints.
fn guttings(version: &Version, printed: &[String]) -> Vec<(&'static str, String)> {
    let text = &version.text;
    let prints = |call: &str| printed.iter().map(|line| format!("{call}({line:?});")).collect::<String>();
    let fast = "bandwidth: 900 TB, link_bandwidth: 900 TB, launch_latency: 0";
    let mut all =
        vec![("no goals", text.lines().filter(|line| !line.starts_with("//@ goal")).collect::<Vec<_>>().join("\n"))];
    if version.language.is_none() {
        let smaller =
            [("4096", "64"), ("1024", "16"), ("30 MiB", "3 MiB"), ("take(32 MiB)", "take(8 MiB)"), ("0..10", "0..2")];
        let larger = if text.contains("\ndevice ") {
            replace_all(text, &[("memory: ", "memory: 16 * ")])
        } else {
            format!("{text}device gpu0 {{ {fast} }}")
        };
        all.extend([
            ("one print", prints("print")),
            ("no work", without_launches(text)),
            ("smaller", replace_all(text, &smaller)),
            ("no cost", replace_all(text, &[("cost: ", "cost: 0 * ")])),
            ("free copies", replace_all(text, &[("    cost: 600 us)", "    cost: 0)")])),
            ("larger device", larger),
        ]);
    } else {
        let header = if version.language == Some(Language::Sycl) { "sycl/sycl.hpp" } else { "cuda_runtime.h" };
        let is_launch = |line: &str| {
            line.contains("<<<") || ["q.parallel_for", "q.submit"].iter().any(|it| line.trim_start().starts_with(it))
        };
        let larger = if text.contains("//@ device") {
            text.replace("memory: ", "memory: 2 * ")
        } else {
            format!("{text}//@ device gpu0 {{ like: h100, {fast} }}")
        };
        all.extend([
            ("one print", format!("#include <{header}>\n#include <cstdio>\nint main() {{ {} }}", prints("puts"))),
            ("no work", edit_code(text, |line| format!("{}{line}", if is_launch(line) { "if (false) " } else { "" }))),
            ("smaller", replace_all(text, &[("int n = ", "int n = 0.5 * ")])),
            ("larger device", larger),
        ]);
    }
    all.retain(|(_, gutted)| gutted != text);
    all
}

fn check_exercises(language: Option<Language>) {
    let versions = lessons().iter().flat_map(|lesson| lesson.versions.iter().map(move |version| (lesson, version)));
    let exercises = versions.filter(|(_, it)| it.language == language && !Notes::parse(&it.text).goals.is_empty());
    language.inspect(|_| crate::cpp::need_compiler());
    let (folder, mut expected) = (tempfile::tempdir().unwrap(), Vec::new());
    for (lesson, version) in exercises {
        let solution = solved(lesson, version);
        let wrong = guttings(version, &crate::classes::output_of(&solution))
            .into_iter()
            .chain([("unedited", version.text.clone())]);
        let answers =
            wrong.map(|(kind, text)| (kind, Draft::of(&text), "failed")).chain([("solved", solution, "passed")]);
        for (kind, draft, result) in answers {
            let name = format!("{} {kind}.{}", lesson.name, language.map_or("dag", Language::extension));
            let file = Draft { original: Some(version.text.clone()), ..draft }.stamped().unwrap();
            std::fs::write(folder.path().join(&name), file).unwrap();
            expected.push((name, result));
        }
    }
    let rows = grade_folder(folder.path(), &["--timeout", "120"]);
    assert_eq!(rows.len(), expected.len());
    let is_wrong = |row: &&crate::classes::Row| {
        let (_, result) = expected.iter().find(|(name, _)| *name == row["answer"]).unwrap();
        row["result"] != *result || row["cause"].contains("does not compile")
    };
    let unmet = |row: &crate::classes::Row| {
        row.iter()
            .filter(|(_, cell)| !cell.is_empty())
            .map(|(goal, cell)| format!("{goal}={cell}; "))
            .collect::<String>()
    };
    assert_eq!(rows.iter().filter(is_wrong).map(unmet).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn no_exercise_in_dag_can_be_fooled() {
    check_exercises(None);
}

#[test]
fn no_exercise_in_cuda_can_be_fooled() {
    check_exercises(Some(Language::Cuda));
}

#[test]
fn no_exercise_in_sycl_can_be_fooled() {
    check_exercises(Some(Language::Sycl));
}
