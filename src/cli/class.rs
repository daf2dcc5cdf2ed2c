//! `dagscope grade FOLDER`: a row of CSV for each answer that a class handed in.

use super::arguments::GradeArguments;
use super::input::{Source, unreadable};
use super::marking::{Marker, Marks};
use super::program::Input;
use super::{Failure, Result, Status};
use crate::cpp::{FILE_LIMIT, Flags, Program, SourceFile};
use crate::share::{Draft, Link};
use indicatif::ProgressBar;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);

/// An answer's name, and its draft or why there is none.
type HandedIn = (String, Result<Draft>);

pub async fn grade_folder(folder: &Path, arguments: &GradeArguments) -> Result<Status> {
    let mut marker = Marker::new(arguments)?;
    marker.tester.timeout.get_or_insert(DEFAULT_TIMEOUT);
    let paths = entries(folder)?;
    if paths.is_empty() {
        return Err(unreadable(folder, "it holds no answers"));
    }
    let (progress, mut rows) = (ProgressBar::new(paths.len() as u64), Vec::new());
    for path in progress.wrap_iter(paths.iter()) {
        for (name, draft) in answers_in(path) {
            let marks = match draft {
                Ok(draft) => marker.mark(&Input::of_draft(&draft, &name), &draft).await,
                Err(cause) => Err(cause),
            };
            rows.push((name, marks));
        }
    }
    progress.finish_and_clear();
    write_table(&rows)?;
    Ok(Status::faulty_if(!rows.iter().all(|(_, marks)| marks.as_ref().is_ok_and(Marks::passed))))
}

/// In order of name, and without hidden ones.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(|error| unreadable(folder, error))?;
    paths.retain(|path| !name_of(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// A link in an unpacked archive could lead to any file of the grader's.
fn read_plain(path: &Path) -> Result<Source> {
    let is_plain = path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
    if is_plain { Source::read(path) } else { Err(unreadable(path, "it is not a plain file")) }
}

/// A file is a program or a list of links. A folder is one learner's: one such file, or the files of a C++ program.
fn answers_in(path: &Path) -> Vec<HandedIn> {
    let is_folder = path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
    let files = if is_folder { entries(path) } else { Ok(vec![path.to_owned()]) };
    let read = files.and_then(|files| match &files[..] {
        [] => Err(unreadable(path, "the folder is empty")),
        [only] => read_plain(only).map(|source| answers_of_text(&name_of(path), &name_of(only), &source.text)),
        _ => {
            let file = |path: &PathBuf| Ok(SourceFile::new(name_of(path), &read_plain(path)?.text));
            let files = files.iter().take(FILE_LIMIT + 1).map(file).collect::<Result<_>>()?;
            Ok(vec![(name_of(path), Ok(Draft::of_cpp(&Program::new(files, Flags::default()))))])
        }
    });
    read.unwrap_or_else(|cause| vec![(name_of(path), Err(cause))])
}

fn answers_of_text(name: &str, file_name: &str, text: &str) -> Vec<HandedIn> {
    let is_program = [".dag", ".cu", ".hip", ".cpp", ".cc", ".cxx"].iter().any(|end| file_name.ends_with(end));
    let links: Vec<_> = text.lines().zip(1..).filter_map(|(line, number)| Some((link_in(line)?, number))).collect();
    if is_program || links.is_empty() {
        let draft =
            Draft::of_file(text).map(|draft| Draft { file_name: draft.file_name.or(Some(file_name.into())), ..draft });
        return vec![(name.into(), draft.map_err(Failure::of))];
    }
    let answer = |&((before, fragment), number): &((&str, &str), u32)| {
        let name = match before {
            "" | "URL" if links.len() == 1 => name.into(),
            "" => format!("{name}, line {number}"),
            _ => before.into(),
        };
        (name, Link::decode(fragment).map(|link| link.draft()).map_err(Failure::of))
    };
    links.iter().map(answer).collect()
}

/// What stands before a line's link, such as a learner's name, and the link's fragment.
fn link_in(line: &str) -> Option<(&str, &str)> {
    let (head, rest) = line.rsplit_once('#').filter(|(_, rest)| Link::is_meant(rest))?;
    let before = &head[..head.find("http://").or(head.find("https://"))?];
    let fragment = rest.split(|letter: char| !letter.is_ascii_alphanumeric() && !"._-".contains(letter)).next()?;
    let name = before.trim_end_matches(|letter: char| letter.is_whitespace() || ",;:=\"".contains(letter));
    Some((name.trim_start_matches([' ', '"', '\u{feff}']), fragment))
}

fn write_table(rows: &[(String, Result<Marks>)]) -> Result<()> {
    let marked = || rows.iter().filter_map(|(_, marks)| marks.as_ref().ok());
    let is_mixed = marked().any(|one| marked().next().is_some_and(|first| first.exercise.title != one.exercise.title));
    let column =
        |marks: &Marks, goal: &str| if is_mixed { format!("{}: {goal}", marks.exercise.title) } else { goal.into() };
    let mut goals: Vec<String> = Vec::new();
    for name in marked().flat_map(|marks| marks.grades.iter().map(|(goal, _)| column(marks, goal))) {
        goals.extend((!goals.contains(&name)).then_some(name));
    }
    // Without a byte-order mark, Excel misreads accents in names.
    io::stdout().write_all("\u{feff}".as_bytes())?;
    let mut table = csv::Writer::from_writer(io::stdout());
    let fixed = ["answer", "exercise", "result", "cause", "predictions right", "predictions made", "predictions asked"];
    table
        .write_record(fixed.map(String::from).iter().chain(&goals).map(|cell| as_text(cell)))
        .map_err(io::Error::from)?;
    for (name, marks) in rows {
        let mut cells = vec![as_text(name)];
        match marks {
            Err(cause) => cells.extend([String::new(), "not graded".into(), as_text(&cause.to_string())]),
            Ok(marks) => {
                let doubt =
                    (!marks.exercise.is_trusted).then_some("its goals came with the answer; give --lesson or --course");
                let cause: Vec<&str> = marks.cause.as_deref().into_iter().chain(doubt).collect();
                let result = if marks.passed() { "passed" } else { "failed" };
                cells.extend([as_text(&marks.exercise.title), result.into(), as_text(&cause.join("; "))]);
                cells.extend(marks.predictions.map(|count| count.to_string()));
                cells.extend(goals.iter().map(|name| {
                    let grade = marks.grades.iter().find(|(goal, _)| column(marks, goal) == *name);
                    grade.map_or(String::new(), |(_, grade)| u8::from(grade.met).to_string())
                }));
            }
        }
        cells.resize(fixed.len() + goals.len(), String::new());
        table.write_record(cells).map_err(io::Error::from)?;
    }
    Ok(table.flush()?)
}

/// A spreadsheet would run a cell that starts like a formula, and turn one that starts like a number into a number or
/// a date. An apostrophe before it prevents both.
fn as_text(cell: &str) -> String {
    let is_risky = cell.trim_start().starts_with(|first: char| "=+-@".contains(first) || first.is_ascii_digit());
    format!("{}{}", if is_risky { "'" } else { "" }, cell.replace(char::is_control, " "))
}
