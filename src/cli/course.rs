//! `dagscope check FOLDER`: whether an instructor's course will open, and whether each lesson works.

use super::findings::Printer;
use super::input::{Source, unreadable};
use super::marking::{Tester, Trial};
use super::program::{Faults, Input};
use super::{Result, Status};
use crate::backend::BackendKind;
use crate::host::RunOptions;
use crate::lesson::{COURSE_INDEX, Course, CourseIndex, Notes};
use crate::model::Code;
use crate::share::Draft;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(30);

pub fn read_course(folder: &Path) -> Result<&'static Course> {
    let index = Source::read(&folder.join(COURSE_INDEX))?;
    let index = CourseIndex::parse(&index.text).map_err(|cause| unreadable(folder, cause))?;
    let texts = index.files.iter().map(|file| Ok(Source::read(&folder.join(file))?.text)).collect::<Result<_>>()?;
    Ok(Course::of(index, texts))
}

pub async fn check_course(folder: &Path) -> Result<Status> {
    let (course, mut tester, mut is_faulty) = (read_course(folder)?, Tester::default(), false);
    tester.timeout = Some(TIMEOUT);
    for lesson in &course.lessons {
        for version in &lesson.versions {
            let name = format!("{} ({})", lesson.name, version.name());
            let (input, mut notes) = (Input::of_draft(&Draft::of(&version.text), &name), Notes::parse(&version.text));
            let trial = tester.run(&input, BackendKind::Cpu, &RunOptions::default()).await?;
            let mut problems = problems(&notes, &trial);
            // An answer finds its exercise by the title.
            let has_twin = |title: &String| course.lessons.iter().filter(|other| other.has_title(title)).count() > 1;
            problems
                .extend(notes.title.take_if(|title| has_twin(title)).map(|_| "another lesson has its title".into()));
            Faults::Spans(notes.errors).print(&Printer::new(&input))?;
            let verdict = if problems.is_empty() { "ok".into() } else { problems.join("; ") };
            writeln!(io::stdout(), "{}", format!("{name}: {verdict}").replace(char::is_control, " "))?;
            is_faulty |= !problems.is_empty();
        }
    }
    Ok(Status::faulty_if(is_faulty))
}

/// A lesson may well end in the mistake that it shows, so only a run that cannot be stepped through is a problem.
fn problems(notes: &Notes, Trial { figures, quiz, cause }: &Trial) -> Vec<String> {
    if figures.summary.is_none() || figures.fatal_finding().is_some_and(|(code, _)| code == Code::Limit) {
        return cause.iter().cloned().collect();
    }
    let is_solved = !notes.goals.is_empty() && notes.goals.iter().all(|goal| goal.grade(figures, Some(figures)).met);
    let faults = [
        (notes.title.is_none(), "it has no `//!` title"),
        (!notes.errors.is_empty(), "its comments have mistakes"),
        (is_solved, "it meets all its goals unedited"),
    ];
    let unreached = quiz.unreached().map(|line| format!("the prediction on line {line} is never reached"));
    faults.into_iter().filter(|fault| fault.0).map(|fault| fault.1.into()).chain(unreached).collect()
}
